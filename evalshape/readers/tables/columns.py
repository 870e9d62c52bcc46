"""Which column of a grid plays which role, by name, by content and by `--column`."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalshape.errors import ReadError
from evalshape.readers.options import ReadOptions
from evalshape.readers.tables import roles
from evalshape.readers.tables.cells import Floats, parse_scores, texts
from evalshape.readers.tables.grid import Grid, joined

_PROFILE_CELLS = 200_000
_SINGLE_ROLES = ("benchmark", "model", "question", "score")


@dataclass(frozen=True)
class Profile:
    """What the sample's cells look like, a row for each column of the grid."""

    values: Floats
    """As printed; NaN for what is empty or not a number."""
    n_numbers: np.typing.NDArray[np.int_]
    n_others: np.typing.NDArray[np.int_]

    def is_numeric(self, position: int) -> bool:
        """A few unreadable cells do not make a column text: they are errors in it."""
        return bool(self.n_numbers[position] >= self.n_others[position])

    def numbers(self, positions: list[int]) -> Floats:
        values = self.values[positions].ravel()
        return values[~np.isnan(values)]

    def is_pass_fail(self, positions: list[int]) -> bool:
        numbers = self.numbers(positions)
        return bool(((numbers == 0) | (numbers == 1)).all())


def named_after_file(title: str) -> str:
    return f"It names no benchmark, so it is {title!r}; --benchmark names another."


class Columns:
    def __init__(self, grid: Grid, options: ReadOptions) -> None:
        self.grid, self.options, self.names = grid, options, grid.names
        self._samples: dict[int, list[str]] = {}
        self.stated = {role: self._find(role, name) for role, name in options.columns.items()}
        taken = {position for positions in self.stated.values() for position in positions}
        self._candidates = {
            role: free
            for role, positions in roles.candidates(grid.names).items()
            if (free := [position for position in positions if position not in taken])
        } | self.stated

    def all(self, role: str) -> list[int]:
        return self._candidates.get(role, [])

    def first(self, role: str) -> int | None:
        positions = self.all(role)
        if role in _SINGLE_ROLES:
            spellings = [roles.key(self.names[position]) for position in positions]
            if len(set(spellings)) < len(spellings):
                twice = next(
                    p for p, s in zip(positions, spellings, strict=True) if spellings.count(s) > 1
                )
                raise self.error(
                    f"two columns are named {self.names[twice]!r}", "Rename or remove one."
                )
        return positions[0] if positions else None

    def named(self, spellings: tuple[str, ...]) -> int | None:
        """The column with the earliest of these names that `--column` has not taken."""
        taken = {position for positions in self.stated.values() for position in positions}
        found = (self._position_of_key.get(spelling) for spelling in spellings)
        return next((p for p in found if p is not None and p not in taken), None)

    def date(self) -> int | None:
        if (position := self.first("date")) is not None:
            return position
        taken = self.all("snapshot")
        dated = (
            p for p, name in enumerate(self.names) if re.search(r"(?i)(^|[ _])date([ _]|$)", name)
        )
        return next((position for position in dated if position not in taken), None)

    def sample(self, position: int) -> list[str]:
        if position not in self._samples:
            self._samples[position] = texts(self.grid.sample.columns[position])
        return self._samples[position]

    @cached_property
    def profile(self) -> Profile:
        n_rows = min(self.grid.sample.n_rows, max(20, _PROFILE_CELLS // len(self.names)))
        shape = (len(self.names), n_rows)
        parsed = parse_scores(
            joined([column[:n_rows] for column in self.grid.sample.columns.values()])
        )
        values = parsed.values.reshape(shape)
        others = np.zeros(shape, bool) if parsed.is_unreadable is None else parsed.is_unreadable
        return Profile(values, (~np.isnan(values)).sum(axis=1), others.reshape(shape).sum(axis=1))

    def listed(self, positions: list[int] | None = None) -> str:
        names = self.names if positions is None else [self.names[p] for p in positions]
        more = f" and {len(names) - 8} more" if len(names) > 8 else ""
        return ", ".join(repr(name[:40]) for name in names[:8]) + more

    def unused_note(self, used: Collection[int | None]) -> list[str]:
        unused = [p for p, name in enumerate(self.names) if name and p not in used]
        return [f"Columns not used: {self.listed(unused)}."] if unused else []

    def title_note(self, title: str) -> list[str]:
        return [] if self.options.benchmark else [named_after_file(title)]

    def error(self, problem: str, remedy: str) -> ReadError:
        in_workbook = self.grid.sample.place(0).startswith("sheet ")
        place = self.grid.sample.place(0).rpartition(",")[0] if in_workbook else "header"
        return self.grid.file.error(problem, remedy, place)

    def missing(self, role: str) -> ReadError:
        other_ways = {
            "model": ", or name the model with --model",
            "benchmark": ", or name the benchmark with --benchmark",
            "question": ", or pass --reader leaderboard if each row is a model's overall score",
        }
        return self.error(
            f"there is no {role} column among {self.listed()}",
            f"Name one {role!r}, point to it with --column {role}=NAME{other_ways.get(role, '')}.",
        )

    @cached_property
    def _position_of_key(self) -> dict[str, int]:
        return {roles.key(name): p for p, name in reversed(list(enumerate(self.names)))}

    def _find(self, role: str, wanted: str) -> list[int]:
        """`wanted` is one name, or several joined by +."""

        def position(name: str) -> int | None:
            if name in self.names:
                return self.names.index(name)
            return self._position_of_key.get(roles.key(name))

        if (whole := position(wanted)) is not None:
            return [whole]
        parts = [found for name in wanted.split("+") if (found := position(name)) is not None]
        if len(parts) <= wanted.count("+"):
            raise self.error(
                f"--column {role}={wanted} matches none of {self.listed()}",
                "Correct the name, or load this file in a run of its own.",
            )
        return parts
