"""Score-only leaderboards: a column for each benchmark, a row for each, or one score column."""

from __future__ import annotations

import re
from dataclasses import replace

from evalshape.readers.base import UNNAMED_METRIC, Dump
from evalshape.readers.tables import evidence, facts, roles, vocabulary
from evalshape.readers.tables.board import Board, as_dump
from evalshape.readers.tables.cells import Cells
from evalshape.readers.tables.columns import Column, Columns
from evalshape.readers.tables.facts import optional
from evalshape.readers.tables.readings import Matrix, Reading
from evalshape.readers.tables.results import success_fields
from evalshape.readers.tables.scaling import evident_options
from evalshape.readers.tables.spelling import Score, clean_name
from evalshape.readers.tables.stated import printed_scores, settle_scales
from evalshape.readers.tables.surroundings import Surroundings

NORMALISED = "normalised"
_RAW = re.compile(r"(?i)(.+?)[ _-]*[ _(-]raw\)?")
_ERROR_WORDS = {"std", "err", "stderr", "standard", "error", "sem", "se"}
_PERCENT_SIGN = re.compile(r"\s*([(\[]%[)\]]|%)$")
_DATE_IN_A_TITLE = re.compile(r"[ _.-]*20\d\d([-_.]?)\d\d\1\d\d(?!\d)")


def read_leaderboard(columns: Columns, reading: Reading, surroundings: Surroundings) -> Dump:
    grid, matrix = columns.grid, reading.matrix
    # Snapshots of one leaderboard differ only in the date in their names.
    grid.title = _DATE_IN_A_TITLE.sub("", grid.title).strip(" _.-") or grid.title
    notes = list(matrix.notes if matrix else ())
    scored = matrix.values if matrix else reading.scores
    options = evident_options(columns.options, scored, notes, are_attempts=False)
    board = Board(Cells(grid, grid.whole(range(len(columns.names))), options), notes=notes)
    if matrix is None:
        _fill_from_rows(board, columns, reading, surroundings)
    elif matrix.models_in == "rows":
        _fill_from_benchmark_columns(board, columns, matrix, surroundings)
    else:
        _fill_from_model_columns(board, columns, matrix)
    settle_scales(board.cells, list(board.series.values()))
    return as_dump(board, columns)


def _fill_from_rows(
    board: Board, columns: Columns, reading: Reading, surroundings: Surroundings
) -> None:
    cells, scores, benchmark = board.cells, reading.scores, reading.benchmark
    place = surroundings.naming(reading.model, has_benchmark=benchmark is not None)
    board.notes += place.notes
    models, naming = _models(board, columns, reading.model, place.model)
    benchmarks = [place.benchmark] * len(models)
    if benchmark:
        parts = [optional(cells, part) for part in columns.stated.get("benchmark", [])[1:]]
        benchmarks = _joined("/", cells.names(benchmark.position, "benchmark").to_pylist(), *parts)
    split, version = columns.first("split"), columns.first("benchmark_version")
    splits = optional(cells, split)
    benchmarks = _joined(
        "/", benchmarks, optional(cells, version), *[splits] * (len(set(splits)) > 1)
    )
    task = columns.named(roles.TASK)
    subject = task if task and task is not benchmark else columns.first("skill")
    benchmarks, skills = _with_subjects(benchmarks, models, optional(cells, subject))
    metric = columns.first("metric")
    metrics = optional(cells, metric)
    key = [*naming, *columns.stated.get("benchmark", [benchmark]), split, version, subject, metric]
    board.tell_apart(columns, key, scores, place.tags)
    trials = reading.trials
    for column in scores:
        name = roles.without_unit(column.name).casefold()
        is_named = len(scores) > 1 or not vocabulary.is_accuracy(name)
        printed = (
            _shares(cells, column, trials) if trials else printed_scores(cells, column.position)
        )
        for row, score in printed.items():
            own_metric = metrics[row] or (name if is_named else UNNAMED_METRIC)
            is_a_mean = benchmark is not None and vocabulary.is_summary(benchmarks[row])
            if not (is_a_mean or roles.is_amount(metrics[row])):
                series = (benchmarks[row], own_metric, skills[row])
                board.add(series, (row, column.position), models[row], score)
    board.notes += columns.score_notes(scores, columns.listed(scores))
    sem, size = _error_of(columns, scores[0], is_alone=True), trials or columns.first("n_questions")
    if sem:
        board.add_errors(scores[0], sem)
    if size and size.has_numbers:
        board.sizes = cells.numbers(size.position, is_required=False).tolist()
    _add_model_facts(board, columns, models, benchmarks, {*key, sem, size, *scores})


def _shares(cells: Cells, successes: Column, trials: Column) -> dict[int, Score]:
    shares = success_fields(cells, successes.position, trials.position)["score"].to_pylist()
    return {
        row: Score(share, n_decimals=12) for row, share in enumerate(shares) if share is not None
    }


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
    return _joined("/", benchmarks, subjects), none


def _fill_from_benchmark_columns(
    board: Board, columns: Columns, matrix: Matrix, surroundings: Surroundings
) -> None:
    cells = board.cells
    place = surroundings.naming(matrix.label, has_benchmark=True)
    board.notes += place.notes
    models, naming = _models(board, columns, matrix.label, place.model)
    named = {column: _benchmark_and_metric(column, place.benchmark) for column in matrix.values}
    if len(own := {metric for _, metric in named.values()}) == 1 and vocabulary.is_accuracy(*own):
        named = {column: (name, "") for column, (name, _) in named.items()}
    if len(set(named.values())) < len(named):
        twice = next(c for c, name in named.items() if list(named.values()).count(name) > 1)
        raise columns.error(f"two columns are named {twice.name!r}", "Rename or remove one.")
    raw = {
        column: match[1] for column, (name, _) in named.items() if (match := _RAW.fullmatch(name))
    }
    metric = columns.first("metric")
    version = columns.first("benchmark_version")
    metrics, versions, errors = optional(cells, metric), optional(cells, version), set()
    board.tell_apart(columns, [*naming, metric, version], matrix.values, place.tags)
    for column in sorted(named, key=lambda column: column not in raw):
        benchmark, own_metric = raw.get(column, named[column][0]), named[column][1]
        is_normalised = column not in raw and benchmark in raw.values()
        for row, score in printed_scores(cells, column.position).items():
            if not (is_normalised and score.value < 0):
                name = NORMALISED if is_normalised else own_metric or metrics[row] or UNNAMED_METRIC
                edition = "/".join(filter(None, (benchmark, versions[row])))
                board.add((edition, name, ""), (row, column.position), models[row], score)
        if column in raw and (series := board.series.get((benchmark, UNNAMED_METRIC, ""))):
            series.is_percent = bool(series.n_above_one())
        if error := _error_of(columns, column, is_alone=len(named) == 1):
            board.add_errors(column, error)
            errors.add(error)
    if raw:
        board.notes.append(
            f"Raw columns are the scores; the others are kept as the metric {NORMALISED!r}."
        )
    _add_model_facts(
        board, columns, models, [""] * len(models), {*naming, *named, *errors, version}
    )


def _benchmark_and_metric(column: Column, title: str) -> tuple[str, str]:
    """A nested key such as `pass@1.humaneval` or `mmlu.acc` names both."""
    name = clean_name(_PERCENT_SIGN.sub("", column.name))
    group, _, leaf = name.rpartition(".")
    for metric, benchmark in ((leaf, group), (group, leaf)):
        is_a_metric = (
            roles.meaning(metric).role == "score" and roles.meaning(metric).strength >= roles.WORDED
        )
        if is_a_metric and benchmark[:1].isalpha():
            return benchmark, metric
    return (title, name.casefold()) if evidence.is_overall(column) else (name, "")


def _error_of(columns: Columns, score: Column, *, is_alone: bool) -> Column | None:
    """The standard error that is named after this column, or else the only score's plainest."""
    errors = [column for column in columns.all("sem") if column.has_numbers]
    own = set(roles.words_of(score.name).split())
    for column in errors:
        words = set(roles.words_of(column.name).split()) - _ERROR_WORDS
        if words == own or (is_alone and words <= own):
            return column
    return columns.first("sem") if is_alone and "sem" in columns.stated else None


def _add_model_facts(
    board: Board,
    columns: Columns,
    models: list[str],
    benchmarks: list[str],
    used: set[Column | None],
) -> None:
    numbers = facts.number_columns(columns, {*used, columns.date(), *columns.all("snapshot")})
    if numbers:
        listed = columns.listed(dict.fromkeys(numbers.values()))
        board.notes.append(f"Kept as numbers about the models, not as benchmarks: {listed}.")
    found = facts.model_facts(board.cells, models, benchmarks, columns.date(), numbers)
    board.row_facts = [replace(fact, tags=board.tags_of(row)) for row, fact in enumerate(found)]


def _fill_from_model_columns(board: Board, columns: Columns, matrix: Matrix) -> None:
    cells, label = board.cells, matrix.label
    assert label is not None
    benchmarks, metric = (
        cells.names(label.position, "benchmark").to_pylist(),
        columns.first("metric"),
    )
    metrics = optional(cells, metric)
    is_scored = [
        not (vocabulary.is_average(benchmark) or roles.is_amount(benchmark) or roles.is_amount(own))
        for benchmark, own in zip(benchmarks, metrics, strict=True)
    ]
    if others := [name for name, kept in zip(benchmarks, is_scored, strict=True) if not kept]:
        board.notes.append(f"Rows that are not benchmarks were left out: {', '.join(others)}.")
    board.tell_apart(columns, [label, metric], matrix.values, {})
    for column in matrix.values:
        model = clean_name(column.name)
        if roles.is_amount(model) and not vocabulary.model_share([model]):
            continue
        for row, score in printed_scores(cells, column.position).items():
            if is_scored[row]:
                series = (benchmarks[row], metrics[row] or UNNAMED_METRIC, "")
                board.add(series, (row, column.position), model, score)


def _models(
    board: Board, columns: Columns, model: Column | None, default: str
) -> tuple[list[str], list[Column]]:
    """Each row's model, "" if it has none, and the columns that it came from."""
    cells = board.cells
    if model is None:
        return [default] * cells.batch.n_rows, []
    parts, agent = columns.stated.get("model", [model]), columns.named(roles.AGENT)
    if "model" not in columns.stated and agent and agent is not model and len(agent.texts) > 1:
        parts = [agent, model]  # an agent and its model name one system together
    names = _joined(" + ", *(optional(cells, part) for part in parts))
    if not all(names):
        fits = evidence.model_fits(columns)
        other = next(
            (c for c, weight in fits if c not in parts and weight >= evidence.ENOUGH), None
        )
        spare = optional(cells, other)
        if other and any(extra and not name for name, extra in zip(names, spare, strict=True)):
            board.notes.append(
                f"Where {model.name!r} is empty, the model is named by {other.name!r}."
            )
        names = [name or extra for name, extra in zip(names, spare, strict=True)]
    if blank := [row for row, name in enumerate(names) if not name]:
        if len(blank) > len(names) / 2:
            raise cells.error(
                blank[0], model.position, "the model is empty", "Fill it in, or remove the row."
            )
        board.notes.append(
            f"{len(blank):,} rows name no model and were left out, "
            f"the first on {cells.batch.place(blank[0])}."
        )
    return names, parts


def _joined(separator: str, *parts: list[str]) -> list[str]:
    return [separator.join(filter(None, row)) for row in zip(*parts, strict=True)]
