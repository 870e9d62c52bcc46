"""Telling tables from side files by their first bytes."""

from __future__ import annotations

import csv
import json
import os
import re
from typing import Any, Literal

import msgspec

from evalshape.errors import ReadError
from evalshape.readers.base import Unit
from evalshape.readers.options import ReadOptions
from evalshape.readers.source import HEAD_BYTES, SourceFile
from evalshape.readers.tables.nesting import LISTS, Record, flattened
from evalshape.readers.tables.roles import TASK, VAGUE_SCORES, candidates, key, keys
from evalshape.readers.tables.text import find_header
from evalshape.readers.tables.vocabulary import is_about_a_model

Container = Literal["delimited", "json", "parquet", "workbook"]

_CONTAINERS: dict[str, Container] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv"), "delimited"),
    **dict.fromkeys((".json", ".jsonl", ".jsonlines", ".ndjson"), "json"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "workbook"),
}
DATA_SUFFIXES = frozenset({*_CONTAINERS, ".eval"})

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
_FIRST_KEYS = re.compile(rb'"([^"\\]{1,80})"\s*:')
_LIST_OF_RECORDS = re.compile(rf'"({"|".join(LISTS)})"\s*:\s*\['.encode())
_DATE_IN_NAME = re.compile(r"20\d\d[-_.]?\d\d")


def container_of(file: SourceFile) -> Container | None:
    """By content, since exports are often misnamed. None: binary, and not a table."""
    head = file.text_head
    if head.startswith(b"PAR1"):
        return "parquet"
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return "workbook"
    named = _CONTAINERS.get(file.suffix)
    if named == "json" or re.match(rb'\s*(\[\s*)?\{\s*"', head):
        return "json"
    if named in ("parquet", "workbook") and file.suffix != ".xls":  # often tab-separated text
        return named
    return None if len(re.findall(rb"[\x00-\x08]", head[:1024])) > 32 else "delimited"


def metadata_kind(name: str) -> str | None:
    """`models` or `questions`, for a stem or sheet named so."""
    last = name.rpartition(".")[2].strip().lower()
    return last if last in ("models", "questions") else None


def is_py_irt(file: SourceFile) -> bool:
    head = file.text_head
    first = head.partition(b"\n")[0] if head.startswith(b'{"') else head
    return b'"responses"' in first and (
        b'"subject_id"' in first or bool(re.match(rb'\s*\{\s*"responses"\s*:\s*\{', first))
    )


def claim_table(file: SourceFile, options: ReadOptions, *, is_named: bool) -> Unit | str:
    """The unit, also for a data file that will turn out unreadable, or why it is a side file."""
    is_data = file.suffix in DATA_SUFFIXES or os.path.isdir(file.path)
    if not (is_named or is_data or file.suffix == ".txt"):
        return "not a data file"
    container = container_of(file)
    if container == "json" and is_py_irt(file):
        return Unit(file, identity=file.stem)
    first_row = _first_row(file, container)
    roles = set(candidates(list(first_row))) | set(options.columns)
    if not is_named:
        if not is_data and (container != "delimited" or not {"model", "score"} <= roles):
            return "not a data file"
        if reason := _side_file_reason(file, first_row, roles, options):
            return reason
    names_itself = "benchmark" in roles or (
        "question" in roles and set(TASK) & set(map(key, first_row))
    )
    is_snapshot = "question" not in roles and _DATE_IN_NAME.search(file.stem)
    return Unit(file, identity="" if names_itself and not is_snapshot else file.stem)


def _side_file_reason(
    file: SourceFile, first_row: dict[str, Any], roles: set[str], options: ReadOptions
) -> str | None:
    names = set(map(key, first_row))
    if file.suffix == ".json":
        has_values = roles & {"score", "successes"} or names & set(VAGUE_SCORES)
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
    known = {position for positions in candidates(list(row)).values() for position in positions}
    return any(
        re.fullmatch(r"\d{1,3}([.,]\d+)?%?|true|false|yes|no|pass|fail", str(value).strip().lower())
        for position, (name, value) in enumerate(row.items())
        if position not in known
        and key(name) not in _LOG_FIELDS
        and not is_about_a_model(name)
        and not isinstance(value, list | dict)
    )


def _first_row(file: SourceFile, container: Container | None) -> dict[str, Any]:
    """Column names with their first values, as far as they can be had cheaply."""
    if container == "delimited":
        lines = file.text_head.decode(errors="replace").splitlines(keepends=True)[:20]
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
        is_scored = isinstance(record, dict) and (
            "score" in candidates(list(record)) or "scores" in record
        )
        if not is_scored:
            return {}
    else:
        record = _leading_json(first)
    if record is None and len(file.head) == HEAD_BYTES:  # one record outruns the head
        return {name.decode(errors="replace"): "" for name in _FIRST_KEYS.findall(head)[:200]}
    return flattened(record) if isinstance(record, dict) else {}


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
