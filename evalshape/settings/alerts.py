"""Settings for flags and their delivery."""

from evalshape.settings.base import Section


class Flags(Section):
    """`[flags]`, and `[benchmarks.NAME.flags]` for one benchmark."""

    floor: float = 0.05
    ceiling: float = 0.05
    saturation: float = 0.90


class Alerts(Section):
    urls: tuple[str, ...] = ()
