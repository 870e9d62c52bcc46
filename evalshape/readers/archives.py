"""Unpacking zip and tar files, within limits and never outside one folder."""

from __future__ import annotations

import lzma
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from evalshape.errors import ReadError
from evalshape.readers import limits
from evalshape.readers.source import SourceFile
from evalshape.readers.walking import files_under

_ARCHIVE_ENDING = re.compile(r"\.(zip|tar|tgz|tzst|tbz2?|txz|tar\.bz2|tar\.xz)$", re.IGNORECASE)
_DAMAGE = (
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    ValueError,
    NotImplementedError,
)


def is_archive(file: SourceFile) -> bool:
    """By name, as many formats are zips inside; a download with no ending goes by content."""
    if _ARCHIVE_ENDING.search(file.name):
        return True
    return not file.suffix and (_is_zip(file) or file.head[257:262] == b"ustar")


def _is_zip(file: SourceFile) -> bool:
    return file.head.startswith((b"PK\x03\x04", b"PK\x05\x06"))


@dataclass
class Allowance:
    """What an archive, with every archive inside it, has unpacked and may unpack."""

    max_bytes: int
    n_bytes: int = 0
    n_members: int = 0

    def spend(self, archive: SourceFile, n_bytes: int, n_members: int = 1) -> None:
        self.n_bytes += n_bytes
        self.n_members += n_members
        remedy = "If it is real data, unpack it yourself and load the folder."
        if self.n_bytes > self.max_bytes:
            size = limits.size_text(self.max_bytes)
            problem = f"it unpacks to more than {size}, the limit for an archive of its size"
            raise archive.error(problem, remedy)
        if self.n_members > limits.MAX_ARCHIVE_MEMBERS:
            problem = f"it has more members than the limit of {limits.MAX_ARCHIVE_MEMBERS:,}"
            raise archive.error(problem, remedy)


@contextmanager
def unpacked(archive: SourceFile, allowance: Allowance) -> Iterator[list[SourceFile]]:
    """The members, in a temporary folder named as if the archive were unpacked where it lies."""
    stem = _ARCHIVE_ENDING.sub("", archive.name)
    with TemporaryDirectory(prefix="evalshape-") as scratch:
        root = Path(scratch, *archive.folder.parts[1:][-3:], stem if stem.strip(".") else "archive")
        root.mkdir(parents=True)
        try:
            (_unpack_zip if _is_zip(archive) else _unpack_tar)(archive, root, allowance)
        except _DAMAGE as cause:
            raise archive.error(
                f"the archive is damaged, cut short or of an unknown kind ({cause})",
                "Copy it again, or pack it as zip or tar.",
            ) from cause
        except OSError as cause:
            raise archive.error(
                f"it cannot be unpacked ({cause.strerror or cause})",
                "Unpack it yourself and load the folder.",
            ) from cause
        yield [
            SourceFile(path, f"{archive.label}!{path.relative_to(root)}", root=root)
            for path in files_under(root)
        ]


def _unpack_zip(archive: SourceFile, root: Path, allowance: Allowance) -> None:
    with archive.open_seekable() as stream, zipfile.ZipFile(stream) as packed:
        members = packed.infolist()
        # zipfile never returns more than a member's stated size, so the directory can be trusted.
        allowance.spend(archive, sum(member.file_size for member in members), len(members))
        for member in members:
            target = _target(archive, root, member.filename)
            if member.filename.endswith(("/", "\\")):
                continue
            if member.flag_bits & 1:
                raise archive.error(
                    "it needs a password", "Unpack it yourself and load the folder."
                )
            if not stat.S_ISLNK(member.external_attr >> 16):
                with packed.open(member) as content:
                    _write(archive, member.filename, content, target)


def _unpack_tar(archive: SourceFile, root: Path, allowance: Allowance) -> None:
    with archive.open() as stream, tarfile.open(fileobj=stream, mode="r|*") as packed:
        for member in packed:
            allowance.spend(archive, member.size)
            target = _target(archive, root, member.name)
            if member.isfile() and (content := packed.extractfile(member)):
                _write(archive, member.name, content, target)
            elif member.islnk() and member.name != member.linkname:
                # tar stores the second name of a file as a hard link to the first.
                original = _target(archive, root, member.linkname)
                allowance.spend(archive, original.stat().st_size, 0)
                with original.open("rb") as content:
                    _write(archive, member.name, content, target)
        # tarfile stops quietly at a missing or damaged header. A whole tar ends in zero blocks.
        rest, n_bytes = packed.fileobj, 0
        while rest is not None and (padding := rest.read(limits.MIB)):
            allowance.spend(archive, len(padding), 0)
            n_bytes += len(padding)
            if padding.strip(b"\0"):
                raise tarfile.ReadError("a member's header cannot be read")
        if not n_bytes:
            raise tarfile.ReadError("its end is missing")


def _target(archive: SourceFile, root: Path, name: str) -> Path:
    steps = name.replace("\\", "/").split("/")
    if ".." in steps or (name and not steps[0]) or re.fullmatch(r"[A-Za-z]:", steps[0]):
        raise _member_error(archive, name, "would land outside the archive's folder")
    return root.joinpath(*steps)


def _write(archive: SourceFile, name: str, content: IO[bytes], target: Path) -> None:
    if target.exists():
        raise _member_error(archive, name, "is in the archive twice")
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("xb") as copy:
        while chunk := content.read(limits.MIB):
            copy.write(chunk)


def _member_error(archive: SourceFile, name: str, problem: str) -> ReadError:
    return archive.error(
        f"the member {name!r} {problem}", "Pack the folder afresh, with relative paths."
    )
