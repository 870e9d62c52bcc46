"""Sending digests through Apprise. An address may hold a secret, so none is ever repeated."""

import hashlib
import os
import re
from dataclasses import dataclass, field

from evalshape.home import Home
from evalshape.quality.digest import Digest, write_digest
from evalshape.quality.journal import journal_path, open_journal
from evalshape.quality.outbox import close_round, mark_sent, pending
from evalshape.settings import Settings

_SECONDS_PER_DESTINATION = 60


@dataclass(frozen=True)
class Destination:
    number: int
    setting: str = field(repr=False)

    @property
    def key(self) -> str:
        """From the setting, so that changing an environment variable loses nothing pending."""
        return hashlib.sha256(self.setting.encode()).hexdigest()[:32]

    @property
    def label(self) -> str:
        scheme, separator, _ = self.setting.partition("://")
        return f"destination {self.number} ({scheme}{separator})"

    def send(self, digest: Digest) -> str | None:
        """What went wrong, or None if the destination took the message."""
        if not self.setting.startswith("env:"):
            return _notify(self.setting, digest)
        name = self.setting.removeprefix("env:")
        if url := os.environ.get(name, "").strip():
            return _notify(url, digest)
        return f"the environment variable {name} is not set"


def destinations(settings: Settings) -> list[Destination]:
    urls = settings.alerts.urls
    return [Destination(urls.index(url) + 1, url) for url in dict.fromkeys(urls)]


def deliver(home: Home, settings: Settings) -> list[str]:
    """Send each destination one digest of all that it is owed, and return the problems."""
    if not journal_path(home).exists():
        return []
    targets = destinations(settings)
    with open_journal(home) as journal:
        close_round(journal, [target.key for target in targets], news=settings.alerts.news)
        owed = [(target, pending(journal, target.key)) for target in targets]
    problems = []
    for target, changes in owed:
        if not changes:
            continue
        if problem := target.send(write_digest(changes)):
            problems.append(
                f"Alerts were not delivered to {target.label}: {problem}."
                " They are kept, and the next run tries again."
            )
        else:
            with open_journal(home) as journal:
                mark_sent(journal, target.key, changes)
    return problems


def _notify(url: str, digest: Digest) -> str | None:
    import apprise
    from apprise.logger import logger

    # By default Apprise links its icons, which would make a reader's client fetch them.
    asset = apprise.AppriseAsset(
        app_id="evalshape", app_desc="evalshape", app_url="", image_url_mask="", image_url_logo=""
    )
    propagates, logger.propagate = logger.propagate, False  # its log lines can quote the address
    try:
        service = apprise.Apprise.instantiate(url, asset=asset)
        if service is None:
            return "Apprise does not recognise the address (a plain webhook's starts with json://)"
        # Teams takes far more than the 1,000 characters that Apprise would split it at.
        if "overflow=" not in url and not service.url().startswith("workflow"):
            service.overflow_mode = apprise.OverflowMode.SPLIT
        result = apprise.Apprise([service], asset=asset).notify(
            body=digest.body,
            title=digest.title,
            notify_type="warning" if digest.is_warning else "info",
            body_format="text",
            timeout=_SECONDS_PER_DESTINATION,
        )
        with result:
            return None if result else _reason(" ".join(entry.message for entry in result.logs()))
    finally:
        logger.propagate = propagates


def _reason(log: str) -> str:
    """The gist of Apprise's log in words of our own, which cannot hold a secret."""
    if status := re.search(r"\berror=([1-5]\d\d)\b", log):
        return f"it answered with HTTP status {status[1]}"
    if "connection error" in log.lower():
        return "the connection failed, timed out or was refused a login"
    return "it did not accept the message"
