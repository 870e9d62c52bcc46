"""One plain-text message for a round's changes, with floods grouped."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from evalshape.quality.kinds import KINDS, SEVERITY_OF_KIND, urgency
from evalshape.wording import counted, some_of

_HEADINGS = {
    "alert_opened": "Opened",
    "mute_ended": "Still open after a mute",
    "alert_resolved": "Resolved",
    "new_leader": "New leaders",
    "floor_solved": "Newly solved floor questions",
    "new_benchmark": "New benchmarks",
    "new_model": "New models",
}
_LINE_CHARACTERS = 900
# Teams refuses a message above about 28 KB, and a digest that is refused is never delivered.
_BODY_BYTES = 12_000

# Apprise escapes plain text for Slack, HTML and Markdown. A webhook may pass it on to anything,
# though, and some services find mentions in plain text, so these never leave as they are.
_LOOKALIKES = str.maketrans({"<": "‹", ">": "›", "@": "@\u200b", "*": "∗", "`": "'"})
_LINE_BREAKS_AND_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]+")


@dataclass(frozen=True)
class Change:
    change_id: int
    kind: str
    benchmark: str
    subject: str
    message: str
    alert_id: int | None = None
    alert_kind: str | None = None
    occurrence: int | None = None
    value: float | None = None


@dataclass(frozen=True)
class Digest:
    title: str
    body: str
    is_warning: bool = False


def write_digest(changes: Sequence[Change]) -> Digest:
    changes = sorted(changes, key=_urgency)
    n_shown = 5
    while len((body := _body(changes, n_shown)).encode()) > _BODY_BYTES and n_shown:
        n_shown -= 1
    body = body.encode()[:_BODY_BYTES].decode(errors="ignore")
    raised = [change for change in changes if change.kind in ("alert_opened", "mute_ended")]
    return Digest(f"evalshape: {_headline(changes, raised)}", body, is_warning=bool(raised))


def defused(text: str, limit: int = _LINE_CHARACTERS) -> str:
    """One line in which names from data can mention nobody and open no tag or link."""
    line = _LINE_BREAKS_AND_CONTROLS.sub(" ", text).translate(_LOOKALIKES).replace("](", "] (")
    # The advice comes last, so it is the middle that goes.
    return line if len(line) <= limit else f"{line[: limit * 2 // 3]} … {line[-limit // 3 :]}"


def _urgency(change: Change) -> tuple[int, float]:
    return urgency(change.alert_kind, change.value) if change.alert_kind else (len(KINDS), 0)


def _headline(changes: Sequence[Change], raised: Sequence[Change]) -> str:
    if raised:
        where = f" on {defused(raised[0].benchmark, 60)}" if raised[0].benchmark else ""
        more = f", and {counted(len(raised) - 1, 'more alert')}" if raised[1:] else ""
        return f"{raised[0].alert_kind}{where}{more}"
    if n_resolved := sum(change.kind == "alert_resolved" for change in changes):
        return f"{counted(n_resolved, 'alert')} resolved"
    names = sorted({defused(change.benchmark, 40) for change in changes})
    return f"new results on {some_of(names)}"


def _body(changes: Sequence[Change], n_shown: int) -> str:
    groups: dict[tuple[str, str | None], list[Change]] = defaultdict(list)
    for change in changes:
        groups[change.kind, change.alert_kind].append(change)
    sections = []
    for kind, heading in _HEADINGS.items():
        lines = []
        for alert_kind in (*KINDS, None):
            group = groups[kind, alert_kind]
            lines += [_line(change) for change in group[:n_shown]]
            if rest := group[n_shown:]:
                lines.append(_flood(rest, alert_kind))
        if lines:
            sections.append("\n".join([heading, *lines]))
    if any(change.alert_id for change in changes):
        sections.append("List or mute alerts with: evalshape alerts")
    return "\n\n".join(sections)


def _line(change: Change) -> str:
    if change.alert_kind is None:
        return f"• {defused(change.message)}"
    again = ", reopened" if change.kind == "alert_opened" and change.occurrence != 1 else ""
    severity = (
        "" if change.kind == "alert_resolved" else f"[{SEVERITY_OF_KIND[change.alert_kind]}] "
    )
    heading = f"{change.alert_kind} (alert {change.alert_id}{again})"
    return f"• {heading}: {severity}{defused(change.message)}"


def _flood(changes: Sequence[Change], alert_kind: str | None) -> str:
    names = dict.fromkeys(change.benchmark or change.subject for change in changes)
    what = f" of kind {alert_kind}" if alert_kind else ""
    listed = some_of([defused(name, 80) for name in names], 20)
    return f"• and {len(changes):,} more{what}: {listed}"
