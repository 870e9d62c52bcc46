"""Reading any table: open its container, work out its layout, and hand it to that reader."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import pyarrow as pa

from evalshape.readers.base import Dump
from evalshape.readers.options import ReadOptions
from evalshape.readers.source import SourceFile
from evalshape.readers.tables.columns import Columns
from evalshape.readers.tables.delimited import delimited_grid
from evalshape.readers.tables.facts import read_models, read_questions
from evalshape.readers.tables.grid import Grid
from evalshape.readers.tables.layout import choose_layout
from evalshape.readers.tables.leaderboard import read_leaderboard
from evalshape.readers.tables.long import read_long
from evalshape.readers.tables.matrix import Matrix
from evalshape.readers.tables.pyirt import read_py_irt
from evalshape.readers.tables.recognition import container_of, is_py_irt, metadata_kind
from evalshape.readers.tables.records import records_grid
from evalshape.readers.tables.roles import key
from evalshape.readers.tables.spelling import clean_name
from evalshape.readers.tables.wide import read_wide


def read_tables(file: SourceFile, options: ReadOptions) -> Iterator[tuple[str, Dump]]:
    """(layout, dump) for the file, or for each sheet. `options.reader` is a layout or "table"."""
    if not file.head:
        with file.open() as stream:  # raises what kept the head from being read
            if not stream.read(1 << 16):
                raise file.error("it is empty", "Export it again.")
    container = container_of(file)
    if options.reader == "py-irt" or (
        options.reader == "table" and container == "json" and is_py_irt(file)
    ):
        yield "py-irt", read_py_irt(file, options)
    elif container == "workbook":
        yield from _read_workbook(file, options)
    elif container == "parquet":
        from evalshape.readers.tables.parquet import parquet_grid

        yield _read_grid(parquet_grid(file), options)
    elif container is None:
        raise file.error(
            "it is not text, nor in any format that evalshape reads",
            "Save it as CSV, JSON Lines, Parquet or xlsx.",
        )
    else:
        yield _read_grid(
            records_grid(file) if container == "json" else delimited_grid(file), options
        )


def _read_workbook(file: SourceFile, options: ReadOptions) -> Iterator[tuple[str, Dump]]:
    from evalshape.readers.tables.workbook import workbook_grids

    sheets = list(workbook_grids(file))
    if not sheets:
        raise file.error("no sheet has rows under a header", "Check that it is the right file.")
    tables = [sheet for sheet in sheets if not _is_prose(sheet, options)] or sheets
    tables[0].notes += [
        f"The sheet {sheet.title!r} has no scores and was passed over."
        for sheet in sheets
        if not any(sheet is table for table in tables)
    ]
    results = [sheet for sheet in tables if not metadata_kind(sheet.title)]
    for sheet in tables:
        title = sheet.title
        if len(tables) == 1 or (len(results) == 1 and sheet is results[0]):
            title = file.stem
        elif len(results) == 1 and "." not in title:
            title = f"{file.stem}.{title}"
        yield _read_grid(replace(sheet, title=title), options)


def _is_prose(sheet: Grid, options: ReadOptions) -> bool:
    """A sheet of notes: it has no column of scores, and is not named as metadata."""
    if metadata_kind(sheet.title):
        return False
    columns = Columns(sheet, replace(options, columns={}))
    has_numbers = (columns.profile.n_numbers > columns.profile.n_others).any()
    return key(sheet.title) in ("readme", "notes", "about") or not (
        has_numbers or columns.all("score")
    )


def _read_grid(grid: Grid, options: ReadOptions) -> tuple[str, Dump]:
    grid.title = clean_name(grid.title)
    if options.reader in ("models", "questions"):
        kind: str | None = options.reader
    else:
        kind = metadata_kind(grid.title)
    if kind:
        # Flags given for a folder's results need not fit the metadata beside them.
        present = {
            role: name
            for role, name in options.columns.items()
            if key(name) in map(key, grid.names)
        }
        columns = Columns(grid, replace(options, columns=present))
        is_results = columns.all("model") and columns.all("question") and columns.all("score")
        if not is_results or options.reader == kind:
            return kind, _with_notes(
                grid, read_models(columns) if kind == "models" else read_questions(columns)
            )
    columns = Columns(grid, options)
    layout = choose_layout(columns)
    if layout == "long":
        return "long", _with_notes(grid, read_long(columns))
    if isinstance(layout, Matrix) and not layout.is_leaderboard:
        return "wide", _with_notes(grid, read_wide(columns, layout))
    matrix = layout if isinstance(layout, Matrix) else None
    dump = read_leaderboard(columns, matrix)
    dump.notes += matrix.notes if matrix else ()
    return "leaderboard", _with_notes(grid, dump)


def _with_notes(grid: Grid, dump: Dump) -> Dump:
    """Add the container's notes, some of which are made while the rows stream."""
    results = dump.results

    def streamed() -> Iterator[pa.Table]:
        yield from results
        dump.notes = list(dict.fromkeys([*grid.notes, *dump.notes]))

    dump.results = streamed()
    return dump
