"""What to do about a flag on a benchmark's shape, with the facts that the choice rests on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from evalshape.quality.findings import Finding
from evalshape.sqltext import literal
from evalshape.text import command_line
from evalshape.wording import counted, some_of

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# Each takes the benchmarks that are flagged, and gives a row for some of them.
_LEADERS = """
WITH members AS (
    SELECT benchmark, model_key FROM pool_members JOIN staging.model_keys USING (benchmark, model)
    WHERE pool = 'top' AND benchmark IN $1
), questions AS (
    SELECT benchmark, count(*) AS n_models, min(score) < max(score) AS separates
    FROM staging.keyed_outcomes JOIN members USING (model_key)
    GROUP BY benchmark, question_key HAVING count(*) > 1
)
SELECT benchmark, max(n_models), count(*) FILTER (separates), count(*) FROM questions GROUP BY 1
"""
_SETS = """
SELECT benchmark, leader, question_sets.n_questions, n_unranked_models,
    better_model, better_by, n_shared_questions
FROM question_sets JOIN benchmarks USING (benchmark)
WHERE question_set = 'all' AND n_unranked_models > 0 AND benchmark IN $1
"""
_SUCCESSORS = """
SELECT benchmark, list(successor ORDER BY position) FROM successors
WHERE benchmark IN $1 GROUP BY benchmark
"""
_FLOORS = """
SELECT benchmark, list(question ORDER BY position), list(likely_cause ORDER BY position)
FROM floor_evidence LEFT JOIN question_labels USING (benchmark, question)
WHERE coalesce(is_stale, true) AND benchmark IN $1 GROUP BY benchmark
"""
_CAUSES = {
    "wrong_key": "a wrong key",
    "errors": "errors",
    "no_answer": "no extracted answer",
    "hard": "just hard",
    "unknown": "unknown",
}


def advised(findings: Sequence[Finding], connection: DuckDBPyConnection) -> list[Finding]:
    """The same findings, with advice on those that can open an alert or keep one open."""
    flagged = sorted({each.benchmark for each in findings if each.is_raised or each.is_near})
    if not flagged:
        return list(findings)
    leaders, sets, successors, floors = (
        {row[0]: row[1:] for row in connection.execute(query, [flagged]).fetchall()}
        for query in (_LEADERS, _SETS, _SUCCESSORS, _FLOORS)
    )
    spent = {
        each.benchmark
        for each in findings
        if each.is_raised and each.kind in ("saturation", "headroom")
    }

    def advice(kind: str, name: str) -> str:
        names_a_leader = kind not in ("floor", "ceiling")
        fresh = [each for each in successors.get(name, [[]])[0] if each not in spent][:3]
        sentences = [
            _unranked(*sets[name]) if names_a_leader and name in sets else "",
            _separating(*leaders[name]) if name in leaders else "",
            _on_floor(name, *floors.get(name, ([], [])))
            if kind == "floor"
            else _next_step(kind, name, name in leaders, fresh),
        ]
        return " ".join(filter(None, sentences))

    return [
        replace(each, advice=advice(each.kind, each.benchmark))
        if each.is_raised or each.is_near
        else each
        for each in findings
    ]


def _unranked(
    leader: str, n_questions: int, n_unranked: int, better: str | None, by: Any, n_shared: int
) -> str:
    text = (
        f"{leader} leads only the models ranked on all {n_questions:,} questions, which leaves out"
        f" {n_unranked:,}"
    )
    if better is None:
        return f"{text}."
    return f"{text}; {better} is {100 * by:.1f} points better on {n_shared:,} shared questions."


def _separating(n_leaders: int, n_separating: int, n_questions: int) -> str:
    if n_leaders < 2:
        return ""
    share = f"{n_separating:,} of {counted(n_questions, 'question')}"
    return f"The best {n_leaders} models still differ on {share}."


def _on_floor(benchmark: str, questions: list[str], causes: list[str]) -> str:
    if not questions:
        return ""
    counts = Counter(causes)
    if counts.keys() == {"unknown"}:
        why = "The floor's cause is unknown: load several models' logs, which have their answers."
    else:
        parts = (
            f"{words} for {counts[cause]:,}" for cause, words in _CAUSES.items() if counts[cause]
        )
        why = f"Likely causes: {', '.join(parts)}."
    first = some_of(questions[:3])
    return f"{why} Read {first} first: {_command('show', benchmark, questions[0])}."


def _next_step(kind: str, benchmark: str, has_outcomes: bool, successors: list[str]) -> str:
    of = f"benchmark = {literal(benchmark)}"
    if kind == "ceiling":
        query = (
            f"SELECT question FROM pass_shares WHERE {of} AND pool = 'all' AND region = 'ceiling'"
        )
        return f"Replace those that every model solves. To list them: {_sql(query)}."
    if kind == "plateau":
        check = _command("review", benchmark)
        return f"Add questions or retire it, after checking those that remain: {check}."
    if successors:
        query = f"FROM successors WHERE {of} ORDER BY position"
        return (
            f"Little room is left. Today's best models are still told apart by"
            f" {some_of(successors)}, the most alike first: {_sql(query)}."
        )
    check = (
        f"To see what gap it can still detect: {_command('power', benchmark)}"
        if has_outcomes
        else f"To see the scores: {_sql(f'FROM reported_scores WHERE {of} ORDER BY score DESC')}"
    )
    return f"Little room is left: add harder questions, or stop ranking by it. {check}."


def _command(name: str, *arguments: str) -> str:
    return f"`{command_line(name, arguments)}`"


def _sql(query: str) -> str:
    """Double quotes read better around SQL, where the shell leaves all between them alone."""
    is_plain = set(query).isdisjoint('"$`\\!')
    return f'`evalshape sql "{query}"`' if is_plain else _command("sql", query)
