"""`condense`, for a benchmark or a suite."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from evalshape.errors import InputError, TooLittleData
from evalshape.pipelines.cli.options import HomeOption, JsonOption
from evalshape.pipelines.cli.output import print_json, print_text, say
from evalshape.text import command_line

if TYPE_CHECKING:
    import pandas as pd

    from evalshape.stats.condensing.condensed_set import CondensedSet
    from evalshape.stats.condensing.suite_set import SuiteSet
    from evalshape.warehouse.opened import OpenHome


_TABLES = ("benchmarks", "outcomes", "models", "questions", "choice_probabilities")
_HELD_OUT = {
    "chronological": "the newest {} models",
    "random": "{} models at random",
    "strongest": "the strongest {}, a stress test",
}


class Method(StrEnum):
    AUTO = "auto"
    RANDOM = "random"
    INFORMATION = "information"
    IRT = "irt"
    DISCO = "disco"


def condense(
    benchmark: Annotated[str | None, typer.Argument(help="Or give --suite.")] = None,
    suite: Annotated[
        str | None, typer.Option(help="Spread the questions over this suite of the settings.")
    ] = None,
    size: Annotated[
        int | None,
        typer.Option(
            min=1, help="How many questions to keep [default: 100; in a suite, 20 a benchmark]."
        ),
    ] = None,
    min_size: Annotated[
        int | None,
        typer.Option(min=1, help="With --suite: the fewest for each benchmark [default: 5]."),
    ] = None,
    rounds: Annotated[
        int, typer.Option(min=1, help="Ask in this many rounds, each chosen by `evalshape next`.")
    ] = 1,
    max_error: Annotated[
        float | None,
        typer.Option(metavar="POINTS", help="Keep the fewest whose mean error is this or less."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(dir_okay=False, help="Write the set here, and its ids for harnesses beside."),
    ] = None,
    method: Annotated[Method, typer.Option(help="How to choose and estimate.")] = Method.AUTO,
    estimator: Annotated[
        str | None,
        typer.Option(help="irt, information: gp-irt, p-irt or irt. disco: forest or neighbours."),
    ] = None,
    disagreement: Annotated[str | None, typer.Option(help="disco: pds or jsd.")] = None,
    by_subject: Annotated[
        bool, typer.Option("--by-subject", help="disco: take equally many from each subject.")
    ] = False,
    disagreement_models: Annotated[
        int | None, typer.Option(min=2, help="disco: measure disagreement on this many models.")
    ] = None,
    no_pca: Annotated[bool, typer.Option("--no-pca", help="disco: skip the PCA.")] = False,
    seed: Annotated[int, typer.Option(min=0, help="For random draws and splits.")] = 0,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Choose a few questions from which a new model's full score can be estimated."""
    from evalshape.build.opening import open_tables
    from evalshape.stats.condensing.condenser import recipe_for

    choices: dict[str, Any] = {
        "estimator": estimator,
        "disagreement": disagreement,
        "pca": not no_pca,
    }
    choices |= {"disagreement_models": disagreement_models, "rounds": rounds}
    is_plain = (method, rounds, max_error) == (Method.AUTO, 1, None)
    for is_wrong, message in (
        ((benchmark is None) == (suite is None), "Name a benchmark, or give --suite."),
        (size and max_error is not None, "Give --size or --max-error, not both."),
        (
            not 0 < (1 if max_error is None else max_error) < 100,
            "--max-error is points from 0 to 100, such as 2.",
        ),
        (suite and not is_plain, "--suite takes no --method, --rounds or --max-error."),
        (min_size and not suite, "--min-size is an option of --suite."),
        (by_subject and method != Method.DISCO, "--by-subject is an option of --method disco."),
        (rounds > 1 and max_error, "Rounds take --size. `next --within POINTS` stops them early."),
    ):
        if is_wrong:
            raise typer.BadParameter(message)
    try:
        recipe_for(method.value, None, **choices)
    except InputError as error:
        raise typer.BadParameter(str(error)) from None
    with open_tables(home, None, _TABLES) as opened:
        if benchmark is None:
            made = _of_suite(opened, str(suite), size, min_size, seed)
        else:
            limit = max_error and max_error / 100
            made = _of_benchmark(opened, benchmark, size, limit, seed, method, by_subject, choices)
    _show(made, out, as_json)


class _Made(NamedTuple):
    short: CondensedSet | SuiteSet
    facts: dict[str, Any]
    summary: list[str]
    backtest: Callable[[], pd.DataFrame]


def _of_benchmark(
    opened: OpenHome,
    name: str,
    size: int | None,
    max_mae: float | None,
    seed: int,
    method: Method,
    by_subject: bool,
    choices: dict[str, Any],
) -> _Made:
    from evalshape.condensed import from_warehouse
    from evalshape.condensed.question_ids import named_after
    from evalshape.stats.condensing.backtests import backtest_results
    from evalshape.stats.condensing.condenser import recipe_for
    from evalshape.stats.condensing.methods import condense_results
    from evalshape.warehouse.benchmark import Benchmark

    found = Benchmark.named(opened.connection, name).common
    results = from_warehouse.results_of(found, seed=seed, is_fitted=method != Method.RANDOM)
    if method == Method.DISCO:
        results = from_warehouse.with_probabilities(found, results)
    subjects = results.subjects(from_warehouse.subjects_of(found)) if by_subject else None
    recipe = recipe_for(method.value, results.choices, subjects=subjects, **choices)
    short = named_after(found, condense_results(results, recipe, size, max_mae))
    names = ("benchmark", "metric", "method", "estimator", "rounds", "notes")
    count = f"{short.size:,} of the {short.n_questions:,} questions of {name}"
    summary = f"Chose {count} by the method {short.method}, from {short.n_models:,} models."
    if short.rounds > 1:
        summary = (
            f"Planned {count} in {short.rounds} rounds, from {short.n_models:,} models. The first"
            f" round has {len(short.questions):,}."
        )
    facts = {name: getattr(short, name) for name in names}
    return _Made(short, facts, [summary], lambda: backtest_results(results, [recipe], [short.size]))


def _of_suite(
    opened: OpenHome, name: str, size: int | None, min_size: int | None, seed: int
) -> _Made:
    from evalshape.condensed.from_warehouse import results_of, suite_of
    from evalshape.condensed.question_ids import named_after
    from evalshape.stats.condensing.suites import backtest_suite, condense_suite_results

    benchmarks, weights = suite_of(opened, name)
    results = {each: results_of(found, seed=seed) for each, found in benchmarks.items()}
    suite = condense_suite_results(results, weights, size, min_size)
    sets = {each: named_after(benchmarks[each], short) for each, short in suite.sets.items()}
    suite = replace(suite, sets=sets, name=name)
    summary = [
        f"Chose {suite.size:,} of the {suite.n_questions:,} questions of the suite {name}:",
        *(
            f"  {each}: {short.size:,} of {short.n_questions:,}, from {short.n_models:,} models"
            for each, short in sets.items()
        ),
    ]
    facts = {"suite": name, "weights": suite.weights, "notes": suite.notes}
    return _Made(
        suite, facts, summary, lambda: backtest_suite(results, weights, suite.size, min_size)
    )


def _show(made: _Made, out: Path | None, as_json: bool) -> None:
    from evalshape.condensed.question_ids import id_lines

    short, notes, tests = made.short, list(made.facts["notes"]), []
    try:
        tests = made.backtest().to_dict("records")
    except TooLittleData as reason:
        notes.append(str(reason))
    files, advice = _write(short, out) if out else ({}, [])
    if not out and short.rounds > 1:
        notes.append("These are the first round's ids. Give --out FILE to be able to go on.")
    if as_json:
        names = ("n_models", "n_questions", "size", "questions")
        facts = made.facts | {name: getattr(short, name) for name in names}
        print_json(facts | {"backtests": tests, "files": files, "notes": notes})
        return
    checks = [_backtest_line(test) for test in tests if test["n_held_out_models"]]
    # Without a file, the ids are the result, and stdout holds nothing else.
    for line in (*made.summary, *checks, *notes, *advice):
        (print_text if out else say)(line)
    for line in () if out else id_lines(short):
        print_text(line)


def _backtest_line(test: dict[str, Any]) -> str:
    line = (
        f"  Holding out {_HELD_OUT[test['split']].format(test['n_held_out_models'])}:"
        f" mean error {100 * test['mae']:.2f} points (± {100 * test['mae_sem']:.2f});"
        f" {test['coverage_share']:.0%} inside intervals of ± {100 * test['half_width']:.1f}."
    )
    if "benchmark_mae" in test:
        line += f" Each benchmark: {100 * test['benchmark_mae']:.2f} points."
    return line


def _write(short: CondensedSet | SuiteSet, out: Path) -> tuple[dict[str, Path], list[str]]:
    """The files written, and how to use them."""
    from evalshape.condensed.condensed_file import save_condensed
    from evalshape.condensed.question_ids import write_ids

    save_condensed(short, out)
    ids = write_ids(out.with_name(out.stem), short)
    what, then = ("first round", "next") if short.rounds > 1 else ("questions", "predict")
    return {"set": out} | ids.files, [
        f"Wrote {out}. Run its {what} with the harness that made the benchmark's results:",
        *ids.commands,
        f"Then: {command_line(then, [str(out), 'RESULTS'])}",
    ]
