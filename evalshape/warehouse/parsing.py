"""Reading a batch of files into new segments. This part of ingestion can run on any worker."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from evalshape.errors import ReadError
from evalshape.readers.catalogue import TABLE_READERS
from evalshape.readers.options import ReadOptions
from evalshape.readers.registry import Found, read
from evalshape.warehouse.encoding import DumpEncoder
from evalshape.warehouse.segments import SCHEMAS, SegmentWriter
from evalshape.warehouse.store import NewSegment


@dataclass(frozen=True)
class ParseTask:
    file_id: int
    found: Found
    options: ReadOptions


@dataclass
class Parsed:
    """What became of one file."""

    reader: str
    n_results: int = 0
    notes: list[str] = field(default_factory=list)
    error: str | None = None


def parse_batch(tasks: Sequence[ParseTask], folder: Path) -> tuple[list[Parsed], list[NewSegment]]:
    """A file that fails adds no row to any segment."""
    writers = {kind: SegmentWriter(folder, kind) for kind in SCHEMAS}
    outcomes = []
    for task in tasks:
        ids = [task.file_id]
        held: list[pa.Table] = []
        # A large file has a batch to itself and streams; the segment is given up if it fails.
        keep = held.append if len(tasks) > 1 else partial(writers["results"].add, file_ids=ids)
        parsed, facts = parse_file(task, keep)
        outcomes.append(parsed)
        if parsed.error and len(tasks) == 1:
            writers["results"].abandon()
            return outcomes, []
        if not parsed.error:
            for table in held:
                writers["results"].add(table, ids)
            for kind, rows in facts.items():
                if rows:
                    writers[kind].add(pa.Table.from_pylist(rows, SCHEMAS[kind]), ids)
    return outcomes, [segment for writer in writers.values() for segment in writer.finish()]


def parse_file(
    task: ParseTask, keep_results: Callable[[pa.Table], object]
) -> tuple[Parsed, dict[str, list[dict[str, Any]]]]:
    """Read one file, handing over its results as they come. Returns its other rows by kind."""
    parsed = Parsed(task.found.reader)
    facts: dict[str, list[dict[str, Any]]] = defaultdict(list)
    readers: dict[str, None] = {}
    try:
        for number, (reader, dump) in enumerate(read(task.found, task.options)):
            encoder = DumpEncoder(dump, task.file_id, number, len(facts["series"]))
            for table in encoder.results():
                keep_results(table)
            for kind, rows in encoder.facts().items():
                facts[kind] += rows
            readers[reader] = None
            parsed.n_results += encoder.n_rows
            parsed.notes += dump.notes
    except ReadError as error:
        return Parsed(task.found.reader, error=str(error)), {}
    n_repeats = sum(row["n_repeats"] for row in facts["series"] if row["metric_rank"] == 0)
    if n_repeats and not readers.keys().isdisjoint(TABLE_READERS):  # a harness's are deliberate
        parsed.notes.append(
            f"{n_repeats:,} repeated rows (same model and question) count as further attempts."
        )
    parsed.reader = ", ".join(readers) or parsed.reader
    parsed.notes = list(dict.fromkeys(parsed.notes))
    return parsed, facts
