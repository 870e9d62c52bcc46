"""Readers turn dump files into results. The names here are all that a plug-in reader needs."""

from evalshape.errors import ReadError
from evalshape.readers.base import (
    RESULT_SCHEMA,
    Dump,
    ModelFact,
    QuestionFact,
    Reader,
    ReportedScore,
    Run,
    Unit,
)
from evalshape.readers.options import ReadOptions
from evalshape.readers.source import SourceFile

__all__ = [
    "RESULT_SCHEMA",
    "Dump",
    "ModelFact",
    "QuestionFact",
    "ReadError",
    "ReadOptions",
    "Reader",
    "ReportedScore",
    "Run",
    "SourceFile",
    "Unit",
]
