"""The columns of a grid: what each one's name says, and what its values show."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa

from evalshape.errors import ReadError
from evalshape.readers.doubt import Change, Doubt
from evalshape.readers.options import ReadOptions
from evalshape.readers.tables import roles, vocabulary
from evalshape.readers.tables.arrays import Codes, Floats, encoded, is_text, joined
from evalshape.readers.tables.cells import Parsed, parse_scores, without
from evalshape.readers.tables.grid import Grid
from evalshape.readers.tables.spelling import VERDICTS, folded, parse_score
from evalshape.readers.wording import listing

MANY_COLUMNS = 100
"""A table with more is a matrix, whose headings are names and say nothing."""
_CELLS_PARSED = 200_000
_SINGLE_ROLES = ("benchmark", "model", "question", "score")
_NO_MEANING = roles.Meaning()
_UNNAMED = re.compile(r"|Unnamed: \d+|\.\.\.\d+|key\d?|column\d+")


class Column:
    """Everything here is about the sample, and is worked out when first asked for."""

    def __init__(self, columns: Columns, position: int) -> None:
        self._columns, self.position, self.name = columns, position, columns.names[position]
        self._cells = columns.grid.sample.columns[position]
        is_one_of_many = MANY_COLUMNS <= position < len(columns.names) - MANY_COLUMNS
        self.meaning = _NO_MEANING if is_one_of_many else roles.meaning(self.name)
        self.setting = None if is_one_of_many else roles.setting_of(self.name)
        """The standard tag that its name stands for."""
        self.is_unnamed = not is_one_of_many and bool(_UNNAMED.fullmatch(self.name))

    def named_as(self, role: str) -> float:
        return self.meaning.strength if self.meaning.role == role else 0.0

    @property
    def address(self) -> str:
        """What `--column` can call it."""
        is_clear = self.name and self._columns.names.count(self.name) == 1
        return self.name if is_clear else str(self.position + 1)

    @cached_property
    def _encoded(self) -> pa.DictionaryArray:
        if pa.types.is_dictionary(self._cells.type):  # its dictionary may hold more than the sample
            return encoded(self._cells.dictionary_decode())
        return self._columns.grid.sample.encoded(self.position)

    @cached_property
    def codes(self) -> Codes:
        """For each row, the position of its text in `texts`."""
        return np.asarray(self._encoded.indices.to_numpy(), np.int32)

    @cached_property
    def texts(self) -> list[str]:
        return [text.strip() for text in self._encoded.dictionary.to_pylist()]

    @cached_property
    def distinct(self) -> list[str]:
        """In order of appearance, without the empty text."""
        return list(dict.fromkeys(filter(None, self.texts)))

    @property
    def n_texts(self) -> int:
        return len(self._encoded.dictionary)

    @property
    def is_empty(self) -> bool:
        return self.n_texts < 3 and not self.distinct

    @property
    def is_constant(self) -> bool:
        return len(self.distinct) == 1

    @property
    def is_unique(self) -> bool:
        return len(self.distinct) == len(self.codes) > 1

    @property
    def is_row_number(self) -> bool:
        return self.is_unnamed and self.is_unique and self.is_numeric

    @cached_property
    def is_prose(self) -> bool:
        first = self.distinct[:200]
        return sum(" " in text for text in first) > len(first) / 2

    @cached_property
    def length(self) -> float:
        """Of a typical text."""
        return float(np.median([len(text) for text in self.distinct[:200]] or [0]))

    @cached_property
    def model_likeness(self) -> float:
        return vocabulary.model_likeness(self.distinct)

    @cached_property
    def _parsed(self) -> Parsed:
        if len(self._columns.names) > MANY_COLUMNS:
            return self._columns.parsed_together(self.position)
        if pa.types.is_nested(self._cells.type) or (is_text(self._cells) and self._is_plain_text()):
            return Parsed(np.array([np.nan]), None, np.array([True]))
        cells = self._columns.grid.sample.compact(self.position)
        return parse_scores(without(cells[:_CELLS_PARSED], self._columns.options.missing))

    def _is_plain_text(self) -> bool:
        """Spares parsing each of many names or sentences."""
        first = self._encoded.dictionary[:12].to_pylist()
        return len(first) == 12 and all(len(text) > 40 or not parse_score(text) for text in first)

    @cached_property
    def numbers(self) -> Floats:
        """As printed, with 1 and 0 for words such as yes and no."""
        return self._parsed.values[np.isfinite(self._parsed.values)]

    @property
    def by_row(self) -> Floats:
        """`numbers` of the first rows, with NaN for the other cells."""
        return self._parsed.values

    @cached_property
    def n_unreadable(self) -> int:
        flags = self._parsed.is_unreadable
        return 0 if flags is None else int(np.count_nonzero(flags))

    @property
    def is_numeric(self) -> bool:
        """A few unreadable cells do not make a column text: they are errors in it."""
        if self.position in self._columns.plainly_numeric:
            return True
        if self.n_unreadable and self.verdict_words and max(map(len, self.verdict_words)) == 1:
            return False  # letters such as C and N are names here, or options
        return len(self.numbers) >= self.n_unreadable

    @property
    def has_numbers(self) -> bool:
        return self.is_numeric and len(self.numbers) > 0

    @property
    def is_pass_fail(self) -> bool:
        return self.has_numbers and bool(((self.numbers == 0) | (self.numbers == 1)).all())

    @property
    def is_whole_numbers(self) -> bool:
        return bool((self.numbers == np.floor(self.numbers)).all())

    @property
    def has_percent_sign(self) -> bool:
        return "%" in self.name or self._parsed.is_percent is not None

    @cached_property
    def verdict_words(self) -> set[str]:
        return {folded(text) for text in self.distinct[:50] if len(text) < 20} & VERDICTS.keys()


class Columns:
    def __init__(self, grid: Grid, options: ReadOptions) -> None:
        self.grid, self.options, self.names = grid, options, grid.names
        self.n_rows = grid.sample.n_rows
        self._columns = [Column(self, position) for position in range(len(self.names))]
        self.stated = {role: self._find(role, name) for role, name in options.columns.items()}
        self._taken = {column for stated in self.stated.values() for column in stated}
        self.free = [column for column in self._columns if column not in self._taken]
        """The columns that `--column` has not taken."""
        self._by_role: dict[str, list[Column]] = {}
        named = (column for column in self.free if column.meaning.role)
        for column in sorted(named, key=lambda column: -column.meaning.strength):
            self._by_role.setdefault(column.meaning.role, []).append(column)
        self._by_role |= self.stated

    def __getitem__(self, position: int) -> Column:
        return self._columns[position]

    def __iter__(self) -> Iterator[Column]:
        return iter(self._columns)

    def all(self, role: str) -> list[Column]:
        """Those that are stated to have the role or else named for it, the clearest first."""
        return self._by_role.get(role, [])

    def first(self, role: str) -> Column | None:
        return next(iter(self.all(role)), None)

    def named(self, spellings: tuple[str, ...]) -> Column | None:
        """The free column with the earliest of these names."""
        found = (self._by_key.get(spelling) for spelling in spellings)
        return next((column for column in found if column and column not in self._taken), None)

    def check_names(self) -> None:
        for role in _SINGLE_ROLES:
            spellings = [roles.key(column.name) for column in self.all(role)]
            for column, spelling in zip(self.all(role), spellings, strict=True):
                if spellings.count(spelling) > 1 and role not in self.stated:
                    problem = f"two columns are named {column.name!r}"
                    raise self.error(problem, "Rename or remove one.")

    def date(self) -> Column | None:
        dated = (
            column
            for column in self.free
            if re.search(r"(?i)(^|[ _])date([ _]|$)", column.name)
            and column not in self.all("snapshot")
            and not (column.has_numbers and column.numbers.max() <= 100)
        )
        return self.first("date") or next(dated, None)

    def groups(self, key: Iterable[Column | None], within: Codes | None = None) -> Codes:
        """For each row of the sample, a number that rows with the same cells share."""
        codes = np.zeros(self.n_rows, np.int32) if within is None else within
        for column in key:
            if column and column.n_texts > 1:
                pairs = codes.astype(np.int64) * column.n_texts + column.codes
                codes = np.unique(pairs, return_inverse=True)[1].astype(np.int32)
        return codes

    def n_groups(self, key: Iterable[Column | None], within: Codes | None = None) -> int:
        return int(self.groups(key, within).max()) + 1

    def parsed_together(self, position: int) -> Parsed:
        """Thousands of short columns are parsed far faster as one."""
        values, is_percent, is_unreadable = (
            None if cells is None else cells.reshape(len(self.names), -1)[position]
            for cells in vars(self._all_parsed).values()
        )
        assert values is not None
        has_percent = is_percent is not None and is_percent.any()
        return Parsed(values, is_percent if has_percent else None, is_unreadable)

    @cached_property
    def plainly_numeric(self) -> Collection[int]:
        """In a table of many columns, the positions of those without an unreadable cell."""
        if len(self.names) <= MANY_COLUMNS:
            return ()
        if (flags := self._all_parsed.is_unreadable) is None:
            return range(len(self.names))
        return set(np.flatnonzero(~flags.reshape(len(self.names), -1).any(axis=1)).tolist())

    @cached_property
    def _all_parsed(self) -> Parsed:
        n_rows = max(20, _CELLS_PARSED // len(self.names))
        return parse_scores(
            without(
                joined([cells[:n_rows] for cells in self.grid.sample.columns.values()]),
                self.options.missing,
            )
        )

    def listed(self, columns: Iterable[Column] | None = None) -> str:
        return listing(column.name[:40] for column in (self if columns is None else columns))

    def unused_note(self, used: Collection[Column | None]) -> list[str]:
        unused = [column for column in self if column.name and column not in used]
        return [f"Columns not used: {self.listed(unused)}."] if unused else []

    def score_notes(self, scores: Sequence[Column], metrics: str) -> list[str]:
        if len(scores) > 1:
            return [f"Its metrics are {metrics}; the first is the default."]
        is_a_guess = scores[0].meaning.strength <= roles.WORDED and "score" not in self.stated
        return [f"The column {scores[0].name!r} was taken for the score."] * is_a_guess

    @property
    def _place(self) -> str:
        return self.grid.sample.place.unit.rpartition(", ")[0] or "header"

    def error(self, problem: str, remedy: str) -> ReadError:
        return self.grid.file.error(problem, remedy, self._place)

    def doubt(self, problem: str, tries: Iterable[Change], remedy: str = "") -> Doubt:
        return Doubt(self.grid.file, problem, tries, self._place, remedy)

    def missing(self, role: str) -> ReadError:
        other_way = f", or name the {role} with --{role}" * (role == "benchmark")
        return self.error(
            f"there is no {role} column among {self.listed()}",
            f"Name one {role!r}, or point to it with --column {role}=NAME{other_way}.",
        )

    @cached_property
    def _by_key(self) -> dict[str, Column]:
        return {roles.key(column.name): column for column in reversed(self._columns)}

    def _find(self, role: str, wanted: str) -> list[Column]:
        """`wanted` is a name or a number from 1, or several joined by +."""

        def find(name: str) -> Column | None:
            if name in self.names:
                return self[self.names.index(name)]
            is_a_number = re.fullmatch(r"[1-9]\d{0,5}", name) and int(name) <= len(self.names)
            return (
                self._by_key.get(roles.key(name))
                or self._by_key.get(roles.key(name.partition(".")[2]) or name)
                or (self[int(name) - 1] if is_a_number else None)
            )

        if "+" not in wanted or wanted in self.names or roles.key(wanted) in self._by_key:
            parts = [find(wanted)]
        else:
            parts = [find(name) for name in wanted.split("+")]
        if None in parts:
            raise self.error(
                f"--column {role}={wanted} matches none of {self.listed()}",
                "Correct the name, or load this file in a run of its own.",
            )
        return [column for column in parts if column]


def stating(**chosen: Column | Iterable[Column] | None) -> Change:
    """The change of options that gives these columns their roles."""
    parts = {role: [c] if isinstance(c, Column) else list(c or ()) for role, c in chosen.items()}
    addresses = {role: "+".join(c.address for c in each) for role, each in parts.items() if each}
    return {"columns": addresses}
