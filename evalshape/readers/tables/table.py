"""One table: its readings are weighed, and the one that holds is carried out and checked."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

import pyarrow as pa

from evalshape.errors import ReadError
from evalshape.readers.base import Dump, Unit
from evalshape.readers.doubt import Doubt
from evalshape.readers.options import ReadOptions
from evalshape.readers.sense import Tally
from evalshape.readers.source import SourceFile
from evalshape.readers.tables import weighing
from evalshape.readers.tables.columns import Columns
from evalshape.readers.tables.facts import metadata_kind, read_models, read_questions
from evalshape.readers.tables.grid import Grid
from evalshape.readers.tables.leaderboard import read_leaderboard
from evalshape.readers.tables.long import read_long
from evalshape.readers.tables.readings import Reading
from evalshape.readers.tables.roles import key
from evalshape.readers.tables.spelling import clean_name
from evalshape.readers.tables.surroundings import Surroundings
from evalshape.readers.tables.text import is_data
from evalshape.readers.tables.wide import read_wide

_LAYOUTS = {"long": read_long, "wide": read_wide, "leaderboard": read_leaderboard}
_ROWS_GLANCED_AT = 100_000
_STILL_CONCEIVABLE = -0.6


@dataclass
class Table:
    grid: Grid
    unit: Unit
    options: ReadOptions
    peers: Sequence[SourceFile]

    @cached_property
    def columns(self) -> Columns:
        return Columns(self.grid, self.options)

    @cached_property
    def surroundings(self) -> Surroundings:
        return Surroundings(self.columns, self.unit, self.peers)

    @cached_property
    def readings(self) -> list[Reading]:
        """Empty if a stated column is absent: it may be in another of the file's tables."""
        try:
            return weighing.weighed(self.columns, self.surroundings)
        except ReadError:
            return []

    @property
    def is_settled(self) -> bool:
        return weighing.is_settled(self.readings)

    @property
    def metadata_kind(self) -> str | None:
        reader = self.options.reader
        return reader if reader in ("models", "questions") else metadata_kind(self.grid.title)

    def unsettled(self) -> Doubt:
        return weighing.unsettled(self.columns, self.readings, self.surroundings)

    def read(self) -> tuple[str, Dump]:
        grid = self.grid
        grid.title = clean_name(grid.title)
        if (kind := self.metadata_kind) and (dump := self._as_metadata(kind)):
            dump.results = self._with_notes(dump.results, dump)
            return kind, dump
        if grid.delimiter and not (grid.is_headless or grid.records) and is_data(grid.names):
            problem, remedy = "its first row is data, not column names", "Add a header row."
            raise Doubt(grid.file, problem, [{"header": False}], "header", remedy)
        self.columns.check_names()
        if not self.is_settled:
            raise self.unsettled()
        reading = self.readings[0]
        with self._offering_other_readings():
            dump = _LAYOUTS[reading.layout](self.columns, reading, self.surroundings)
        results = dump.results if self._is_stated else self._with_sense(dump.results, dump)
        dump.results = self._with_notes(results, dump)
        return reading.layout, dump

    @property
    def _is_stated(self) -> bool:
        return self.options.reader != "table" or "score" in self.columns.stated

    def _as_metadata(self, kind: str) -> Dump | None:
        # Flags given for a folder's results need not fit the metadata beside them.
        options, names = self.options, set(map(key, self.grid.names))
        present = {role: name for role, name in options.columns.items() if key(name) in names}
        columns = Columns(self.grid, replace(options, columns=present))
        if all(map(columns.all, ("model", "question", "score"))) and options.reader != kind:
            return None
        columns.check_names()
        return read_models(columns) if kind == "models" else read_questions(columns)

    @contextmanager
    def _offering_other_readings(self) -> Iterator[None]:
        """A reading that fails may have been the wrong one."""
        try:
            yield
        except Doubt as doubt:
            others = [
                reading
                for reading in self.readings[1:]
                if reading.weight > _STILL_CONCEIVABLE and not (reading.matrix and doubt.tries)
            ]
            if not self._is_stated:
                doubt.tries += weighing.changes(others, self.surroundings)
            raise

    def _with_sense(self, results: Iterable[pa.Table], dump: Dump) -> Iterator[pa.Table]:
        """Pass the results on, and at their end refuse what no eval would give."""
        reading, tally, is_sound = self.readings[0], Tally(), False
        with self._offering_other_readings():
            for table in results:
                is_sound = is_sound or _is_plainly_sound(table)
                if not is_sound:
                    tally.add_results(table)
                yield table
            tally.add_stated(dump.reported_scores)
            if not is_sound and (
                nonsense := tally.nonsense(may_be_saturated=reading.is_beyond_doubt)
            ):
                problem = f"read as {reading.described()}, it would load {nonsense}"
                remedy = "Point to the columns with --column question=NAME --column score=NAME."
                raise self.columns.doubt(problem, [reading.as_change()], remedy)

    def _with_notes(self, results: Iterable[pa.Table], dump: Dump) -> Iterator[pa.Table]:
        """Add what the container found, some of it while the rows streamed."""
        yield from results
        dump.notes = list(dict.fromkeys([*self.grid.notes, *dump.notes]))
        dump.ends_in_mid_row = self.grid.ends_in_mid_row()


def _is_plainly_sound(table: pa.Table) -> bool:
    if not table.num_rows:
        return False
    scores, questions = table["score"].chunk(0), table["question"].chunk(0).indices.to_numpy()
    has_a_failure = (scores.to_numpy(zero_copy_only=False)[:_ROWS_GLANCED_AT] < 1).any()
    return bool(has_a_failure and (questions[:_ROWS_GLANCED_AT] != questions[0]).any())
