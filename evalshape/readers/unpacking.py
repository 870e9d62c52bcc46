"""Gzip and zstd streams that refuse to end early or to grow without bound."""

from __future__ import annotations

import gzip
import io
import os
import zlib
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO

import zstandard

from evalshape.errors import ReadError
from evalshape.readers import limits

_GZIP_MAGIC = b"\x1f\x8b"
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_ZSTD_SKIPPABLE_MAGIC = b"\x2a\x4d\x18"  # after a first byte of 0x50 to 0x5f; pzstd writes these
# A zstd block of 4 bytes can stand for 128 KiB, so small feeds bound what one step can produce.
_ZSTD_FEED_BYTES = 8192


def is_packed(start: bytes) -> bool:
    return start.startswith((_GZIP_MAGIC, _ZSTD_MAGIC)) or (
        start[1:4] == _ZSTD_SKIPPABLE_MAGIC and start[0] >> 4 == 5
    )


class UnpackedStream(io.RawIOBase):
    """The contents of a gzip or zstd file. It owns `packed`."""

    def __init__(
        self, packed: BinaryIO, is_gzip: bool, error: Callable[[str, str], ReadError]
    ) -> None:
        self._packed, self._error = packed, error
        self._chunks = _gzip_chunks(packed) if is_gzip else _zstd_chunks(packed)
        self._pending = memoryview(b"")
        self._allowance = limits.unpacked_allowance(os.fstat(packed.fileno()).st_size)
        self._n_bytes = 0

    @classmethod
    def around(
        cls, packed: BinaryIO, start: bytes, error: Callable[[str, str], ReadError]
    ) -> UnpackedStream:
        return cls(packed, start.startswith(_GZIP_MAGIC), error)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._pending:
            self._pending = memoryview(self._next_chunk())
        n_bytes = min(len(buffer), len(self._pending))
        buffer[:n_bytes] = self._pending[:n_bytes]
        self._pending = self._pending[n_bytes:]
        return n_bytes

    def close(self) -> None:
        self._packed.close()
        super().close()

    def _next_chunk(self) -> bytes:
        try:
            chunk = next(self._chunks, b"")
        except (EOFError, OSError, zlib.error, zstandard.ZstdError) as cause:
            raise self._error(
                f"the compressed data is damaged or cut short ({cause})",
                "Copy or download the file again.",
            ) from cause
        self._n_bytes += len(chunk)
        if self._n_bytes > self._allowance:
            raise self._error(
                f"it unpacks to more than {limits.size_text(self._allowance)}, "
                "the limit for a file of its size",
                "If it is real data, unpack it yourself and load the result.",
            )
        return chunk


def _gzip_chunks(packed: BinaryIO) -> Iterator[bytes]:
    with gzip.GzipFile(fileobj=packed) as stream:
        while chunk := stream.read1(limits.MIB):
            yield chunk


def _zstd_chunks(packed: BinaryIO) -> Iterator[bytes]:
    # zstandard's stream_reader takes a cut-off file for a whole one, so frames are followed here.
    decompressor = zstandard.ZstdDecompressor(max_window_size=2 * limits.GIB)
    frame = decompressor.decompressobj()
    while feed := packed.read(_ZSTD_FEED_BYTES):
        while feed:
            if frame.eof:
                frame = decompressor.decompressobj()
            if chunk := frame.decompress(feed):
                yield chunk
            feed = frame.unused_data if frame.eof else b""
    if not frame.eof:
        raise EOFError("the last frame does not end")
