"""Files that become one benchmark only because they have the same generic name."""

import pytest

HEADER = ("model", "question", "score")


def write(store, *names):
    return [
        store.write(name, [(f"m{number}", "q1", 1), (f"m{number}", "q2", 0)], HEADER)
        for number, name in enumerate(names)
    ]


def notices(reports):
    return [(r.path, note) for r in reports for note in r.notes if "one benchmark" in note]


@pytest.mark.parametrize("name", ["results.csv", "leaderboard.csv"])
@pytest.mark.parametrize("are_together", [True, False])
def test_the_notice_names_both_files_and_its_remedy_parts_them(store, name, are_together):
    pears, plums = write(store, f"pears/{name}", f"plums/{name}")
    if not are_together:
        assert not notices(store.ingest(pears))
    ((path, note),) = notices(store.ingest(store.dumps))
    assert path == str(plums)
    assert str(pears) in note
    assert f"evalshape run {plums} --benchmark NAME" in note

    assert not notices(store.ingest(plums, options={"benchmark": "plums"}))
    runs = store.stored("SELECT DISTINCT benchmark, model FROM loaded ORDER BY model")
    assert runs == [(pears.stem, "m0"), ("plums", "m1")]


@pytest.mark.parametrize(
    "names",
    [
        ("mine/quiz.csv", "theirs/quiz.csv"),
        ("run1/results.csv", "2025-03-01/results.csv"),
        ("quiz/gpt-4o/results.csv", "quiz/llama-3/results.csv"),
    ],
)
def test_what_is_plainly_one_benchmark_stays_so_with_no_notice(store, names):
    write(store, *names)
    assert not notices(store.ingest(store.dumps))
    assert store.stored("SELECT count(DISTINCT benchmark), count(*) FROM loaded") == [(1, 4)]
