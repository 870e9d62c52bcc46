"""Arrow columns as text, and as dictionaries of text."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from evalshape.readers.tables.spelling import clean_name

Floats = NDArray[np.float64]
Codes = NDArray[np.int32]
Flags = NDArray[np.bool_]


def is_text(column: pa.Array) -> bool:
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_nested(column.type) or column.type in (pa.binary(), pa.large_binary()):
        return pa.array([_cell_text(value) for value in column.to_pylist()], pa.string())
    return column.cast(pa.string())


def _cell_text(value: object) -> str | None:
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return None if value is None else str(value)


def joined(columns: Sequence[pa.Array]) -> pa.Array:
    """One column under another. Where their types differ, they meet as text."""
    if len(columns) == 1:
        return columns[0]
    kinds = {column.type for column in columns}
    if len(kinds) > 1 and all(re.match("bool|u?int|float|double|null", str(k)) for k in kinds):
        columns = [column.cast(pa.float64(), safe=False) for column in columns]
    elif len(kinds) > 1 or pa.types.is_dictionary(columns[0].type):
        columns = [as_text(column) for column in columns]
    return pa.concat_arrays(columns)


def encoded(column: pa.Array) -> pa.DictionaryArray:
    """As a dictionary of text, with "" for null."""
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    if not pa.types.is_dictionary(column.type):
        column = (
            as_text(column) if pa.types.is_nested(column.type) else column
        ).dictionary_encode()
    values, codes = column.dictionary, column.indices
    if (
        values.type == pa.string()
        and codes.type == pa.int32()
        and not (codes.null_count or values.null_count)
    ):
        return column
    values, codes = as_text(values).fill_null(""), codes.cast(pa.int32())
    if codes.null_count:
        codes = codes.fill_null(len(values))
        values = pa.concat_arrays([values, pa.array([""])])
    return pa.DictionaryArray.from_arrays(codes, values, safe=False)


def labels(column: pa.Array) -> pa.DictionaryArray:
    """Cleaned text, "" where there is none. Nothing is taken for a number or for "NA"."""
    column = encoded(column)
    names = column.dictionary.to_pylist()
    whole = "".join(names)
    if whole.isascii() and whole.isprintable() and list(map(str.strip, names)) == names:
        return column
    return recoded(column.indices.to_numpy(), list(map(clean_name, names)))


def recoded(codes: Codes, values: Sequence[str]) -> pa.DictionaryArray:
    """`values[codes]`, where `values` may repeat."""
    distinct = pa.array(values, pa.string()).dictionary_encode()
    if len(distinct.dictionary) < len(values):
        codes = distinct.indices.to_numpy()[codes]
    return pa.DictionaryArray.from_arrays(codes, distinct.dictionary, safe=False)


def constant(value: str, n_rows: int) -> pa.DictionaryArray:
    return pa.DictionaryArray.from_arrays(
        np.zeros(n_rows, np.int32), pa.array([value], pa.string()), safe=False
    )


def texts(column: pa.Array) -> list[str]:
    return list(labels(column).dictionary_decode().to_pylist())
