"""What the checks hand on: a verdict for each check, and a finding for each thing judged."""

from collections.abc import Sequence
from dataclasses import dataclass

from evalshape.text import storable


@dataclass(frozen=True)
class CheckResult:
    """A row of `check_results`."""

    suite: str
    table_name: str
    check_name: str
    is_passed: bool
    n_rows: int | None
    n_failing: int | None
    message: str | None = None
    is_blocking: bool = False


@dataclass(frozen=True)
class Finding:
    """One flag's verdict on one thing. An open alert with no finding resolves."""

    kind: str
    evidence: str
    advice: str = ""
    benchmark: str = ""
    subject: str = ""
    is_raised: bool = True
    is_near: bool = False
    """Not enough to open an alert, but enough to keep one open."""
    value: float | None = None
    threshold: float | None = None

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.kind, self.benchmark, self.subject


def some_of(names: Sequence[str], limit: int = 3) -> str:
    """`a, b, c and 4 more`."""
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def sentence(text: str) -> str:
    """Text that ends with a full stop, and that SQLite can store whatever a file's name held."""
    text = storable(text).strip()
    return text if text.endswith((".", "?", "!")) else f"{text}."
