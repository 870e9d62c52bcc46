"""Finding files by pattern without listing a large folder once for each file in it."""

from __future__ import annotations

import os
import re
from bisect import bisect_left
from fnmatch import fnmatchcase
from pathlib import Path

PACKED_SUFFIXES = (".gz", ".zst", ".zstd", ".gzip")
_TEMPORARY_ENDING = re.compile(r"(?i)(\.(part|partial|te?mp|(cr)?download|swp)|~)\Z")
_LARGE_FOLDER = 200
_WILDCARD = re.compile(r"[*?\[]")

_listings: dict[Path, tuple[int, list[str], dict[str, list[str]]]] = {}


def unpacked_name(name: str) -> str:
    return name.rpartition(".")[0] if name.lower().endswith(PACKED_SUFFIXES) else name


def is_hidden_or_temporary(name: str) -> bool:
    return name.startswith((".", "~$", "__MACOSX")) or bool(_TEMPORARY_ENDING.search(name))


def forget_listings() -> None:
    _listings.clear()


def matching_files(folder: Path, glob: str) -> list[Path]:
    """Sorted regular files that match `glob`, with or without a .gz or .zst ending."""
    paths = [folder]
    for step in glob.split("/"):
        if step == "..":
            paths = list(dict.fromkeys(path.parent for path in paths))
        elif step != ".":
            paths = [path / name for path in paths for name in _matching_names(path, step)]
    return [path for path in paths if os.path.isfile(path)]


def _matching_names(folder: Path, pattern: str) -> list[str]:
    try:
        names, matches = _listing(folder)
    except OSError:
        return []
    if pattern not in matches:
        prefix = _WILDCARD.split(pattern, maxsplit=1)[0]
        candidates = names[bisect_left(names, prefix) : bisect_left(names, prefix + "\U0010ffff")]
        matches[pattern] = [
            name
            for name in candidates
            if fnmatchcase(name, pattern) or fnmatchcase(unpacked_name(name), pattern)
        ]
    return matches[pattern]


def _listing(folder: Path) -> tuple[list[str], dict[str, list[str]]]:
    changed_at = folder.stat().st_mtime_ns
    known = _listings.get(folder)
    if known is None or known[0] != changed_at:
        names = sorted(name for name in os.listdir(folder) if not is_hidden_or_temporary(name))
        known = (changed_at, names, {})
        if len(names) >= _LARGE_FOLDER:
            _listings[folder] = known
    return known[1], known[2]
