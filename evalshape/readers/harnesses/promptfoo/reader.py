"""promptfoo's output. A column, one provider with one prompt, is a model."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from typing import NamedTuple

from evalshape.errors import ReadError
from evalshape.readers.base import Dump, Unit
from evalshape.readers.harnesses.promptfoo.records import (
    PROVIDER_ERROR,
    Prompt,
    Response,
    Row,
    layout,
    load,
)
from evalshape.readers.harnesses.promptfoo.settings import column_tags
from evalshape.readers.harnesses.shared.answers import answer_text, as_text, key_text
from evalshape.readers.harnesses.shared.gradebook import Gradebook
from evalshape.readers.harnesses.shared.sheet import Sheet
from evalshape.readers.harnesses.shared.values import digest, finite, labelled_id, moment
from evalshape.readers.options import ReadOptions
from evalshape.readers.source import SourceFile

_MAX_LABEL_CHARACTERS = 60
_RUNTIME_VARIABLES = ("sessionId", "sessionIds", "_conversation")


class Column(NamedTuple):
    position: int | None
    provider: str
    prompt: str


class Test(NamedTuple):
    """`testIdx` is no identity: --repeat gives each repeat its own."""

    variables: str
    description: str
    assertions: str
    """Empty where the test has none, or the export leaves them out."""

    def id(self) -> str:
        """From the test alone, so that it is the same in a rerun of a few tests."""
        if self.description:
            has_variables = self.variables != "{}"
            return (
                labelled_id(self.description, self.variables) if has_variables else self.description
            )
        return digest(self.variables + self.assertions)

    def content_hash(self) -> str:
        scheme = "promptfoo-asserted" if self.assertions else "promptfoo"
        return f"{scheme}:{digest(self.variables + self.assertions)}"


class PromptfooReader:
    name = "promptfoo"

    def claim(self, file: SourceFile) -> Unit | None:
        if layout(file) is None:
            return None
        return Unit(file, parts=_other_exports(file))

    def read(self, unit: Unit, options: ReadOptions) -> Dump:
        book, output = Gradebook(options), load(unit.file)
        summary = output.results
        if not summary.results:
            raise unit.file.error("it holds no results", "Run the eval again, or remove the file.")
        benchmark = ((output.config.description if output.config else None) or "").strip()
        benchmark = benchmark or book.guess_benchmark(unit.file.folder.name, "the folder")
        by_column = defaultdict(list)
        for number, row in enumerate(summary.results, 1):
            column = Column(row.prompt_idx, row.provider_name(), row.prompt.name())
            by_column[column].append((f"result {number}", row))
        asked = {_test(row).id() for row in summary.results}
        for column, (model, occurrence) in _model_names(list(by_column)).items():
            rows, stated = by_column[column], _stated_column(column, summary.columns())
            tags = column_tags(rows[0][1], stated, output.config, occurrence)
            sheet = book.sheet(benchmark, model, tags)
            sheet.run_at, sheet.verdict_metrics = moment(summary.timestamp), {"success"}
            for place, row in rows:
                _add(sheet, row, place)
            n_questions = len(sheet.attempts.questions())
            sheet.n_unscored = len(asked) - n_questions
            if stated:
                _state(sheet, stated, n_questions)
        if unit.parts:
            book.note("Other exports of the same run are not counted again.")
        return book.dump()


def _other_exports(file: SourceFile) -> tuple[SourceFile, ...]:
    """One run can be written in several formats at once; the richest is read."""
    poorer = {".json": ("*.jsonl", "*.csv"), ".jsonl": ("*.csv",)}.get(file.suffix, ())
    exports = [other for pattern in poorer for other in file.neighbours(pattern) if layout(other)]
    listed = b""
    if file.suffix == ".json" and any(other.stem != file.stem for other in exports):
        try:
            listed = file.read_bytes().rpartition(b'"outputPath"')[2].partition(b"]")[0]
        except ReadError:
            return ()
    return tuple(
        other
        for other in exports
        if other.stem == file.stem or any(f'{s}{other.name}"'.encode() in listed for s in '"/\\')
    )


def _variables(row: Row) -> dict[str, str]:
    given = row.test_case.vars or row.vars or {}
    return {
        name: value
        if isinstance(value, str)
        else json.dumps(value, separators=(",", ":"), ensure_ascii=False)
        for name, value in sorted(given.items())
        if name not in _RUNTIME_VARIABLES and not name.startswith("__") and value != ""
    }


def _test(row: Row) -> Test:
    case = row.test_case
    assertions = json.dumps(case.assertions, sort_keys=True) if case.assertions else ""
    return Test(json.dumps(_variables(row)), (case.description or "").strip(), assertions)


def _short(label: str) -> str:
    line = " ".join(label.split())
    if len(line) <= _MAX_LABEL_CHARACTERS:
        return line
    return f"{line[: _MAX_LABEL_CHARACTERS - 8]}… {digest(line)[:6]}"


def _model_names(columns: list[Column]) -> dict[Column, tuple[str, int]]:
    """Each with the number of earlier columns of the same provider and prompt."""
    has_prompts = len({column.prompt for column in columns}) > 1
    names, n_seen = {}, Counter[str]()
    for column in sorted(columns, key=lambda column: column.position or 0):
        name = f"{column.provider} | {_short(column.prompt)}" if has_prompts else column.provider
        n_seen[name] += 1  # one provider can be listed twice, with other settings
        n = n_seen[name]
        names[column] = (name if n == 1 else f"{name} ({n})", n - 1)
    return names


def _add(sheet: Sheet, row: Row, place: str) -> None:
    test, response = _test(row), row.response or Response()
    question, key = test.id(), key_text(row.test_case.key())
    is_error = row.failure_reason == PROVIDER_ERROR or bool(response.error)
    is_measured = not is_error and not response.cached
    usage = (response.token_usage or {}) if is_measured else {}
    named = {
        f"{name},named" if name in ("success", "score") else name: finite(value)
        for name, value in (row.named_scores or {}).items()
    }
    sheet.add(
        question,
        {"success": float(row.success), "score": finite(row.score), **named},
        content_hash=test.content_hash(),
        is_error=is_error and not row.success,
        answer=answer_text(response.output, key),
        target=key,
        error=as_text(response.error or row.error or None) if is_error else None,
        place=place,
        input_tokens=finite(usage.get("prompt")),
        output_tokens=finite(usage.get("completion")),
        cost=row.cost if is_measured else None,
        seconds=row.latency_ms / 1000 if row.latency_ms and is_measured else None,
    )
    if question not in sheet.questions:
        category = (row.test_case.metadata or {}).get("category")
        text = "\n".join(_variables(row).values()) or test.description
        sheet.describe(question, text=text, skill=category if isinstance(category, str) else None)


def _stated_column(column: Column, stated: list[Prompt]) -> Prompt | None:
    if column.position is not None:
        return stated[column.position] if 0 <= column.position < len(stated) else None
    same = [p for p in stated if (p.provider, p.name()) == (column.provider, column.prompt)]
    return same[0] if len(same) == 1 else None


def _state(sheet: Sheet, stated: Prompt, n_questions: int) -> None:
    figures = {name: finite(value) or 0 for name, value in (stated.metrics or {}).items()}
    n_rows = sum(figures.get(f"test{kind}Count", 0) for kind in ("Pass", "Fail", "Error"))
    for metric, key in (("success", "testPassCount"), ("score", "score")):
        if n_rows > 0 and key in figures:
            sheet.state(metric, figures[key] / n_rows, n_questions=n_questions)
