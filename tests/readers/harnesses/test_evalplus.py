import pytest
from readers.harnesses import builders as build
from readers.harnesses.loading import Loaded


@pytest.mark.parametrize("old", [False, True])
def test_plus_needs_the_base_tests_too(tmp_path, old):
    loaded = Loaded(build.evalplus_results(tmp_path / "owl_samples_eval_results.json", old))
    assert loaded.scores(benchmark="HumanEval", model="owl") == {"HumanEval/0": 1, "HumanEval/1": 0}
    assert loaded.scores(benchmark="HumanEval+") == {"HumanEval/0": 0.5, "HumanEval/1": 0}


@pytest.mark.parametrize(
    "path",
    [
        "owl/samples_eval_results.json",
        "owl/mbpp/eval_results.json",
        "owl-sanitized.eval_results.json",
    ],
)
def test_the_model_is_the_first_telling_name_in_the_path(tmp_path, path):
    loaded = Loaded(build.evalplus_results(tmp_path / path, dataset="Mbpp"))
    assert loaded.names == {("MBPP", "owl"), ("MBPP+", "owl")}


@pytest.mark.parametrize(("benchmark", "first"), [("code", 1), ("code+", 0.5)])
def test_one_benchmark_name_does_not_average_the_two_test_sets(tmp_path, benchmark, first):
    loaded = Loaded(build.evalplus_results(tmp_path / "owl.json"), benchmark=benchmark)
    assert len(loaded.run.metrics) == 2
    assert loaded.scores("pass@1")["HumanEval/0"] == first
