"""Settings for scheduled sources."""

from evalshape.settings.base import Section


class Source(Section):
    url: str
    cron: str = "0 * * * *"
