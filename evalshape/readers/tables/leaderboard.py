"""Score-only leaderboards: a column for each benchmark, a row for each, or one score column."""

from __future__ import annotations

import re

from evalshape.readers.base import UNNAMED_METRIC, Dump
from evalshape.readers.tables import facts, roles, vocabulary
from evalshape.readers.tables.board import Board, as_dump
from evalshape.readers.tables.cells import Cells, texts
from evalshape.readers.tables.columns import Columns
from evalshape.readers.tables.long_plan import score_columns
from evalshape.readers.tables.matrix import Matrix
from evalshape.readers.tables.spelling import VERDICTS, clean_name, folded
from evalshape.readers.tables.stated import printed_scores, settle_scales

NORMALISED = "normalised"
_RAW = re.compile(r"(?i)(.+?)[ _-]*[ _(-]raw\)?")
_ERROR = re.compile(r"(?i)(.+?)[ _-]*[ _(-](stderr|sem|se|std_err)\)?")
_PERCENT_SIGN = re.compile(r"\s*([(\[]%[)\]]|%)$")


def read_leaderboard(columns: Columns, matrix: Matrix | None) -> Dump:
    """`matrix` is None for a table with one row for each model and benchmark."""
    grid = columns.grid
    board = Board(Cells(grid, grid.whole(range(len(columns.names))), columns.options))
    if matrix is None:
        _fill_from_rows(board, columns)
    elif matrix.models_in == "rows":
        _fill_from_benchmark_columns(board, columns, matrix)
    else:
        _fill_from_model_columns(board, columns, matrix)
    settle_scales(board.cells, list(board.series.values()))
    return as_dump(board, columns)


def _fill_from_rows(board: Board, columns: Columns) -> None:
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
    if benchmark is None:
        board.notes += columns.title_note(title)
    splits = _optional(cells, columns.first("split"))
    if len(set(splits)) > 1:
        benchmarks = ["/".join(filter(None, pair)) for pair in zip(benchmarks, splits, strict=True)]
    subjects = _optional(cells, task if task is not None else skill)
    benchmarks, skills = _with_subjects(benchmarks, models, subjects)
    metrics = _optional(cells, columns.first("metric"))
    for position in scores:
        name = roles.without_unit(columns.names[position]).casefold()
        is_named = len(scores) > 1 or not vocabulary.is_accuracy(name)
        for row, score in printed_scores(cells, position).items():
            metric = metrics[row] or (name if is_named else UNNAMED_METRIC)
            is_summary = vocabulary.is_summary(models[row]) or (
                benchmark is not None and vocabulary.is_summary(benchmarks[row])
            )
            if not (is_summary or vocabulary.is_about_a_model(metrics[row])):
                board.add(
                    (benchmarks[row], metric, skills[row]), (row, position), models[row], score
                )
    sem, size = columns.first("sem"), columns.first("n_questions")
    if sem is not None:
        board.sems[scores[0]] = cells.numbers(sem).tolist()
    if size is not None:
        board.sizes = cells.numbers(size).tolist()
    used = {model, benchmark, task, sem, size, columns.date(), *scores, *columns.all("snapshot")}
    numbers = facts.number_columns(columns, [p for p in range(len(columns.names)) if p not in used])
    board.row_facts = facts.model_facts(cells, models, benchmarks, columns.date(), numbers)


def _with_subjects(
    benchmarks: list[str], models: list[str], subjects: list[str]
) -> tuple[list[str], list[str]]:
    """Benchmarks and skills. A subject is a benchmark itself unless a row gives the whole."""
    none = [""] * len(models)
    pairs = list(zip(benchmarks, models, strict=True))
    if len(set(zip(pairs, subjects, strict=True))) == len(set(pairs)):
        return benchmarks, none  # the column only describes the benchmark or the model
    is_whole = [not s or s.lower() == "all" or vocabulary.is_summary(s) for s in subjects]
    if any(is_whole):
        return benchmarks, ["" if whole else s for whole, s in zip(is_whole, subjects, strict=True)]
    return ["/".join(pair) for pair in zip(benchmarks, subjects, strict=True)], none


def _fill_from_benchmark_columns(board: Board, columns: Columns, matrix: Matrix) -> None:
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
    is_flag |= len(numbers) > 3 and bool(numbers.any()) and columns.profile.is_pass_fail([position])
    return not (is_flag or ((numbers > 100) | (numbers < 0)).sum() > len(numbers) / 2)


def _fill_from_model_columns(board: Board, columns: Columns, matrix: Matrix) -> None:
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
    agent = columns.named(roles.AGENT)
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
