"""Deciding which reader takes each file, and which files are only side files."""

from __future__ import annotations

import logging
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from evalshape.errors import InputError, ReadError
from evalshape.readers.archives import is_archive
from evalshape.readers.base import Reader, Unit
from evalshape.readers.catalogue import (
    ARCHIVE,
    TABLE,
    TABLE_READERS,
    check_reader_name,
    format_readers,
)
from evalshape.readers.folders import forget_listings
from evalshape.readers.harnesses import is_side_file
from evalshape.readers.options import ReadOptions
from evalshape.readers.source import SourceFile
from evalshape.readers.tables.recognition import DATA_SUFFIXES, claim_table
from evalshape.readers.tables.roles import check_column_roles
from evalshape.readers.walking import files_under

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Found:
    reader: str
    unit: Unit


@dataclass
class Discovery:
    found: list[Found] = field(default_factory=list)
    skipped: list[tuple[Path, str]] = field(default_factory=list)
    """Side files, each with the reason."""


def discover(
    paths: Sequence[Path], options: ReadOptions, ignore: Collection[Path] = ()
) -> Discovery:
    """The units in these files and folders, sorted by path. Damaged data files are among them."""
    if options.reader is not None:
        check_reader_name(options.reader)
    check_column_roles(options.columns)
    files: set[SourceFile] = set()
    named: set[SourceFile] = set()
    for path in map(Path, paths):
        if path.is_dir():
            files.update(map(SourceFile, files_under(path, ignore)))
        elif path.is_file():
            named.add(SourceFile(path))
        elif path.exists():
            raise InputError(f"{path} is not a regular file. Save its contents to a file first.")
        else:
            raise InputError(f"{path} does not exist. Check the path.")
    return assign(named | files, options, named)


def assign(
    files: Iterable[SourceFile], options: ReadOptions, named: Collection[SourceFile] = ()
) -> Discovery:
    """Give each file to a reader. Those in `named` were asked for, so are never side files."""
    forget_listings()
    ordered = sorted(files, key=lambda file: file.path.parts)
    claims = _Claims(options)
    for file in ordered:
        claims.offer(file)
    discovery = Discovery(found=claims.standing())
    units = [found.unit for found in discovery.found]
    taken = claims.claimed | {file for unit in units for file in (unit.file, *unit.context)}
    for file in ordered:
        if file not in taken:
            outcome = _place_unclaimed(file, options, file in named, claims.failures.get(file))
            if isinstance(outcome, Found):
                discovery.found.append(outcome)
            else:
                discovery.skipped.append((file.path, outcome))
        file.forget_head()
    discovery.found.sort(key=lambda found: found.unit.file.path.parts)
    forget_listings()
    return discovery


class _Claims:
    """What the harness and plug-in readers make of the files."""

    def __init__(self, options: ReadOptions) -> None:
        readers = format_readers()
        self._readers = [readers[name] for name in readers if options.reader in (None, name)]
        self._found: dict[SourceFile, Found] = {}
        self._parts: set[SourceFile] = set()
        self._warned: set[str] = set()
        self.claimed: set[SourceFile] = set()
        self.failures: dict[SourceFile, str] = {}

    def offer(self, file: SourceFile) -> None:
        if file in self._parts:
            return
        for reader in self._readers:
            if unit := self._ask(reader, file):
                self._found.setdefault(unit.file, Found(reader.name, unit))
                self._parts.update(part for part in unit.parts if part != unit.file)
                self.claimed.update((file, *unit.parts))
                for member in (unit.file, *unit.parts, *unit.context):
                    member.forget_head()
                break
        file.forget_head()

    def standing(self) -> list[Found]:
        return [found for lead, found in self._found.items() if lead not in self._parts]

    def _ask(self, reader: Reader, file: SourceFile) -> Unit | None:
        try:
            unit = reader.claim(file)
            if unit is not None and not isinstance(unit, Unit):
                raise TypeError("claim() must return a Unit or None")
        except Exception as cause:
            self.failures.setdefault(file, reader.name)
            if not isinstance(cause, ReadError) and reader.name not in self._warned:
                self._warned.add(reader.name)
                log.warning("The %s reader failed on %s: %r", reader.name, file.label, cause)
            return None
        return unit


def _place_unclaimed(
    file: SourceFile, options: ReadOptions, is_named: bool, failed_reader: str | None
) -> Found | str:
    if is_archive(file):
        return Found(ARCHIVE, Unit(file))
    if options.reader is not None and options.reader not in TABLE_READERS:
        if is_named:
            return Found(options.reader, Unit(file))
        return f"not a file that the {options.reader} reader takes"
    if not is_named and is_side_file(file):
        return "a harness's side file"
    claim = claim_table(file, options, is_named=is_named)
    if isinstance(claim, Unit):
        return Found(options.reader or TABLE, claim)
    if failed_reader and file.suffix in DATA_SUFFIXES:
        return Found(failed_reader, Unit(file))
    return claim
