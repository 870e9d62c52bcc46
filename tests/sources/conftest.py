from types import SimpleNamespace

import pytest
from source_support import Server, fetch_all, write_sources

from evalshape.home import Home


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@pytest.fixture
def server():
    with Server() as started:
        yield started


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The pauses between tries, noted and not taken."""
    noted = []
    monkeypatch.setattr("evalshape.sources.failures.time", SimpleNamespace(sleep=noted.append))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    return noted


@pytest.fixture
def fetch(home):
    """`fetch(url, **settings)` makes that the only source and fetches it; `fetch()` repeats."""

    def run(url=None, **options):
        if url:
            write_sources(home, {"url": str(url), **options})
        (fetched,) = fetch_all(home)
        return fetched

    return run
