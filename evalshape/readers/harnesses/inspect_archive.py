"""Members of an Inspect .eval file: a zip, whose zstd entries Python's zipfile cannot read."""

from __future__ import annotations

import io
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import zstandard

from evalshape.errors import ReadError
from evalshape.readers import limits
from evalshape.readers.source import SourceFile

_ZSTD = 93
_LOCAL_HEADER = struct.Struct("<26xHH")
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, zstandard.ZstdError, struct.error),
    *(ValueError, OSError, OverflowError, NotImplementedError),
)


class EvalArchive:
    def __init__(self, file: SourceFile, stream: BinaryIO) -> None:
        self._file, self._stream = file, stream
        self._size = stream.seek(0, io.SEEK_END)
        self._allowance = limits.unpacked_allowance(self._size)
        self._zstd = zstandard.ZstdDecompressor()
        try:
            # A sample that was logged again comes later under the same name, and wins.
            self.members = {entry.filename: entry for entry in zipfile.ZipFile(stream).infolist()}
        except _DAMAGE as cause:
            raise self._damaged(str(cause), None) from cause

    def json(self, name: str, type: Any) -> Any:
        entry = self.members[name]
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
        if zlib.crc32(data) != entry.CRC:
            raise self._damaged("wrong checksum", name)
        return self._file.decode_json(data, type, name)

    def _unpack(self, entry: zipfile.ZipInfo) -> bytes:
        self._stream.seek(entry.header_offset)
        lengths = _LOCAL_HEADER.unpack(self._stream.read(_LOCAL_HEADER.size))
        self._stream.seek(sum(lengths), io.SEEK_CUR)
        packed = self._stream.read(min(entry.compress_size, self._size))
        if entry.compress_type == zipfile.ZIP_STORED:
            return packed
        if entry.compress_type == zipfile.ZIP_DEFLATED:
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
    with file.open() as stream:
        yield EvalArchive(file, stream if stream.seekable() else io.BytesIO(file.read_bytes()))
