"""Columns that say under what conditions a row was measured. They become tags or parts of names."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from evalshape.readers.base import tags_text
from evalshape.readers.tables import evidence, roles
from evalshape.readers.tables.arrays import Codes, constant, recoded
from evalshape.readers.tables.columns import MANY_COLUMNS, Column, Columns
from evalshape.readers.tables.grid import Batch
from evalshape.readers.tables.results import pair_codes, pair_names
from evalshape.readers.tables.spelling import UNKNOWN, folded
from evalshape.readers.tags import OFF, tag_name, tag_value

Key = Sequence[Column | None]

_MAY_BE_ABOUT_THE_QUESTION = {"prompt", "step", "grader"}
_AN_INDEX = re.compile(r"[ijk]|(gen|response|output|sample|answer) (idx|index|id|no|num|number)")
_MAY_BE_A_CONDITION = {"", "amount", "tag", "model", "skill", "cluster", "split"}


@dataclass
class Tagging:
    """Gives each row the tags of its run."""

    fixed: dict[str, str] = field(default_factory=dict)
    columns: dict[str, Column] = field(default_factory=dict)
    telling: list[Column] = field(default_factory=list)
    """Those that tell rows apart. In these an empty cell is a value too."""

    def add(self, column: Column, *, is_telling: bool) -> None:
        own_name = tag_name(column.name) or roles.key(column.name)
        name = column.setting or (own_name if column.name else f"column{column.address}")
        self.columns[f"{name}.{own_name}" if name in self.columns else name] = column
        self.telling += [column] * is_telling

    def of(self, batch: Batch) -> pa.DictionaryArray | None:
        """`tags_text` for each row."""
        if not (self.fixed or self.columns):
            return None
        whole = constant(tags_text(self.fixed), batch.n_rows)
        for name, column in self.columns.items():
            cells = batch.labels(column.position)
            pairs = pair_codes(whole, cells)
            texts = [
                tags_text(json.loads(before) | self._tag(name, column, cell))
                for before, cell in pair_names(pairs, whole, cells)
            ]
            whole = recoded(pairs.indices.to_numpy(), texts)
        return whole

    def by_row(self, batch: Batch) -> list[str]:
        tags = self.of(batch)
        return [""] * batch.n_rows if tags is None else tags.dictionary_decode().to_pylist()

    def notes(self) -> list[str]:
        return [
            f"Rows differ in {column.name!r}, so each value is a variant, with the tag {name!r}."
            for name, column in self.columns.items()
            if column in self.telling
        ]

    def _tag(self, name: str, column: Column, cell: str) -> dict[str, str]:
        if folded(cell[:20]) in UNKNOWN - {"none"}:
            return {name: OFF} if column in self.telling else {}
        is_decimal = name != "revision" and re.fullmatch(r"-?\d{1,15}\.\d{1,15}", cell)
        return {name: tag_value(float(cell) if is_decimal else cell)}


def find_tags(
    columns: Columns, run: Key, question: Key, offered: Sequence[Column], fixed: dict[str, str]
) -> Tagging:
    """`run` names a model on a benchmark. `question` is empty where a row is a whole result."""
    tagging, offered = Tagging(dict(fixed)), offered[:MANY_COLUMNS]
    stated = columns.stated.get("tag", [])
    # On a leaderboard, a yes or no under a setting's name only describes the entry.
    settings = [
        c for c in offered if c.setting and c.distinct and (question or not c.verdict_words)
    ]
    unexplained = [c for c in offered if _may_be_a_condition(c) and c not in settings]
    if not (stated or settings or unexplained):
        return tagging
    runs = columns.groups(run)
    rows = columns.groups(question, runs)
    for column in (*stated, *settings):
        is_telling = share_split(columns, rows, column) > 0
        if column in stated or not question or _is_a_setting(columns, runs, rows, question, column):
            tagging.add(column, is_telling=is_telling)
    runs = columns.groups(tagging.columns.values(), runs)
    rows = columns.groups(question, runs)
    if rows.max() + 1 == columns.n_rows:
        return tagging
    for column in sorted(unexplained, key=lambda column: len(column.distinct)):
        if question:
            is_telling = _is_crossed(columns, runs, rows, column)
        else:
            is_telling = _saves_many_rows(columns, rows, column)
        if is_telling and not _only_counts_attempts(columns, runs, column):
            tagging.add(column, is_telling=True)
            runs, rows = columns.groups([column], runs), columns.groups([column], rows)
    return tagging


def _may_be_a_condition(column: Column) -> bool:
    if column.meaning.role not in _MAY_BE_A_CONDITION:
        return False
    is_harmless = bool(column.name) and tag_name(column.name) is None
    is_an_index = bool(_AN_INDEX.fullmatch(roles.words_of(column.name))) and column.is_numeric
    return not (is_harmless or is_an_index or evidence.is_counter(column) or column.is_row_number)


def share_split(columns: Columns, groups: Codes, column: Column) -> float:
    """The share of the groups whose rows differ in this column."""
    return float(np.mean(_n_values(groups, columns.groups([column], groups)) > 1))


def _n_values(groups: Codes, finer: Codes) -> np.typing.NDArray[np.intp]:
    """For each group, the number of finer groups in it."""
    return np.bincount(groups[np.unique(finer, return_index=True)[1]])


def _is_a_setting(
    columns: Columns, runs: Codes, rows: Codes, question: Key, column: Column
) -> bool:
    """A `prompt` may be a question's wording, and a `step` how far an agent got."""
    has_many_questions = rows.max() > runs.max()
    if not share_split(columns, runs, column):
        return has_many_questions or not column.is_prose
    if column.setting in _MAY_BE_ABOUT_THE_QUESTION:
        return _is_crossed(columns, runs, rows, column, is_named=True)
    return share_split(columns, columns.groups(question), column) > 0


def _is_crossed(
    columns: Columns, runs: Codes, rows: Codes, column: Column, *, is_named: bool = False
) -> bool:
    """Whether each value was tried on the same questions, unlike what merely varies by chance."""
    cells = columns.groups([column], rows)
    n_values, n_rows = _n_values(rows, cells), np.bincount(rows)
    is_split = n_values > 1
    if not is_split.any() or (not is_named and is_split.mean() <= 0.05):
        return False
    run_of = np.zeros(len(n_rows), np.int32)
    run_of[rows] = runs
    n_in_run = _n_values(runs, columns.groups([column], runs))[run_of]
    is_varied = n_in_run > 1
    is_repeated = is_varied & (n_rows > 1)
    cell_sizes = np.bincount(cells)[cells]
    is_even = np.bincount(rows, cell_sizes * n_values[rows] != n_rows[rows]) == 0
    covered = n_values[is_varied].sum() / n_in_run[is_varied].sum()
    is_regular = is_split[is_repeated].mean() >= 0.9 and is_even[is_split].mean() >= 0.8
    return bool(covered >= (0.3 if is_regular else 0.9 if is_named else 2))


def _saves_many_rows(columns: Columns, rows: Codes, column: Column) -> bool:
    """A leaderboard keeps one row for each model, unless that would lose more than a few."""
    dated = columns.groups([columns.date()], rows)
    n_saved = columns.n_groups([column], dated) - int(dated.max()) - 1
    return n_saved > columns.n_rows / 10 or share_split(columns, rows, column) > 0.5


def _only_counts_attempts(columns: Columns, runs: Codes, column: Column) -> bool:
    """True for a column that changes with the attempt and with nothing else, as a host's name."""
    attempts = columns.all("attempt")
    return (
        bool(attempts)
        and ("attempt" in columns.stated or all(attempt.is_numeric for attempt in attempts))
        and columns.n_groups([column], runs) == columns.n_groups([column, *attempts], runs)
    )
