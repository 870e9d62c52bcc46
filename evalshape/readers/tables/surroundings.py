"""The model and the benchmark of a table that names none: from a file beside it, or its path."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from evalshape.errors import ReadError
from evalshape.readers.base import Unit
from evalshape.readers.doubt import Change
from evalshape.readers.source import SourceFile
from evalshape.readers.tables import evidence, paths, roles, vocabulary
from evalshape.readers.tables.columns import Column, Columns
from evalshape.readers.tables.containers import CONTAINERS, container_of, document_of, grids_in
from evalshape.readers.tables.nesting import flattened
from evalshape.readers.tables.spelling import clean_name
from evalshape.readers.tags import tag_value
from evalshape.readers.wording import named_after_file

_METADATA_NAMES = ("metadata", "meta", "run_metadata", "config", "run_config", "args", "run_info")
_OTHER_NAMES_FOR_A_BENCHMARK = roles.keys("env_id env environment task task_name")


@dataclass(frozen=True)
class Naming:
    model: str
    benchmark: str
    tags: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def metadata_beside(file: SourceFile) -> SourceFile | None:
    stems = (f"{file.stem}.meta", f"{file.stem}_metadata", *_METADATA_NAMES)
    names = (
        f"{stem}.{ending}" for stem in stems if stem != file.stem for ending in ("json", "yaml")
    )
    name = next((name for name in names if os.path.isfile(f"{file.folder}/{name}")), None)
    return file.neighbour(name) if name else None


class Surroundings:
    """`peers` differ from the file in one part of the path."""

    def __init__(self, columns: Columns, unit: Unit, peers: Sequence[SourceFile] = ()) -> None:
        self._columns, self._unit, self._peers = columns, unit, peers
        self._parts = paths.parts_of(unit.file)

    @property
    def model(self) -> str | None:
        return self._stated.get("model") or (self._in_path[0] if self._in_path else None)

    @property
    def is_benchmark_stated(self) -> bool:
        return "benchmark" in self._stated

    def naming(
        self, model: Column | None, *, has_benchmark: bool, needs_model: bool = True
    ) -> Naming:
        """For a table whose models are in this column, or, without `needs_model`, in its header."""
        options, title = self._columns.options, self._columns.grid.title
        name, notes, benchmark = options.model or "", [], title
        tags: dict[str, str] = {}
        if model and model.is_constant and title == self._unit.file.stem:
            if (rest := paths.without_name(self._parts[0], model.distinct[0])) is not None:
                benchmark = rest or self._benchmark_around(0)
        elif needs_model and not model and not name:
            if self.model is None:
                raise self._columns.missing("model")
            name, origin = self.model, "its path"
            if self._in_path and ("model" not in self._stated or not self.is_benchmark_stated):
                benchmark, tags = self._in_path[1:]
            elif not paths.cleaned(title):
                benchmark = self._benchmark_around(0)
            if "model" in self._stated:
                tags = {k: v for k, v in self._stated.items() if k not in ("model", "benchmark")}
                origin = self._unit.context[0].name
            benchmark = self._stated.get("benchmark", benchmark)
            notes.append(
                f"It names no model, so it is {name!r}, from {origin}; --model names another."
            )
        if not (has_benchmark or options.benchmark):
            notes.append(named_after_file(benchmark))
        return Naming(name, options.benchmark or benchmark, tags, notes)

    def guesses(self) -> list[Change]:
        """Recipes that take the model from the file's name or from its folder."""
        file = self._unit.file
        by_file = {"match": paths.match_for(file, "{model}" + file.name.removeprefix(file.stem))}
        by_folder = {"match": paths.match_for(file, "{model}", paths.as_pattern(file.name))}
        if not (self._columns.options.benchmark or self._columns.all("benchmark")):
            by_file["benchmark"] = self._benchmark_around(0)
            by_folder["benchmark"] = paths.cleaned(file.stem) or self._benchmark_around(1)
        return [by_file, by_folder] if paths.cleaned(file.stem) else [by_folder, by_file]

    @cached_property
    def _stated(self) -> dict[str, str]:
        """The model, the benchmark and the settings that the metadata file gives."""
        document = None
        for file in self._unit.context[:1]:
            with suppress(ReadError):
                document = document_of(file, CONTAINERS[file.suffix])
        found: dict[str, tuple[float, str]] = {}
        for path, (value,) in flattened([document]) if isinstance(document, dict) else ():
            role, strength = roles.meaning(".".join(path))
            if tag := roles.setting_of(".".join(path)):
                role, strength, value = (
                    tag,
                    roles.USUAL,
                    None if value is None else tag_value(value),
                )
            elif len(path) == 1 and roles.key(path[0]) in _OTHER_NAMES_FOR_A_BENCHMARK:
                role, strength = "benchmark", roles.WORDED + 0.1
            elif role not in ("model", "benchmark"):
                continue
            if (
                isinstance(value, str)
                and clean_name(value)
                and strength > found.get(role, (roles.WORDED,))[0]
            ):
                found[role] = strength, clean_name(value)
        return {role: value for role, (_, value) in found.items()} if "model" in found else {}

    @cached_property
    def _in_path(self) -> tuple[str, str, dict[str, str]] | None:
        """The model, the benchmark, and as a tag whatever else lies between them and the file."""
        names = [paths.split_name(paths.cleaned(part)) for part in self._parts]
        levels = [level for level, (name, _) in enumerate(names) if name]
        known = [level for level in levels if vocabulary.FAMILY.search(names[level][0].lower())]
        numbered = [level for level in levels if vocabulary.is_versioned(names[level][0])]
        twins = {level: twin for level in levels if (twin := self._twin(level))}
        if twins:
            likely = [level for level in known or numbered if level in twins]
            chosen = likely or (list(twins) if len(twins) == 1 and not known else [])
        else:
            chosen = [level for level in known if level < 3 and not self._shares_its_model(level)]
            chosen += [level for level in numbered if 0 < level == levels[0] < 3]
        if not chosen:
            return None
        level = chosen[0]
        model, benchmark = names[level]
        if level in twins and not benchmark:
            model, benchmark = paths.without_shared(model, paths.cleaned(twins[level]))
        below = [paths.cleaned(part) for part in reversed(self._parts[:level])]
        benchmark = benchmark or next((b for _, b in reversed(names[:level]) if b), "")
        others = [part for part in below if part and part != benchmark]
        if not benchmark:
            benchmark = others.pop(0) if others else self._benchmark_around(level)
        return model, benchmark, {"path": tag_value("/".join(others))} if others else {}

    def _benchmark_around(self, level: int) -> str:
        """The benchmark's name where the path up to this level gives none."""
        above = [paths.cleaned(part) for part in self._parts[level + 1 :]]
        ids = self._questions.distinct[:200] if self._questions else []
        prefixes = {each.rpartition("/")[0] for each in ids}
        prefix = prefixes.pop() if len(prefixes) == 1 else ""
        known = next((part for part in above if vocabulary.benchmark_share([part])), None)
        is_in_the_inbox = self._parts[level + 1 : level + 2] == ["inbox"]
        nearest = "" if is_in_the_inbox else next(filter(None, above[:2]), "")
        return known or prefix or nearest or (self._parts[level + 1 :] or self._parts)[0]

    @cached_property
    def _questions(self) -> Column | None:
        fits = evidence.question_fits(self._columns, None)
        return fits[0].column if fits else None

    def _peers_at(self, level: int) -> list[SourceFile]:
        return [peer for peer in self._peers if paths.parts_of(peer)[level] != self._parts[level]]

    def _twin(self, level: int) -> str | None:
        """This part of the path of a peer that has the same questions."""
        options = replace(self._columns.options, records=self._columns.grid.records)
        container = container_of(self._unit.file) or "delimited"
        for peer in self._peers_at(level):
            try:
                other = Columns(grids_in(peer, container, options)[0], options)
            except ReadError:
                continue
            if self._has_the_same_questions(other):
                return paths.parts_of(peer)[level]
        return None

    def _has_the_same_questions(self, other: Columns) -> bool:
        own = self._columns
        if self._questions is None:
            return own.names == other.names
        for column in filter(None, (self._questions, own.first("text"), own.first("target"))):
            if column.name not in other.names:
                return False
            mine, theirs = set(column.distinct), set(other[other.names.index(column.name)].distinct)
            is_a_count = column.is_numeric and own.grid.is_whole
            if len(mine & theirs) < 0.8 * (max if is_a_count else min)(len(mine), len(theirs)):
                return False
        return True

    def _shares_its_model(self, level: int) -> bool:
        """As `gpt4_plums` does with `gpt4_pears`, where the rest must be a benchmark."""
        own = paths.cleaned(self._parts[level])
        others = (paths.cleaned(paths.parts_of(peer)[level]) for peer in self._peers_at(level))
        shared = (paths.shared_words(own, other) for other in others)
        return not paths.split_name(own)[1] and any(
            vocabulary.FAMILY.search(s.lower()) for s in shared
        )
