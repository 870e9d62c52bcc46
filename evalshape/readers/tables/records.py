"""Tables in JSON: one object a line, or one array of objects."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from operator import attrgetter
from typing import Any

import msgspec
import pyarrow as pa

from evalshape.errors import ReadError
from evalshape.readers import limits
from evalshape.readers.decoding import json_decoder, wide_encoding
from evalshape.readers.source import HEAD_BYTES, SourceFile
from evalshape.readers.tables.grid import Batch, Grid
from evalshape.readers.tables.nesting import GROUPS, Record, flattened, is_nested, listed_records
from evalshape.readers.tables.roles import candidates
from evalshape.text import storable

BLOCK_BYTES = 16 * limits.MIB
SAMPLE_BYTES = 1 * limits.MIB
_RECORDS_PER_SLOW_BATCH = 20_000


def records_grid(file: SourceFile) -> Grid:
    if _is_one_document(file):
        return _grid(file, _document_records(file), lambda row: f"record {row + 1}")
    head = file.text_head
    if len(file.head) < HEAD_BYTES and (records := _decode_block(head, json_decoder(Record))):
        return _grid(file, records, partial(_line_of_record, file, 0))
    records, n_bytes = [], 0
    for number, line in _record_lines(file):
        records.append(file.decode_json(line, Record, f"line {number}"))
        n_bytes += len(line)
        if n_bytes >= SAMPLE_BYTES and len(records) >= 20:
            break
    grid = _grid(file, records, partial(_line_of_record, file, 0))
    if n_bytes >= SAMPLE_BYTES:
        stream = _nested_batches if any(map(is_nested, records)) else _batches
        grid.read_batches = partial(stream, file, _keys(list(map(flattened, records))))
    return grid


def _is_one_document(file: SourceFile) -> bool:
    head = file.text_head.lstrip()
    if head.startswith(b"[") or re.match(rb"\{[ \t]*[\r\n]", head):
        return True
    return file.suffix == ".json" and len(list(islice(file.lines(), 2))) == 1


def _document_records(file: SourceFile) -> list[Record]:
    document = file.json()
    if isinstance(document, dict):
        document = listed_records(document)
    for number, record in enumerate(document, 1):
        if not isinstance(record, dict):
            remedy = "Write each row as an object, with the column names as its keys."
            raise file.error("it is not an object", remedy, f"record {number}")
    return list(document)


def _grid(file: SourceFile, records: list[Record], place: Callable[[int], str]) -> Grid:
    if not GROUPS.isdisjoint(_keys(records)):
        records = list(map(flattened, records))
    names = _keys(records)
    if not names:
        raise file.error("it is empty", "Export it again.")
    if len(names) * len(records) > limits.MAX_SHEET_CELLS + 2 * sum(map(len, records)):
        raise file.error("its records share too few keys to be a table", "Save it as a long table.")
    columns = {
        p: json_column([record.get(name) for record in records]) for p, name in enumerate(names)
    }
    return Grid(
        file, [name.strip() for name in names], Batch(columns, len(records), place), title=file.stem
    )


def _keys(records: list[Record]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(records)))


def json_column(values: list[Any]) -> pa.Array:
    kinds = set(map(type, values)) - {type(None)}
    try:
        if kinds <= {str}:
            return pa.array(values, pa.string())
        if kinds == {int}:
            return pa.array(values, pa.int64())
        if kinds == {bool}:
            return pa.array(values, pa.bool_())
        if kinds <= {int, float}:
            return pa.array(values, pa.float64())
    except (pa.ArrowInvalid, OverflowError, UnicodeError):
        pass
    return pa.array(list(map(_text, values)), pa.string())


def _text(value: Any) -> str | None:
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return None if value is None else str(value)


def _batches(file: SourceFile, names: list[str], positions: Sequence[int]) -> Iterator[Batch]:
    """Only the wanted keys are decoded, so long prompts and answers cost next to nothing."""
    fields = {f"column_{position}": names[position] for position in positions}
    kind = msgspec.defstruct(
        "Row",
        [(field, Any, None) for field in fields],
        rename=fields,
        gc=False,
        forbid_unknown_fields=_is_closed(names, positions),
    )
    n_records = 0
    for rows in _row_blocks(file, kind):
        columns = {
            position: json_column(list(map(attrgetter(field), rows)))
            for position, field in zip(positions, fields, strict=True)
        }
        yield Batch(columns, len(rows), partial(_line_of_record, file, n_records))
        n_records += len(rows)


def _nested_batches(
    file: SourceFile, names: list[str], positions: Sequence[int]
) -> Iterator[Batch]:
    n_records = 0
    for rows in _row_blocks(file, Record):
        records = list(map(flattened, rows))
        if _is_closed(names, positions) and (late := set(_keys(records)) - set(names)):
            raise file.error(
                f"the key {min(late)!r} is absent from the first records",
                "Give every record the same keys, with null for an unknown score.",
            )
        columns = {p: json_column([record.get(names[p]) for record in records]) for p in positions}
        yield Batch(columns, len(rows), partial(_line_of_record, file, n_records))
        n_records += len(rows)


def _is_closed(names: list[str], positions: Sequence[int]) -> bool:
    """Where every key is a column of scores, one that the sample lacked must not go unseen."""
    return len(positions) == len(names) and "score" not in candidates(names)


def _row_blocks(file: SourceFile, kind: Any) -> Iterator[list[Any]]:
    """Whole blocks at a time, until one holds something that needs a look at each line."""
    n_records = 0
    if wide_encoding(file.head) is None:
        decoder: msgspec.json.Decoder[Any] = msgspec.json.Decoder(kind)
        with file.open() as stream:
            stream.read(len(file.head) - len(file.text_head))
            while block := stream.read(BLOCK_BYTES) + stream.readline(limits.MAX_LINE_BYTES):
                if not (rows := _decode_block(block, decoder)):
                    break
                n_records += len(rows)
                yield rows
            else:
                return
    lines = islice(_record_lines(file), n_records, None)
    decoded = (file.decode_json(line, kind, f"line {number}") for number, line in lines)
    while rows := list(islice(decoded, _RECORDS_PER_SLOW_BATCH)):
        yield rows


def _decode_block(block: bytes, decoder: msgspec.json.Decoder[Any]) -> list[Any] | None:
    try:
        rows = decoder.decode_lines(block)
    except (msgspec.DecodeError, ValueError, RecursionError):
        return None
    return rows if len(rows) == block.count(b"\n") + (not block.endswith(b"\n")) else None


def _record_lines(file: SourceFile) -> Iterator[tuple[int, bytes]]:
    return (item for item in file.lines() if not item[1].startswith((b"```", b"//", b"#")))


def _line_of_record(file: SourceFile, n_records_before: int, row: int) -> str:
    try:
        return f"line {next(islice(_record_lines(file), n_records_before + row, None))[0]}"
    except (StopIteration, ReadError):
        return f"record {n_records_before + row + 1}"
