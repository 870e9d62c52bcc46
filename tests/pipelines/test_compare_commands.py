"""`compare`, `power` and `frontier`, and the tables behind them, on a real warehouse."""

import json

import numpy as np
import pandas as pd
import pytest
from homes import QuickHome

import evalshape
from evalshape.assets import comparisons, frontiers, score_details, scores, shapes
from evalshape.stats.comparing.all_pairs import rank_intervals
from evalshape.warehouse.benchmark import Benchmark

MODELS = ["coder", "writer", "small", "unpriced", "tiny", "partial"]
QUESTIONS = [f"q{number:02}" for number in range(60)]
CLUSTERS = [f"c{number // 3}" for number in range(60)]
COSTS = {"coder": 4, "writer": 4, "small": 1, "tiny": 2, "partial": 0.1}
ANALYSES = (
    *("scores", "geometry", "score_bounds", "variance_splits", "probability_scores"),
    *("comparisons", "power_plans", "frontiers"),
)
MIXES = """
[benchmarks.main.mixes]
support = { prose = 9, code = 1 }
mistyped = { cod = 1 }
"""


def long(benchmark, frame):
    rows = frame.rename_axis(index="model", columns="question").stack().dropna()
    return rows.rename("score").reset_index().assign(benchmark=benchmark)


@pytest.fixture(scope="module")
def attempts():
    by_skill = [[0.95, 0.3], [0.4, 0.95], [0.3, 0.3], [0.9, 0.9], [0.05, 0.05], [0.9, 0.9]]
    chances = np.repeat(by_skill, [45, 15], axis=1)
    passes = (np.random.default_rng(0).random((2, 6, 60)) < chances).astype(float)
    passes[:, -1, 20:] = np.nan
    return [pd.DataFrame(one, index=MODELS, columns=QUESTIONS) for one in passes]


@pytest.fixture(scope="module")
def frame(attempts):
    return sum(attempts) / 2


@pytest.fixture(scope="module")
def home(tmp_path_factory, attempts):
    quick = QuickHome(tmp_path_factory.mktemp("compare"))
    folder = quick.dumps
    random = np.random.default_rng(0)
    odd = {
        "one_cell": pd.DataFrame([[1.0]]),
        "all_alike": pd.DataFrame(np.full((6, 12), 0.3)),
        "none_complete": pd.DataFrame(np.where(np.eye(4), np.nan, 1)),
        "pass_fail": pd.DataFrame(random.random((60, 30)) < random.random(30), dtype=float),
    }
    parts = [long("main", one).assign(epoch=epoch) for epoch, one in enumerate(attempts)]
    pd.concat(parts).to_csv(folder / "main.csv", index=False)
    parts = [long(name, one.add_prefix("q").add_prefix("m", axis=0)) for name, one in odd.items()]
    pd.concat(parts).to_csv(folder / "odd.csv", index=False)
    questions = {
        "question": QUESTIONS,
        "cluster": CLUSTERS,
        "skill": ["code"] * 45 + ["prose"] * 15,
    }
    pd.DataFrame({"benchmark": "main", **questions}).to_csv(folder / "questions.csv", index=False)
    models = {"model": list(COSTS), "cost": list(COSTS.values()), "latency": [5, 4, 3, 2, 1]}
    pd.DataFrame({"benchmark": "main", **models}).to_csv(folder / "models.csv", index=False)
    (folder / "board.csv").write_text("model,accuracy,cost\na,20.0%,1\nb,20.0%,2\nc,25.0%,3\n")
    quick.configure(MIXES)
    quick.run(folder, analyses=ANALYSES)
    return quick.home.root


def test_stored_scores_ranks_and_variances_equal_the_functions(table, frame):
    expected = {
        "scores": evalshape.scores(frame, clusters=CLUSTERS),
        "rank_intervals": rank_intervals(frame, clusters=CLUSTERS),
        "variance_splits": evalshape.variance_split(frame, n_attempts=2),
    }
    for name, rows in expected.items():
        stored = table(name).set_index("model")
        assert sorted(stored.index) == sorted(rows.index)
        np.testing.assert_allclose(
            stored.loc[rows.index, rows.columns].astype(float), rows.astype(float)
        )


def test_compare_prints_the_stored_pair(cli, home, table, frame):
    found = cli("compare", "main", "coder", "small", "--home", home, "--json").json()
    stored = table("comparisons").set_index(["model_a", "model_b"]).loc["coder", "small"]
    direct = evalshape.compare(frame, "coder", "small", clusters=CLUSTERS)
    for name in (
        "n_questions",
        "difference",
        "paired_sem",
        "clustered_sem",
        "correlation",
        "ci_low",
        "ci_high",
        "p_value",
    ):
        assert found[name] == pytest.approx(stored[name]) == getattr(direct, name)
    text = cli("compare", "main", "small", "partial", "--home", home)
    assert text.stdout.startswith("partial is better than small")
    assert "20 of 60" in text.stderr


def test_power_from_the_warehouse_uses_its_attempts(cli, home, frame):
    options = ("--effect", 0.05, "--resamples", 4, "--home", home, "--json")
    found = cli("power", "main", "coder", "writer", *options).json()
    direct = evalshape.power(
        frame, "coder", "writer", n_attempts=2, clusters=CLUSTERS, effect=0.05, n_resamples=4
    )
    assert (found["n_questions"], found["n_resamples"]) == (direct.n_questions, 4)
    assert found["within_variance"] == pytest.approx(direct.within_variance)
    assert "60 questions at hand" in cli("power", "main", *options[:-1]).stdout


def test_the_stored_plans_are_those_of_the_command(cli, home, table):
    found = cli("power", "main", "--effect", 0.05, "--resamples", 3, "--home", home, "--json")
    stored = table("power_plans").set_index(["effect", "n_resamples"])["n_questions_needed"]
    assert stored[0.05, 3] == found.json()["n_questions"] < stored[0.05, 1]
    assert table("power_plans", "all_alike").empty


def test_power_needs_no_warehouse(cli, tmp_path):
    options = ("--effect", 0.03, "--between-variance", "1/9", "--within-variance", 0)
    assert cli("power", *options, "--home", tmp_path, "--json").json()["n_questions"] == 969


def test_the_frontier_follows_the_rule_the_axis_and_the_budget(cli, home, table):
    def members(*options):
        rows = cli("frontier", "main", *options, "--home", home, "--json").json()
        return [row["model"] for row in rows]

    assert members() == ["coder", "small"]
    assert members("--rule", "target:support") == ["writer", "small"]
    assert members("--max-cost", 3) == ["small"]
    assert members("--against", "latency") == ["coder", "writer", "small", "tiny"]
    stored = table("weighted_scores").set_index(["rule", "model"])["on_frontier"]
    assert stored["target:support", "writer"]
    assert not stored["equal", "writer"]
    assert stored["equal"][["unpriced", "partial"]].isna().all()
    printed = cli("frontier", "main", "--all", "--home", home, "--json").json()
    chances = table("frontiers").query("rule == 'equal' and axis == 'cost'")
    assert {row["model"]: row["frontier_chance"] for row in printed} == dict(
        chances[["model", "frontier_chance"]].to_numpy()
    )


def test_a_bad_mix_is_a_notice_and_the_other_rules_remain(table):
    assert table("notices").query("kind == 'bad_weights'")["message"].str.contains(
        "'code'"
    ).tolist() == [True]
    assert set(table("weighted_scores")["rule"]) == {
        "equal",
        "balanced",
        "separating",
        "target:support",
    }


def test_scores_alone_give_a_frontier_and_rounded_bounds(cli, home, table):
    assert "On the frontier: 2 of 3" in cli("frontier", "board", "--home", home).stdout
    bounds = table("score_bounds", "board").set_index("pool").loc["all"]
    assert (bounds["floor_min"], bounds["floor_max"]) == pytest.approx((0.3485, 0.7505))


def test_bounds_are_stored_only_where_valid_and_hold_the_floor(table):
    for benchmark in ("main", "all_alike", "none_complete"):
        assert table("score_bounds", benchmark).empty
    both = table("score_bounds", "pass_fail").merge(table("geometry", "pass_fail"), on="pool")
    assert both.eval("floor_min <= floor_share <= floor_max + 1e-9").tolist() == [True, True]


def test_a_large_pool_stores_leaders_and_neighbours_and_says_so(home, table, monkeypatch):
    monkeypatch.setattr(comparisons, "_MOST_MODELS_TESTED", 55)
    with evalshape.connect(home) as connection:
        found = comparisons.ANALYSES[0].compute(Benchmark(connection, "pass_fail"))
    both = found["comparisons"].merge(table("comparisons", "pass_fail"), on=["model_a", "model_b"])
    assert len(both) == 50 * 49 // 2 + 2 * 10
    np.testing.assert_allclose(both["p_value_x"], both["p_value_y"])
    assert len(found["rank_intervals"]) == 60
    assert not found["rank_intervals"]["is_exact"].any()


@pytest.mark.parametrize("benchmark", ["main", "none_complete"])
def test_a_sparse_benchmark_in_blocks_gives_the_same_tables(home, benchmark):
    def tables(in_blocks):
        found = {}
        with evalshape.connect(home) as connection:
            loaded = Benchmark(connection, benchmark)
            if in_blocks:
                complete = loaded.models.index[loaded.models["is_complete"]]
                loaded.outcomes = loaded.outcomes_of(complete)
            for module in (scores, score_details, shapes, frontiers):
                for analysis in module.ANALYSES:
                    found |= analysis.compute(loaded)
        # Simulated draws follow the order of the models.
        found["shape_histograms"].pop("independent_share")
        return {
            name: rows.sort_values(list(rows.select_dtypes(exclude=float)))
            for name, rows in found.items()
        }

    whole = tables(in_blocks=False)
    for name, rows in tables(in_blocks=True).items():
        pd.testing.assert_frame_equal(
            rows.reset_index(drop=True), whole[name].reset_index(drop=True), atol=1e-3
        )


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("compare mian coder small", 1, "Did you mean 'main'"),
        ("compare main codre small", 1, "Did you mean 'coder'"),
        ("compare main coder coder", 2, "two different"),
        ("compare board a b", 1, "only reported scores"),
        ("power --effect 0.03", 2, "--between-variance"),
        ("power all_alike m0 m1 --effect 0.03", 1, "no variance"),
        ("frontier main --rule balance", 2, "Did you mean 'balanced'"),
        ("frontier main --rule target", 1, "Choose a mix"),
        ("frontier main --rule target:mistyped", 1, "Did you mean 'code'"),
        ("frontier main --max-cost 0.5", 1, "The cheapest is small"),
        ("frontier pass_fail", 1, "has a known cost"),
        ("frontier pass_fail --rule target", 1, "has a weight"),
        ("frontier board --rule balanced", 1, "only reported scores"),
    ],
)
def test_mistakes_get_a_remedy(cli, home, arguments, status, message):
    result = cli(*arguments.split(), "--home", home)
    assert (result.returncode, result.stdout) == (status, "")
    assert message in result.stderr


@pytest.fixture(scope="module")
def real_home(tmp_path_factory, shared_data):
    quick = QuickHome(tmp_path_factory.mktemp("real"))
    cases = (
        "inspect/epochs-clustered-zstd",
        "swebench/leaderboard-2025-12",
        "lm-eval/v0.4.13-mmlu-groups",
    )
    paths = [shared_data / "dumps" / case for case in cases]
    quick.run(*paths, analyses=("scores", "probability_scores"))
    return quick.home.root


def test_inspects_own_clustered_error_is_reproduced(real_home):
    with evalshape.connect(real_home) as connection:
        found = Benchmark(connection, "gsm8k").table("scores")["clustered_sem"]
    assert found.tolist() == pytest.approx([0.10563671343968178, 0.10675507524485651], abs=1e-9)


def test_probability_scores_are_the_means_of_the_logged_probabilities(real_home):
    with evalshape.connect(real_home) as connection:
        mmlu = Benchmark(connection, "mmlu")
        expected = (
            mmlu.table("choice_probabilities")
            .groupby("model")["right_probability"]
            .agg(["mean", "sem"])
        )
        assert len(expected) == 2
        np.testing.assert_allclose(
            mmlu.table("probability_scores")[["score", "sem"]], expected, rtol=1e-6
        )


@pytest.mark.parametrize("rule", ["equal", "balanced", "separating"])
def test_the_swebench_leaderboard_has_a_cost_frontier(cli, real_home, rule):
    rows = cli(
        "frontier", "swebench_bash_only", "--rule", rule, "--home", real_home, "--json"
    ).json()
    costs = [row["cost"] for row in rows]
    assert len(costs) > 2
    assert costs == sorted(costs, reverse=True)


def test_the_reference_pair_and_clustered_sem(shared_data, reference):
    lines = (shared_data / "pools" / "swebench_verified.jsonl").read_text().splitlines()
    frame = pd.DataFrame({row["subject_id"]: row["responses"] for row in map(json.loads, lines)}).T
    questions = pd.read_csv(shared_data / "metadata" / "swebench_verified.questions.csv")
    clusters = questions.set_index("question")["cluster"]
    pair, best = reference["pair"], reference["pools"]["swebench_verified"]
    found = evalshape.compare(frame, pair["a"], pair["b"], clusters=clusters)
    for name in ("difference", "paired_sem", "clustered_sem", "correlation"):
        assert getattr(found, name) == pytest.approx(pair[name], abs=1e-9)
    sem = evalshape.scores(frame, clusters=clusters).loc[best["model"], "clustered_sem"]
    assert sem == pytest.approx(best["clustered_sem"], abs=1e-9)
