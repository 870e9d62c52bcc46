"""Tables in Parquet, streamed with their text dictionary-encoded."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq

from evalshape.readers.source import SourceFile
from evalshape.readers.tables.grid import Batch, Grid

BATCH_CELLS = 6_000_000
SAMPLE_CELLS = 200_000
_MAX_BATCH_ROWS = 1_500_000


def parquet_grid(file: SourceFile) -> Grid:
    with _opened(file) as parquet:
        names, n_rows = parquet.schema_arrow.names, parquet.metadata.num_rows
        if not n_rows or not names:
            raise file.error("it has no rows", "Check that the export finished.")
        if len(set(names)) < len(names):
            raise file.error("two of its columns have the same name", "Rename one.")
        n_sample_rows = min(max(20, SAMPLE_CELLS // len(names)), 20_000)
        first = next(parquet.iter_batches(n_sample_rows, use_threads=False))
        sample = Batch(dict(enumerate(first.columns)), first.num_rows, partial(_row, 0))
    stream = None if sample.n_rows == n_rows else partial(_batches, file, names)
    shown = ["" if name.startswith("__index_level_") else name.strip() for name in names]
    return Grid(file, shown, sample, stream, file.stem)


def _batches(file: SourceFile, names: list[str], positions: Sequence[int]) -> Iterator[Batch]:
    wanted = [names[position] for position in positions]
    size = max(500, min(_MAX_BATCH_ROWS, BATCH_CELLS // len(wanted)))
    n_rows = 0
    with _opened(file, wanted) as parquet:
        for pieces in _groups(parquet.iter_batches(size, columns=wanted, use_threads=False), size):
            columns = {
                position: pa.concat_arrays([piece[name] for piece in pieces])
                for position, name in zip(positions, wanted, strict=True)
            }
            batch = Batch(columns, sum(map(len, pieces)), partial(_row, n_rows))
            n_rows += batch.n_rows
            yield batch


def _groups(pieces: Iterator[pa.RecordBatch], size: int) -> Iterator[list[pa.RecordBatch]]:
    """Arrow ends a batch wherever a dictionary does, so small row groups are put together."""
    group: list[pa.RecordBatch] = []
    n_rows = 0
    for piece in pieces:
        if group and n_rows + len(piece) > size:
            yield group
            group, n_rows = [], 0
        group.append(piece)
        n_rows += len(piece)
    if group:
        yield group


@contextmanager
def _opened(file: SourceFile, as_dictionary: Sequence[str] = ()) -> Iterator[pq.ParquetFile]:
    try:
        with file.open() as stream:
            source = file.path if stream.seekable() else pa.BufferReader(file.read_bytes())
        text = None
        if as_dictionary:
            kinds = (pa.string(), pa.large_string())
            text = [
                f.name
                for f in pq.read_schema(source)
                if f.name in as_dictionary and f.type in kinds
            ]
        with pq.ParquetFile(source, read_dictionary=text, pre_buffer=False) as parquet:
            yield parquet
    except (pa.ArrowException, OSError) as cause:
        raise file.error(
            f"it is not a whole Parquet file ({str(cause).strip()[:200]})",
            "Copy or export it again.",
        ) from cause


def _row(n_rows_before: int, row: int) -> str:
    return f"row {n_rows_before + row + 1}"
