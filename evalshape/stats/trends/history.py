"""How floors, ceilings and the top scores moved as dated models arrived."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalshape.errors import InputError, TooLittleData
from evalshape.rules import MIN_MODELS, TOP_MODELS, covers
from evalshape.stats.frames import Floats, aligned, as_scores, stray_questions, sums_and_counts

_NEVER = np.iinfo(np.int32).max
_CHUNK_MODELS = 64


def geometry_history(frame: pd.DataFrame, dates: Any) -> pd.DataFrame:
    """The floor, ceiling, best score, top-pool score and saturation index on each model's date.

    `frame` has a row a model and a column a question, with NaN for missing. `dates` is a Series or
    dict by model, or a list in the frame's order; a model without a date is left out. The result
    has a row for each date (`as_of`), which covers the models dated up to then.

    >>> frame = pd.DataFrame([[0, 0], [0, 0], [0, 0], [1, 0]])
    >>> dates = ["2025-01-01", "2025-01-01", "2025-01-01", "2025-06-01"]
    >>> geometry_history(frame, dates)["n_floor"].tolist()
    [2, 1]
    """
    values = as_scores(frame)
    if (is_stray := stray_questions(values)).any():
        values = values[:, ~is_stray]
    sums, n_answered = sums_and_counts(values, axis=1)
    n_asked = np.count_nonzero(sums_and_counts(values, axis=0)[1])
    models = pd.DataFrame(
        {
            "date": _as_days(aligned(dates, frame.index, "dates", "model")),
            "score": sums / np.maximum(n_answered, 1),
            "is_complete": covers(n_answered, n_asked),
        },
        index=frame.index,
    )
    models = in_date_order(models[n_answered > 0])
    if models.empty:
        raise TooLittleData("No model with results has a date. Give `dates` for some of them.")
    milestones = Milestones(values.shape[1])
    milestones.add(values, models.index.get_indexer(frame.index))
    return history_of(models, milestones).set_index("as_of")


def in_date_order(models: pd.DataFrame) -> pd.DataFrame:
    """The dated models, by day and then by name."""
    dated = models[models["date"].notna()]
    if dated.empty:
        return dated
    days = pd.to_datetime(dated["date"], cache=False).to_numpy().astype("datetime64[D]")
    order = np.lexsort((np.array([*map(str, dated.index.tolist())], dtype=str), days))
    return dated.assign(date=days).iloc[order]


class Milestones:
    """For each question, the first models to see, solve and fail it, as positions in date order.

    A question is on the floor from the third model that saw it until the first that solved it, so
    these few positions give the floor and the ceiling on every date.
    """

    def __init__(self, n_questions: int) -> None:
        self.seen = np.full((MIN_MODELS, n_questions), _NEVER, np.int32)
        self.solved = np.full(n_questions, _NEVER, np.int32)
        self.failed = np.full(n_questions, _NEVER, np.int32)

    def add(self, scores: Floats, positions: NDArray[np.intp]) -> None:
        """Take in some models' rows, in any order. A position of −1 leaves the row out."""
        rows = np.argsort(positions)[np.count_nonzero(positions < 0) :]
        for start in range(0, len(rows), _CHUNK_MODELS):
            chunk = rows[start : start + _CHUNK_MODELS]
            at = positions[chunk].astype(np.int32)[:, None]
            # Most questions have all their milestones early on, and are not looked at again.
            latest = np.maximum(self.seen[-1], np.maximum(self.solved, self.failed))
            columns = np.flatnonzero(latest > at[0])
            block = scores[np.ix_(chunk, columns)]
            for firsts, is_event in ((self.solved, block > 0), (self.failed, block < 1)):
                earliest = np.where(is_event, at, _NEVER).min(axis=0)
                firsts[columns] = np.minimum(firsts[columns], earliest)
            is_thin = self.seen[-1, columns] > at[0]
            sightings = np.where(np.isnan(block[:, is_thin]), _NEVER, at)
            merged = np.vstack([self.seen[:, columns[is_thin]], sightings])
            self.seen[:, columns[is_thin]] = np.sort(merged, axis=0)[:MIN_MODELS]


def history_of(
    models: pd.DataFrame, milestones: Milestones | None, n_questions: float = np.nan
) -> pd.DataFrame:
    """`models` is in date order, with `date`, `score` and `is_complete`.

    From scores alone there are no `milestones`, and `n_questions` is whatever the files state.
    """
    days = models["date"].to_numpy()
    last_of_day = np.flatnonzero(np.append(days[1:] != days[:-1], True))

    def count(positions: NDArray[np.int32]) -> NDArray[np.intp]:
        return np.searchsorted(np.sort(positions), last_of_day, side="right")

    history: dict[str, Any] = {"as_of": days[last_of_day], "n_models": last_of_day + 1}
    if milestones:
        third = milestones.seen[-1]
        n_seen, n_judged = count(milestones.seen[0]), count(third)
        n_floor = n_judged - count(np.maximum(third, milestones.solved))
        n_ceiling = n_judged - count(np.maximum(third, milestones.failed))
        whole = np.where(n_judged > 0, n_seen, np.nan)
        history |= {
            "n_questions": n_seen,
            "n_floor": n_floor,
            "n_ceiling": n_ceiling,
            "n_thin": n_seen - n_judged,
            "floor_share": n_floor / whole,
            "ceiling_share": n_ceiling / whole,
        }
    top = top_pools(models).iloc[last_of_day].reset_index(drop=True)
    index = saturation_index(
        top["best_score"].to_numpy(),
        top.pop("fifth_score").to_numpy(),
        history.get("n_questions", n_questions),
    )
    return pd.concat([pd.DataFrame(history), top.assign(saturation_index=index)], axis="columns")


def first_solves(
    models: pd.DataFrame, milestones: Milestones, questions: Iterable[Any]
) -> pd.DataFrame:
    is_solved = milestones.solved != _NEVER
    solvers, days = milestones.solved[is_solved], models["date"].to_numpy()
    return pd.DataFrame(
        {
            "question": pd.Index(questions)[is_solved],
            "model": models.index[solvers],
            "date": days[solvers],
            "n_earlier_models": np.searchsorted(days, days[solvers]),
        }
    )


def saturation_index(best: Any, fifth: Any, n_questions: Any) -> Any:
    """exp(−((s₁ − s₅)/SE)²), with SE² = (s₁(1 − s₁) + s₅(1 − s₅)) / √n.

    From Akhtar et al., arXiv:2602.16763. Equal scores give 1 even where SE is 0.
    """
    variance = (best * (1 - best) + fifth * (1 - fifth)) / np.sqrt(n_questions)
    return np.exp(-((best - fifth) ** 2) / np.maximum(variance, 1e-300))


def top_pools(models: pd.DataFrame) -> pd.DataFrame:
    """The top pool after each model's arrival. Ties go to the first name.

    Where `models` has a `base_model`, each counts once, by its best variant.
    """
    names = models.index.tolist()
    bases = models["base_model"].tolist() if "base_model" in models else names
    top: list[tuple[float, str, int]] = []
    pools, since = [(None, np.nan, 0, np.nan, np.nan)], [0]
    arrivals = zip(models["score"].tolist(), models["is_complete"].tolist(), strict=True)
    for position, (score, is_complete) in enumerate(arrivals):
        entry = (-round(score, 12), str(names[position]), position)
        if is_complete and (len(top) < TOP_MODELS or entry < top[-1]):
            best_variants = {bases[each[2]]: each for each in sorted([*top, entry], reverse=True)}
            top = sorted(best_variants.values())[:TOP_MODELS]
            scores = [-each[0] for each in top]
            fifth = scores[-1] if len(top) == TOP_MODELS else np.nan
            pools.append((names[top[0][2]], scores[0], len(top), sum(scores) / len(top), fifth))
            since.append(position)
    current = np.searchsorted(since, np.arange(len(names)), side="right") - 1
    best_models, *numbers = zip(*pools, strict=True)
    keys = ("best_score", "n_top_models", "top_score", "fifth_score")
    return pd.DataFrame(
        {"best_model": pd.Series(best_models, dtype=object).take(current).reset_index(drop=True)}
        | {key: np.array(values)[current] for key, values in zip(keys, numbers, strict=True)}
    )


def _as_days(dates: pd.Series) -> NDArray[np.datetime64]:
    for model, given in dates.dropna().items():
        # pandas would take a number, such as a year, for nanoseconds after 1970.
        if not isinstance(given, str | date | np.datetime64):
            raise InputError(f"The date of model {model!r} is {given!r}. Write it as 2025-01-31.")
    parsed = pd.to_datetime(dates, format="ISO8601", utc=True, errors="coerce")
    for model, given in dates[parsed.isna() & dates.notna()].items():
        raise InputError(f"The date of model {model!r} is {given!r}. Write it as 2025-01-31.")
    days: NDArray[np.datetime64] = parsed.dt.tz_localize(None).to_numpy().astype("datetime64[D]")
    return days
