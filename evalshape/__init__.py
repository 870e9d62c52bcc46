"""See the shape of eval results. Public names load on first use, so that importing is quick."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from evalshape.errors import EvalshapeError

if TYPE_CHECKING:
    from evalshape.stats.all_pairs import compare_all as compare_all
    from evalshape.stats.all_pairs import rank_intervals as rank_intervals
    from evalshape.stats.bounds import score_bounds as score_bounds
    from evalshape.stats.condensing.backtests import backtest as backtest
    from evalshape.stats.condensing.methods import condense as condense
    from evalshape.stats.forecast import forecast_saturation as forecast_saturation
    from evalshape.stats.frontier import frontier as frontier
    from evalshape.stats.geometry import geometry as geometry
    from evalshape.stats.history import geometry_history as geometry_history
    from evalshape.stats.irt import fit_irt as fit_irt
    from evalshape.stats.paired import compare as compare
    from evalshape.stats.power import power as power
    from evalshape.stats.review import review_questions as review_questions
    from evalshape.stats.scores import scores as scores
    from evalshape.stats.scores import skill_scores as skill_scores
    from evalshape.stats.shape import shape as shape
    from evalshape.stats.variance import variance_split as variance_split
    from evalshape.stats.weighting import weighted_scores as weighted_scores
    from evalshape.warehouse.condensed_file import load_condensed as load_condensed
    from evalshape.warehouse.condensed_file import save_condensed as save_condensed
    from evalshape.warehouse.query import connect as connect

__version__ = "0.1.0"

_MODULE_OF = {
    "backtest": "evalshape.stats.condensing.backtests",
    "compare": "evalshape.stats.paired",
    "compare_all": "evalshape.stats.all_pairs",
    "condense": "evalshape.stats.condensing.methods",
    "connect": "evalshape.warehouse.query",
    "fit_irt": "evalshape.stats.irt",
    "forecast_saturation": "evalshape.stats.forecast",
    "frontier": "evalshape.stats.frontier",
    "geometry": "evalshape.stats.geometry",
    "geometry_history": "evalshape.stats.history",
    "load_condensed": "evalshape.warehouse.condensed_file",
    "power": "evalshape.stats.power",
    "rank_intervals": "evalshape.stats.all_pairs",
    "review_questions": "evalshape.stats.review",
    "save_condensed": "evalshape.warehouse.condensed_file",
    "score_bounds": "evalshape.stats.bounds",
    "scores": "evalshape.stats.scores",
    "shape": "evalshape.stats.shape",
    "skill_scores": "evalshape.stats.scores",
    "variance_split": "evalshape.stats.variance",
    "weighted_scores": "evalshape.stats.weighting",
}

__all__ = ["EvalshapeError", *_MODULE_OF]


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'evalshape' has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name]), name)


def __dir__() -> list[str]:
    return sorted(__all__)
