"""The data files of SWE-bench's leaderboard site."""

from __future__ import annotations

import re

import msgspec

from evalshape.readers.base import Dump, Unit
from evalshape.readers.harnesses.shared.gradebook import Gradebook
from evalshape.readers.harnesses.shared.sniffing import has_keys, is_array, mentions
from evalshape.readers.harnesses.shared.submissions import folder_date
from evalshape.readers.harnesses.shared.values import finite, half_last_digit, moment
from evalshape.readers.harnesses.swebench.names import BOARD_SIZES, board_benchmark
from evalshape.readers.harnesses.swebench.reader import METRIC, Detail, InstanceId, add_details
from evalshape.readers.options import ReadOptions
from evalshape.readers.source import SourceFile
from evalshape.readers.tags import Tags, without_nulls
from evalshape.readers.wording import listing

_DETAILS_BY_MODEL = re.compile(
    rb'\s*\{\s*"[^"]+"\s*:\s*\{\s*"[^"]+__[^"]+"\s*:\s*\{[^{}]*"resolved"'
)


class Entry(msgspec.Struct):
    name: str = ""
    folder: str | None = None
    resolved: float | str | None = None
    date: str | None = None
    cost: float | str | None = None
    instance_cost: float | str | None = None
    per_instance_details: dict[InstanceId, Detail] | None = None
    reasoning_effort: str | None = None
    agent_version: str | float | None = msgspec.field(default=None, name="mini-swe-agent_version")

    def tags(self) -> Tags:
        tags = Tags()
        settings = {"reasoning_effort": self.reasoning_effort, "agent_version": self.agent_version}
        tags.record(without_nulls(settings))
        return tags


class Board(msgspec.Struct):
    name: str
    results: list[Entry]


class Site(msgspec.Struct):
    leaderboards: list[Board]


class SwebenchLeaderboardReader:
    name = "swebench-leaderboard"

    def claim(self, file: SourceFile) -> Unit | None:
        if _DETAILS_BY_MODEL.match(file.text_head):
            return Unit(file, identity=file.folder.name)
        is_site = has_keys(file, "leaderboards") or has_keys(file, "name", "results")
        has_entries = mentions(file, "folder") or mentions(file, "per_instance_details")
        return Unit(file) if is_site and has_entries and mentions(file, METRIC) else None

    def read(self, unit: Unit, options: ReadOptions) -> Dump:
        file, book = unit.file, Gradebook(options)
        if _DETAILS_BY_MODEL.match(file.text_head):
            benchmark = book.guess_benchmark(file.folder.name, "the folder")
            for model, details in file.json(dict[InstanceId, dict[InstanceId, Detail]]).items():
                add_details(book.sheet(benchmark, model), details)
        elif is_array(file):
            _read_boards(book, file, file.json(list[Board]))
        elif has_keys(file, "leaderboards"):
            _read_boards(book, file, file.json(Site).leaderboards)
        else:
            _read_boards(book, file, [file.json(Board)])
        return book.dump()


def _number(value: float | str | None) -> float | None:
    try:
        return finite(float(value.rstrip("% ")) if isinstance(value, str) else value)
    except ValueError:
        return None


def _read_boards(book: Gradebook, file: SourceFile, boards: list[Board]) -> None:
    # The file has no time of its own, and is at least as new as its newest entry.
    dates = (moment(entry.date) for board in boards for entry in board.results)
    snapshot_at, unscored = max(filter(None, dates), default=None), []
    for board in boards:
        benchmark, seen = board_benchmark(board.name), set()
        for entry in board.results:
            model, percent = entry.folder or entry.name, _number(entry.resolved)
            if model in seen:
                model = f"{model} ({entry.name if entry.folder else entry.date})"
            place = f"board {board.name!r}, entry {model!r}"
            if not model.strip() or model in seen:
                raise file.error("the entry has no name of its own", "Give it a folder.", place)
            if percent is not None and not 0 <= percent <= 100:
                raise file.error(f"{percent} is not a percentage", "Correct the entry.", place)
            seen.add(model)
            details = entry.per_instance_details or {}
            if percent is None and not details:
                unscored.append(model)
                continue
            sheet = book.sheet(benchmark, model, entry.tags())
            sheet.run_at = moment(entry.date) or folder_date(model)
            add_details(sheet, details)
            size = BOARD_SIZES.get(benchmark)
            if percent is not None:
                sheet.state(
                    METRIC,
                    percent / 100,
                    n_questions=len(details) or None,
                    rounding=half_last_digit(percent) / 100,
                    stated_at=snapshot_at,
                )
            total, each = _number(entry.cost), _number(entry.instance_cost)
            costs = {"cost": total or (each or 0) * (size or 0), "cost_per_question": each or 0}
            sheet.numbers = {name: cost for name, cost in costs.items() if cost > 0}
    if unscored:
        book.note(f"Left out, as they have no score: {listing(dict.fromkeys(unscored))}.")
