"""Scores under rules that weigh questions differently."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from evalshape.errors import InputError, TooLittleData, unknown_name
from evalshape.stats.comparing.clusters import Clusters
from evalshape.stats.comparing.scores import joined, ranks
from evalshape.stats.frames import (
    Floats,
    aligned,
    as_scores,
    has_missing,
    is_complete,
    narrowed_blocks,
)
from evalshape.stats.shape.geometry import regions_of

RULES = ("equal", "balanced", "separating", "target")


def weighted_scores(
    frame: pd.DataFrame,
    *,
    rule: str | None = None,
    weights: Any = None,
    skills: Any = None,
    mix: Mapping[Hashable, float] | None = None,
    clusters: Any = None,
) -> pd.DataFrame:
    """By model: `score`, `sem`, `effective_size`, `rank` and `rank_shift` under a weighting rule.

    `equal` (the default) weighs questions alike, `balanced` weighs regions alike, and `separating`
    weighs a question by the variance of its scores. `target` takes `weights` by question, or a
    `mix` of shares by skill with each question's `skills`; giving either chooses that rule.
    `sem` is summed by cluster where there are `clusters`.
    """
    values = as_scores(frame)
    chosen = question_weights(values, frame.columns, rule, weights, skills, mix)
    both = np.column_stack([np.ones(len(chosen)), chosen])
    errors = weighted_errors(values, both, Clusters.of(clusters, frame.columns))
    return rule_table(errors, 1, pd.Series(is_complete(values), index=frame.index))


def question_weights(
    values: Floats, questions: pd.Index, rule: str | None, weights: Any, skills: Any, mix: Any
) -> Floats:
    has_target = weights is not None or mix is not None
    rule = rule or ("target" if has_target else "equal")
    if rule not in RULES:
        raise unknown_name("rule", rule, RULES)
    if rule != "target":
        if has_target:
            raise InputError(f"`weights` and `mix` belong to the rule 'target', not {rule!r}.")
        return usable(pool_weights([values])[rule], rule)
    if (weights is None) == (mix is None) or (mix is not None and skills is None):
        raise InputError("The rule 'target' needs either `weights`, or a `mix` with `skills`.")
    if mix is not None:
        return mix_weights(mix, aligned(skills, questions, "skills"))
    if isinstance(weights, Mapping | pd.Series):
        known = set(questions)
        if unmatched := [question for question, _ in weights.items() if question not in known]:
            raise InputError(
                f"`weights` names {len(unmatched):,} question(s) that the frame lacks, such as"
                f" {unmatched[0]!r}. Use the frame's column labels, or leave those out."
            )
    return target_weights(aligned(weights, questions, "weights"))


def pool_weights(blocks: Iterable[Floats]) -> dict[str, Floats]:
    """The weights that follow from the outcomes of a pool, given in blocks of models."""
    totals: Any = None
    for values in blocks:
        totals = np.zeros((3, values.shape[1])) if totals is None else totals
        for _, seen, scores in narrowed_blocks(values):
            block = scores.astype(np.float64)
            counts = np.full(block.shape[1], float(len(block)))
            if has_missing(block):
                counts -= np.isnan(block).sum(axis=0)
                np.fmax(block, 0, out=block)
            totals[:, seen] += np.array(
                [counts, block.sum(axis=0), np.einsum("ij,ij->j", block, block)]
            )
    counts, (shares, mean_squares) = totals[0], totals[1:] / np.maximum(totals[0], 1)
    regions = np.where(counts > 0, regions_of(shares, counts), "")
    _, region, sizes = np.unique(regions, return_inverse=True, return_counts=True)
    variance = mean_squares - shares**2
    return {
        "equal": np.ones(len(counts)),
        "balanced": 1 / sizes[region],
        "separating": np.where(variance > 1e-13, variance, 0),
    }


def usable(weights: Floats, rule: str) -> Floats:
    if not weights.any():
        raise TooLittleData(
            f"The rule {rule!r} gives every question a weight of zero, as no two models differ on"
            " any. Choose another rule, or add models."
        )
    return weights


def target_weights(weights: pd.Series) -> Floats:
    """The user's weights by question, checked."""
    if weights.isna().any():
        raise InputError(
            f"{weights.isna().sum():,} of {len(weights):,} questions have no weight, such as"
            f" {weights.index[weights.isna()].tolist()[0]!r}. Give each a weight; 0 leaves it out."
        )
    return _checked(weights, "question")


def mix_weights(mix: Mapping[Any, float], skills: pd.Series) -> Floats:
    """Each skill's share, spread evenly over its questions. Skills outside the mix get none."""
    sizes = skills.value_counts()
    shares = pd.Series(dict(mix), dtype=object)
    for skill in shares.index:
        if skill not in sizes.index:
            raise unknown_name("skill", skill, sorted(sizes.index, key=str))
    each = pd.Series(_checked(shares, "skill"), index=shares.index) / sizes
    weights: Floats = each.reindex(skills.to_numpy()).fillna(0).to_numpy(np.float64)
    return weights


def weighted_errors(
    values: Floats, weights: Floats, clusters: Clusters | None
) -> dict[str, Floats]:
    """Models × rules, from `weights` of questions × rules."""
    squared = weights**2
    with np.errstate(divide="ignore", invalid="ignore"):
        return joined(
            [
                _block_errors(
                    block, weights[seen], squared[seen], clusters and clusters.among(seen)
                )
                for _, seen, block in narrowed_blocks(values)
            ]
        )


def rule_table(errors: Mapping[str, Floats], rule: int, is_ranked: pd.Series) -> pd.DataFrame:
    """One rule's column of `weighted_errors`, whose first column is the equal rule."""
    equal, rank = (ranks(errors["score"][:, column], is_ranked) for column in (0, rule))
    columns = {name: errors[name][:, rule] for name in errors}
    return pd.DataFrame(columns | {"rank": rank, "rank_shift": equal - rank}, is_ranked.index)


def _checked(given: pd.Series, kind: str) -> Floats:
    weights: Floats = pd.to_numeric(given, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    is_bad = ~(np.isfinite(weights) & (weights >= 0))
    if is_bad.any():
        name, weight = given.index[is_bad].tolist()[0], given[is_bad].tolist()[0]
        problem = "negative" if weights[is_bad][0] < 0 else "not a finite number"
        raise InputError(f"The weight of {kind} {name!r} is {problem}: {weight!r}. Use 0 or more.")
    if not weights.any():
        raise InputError(f"All weights are zero. Give at least one {kind} a weight above zero.")
    scaled: Floats = weights / weights.max()
    return scaled


def _block_errors(
    scores: Floats, weights: Floats, squared: Floats, clusters: Clusters | None
) -> dict[str, Floats]:
    block = scores.astype(np.float64, order="C")
    is_known = np.ones((1, block.shape[1]))
    if has_missing(scores):
        is_known = (~np.isnan(block)).astype(np.float64)
        np.fmax(block, 0, out=block)
    n = is_known.sum(axis=1, keepdims=True)
    total, total_squared = is_known @ weights, is_known @ squared
    score = (block @ weights / total).clip(0, 1)
    size = np.broadcast_to(total**2 / total_squared, score.shape)
    squares = (block * block) @ squared - 2 * score * (block @ squared) + score**2 * total_squared
    squares[squares < 1e-14 * total_squared] = 0
    plain = np.where(size > 1 + 1e-9, np.sqrt(squares * n / (n - 1)) / total, np.nan)
    sem = plain.copy()
    if clusters is not None:
        n_clusters = np.count_nonzero(clusters.sums(is_known), axis=1)
        for rule, weight in enumerate(weights.T):
            masses = clusters.sums(is_known * weight)
            weighted = block if (weight == 1).all() else block * weight
            residuals = clusters.sums(weighted) - score[:, [rule]] * masses
            variance = np.vecdot(residuals, residuals) * n_clusters / (n_clusters - 1)
            is_spread = np.count_nonzero(masses, axis=1) > 1
            sem[:, rule] = np.where(is_spread, np.sqrt(variance) / total[:, rule], plain[:, rule])
    return {"score": score, "sem": sem, "unclustered_sem": plain, "effective_size": size}
