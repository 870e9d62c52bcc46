"""The warehouse rows that the page shows. Each table is read once, for all benchmarks together."""

from __future__ import annotations

from collections import defaultdict
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Columns = dict[str, list[Any]]
Tables = dict[str, Columns]

_TEXT_LENGTH = 300
_TEXT_BUDGET = 400_000

# Rounding only keeps the file small: the page never shows more than four decimals.
_QUERIES = {
    "models": """
        SELECT * FROM (
            SELECT benchmark, model AS name, rank, round(scores.score, 7) AS score, n_questions,
                round(ci_low, 6) AS ci_low, round(ci_high, 6) AS ci_high, n_clusters,
                rank_low, rank_high, is_exact, false AS is_reported
            FROM scores
            LEFT JOIN (SELECT * EXCLUDE (rank) FROM rank_intervals) USING (benchmark, model)
            UNION ALL BY NAME
            SELECT benchmark, model AS name, score, n_questions, sem, true AS is_reported
            FROM reported_scores ANTI JOIN scores USING (benchmark, model)
        )
        ORDER BY benchmark, is_reported, rank NULLS LAST, score DESC, name""",
    "questions": f"""
        WITH listed AS (
            SELECT benchmark, question, 0 AS priority FROM review_list WHERE kind = 'suspect'
            UNION ALL
            SELECT benchmark, question, 1 + 2 * (pool != 'all')::INT + (region = 'ceiling')::INT
            FROM pass_shares WHERE region IN ('floor', 'ceiling')
        ),
        texts AS (
            SELECT benchmark, question,
                left(text, {_TEXT_LENGTH}) || if(length(text) > {_TEXT_LENGTH}, '…', '') AS text
            FROM questions
            JOIN (SELECT benchmark, question, min(priority) AS priority FROM listed GROUP BY ALL)
                USING (benchmark, question)
            QUALIFY sum(coalesce(least(strlen(questions.text), 4 * {_TEXT_LENGTH}), 0))
                OVER (PARTITION BY benchmark ORDER BY priority, question) <= {_TEXT_BUDGET}
        )
        SELECT benchmark, question AS name, skill,
            if(cluster IS NULL, NULL, dense_rank() OVER (PARTITION BY benchmark ORDER BY cluster))
                AS cluster,
            questions.text IS NOT NULL AS has_text, texts.text
        FROM questions LEFT JOIN texts USING (benchmark, question)
        ORDER BY benchmark, question""",
    "pool_members": "SELECT benchmark, pool, model FROM pool_members WHERE pool != 'all'",
    "pass_shares": """
        SELECT benchmark, pool, question, region, round(pass_share, 6) AS pass_share, n_models
        FROM pass_shares""",
    "geometry": "FROM geometry",
    "shapes": "FROM shapes",
    "shape_histograms": """
        SELECT benchmark, pool, bin, pass_share_low, pass_share_high, n_questions, observed_share,
            round(independent_share, 6) AS independent_share
        FROM shape_histograms""",
    "lorenz_curves": """
        SELECT benchmark, pool, round(question_share, 6) AS question_share,
            round(failure_share, 6) AS failure_share
        FROM lorenz_curves""",
    "pool_size_curves": """
        SELECT benchmark, pool, pool_size, round(floor_share, 6) AS floor_share,
            round(ceiling_share, 6) AS ceiling_share
        FROM pool_size_curves""",
    "history": """
        SELECT benchmark, as_of, n_models, round(floor_share, 6) AS floor_share,
            round(ceiling_share, 6) AS ceiling_share, round(best_score, 7) AS best_score, best_model
        FROM geometry_history""",
    "forecasts": "FROM saturation_forecasts",
    "weighted_scores": """
        SELECT benchmark, rule, rank, model, round(score, 7) AS score, rank_shift
        FROM weighted_scores WHERE rank IS NOT NULL""",
    "axes": "SELECT DISTINCT benchmark, axis, model, value FROM frontiers",
    "frontiers": """
        SELECT benchmark, rule, axis, model, on_frontier, frontier_chance
        FROM frontiers WHERE on_frontier OR frontier_chance > 0""",
    "irt_questions": """
        SELECT benchmark, question, round(difficulty, 2) AS difficulty,
            round(discrimination, 2) AS discrimination, discrimination < 0 AS is_falling
        FROM irt_questions WHERE difficulty IS NOT NULL AND discrimination IS NOT NULL""",
    "suspects": """
        SELECT benchmark, q_value, question, pass_share, evidence
        FROM review_list WHERE kind = 'suspect'""",
    "backtests": """
        SELECT benchmark, split, method, size, is_headline, mae, spearman, n_held_out_models,
            is_on_probabilities
        FROM condensed_backtests WHERE mae IS NOT NULL""",
    "notices": "SELECT benchmark, step, kind, message FROM notices WHERE benchmark IS NOT NULL",
}


def read_tables(connection: DuckDBPyConnection) -> dict[str, Tables]:
    """By benchmark. Columns named `model` and `question` hold positions in those two tables."""
    found: dict[str, Tables] = defaultdict(dict)
    for table, query in _QUERIES.items():
        is_sorted = table in ("models", "questions")
        result = connection.execute(query if is_sorted else f"FROM ({query}) ORDER BY ALL")
        names = [column[0] for column in result.description[1:]]
        for benchmark, rows in groupby(result.fetchall(), itemgetter(0)):
            _, *columns = map(list, zip(*rows, strict=True))
            found[benchmark][table] = dict(zip(names, columns, strict=True))
    for tables in found.values():
        _replace_names(tables, "model", tables.get("models", {}).get("name", []))
        _replace_names(tables, "question", tables.get("questions", {}).get("name", []))
    return found


def _replace_names(tables: Tables, column: str, names: list[str]) -> None:
    position_of = {name: position for position, name in enumerate(names)}
    for columns in tables.values():
        if column in columns:
            # None where a fit that awaits its refit names a question that has since gone.
            columns[column] = list(map(position_of.get, columns[column]))
