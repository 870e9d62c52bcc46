import json

import pandas as pd
import pyarrow as pa
import pytest

from evalshape.readers import ReadOptions
from evalshape.readers.registry import discover, read


def test_the_pools_match_their_reference_figures(shared_data, reference):
    keys, options = ["benchmark", "model", "question"], ReadOptions()
    schema = pa.schema([*((key, pa.string()) for key in keys), ("score", pa.float64())])
    tables = [
        table.select(schema.names).cast(schema)
        for found in discover([shared_data / "pools", shared_data / "metadata"], options).found
        for _, dump in read(found, options)
        for table in dump.results
    ]
    outcomes = pa.concat_tables(tables).group_by(keys).aggregate([("score", "mean")]).to_pandas()
    for benchmark, expected in reference["pools"].items():
        rows = outcomes[outcomes.benchmark == benchmark]
        counts = (rows.model.nunique(), rows.question.nunique(), len(rows))
        assert counts == (expected["n_models"], expected["n_questions"], expected["n_outcomes"])
        scores = rows[rows.model == expected["model"]].score_mean
        assert (scores.mean(), scores.sem()) == pytest.approx((expected["score"], expected["sem"]))


def cases(shared_data, *prefixes):
    (path,) = shared_data.rglob("dumps.json")
    listed = json.loads(path.read_text())
    chosen = [case for case in listed if case["case"].startswith(prefixes)]
    assert len(chosen) == 3
    return [(shared_data / "dumps" / case["case"], case["expected"]) for case in chosen]


def test_matrices_match_their_expected_figures(shared_data, read_paths):
    for folder, figures in cases(shared_data, "wide-csv/", "py-irt/"):
        scores = pd.DataFrame(read_paths(folder).rows).groupby("model").score
        assert len(scores) == len(figures)
        for figure in figures:
            assert scores.count()[figure["model"]] == figure["n_questions"]
            assert scores.mean()[figure["model"]] == pytest.approx(figure["mean"])


def test_leaderboards_match_their_expected_figures(shared_data, read_paths):
    for folder, figures in cases(shared_data, "leaderboard/open", "leaderboard/live"):
        loaded = read_paths(min(folder.iterdir()))
        # The last metric of each is the one in percent.
        stated = {(s.benchmark, s.model): s.score for s in loaded.every("reported_scores")}
        dates = {fact.model: str(fact.date) for fact in loaded.every("model_facts")}
        for figure in figures:
            assert stated[figure["benchmark"], figure["model"]] == pytest.approx(
                figure["mean"] / 100
            )
            assert dates.get(figure["model"], "") == figure.get("date", "")[:10]
