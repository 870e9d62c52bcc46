"""A short cut for the largest CSV files: a name, then thousands of cells that are each 0 or 1."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

MIN_COLUMNS = 200


def bit_columns(block: str, delimiter: str, width: int) -> list[pa.Array] | None:
    """Every column of these whole lines, or None unless all of them have exactly that shape."""
    if width < MIN_COLUMNS or '"' in block or not delimiter.isascii():
        return None
    n_characters = 2 * (width - 1)
    lines = block.removesuffix("\n").split("\n")
    names = [line[:-n_characters] for line in lines]
    if not all(name and delimiter not in name for name in names):
        return None
    cells = "".join(line[-n_characters:] for line in lines)
    if not cells.isascii():
        return None
    pairs = np.frombuffer(cells.encode(), "<u2").reshape(len(lines), width - 1)
    if not ((pairs & 0xFEFF) == (ord("0") << 8 | ord(delimiter))).all():
        return None
    bits = pa.array((pairs >> 8 & 1).astype(np.int8).T.ravel())
    return [
        pa.array(names),
        *(bits.slice(start, len(lines)) for start in range(0, len(bits), len(lines))),
    ]
