"""Score-only leaderboards: a column for each benchmark, a row for each, or one score column."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time

from evalshape.readers.base import UNNAMED_METRIC, Dump, ModelFact, ReportedScore
from evalshape.readers.tables import facts, roles, vocabulary
from evalshape.readers.tables.cells import Cells, texts
from evalshape.readers.tables.columns import Columns
from evalshape.readers.tables.dates import date_in_name
from evalshape.readers.tables.layout import Matrix
from evalshape.readers.tables.long_plan import score_columns
from evalshape.readers.tables.spelling import VERDICTS, Score, clean_name, folded
from evalshape.readers.tables.stated import Series, on_unit_scale, printed_scores, settle_scales

NORMALISED = "normalised"
_RAW = re.compile(r"(?i)(.+?)[ _-]*[ _(-]raw\)?")
_ERROR = re.compile(r"(?i)(.+?)[ _-]*[ _(-](stderr|sem|se|std_err)\)?")
_PERCENT_SIGN = re.compile(r"\s*([(\[]%[)\]]|%)$")


@dataclass
class _Board:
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


def read_leaderboard(columns: Columns, matrix: Matrix | None) -> Dump:
    """`matrix` is None for a table with one row for each model and benchmark."""
    grid = columns.grid
    board = _Board(Cells(grid, grid.whole(range(len(columns.names))), columns.options))
    if matrix is None:
        _fill_from_rows(board, columns)
    elif matrix.models_in == "rows":
        _fill_from_benchmark_columns(board, columns, matrix)
    else:
        _fill_from_model_columns(board, columns, matrix)
    settle_scales(board.cells, list(board.series.values()))
    return _dump(board, columns)


def _fill_from_rows(board: _Board, columns: Columns) -> None:
    cells, n_rows = board.cells, board.cells.batch.n_rows
    scores = score_columns(columns)
    if not scores:
        raise columns.missing("score")
    model = next(
        (p for p in (columns.first("model"), columns.named(("name",))) if p is not None), None
    )
    if model is None and not columns.options.model:
        raise columns.missing("model")
    benchmark, task, skill = (
        columns.first("benchmark"),
        columns.named(roles.TASK),
        columns.first("skill"),
    )
    if benchmark is None:
        benchmark, task = task, None
    title = columns.options.benchmark or _without_date(columns.grid.title)
    models = (
        [columns.options.model or ""] * n_rows if model is None else _models(cells, columns, model)
    )
    benchmarks = (
        [title] * n_rows if benchmark is None else cells.names(benchmark, "benchmark").to_pylist()
    )
    if benchmark is None and not columns.options.benchmark:
        board.notes.append(f"It names no benchmark, so it is {title!r}; --benchmark names another.")
    splits = _optional(cells, columns.first("split"))
    if len(set(splits)) > 1:
        benchmarks = ["/".join(filter(None, pair)) for pair in zip(benchmarks, splits, strict=True)]
    skills = _optional(cells, task if task is not None else skill)
    if len(set(zip(benchmarks, models, skills, strict=True))) == len(
        set(zip(benchmarks, models, strict=True))
    ):
        skills = [""] * n_rows  # the column only describes the benchmark or the model
    metrics = _optional(cells, columns.first("metric"))
    for position in scores:
        name = roles.without_unit(columns.names[position]).casefold()
        is_named = len(scores) > 1 or not vocabulary.is_accuracy(name)
        for row, score in printed_scores(cells, position).items():
            metric = metrics[row] or (name if is_named else UNNAMED_METRIC)
            if not (
                vocabulary.is_summary(benchmarks[row]) or vocabulary.is_about_a_model(metrics[row])
            ):
                subject = "" if vocabulary.is_summary(skills[row]) else skills[row]
                board.add((benchmarks[row], metric, subject), (row, position), models[row], score)
    sem, size = columns.first("sem"), columns.first("n_questions")
    if sem is not None:
        board.sems[scores[0]] = cells.numbers(sem).tolist()
    if size is not None:
        board.sizes = cells.numbers(size).tolist()
    used = {model, benchmark, task, sem, size, columns.date(), *scores, *columns.all("snapshot")}
    numbers = facts.number_columns(columns, [p for p in range(len(columns.names)) if p not in used])
    board.row_facts = facts.model_facts(cells, models, benchmarks, columns.date(), numbers)


def _fill_from_benchmark_columns(board: _Board, columns: Columns, matrix: Matrix) -> None:
    cells = board.cells
    assert matrix.label is not None
    models = _models(cells, columns, matrix.label)
    names = {p: clean_name(_PERCENT_SIGN.sub("", columns.names[p])) for p in matrix.values}
    scored = {p: name for p, name in names.items() if _is_benchmark(columns, p, len(names))}
    if not scored:
        raise columns.missing("score")
    if len(set(scored.values())) < len(scored):
        twice = next(name for name in scored.values() if list(scored.values()).count(name) > 1)
        raise columns.error(f"two columns are named {twice!r}", "Rename or remove one.")
    raw = {p: match[1] for p, name in scored.items() if (match := _RAW.fullmatch(name))}
    metrics = _optional(cells, columns.first("metric"))
    for position in sorted(scored, key=lambda p: p not in raw):
        benchmark = raw.get(position, scored[position])
        is_normalised = position not in raw and benchmark in raw.values()
        printed = printed_scores(cells, position)
        for row, score in printed.items():
            if not (vocabulary.is_summary(models[row]) or (is_normalised and score.value < 0)):
                key = (
                    benchmark,
                    NORMALISED if is_normalised else metrics[row] or UNNAMED_METRIC,
                    "",
                )
                board.add(key, (row, position), models[row], score)
        if position in raw and (series := board.series.get((benchmark, UNNAMED_METRIC, ""))):
            series.is_percent = bool(series.n_above_one())
    if raw:
        board.notes.append(
            f"Raw columns are the scores; the others are kept as the metric {NORMALISED!r}."
        )
    errors = {p: match[1] for p, name in names.items() if (match := _ERROR.fullmatch(name))}
    for position, benchmark in errors.items():
        for scored_position in (p for p, name in scored.items() if name == benchmark):
            board.sems[scored_position] = cells.numbers(position).tolist()
    used = {matrix.label, columns.date(), *scored, *errors, *columns.all("snapshot")}
    numbers = facts.number_columns(columns, [p for p in range(len(columns.names)) if p not in used])
    if numbers:
        board.notes.append(
            "Kept as numbers about the models, not as benchmarks: "
            f"{columns.listed(list(numbers.values()))}."
        )
    board.row_facts = facts.model_facts(cells, models, [""] * len(models), columns.date(), numbers)


def _is_benchmark(columns: Columns, position: int, n_columns: int) -> bool:
    name, numbers = columns.names[position], columns.profile.numbers([position])
    if position == columns.date() or vocabulary.is_about_a_model(name):
        return False
    if vocabulary.is_average(name) and n_columns > 1:
        return False
    is_flag = any(folded(cell) in VERDICTS for cell in set(columns.sample(position)[:200]))
    is_flag |= len(numbers) > 3 and numbers.any() and columns.profile.is_pass_fail([position])
    return not (is_flag or ((numbers > 100) | (numbers < 0)).sum() > len(numbers) / 2)


def _fill_from_model_columns(board: _Board, columns: Columns, matrix: Matrix) -> None:
    cells = board.cells
    assert matrix.label is not None
    benchmarks = cells.names(matrix.label, "benchmark").to_pylist()
    metrics = _optional(cells, columns.first("metric"))
    is_scored = [
        not (vocabulary.is_average(b) or vocabulary.is_about_a_model(b)) for b in benchmarks
    ]
    if others := [name for name, kept in zip(benchmarks, is_scored, strict=True) if not kept]:
        board.notes.append(f"Rows that are not benchmarks were left out: {', '.join(others)}.")
    for position in matrix.values:
        model = clean_name(columns.names[position])
        if not vocabulary.model_share([model]) and re.fullmatch(
            r"(?i)#? ?(n|shots?|questions|size)", model
        ):
            continue
        for row, score in printed_scores(cells, position).items():
            if is_scored[row]:
                board.add(
                    (benchmarks[row], metrics[row] or UNNAMED_METRIC, ""),
                    (row, position),
                    model,
                    score,
                )


def _models(cells: Cells, columns: Columns, position: int) -> list[str]:
    """An agent and its model, or what `--column model=A+B` joins, name one system together."""
    parts = columns.stated.get("model", [position])
    agent = columns.named(roles.keys("agent agent_name scaffold"))
    if (
        "model" not in columns.stated
        and agent is not None
        and agent != position
        and len(set(columns.sample(agent))) > 1
    ):
        parts = [agent, position]
    names = [
        *(texts(cells.batch.columns[p]) for p in parts[:-1]),
        cells.names(parts[-1], "model").to_pylist(),
    ]
    return [" + ".join(filter(None, row)) for row in zip(*names, strict=True)]


def _optional(cells: Cells, position: int | None) -> list[str]:
    return [""] * cells.batch.n_rows if position is None else texts(cells.batch.columns[position])


def _without_date(title: str) -> str:
    """Snapshots of one leaderboard differ only in the date in their names."""
    return re.sub(r"[ _.-]*20\d\d([-_.]?)\d\d\1\d\d(?!\d)", "", title).strip(" _.-") or title


def _dump(board: _Board, columns: Columns) -> Dump:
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
    board: _Board, rows: list[int], row_dates: list[date], scores: list[ReportedScore]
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
