"""Great Expectations' Data Docs for the last run, as pages that need no network.

Its own pages load scripts, styles and a logo from the web. So its renderer writes each page, and
only the text and tables are kept.
"""

import hashlib
import re
from collections.abc import Mapping, Sequence
from html import escape
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

from evalshape.quality.expectations import quietly
from evalshape.quality.findings import CheckResult

_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title><style>
:root {{ color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }}
body {{ max-width: 70rem; margin: 2rem auto; padding: 0 1rem }}
table {{ border-collapse: collapse; margin: .5rem 0 }}
h5, h6 {{ font-size: 1.1rem; margin: 1rem 0 0 }}
td, th {{ border-top: 1px solid #8885; padding: .3rem .7rem }}
td, th {{ text-align: left; vertical-align: top }}
h1, td:nth-child(7) {{ overflow-wrap: anywhere }} strong {{ color: #d33 }}
</style></head><body><h1>{title}</h1>
{body}
</body></html>
"""
_KEPT_TAGS = {"div", "p", "br", "ul", "li", "h5", "h6", "table", "tr", "th", "td"}
_DROPPED_WITH_CONTENT = {"script", "style", "a", "button"}
_STATUS_OF_ICON = {
    "fa-check-circle": "passed",
    "fa-times": "<strong>failed</strong>",
    "fa-exclamation-triangle": "<strong>error</strong>",
}


def write_data_docs(
    folder: Path, results: Sequence[CheckResult], validations: Mapping[str, Any]
) -> None:
    """An index and a page a suite. They replace the last run's, so the folder never grows."""
    from great_expectations.render.renderer.page_renderer import ValidationResultsPageRenderer
    from great_expectations.render.view.view import DefaultJinjaSectionView

    pages, links = {}, {}
    with quietly():
        renderer, view = ValidationResultsPageRenderer(), DefaultJinjaSectionView()
        for suite, validation in validations.items():
            stripper = _Stripper()
            # It would show the traceback of one that raised; the index has the error.
            validation.results = [_legible(ran) for ran in validation.results if ran.result]
            try:
                # The first section is an overview of batch ids; the index does that job.
                for section in renderer.render(validation).sections[1:]:
                    document = {"section": section.to_json_dict(), "section_loop": {"index": 1}}
                    stripper.feed(view.render(document))
            except Exception:  # a page that it cannot draw must not stop a run
                continue
            links[suite] = _file_name(suite)
            body = '<p><a href="index.html">All checks</a></p>' + "".join(stripper.parts)
            pages[links[suite]] = _PAGE.format(title=escape(f"Suite: {suite}"), body=body)
    pages["index.html"] = _PAGE.format(title="Data Docs", body=_index(results, links))
    folder.mkdir(parents=True, exist_ok=True)
    for name, page in pages.items():
        # Every run writes them afresh, so they are not worth a flush to disk.
        (folder / ".page.tmp").write_text(page, encoding="utf-8", errors="replace")
        (folder / ".page.tmp").replace(folder / name)
    for path in folder.glob("suite-*.html"):
        if path.name not in pages:
            path.unlink()


def _legible(validated: Any) -> Any:
    """Name the failing rows, and escape their values, which the renderer takes for HTML."""
    result = validated.result
    if "partial_unexpected_index_list" in result:
        rows, values = (
            result.pop("partial_unexpected_index_list"),
            result["partial_unexpected_list"],
        )
        result.pop("partial_unexpected_counts", None)
        result["partial_unexpected_list"] = [
            escape(f"{row}: {_text(value)}" if isinstance(row, str) else _text(value))
            for row, value in zip(rows, values, strict=False)
        ]
    return validated


def _text(value: object) -> str:
    return " and ".join(map(str, value)) if isinstance(value, tuple) else str(value)


def _file_name(suite: str) -> str:
    plain = re.sub(r"[^a-z0-9_]+", "-", suite.lower())[:80]
    mark = "" if plain == suite else "-" + hashlib.sha256(suite.encode()).hexdigest()[:8]
    return f"suite-{plain}{mark}.html"


def _index(results: Sequence[CheckResult], links: Mapping[str, str]) -> str:
    headings = ("Status", "Suite", "Table", "Check", "Rows", "Failing", "What failed")
    rows = ["".join(f"<th>{heading}</th>" for heading in headings)]
    for result in sorted(results, key=lambda result: (result.is_passed, result.is_blocking)):
        failure = "blocks publishing" if result.is_blocking else "warning"
        suite = escape(result.suite)
        facts = (result.table_name, result.check_name, result.n_rows, result.n_failing)
        cells = [
            "passed" if result.is_passed else f"<strong>{failure}</strong>",
            f'<a href="{links[result.suite]}">{suite}</a>' if result.suite in links else suite,
            *("" if fact is None else escape(str(fact)) for fact in (*facts, result.message)),
        ]
        rows.append("".join(f"<td>{cell}</td>" for cell in cells))
    n_passed = sum(result.is_passed for result in results)
    table = "\n".join(f"<tr>{row}</tr>" for row in rows)
    return (
        f"<p>{n_passed} of {len(results)} checks passed in the last run.</p><table>{table}</table>"
    )


class _Stripper(HTMLParser):
    """Keeps text and a few tags without their attributes, and writes status icons as words."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._dropping: str | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._dropping:
            return
        if tag in _DROPPED_WITH_CONTENT:
            self._dropping = tag
        elif tag in _KEPT_TAGS:
            self.parts.append(f"<{tag}>")
        elif tag == "i":
            classes = (dict(attrs).get("class") or "").split()
            self.parts += [_STATUS_OF_ICON[name] for name in classes if name in _STATUS_OF_ICON]

    def handle_endtag(self, tag: str) -> None:
        if self._dropping:
            self._dropping = None if tag == self._dropping else self._dropping
        elif tag in _KEPT_TAGS:
            self.parts.append(f"</{tag}>")

    def handle_data(self, data: str) -> None:
        if not self._dropping:
            self.parts.append(escape(re.sub(r"\s+", " ", data)))
