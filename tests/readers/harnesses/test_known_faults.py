"""Harness output that an earlier release got wrong, from the files to the warehouse."""

import pytest
from homes import QuickHome

HOMES = {
    "inspect-likert inspect-rescored inspect-task-args inspect-task-subsets "
    "inspect-errors-rank-first inspect-errors-unmentioned lm-eval-unscored-docs lmms-eval-names "
    "helm-gpqa-subsets lighteval-contrast-set promptfoo-filtered-rerun evalplus-dataset-hash "
    "swebench-early-report swebench-resolved-key nested-test-cases mteb-task-file "
    "summary-line-then-failures condense-group-task-names": "many",
    "inspect-prompt-args evalplus-same-stem": "prompts",
    "lm-eval-chat-template": "templates",
    "lm-eval-shots-across-models": "shots",
}
"""Cases that use one benchmark's name need homes of their own."""


@pytest.fixture(scope="module")
def homes(shared_data, tmp_path_factory):
    built = {name: QuickHome(tmp_path_factory.mktemp(name)) for name in HOMES.values()}
    for cases, name in HOMES.items():
        paths = (shared_data / "faults" / case for case in cases.split())
        built[name].run(*paths, analyses=["scores"])
    return built


def scores(home, benchmark):
    """model -> (score, questions scored, results missing)."""
    query = "SELECT model, round(score, 3), n_questions, n_missing FROM scores WHERE benchmark = ?"
    return {model: tuple(rest) for model, *rest in home.query(query, benchmark)}


@pytest.mark.parametrize(
    ("benchmark", "expected"),
    {
        "birds192b": {},
        "tide_quiz": {"acme/heron": (0.8, 10, 0)},
        "birds368b": {
            "lab/wren-1 [hints=True]": (1, 4, 0),
            "lab/wren-1 [hints=False]": (0.25, 4, 0),
        },
        "tide_quiz:level=easy": {"acme/heron": (0.9, 10, 0)},
        "tide_quiz:level=hard": {"acme/heron": (0.1, 10, 0)},
        "birds3707": {"lab/wren-1": (0.944, 18, 2), "lab/heron-2": (0.9, 20, 0)},
        "birds4286alone": {"lab/wren-1": (1, 3, 3)},
        "plums4062": {"wren-1": (1, 4, 2), "heron-2": (0.833, 6, 0)},
        "plumchart": {"lab/wren-1": (0.75, 4, 0)},
        "gpqa:subset=gpqa_diamond": {"acme/heron": (0.3, 10, 0)},
        "gpqa:subset=gpqa_main": {"acme/heron": (0.6, 20, 0)},
        "boolq": {"acme/heron": (0.9, 10, 0)},
        "boolq:contrastset": {"acme/heron": (0.3, 10, 0)},
        "tide checks": {"acme:heron": (1, 10, 0)},
        "swebench-early-report": {"wren-1": (0.5, 4, 0), "heron-2": (0.75, 4, 0)},
        "swebench_java_verified": {
            "20250301_helper_wren-1": (0.5, 4, 0),
            "20250301_helper_heron-2": (0.75, 4, 0),
            "20250301_helper_finch-3": (1, 1, 3),
        },
        "deepeval": {"nested-test-cases": (0.75, 4, 0)},
    }.items(),
)
def test_scores(homes, benchmark, expected):
    assert scores(homes["many"], benchmark) == expected


def test_stated_scores_conflicts_and_task_names(homes):
    home = homes["many"]
    stated = {
        row[:2]: row[2] for row in home.query("SELECT benchmark, model, score FROM reported_scores")
    }
    assert (stated["PlumSort", "wren-1"], stated["plum", "wren-1"]) == (0.61, 0.75)
    assert stated["swebench_java_verified", "20250301_helper_finch-3"] == 0.25
    assert ("birds192b", "lab/heron-2") not in stated
    conflicts = home.query("SELECT benchmark, kind FROM conflicts ORDER BY ALL")
    assert conflicts == [("HumanEval", "question_conflict"), ("HumanEval+", "question_conflict")]
    tasks = home.query("SELECT DISTINCT task FROM questions WHERE benchmark = 'pawsx' ORDER BY ALL")
    assert tasks == [("paws_de",), ("paws_en",)]


@pytest.mark.parametrize(("name", "expected"), [("prompts", [0.4, 0.9]), ("templates", [0.3, 0.9])])
def test_other_prompts_are_variants_of_one_model(homes, name, expected):
    found = scores(homes[name], "tide_quiz")
    assert sorted(score for score, _, _ in found.values()) == expected
    assert all(model.startswith("acme/heron [") for model in found)


def test_one_file_name_in_two_folders_is_two_models(homes):
    assert scores(homes["prompts"], "HumanEval+") == {"heron": (0.9, 10, 0), "stork": (0.2, 10, 0)}


def test_models_ranked_with_other_shots_get_a_notice(homes):
    (notice,) = homes["shots"].notices("unlike_settings")
    assert "25 for acme/heron" in notice
