"""Errors that a user can act on. The command line prints them without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches

from evalshape.wording import some_of


class EvalshapeError(Exception):
    """Something went wrong, and the message says what to do."""


class InputError(EvalshapeError, ValueError):
    """A frame, name or argument that cannot be used."""


class TooLittleData(InputError):
    """Too few models or questions for a statistic. A run records the reason and goes on."""


class ReadError(EvalshapeError):
    """A file that cannot be read whole. `place` is a line, row, cell or key."""

    def __init__(self, file: str, problem: str, remedy: str, place: str | None = None) -> None:
        super().__init__(file, problem, remedy, place)
        self.file, self.problem, self.remedy, self.place = file, problem, remedy, place

    def __str__(self) -> str:
        where = f"{self.file}, {self.place}" if self.place else self.file
        return f"{where}: {self.problem.rstrip('.')}. {self.remedy}"


def unknown_name(kind: str, name: object, known: Iterable[object]) -> InputError:
    """The error for a mistyped name, with the nearest known names."""
    names = [str(candidate) for candidate in known]
    typed = str(name).casefold()
    by_folded = {candidate.casefold(): candidate for candidate in names}
    near = [by_folded[match] for match in get_close_matches(typed, by_folded, n=3)]
    near += [candidate for candidate in names if typed in candidate.casefold()]
    if near:
        advice = f"Did you mean {' or '.join(map(repr, list(dict.fromkeys(near))[:3]))}?"
    elif names:
        advice = f"Known: {some_of([*map(repr, names)], 8)}."
    else:
        advice = "There are none yet."
    return InputError(f"No {kind} named {name!r}. {advice}")
