"""Patterns over paths, the same for every kind of source."""

import fnmatch
import re
from collections.abc import Sequence
from itertools import takewhile


def split_pattern(path: str) -> tuple[str, str]:
    """`runs/2025-*/a.json` as its fixed folder, `runs`, and the pattern below it."""
    parts = path.split("/")
    for position, part in enumerate(parts):
        if re.search(r"[*?\[]", part):
            return "/".join(parts[:position]), "/".join(parts[position:])
    return path, ""


def is_wanted(path: str, pattern: str, include: Sequence[str]) -> bool:
    """Whether a file, named from the source's folder down, belongs to the source."""
    parts = path.split("/")
    if any(part.startswith(".") or not part for part in parts):  # also keeps out `..`
        return False
    return _matches(parts, _parts(pattern)) and (
        not include
        # As in .gitignore, a pattern without a slash applies at any depth.
        or any(_matches(parts, _parts(one if "/" in one else f"**/{one}")) for one in include)
    )


def may_hold_matches(folder: str, pattern: str) -> bool:
    """Whether a folder is worth entering."""
    fixed_depth = takewhile(lambda part: part != "**", _parts(pattern))
    return all(map(fnmatch.fnmatchcase, _parts(folder), fixed_depth))


def _parts(pattern: str) -> list[str]:
    return [part for part in pattern.split("/") if part not in ("", ".")]


def _matches(parts: list[str], pattern: list[str]) -> bool:
    """A pattern that matches a folder takes everything in it."""
    if not pattern:
        return True
    if pattern[0] == "**":
        return any(_matches(parts[start:], pattern[1:]) for start in range(len(parts)))
    return (
        bool(parts)
        and fnmatch.fnmatchcase(parts[0], pattern[0])
        and _matches(parts[1:], pattern[1:])
    )
