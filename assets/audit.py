"""What the answers say of each question, the verdicts on them, and the list to review."""

import pandas as pd

from evalshape.assets.irt import fit_benchmark
from evalshape.build.analysis import Analysis
from evalshape.errors import TooLittleData
from evalshape.readers.label_sheet import reference_of
from evalshape.stats.audit.evidence import likely_causes
from evalshape.stats.irt.review import list_questions, question_trends, rank_without, with_causes
from evalshape.warehouse.answers import answer_groups
from evalshape.warehouse.benchmark import Benchmark
from evalshape.warehouse.labels import content_digests, has_changed

# Only a question that most models fail can show a fault. A few hundred are read in any case, to
# learn how often wrong answers coincide on this benchmark.
_WORTH_READING = """
SELECT question FROM pass_shares JOIN questions USING (benchmark, question)
WHERE benchmark = $1 AND pool = 'all' AND region != 'thin' AND NOT is_stray
QUALIFY pass_share <= 0.5 OR row_number() OVER (ORDER BY pass_share, question) <= 300
"""
_CHOICES = """
SELECT question, max(len(probabilities)) FROM choice_probabilities WHERE benchmark = $1 GROUP BY 1
"""
_WITH_FINDINGS = """
(SELECT benchmark FROM answer_evidence UNION SELECT benchmark FROM question_labels)
"""
_FINDINGS = """
SELECT question, likely_cause, evidence, n_models, pass_share, coalesce(is_sound, false) AS is_sound
FROM (FROM answer_evidence WHERE benchmark = $1)
FULL JOIN (
    SELECT question, true AS is_sound FROM question_labels
    WHERE benchmark = $1 AND verdict = 'sound' AND NOT is_stale
) USING (question)
JOIN (FROM pass_shares WHERE benchmark = $1 AND pool = 'all') USING (question)
ORDER BY position
"""


def _answer_evidence(benchmark: Benchmark) -> dict[str, pd.DataFrame]:
    if not (questions := [question for (question,) in benchmark.rows(_WORTH_READING)]):
        return {}
    groups = answer_groups(benchmark.connection, benchmark.name, questions)
    causes = likely_causes(groups, pd.Series(dict(benchmark.rows(_CHOICES)), dtype=float))
    return {"answer_evidence": causes.assign(position=range(1, len(causes) + 1)).reset_index()}


def _question_labels(benchmark: Benchmark) -> dict[str, pd.DataFrame]:
    query = "SELECT * EXCLUDE (benchmark) FROM staging.labels WHERE benchmark = $1"
    labels = benchmark.connection.execute(query, [benchmark.name]).df()
    now = content_digests(benchmark.connection, benchmark.name, list(labels["question"]))
    pairs = zip(labels.pop("content_digest").fillna("{}"), labels["question"], strict=True)
    is_stale = [has_changed(then, now[question]) for then, question in pairs]
    return {"question_labels": labels.assign(is_stale=is_stale)}


def _listed(benchmark: Benchmark, trends: pd.DataFrame, fdr: float = 0.05) -> pd.DataFrame:
    """The questions that `trends` or the answers put in doubt, but for those labelled sound."""
    listed = list_questions(trends, fdr)
    if not benchmark.rows(f"FROM {_WITH_FINDINGS} WHERE benchmark = $1"):
        return listed.assign(likely_cause=None)
    found = benchmark.connection.execute(_FINDINGS, [benchmark.name]).df().set_index("question")
    return with_causes(listed, trends, found).drop(found.index[found["is_sound"]], errors="ignore")


def review_afresh(benchmark: Benchmark, fdr: float) -> pd.DataFrame:
    """The review list from a new fit. With too few models for one, the answers alone decide."""
    try:
        trends = question_trends(*fit_benchmark(benchmark), benchmark.models["base_model"])
    except TooLittleData:
        if benchmark.table("answer_evidence").empty:
            raise
        trends = benchmark.table("question_trends").set_index("question")[:0]
    return _listed(benchmark, trends, fdr)


def review_sheet(benchmark: Benchmark, listed: pd.DataFrame) -> pd.DataFrame:
    """The list with each question's text, and empty cells for `label --from` to read."""
    return listed.assign(
        text=benchmark.table("questions").set_index("question")["text"].reindex(listed.index),
        verdict=None,
        note=None,
        benchmark=benchmark.name,
        reference=[reference_of(benchmark.name, question) for question in listed.index],
    )


def _review(benchmark: Benchmark) -> dict[str, pd.DataFrame]:
    trends = benchmark.table("question_trends").set_index("question")
    listed = _listed(benchmark, trends)
    tables = {"review_list": listed}
    if (len(trends) or len(listed)) and len(benchmark.complete):
        tables["review_ranking"] = rank_without(benchmark.complete, listed)
    n_fitted = trends["n_fitted_models"].iloc[0] if len(trends) else 0
    return {
        name: table.reset_index().assign(n_fitted_models=n_fitted) for name, table in tables.items()
    }


ANALYSES = [
    Analysis(
        "answer_evidence",
        ("answer_evidence",),
        _answer_evidence,
        reads=("all_attempts", "pass_shares", "choice_probabilities"),
        only_for="staging.series WHERE has_answers",
    ),
    Analysis(
        "question_labels",
        ("question_labels",),
        _question_labels,
        reads=("labels", "all_attempts", "question_facts"),
        only_for="staging.labels",
    ),
    Analysis(
        "review",
        ("review_list", "review_ranking"),
        _review,
        reads=("question_trends", "answer_evidence", "question_labels", "pass_shares"),
        only_for=f"question_trends UNION {_WITH_FINDINGS}",
    ),
]
