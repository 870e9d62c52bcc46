"""The little nesting that tables in JSON may have."""

from __future__ import annotations

from typing import Any

Record = dict[str, Any]

GROUPS = frozenset({"scores", "metrics", "results", "benchmarks", "metadata"})
"""Keys whose own keys count as columns of the record."""
LISTS = ("results", "rows", "records", "data", "leaderboard", "entries", "scores", "models")
"""Keys under which a document may keep its records."""


def is_nested(record: Record) -> bool:
    return any(isinstance(record.get(group), dict) for group in GROUPS)


def flattened(record: Record) -> Record:
    flat: Record = {}
    for name, value in record.items():
        if name in GROUPS and isinstance(value, dict):
            for inner, cell in value.items():
                flat[f"{name}.{inner}" if inner in record or inner in flat else inner] = cell
        else:
            flat[name] = value
    return flat


def listed_records(document: Record) -> list[Any]:
    """The records in a document, with its benchmark and model; else the document as one record."""
    shared = {
        name: document[name]
        for name in ("benchmark", "model")
        if isinstance(document.get(name), str)
    }
    for name in LISTS:
        items = document.get(name)
        if items and isinstance(items, list) and isinstance(items[0], dict):
            return [shared | item if isinstance(item, dict) else item for item in items]
    return [document]
