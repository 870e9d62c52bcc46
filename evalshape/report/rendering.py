"""A payload and the files in `page/`, joined into one HTML document."""

import base64
import hashlib
import importlib.util
from functools import cache
from pathlib import Path

import jinja2
import msgspec

from evalshape.errors import EvalshapeError
from evalshape.report.payload import Payload

_PAGE = Path(__file__).with_name("page")
# They share one scope. Only `main.js` runs anything as it loads.
_SCRIPTS = (
    "text.js",
    "elements.js",
    "data.js",
    "charts.js",
    "paired.js",
    "overview.js",
    "summary.js",
    "map_chart.js",
    "map.js",
    "shape.js",
    "history.js",
    "leaderboard.js",
    "frontier.js",
    "weighting.js",
    "questions.js",
    "main.js",
)


def render(payload: Payload) -> str:
    script, library = _page_script(), _chart_library()
    return _template().render(
        overview=payload.overview,
        # No "<" is left that could close the element.
        overview_json=msgspec.json.encode(payload.overview).decode().replace("<", "\\u003c"),
        details=payload.details,
        style=_read(_PAGE / "style.css"),
        script=script,
        library=library,
        script_hashes=[_base64(hashlib.sha256(js.encode()).digest()) for js in (script, library)],
    )


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters["base64"] = _base64
    return environment.from_string(_read(_PAGE / "report.html.j2"))


def _page_script() -> str:
    sources = "\n".join(_read(_PAGE / name) for name in _SCRIPTS)
    return f'(() => {{\n"use strict";\n{sources}}})();'


def _chart_library() -> str:
    """Plotly.js with its licence header, from the installed package, which is slow to import."""
    spec = importlib.util.find_spec("plotly")
    path = (
        Path(spec.origin).parent / "package_data" / "plotly.min.js"
        if spec and spec.origin
        else None
    )
    if path is None or not path.is_file():
        raise EvalshapeError("The report needs plotly's chart library: `pip install plotly`.")
    return _read(path).replace("</script", "<\\/script").replace("<!--", "\\x3C!--")


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
