"""The rows of a lighteval details file, in the nested layout and in the older flat ones."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from evalshape.readers.harnesses.shared.values import finite
from evalshape.readers.source import SourceFile

_NESTED_COLUMNS = (
    *("doc.id", "doc.query", "doc.choices", "doc.gold_index", "doc.specific"),
    *("metric", "model_response.logprobs", "model_response.text"),
    *("model_response.text_post_processed", "model_response.input_tokens"),
    "model_response.output_tokens",
)
_FLAT_COLUMNS = ("example", "choices", "gold_index", "gold", "predictions", "specifics", "metrics")
_METRIC_COLUMNS = ("acc", "acc_norm", "mc1", "mc2", "em", "qem", "f1")  # the earliest layout
_NUMPY_SCALAR = re.compile(r"(?:np|numpy)\.(?:float|int|bool)\w*\(([^()]*)\)|np\.(True|False)_")
_NOT_FINITE = re.compile(r"(?<=[\s(\[:,])-?(?:nan|inf)(?=[,)\]}])")
_MAX_LITERAL_CHARACTERS = 100_000
_BATCH_ROWS = 1024


@dataclass(frozen=True)
class Detail:
    id: str
    """Empty in versions that give none."""
    text: str
    choices: list[str]
    scores: dict[str, float | None]
    log_likelihoods: list[float]
    right_choice: int | None
    answer: str | None
    key: str | None
    input_tokens: int | None
    output_tokens: int | None


def details(file: SourceFile) -> Iterator[Detail]:
    for number, row in enumerate(_rows(file), 1):
        values = _literal(row.get("metric", row.get("metrics")))
        if "metric" not in row and "metrics" not in row:
            values = {name: row[name] for name in _METRIC_COLUMNS if name in row}
        document = row.get("doc", row)
        if not isinstance(values, dict) or not isinstance(document, dict):
            raise file.error(
                "its metrics are not a mapping of names to values",
                "Check that lighteval wrote this file.",
                f"row {number}",
            )
        choices = _as_list(document.get("choices"))
        golds = _as_list(document.get("gold_index"))
        response = row.get("model_response")
        if not isinstance(response, dict):
            predictions = _as_list(row.get("predictions"))
            response = {"logprobs": predictions, "text": predictions}
        extracted = _literal(document.get("specific") or row.get("specifics"))
        extracted = extracted if isinstance(extracted, dict) else {}
        texts = response.get("text_post_processed") or response.get("text") or []
        answers = extracted.get("extracted_predictions")
        keys = [choices[at] for at in golds if isinstance(at, int) and 0 <= at < len(choices)]
        keys = extracted.get("extracted_golds") or keys or _as_list(row.get("gold"))
        yield Detail(
            id=str(document.get("id") or ""),
            text=str(document.get("query") or document.get("example") or ""),
            choices=[str(choice) for choice in choices],
            scores={
                str(name): finite(value)
                for name, value in values.items()
                if value is None or isinstance(value, int | float)
            },
            log_likelihoods=_log_likelihoods(response.get("logprobs"), len(choices)),
            right_choice=golds[0] if len(golds) == 1 and isinstance(golds[0], int) else None,
            answer=_first_text(texts) if answers is None else _first_text(answers) or "",
            key=_first_text(keys),
            input_tokens=_n_tokens(response.get("input_tokens")),
            output_tokens=_n_tokens(response.get("output_tokens")),
        )


def _first_text(values: object) -> str | None:
    while isinstance(values, list | tuple) and values:
        values = values[0]
    return values if isinstance(values, str) else None


def _n_tokens(tokens: object) -> int | None:
    """Of the first sequence, where there is one for each option or sample."""
    while isinstance(tokens, list) and tokens and isinstance(tokens[0], list):
        tokens = tokens[0]
    return len(tokens) if isinstance(tokens, list) else None


def _rows(file: SourceFile) -> Iterator[dict[str, Any]]:
    import pyarrow.parquet as pq

    try:
        with file.open_seekable() as stream:
            source = pq.ParquetFile(stream)
            names = source.schema_arrow.names
            if not {"doc", "example"} & set(names):
                raise file.error(
                    "it has no doc or example column", "Check that lighteval wrote it."
                )
            wanted = _NESTED_COLUMNS if "doc" in names else (*_FLAT_COLUMNS, *_METRIC_COLUMNS)
            columns = [name for name in wanted if name.partition(".")[0] in names]
            for batch in source.iter_batches(_BATCH_ROWS, columns=columns, use_threads=False):
                yield from batch.to_pylist()
    except (pa.ArrowException, OSError, ValueError) as cause:
        raise file.error(
            f"this Parquet file is cut short or damaged ({cause})", "Copy it again."
        ) from cause


def _literal(value: object) -> object:
    """Some versions store every cell as Python source text. It is parsed, never run."""
    if not isinstance(value, str):
        return value
    if len(value) > _MAX_LITERAL_CHARACTERS:
        return None
    plain = _NUMPY_SCALAR.sub(lambda match: match[1] or match[2] or "", value)
    try:
        return ast.literal_eval(_NOT_FINITE.sub("None", plain))
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return None


def _as_list(value: object) -> list[Any]:
    parsed = _literal(value)
    if parsed is None:
        return []
    return list(parsed) if isinstance(parsed, list | tuple) else [parsed]


def _log_likelihoods(given: object, n_choices: int) -> list[float]:
    if n_choices < 2:
        return []
    firsts = [v[0] if isinstance(v, list | tuple) and v else v for v in _as_list(given)[:n_choices]]
    numbers = [number for number in map(finite, firsts) if number is not None]
    return numbers if len(numbers) == n_choices else []
