"""The names in a file's path, without words such as `results` that name nothing."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import takewhile

from evalshape.readers.source import SourceFile
from evalshape.readers.tables.vocabulary import BENCHMARK, FAMILY

N_LEVELS = 4
_N_PEERS = 3
_FILLER = (
    r"results?|evals?|evaluations?|evaluated|outputs?|out|scores?|scored|graded|grades|judged|final"
    r"|judge?ments?|samples?|predictions?|preds|responses|generations|answers|reports?|records|data"
    r"|details|summary|metrics|per[_-](question|item|sample|instance)|jsonl?|csv|logs?|inbox|tmp"
    r"|fetched|models|latest|main|all|test|dev|val|validation|runs|experiments|evalshape-home"
    r"|run|(run|seed|trial|shard|part|batch|chunk|rank|attempt|epoch)[_-]?\d+"
    r"|(?<=[_.])20\d\d-?\d\d-?\d\d[\dT_:.-]*|^20\d\d-?\d\d-?\d\d[\dT_:.-]*|^[\da-f]{7,}$|^\d+$"
)
_AT_AN_END = re.compile(rf"^({_FILLER})([_. -]+|$)|[_. -]+({_FILLER})$", re.IGNORECASE)
_BETWEEN_NAMES = re.compile(r"(_+|--)")
_EDITION = re.compile(r"(?i)pro|plus|hard|easy|diamond|verified|lite|redux|challenge|v\d+|\d+")


def parts_of(file: SourceFile) -> list[str]:
    """The file's stem, then its folders from the nearest."""
    return [file.stem, *filter(None, reversed(file.place.split("/")[-N_LEVELS:-1]))]


def cleaned(part: str) -> str:
    while (shorter := _AT_AN_END.sub("", part)) != part:
        part = shorter
    return part.strip("_. -")


def match_for(file: SourceFile, *last_steps: str) -> str:
    """A recipe's `match` that ends in these steps, and begins with a folder that names something.

    A bare name such as results.csv would fit unlike files everywhere.
    """
    steps = list(last_steps)
    for folder in reversed(file.place.split("/")[: -len(steps)]):
        steps.insert(0, as_pattern(folder))
        if folder == "inbox" or re.search(r"[^\W\d_]{3}", cleaned(folder)):
            break
    return "/".join(steps)


def as_pattern(name: str) -> str:
    """A step of a `match` that fits this name, whatever characters it has."""
    return re.sub(r"[{}*]", "?", name)


def split_name(name: str) -> tuple[str, str]:
    """What may be a model, and what is plainly a benchmark: `mmlu_pro_gpt-4o` has both."""
    pieces = _BETWEEN_NAMES.split(name)
    for start in range(0, len(pieces), 2):
        if BENCHMARK.search(word := pieces[start].lower()) and not FAMILY.search(word):
            end = len(pieces) if FAMILY.search("".join(pieces[:start]).lower()) else start + 1
            while end < len(pieces) and _EDITION.fullmatch(pieces[end + 1]):
                end += 2
            rest = cleaned("".join(pieces[: max(0, start - 1)] + pieces[end:]))
            is_a_model = FAMILY.search(rest.lower()) or re.search(r"-\d", rest)
            return (rest, "".join(pieces[start:end])) if is_a_model else ("", name)
    return name, ""


def shared_words(name: str, other: str) -> str:
    """The words that both begin with, or else end with."""
    mine, theirs = _BETWEEN_NAMES.split(name), _BETWEEN_NAMES.split(other)
    start, end = _same_start(mine, theirs), _same_start(mine[::-1], theirs[::-1])[::-1]
    return "".join(start or end).strip("_-")


def _same_start(one: list[str], other: list[str]) -> list[str]:
    return [a for a, _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))]


def without_shared(name: str, other: str) -> tuple[str, str]:
    """The model and the benchmark in a name, given another model's name on that benchmark."""
    shared = shared_words(name, other)
    rest = without_name(name, shared) if shared else None
    is_part_of_the_model = FAMILY.search(shared.lower()) or shared.lower() in (
        "model",
        "system",
        "agent",
    )
    return (name, "") if not rest or is_part_of_the_model else (rest, shared)


def without_name(part: str, name: str) -> str | None:
    """`part` without this name, however it is punctuated. None if the name is not in it."""
    for spelling in (name, name.rpartition("/")[2]):
        words = re.findall(r"[^\W_]+", spelling[:200])
        if len("".join(words)) < 3 or words[0].casefold() not in part.casefold():
            continue
        pattern = r"(?<![^\W_])" + r"[\W_]*".join(words) + r"(?![^\W_])"
        if found := re.search(pattern, part, re.IGNORECASE):
            return cleaned(
                (part[: found.start()].rstrip("_. -") + part[found.end() :]).strip("_. -")
            )
    return None


class Peers:
    """For each file, a few others whose paths differ from its own in just one part."""

    def __init__(self, files: Iterable[SourceFile]) -> None:
        self._files = list(files)

    @cached_property
    def _alike(self) -> dict[tuple[str, ...], list[SourceFile]]:
        alike = defaultdict(list)
        for file in self._files:
            for pattern in self._patterns(file):
                alike[pattern].append(file)
        return alike

    def of(self, file: SourceFile) -> tuple[SourceFile, ...]:
        groups = (self._alike[pattern] for pattern in self._patterns(file))
        spread = (group[:: max(1, len(group) // _N_PEERS)] for group in groups)
        return tuple(peer for group in spread for peer in group if peer != file)

    @staticmethod
    def _patterns(file: SourceFile) -> list[tuple[str, ...]]:
        steps = file.place.split("/")
        # A folder for each run, named after its time, differs from one model to the next.
        steps[:-1] = [
            step if len(steps) - n > N_LEVELS or cleaned(step) else ""
            for n, step in enumerate(steps[:-1])
        ]
        levels = range(1, min(N_LEVELS, len(steps)) + 1)
        return [
            (file.suffix, *steps[:-level], "*", *steps[len(steps) - level + 1 :])
            for level in levels
        ]
