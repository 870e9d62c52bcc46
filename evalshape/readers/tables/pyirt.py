"""py-irt JSON Lines: a line is one model, with its responses by question."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from evalshape.readers.base import Dump
from evalshape.readers.options import ReadOptions
from evalshape.readers.source import SourceFile
from evalshape.readers.tables.arrays import Floats, constant, labels, recoded
from evalshape.readers.tables.cells import Cells
from evalshape.readers.tables.grid import Batch, Grid, Places
from evalshape.readers.tables.nesting import json_column
from evalshape.readers.tables.results import score_fields, success_fields, with_runs
from evalshape.readers.tables.spelling import clean_name
from evalshape.readers.wording import named_after_file

_RESULTS_PER_TABLE = 500_000


class _Subject(msgspec.Struct):
    subject_id: str | int
    responses: dict[str, Any]


class _Responses(Places):
    """A line holds many results, so the place of one names its question too."""

    def __init__(self, place: Callable[[int], str]) -> None:
        super().__init__("", list)
        self._place = place

    def __call__(self, row: int) -> str:
        return self._place(row)


def is_py_irt(file: SourceFile) -> bool:
    head = file.text_head
    first = head.partition(b"\n")[0] if head.startswith(b'{"') else head
    return b'"responses"' in first and (
        b'"subject_id"' in first or bool(re.match(rb'\s*\{\s*"responses"\s*:\s*\{', first))
    )


def read_py_irt(file: SourceFile, options: ReadOptions) -> Dump:
    dump = Dump(notes=[] if options.benchmark else [named_after_file(file.stem)])
    dump.results = with_runs(_results(file, options), dump, options)
    return dump


def _results(file: SourceFile, options: ReadOptions) -> Iterator[pa.Table]:
    group: list[tuple[str, _Subject]] = []
    n_results = 0
    for place, subject in _subjects(file):
        if not clean_name(str(subject.subject_id)):
            raise file.error("the subject_id is empty", "Name the model.", place)
        group.append((place, subject))
        n_results += len(subject.responses)
        if n_results >= _RESULTS_PER_TABLE:
            yield _table(file, options, group)
            group, n_results = [], 0
    if n_results:
        yield _table(file, options, group)


def _subjects(file: SourceFile) -> Iterator[tuple[str, _Subject]]:
    if file.text_head.lstrip().startswith(b"["):
        return ((f"record {n}", subject) for n, subject in enumerate(file.json(list[_Subject]), 1))
    return ((f"line {number}", subject) for number, subject in file.json_lines(_Subject))


def _table(file: SourceFile, options: ReadOptions, group: list[tuple[str, _Subject]]) -> pa.Table:
    questions: list[str] = []
    responses: list[Any] = []
    for _, subject in group:
        questions += subject.responses
        responses += subject.responses.values()
    owners = np.repeat(np.arange(len(group), dtype=np.int32), [len(s.responses) for _, s in group])

    def place(row: int) -> str:
        return f"{group[owners[row]][0]}, question {questions[row]!r}"

    def cells(**columns: list[Any]) -> Cells:
        batch = Batch(
            dict(enumerate(map(json_column, columns.values()))), len(questions), _Responses(place)
        )
        return Cells(Grid(file, list(columns), batch), batch, options)

    names = labels(pa.array(questions, pa.string()))
    keys = {
        "benchmark": constant(options.benchmark or file.stem, len(questions)),
        "model": recoded(owners, [clean_name(str(subject.subject_id)) for _, subject in group]),
        "question": names,
    }
    if dict not in set(map(type, responses)):
        scores: Floats = cells(responses=responses).scores([0])
        return pa.table(keys | score_fields(scores))
    counts = [r if isinstance(r, dict) else {"successes": r, "trials": 1} for r in responses]
    for row, count in enumerate(counts):
        if not {"successes", "trials"} <= count.keys():
            remedy = 'Write 0, 1 or {"successes": 3, "trials": 5}.'
            raise file.error("the response lacks successes or trials", remedy, place(row))
    both = cells(successes=[c["successes"] for c in counts], trials=[c["trials"] for c in counts])
    return pa.table(keys | success_fields(both, 0, 1))
