"""Listing the files under a folder that could be input."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from evalshape.home import Home
from evalshape.readers.folders import is_hidden_or_temporary

_TOOL_FOLDERS = {"__pycache__", "node_modules", "site-packages"}


def files_under(top: Path, ignore: Collection[Path] = ()) -> Iterator[Path]:
    """Regular files, each folder once. A folder that cannot be listed is yielded itself."""
    ignored = {os.path.realpath(path) for path in ignore}
    visited: set[str] = set()
    pending = [(top, os.path.realpath(top))]
    linked: list[tuple[Path, str]] = []  # last, so that a folder is met under its own name first
    ancestors = {str(parent) for parent in Path(pending[0][1]).parents}
    while pending or linked:
        folder, real_folder = (pending or linked).pop()
        if real_folder in visited or real_folder in ancestors:
            continue
        visited.add(real_folder)
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError:
            yield folder
            continue
        own_names = _home_names(folder, {entry.name for entry in entries})
        for entry in entries:
            if is_hidden_or_temporary(entry.name) or entry.name in own_names:
                continue
            is_link = entry.is_symlink()
            real = os.path.realpath(entry) if is_link else os.path.join(real_folder, entry.name)
            if real in ignored or (is_link and any(Path(real).is_relative_to(i) for i in ignored)):
                continue
            if os.path.isfile(real) if is_link else entry.is_file():
                yield folder / entry.name
            elif os.path.isdir(real) and entry.name not in _TOOL_FOLDERS:
                (linked if is_link else pending).append((folder / entry.name, real))


def _home_names(folder: Path, names: set[str]) -> set[str]:
    """If `folder` is a home, the entries that evalshape keeps there."""
    home = Home(folder)
    marks = (home.generations, home.warehouse, home.scratch)
    if home.store.name not in names or not any(mark.name in names for mark in marks):
        return set()
    others = (home.store, home.report, home.inbox, home.fetched, home.settings, home.data_docs)
    return {path.name for path in (*marks, *others, home.user_sql, home.user_checks)}
