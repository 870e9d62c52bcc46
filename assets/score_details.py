"""Scores by skill, the split of their variance, and the probability of the right choice."""

import pandas as pd

from evalshape.build.analysis import Analysis
from evalshape.stats.comparing.clusters import Clusters
from evalshape.stats.comparing.intervals import Confidence
from evalshape.stats.comparing.scores import error_bars, mean_errors, skill_scores
from evalshape.stats.comparing.variance import split_table
from evalshape.warehouse.benchmark import LARGE_CELLS, Benchmark

_MOST_SKILLS = 2_000
_MOST_SKILL_ROWS = 2_000_000


def _skill_scores(benchmark: Benchmark) -> dict[str, pd.DataFrame]:
    benchmark = benchmark.whole
    questions = benchmark.questions
    n_skills = questions["skill"].nunique()
    if not n_skills:
        return {}
    if n_skills > _MOST_SKILLS or n_skills * len(benchmark.models) > _MOST_SKILL_ROWS:
        message = (
            f"No scores by skill are stored: there are {n_skills:,} skills for"
            f" {len(questions):,} questions. Group them into fewer in the questions table."
        )
        return {"notices": pd.DataFrame({"kind": ["too_many_skills"], "message": [message]})}
    table = pd.concat(
        skill_scores(block.scores, questions["skill"], clusters=questions["cluster"])
        for block in benchmark.blocks()
    )
    return {"skill_scores": table}


def _variance_splits(benchmark: Benchmark) -> dict[str, pd.DataFrame]:
    tables = []
    for block in benchmark.whole.blocks():
        if block.n_attempts is None or block.within_variance is None:
            return {}
        arrays = (block.scores, block.n_attempts, block.within_variance)
        values, attempts, within = (frame.to_numpy() for frame in arrays)
        tables.append(split_table(values, attempts, within, block.scores.index))
    if not tables:
        return {}
    return {"variance_splits": pd.concat(tables).dropna(subset="between_variance").reset_index()}


def _probability_scores(benchmark: Benchmark) -> dict[str, pd.DataFrame]:
    benchmark = benchmark.whole
    # Not the whole table: the lists of all choices are many times larger.
    known = "FROM choice_probabilities WHERE benchmark = $1 AND right_probability IS NOT NULL"
    found = benchmark.connection.execute(f"SELECT DISTINCT model {known}", [benchmark.name])
    models = benchmark.models.index.intersection([row[0] for row in found.fetchall()])
    if models.empty:
        return {}
    questions = benchmark.questions.index
    clusters = Clusters.of(benchmark.questions["cluster"], questions)
    step = max(1, LARGE_CELLS // 10 // len(questions))
    tables = []
    for start in range(0, len(models), step):
        names = models[start : start + step]
        long = benchmark.connection.execute(
            f"SELECT model, question, right_probability {known} AND model IN (SELECT unnest($2))",
            [benchmark.name, list(names)],
        ).df()
        wide = long.pivot(index="model", columns="question", values="right_probability")
        values = wide.reindex(index=names, columns=questions).to_numpy().clip(0, 1)
        table = error_bars(mean_errors(values, clusters), Confidence(), names.rename("model"))
        tables.append(table[table["n_questions"] > 0])
    return {"probability_scores": pd.concat(tables).reset_index()}


ANALYSES = [
    Analysis("skill_scores", ("skill_scores",), _skill_scores),
    Analysis("variance_splits", ("variance_splits",), _variance_splits),
    Analysis(
        "probability_scores",
        ("probability_scores",),
        _probability_scores,
        reads=("choice_probabilities",),
        only_for="choice_probabilities",
    ),
]
