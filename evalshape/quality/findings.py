"""What the checks hand on: a verdict for each check, and a finding for each thing judged."""

from dataclasses import dataclass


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
