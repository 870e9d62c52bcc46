import json
import os
import shutil

import numpy as np
import pandas as pd
import pytest
from homes import QuickHome
from simulated_pools import simulate

import evalshape
from evalshape.condensed.from_warehouse import results_of, with_probabilities
from evalshape.warehouse.benchmark import Benchmark

COLUMNS = ["estimate", "ci_low", "ci_high"]


def long(frame, benchmark="main"):
    rows = frame.rename_axis(index="model", columns="question").stack().rename("score")
    return rows.reset_index().dropna().assign(benchmark=benchmark)


@pytest.fixture(scope="module")
def frame():
    frame = simulate(64, 48).frame
    frame["q007"] = (frame.mean(axis=1) < frame.mean(axis=1).median()).astype(float)
    frame.columns = [str(number) for number in range(48)]
    return frame.sort_index(axis=1)


@pytest.fixture(scope="module")
def expected(frame):
    return evalshape.condense(frame[:60], 15)


def write_lm_eval_runs(folder):
    random = np.random.default_rng(0)
    for model in range(10):
        (folder / f"org__model{model}").mkdir(parents=True)
        lines = []
        for number, logits in enumerate(random.normal([0.3 * model - 4, -3, -3], 1, (12, 3))):
            sample = {
                "doc_id": number,
                "doc": {},
                "target": "0",
                "arguments": {
                    f"gen_args_{n}": {"arg_0": f"Q{number}", "arg_1": f" {n}"} for n in range(3)
                },
                "resps": [[[str(logit), "False"]] for logit in logits],
                "filtered_resps": [[str(logit), "False"] for logit in logits],
                "filter": "none",
                "metrics": ["acc"],
                "acc": float(logits.argmax() == 0),
            }
            lines.append(json.dumps(sample))
        name = "samples_choices_2025-01-01T00-00-00.000000.jsonl"
        (folder / f"org__model{model}" / name).write_text("\n".join(lines))


@pytest.fixture(scope="module")
def folder(tmp_path_factory, frame, expected):
    folder = tmp_path_factory.mktemp("results")
    tables = [long(frame[:60]), long(frame[60:][expected.questions]), long(frame[:3], "few")]
    pd.concat([*tables, long(frame[:12] * 0, "unsolved")]).to_csv(folder / "all.csv", index=False)
    skills = {"benchmark": "main", "question": frame.columns, "skill": ["sums", "words"] * 24}
    pd.DataFrame(skills).to_csv(folder / "questions.csv", index=False)
    write_lm_eval_runs(folder / "lm-eval")
    return folder


@pytest.fixture(scope="module")
def home(tmp_path_factory, folder):
    quick = QuickHome(tmp_path_factory.mktemp("condense"))
    analyses = ("scores", "irt", "answer_evidence", "review", "condensed_sets", "estimated_scores")
    quick.run(folder, analyses=(*analyses, "question_labels"))
    return quick.home.root


@pytest.fixture(scope="module")
def set_file(tmp_path_factory, cli, home):
    path = tmp_path_factory.mktemp("sets") / "short.json"
    result = cli("condense", "main", "--size", 15, "--out", path, "--home", home)
    assert "--tasks main --samples" in result.stdout, result.stderr
    return path


def test_the_irt_tables_hold_the_fit_of_the_complete_models(table, frame):
    fit, models = evalshape.fit_irt(frame[:60]), table("irt_models").set_index("model")
    assert np.allclose(table("irt_questions")["difficulty"], fit.questions["difficulty"])
    assert np.allclose(models["ability"][:60], fit.models["ability"])
    assert models["is_fitted"].tolist() == [True] * 60 + [False] * 4
    assert len(table("irt_skills")) == 64 * 2


def test_review_lists_the_flipped_question_and_ranks_without_it(cli, home, table, frame):
    listed = cli("review", "main", "--home", home, "--json").json()
    assert (listed[0]["question"], listed[0]["kind"]) == ("7", "suspect")
    assert sorted(row["question"] for row in listed) == table("review_list")["question"].tolist()
    best = cli("review", "main", "--ranking", "--home", home, "--json").json()[0]
    without = frame[:60].drop(columns="7").mean(axis=1)
    assert best["score_without_suspects"] == pytest.approx(without.max())
    assert "1 are suspect" in cli("review", "main", "--home", home).stdout


def test_the_tables_the_command_and_the_function_choose_alike(table, set_file, expected, frame):
    stored = table("condensed_questions").query("method == 'auto' and size == 15")
    assert stored.sort_values("position")["question"].tolist() == expected.questions
    assert evalshape.load_condensed(set_file).questions == expected.questions
    samples = json.loads(set_file.with_name("short.lm-eval.json").read_text())
    assert samples == {"main": sorted(map(int, expected.questions))}
    assert set_file.with_name("short.inspect.txt").read_text().strip() == ",".join(
        expected.questions
    )
    backtests = table("condensed_backtests")
    assert len(backtests) == 5 * 2 * 2
    own = evalshape.backtest(frame[:60], methods=["auto"]).sort_values(["size", "split"])
    assert np.allclose(backtests.query("method == 'auto'")["mae"], own["mae"])


def test_a_short_run_gets_an_estimate_apart_from_measured_scores(table, frame, expected):
    found = table("estimated_scores").set_index("model")
    assert np.allclose(found[COLUMNS], expected.predict(frame[60:])[COLUMNS], atol=1e-5)
    assert table("scores").set_index("model")["rank"][found.index].isna().all()


def test_too_few_models_give_a_reason(cli, home, table):
    reasons = " ".join(table("notices", "few")["message"])
    assert "IRT needs 5 models" in reasons
    assert "Condensing needs 6 complete models" in reasons
    result = cli("condense", "few", "--size", 5, "--home", home)
    assert (result.returncode, result.stdout) == (1, "")
    assert "few has 3" in result.stderr
    assert table("condensed_backtests", "unsolved")["spearman"].isna().all()


def test_max_error_finds_a_set_that_meets_it(cli, home):
    sizes = [
        cli("condense", "main", "--max-error", points, "--home", home, "--json").json()["size"]
        for points in (3, 6)
    ]
    assert 48 > sizes[0] > sizes[1] >= 5
    for wrong in (["--size", 5, "--max-error", 2], ["--estimator", "forest"], ["--max-error", 0]):
        assert cli("condense", "main", *wrong, "--home", home).returncode == 2


def test_predict_averages_attempts_and_lets_the_newest_run_win(cli, set_file, frame, tmp_path):
    short = evalshape.load_condensed(set_file)
    answers = frame[60:61][short.questions[1:]]
    first, second = answers.columns[:2]
    long(answers).to_csv(tmp_path / "z-old.csv", index=False)
    os.utime(tmp_path / "z-old.csv", (1, 1))
    rerun = long(answers[[first, first, second]].set_axis([0, 1, 2], axis=1))
    rerun = rerun.assign(question=[first, first, second], score=[0, 1, 1 - answers[second].item()])
    rerun.to_csv(tmp_path / "a-new.csv", index=False)
    shutil.copy(set_file, tmp_path)
    (row,) = cli("predict", tmp_path / "short.json", tmp_path, "--json").json()
    wanted = short.predict(answers.assign(**{first: 0.5, second: 1 - answers[second]})).iloc[0]
    assert [row[name] for name in COLUMNS] == pytest.approx(wanted[COLUMNS].tolist())
    assert (row["model"], row["n_answered"], row["rank"]) == ("m060", 14, wanted["rank"])


def test_predict_does_not_assume_that_other_results_are_the_sets(cli, set_file, frame, tmp_path):
    path = tmp_path / "run.csv"
    long(frame[60:], "another").to_csv(path, index=False)
    refused = cli("predict", set_file, path)
    assert refused.returncode == 1
    assert "are for 'another', not 'main'" in refused.stderr
    assert len(cli("predict", set_file, path, "--benchmark", "another", "--json").json()) == 4
    long(frame[60:]).drop(columns="benchmark").to_csv(path, index=False)
    assert len(cli("predict", set_file, path, "--json").json()) == 4
    long(frame[60:].add_prefix("other-")).to_csv(path, index=False)
    assert "none of the set's questions" in cli("predict", set_file, path).stderr


def test_disco_uses_the_probabilities_in_harness_logs(cli, home, folder, table, tmp_path):
    disco = table("condensed_backtests", "choices").query("method == 'disco'")
    assert disco["is_on_probabilities"].all()
    path, logs = tmp_path / "disco.json", folder / "lm-eval"
    cli("condense", "choices", "--size", 6, "--method", "disco", "--out", path, "--home", home)
    found = pd.DataFrame(cli("predict", path, logs, "--json").json())
    with evalshape.connect(home) as connection:
        benchmark = Benchmark(connection, "choices")
        choices = with_probabilities(benchmark, results_of(benchmark)).choices
        wanted = evalshape.load_condensed(path).predict(benchmark.complete, probabilities=choices)
    assert np.allclose(found[COLUMNS], wanted[COLUMNS])
    refused = cli("predict", path, logs, "--metric", "f1")
    assert "have only 'acc'" in refused.stderr
