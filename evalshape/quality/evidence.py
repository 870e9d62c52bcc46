"""The sentence that says what a flag measured."""

from typing import Any

from evalshape.wording import counted


def evidence_of(name: str, row: Any, value: float, threshold: float) -> str:
    """`name` is a kind of flag or `headroom_share`, and `row` has the benchmark's measures."""
    benchmark = f"{row.Index} (simulated)" if row.is_simulated is True else row.Index
    limit = f"threshold {100 * threshold:g}%"
    if name.startswith("headroom") and row.is_saturated:
        return f"{benchmark} is now saturated, and that alert takes the place of this one."
    return f"On {benchmark}, {_MEASURED[name](row, value, limit)}"


def _saturation(row: Any, value: float, limit: str) -> str:
    scores = "reported scores" if row.is_score_only else "models"
    average = f"the best {int(row.n_top_models)} {scores} average {value:.1%} ({limit})"
    if row.n_scored > row.n_base_models and row.n_complete_models:
        return (
            f"{average}, counting those with only a reported score; the best with"
            f" per-question results is {row.best_model}, with {row.best_score:.1%}."
        )
    return f"{average}; {row.best_model} leads with {row.best_score:.1%}."


def _headroom(row: Any, value: float, limit: str) -> str:
    return f"{row.best_model} scores {value:.1%} ({limit})."


def _headroom_share(row: Any, value: float, limit: str) -> str:
    return (
        f"{row.best_model} scores {row.best_score:.1%}, out of the {row.solved_share:.1%} of the"
        f" questions that any of {int(row.n_base_models):,} models solves ({value:.1%} of them,"
        f" {limit})."
    )


def _plateau(row: Any, value: float, limit: str) -> str:
    return (
        f"the best score has risen by {100 * value:.1f} points since"
        f" {row.rise_since:%Y-%m-%d} (SEM {100 * row.best_sem:.1f}), and the paired test of"
        f" {row.best_model} ({row.best_score:.1%}) against the fifth best, {row.fifth_model}"
        f" ({row.fifth_score:.1%}), gives p = {row.p_value:.2g}."
    )


def _floor(row: Any, value: float, limit: str) -> str:
    text = f"no model solves {_share(row, row.n_floor, value, limit)}"
    if row.n_seen_least < row.n_models:
        least, most = int(row.n_seen_least), int(row.n_seen_most)
        seen = f"{least:,}" if least == most else f"{least:,} to {most:,}"
        text += f" Each of those questions was seen by {seen} of them."
    if row.n_sound > 0:
        text += f" That leaves out {counted(int(row.n_sound), 'question')} labelled sound."
    return text


def _ceiling(row: Any, value: float, limit: str) -> str:
    return f"every model solves {_share(row, row.n_ceiling, value, limit)}"


def _share(row: Any, count: float, value: float, limit: str) -> str:
    return (
        f"{int(count):,} of {int(row.n_counted):,} questions ({value:.1%}, {limit}), in a pool of"
        f" {int(row.n_models):,} models."
    )


_MEASURED = {
    "saturation": _saturation,
    "headroom": _headroom,
    "headroom_share": _headroom_share,
    "plateau": _plateau,
    "floor": _floor,
    "ceiling": _ceiling,
}
