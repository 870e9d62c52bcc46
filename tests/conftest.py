import json
from collections import namedtuple
from pathlib import Path

import pytest
from hypothesis import settings

from evalshape.workers import tune_process

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

tune_process()  # as the program does; it saves a sixth of the time

Demo = namedtuple("Demo", "home result")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
# Each worker would build the demo again, so the files that need it go to one worker.
SHARE_THE_DEMO = ("tests/report/", "tests/test_manual.py", "tests/pipelines/test_run_command.py")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        file = item.nodeid.partition("::")[0]
        item.add_marker(
            pytest.mark.xdist_group("demo" if file.startswith(SHARE_THE_DEMO) else file)
        )


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("../shared/data is absent")
    return SHARED_DATA


@pytest.fixture(scope="session")
def reference(shared_data):
    return json.loads((shared_data / "reference.json").read_text())


@pytest.fixture(scope="session")
def cli():
    """Run a command in this process, which saves the imports: cli("sql", q, "--home", home)."""
    from support import run_cli

    return run_cli


@pytest.fixture
def quick(tmp_path):
    from homes import QuickHome

    return QuickHome(tmp_path)


@pytest.fixture(scope="session")
def demo(cli, tmp_path_factory):
    """The demo in a default home, and what it printed. Copy the home before changing it."""
    folder = tmp_path_factory.mktemp("demo")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.delenv("EVALSHAPE_HOME", raising=False)
        result = cli("demo")
    assert result.returncode == 0, result.stderr
    return Demo(folder / "evalshape-home", result)
