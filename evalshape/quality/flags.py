"""The flags on a benchmark's shape. All benchmarks, each with its own limits, form one batch."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from evalshape.quality.evidence import evidence_of
from evalshape.quality.expectations import Validator, above
from evalshape.quality.findings import CheckResult, Finding
from evalshape.quality.kinds import SHAPE_KINDS, TABLE_OF_KIND
from evalshape.rules import MIN_MODELS
from evalshape.settings import Settings
from evalshape.wording import some_of

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# Rounded, so that five scores that average exactly 0.9 are not a hair under it.
_MEASURES = """
WITH scored AS (
    SELECT benchmark, count(DISTINCT base_model) AS n_scored
    FROM (
        SELECT benchmark, base_model FROM models
        UNION ALL SELECT benchmark, base_model FROM reported_scores
    )
    GROUP BY benchmark
),
floors AS (
    SELECT benchmark, count(*) FILTER (verdict = 'sound' AND NOT is_stale) AS n_sound,
        min(n_models) AS n_seen_least, max(n_models) AS n_seen_most
    FROM pass_shares LEFT JOIN question_labels USING (benchmark, question)
    WHERE pool = 'all' AND region = 'floor' GROUP BY benchmark
)
SELECT b.benchmark, b.is_simulated, b.is_score_only, b.best_model, b.best_score, b.n_top_models,
    b.n_models, b.n_base_models, b.n_complete_models, n_scored, round(b.top_score, 9) AS top_score,
    g.n_questions - g.n_stray AS n_counted, g.n_ceiling, round(g.ceiling_share, 9) AS ceiling_share,
    coalesce(floors.n_sound, 0) AS n_sound, g.n_floor - coalesce(floors.n_sound, 0) AS n_floor,
    coalesce(n_seen_least, b.n_models) AS n_seen_least, n_seen_most,
    round(g.floor_share - coalesce(floors.n_sound, 0) / n_counted, 9) AS floor_share,
    round(b.best_score, 9) AS best, 1 - g.floor_share AS solved_share,
    round(b.best_score / nullif(solved_share, 0), 9) AS best_of_solved,
    s.fifth_model, s.fifth_score, s.p_value, s.best_sem, s.best_rise, s.rise_since
FROM benchmarks AS b
LEFT JOIN scored USING (benchmark)
LEFT JOIN floors USING (benchmark)
LEFT JOIN (FROM geometry WHERE pool = 'all') AS g USING (benchmark)
LEFT JOIN saturation AS s USING (benchmark)
ORDER BY b.benchmark
"""
# An open plateau ends only when the best score has clearly risen or clearly leads.
_PLATEAU_RISE_SLACK, _PLATEAU_ALPHA_SLACK = 1.25, 0.5

# A setting in `[flags]`, and the measure that must stay under it.
_MEASURE_OF = {
    "saturation": "top_score",
    "headroom": "best",
    "headroom_share": "best_of_solved",
    "floor": "floor_share",
    "ceiling": "ceiling_share",
}
_PARTS = ("", "_resolve")
# Each comparison, with the column that must stay above and the one that must stay below.
_COMPARISONS = {
    f"{name}{part}": (f"{name}{part}_limit", column)
    for name, column in (*_MEASURE_OF.items(), ("lead", "p_value"))
    for part in _PARTS
} | {f"rise{part}": ("best_rise", f"rise{part}_limit") for part in _PARTS}


def check_flags(
    validator: Validator,
    connection: DuckDBPyConnection,
    settings: Settings,
    saturated: Collection[str] = (),
) -> tuple[list[CheckResult], list[Finding]]:
    """`saturated` has the benchmarks whose `saturation` alert was unresolved before this run."""
    measures = connection.execute(_MEASURES).df().set_index("benchmark")
    limits = pd.DataFrame(
        [_limits(row, settings) for row in measures.itertuples()],
        index=measures.index,
        columns=[f"{name}_limit" for name in _COMPARISONS],
        dtype=float,
    )
    frame = pd.concat([measures, limits], axis="columns").rename_axis(None)
    failing = _failing(validator, frame)
    is_saturated = failing["saturation"] | failing["saturation_resolve"] & frame.index.isin(
        saturated
    )
    frame["is_saturated"] = is_saturated
    frame["is_spent"] = failing["headroom_share_resolve"] & ~failing["headroom"]
    for part in _PARTS:
        failing[f"plateau{part}"] = failing[f"rise{part}"] & failing[f"lead{part}"]
        has_little = failing[f"headroom{part}"] | failing[f"headroom_share{part}"]
        failing[f"headroom{part}"] = has_little & ~is_saturated

    results, findings = [], []
    for kind in SHAPE_KINDS:
        verdicts = failing[[kind, f"{kind}_resolve"]].to_numpy().tolist()
        judged = [
            finding
            for row, (is_raised, is_near) in zip(frame.itertuples(), verdicts, strict=True)
            if (finding := _finding(kind, row, is_raised, is_near))
        ]
        flagged = [finding.benchmark for finding in judged if finding.is_raised]
        facts = (not flagged, len(judged), len(flagged), some_of(flagged, 20) or None)
        results.append(CheckResult("benchmarks", TABLE_OF_KIND[kind], kind, *facts))
        findings += judged
    return results, findings


def _failing(validator: Validator, frame: pd.DataFrame) -> pd.DataFrame:
    """By benchmark and comparison. They are judged as one column, as each expectation is slow."""
    highs, lows = (
        frame[list(columns)].to_numpy(float, na_value=np.nan)
        for columns in zip(*_COMPARISONS.values(), strict=True)
    )
    # A rise that equals its limit is enough.
    is_rise = [name.startswith("rise") for name in _COMPARISONS]
    highs = np.where(is_rise, np.nextafter(highs, np.inf), highs)
    pairs = pd.DataFrame({"high": highs.ravel(), "low": lows.ravel()})
    failing = validator.failing_rows("benchmarks", pairs, {"limit": above("high", "low")})
    return pd.DataFrame(failing.to_numpy().reshape(highs.shape), frame.index, list(_COMPARISONS))


def _finding(kind: str, row: Any, is_raised: bool, is_near: bool) -> Finding | None:
    """None if the flag was not judged."""
    name = "headroom_share" if kind == "headroom" and row.is_spent else kind
    value = getattr(row, _MEASURE_OF.get(name, "best_rise"))
    limit = getattr(row, "rise_limit" if kind == "plateau" else f"{name}_limit")
    if pd.isna(value) or pd.isna(limit):
        return None
    return Finding(
        kind,
        evidence_of(name, row, value, limit),
        benchmark=row.Index,
        is_raised=is_raised,
        is_near=is_near,
        value=float(value),
        # The limit on a rise moves with the SEM; the setting behind it does not.
        threshold=None if kind == "plateau" else float(limit),
    )


def _limits(row: Any, settings: Settings) -> dict[str, float]:
    """The limits that apply to a benchmark. A flag that is off, or has too few models, has none."""
    flags = settings.for_benchmark(row.Index).flags
    has_leaders = row.n_top_models >= MIN_MODELS and row.n_scored >= flags.min_models
    has_pool = row.n_base_models >= flags.min_models
    is_well_tried = row.n_base_models >= flags.headroom_models and row.best >= flags.headroom_score
    applies = {
        "saturation": has_leaders,
        "headroom": has_leaders,
        "headroom_share": has_leaders and is_well_tried,
        "floor": has_pool,
        "ceiling": has_pool,
    }
    limits = {}
    for name in _MEASURE_OF:
        if applies[name] and name.removesuffix("_share") not in flags.off:
            threshold = limits[f"{name}_limit"] = getattr(flags, name)
            # A margin as wide as a small threshold would never let the alert resolve.
            limits[f"{name}_resolve_limit"] = round(max(threshold - flags.margin, threshold / 2), 9)
    if "plateau" not in flags.off and pd.notna(row.best_sem) and pd.notna(row.p_value):
        limits["rise_limit"] = flags.plateau_sems * row.best_sem
        limits["rise_resolve_limit"] = limits["rise_limit"] * _PLATEAU_RISE_SLACK
        limits["lead_limit"] = flags.plateau_alpha
        limits["lead_resolve_limit"] = flags.plateau_alpha * _PLATEAU_ALPHA_SLACK
    return limits
