"""Folders, files and globs on this machine. They are read where they are."""

import hashlib
import os
from pathlib import Path
from urllib.parse import unquote

from evalshape.settings.sources import Source
from evalshape.sources.failures import SourceError
from evalshape.sources.mirror import Mirror
from evalshape.sources.patterns import is_wanted, may_hold_matches, split_pattern


def find_local(source: Source, url: str, root: Path, mirror: Mirror) -> tuple[Path, ...]:
    """The paths to ingest. A relative address starts at `root`, where the settings are."""
    if url.lower().startswith("file://"):
        url = unquote(url[len("file://") :]).removeprefix("localhost")
    url = os.path.expanduser(url)
    fixed, pattern = (url, "") if (root / url).exists() else split_pattern(url)
    base = Path(os.path.normpath(root / fixed))
    if not base.exists():
        raise SourceError("there is no such file or folder. Check the url, and that it is mounted")

    files = [base] if base.is_file() else files_under(base, pattern, source.include)
    listing = hashlib.sha256()
    for path in files:
        status = path.stat()
        listing.update(
            repr((os.path.relpath(path, base), status.st_size, status.st_mtime_ns)).encode()
        )
    mirror.is_changed = mirror.revision != listing.hexdigest()
    mirror.revision = listing.hexdigest()
    return tuple(files) if pattern or source.include else (base,)


def files_under(base: Path, pattern: str = "", include: tuple[str, ...] = ()) -> list[Path]:
    os.listdir(base)  # a folder that cannot be read is a failure, not an empty folder
    found, seen = [], set()
    for folder, folders, names in os.walk(base, followlinks=True):
        real = os.path.realpath(folder)
        if real in seen or not may_hold_matches(os.path.relpath(folder, base), pattern):
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in (Path(folder, name) for name in sorted(names)):
            if is_wanted(path.relative_to(base).as_posix(), pattern, include) and path.is_file():
                found.append(path)
    return found
