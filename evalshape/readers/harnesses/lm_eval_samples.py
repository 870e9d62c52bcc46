"""lm-evaluation-harness's samples files. Prompts and responses are never decoded."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from msgspec import Raw

from evalshape.readers.harnesses.lm_eval_tasks import metric_name, question_id
from evalshape.readers.harnesses.sheet import Sheet
from evalshape.readers.harnesses.sniffing import is_array
from evalshape.readers.harnesses.values import digest, finite
from evalshape.readers.source import SourceFile

HASH_SCHEME = "lm-eval"

Record = dict[str, Raw]

_NOT_METRICS = frozenset(
    {"doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics"}
    | {"doc_hash", "prompt_hash", "target_hash"}
)
_TEXT_FIELDS = (
    *("question", "Question", "problem", "prompt", "query", "input"),
    *("goal", "sentence", "ctx", "premise", "text"),
)
_NO_VALUE = Raw(b"null")
_decode = msgspec.json.Decoder().decode
_decode_fields = msgspec.json.Decoder(dict[str, Raw]).decode
# Newer versions write each log-likelihood as text.
_decode_choices = msgspec.json.Decoder(list[tuple[float, Raw]], strict=False).decode


def records(file: SourceFile) -> Iterator[tuple[str, Record]]:
    """(place, record). Up to version 0.4.2 the ".jsonl" file is one JSON array."""
    if is_array(file):
        for number, record in enumerate(file.json(list[Record]), 1):
            yield f"record {number}", record
    else:
        for number, record in file.json_lines(Record):
            yield f"line {number}", record


def first_document(file: SourceFile) -> dict[str, Any]:
    for place, record in records(file):
        document = file.decode_json(bytes(record.get("doc", _NO_VALUE)), Any, place)
        return document if isinstance(document, dict) else {}
    return {}


class SamplesReader:
    """Adds one task's samples to a sheet."""

    def __init__(self, sheet: Sheet, subject: str | None, filters: Sequence[str]) -> None:
        self._sheet, self._subject, self._filters = sheet, subject, filters
        self._n_seen: dict[str, int] = {}
        self._label_positions: dict[object, int] = {}
        self.has_unnamed_filters = False
        self.other_metrics: set[str] = set()

    @property
    def n_questions(self) -> int:
        return len(self._n_seen)

    def read(self, file: SourceFile) -> None:
        for place, record in records(file):
            try:
                self._add(record)
            except (KeyError, TypeError, ValueError, msgspec.DecodeError, RecursionError) as cause:
                problem = f"it has no {cause}" if isinstance(cause, KeyError) else str(cause)
                raise file.error(
                    f"this is not an lm-evaluation-harness sample ({problem})",
                    "Copy the file again, or remove that record.",
                    place,
                ) from cause
        if not self._n_seen:
            raise file.error("it holds no samples", "Copy the file again, or remove it.")

    def _add(self, record: Record) -> None:
        doc_id = _decode(record["doc_id"])
        if not isinstance(doc_id, int | str) or doc_id == "":
            raise TypeError("its doc_id is not a number")
        question = question_id(self._subject, doc_id)
        n_seen = self._n_seen.get(question, 0)
        self._n_seen[question] = n_seen + 1
        filter_name = _decode(record["filter"]) if "filter" in record else self._filter(n_seen)
        scores, accuracy = {}, None
        for key, raw in record.items():
            if key in _NOT_METRICS:
                continue
            value = _decode(raw)
            if isinstance(value, list) and value and all(type(v) is bool for v in value):
                value = sum(value) / len(value)  # IFEval's instructions
            if value is None or isinstance(value, int | float):
                scores[metric_name(key, filter_name)] = score = finite(value)
                if key == "acc":
                    accuracy = score
            else:
                self.other_metrics.add(key)
        content_hash, text = _identify(record)
        log_likelihoods = self._log_likelihoods(record)
        self._sheet.add(
            question,
            scores,
            content_hash=content_hash,
            log_likelihoods=log_likelihoods,
            right_choice=self._right_choice(record, log_likelihoods, accuracy),
        )
        self._sheet.describe(question, text=text, skill=self._subject)

    def _filter(self, position: int) -> str:
        """Older versions name no filter: a question comes once for each, in their order."""
        if self._filters:
            return self._filters[position % len(self._filters)]
        self.has_unnamed_filters |= position > 0
        return f"filter-{position + 1}" if position else "none"

    @staticmethod
    def _log_likelihoods(record: Record) -> list[float]:
        try:
            pairs = _decode_choices(record.get("filtered_resps", _NO_VALUE))
        except msgspec.DecodeError:
            return []
        if "acc_mutual_info" in record:  # the second half is asked without the question
            pairs = pairs[: len(pairs) // 2]
        if len(pairs) < 2 or bytes(pairs[0][1]).strip(b'"').lower() not in (b"true", b"false"):
            return []
        return [pair[0] for pair in pairs]

    def _right_choice(
        self, record: Record, log_likelihoods: list[float], accuracy: float | None
    ) -> int | None:
        """The target is a position or a choice's text; `acc` shows whether a reading is right."""
        if not log_likelihoods or accuracy not in (None, 0, 1):
            return None
        chosen = log_likelihoods.index(max(log_likelihoods))
        if accuracy == 1:
            return chosen
        if accuracy == 0 and len(log_likelihoods) == 2:
            return 1 - chosen
        target = str(_decode(record.get("target", _NO_VALUE))).strip()
        position = self._label_positions.get(target)
        if position is None and target.isdecimal() and len(target) < 5:
            position = int(target)
        if position is None or position >= len(log_likelihoods):
            choices = _continuations(record)
            position = choices.index(target) if target in choices else None
            if position is not None and target == chr(ord("A") + position):
                self._label_positions[target] = position
        return None if accuracy == 0 and position == chosen else position


def _continuations(record: Record) -> list[str]:
    requests = _decode(record.get("arguments", _NO_VALUE))
    if isinstance(requests, dict):
        requests = [list(pair.values()) for pair in requests.values() if isinstance(pair, dict)]
    return [str(pair[1]).strip() for pair in requests or () if len(pair) > 1]


def _identify(record: Record) -> tuple[str | None, str | None]:
    """The question's content hash and text."""
    try:
        fields = _decode_fields(record.get("doc", _NO_VALUE))
    except msgspec.ValidationError:
        fields = {}
    text = None
    for name in _TEXT_FIELDS:
        if name in fields and isinstance(value := _decode(fields[name]), str):
            text = value
            break
    if text and "Incorrect Answer 1" in fields:  # GPQA shuffles the choices inside the document
        return f"{HASH_SCHEME}-text:{digest(text)}", text
    if "doc_hash" in record and isinstance(stated := _decode(record["doc_hash"]), str) and stated:
        return f"{HASH_SCHEME}:{stated[:16]}", text
    if not fields:
        return None, None
    as_harness_writes = json.dumps(_decode(record["doc"]), indent=2, ensure_ascii=False)
    return f"{HASH_SCHEME}:{digest(as_harness_writes)}", text
