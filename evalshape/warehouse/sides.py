"""One model's results on all its benchmarks, as a gate reads them: one query for each kind."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from evalshape.stats.comparing.clusters import Clusters
from evalshape.stats.comparing.evidence import Score
from evalshape.stats.comparing.scores import mean_errors
from evalshape.warehouse.known_scores import STATED_SEM
from evalshape.warehouse.selectors import MODEL_TABLES, select_models

if TYPE_CHECKING:
    import pandas as pd
    from duckdb import DuckDBPyConnection

READS = (*MODEL_TABLES, "missing_results", "conflicts", "variants")

_OWN = "WITH own AS (SELECT unnest($1::TEXT[]) AS benchmark, unnest($2::TEXT[]) AS model)"
_OUTCOMES = """
SELECT benchmark, question, score, n_attempts, within_variance, cluster
FROM outcomes SEMI JOIN own USING (benchmark, model) JOIN questions USING (benchmark, question)
ORDER BY benchmark, question
"""
_STATED = f"""
SELECT benchmark, score, coalesce({STATED_SEM}, 'NaN'), coalesce(n_questions, 'NaN'::DOUBLE)
FROM reported_scores SEMI JOIN own USING (benchmark, model)
"""
_UNSCORED = """
SELECT benchmark, n_unscored, n_unscored + coalesce(n_attempts, n_stated, 0)
FROM own
JOIN (
    SELECT benchmark, model, max(n) AS n_unscored
    FROM (
        SELECT benchmark, model, sum(n_results) AS n FROM missing_results GROUP BY ALL
        UNION ALL
        SELECT benchmark, model, n_missing
        FROM reported_scores ANTI JOIN models USING (benchmark, model)
    )
    GROUP BY ALL
) USING (benchmark, model)
LEFT JOIN models USING (benchmark, model)
LEFT JOIN (SELECT benchmark, model, n_questions AS n_stated FROM reported_scores)
    USING (benchmark, model)
WHERE n_unscored > 0
"""
_UNUSABLE = """
SELECT DISTINCT benchmark
FROM staging.variants
ANTI JOIN own USING (benchmark)
ANTI JOIN models USING (benchmark, model)
ANTI JOIN reported_scores USING (benchmark, model)
WHERE base_model IN (SELECT base_model FROM staging.variants SEMI JOIN own USING (benchmark, model))
ORDER BY benchmark
"""
_TAGS = """
SELECT benchmark, list((tag, value)) FROM model_tags SEMI JOIN own USING (benchmark, model)
GROUP BY benchmark
"""
_CONFLICTS = """
SELECT benchmark, message FROM conflicts JOIN own USING (benchmark)
WHERE subject = model OR kind = 'question_conflict'
ORDER BY ALL
"""


@dataclass(frozen=True)
class Side:
    """The candidate or the baseline. The two may be in different warehouses."""

    name: str
    connection: DuckDBPyConnection
    models: Mapping[str, str]
    """Its name on each benchmark that has it."""
    notes: tuple[str, ...] = ()
    """What the readers said of its files."""

    @classmethod
    def selected(cls, connection: DuckDBPyConnection, selector: str) -> Side:
        return cls(selector, connection, select_models(connection, selector))

    def score(self, benchmark: str) -> Score:
        if benchmark not in self.outcomes:
            return self._stated[benchmark]
        rows = self.outcomes[benchmark]
        clusters = Clusters.of(rows["cluster"], rows.index)
        errors = mean_errors(rows["score"].to_numpy()[None], clusters)
        sem = errors["clustered_sem" if errors["n_clusters"][0] > 1 else "sem"]
        return Score(float(errors["score"][0]), float(sem[0]), len(rows))

    @cached_property
    def outcomes(self) -> dict[str, pd.DataFrame]:
        """By benchmark, its rows of `outcomes` with their `cluster`, indexed by question."""
        rows = self._select(_OUTCOMES).df().set_index("question")
        return {str(benchmark): own for benchmark, own in rows.groupby("benchmark")}

    @cached_property
    def metrics(self) -> dict[str, str]:
        return primary_metrics(self.connection)

    @cached_property
    def tags(self) -> dict[str, dict[str, str]]:
        return {benchmark: dict(tags) for benchmark, tags in self._select(_TAGS).fetchall()}

    @cached_property
    def unscored(self) -> dict[str, tuple[float, float]]:
        """Where some attempts have no score: their number, and that of all attempts."""
        return {of: (n, n_asked) for of, n, n_asked in self._select(_UNSCORED).fetchall()}

    @cached_property
    def unusable(self) -> list[str]:
        """The benchmarks that it was run on without a score under the primary metric."""
        return [benchmark for (benchmark,) in self._select(_UNUSABLE).fetchall()]

    @cached_property
    def conflicts(self) -> list[tuple[str, str]]:
        return self._select(_CONFLICTS).fetchall()

    @cached_property
    def _stated(self) -> dict[str, Score]:
        return {of: Score(*figures) for of, *figures in self._select(_STATED).fetchall()}

    def _select(self, query: str) -> DuckDBPyConnection:
        return self.connection.execute(_OWN + query, [[*self.models], [*self.models.values()]])


def primary_metrics(connection: DuckDBPyConnection) -> dict[str, str]:
    """Of every benchmark in the warehouse."""
    query = "SELECT benchmark, metric FROM metrics WHERE is_primary ORDER BY benchmark"
    return dict(connection.execute(query).fetchall())
