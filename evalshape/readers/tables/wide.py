"""Matrices of per-question scores, with the models in the rows or in the columns."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from evalshape.readers.base import Dump
from evalshape.readers.tables import facts, vocabulary
from evalshape.readers.tables.cells import Cells, Floats, constant, labels, recoded
from evalshape.readers.tables.columns import Columns
from evalshape.readers.tables.grid import Batch
from evalshape.readers.tables.matrix import Matrix
from evalshape.readers.tables.results import composed, score_fields
from evalshape.readers.tables.spelling import clean_name

_RESULTS_PER_TABLE = 1_500_000


def read_wide(columns: Columns, matrix: Matrix) -> Dump:
    dump = Dump(notes=list(matrix.notes))
    dump.results = _results(columns, matrix, dump)
    return dump


def _results(columns: Columns, matrix: Matrix, dump: Dump) -> Iterator[pa.Table]:
    grid, options = columns.grid, columns.options
    down, across = ("model", "question") if matrix.models_in == "rows" else ("question", "model")
    beside = _columns_beside(columns, matrix)
    headers = recoded(
        np.arange(len(matrix.values), dtype=np.int32),
        [clean_name(columns.names[position]) for position in matrix.values],
    )
    used = {*matrix.values, *beside.values(), matrix.label}
    dump.notes += columns.unused_note(used)
    if "benchmark" not in beside:
        dump.notes += columns.title_note(grid.title)
    if matrix.label is None and down == "question":
        dump.notes.append("It has no question ids, so its rows were numbered from 0.")
    has_restarts = down == "question" and _ids_restart(columns, matrix, beside)
    n_rows_before = 0
    for batch in grid.batches(range(len(grid.names))):
        batch = _without_summaries(Cells(grid, batch, options), matrix, dump.notes)
        if not batch.n_rows:
            continue
        cells = Cells(grid, batch, options)
        if matrix.label is not None:
            rows = cells.names(matrix.label, down)
        elif down == "model":
            rows = constant(options.model or "", batch.n_rows)
        else:
            rows = labels(pa.array(np.arange(n_rows_before, n_rows_before + batch.n_rows)))
        n_rows_before += batch.n_rows
        if has_restarts:
            rows = composed([labels(batch.columns[beside["skill"]]), rows], "/")
        by_row = {"benchmark": constant(options.benchmark or grid.title, batch.n_rows), down: rows}
        if "benchmark" in beside:
            by_row["benchmark"] = cells.names(beside["benchmark"], "benchmark")
        if "split" in beside and len(set(columns.sample(beside["split"]))) > 1:
            by_row["benchmark"] = composed(
                [by_row["benchmark"], labels(batch.columns[beside["split"]])], "/"
            )
        if "metric" in beside:
            by_row["metric"] = cells.names(beside["metric"], "metric")
        scores = cells.scores(matrix.values).reshape(len(matrix.values), batch.n_rows).T
        yield from _melted(by_row, across, headers, scores)
        _add_facts(dump, cells, by_row["benchmark"].to_pylist(), rows.to_pylist(), beside, down)


def _columns_beside(columns: Columns, matrix: Matrix) -> dict[str, int]:
    """Columns that describe the row's model or question, by role."""
    about = ("date", "cost", "latency") if matrix.models_in == "rows" else facts.QUESTION_ROLES
    found = {role: columns.first(role) for role in ("benchmark", "metric", "split", *about)}
    if matrix.models_in == "columns" and matrix.label is not None:
        found |= facts.question_columns(columns, matrix.label)
    taken = {*matrix.values, matrix.label}
    return {role: p for role, p in found.items() if p is not None and p not in taken}


def _ids_restart(columns: Columns, matrix: Matrix, beside: dict[str, int]) -> bool:
    if "skill" not in beside or matrix.label is None:
        return False
    scope = [columns.sample(beside["benchmark"])] if "benchmark" in beside else []
    ids = list(zip(*scope, columns.sample(matrix.label), strict=True))
    return len(set(zip(ids, columns.sample(beside["skill"]), strict=True))) > len(set(ids))


def _without_summaries(cells: Cells, matrix: Matrix, notes: list[str]) -> Batch:
    """Drop rows such as Average, unless their cells are all pass or fail, as a question's are."""
    batch = cells.batch
    if matrix.label is None:
        return batch
    names = labels(batch.columns[matrix.label])
    distinct = names.dictionary.to_pylist()
    codes = [
        code for code, name in enumerate(distinct) if len(name) < 20 and vocabulary.is_summary(name)
    ]
    dropped = []
    for row in np.flatnonzero(np.isin(names.indices.to_numpy(), codes)).tolist():
        alone = Cells(
            cells.grid, facts.rows_of(batch, np.array([row]), matrix.values), cells.options
        )
        values = alone.parsed(matrix.values).values
        if matrix.models_in == "rows" or not np.isin(values[~np.isnan(values)], (0, 1)).all():
            dropped.append(row)
            notes.append(f"The row {names[row].as_py()!r} is a summary and was left out.")
    if not dropped:
        return batch
    return facts.rows_of(batch, np.delete(np.arange(batch.n_rows), dropped), list(batch.columns))


def _melted(
    by_row: dict[str, pa.DictionaryArray], across: str, headers: pa.DictionaryArray, scores: Floats
) -> Iterator[pa.Table]:
    n_rows, n_columns = scores.shape
    step = max(1, _RESULTS_PER_TABLE // n_columns)
    for start in range(0, n_rows, step):
        block = scores[start : start + step]
        keys = {
            role: _with_codes(
                names, np.repeat(names.indices.to_numpy()[start : start + step], n_columns)
            )
            for role, names in by_row.items()
        }
        keys[across] = _with_codes(headers, np.tile(headers.indices.to_numpy(), len(block)))
        ordered = {role: keys.pop(role) for role in ("benchmark", "model", "question")}
        yield pa.table(ordered | score_fields(block.ravel()) | keys)


def _with_codes(
    names: pa.DictionaryArray, codes: np.typing.NDArray[np.int32]
) -> pa.DictionaryArray:
    return pa.DictionaryArray.from_arrays(codes, names.dictionary, safe=False)


def _add_facts(
    dump: Dump,
    cells: Cells,
    benchmarks: list[str],
    rows: list[str],
    beside: dict[str, int],
    down: str,
) -> None:
    if down == "question":
        if described := {role: p for role, p in beside.items() if role in facts.QUESTION_ROLES}:
            dump.question_facts += facts.question_facts(cells, benchmarks, rows, described)
        return
    numbers = {role: p for role, p in beside.items() if role in ("cost", "latency")}
    if numbers or "date" in beside:
        dump.model_facts += facts.model_facts(cells, rows, benchmarks, beside.get("date"), numbers)
