"""The local copy of one source: whole files at fixed paths, and the version of each."""

import filecmp
import json
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from evalshape.atomic import flush_to_disk, replacing

FORMAT_VERSION = 1


class Mirror:
    """A cache: whatever is missing or damaged here is fetched again.

    A file is in place before its version is recorded, so a crash costs at most a download.
    """

    def __init__(self, folder: Path, origin: str) -> None:
        self.folder = folder
        self.is_changed = False
        self.revision = ""
        """The version of the source as a whole, where it has one."""
        self._origin = origin
        self._files: dict[str, tuple[str, int]] = {}
        self._manifest = folder / ".manifest.json"
        self._saved = ""
        try:
            self._saved = self._manifest.read_text()
            stored = json.loads(self._saved)
            if (stored["format_version"], stored["origin"]) == (FORMAT_VERSION, origin):
                self._files = {name: (tag, size) for name, (tag, size) in stored["files"].items()}
                self.revision = stored["revision"]
        except (OSError, ValueError, KeyError, TypeError):
            self._files = {}

    @property
    def names(self) -> list[str]:
        return sorted(self._files)

    @property
    def paths(self) -> tuple[Path, ...]:
        """The files and folders at the top of the copy."""
        tops = sorted({self.folder / name.split("/")[0] for name in self._files})
        return tuple(path for path in tops if path.exists())

    def version(self, name: str) -> str | None:
        """The version of a file, if its copy is still there."""
        path = self.folder / name
        if name in self._files and path.is_file() and path.stat().st_size == self._files[name][1]:
            return self._files[name][0]
        return None

    @contextmanager
    def workspace(self) -> Iterator[Path]:
        """An empty folder for downloads, on the same disk as the copy."""
        folder = self.folder / ".partial"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def put(self, name: str, download: Path, version: str) -> None:
        """Move a whole download into place. The same bytes again leave the copy untouched."""
        path, size = self.folder / name, download.stat().st_size
        filecmp.clear_cache()
        if not (path.is_file() and filecmp.cmp(download, path, shallow=False)):
            path.parent.mkdir(parents=True, exist_ok=True)
            flush_to_disk(download)
            download.replace(path)
            flush_to_disk(path.parent)
            self.is_changed = True
        self._files[name] = (version, size)

    def keep_only(self, names: Collection[str]) -> None:
        """Drop the copies of files that the source no longer has."""
        self._files = {name: known for name, known in self._files.items() if name in names}
        for path in sorted(self.folder.rglob("*"), reverse=True):
            name = path.relative_to(self.folder).as_posix()
            if name.startswith("."):
                continue
            if path.is_dir():
                if not any(path.iterdir()):
                    path.rmdir()
            elif name not in names:
                path.unlink()

    def save(self) -> None:
        stored = {"format_version": FORMAT_VERSION, "origin": self._origin}
        text = json.dumps({**stored, "revision": self.revision, "files": self._files})
        if text != self._saved and (self._files or self.revision):
            for leftover in self.folder.glob("..manifest.json.*.tmp"):
                leftover.unlink()
            with replacing(self._manifest) as temporary:
                temporary.write_text(text)
            self._saved = text
