"""The small phrases that messages share."""

from collections.abc import Sequence

from evalshape.text import storable


def some_of(names: Sequence[object], limit: int = 3) -> str:
    """`a, b, c and 4 more`."""
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(map(str, names[:limit])) + more


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def sentence(text: str) -> str:
    """Text that ends with a full stop, and that SQLite can store whatever a file's name held."""
    text = storable(text).strip()
    return text if text.endswith((".", "?", "!")) else f"{text}."


def points(share: float, digits: int = 6) -> str:
    number = f"{100 * share:.{digits}g}"
    return f"{number} point{'' if number == '1' else 's'}"
