"""See the shape of eval results. Public names load on first use, so that importing is quick."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from evalshape.errors import EvalshapeError

if TYPE_CHECKING:
    from evalshape.warehouse.query import connect as connect

__version__ = "0.1.0"

_MODULE_OF = {
    "connect": "evalshape.warehouse.query",
}

__all__ = ["EvalshapeError", *_MODULE_OF]


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'evalshape' has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name]), name)


def __dir__() -> list[str]:
    return sorted(__all__)
