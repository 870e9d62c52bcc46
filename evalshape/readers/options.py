"""What the user can say about how to read a file."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class ReadOptions:
    benchmark: str | None = None
    model: str | None = None
    reader: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    """`--column ROLE=NAME`: which column holds the model, question, score and so on."""
    models_in: Literal["rows", "columns"] | None = None
    date_order: Literal["day-first", "month-first"] | None = None
    scale: Literal["percent", "fraction"] | None = None
