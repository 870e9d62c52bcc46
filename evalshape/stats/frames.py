"""Checking the frames that users pass in: a row a model, a column a question, NaN missing."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalshape.errors import InputError, TooLittleData, unknown_name
from evalshape.rules import covers, is_rare

Floats = NDArray[np.floating[Any]]
Positions = NDArray[np.intp]

_BLOCK_CELLS = 250_000
_SPARSE_SHARE = 0.9


def as_scores(frame: pd.DataFrame, column: str = "question") -> Floats:
    """The frame's scores, checked. A float32 or float64 frame is not copied: do not write to it."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(
            f"Expected a pandas DataFrame, {_layout(column)}; got {type(frame).__name__}."
        )
    if frame.empty:
        raise TooLittleData(f"The frame is empty. It needs {_layout(column)}.")
    for kind, labels in (("Model", frame.index), (column.capitalize(), frame.columns)):
        if not labels.is_unique:
            repeated = labels[labels.duplicated()].tolist()[0]
            raise InputError(f"{kind} {repeated!r} appears twice. Average its scores or rename it.")
    values: Floats = frame.to_numpy()
    if values.dtype.kind in "biu":
        values = values.astype(np.float64)
    elif values.dtype not in (np.float32, np.float64):
        values = _converted(frame, column)
    lowest, highest = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    if np.isnan(lowest):
        raise TooLittleData("Every score in the frame is missing.")
    if lowest < 0 or highest > 1:
        row, at = np.argwhere((values < 0) | (values > 1))[0]
        raise InputError(
            f"{_cell(frame, row, at, column)} is {values[row, at]:g}, outside [0, 1]."
            " Divide percentages by 100, and use NaN for a missing result."
        )
    return values


def stacked(parts: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """One frame from several sets of the same columns. A single value fills its part's rows."""
    sizes = [next(len(each) for each in part.values() if np.ndim(each)) for part in parts]
    return pd.DataFrame(
        {
            name: np.concatenate(
                [np.full(n, part[name]) for part, n in zip(parts, sizes, strict=True)]
            )
            for name in parts[0]
        },
        copy=False,
    )


def row_blocks(values: NDArray[Any]) -> Iterator[slice]:
    """Slices of rows small enough that a float64 copy of one costs little memory."""
    step = max(1, _BLOCK_CELLS // max(1, values.shape[1]))
    return (slice(start, start + step) for start in range(0, len(values), step))


def narrowed_blocks(values: Floats) -> Iterator[tuple[slice, Positions | slice, Floats]]:
    """`row_blocks`, each with its columns and cells. A sparse one drops the unanswered columns."""
    for rows in row_blocks(values):
        block = values[rows]
        is_sparse = np.isnan(block[0]).mean() > _SPARSE_SHARE
        if is_sparse and len(seen := np.flatnonzero(~np.isnan(block).all(axis=0))):
            yield rows, seen, block.take(seen, axis=1)
        else:
            yield rows, slice(None), block


def has_missing(values: Floats) -> bool:
    return bool(np.isnan(values.min(initial=0)))


def sums_and_counts(values: Floats, axis: int) -> tuple[Floats, NDArray[np.int64]]:
    """The float64 sum and the count of known scores: by question (axis 0) or by model (1)."""
    sums = values.sum(axis=axis, dtype=np.float64)
    counts = np.full(len(sums), values.shape[axis], np.int64)
    if np.isnan(sums).any():
        sums[:] = 0
        for rows in row_blocks(values):
            is_missing = np.isnan(values[rows])
            place = rows if axis == 1 else slice(None)
            sums[place] += np.fmax(values[rows], 0).sum(axis=axis, dtype=np.float64)
            counts[place] -= is_missing.sum(axis=axis)
    return sums, counts


def is_complete(values: Floats) -> NDArray[np.bool_]:
    """Which models answered 90% or more of the questions, stray ones aside."""
    n_seen = sums_and_counts(values, axis=0)[1]
    is_stray = stray_questions(values)
    n_answered = sums_and_counts(values, axis=1)[1] - (~np.isnan(values[:, is_stray])).sum(axis=1)
    complete: NDArray[np.bool_] = covers(n_answered, np.count_nonzero(n_seen[~is_stray]))
    return complete


def stray_questions(values: Floats) -> NDArray[np.bool_]:
    """As in the warehouse: the rare questions, provided that most models have few of them."""
    if not has_missing(values):
        return np.zeros(values.shape[1], np.bool_)
    n_seen, n_answered = (sums_and_counts(values, axis)[1] for axis in (0, 1))
    n_models = int(np.count_nonzero(n_answered))
    rare: NDArray[np.bool_] = (n_seen > 0) & is_rare(n_seen, n_models)
    n_common = n_answered - (~np.isnan(values[:, rare])).sum(axis=1)
    n_usual = np.count_nonzero((n_answered > 0) & covers(n_common, n_answered))
    return rare & bool(2 * n_usual > n_models)


def is_pass_fail(values: Floats) -> bool:
    return not any(((values[rows] > 0) & (values[rows] < 1)).any() for rows in row_blocks(values))


def row_of(frame: pd.DataFrame, model: Hashable) -> int:
    """A model's position, or an error that suggests names."""
    try:
        return int(frame.index.tolist().index(model))
    except ValueError:
        raise unknown_name("model", model, frame.index) from None


def aligned(given: Any, labels: pd.Index, name: str, kind: str = "question") -> pd.Series:
    """One value a label: a Series or mapping is matched by label, a sequence by position."""
    if isinstance(given, Mapping):
        given = pd.Series(list(given.values()), index=pd.Index(list(given), tupleize_cols=False))
    if isinstance(given, pd.Series):
        if given.index is labels:
            return given
        if not given.index.is_unique:
            repeated = given.index[given.index.duplicated()].tolist()[0]
            raise InputError(f"`{name}` names the {kind} {repeated!r} twice. Keep one.")
        if not given.index.equals(labels) and not set(labels).intersection(given.index):
            raise InputError(
                f"`{name}` matches no {kind}: it names {given.index[:3].tolist()}, while the"
                f" frame has {labels[:3].tolist()}. Use the frame's labels."
            )
        return given.reindex(labels)
    if isinstance(given, str) or np.ndim(given) != 1 or len(given) != len(labels):
        raise InputError(
            f"`{name}` needs one value for each of the {len(labels)} {kind}s:"
            f" a Series or dict by {kind}, or a list in the frame's order."
        )
    return pd.Series(list(given), index=labels)


def _converted(frame: pd.DataFrame, column: str) -> Floats:
    if all(dtype.kind in "biuf" for dtype in set(frame.dtypes)):
        numbers: Floats = frame.to_numpy(dtype=np.float64, na_value=np.nan)
        return numbers
    cells = frame.astype(object).to_numpy()
    is_missing = pd.isna(cells)
    for (row, at), cell in np.ndenumerate(cells):
        if not is_missing[row, at] and not isinstance(cell, Real | np.bool_):
            raise InputError(
                f"{_cell(frame, row, at, column)} is {cell!r}, not a number. The frame needs"
                f" {_layout(column)}, with model names in the index: use `set_index`, or `pivot`"
                " for a long table."
            )
    return np.where(is_missing, np.nan, cells).astype(np.float64)


def _cell(frame: pd.DataFrame, row: int, at: int, column: str) -> str:
    model, label = frame.index.tolist()[row], frame.columns.tolist()[at]
    return f"The score of model {model!r} on {column} {label!r}"


def _layout(column: str) -> str:
    return f"a row a model and a column a {column}"
