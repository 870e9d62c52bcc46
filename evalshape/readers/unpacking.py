"""Gzip and zstd streams that refuse to end early or to grow without bound."""

from __future__ import annotations

import gzip
import io
import os
import zlib
from collections import deque
from collections.abc import Callable, Generator, Iterator
from typing import Any, BinaryIO

import zstandard

from evalshape.errors import ReadError
from evalshape.readers import limits

_GZIP_MAGIC = b"\x1f\x8b"
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_ZSTD_SKIPPABLE_MAGIC = b"\x2a\x4d\x18"  # after a first byte of 0x50 to 0x5f; pzstd writes these
# A zstd block of 4 bytes can stand for 128 KiB, so small feeds bound what one step can produce.
_ZSTD_FEED_BYTES = 4096


def is_packed(start: bytes) -> bool:
    return start.startswith((_GZIP_MAGIC, _ZSTD_MAGIC)) or (
        start[1:4] == _ZSTD_SKIPPABLE_MAGIC and start[0] >> 4 == 5
    )


class UnpackedStream(io.RawIOBase):
    """The contents of a gzip or zstd file that begins with `start`. It owns `packed`."""

    def __init__(
        self, packed: BinaryIO, start: bytes, error: Callable[[str, str], ReadError]
    ) -> None:
        self._packed, self._error = packed, error
        self._unpack = _gzip_chunks if start.startswith(_GZIP_MAGIC) else _zstd_chunks
        self._allowance = limits.unpacked_allowance(os.fstat(packed.fileno()).st_size)
        self._chunks = self._checked(packed)
        self._pending = memoryview(b"")
        self._n_read = 0
        self._is_measured = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._pending:
            self._pending = memoryview(next(self._chunks, b""))
        n_bytes = min(len(buffer), len(self._pending))
        buffer[:n_bytes] = self._pending[:n_bytes]
        self._pending = self._pending[n_bytes:]
        self._n_read += n_bytes
        if self._n_read > limits.MIB and not self._is_measured:
            self._measure_if_suspect()
        return n_bytes

    def close(self) -> None:
        self._chunks.close()
        self._packed.close()
        super().close()

    def _measure_if_suspect(self) -> None:
        """Unpacking alone reaches the limit far sooner than parsing what comes out would."""
        if self._n_read + len(self._pending) > self._packed.tell() * limits.MAX_PACKING_RATIO / 2:
            self._is_measured = True
            with open(self._packed.name, "rb") as again:
                deque(self._checked(again), maxlen=0)

    def _checked(self, packed: BinaryIO) -> Generator[bytes]:
        n_bytes = 0
        try:
            for chunk in self._unpack(packed):
                n_bytes += len(chunk)
                if n_bytes > self._allowance:
                    raise self._error(
                        f"it unpacks to more than {limits.size_text(self._allowance)}, "
                        "the limit for a file of its size",
                        "If it is real data, unpack it yourself and load the result.",
                    )
                yield chunk
        except (EOFError, OSError, zlib.error, zstandard.ZstdError) as cause:
            raise self._error(
                f"the compressed data is damaged or cut short ({cause})",
                "Copy or download the file again.",
            ) from cause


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
