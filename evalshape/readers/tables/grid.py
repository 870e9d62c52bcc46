"""A table as named columns in batches, whatever kind of file it came from."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalshape.readers.source import SourceFile
from evalshape.readers.tables.arrays import encoded, is_text, joined, labels
from evalshape.readers.tables.roles import SUMMARIES, candidates, key

SHORT_COLUMN = 4096
_DECIMAL_COMMA = re.compile(r"\D?(0,\d+|[\d. \u00a0\u202f]+,(\d\d?|\d{4,}))\s*[^\d,.]{0,4}")
_DECIMAL_POINT = re.compile(r"\D?(0\.\d+|[\d, ]+\.(\d\d?|\d{4,}))\s*[^\d,.]{0,4}")


class Places:
    """Where the rows of a batch are in their file, as "line 12". Worked out only if asked for."""

    def __init__(self, unit: str, numbers: Callable[[], Sequence[int]]) -> None:
        self.unit, self._find_numbers = unit, numbers

    @cached_property
    def numbers(self) -> Sequence[int]:
        return self._find_numbers()

    @classmethod
    def counted(cls, unit: str, first: int, n_rows: int) -> Places:
        return cls(unit, lambda: range(first, first + n_rows))

    def __call__(self, row: int) -> str:
        return f"{self.unit} {self.numbers[row]}"

    def of_all(self) -> pa.Array:
        numbers = self.numbers
        if isinstance(numbers, range):
            numbers = np.arange(numbers.start, numbers.stop)  # type: ignore[assignment]
        return pc.binary_join_element_wise(self.unit, pa.array(numbers).cast(pa.string()), " ")


@dataclass(frozen=True)
class Batch:
    columns: dict[int, pa.Array]
    """By position in the header. Each is text, or typed if the file has types."""
    n_rows: int
    place: Places
    _encoded: dict[int, pa.DictionaryArray] = field(default_factory=dict)

    def encoded(self, position: int) -> pa.DictionaryArray:
        if position not in self._encoded:
            self._encoded[position] = encoded(self.columns[position])
        return self._encoded[position]

    def compact(self, position: int) -> pa.Array:
        """A short column of text as its dictionary, which is then made only once."""
        cells = self.columns[position]
        return self.encoded(position) if self.n_rows <= SHORT_COLUMN and is_text(cells) else cells

    def labels(self, position: int) -> pa.DictionaryArray:
        return labels(self.encoded(position))

    def only(self, rows: np.typing.NDArray[np.intp]) -> Batch:
        columns = {position: cells.take(rows) for position, cells in self.columns.items()}
        place = Places(self.place.unit, lambda: np.asarray(self.place.numbers)[rows].tolist())
        return Batch(columns, len(rows), place)


@dataclass
class Grid:
    file: SourceFile
    names: list[str]
    sample: Batch
    """The first rows, with every column. The layout is worked out from them."""
    read_batches: Callable[[Sequence[int]], Iterator[Batch]] | None = None
    """All rows, with at least the given columns. None when `sample` is the whole table."""
    title: str = ""
    """The file's stem or the sheet's name: the benchmark of a table that names none."""
    delimiter: str | None = None
    notes: list[str] = field(default_factory=list)
    records: str | None = None
    """Where in a document it is, as a recipe would say."""
    is_headless: bool = False
    ends_in_mid_row: Callable[[], bool] = bool
    """To be asked once every row has been read."""

    @property
    def is_whole(self) -> bool:
        """Whether the sample has every row."""
        return self.read_batches is None

    def batches(self, positions: Sequence[int]) -> Iterator[Batch]:
        if self.read_batches is None:
            return iter([self.sample])
        return self.read_batches(sorted(set(positions)))

    def whole(self, positions: Sequence[int]) -> Batch:
        """Every row at once, for tables that are small by nature."""
        batches = list(self.batches(positions))
        if len(batches) == 1:
            return batches[0]

        unit = batches[0].place.unit
        place = Places(unit, lambda: [n for batch in batches for n in batch.place.numbers])
        columns = {p: joined([batch.columns[p] for batch in batches]) for p in positions}
        return Batch(columns, sum(batch.n_rows for batch in batches), place)

    @cached_property
    def decimal_mark(self) -> str | None:
        """The mark that the sample's unambiguous numbers use, if they agree."""
        columns = list(self.sample.columns.values())[:200]
        cells = set(
            chain.from_iterable(column[:500].to_pylist() for column in columns if is_text(column))
        )
        marks = [
            mark
            for mark, pattern in ((",", _DECIMAL_COMMA), (".", _DECIMAL_POINT))
            if any(cell and pattern.fullmatch(cell.strip()) for cell in cells)
        ]
        return marks[0] if len(marks) == 1 else None


def batch_of_rows(rows: Sequence[Sequence[str]], width: int, place: Places) -> Batch:
    cells = pa.array(list(chain.from_iterable(zip(*rows, strict=True))), pa.string())
    n_rows = len(rows)
    return Batch({p: cells.slice(p * n_rows, n_rows) for p in range(width)}, n_rows, place)


def is_totals_row(row: Sequence[str], names: Sequence[str]) -> bool:
    """A word such as Total, then only figures. A model or a question may be named so too."""
    first = next(position for position, cell in enumerate(row) if cell.strip())
    if key(row[first]) not in SUMMARIES:
        return False
    rest = [cell for cell in map(str.strip, row[first + 1 :]) if cell]
    if any(re.search(r"[^\W\deE]", cell) for cell in rest):
        return False
    by_role = candidates(names)
    naming = [by_role[role][0] for role in ("benchmark", "model", "question") if role in by_role]
    others = [
        row[position].strip() for position in naming if position != first and position < len(row)
    ]
    return not all(others) if others else any(cell not in ("0", "1") for cell in rest)
