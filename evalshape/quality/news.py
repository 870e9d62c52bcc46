"""What is new since the last run, found by comparing each benchmark with a stored snapshot."""

from __future__ import annotations

import json
import sqlite3
from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from evalshape.quality.journal import record_change
from evalshape.quality.kinds import SHAPE_KINDS
from evalshape.rules import TOP_MODELS
from evalshape.wording import counted, some_of

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# As in `benchmarks`, a reported score stands in for a model that has no outcomes.
_MODELS = """
SELECT benchmark, model, round(coalesce(common_score, score), 9) AS score, n_questions,
    is_complete, path, is_best_variant
FROM models
UNION ALL
SELECT benchmark, model, round(score, 9), NULL, is_complete, path, is_best_variant
FROM reported_scores ANTI JOIN models USING (benchmark, model) WHERE score IS NOT NULL
ORDER BY benchmark, score DESC, model
"""
_OUTSIDERS = """
SELECT benchmark, n_questions, better_model FROM question_sets
SEMI JOIN (FROM benchmarks WHERE n_unranked_models > 0) USING (benchmark) WHERE question_set = 'all'
"""
_RULES = """
SELECT benchmark, metric, list(question ORDER BY question) FILTER (question IS NOT NULL)
FROM benchmarks LEFT JOIN excluded_questions USING (benchmark) GROUP BY ALL
"""
_FLOORS = """
SELECT benchmark, list(question ORDER BY question) FROM pass_shares
WHERE pool = 'all' AND region = 'floor' GROUP BY benchmark
"""
_SOLVED = """
SELECT question FROM pass_shares
WHERE benchmark = $1 AND pool = 'all' AND pass_share > 0 AND question IN (SELECT unnest($2))
ORDER BY question
"""
_SOLVERS = """
SELECT question, model FROM outcomes
WHERE benchmark = $1 AND score > 0 AND question IN (SELECT unnest($2)) ORDER BY question, model
"""


@dataclass(frozen=True)
class _Model:
    name: str
    score: float
    n_questions: int | None
    """None for a score that is only reported."""
    is_complete: bool
    path: str | None
    is_best_variant: bool

    @property
    def shown(self) -> str:
        return f"{'a reported ' if self.n_questions is None else ''}{self.score:.1%}"


@dataclass(frozen=True)
class _Movement:
    """How one benchmark differs from its snapshot."""

    is_first: bool
    top: list[_Model]
    changed: list[_Model]
    """New or rescored, best first."""
    removed: list[str]
    solvers: list[str]


class News:
    """Records a run's news in the journal, and then says what caused a flag to move."""

    def __init__(self, journal: sqlite3.Connection, connection: DuckDBPyConnection) -> None:
        self._journal, self._connection = journal, connection
        self._movements: dict[str, _Movement] = {}
        # Decisions that move every score at once, for which no model is to blame.
        self._decisions: dict[str, str] = {}
        self._outsiders = {row[0]: row[1:] for row in connection.execute(_OUTSIDERS).fetchall()}

    def record(self) -> None:
        models: dict[str, list[_Model]] = defaultdict(list)
        for benchmark, *fields in self._connection.execute(_MODELS).fetchall():
            models[benchmark].append(_Model(*fields))
        floors = dict(self._connection.execute(_FLOORS).fetchall())
        rules = {
            benchmark: {"metric": metric, "excluded": excluded}
            for benchmark, metric, excluded in self._connection.execute(_RULES).fetchall()
        }
        stored = dict(self._journal.execute("SELECT benchmark, snapshot FROM snapshots").fetchall())
        for benchmark, members in models.items():
            top = [model for model in members if model.is_complete and model.is_best_variant]
            del top[TOP_MODELS:]
            snapshot = json.dumps(
                {
                    "models": {model.name: [model.score, model.n_questions] for model in members},
                    "leader": top[0].name if top else None,
                    "floor": floors.get(benchmark, []),
                    **rules[benchmark],
                }
            )
            earlier = stored.pop(benchmark, None)
            if snapshot == earlier:
                continue
            self._journal.execute("REPLACE INTO snapshots VALUES (?, ?)", (benchmark, snapshot))
            if earlier is None:
                self._first_seen(benchmark, members, top)
            else:
                self._compare(benchmark, members, top, json.loads(earlier), json.loads(snapshot))
        for benchmark in stored:
            self._decisions[benchmark] = "the withdrawal or renaming of the benchmark"
            self._journal.execute("DELETE FROM snapshots WHERE benchmark = ?", (benchmark,))

    def cause_of(self, kind: str, benchmark: str) -> str:
        """Other kinds of alert name their file or source themselves."""
        if kind not in SHAPE_KINDS:
            return ""
        if benchmark in self._decisions:
            return f"Caused by {self._decisions[benchmark]}."
        movement = self._movements.get(benchmark)
        if movement is None:
            return "No score changed: this follows a change of settings, dates or clusters."
        if movement.is_first:
            models = movement.changed if kind in ("floor", "ceiling") else movement.top
            return f"Found in the benchmark's first results{_from(models)}."
        culprits = movement.changed
        if kind in ("saturation", "headroom"):
            culprits = [model for model in culprits if model in movement.top] or culprits
        else:
            measured = [model for model in culprits if model.n_questions is not None]
            solvers = [model for model in measured if model.name in movement.solvers]
            culprits = solvers if kind == "floor" and solvers else measured
        causes = []
        if culprits:
            names = some_of([model.name for model in culprits])
            causes.append(f"new or changed results of {names}{_from(culprits)}")
        if movement.removed:
            causes.append(f"the removal of {some_of(movement.removed)}")
        return f"Caused by {' and '.join(causes or ['changed results'])}."

    def _caveat(self, benchmark: str) -> str:
        """A leader leads only the models that are ranked."""
        if benchmark not in self._outsiders:
            return ""
        n_questions, better = self._outsiders[benchmark]
        beaten = f", and the unranked {better} is better on those they share" if better else ""
        return f" That is among the models ranked on all {n_questions:,} questions{beaten}."

    def _first_seen(self, benchmark: str, members: list[_Model], top: list[_Model]) -> None:
        self._movements[benchmark] = _Movement(True, top, members, [], [])
        leader = f", led by {top[0].name} with {top[0].shown}" if top else ""
        message = f"{benchmark}: {counted(len(members), 'model')}{leader}.{self._caveat(benchmark)}"
        record_change(self._journal, "new_benchmark", benchmark, "", message)

    def _compare(
        self, benchmark: str, members: list[_Model], top: list[_Model], before: Any, now: Any
    ) -> None:
        changed = [m for m in members if before["models"].get(m.name) != now["models"][m.name]]
        for model in changed:
            if model.name not in before["models"]:
                part = "" if model.is_complete else " of the questions that it answered"
                message = f"{benchmark}: {model.name} scores {model.shown}{part}."
                record_change(self._journal, "new_model", benchmark, model.name, message)
        former = next((model for model in members if model.name == before["leader"]), None)
        # Drawing level is not taking the lead.
        is_level = former and top and former.is_complete and former.score == top[0].score
        if top and not is_level:
            passed = f", in place of {former.name} ({former.score:.1%})" if former else ""
            message = f"{benchmark}: {top[0].name} leads with {top[0].shown}{passed}."
            message += self._caveat(benchmark)
            record_change(self._journal, "new_leader", benchmark, top[0].name, message)
        left = sorted(set(before["floor"]) - set(now["floor"]))
        if before.get("excluded") != now["excluded"]:
            self._decisions[benchmark] = "a change to its excluded questions"
        if before.get("metric", now["metric"]) != now["metric"]:
            self._decisions[benchmark], left = f"the change of its metric to {now['metric']}", []
        solvers = self._record_solves(benchmark, left, changed) if left else []
        removed = sorted(before["models"].keys() - now["models"].keys())
        self._movements[benchmark] = _Movement(False, top, changed, removed, solvers)

    def _record_solves(self, benchmark: str, left: list[str], changed: list[_Model]) -> list[str]:
        # A question also leaves the floor by being excluded, or by becoming thin.
        solved = [row[0] for row in self._connection.execute(_SOLVED, [benchmark, left]).fetchall()]
        if not solved:
            return []
        if (
            len(changed) == 1 and changed[0].n_questions
        ):  # the usual case needs no scan of the outcomes
            solvers = [changed[0].name]
        else:
            rows = self._connection.execute(_SOLVERS, [benchmark, solved]).fetchall()
            solvers = sorted({model for _, model in rows})
        message = (
            f"{benchmark}: {some_of(solvers)} solved {counted(len(solved), 'question')} that no"
            f" model had solved: {some_of(solved, 5)}."
        )
        subject = solvers[0] if len(solvers) == 1 else ""
        record_change(self._journal, "floor_solved", benchmark, subject, message)
        return solvers


def _from(models: list[_Model]) -> str:
    paths = list(dict.fromkeys(model.path for model in models if model.path))
    return f", from {some_of(paths, 2)}" if paths else ""
