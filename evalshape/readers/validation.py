"""What every reader's output must meet before it is stored."""

from __future__ import annotations

import math

import pyarrow as pa
import pyarrow.compute as pc

from evalshape.readers.base import RESULT_SCHEMA, Dump
from evalshape.readers.source import SourceFile

_TYPES = {field.name: field.type for field in RESULT_SCHEMA}
_REQUIRED = ("benchmark", "model", "question", "score")
_NAMES = ("benchmark", "model", "question", "metric")
_FEW_NAMES = 500  # quicker in Python than in three calls to Arrow
_READER_REMEDY = "This is a fault in its reader; report it to the reader's author."


def conforming(table: pa.Table | pa.RecordBatch, file: SourceFile) -> pa.Table:
    """`table` with the types of RESULT_SCHEMA, where text may stay dictionary-encoded."""
    if isinstance(table, pa.RecordBatch):
        table = pa.Table.from_batches([table])
    names = table.schema.names
    if absent := [name for name in _REQUIRED if name not in names]:
        raise file.error(f"the results have no {absent[0]} column", _READER_REMEDY)
    for position, name in enumerate(names):
        if name not in _TYPES:
            raise file.error(f"the results have an unknown column {name!r}", _READER_REMEDY)
        column, wanted = table.column(position), _TYPES[name]
        kind = column.type
        if kind != wanted and not (
            pa.types.is_dictionary(kind) and kind.value_type == wanted == pa.string()
        ):
            column = column.cast(wanted)
            table = table.set_column(position, name, column)
        if name in _NAMES and any(map(_has_blank, column.chunks)):
            raise file.error(f"a result has no {name} name", f"Give every result a {name}.")
    _check_scores(table, file)
    if "n_attempts" in names and pc.any(pc.less(table["n_attempts"], 1)).as_py():
        raise file.error("a result's number of attempts is below 1", "Correct the count.")
    return table


def _has_blank(names: pa.Array) -> bool:
    if names.null_count:
        return True
    if pa.types.is_dictionary(names.type):
        return _has_blank(names.dictionary) and _has_blank(names.dictionary_decode())
    if len(names) <= _FEW_NAMES:
        return not all(map(str.strip, names.to_pylist()))
    return bool(pc.min(pc.binary_length(pc.utf8_trim_whitespace(names))).as_py() == 0)


def _check_scores(table: pa.Table, file: SourceFile) -> None:
    start = 0
    for chunk in table["score"].chunks:
        scores = (chunk.fill_null(0.0) if chunk.null_count else chunk).to_numpy()
        if len(scores) and not (scores.min() >= 0 and scores.max() <= 1):
            position = start + int(((scores >= 0) & (scores <= 1)).argmin())
            row = table.slice(position, 1).to_pylist()[0]
            raise file.error(
                f"the score {row['score']} is not between 0 and 1",
                "Correct it, or leave it empty if it is unknown.",
                f"model {row['model']!r}, question {row['question']!r}",
            )
        start += len(chunk)


def check_facts(dump: Dump, file: SourceFile, *, may_be_bare: bool) -> None:
    """Check everything but `results`, which has been consumed."""
    only_failures = any(run.lists_only_solved for run in dump.runs)
    if not (
        may_be_bare
        or only_failures
        or dump.reported_scores
        or dump.model_facts
        or dump.question_facts
    ):
        raise file.error("it holds no results", "Check that the run or export finished.")
    names = {
        "benchmark": [
            *(run.benchmark for run in dump.runs),
            *(stated.benchmark for stated in dump.reported_scores),
            *(fact.benchmark for fact in dump.question_facts),
            *(fact.benchmark for fact in dump.model_facts if fact.benchmark is not None),
        ],
        "model": [
            *(run.model for run in dump.runs),
            *(stated.model for stated in dump.reported_scores),
            *(fact.model for fact in dump.model_facts),
        ],
        "question": [fact.question for fact in dump.question_facts],
        "metric": [stated.metric for stated in dump.reported_scores],
    }
    for kind, values in names.items():
        if not all(isinstance(name, str) and name.strip() for name in values):
            raise file.error(f"an entry has no {kind} name", f"Give every entry a {kind}.")
        "".join(values).encode()  # half a surrogate pair could not be stored
    for stated in dump.reported_scores:
        place = f"model {stated.model!r} on {stated.benchmark!r}"
        if not 0 <= stated.score <= 1:
            problem = f"the stated score {stated.score} is not between 0 and 1"
            raise file.error(problem, "Correct it.", place)
        if not (0 <= stated.rounding < math.inf and 0 <= (stated.sem or 0) < math.inf):
            raise file.error("a stated error is negative or not finite", "Correct it.", place)
    for model in dump.model_facts:
        for name, value in model.numbers.items():
            if not math.isfinite(value):
                raise file.error(f"its {name} is {value}", "Correct it.", f"model {model.model!r}")
    for question in dump.question_facts:
        if question.weight is not None and not 0 <= question.weight < math.inf:
            raise file.error(
                f"its weight is {question.weight}",
                "Give a weight of 0 or more.",
                f"question {question.question!r}",
            )
