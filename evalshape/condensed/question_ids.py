"""A condensed set's questions in the forms that harnesses take, and the files that hold them."""

from __future__ import annotations

import glob
import json
import re
import shlex
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from evalshape.atomic import replacing
from evalshape.errors import EvalshapeError
from evalshape.readers.harnesses.lm_eval.tasks import known_subject, task_name
from evalshape.stats.condensing.condensed_set import CondensedSet
from evalshape.stats.condensing.suite_set import SuiteSet

if TYPE_CHECKING:
    from evalshape.warehouse.benchmark import Benchmark

ID_FILES = {"lm_eval": ".lm-eval.json", "inspect": ".inspect.txt", "ids": ".ids.txt"}
_LM_EVAL_ID = re.compile(r"(?:(?P<subject>[^/]+)/)?(?P<doc_id>0|[1-9][0-9]*)")
_LM_EVAL_TASK = re.compile(r"[\w.+-]+")


def named_after(benchmark: Benchmark, short: CondensedSet) -> CondensedSet:
    """The set with the names that it needs to find its questions in a harness and its results."""
    recorded, skills = (benchmark.questions[name].dropna().to_dict() for name in ("task", "skill"))
    return replace(
        short,
        benchmark=benchmark.name,
        metric=benchmark.table("benchmarks")["metric"].item(),
        tasks=lm_eval_tasks(benchmark.name, short.candidates, recorded, skills),
    )


def lm_eval_tasks(
    benchmark: str,
    questions: Iterable[Hashable],
    recorded: Mapping[str, str],
    skills: Mapping[str, object],
) -> dict[str, str]:
    """The task of each subject ("" for none). Empty if the ids are not lm-eval's.

    `recorded` has the task that the logs name for a question. Without it the name is inferred.
    """
    tasks: dict[str, str] = {}
    for question in map(str, questions):
        if not (match := _LM_EVAL_ID.fullmatch(question)):
            return {}
        subject, task = match["subject"] or "", recorded.get(question, "")
        if _LM_EVAL_TASK.fullmatch(task):
            tasks[subject] = task
        elif subject not in tasks:
            tasks[subject] = task = task_name(benchmark, subject) if subject else benchmark
            if subject and skills.get(question) != subject and not known_subject(task):
                return {}
    return tasks


def lm_eval_documents(short: CondensedSet) -> dict[Hashable, tuple[str, int]]:
    """The task and document number of each question that the set may ask, if lm-eval has them."""
    tasks = short.tasks
    if tasks is None:
        tasks = lm_eval_tasks(short.benchmark, short.candidates, {}, {}) if short.benchmark else {}
    matches = ((question, _LM_EVAL_ID.fullmatch(str(question))) for question in short.candidates)
    return {
        question: (tasks[match["subject"] or ""], int(match["doc_id"]))
        for question, match in matches
        if match and (match["subject"] or "") in tasks
    }


def inspect_sample_ids(questions: Iterable[Hashable], task: str | None = None) -> str:
    """The value of Inspect's --sample-id; with `task`, for that one of a run's tasks.

    Inspect splits it on commas, trims each part, and takes a task's name and a colon off the front.
    It also matches patterns, so an id that this would change is written as one.
    """
    patterns = []
    for question in map(str, questions):
        pattern, n_changed = re.subn(r",|^\s|\s$", "?", glob.escape(question))
        pattern = pattern.replace(":", "[:]", 1) if n_changed or ":" in question else question
        patterns.append(f"{task}:{pattern}" if task else pattern)
    return ",".join(patterns)


@dataclass(frozen=True)
class IdFiles:
    files: dict[str, Path]
    arguments: dict[str, str]
    """What to add to the command line of `lm_eval` and of `inspect`, quoted for a shell."""

    @property
    def commands(self) -> list[str]:
        programs = {"lm_eval": "lm-eval", "inspect": "inspect eval"}
        return [f"  {programs[name]} ... {added}" for name, added in self.arguments.items()]


def id_lines(short: CondensedSet | SuiteSet) -> list[str]:
    """One id a line; in a suite, after its benchmark and a tab."""
    if isinstance(short, SuiteSet):
        return [f"{name}\t{each}" for name, ids in short.questions.items() for each in ids]
    return list(map(str, short.questions))


def write_ids(
    stem: Path, short: CondensedSet | SuiteSet, questions: Sequence[Hashable] | None = None
) -> IdFiles:
    """Write the set's questions, or a later round's, to `stem` with the endings in `ID_FILES`."""
    if isinstance(short, SuiteSet):
        parts = [(each, each.questions) for each in short.sets.values()]
        # After a colon, the name of an Inspect benchmark lists its task's arguments.
        patterns = [
            inspect_sample_ids(ids, name.partition(":")[0]) for name, ids in short.questions.items()
        ]
    else:
        parts = [(short, list(questions or short.questions))]
        patterns = [inspect_sample_ids(parts[0][1])]
    samples = _lm_eval_samples(parts)
    texts = {
        "lm_eval": json.dumps(samples) if samples else "",
        "inspect": ",".join(patterns),
        "ids": "\n".join(map(str, questions or id_lines(short))),
    }
    files = {kind: stem.with_name(stem.name + ending) for kind, ending in ID_FILES.items()}
    try:
        stem.parent.mkdir(parents=True, exist_ok=True)
        for kind, text in texts.items():
            if text:
                with replacing(files[kind]) as temporary:
                    temporary.write_text(f"{text}\n", encoding="utf-8")
            else:
                # One left by an earlier set of this name would list the wrong questions.
                files.pop(kind).unlink(missing_ok=True)
    except OSError as error:
        raise EvalshapeError(
            f"Cannot write the ids to {stem}.*: {error.strerror}. Name another place with --out."
        ) from None
    quoted, arguments = {kind: shlex.quote(str(path)) for kind, path in files.items()}, {}
    if samples:
        tasks = shlex.quote(",".join(samples))
        arguments["lm_eval"] = f"--tasks {tasks} --samples {quoted['lm_eval']} --log_samples"
    return IdFiles(files, arguments | {"inspect": f'--sample-id "$(cat {quoted["inspect"]})"'})


def _lm_eval_samples(
    parts: Sequence[tuple[CondensedSet, Sequence[Hashable]]],
) -> dict[str, list[int]]:
    """The value of lm-eval's --samples, for those of the sets that have its ids."""
    samples: dict[str, set[int]] = {}
    for short, questions in parts:
        documents = lm_eval_documents(short)
        for task, number in (documents[each] for each in questions if each in documents):
            samples.setdefault(task, set()).add(number)
    # lm-eval runs documents in the task's order but logs them under the ids in this one.
    return {task: sorted(numbers) for task, numbers in sorted(samples.items())}
