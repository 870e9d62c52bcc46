"""Members of an Inspect .eval file: a zip with one for each sample.

Python's zipfile cannot read its zstd entries, and is slow to list tens of thousands.
"""

from __future__ import annotations

import io
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, NamedTuple

import zstandard

from evalshape.errors import ReadError
from evalshape.readers import limits
from evalshape.readers.source import SourceFile

_STORED, _DEFLATED, _ZSTD = 0, 8, 93
_LOCAL_HEADER = struct.Struct("<26xHH")
_ENTRY = struct.Struct("<4s6xH4xIIIHHH8xI")
_NAME_LENGTHS = struct.Struct("<28xHHH")
_IN_ZIP64 = 0xFFFFFFFF
_END_BYTES = 66_000  # the end records and the longest comment
_DAMAGE = (zlib.error, zstandard.ZstdError, struct.error, ValueError, OSError, OverflowError)


class _Entry(NamedTuple):
    compress_type: int
    crc: int
    file_size: int
    compress_size: int
    header_offset: int


class EvalArchive:
    def __init__(self, file: SourceFile, stream: BinaryIO) -> None:
        self._file, self._stream = file, stream
        self._size = stream.seek(0, io.SEEK_END)
        self._allowance = limits.unpacked_allowance(self._size)
        self._zstd = zstandard.ZstdDecompressor()
        try:
            self._directory = self._read_directory()
            self.members = self._index()
        except _DAMAGE as cause:
            raise self._damaged(str(cause), None) from cause

    def _read_directory(self) -> bytes:
        self._stream.seek(max(self._size - _END_BYTES, 0))
        tail = self._stream.read()
        if (end := tail.rfind(b"PK\5\6")) < 0:
            raise ValueError("it has no zip directory")
        size, start = struct.unpack_from("<12xII", tail, end)
        if tail[max(end - 20, 0) : end].startswith(b"PK\6\7"):
            size, start = struct.unpack_from("<40xQQ", tail, tail.rindex(b"PK\6\6", 0, end))
        if start + size > self._size:
            raise ValueError("its zip directory lies past its end")
        self._stream.seek(start)
        return self._stream.read(size)

    def _index(self) -> dict[str, int]:
        """Name -> place in the directory. Of a sample logged twice, the later entry wins."""
        directory, members, at = self._directory, {}, 0
        while at < len(directory):
            if not directory.startswith(b"PK\1\2", at):
                raise ValueError("its zip directory is broken")
            n_name, n_extra, n_comment = _NAME_LENGTHS.unpack_from(directory, at)
            name_at = at + _ENTRY.size
            members[directory[name_at : name_at + n_name].decode()] = at
            at = name_at + n_name + n_extra + n_comment
        return members

    def _entry(self, name: str) -> _Entry:
        at = self.members[name]
        _, method, crc, packed, size, n_name, n_extra, _, offset = _ENTRY.unpack_from(
            self._directory, at
        )
        at += _ENTRY.size + n_name
        extra, numbers = self._directory[at : at + n_extra], [size, packed, offset]
        while _IN_ZIP64 in numbers and extra:
            kind, length = struct.unpack_from("<HH", extra)
            if kind == 1:
                wide = iter(struct.unpack_from(f"<{numbers.count(_IN_ZIP64)}Q", extra, 4))
                numbers = [next(wide) if number == _IN_ZIP64 else number for number in numbers]
            extra = extra[4 + length :]
        return _Entry(method, crc, *numbers)

    def json(self, name: str, type: Any) -> Any:
        try:
            entry = self._entry(name)
        except _DAMAGE as cause:
            raise self._damaged(str(cause), name) from cause
        self._allowance -= entry.file_size
        if self._allowance < 0 or entry.file_size > limits.MAX_WHOLE_FILE_BYTES:
            limit = min(limits.unpacked_allowance(self._size), limits.MAX_WHOLE_FILE_BYTES)
            raise self._file.error(
                f"it unpacks to more than the limit of {limits.size_text(limit)}",
                "Check that it is a real Inspect log.",
                name,
            )
        try:
            data = self._unpack(entry)
        except _DAMAGE as cause:
            raise self._damaged(str(cause), name) from cause
        if zlib.crc32(data) != entry.crc:
            raise self._damaged("wrong checksum", name)
        return self._file.decode_json(data, type, name)

    def _unpack(self, entry: _Entry) -> bytes:
        self._stream.seek(entry.header_offset)
        lengths = _LOCAL_HEADER.unpack(self._stream.read(_LOCAL_HEADER.size))
        self._stream.seek(sum(lengths), io.SEEK_CUR)
        packed = self._stream.read(min(entry.compress_size, self._size))
        if entry.compress_type == _STORED:
            return packed
        if entry.compress_type == _DEFLATED:
            return zlib.decompressobj(-zlib.MAX_WBITS).decompress(packed, entry.file_size + 1)
        if entry.compress_type == _ZSTD:
            return self._zstd.stream_reader(packed, read_across_frames=True).read(entry.file_size)
        raise ValueError(f"unknown compression method {entry.compress_type}")

    def _damaged(self, detail: str, place: str | None) -> ReadError:
        return self._file.error(
            f"this Inspect log is cut short or damaged ({detail})",
            "Copy it again once the eval has finished.",
            place,
        )


@contextmanager
def open_archive(file: SourceFile) -> Iterator[EvalArchive]:
    with file.open_seekable() as stream:
        yield EvalArchive(file, stream)
