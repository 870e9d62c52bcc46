"""Telling tables from side files by their first bytes."""

from __future__ import annotations

import csv
import json
import os
import re
from dataclasses import dataclass
from itertools import islice
from typing import Any

import msgspec

from evalshape.errors import ReadError
from evalshape.readers.base import Unit
from evalshape.readers.options import ReadOptions
from evalshape.readers.source import HEAD_BYTES, SourceFile
from evalshape.readers.tables import paths, vocabulary
from evalshape.readers.tables.containers import CONTAINERS, Container, container_of
from evalshape.readers.tables.document_claims import FIRST_KEYS, results_in
from evalshape.readers.tables.documents import USUAL_PLACES
from evalshape.readers.tables.facts import metadata_kind
from evalshape.readers.tables.nesting import Record, column_names, flattened
from evalshape.readers.tables.pyirt import is_py_irt
from evalshape.readers.tables.roles import TASK, WORDED, is_amount, key, keys, meaning, role_of
from evalshape.readers.tables.surroundings import metadata_beside
from evalshape.readers.tables.text import find_header

DATA_SUFFIXES = frozenset(
    {".eval", *(suffix for suffix, kind in CONTAINERS.items() if kind not in ("yaml", "markdown"))}
)

_PAYLOADS = keys(
    "model_patch patch completion completions solution prediction predictions generation "
    "generations messages trajectory history"
)
_PROMPTS = keys("answer prompt response output target input choices content")
_LOG_FIELDS = keys("timestamp time ts level levelname event message msg role step action loss")
_SIDE_NAME = re.compile(
    r"(^|[\W_])(preds?|predictions?|traj|trajector(y|ies)|logs?|config)([\W_]|$)"
)
_SETTINGS_NAME = re.compile("config|settings")
_LIST_OF_RECORDS = re.compile(rf'"({"|".join(USUAL_PLACES)})"\s*:\s*\['.encode())
_DATE_IN_NAME = re.compile(r"20\d\d[-_.]?\d\d")


@dataclass(frozen=True)
class Claim:
    unit: Unit
    lacks_model: bool = False
    is_a_summary: bool = False
    """Such a file is read only where there are no other results, of which it may be the summary."""


def claim_table(
    file: SourceFile, options: ReadOptions, peers: paths.Peers, *, is_named: bool
) -> Claim | str:
    """Also for a data file that will turn out unreadable. For a side file, what it is."""
    is_data = file.suffix in DATA_SUFFIXES or os.path.isdir(file.path)
    if not (is_named or is_data or file.suffix in (".txt", *CONTAINERS)):
        return "not a data file"
    container = container_of(file)
    if container == "json" and is_py_irt(file):
        return Claim(Unit(file, identity=file.stem))
    first_row = _first_row(file, container)
    roles = _roles(first_row) | set(options.columns)
    is_a_page = container in ("yaml", "markdown")
    if is_named:
        reason = None
    elif is_data:
        reason = _side_file_reason(file, first_row, roles, options)
    elif is_a_page:
        reason = "text without a table of results"
    else:
        is_a_table = container == "delimited" and {"model", "score"} <= roles
        reason = None if is_a_table else "not a data file"
    kind = None
    if reason and container and (is_a_page or file.suffix == ".json"):
        kind = results_in(file, container, options, peers)
    if reason and kind is None:
        return reason
    if "model" not in roles and (container != "delimited" or "score" in roles):
        unit = _unit_without_a_model(file, options, peers)
    else:
        has_tasks = "question" in roles and set(TASK) & set(map(key, first_row))
        is_snapshot = "question" not in roles and _DATE_IN_NAME.search(file.stem)
        names_itself = ("benchmark" in roles or has_tasks) and not is_snapshot
        unit = Unit(file, identity="" if names_itself else file.stem)
    return Claim(unit, lacks_model="model" not in roles, is_a_summary=kind == "summary")


def _unit_without_a_model(file: SourceFile, options: ReadOptions, peers: paths.Peers) -> Unit:
    """Where the path may name the model, equal bytes in another place are another result."""
    if options.model:
        return Unit(file, identity=file.stem)
    parts, metadata = paths.parts_of(file), metadata_beside(file)
    is_placed = any(peer.folder != file.folder for peer in peers.of(file)) or any(
        vocabulary.model_likeness([part]) > 0 for part in parts[1:]
    )
    identity = "/".join(parts) if is_placed else file.stem
    return Unit(file, context=(metadata,) if metadata else (), identity=identity)


def _roles(row: Record) -> set[str]:
    return {
        role
        for name, value in islice(row.items(), 500)
        for role, strength in [meaning(name)]
        if strength > WORDED or (role == "score" and key(name) != "status" and _is_a_score(value))
    }


def _side_file_reason(
    file: SourceFile, first_row: dict[str, Any], roles: set[str], options: ReadOptions
) -> str | None:
    names = set(map(key, first_row))
    if file.suffix == ".json":
        has_values = roles & {"score", "successes"}
        is_table = (
            (
                "model" in roles
                and (has_values or metadata_kind(file.stem) or _has_numbers(first_row))
            )
            or ("question" in roles and "score" in roles)
            or ("question" in roles and metadata_kind(file.stem) and roles & {"skill", "cluster"})
        )
        if is_table and not (names & set(_PAYLOADS) and "score" not in roles):
            return None
        if not _SETTINGS_NAME.search(file.stem.lower()) and _is_broken_json(file):
            return None
        return "JSON that holds no results in a known format"
    if roles & {"score", "successes"} or metadata_kind(file.stem) or options.columns:
        return None
    if "model" in roles and _has_numbers(first_row):
        return None
    if names & set(_PAYLOADS):
        return "predictions or transcripts without scores"
    if "model" not in roles and names & set(_PROMPTS):
        return "questions or answers without scores"
    if "question" not in roles and len(names & set(_LOG_FIELDS)) >= 2:
        return "a log"
    if _SIDE_NAME.search(file.stem.lower()) and not _has_numbers(first_row):
        return "predictions, a log or settings"
    return None


def _has_numbers(row: dict[str, Any]) -> bool:
    """Whether a column of unknown purpose could hold scores."""
    return any(
        _is_a_score(value) and not (role_of(name) or key(name) in _LOG_FIELDS or is_amount(name))
        for name, value in row.items()
    )


def _is_a_score(value: object) -> bool:
    pattern = r"\d{1,3}([.,]\d+)?%?|true|false|yes|no|pass(ed)?|fail(ed)?|(in)?correct"
    return not isinstance(value, list | dict) and bool(
        re.fullmatch(pattern, str(value)[:40].strip().lower())
    )


def _first_row(file: SourceFile, container: Container | None) -> dict[str, Any]:
    """Column names with their first values, as far as they can be had cheaply."""
    if container == "delimited":
        opening = b"\n".join(file.text_head.split(b"\n", 20)[:20])
        lines = opening.decode(errors="replace").splitlines(keepends=True)[:20]
        try:
            header = find_header(lines)
        except csv.Error:
            return {}
        values = header.rows[0] if header and header.rows else []
        return (
            dict(zip(header.names, values + [""] * len(header.names), strict=False))
            if header
            else {}
        )
    if container == "json":
        return _first_record(file)
    if container == "parquet":
        import pyarrow.parquet as pq

        try:
            return {
                field.name: 0 if re.match("bool|u?int|float|double", str(field.type)) else ""
                for field in pq.read_schema(file.path)
            }
        except (OSError, ValueError, NotImplementedError):
            return {}
    return {}


def _first_record(file: SourceFile) -> Record:
    head = file.text_head.lstrip()
    first, _, rest = head.partition(b"\n")
    is_line = first.rstrip().endswith(b"}") and rest.lstrip().startswith(b"{")
    if head.startswith(b"["):
        record = _leading_json(head[1:])
    elif file.suffix == ".json" and not is_line:
        listed = _LIST_OF_RECORDS.search(head)
        record = _leading_json(head[listed.end() :]) if listed else None
        # Most JSON objects are not tables, so nothing short of a score will do.
        is_scored = isinstance(record, dict) and ("score" in _roles(record) or "scores" in record)
        if not is_scored:
            return {}
    else:
        record = _leading_json(first)
    if record is None and len(file.head) == HEAD_BYTES:  # one record outruns the head
        return {name.decode(errors="replace"): "" for name in FIRST_KEYS.findall(head)[:200]}
    found = dict(flattened([record])) if isinstance(record, dict) else {}
    return dict(
        zip(column_names(list(found)), (values[0] for values in found.values()), strict=True)
    )


def _leading_json(data: bytes) -> Any:
    try:
        return json.JSONDecoder().raw_decode(data.decode(errors="replace").lstrip())[0]
    except (ValueError, RecursionError):
        return None


def _is_broken_json(file: SourceFile) -> bool:
    try:
        if len(file.head) == HEAD_BYTES and _ends_as_it_begins(file):
            return False  # parsing every large trajectory on every run would be slow
        try:
            file.json(msgspec.Raw)
        except ReadError:
            return sum(1 for _ in file.json_lines(msgspec.Raw)) == 0
    except ReadError:
        return True
    return False


def _ends_as_it_begins(file: SourceFile) -> bool:
    with file.open() as stream:
        if not stream.seekable():
            return False
        stream.seek(-64, os.SEEK_END)
        return file.text_head.lstrip()[:1] + stream.read().rstrip()[-1:] in (b"{}", b"[]")
