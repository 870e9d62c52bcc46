"""How a run ends: what needs attention, worst first, and the next command."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from evalshape.home import Home
from evalshape.pipelines.cli.output import say, wrapped
from evalshape.quality.kinds import SEVERITY_OF_KIND
from evalshape.wording import counted, some_of


@dataclass(frozen=True)
class OpenAlert:
    kind: str
    benchmark: str | None
    subject: str | None
    message: str


def tell_what_needs_attention(home: Home, alerts: Sequence[OpenAlert]) -> None:
    """`alerts` come worst first. The worst of each kind is told in full."""
    if not alerts:
        say(f"\nNo alert is open. Next, open {home.report}")
        return
    say(f"\nNeeds attention: {counted(len(alerts), 'open alert')}, the worst first.")
    for kind, group in groupby(alerts, lambda alert: alert.kind):
        worst, *others = group
        names = dict.fromkeys(alert.benchmark or alert.subject or "" for alert in others)
        also = f" The same alert is open on {some_of([*names], 5)}." if others else ""
        # A quarantine's message was printed just above.
        text = f"{worst.subject} is held back." if kind == "quarantine" else worst.message
        say("\n    ".join(wrapped(f"{kind} ({SEVERITY_OF_KIND[kind]}): {text}{also}")))
    say("Next, to read them all:\n  evalshape alerts")
