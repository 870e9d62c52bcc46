"""CSV and its kin. Arrow parses large, regular blocks; the csv module parses the rest."""

from __future__ import annotations

import csv
import io
from _csv import Reader
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from evalshape.readers import limits
from evalshape.readers.decoding import wide_encoding
from evalshape.readers.source import HEAD_BYTES, SourceFile
from evalshape.readers.tables.bit_matrix import bit_columns
from evalshape.readers.tables.grid import Batch, Grid, Places, batch_of_rows, is_totals_row
from evalshape.readers.tables.roles import SUMMARIES, candidates
from evalshape.readers.tables.text import (
    N_OPENING_ROWS,
    Header,
    find_header,
    is_decoration,
    open_text,
)

BLOCK_CHARACTERS = 24 * limits.MIB
SMALL_FILE_CHARACTERS = HEAD_BYTES
_TOTALS_START = {word[:3] for word in SUMMARIES}
_SAMPLE_CELLS = 200_000
_CELLS_PER_SLOW_BATCH = 2_000_000


def delimited_grid(file: SourceFile, *, has_no_header: bool = False) -> Grid:
    notes = [] if _is_unicode(file) else ["It is not UTF-8, and was read as Windows-1252."]
    with _text(file) as text:
        opening = _whole_lines(file, text, SMALL_FILE_CHARACTERS, 0)
        is_whole = len(opening) < SMALL_FILE_CHARACTERS
        lines = io.StringIO(opening).readlines()
        rest = _lines(file, text, len(lines))
        lines += islice(rest, max(0, N_OPENING_ROWS - len(lines)))
        header = find_header(lines[: 4 * N_OPENING_ROWS], has_no_header=has_no_header)
        if header is None:
            raise file.error("it is empty", "Export it again.")
        parser = _Parser(file, header, notes)
        body = chain(lines[header.n_lines :], rest)
        n_cells = _CELLS_PER_SLOW_BATCH if is_whole else _SAMPLE_CELLS
        sample = parser.plain_batch(lines[header.n_lines :]) if is_whole else None
        sample = sample or next(parser.slow_batches(body, header.n_lines, n_cells), None)
    if sample is None:
        raise file.error("it has a header but no rows", "Check that the export finished.")
    if header.n_titles:
        notes.append(
            f"The header is on line {header.n_lines}; the lines above it were passed over."
        )
    names = [name.strip() for name in parser.names]
    stream = None if is_whole else parser.batches
    grid = Grid(file, names, sample, stream, file.stem, header.delimiter, notes)
    grid.is_headless = has_no_header
    grid.ends_in_mid_row = lambda: (
        (opening[-1] if is_whole else parser.last_character) not in '\n"|`'
    )
    return grid


class _Parser:
    def __init__(self, file: SourceFile, header: Header, notes: list[str]) -> None:
        self._file, self._header, self._notes = file, header, notes
        self.names = header.names
        self.last_character = "\n"
        if (
            header.rows
            and all(len(row) == len(self.names) + 1 and row[-1].strip() for row in header.rows)
            and not candidates(self.names)
        ):
            self.names = ["", *self.names]  # R leaves the row names out of the header

    def batches(self, positions: Sequence[int]) -> Iterator[Batch]:
        n_lines = self._header.n_lines
        with _text(self._file) as text:
            for _ in range(n_lines):
                text.readline()
            while block := _whole_lines(self._file, text, BLOCK_CHARACTERS, n_lines):
                self.last_character = block[-1]
                if '"' in block and block.count('"') % 2:
                    block = _to_closing_quote(block, text)
                    if block.count('"') % 2:  # a stray quote: no telling where rows end
                        rest = _lines(self._file, text, n_lines + block.count("\n"))
                        yield from self.slow_batches(chain(io.StringIO(block), rest), n_lines)
                        return
                if batch := self._fast_batch(block, n_lines, positions):
                    yield batch
                else:
                    yield from self.slow_batches(io.StringIO(block), n_lines)
                n_lines += block.count("\n")

    def plain_batch(self, lines: Sequence[str]) -> Batch | None:
        """All the rows of a small file at once. None if any needs a look of its own."""
        try:
            rows = list(self._reader(lines))
        except csv.Error:
            return None
        width, n_rows = len(self.names), len(rows)
        if n_rows != len(lines) or set(map(len, rows)) != {width}:
            return None
        if not all(map(self._begins_plainly, {row[0] for row in rows})):
            return None
        return batch_of_rows(rows, width, Places.counted("line", self._header.n_lines + 1, n_rows))

    def _reader(self, lines: Iterable[str]) -> Reader:
        delimiter = self._header.delimiter
        return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)

    def _begins_plainly(self, first: str) -> bool:
        """Unlike a rule, a comment, a row of totals or the header again."""
        is_a_word = first[:1].isalnum() and first != self._header.names[0]
        return is_a_word and first[:3].lower() not in _TOTALS_START

    def slow_batches(
        self, lines: Iterable[str], n_lines_before: int, n_cells: int = _CELLS_PER_SLOW_BATCH
    ) -> Iterator[Batch]:
        numbered = self._rows(lines, n_lines_before)
        while chunk := list(islice(numbered, max(20, n_cells // len(self.names)))):
            numbers, rows = zip(*chunk, strict=True)
            yield batch_of_rows(rows, len(self.names), Places("line", partial(tuple, numbers)))

    def _rows(self, lines: Iterable[str], n_lines_before: int) -> Iterator[tuple[int, list[str]]]:
        reader, width, number = self._reader(lines), len(self.names), n_lines_before + 1
        try:
            for row in reader:
                if (len(row) == width and self._begins_plainly(row[0])) or self._keep(row, number):
                    yield number, row
                if (n_more := n_lines_before + reader.line_num - number) > 1:
                    self._note_swallowed_rows(row, number, n_more)
                number = n_lines_before + reader.line_num + 1
        except csv.Error as cause:
            raise self._file.error(
                f"a quotation mark is not closed where its cell ends ({cause})",
                'Put the whole cell in quotes, and double any " inside it.',
                f"line {number}",
            ) from cause

    def _note_swallowed_rows(self, row: list[str], number: int, n_more: int) -> None:
        for cell in row:
            inner = cell.split("\n")[1:-1]
            n_rows = sum(line.count(self._header.delimiter) == len(row) - 1 > 0 for line in inner)
            if n_rows > 0.8 * len(inner) and not any("shaped like" in note for note in self._notes):
                self._notes.append(
                    f"One quoted cell on line {number} holds {n_more:,} more lines that are shaped "
                    "like rows, and they were not loaded. If they are rows, remove the stray "
                    "quotation marks."
                )

    def _keep(self, row: list[str], number: int) -> bool:
        """Whether an unusual row is data. Empty cells past the header's end are cut off."""
        width = len(self.names)
        if is_decoration(row) or row == self._header.names:
            return False
        if len(row) == 1 < width and row[0].startswith("#"):
            return False
        if len(row) > width and not "".join(row[width:]).strip():
            del row[width:]
        elif len(row) < width and not "".join(self.names[len(row) :]).strip():
            row += [""] * (width - len(row))
        if len(row) != width:
            remedy = f"Put quotes around any cell that holds {self._header.delimiter!r}."
            if len(row) < width:
                remedy = "Complete or remove the row; if the file was cut short, copy it again."
            problem = f"the row has {len(row)} cells and the header has {width}"
            raise self._file.error(problem, remedy, f"line {number}")
        if is_totals_row(row, self.names):
            self._notes.append(f"Line {number} holds totals and was left out.")
            return False
        return True

    def _fast_batch(
        self, block: str, n_lines_before: int, positions: Sequence[int]
    ) -> Batch | None:
        """None if the block has anything that only `_rows` knows how to treat."""
        delimiter = self._header.delimiter

        def places(n_rows: int) -> Places:
            def numbers() -> Sequence[int]:
                if block.count("\n") + (not block.endswith("\n")) == n_rows:
                    return range(n_lines_before + 1, n_lines_before + 1 + n_rows)
                return [number for number, _ in self._rows(io.StringIO(block), n_lines_before)]

            return Places("line", numbers)

        if bits := bit_columns(block, delimiter, len(self.names)):
            return Batch({p: bits[p] for p in positions}, len(bits[0]), places(len(bits[0])))
        has_quotes = '"' in block
        last_row = next(csv.reader([block[block.rfind("\n", 0, -1) + 1 :]], delimiter=delimiter))
        if is_decoration(last_row) or is_totals_row(last_row, self.names):
            return None
        if has_quotes and (
            f'{delimiter} "' in block or _has_stray_quotes(block, delimiter, len(self.names))
        ):
            return None
        data = block.encode()
        labels = [str(position) for position in range(len(self.names))]
        wanted = [labels[position] for position in positions]
        try:
            table = arrow_csv.read_csv(
                pa.BufferReader(data),
                arrow_csv.ReadOptions(
                    column_names=labels, block_size=len(data) + 1, use_threads=False
                ),
                arrow_csv.ParseOptions(delimiter=delimiter, newlines_in_values=has_quotes),
                arrow_csv.ConvertOptions(
                    column_types=dict.fromkeys(wanted, pa.string()),
                    include_columns=wanted,
                    check_utf8=False,
                ),
            )
        except pa.ArrowInvalid:
            return None
        chunks = (c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table.columns)
        columns = dict(zip(positions, chunks, strict=True))
        first, name = columns[positions[0]], self.names[positions[0]]
        if pc.any(pc.is_in(first, pa.array(["", " ", name]))).as_py():
            return None  # perhaps an empty row, or the header again
        return Batch(columns, table.num_rows, places(table.num_rows))


def _has_stray_quotes(block: str, delimiter: str, width: int) -> bool:
    """Two unclosed quotes pair up, and Arrow would take the rows between them for one cell."""
    data = np.frombuffer(block.encode() + b"\n", np.uint8)
    quotes = np.flatnonzero(data == ord('"'))
    if not np.isin(data[quotes[1::2] + 1], [ord(delimiter), ord("\n"), ord('"')]).all():
        return True

    def n_inside(mark: str) -> np.typing.NDArray[np.intp]:
        before = np.searchsorted(np.flatnonzero(data == ord(mark)), quotes)
        return before[1::2] - before[:-1:2]

    n_lines = n_inside("\n")
    if n_lines.max(initial=0) < 2:
        return False
    return bool(
        ((n_lines > 1) & (abs(n_inside(delimiter) - n_lines * (width - 1)) < width - 1)).any()
    )


def _to_closing_quote(block: str, text: io.TextIOWrapper) -> str:
    """Extend a block that ends inside a quoted cell, by no more than its own size."""
    pieces, n_quotes, room = [block], 1, BLOCK_CHARACTERS
    while n_quotes % 2 and room > 0 and (line := text.readline(limits.MAX_LINE_BYTES)):
        pieces.append(line)
        n_quotes += line.count('"')
        room -= len(line)
    return "".join(pieces)


def _whole_lines(file: SourceFile, text: io.TextIOWrapper, size: int, n_lines_before: int) -> str:
    block = text.read(size)
    if len(block) < size:
        return block
    return block + next(_lines(file, text, n_lines_before, block), "")


def _lines(
    file: SourceFile, text: io.TextIOWrapper, n_lines_before: int, preceding: str = ""
) -> Iterator[str]:
    while line := text.readline(limits.MAX_LINE_BYTES):
        n_lines_before += 1
        if len(line) >= limits.MAX_LINE_BYTES:
            raise file.error(
                f"the line is over the limit of {limits.size_text(limits.MAX_LINE_BYTES)}",
                "Write one row a line.",
                "line " + str(n_lines_before + preceding.count("\n")),
            )
        yield line


@contextmanager
def _text(file: SourceFile) -> Iterator[io.TextIOWrapper]:
    try:
        with open_text(file) as text:
            yield text
    except UnicodeError as cause:
        raise file.encoding_error() from cause


def _is_unicode(file: SourceFile) -> bool:
    try:
        file.head.decode()
    except UnicodeDecodeError as cause:
        return cause.start > HEAD_BYTES - 4 or wide_encoding(file.head) is not None
    return True
