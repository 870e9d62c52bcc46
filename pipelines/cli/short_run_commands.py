"""`predict` and `next`, which need a condensed set and a short run's results, and no home."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evalshape.errors import EvalshapeError, InputError
from evalshape.home import Home
from evalshape.pipelines.cli import options
from evalshape.pipelines.cli.options import CsvOption, JsonOption
from evalshape.pipelines.cli.output import print_frame, print_json, print_text, say
from evalshape.text import command_line
from evalshape.wording import counted

if TYPE_CHECKING:
    import pandas as pd

    from evalshape.condensed.short_run import ShortRun
    from evalshape.stats.condensing.suite_set import SuitePrediction, SuiteSet


FileArgument = Annotated[Path, typer.Argument(help="A set written by `condense --out`.")]
_Read = Callable[["SuiteSet", Path, list[Path]], "ShortRun"]


def _reader(
    benchmark: Annotated[
        str | None, typer.Option(help="The set's benchmark, as the results name it.")
    ] = None,
    metric: Annotated[
        str | None, typer.Option(help="The set's metric, as the results name it.")
    ] = None,
    model: Annotated[str | None, typer.Option(help="The name to give the model.")] = None,
    only: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="Of several models in the results, this one."),
    ] = None,
    reader: options.ReaderOption = None,
    column: options.ColumnOption = None,
    models_in: options.ModelsInOption = None,
    date_order: options.DateOrderOption = None,
    scale: options.ScaleOption = None,
    home: Annotated[
        Path | None, typer.Option(help="Read the results by this home's settings.")
    ] = None,
) -> _Read:
    from evalshape.condensed.short_run import read_short_run
    from evalshape.settings import load_settings

    reading = options.read_options(
        column, model=model, reader=reader, models_in=models_in, date_order=date_order, scale=scale
    )

    def read(suite: SuiteSet, file: Path, results: list[Path]) -> ShortRun:
        settings = load_settings(Home.locate(home)) if home else None
        names = {"benchmark": benchmark, "metric": metric, "only": only}
        run = read_short_run(suite, file, results, reading, settings=settings, **names)
        for note in run.notes:
            say(note)
        return run

    return read


@options.with_options_of(_reader)
def predict(
    read: _Read,
    file: FileArgument,
    results: Annotated[list[Path], typer.Argument(help="The short run: files or folders.")],
    as_json: JsonOption = False,
    as_csv: CsvOption = False,
) -> None:
    """Estimate full scores, with 95% intervals and likely ranks, from a short run."""
    from evalshape.condensed.condensed_file import load_condensed
    from evalshape.stats.condensing.suite_set import SuiteSet

    short = load_condensed(file)
    run = read(SuiteSet.of(short), file, results)
    if isinstance(short, SuiteSet):
        found = short.predict(run.scores)
        table, warnings = _suite_table(found), found.suite["warning"]
    else:
        table = short.predict(*run.scores.values(), probabilities=run.probabilities)
        warnings = table["warning"]
    for name, warning in warnings.dropna().items():
        say(f"Warning: {name}: {warning}")
    if table["estimate"].isna().all():
        raise EvalshapeError("No model answered enough of the set. Run the rest of its questions.")
    if not (as_json or as_csv):
        count = f"up to {short.size:,}" if short.rounds > 1 else f"{short.size:,}"
        print_text(
            f"Estimated from {count} of {short.n_questions:,} questions, and ranked among"
            f" {short.n_models:,} models.\n"
        )
        table = table.drop(columns=["warning", "is_suite"], errors="ignore").round(4)
    print_frame(table, as_json, as_csv)


@options.with_options_of(_reader)
def next_round(
    read: _Read,
    file: FileArgument,
    results: Annotated[
        list[Path] | None, typer.Argument(help="One model's rounds so far: files or folders.")
    ] = None,
    within: Annotated[
        float | None,
        typer.Option(metavar="POINTS", help="Stop once the interval is ± this many points."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(file_okay=False, help="The folder for the ids [default: the set's]."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Print a model's estimate so far, and write the ids of its next round of questions."""
    from evalshape.condensed.condensed_file import load_condensed
    from evalshape.condensed.question_ids import write_ids
    from evalshape.stats.condensing.suite_set import SuiteSet

    if within is not None and not 0 < within < 100:
        raise typer.BadParameter("Give points from 0 to 100, such as 3.", param_hint="--within")
    short = load_condensed(file)
    if isinstance(short, SuiteSet):
        raise InputError(f"{file} is a suite's set, which has no rounds. Use `evalshape predict`.")
    facts: dict[str, Any] = dict.fromkeys(("model", "estimate", "ci_low", "ci_high", "warning"))
    facts["n_answered"], answers = 0, None
    if results and not all(path.is_dir() and not any(path.iterdir()) for path in results):
        run = read(SuiteSet.of(short), file, results)
        answers = _one_model(*run.scores.values())
        found = short.predict(answers.to_frame().T, probabilities=run.probabilities)
        facts |= {"model": answers.name} | found.astype(object).iloc[0].to_dict()
    questions = short.next_questions(answers, within=within and within / 100)
    number = short.rounds_done(facts["n_answered"]) + 1
    stem = (out or file.parent) / f"{file.stem}.round{number}"
    ids = write_ids(stem, short, questions) if questions else None
    if as_json:
        facts |= {"is_done": not ids, "round": number if ids else None, "rounds": short.rounds}
        written = vars(ids) if ids else {"files": {}, "arguments": {}}
        print_json(facts | {"questions": questions} | written)
        return
    if facts["warning"]:
        say(f"Warning: {facts['model']}: {facts['warning']}")
    if answers is not None and facts["estimate"] >= 0:
        print_text(
            f"{facts['model']}: {facts['estimate']:.1%} (95% interval {facts['ci_low']:.1%} to"
            f" {facts['ci_high']:.1%}) from {facts['n_answered']:,} of {short.size:,} answers."
        )
    if ids is None:
        is_early = number <= short.rounds
        print_text(
            f"Done: {f'it is within ± {within:g} points' if is_early else 'no round is left'}."
        )
        return
    count = counted(len(questions), "question")
    print_text(f"Round {number} of {short.rounds} has {count}, in {ids.files['ids']}. Run it with:")
    for line in ids.commands:
        print_text(line)
    again = "run this command again" if results else command_line("next", [str(file), "RESULTS"])
    print_text(f"Then, with the results of all rounds so far: {again}")


def _one_model(scores: pd.DataFrame) -> pd.Series:
    if len(scores) > 1:
        raise InputError(
            f"The results are of {len(scores)} models or variants, and each has its own rounds:"
            f" {', '.join(map(repr, scores.index[:8]))}. Choose one with --only. If they are one"
            " model, run every round with the same settings, or give it one name with --model."
        )
    return scores.iloc[0].dropna()


def _suite_table(found: SuitePrediction) -> pd.DataFrame:
    """By model: the suite's row, then its benchmarks'."""
    import pandas as pd

    suite = found.suite.assign(benchmark=found.name or "suite", is_suite=True)
    parts = found.benchmarks.set_index("model").assign(is_suite=False)
    return pd.concat([suite, parts])[parts.columns].rename_axis("model").sort_index(kind="stable")
