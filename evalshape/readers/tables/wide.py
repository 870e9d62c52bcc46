"""Matrices of per-question scores, with the models in the rows or in the columns."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from evalshape.readers.base import Dump
from evalshape.readers.options import ReadOptions
from evalshape.readers.tables import facts, vocabulary
from evalshape.readers.tables.arrays import Floats, constant, labels, recoded
from evalshape.readers.tables.cells import Cells
from evalshape.readers.tables.columns import Column, Columns
from evalshape.readers.tables.conditions import Tagging, find_tags, share_split
from evalshape.readers.tables.grid import Batch
from evalshape.readers.tables.readings import Matrix, Reading
from evalshape.readers.tables.results import composed, score_fields, with_runs
from evalshape.readers.tables.scaling import evident_options
from evalshape.readers.tables.spelling import clean_name
from evalshape.readers.tables.surroundings import Surroundings

_RESULTS_PER_TABLE = 1_500_000


def read_wide(columns: Columns, reading: Reading, surroundings: Surroundings) -> Dump:
    matrix = reading.matrix
    assert matrix is not None
    dump = Dump(notes=list(matrix.notes))
    options = evident_options(columns.options, matrix.values, dump.notes, are_attempts=True)
    dump.results = with_runs(_results(columns, matrix, surroundings, options, dump), dump, options)
    return dump


def _results(
    columns: Columns, matrix: Matrix, surroundings: Surroundings, options: ReadOptions, dump: Dump
) -> Iterator[pa.Table]:
    grid, label = columns.grid, matrix.label
    down, across = ("model", "question") if matrix.models_in == "rows" else ("question", "model")
    beside, positions = _columns_beside(columns, matrix), [c.position for c in matrix.values]
    names = [clean_name(column.name) for column in matrix.values]
    headers = recoded(np.arange(len(names), dtype=np.int32), names)
    is_numbered = label is None and (
        down == "question" or (columns.n_rows > 1 and not options.model)
    )
    place = surroundings.naming(
        None, has_benchmark="benchmark" in beside, needs_model=not (label or is_numbered)
    )
    editions = [beside[r] for r in ("benchmark_version", "split") if r in beside]
    editions = [c for c in editions if len(c.texts) > 1 or c.named_as("benchmark_version")]
    has_restarts = down == "question" and _ids_restart(columns, matrix, beside)
    used = {*matrix.values, *beside.values(), label}
    tagging = Tagging(place.tags)
    if label:
        run = [beside.get("benchmark"), beside.get("metric"), *editions]
        question = [label, beside.get("skill")] if down == "question" else []
        offered = [column for column in columns.free if column not in used]
        tagging = find_tags(
            columns, run if question else [*run, label], question, offered, place.tags
        )
    dump.notes += [
        *columns.unused_note({*used, *tagging.columns.values()}),
        *place.notes,
        *tagging.notes(),
    ]
    if is_numbered:
        dump.notes.append(f"It has no {down} ids, so its rows were numbered from 0.")
    n_rows_before = 0
    for batch in grid.batches(range(len(grid.names))):
        batch = _without_summaries(Cells(grid, batch, options), matrix, dump.notes)
        if not batch.n_rows:
            continue
        cells = Cells(grid, batch, options)
        if label:
            rows = cells.names(label.position, down)
        elif is_numbered:
            rows = labels(pa.array(np.arange(n_rows_before, n_rows_before + batch.n_rows)))
        else:
            rows = constant(place.model, batch.n_rows)
        n_rows_before += batch.n_rows
        if has_restarts:
            rows = composed([batch.labels(beside["skill"].position), rows], "/")
        by_row = {"benchmark": constant(place.benchmark, batch.n_rows), down: rows}
        by_row |= {
            r: cells.names(beside[r].position, r) for r in ("benchmark", "metric") if r in beside
        }
        parts = [batch.labels(column.position) for column in editions]
        by_row["benchmark"] = composed([by_row["benchmark"], *parts], "/")
        if (tags := tagging.of(batch)) is not None:
            by_row["tags"] = tags
        scores = cells.scores(positions).reshape(len(positions), batch.n_rows).T
        yield from _melted(by_row, across, headers, scores)
        _add_facts(dump, cells, by_row, beside, down)


def _columns_beside(columns: Columns, matrix: Matrix) -> dict[str, Column]:
    """Columns that describe the row's model or question, by role."""
    about = ("date", "cost", "latency") if matrix.models_in == "rows" else facts.QUESTION_ROLES
    roles = ("benchmark", "benchmark_version", "metric", "split", *about)
    found = {role: columns.first(role) for role in roles}
    if matrix.models_in == "columns" and matrix.label:
        found |= facts.question_columns(columns, matrix.label)
    taken = {*matrix.values, matrix.label}
    return {role: column for role, column in found.items() if column and column not in taken}


def _ids_restart(columns: Columns, matrix: Matrix, beside: dict[str, Column]) -> bool:
    if "skill" not in beside or matrix.label is None:
        return False
    return (
        share_split(
            columns, columns.groups([beside.get("benchmark"), matrix.label]), beside["skill"]
        )
        > 0
    )


def _without_summaries(cells: Cells, matrix: Matrix, notes: list[str]) -> Batch:
    """Drop rows such as Average, unless their cells are all pass or fail, as a question's are."""
    batch = cells.batch
    if matrix.label is None:
        return batch
    names = batch.labels(matrix.label.position)
    distinct = names.dictionary.to_pylist()
    codes = [
        code for code, name in enumerate(distinct) if len(name) < 20 and vocabulary.is_summary(name)
    ]
    dropped = []
    for row in np.flatnonzero(np.isin(names.indices.to_numpy(), codes)).tolist():
        alone = Cells(cells.grid, batch.only(np.array([row])), cells.options)
        values = alone.parsed([column.position for column in matrix.values]).values
        if matrix.models_in == "rows" or not np.isin(values[~np.isnan(values)], (0, 1)).all():
            dropped.append(row)
            notes.append(f"The row {names[row].as_py()!r} is a summary and was left out.")
    if not dropped:
        return batch
    return batch.only(np.delete(np.arange(batch.n_rows), dropped))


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
    dump: Dump, cells: Cells, by_row: dict[str, pa.Array], beside: dict[str, Column], down: str
) -> None:
    described = {role: column for role, column in beside.items() if role in facts.QUESTION_ROLES}
    numbers = {role: column for role, column in beside.items() if role in ("cost", "latency")}
    if not (described or numbers or "date" in beside):
        return
    benchmarks, rows = by_row["benchmark"].to_pylist(), by_row[down].to_pylist()
    if down == "question":
        dump.question_facts += facts.question_facts(cells, benchmarks, rows, described)
        return
    found = facts.model_facts(cells, rows, benchmarks, beside.get("date"), numbers)
    if "tags" in by_row:
        tags = map(json.loads, by_row["tags"].to_pylist())
        found = [replace(fact, tags=own) for fact, own in zip(found, tags, strict=True)]
    dump.model_facts += found
