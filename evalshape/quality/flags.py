"""The flags on a benchmark's shape. All benchmarks, each with its own limits, form one batch."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pandas as pd

from evalshape.quality.expectations import Validator, above
from evalshape.quality.findings import CheckResult, Finding, some_of
from evalshape.quality.kinds import TABLE_OF_KIND
from evalshape.settings import Settings

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_COLUMN_OF_FLAG = {"saturation": "top_score", "floor": "floor_share", "ceiling": "ceiling_share"}

# Rounded, so that five scores that average exactly 0.9 are not a hair under it.
_MEASURES = """
SELECT b.benchmark, b.is_simulated, b.is_score_only, b.best_model, b.best_score, b.n_top_models,
    b.n_models, b.n_complete_models, round(b.top_score, 9) AS top_score,
    g.n_questions, g.n_floor, g.n_ceiling,
    round(g.floor_share, 9) AS floor_share, round(g.ceiling_share, 9) AS ceiling_share,
    s.fifth_model, s.fifth_score, s.p_value, s.best_sem, s.best_rise, s.rise_since, n_scored
FROM benchmarks AS b
LEFT JOIN (
    SELECT benchmark, count(*) AS n_scored
    FROM (SELECT benchmark, model FROM models UNION SELECT benchmark, model FROM reported_scores)
    GROUP BY benchmark
) USING (benchmark)
LEFT JOIN (FROM geometry WHERE pool = 'all') AS g USING (benchmark)
LEFT JOIN saturation AS s USING (benchmark)
ORDER BY b.benchmark
"""
# An open plateau ends only when the best score has clearly risen or clearly leads.
_PLATEAU_RISE_SLACK, _PLATEAU_ALPHA_SLACK = 1.25, 0.5

_EXPECTATIONS = {
    **{
        f"{kind}{part}": above(f"{kind}{part}_limit", column)
        for kind, column in _COLUMN_OF_FLAG.items()
        for part in ("", "_resolve")
    },
    **{
        f"rise{part}": above("best_rise", f"rise{part}_limit", or_equal=True)
        for part in ("", "_resolve")
    },
    **{f"lead{part}": above(f"lead{part}_limit", "p_value") for part in ("", "_resolve")},
}
_ADVICE = {
    "saturation": "The benchmark has little room left to tell strong models apart: add harder"
    " questions, or stop ranking by it.",
    "plateau": "The benchmark no longer shows progress: check whether the questions that remain"
    " can be solved, and add questions or retire it.",
    "floor": "Such questions may be too hard, broken or wrongly graded: read those in"
    " `pass_shares` with region 'floor', and drop faulty ones with `evalshape exclude`.",
    "ceiling": "Such questions raise every score and separate no models: replace those in"
    " `pass_shares` with region 'ceiling', or rank by the `separating` rule.",
}


def check_flags(
    validator: Validator, connection: DuckDBPyConnection, settings: Settings
) -> tuple[list[CheckResult], list[Finding]]:
    measures = connection.execute(_MEASURES).df().set_index("benchmark")
    limits = pd.DataFrame(
        [_limits(row, settings) for row in measures.itertuples()],
        index=measures.index,
        columns=[f"{name}_limit" for name in _EXPECTATIONS],
        dtype=float,
    )
    frame = pd.concat([measures, limits], axis="columns").rename_axis(None)
    failing = validator.failing_rows("benchmarks", frame, _EXPECTATIONS)
    for part in ("", "_resolve"):
        failing[f"plateau{part}"] = failing[f"rise{part}"] & failing[f"lead{part}"]
    results, findings = [], []
    for kind in ("saturation", "plateau", "floor", "ceiling"):
        column = _COLUMN_OF_FLAG.get(kind, "best_rise")
        limit = f"{kind}_limit" if kind in _COLUMN_OF_FLAG else "rise_limit"
        is_judged = frame[column].notna() & frame[limit].notna()
        verdicts = failing.loc[is_judged, [kind, f"{kind}_resolve"]].to_numpy().tolist()
        for row, (is_raised, is_near) in zip(frame[is_judged].itertuples(), verdicts, strict=True):
            value, threshold = float(getattr(row, column)), float(getattr(row, limit))
            findings.append(
                Finding(
                    kind,
                    _evidence(kind, row, value, threshold),
                    _ADVICE[kind],
                    row.Index,
                    is_raised=is_raised,
                    is_near=is_near,
                    value=value,
                    # The limit on a rise moves with the SEM; the setting behind it does not.
                    threshold=threshold if kind != "plateau" else None,
                )
            )
        flagged = frame.index[failing[kind]].tolist()
        counts = (int(is_judged.sum()), len(flagged))
        message = some_of(flagged, 20) or None
        table = TABLE_OF_KIND[kind]
        results.append(CheckResult("benchmarks", table, kind, not flagged, *counts, message))
    return results, findings


def _limits(row: Any, settings: Settings) -> dict[str, float]:
    """The limits that apply to a benchmark. A flag that is off, or has too few models, has none."""
    flags = settings.for_benchmark(row.Index).flags
    limits = {}
    for kind in _COLUMN_OF_FLAG:
        if kind == "saturation":
            has_pool = row.n_top_models >= 3 and row.n_scored >= flags.min_models
        else:
            has_pool = row.n_models >= flags.min_models
        if has_pool and kind not in flags.off:
            threshold = getattr(flags, kind)
            limits[f"{kind}_limit"] = threshold
            # A margin as wide as a small threshold would never let the alert resolve.
            limits[f"{kind}_resolve_limit"] = round(max(threshold - flags.margin, threshold / 2), 9)
    if "plateau" not in flags.off and pd.notna(row.best_sem) and pd.notna(row.p_value):
        limits["rise_limit"] = flags.plateau_sems * row.best_sem
        limits["rise_resolve_limit"] = limits["rise_limit"] * _PLATEAU_RISE_SLACK
        limits["lead_limit"] = flags.plateau_alpha
        limits["lead_resolve_limit"] = flags.plateau_alpha * _PLATEAU_ALPHA_SLACK
    return limits


def _evidence(kind: str, row: Any, value: float, threshold: float) -> str:
    name = f"{row.Index} (simulated)" if row.is_simulated is True else row.Index
    limit = f"threshold {100 * threshold:g}%"
    if kind == "saturation":
        scores = "reported scores" if row.is_score_only else "models"
        average = f"On {name}, the best {int(row.n_top_models)} {scores} average {value:.1%}"
        if row.n_scored > row.n_models and row.n_complete_models:
            return (
                f"{average} ({limit}), counting those with only a reported score; the best with"
                f" per-question results is {row.best_model}, with {row.best_score:.1%}."
            )
        return f"{average} ({limit}); {row.best_model} leads with {row.best_score:.1%}."
    if kind == "plateau":
        return (
            f"On {name}, the best score has risen by {100 * value:.1f} points since"
            f" {row.rise_since:%Y-%m-%d} (SEM {100 * row.best_sem:.1f}), and the paired test of"
            f" {row.best_model} ({row.best_score:.1%}) against the fifth best, {row.fifth_model}"
            f" ({row.fifth_score:.1%}), gives p = {row.p_value:.2g}."
        )
    count, who = (row.n_floor, "no model") if kind == "floor" else (row.n_ceiling, "every model")
    return (
        f"On {name}, {who} solves {int(count):,} of {int(row.n_questions):,} questions"
        f" ({value:.1%}, {limit}), in a pool of {int(row.n_models):,} models."
    )
