"""Readers for the output of eval harnesses."""

from evalshape.readers.base import Reader

READERS: tuple[Reader, ...] = ()
