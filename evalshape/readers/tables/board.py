"""A leaderboard's printed scores, collected and then turned into reported scores."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time

from evalshape.readers.base import Dump, ModelFact, ReportedScore
from evalshape.readers.tables import vocabulary
from evalshape.readers.tables.cells import Cells
from evalshape.readers.tables.columns import Columns
from evalshape.readers.tables.dates import date_in_name
from evalshape.readers.tables.spelling import Score
from evalshape.readers.tables.stated import Series, on_unit_scale


@dataclass
class Board:
    """Printed scores, grouped by benchmark, metric and skill, with what is known of each row."""

    cells: Cells
    series: dict[tuple[str, str, str], Series] = field(default_factory=dict)
    model_of: dict[tuple[int, int], str] = field(default_factory=dict)
    sems: dict[int, list[float]] = field(default_factory=dict)
    """By the position of the score column, then by row; as printed."""
    sizes: list[float] | None = None
    row_facts: list[ModelFact] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(
        self, key: tuple[str, str, str], cell: tuple[int, int], model: str, score: Score
    ) -> None:
        if key not in self.series:
            is_percent = "%" in self.cells.grid.names[cell[1]] or None
            self.series[key] = Series(key[0], {}, is_percent)
        self.series[key].scores[cell] = score
        self.model_of[cell] = model


def as_dump(board: Board, columns: Columns) -> Dump:
    cells = board.cells
    snapshot, in_name = columns.first("snapshot"), date_in_name(columns.grid.file.stem)
    days: Sequence[date | None] = (
        [None] * cells.batch.n_rows if snapshot is None else cells.dates(snapshot)
    )
    stated_at = [datetime.combine(day, time(), UTC) if day else in_name for day in days]
    row_dates = [fact.date or date.min for fact in board.row_facts] or [date.min] * len(days)
    dump, repeated, kept_rows = Dump(notes=board.notes), set(), set()
    for (benchmark, metric, skill), series in board.series.items():
        scaled = on_unit_scale(cells, series)
        chosen: dict[tuple[str, datetime | None], tuple[int, int]] = {}
        for cell in sorted(scaled, key=lambda cell: row_dates[cell[0]], reverse=True):
            if chosen.setdefault((board.model_of[cell], stated_at[cell[0]]), cell) != cell:
                repeated.add(board.model_of[cell])
        is_accuracy = vocabulary.is_accuracy(benchmark) and vocabulary.is_accuracy(metric)
        for row, position in sorted(chosen.values()):
            kept_rows.add(row)
            score, rounding = scaled[row, position]
            sem = board.sems[position][row] if position in board.sems else math.nan
            size = board.sizes[row] if board.sizes else math.nan
            dump.reported_scores.append(
                ReportedScore(
                    benchmark,
                    board.model_of[row, position],
                    score,
                    metric=metric,
                    skill=skill or None,
                    rounding=rounding,
                    sem=None if math.isnan(sem) else sem / (100 if series.is_percent else 1),
                    n_questions=int(size) if size >= 1 else None,
                    stated_at=stated_at[row],
                    is_accuracy=is_accuracy,
                )
            )
    if repeated:
        dump.notes.append(
            f"{len(repeated)} models, such as {min(repeated)!r}, are listed more than once. "
            "The row with "
            "the latest date was kept, else the first; --column model=A+B keeps them apart."
        )
    dump.model_facts = _model_facts(board, sorted(kept_rows), row_dates, dump.reported_scores)
    return dump


def _model_facts(
    board: Board, rows: list[int], row_dates: list[date], scores: list[ReportedScore]
) -> list[ModelFact]:
    """A leaderboard's dates and costs hold for its own benchmarks, not for every benchmark."""
    latest: dict[tuple[str, str | None], ModelFact] = {}
    for row in sorted(rows, key=row_dates.__getitem__, reverse=True) if board.row_facts else ():
        fact = board.row_facts[row]
        if fact.date or fact.numbers:
            latest.setdefault((fact.model, fact.benchmark), fact)
    pairs = dict.fromkeys((score.model, score.benchmark) for score in scores)
    return [
        replace(known, benchmark=benchmark)
        for model, benchmark in pairs
        if (known := latest.get((model, benchmark)) or latest.get((model, None)))
    ]
