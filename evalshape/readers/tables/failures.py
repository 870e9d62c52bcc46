"""Rows that record an error: a failed request is missing, and a model's own fault is wrong."""

from __future__ import annotations

import re
from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalshape.readers.tables.arrays import Codes, Flags
from evalshape.readers.tables.columns import Column, Columns
from evalshape.readers.tables.grid import Batch
from evalshape.readers.tables.results import combined
from evalshape.readers.tables.spelling import UNKNOWN, VERDICTS, folded

_FAILED_SCORING = "the scoring failed"
_NOT_THE_MODELS_FAULT = re.compile(
    r"rate.?limit|quota|overloaded|too many requests|unavailable|bad gateway|internal ?server"
    r"|server ?error|connection|network|\bapi|(http|status|code)\W{0,3}(40[0-3]|429|5\d\d)"
    r"|^(429|5\d\d)\b|(request|read|gateway) ?time|unauthori[sz]ed|authenticat"
    r"|\b(judge|grader|scorer|scoring|grading)|^(error|errored|crashed|cancell?ed|aborted)$"
)
_NO_ERROR = UNKNOWN | {"[]", "{}", "0", "0.0", "ok", "success", "false", "no"}


class Failures:
    def __init__(self, columns: Columns, taken: Collection[Column]) -> None:
        self._flags, self._status = columns.all("failed"), columns.named(("status",))
        offered = (*columns.all("error"), *self._flags, self._status)
        self.columns = [column for column in offered if column and column not in taken]
        self._has_attempt_numbers = bool(columns.all("attempt"))
        self._n_missing = self._n_wrong = 0

    def applied(self, tables: list[pa.Table], batch: Batch, keys: list[pa.Array]) -> list[pa.Table]:
        """`tables` hold the batch's rows, one for each metric, the default first."""
        texts, has_failed = self._errors(batch)
        if texts is None:
            return tables
        has_error = texts.is_valid().to_numpy(zero_copy_only=False)
        # The zero beside an error may be a placeholder, but a score above it was earned.
        has_error &= ~(tables[0]["score"].to_numpy() > 0)
        is_kept = ~self._is_run_again(combined(keys), has_error, has_failed)
        is_missing, is_wrong = has_error & has_failed, has_error & ~has_failed
        is_wrong &= tables[0]["score"].is_valid().to_numpy()
        self._n_missing += int(np.sum(is_missing & is_kept))
        self._n_wrong += int(np.sum(is_wrong & is_kept))
        marked = []
        for table in tables:
            fields = dict(zip(table.schema.names, table.columns, strict=True))
            reasons = fields.get("missing_reason", pa.nulls(batch.n_rows)).cast(pa.string())
            fields["missing_reason"] = pc.if_else(is_missing, _FAILED_SCORING, reasons)
            fields["score"] = pc.if_else(is_missing, None, table["score"])
            fields |= {
                "error": texts,
                "is_error": pa.array(is_wrong),
                "place": batch.place.of_all(),
            }
            marked.append(pa.table(fields).filter(is_kept))
        return marked

    def notes(self) -> list[str]:
        notes = []
        if self._n_missing:
            notes.append(
                f"Failed requests or scorings are missing, not wrong: {self._n_missing:,}."
            )
        if self._n_wrong:
            notes.append(
                f"Errors that count as wrong answers: {self._n_wrong:,}. "
                f"--column failed={self.columns[0].address} makes them missing."
            )
        return notes

    def _errors(self, batch: Batch) -> tuple[pa.Array | None, Flags]:
        """Each row's error if any row has one, and whether it is no fault of the model's."""
        texts, has_failed = None, np.zeros(batch.n_rows, bool)
        for column in self.columns:
            cells = batch.encoded(column.position)
            said = [self._error(column, text) for text in cells.dictionary.to_pylist()]
            if any(text for text, _ in said):
                own = pa.array([text for text, _ in said], pa.string()).take(cells.indices)
                texts = own if texts is None else pc.coalesce(texts, own)
                has_failed |= np.array([failed for _, failed in said])[cells.indices.to_numpy()]
        return texts, has_failed

    def _error(self, column: Column, text: str) -> tuple[str | None, bool]:
        plain = folded(text[:500])
        if plain in _NO_ERROR or (VERDICTS.get(plain) == 0 and plain not in ("fail", "failed")):
            return None, False
        is_foreign = bool(_NOT_THE_MODELS_FAULT.search(plain))
        if column is self._status:
            return (text, True) if is_foreign else (None, False)
        if plain in ("true", "yes", "1", "1.0"):
            return column.name, True
        if plain.replace(".", "").isdigit() and not is_foreign:
            return None, False  # a measured error, such as a distance
        return text, is_foreign or column in self._flags

    def _is_run_again(self, rows: Codes, has_error: Flags, has_failed: Flags) -> Flags:
        """The errors that a later row of a resumed run replaces."""
        sound = np.flatnonzero(~has_error)
        if self._has_attempt_numbers or len(np.unique(rows[sound])) < len(sound):
            return np.zeros(len(rows), bool)  # repeated rows are attempts here
        position_of_sound = np.full(rows.max() + 1, -1)
        position_of_sound[rows[sound]] = sound
        is_followed = has_error & (position_of_sound[rows] > np.arange(len(rows)))
        explains_every_repeat = np.sum(np.bincount(rows) > 1) == is_followed.sum()
        return np.asarray(is_followed & (has_failed | explains_every_repeat))
