"""Readers turn dump files into results. The names here are all that a plug-in reader needs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from evalshape.errors import ReadError
from evalshape.readers.options import ReadOptions

if TYPE_CHECKING:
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


def __getattr__(name: str) -> Any:
    """On first use, so that a run with nothing new does not load Arrow."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "source" if name == "SourceFile" else "base"
    return getattr(import_module(f"{__name__}.{module}"), name)
