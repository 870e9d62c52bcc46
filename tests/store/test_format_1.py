"""A home that format 1 wrote, from simulated results. Later versions must open it as it is."""

import json
import tarfile
from pathlib import Path

from homes import query

FIXTURE = Path(__file__).parents[1] / "fixtures" / "home_format_1"


def test_a_format_1_home_opens_whole_rebuilds_and_takes_new_results(store, cli):
    home = store.home.root
    with tarfile.open(FIXTURE / "home.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(home)
    expected = json.loads((FIXTURE / "expected.json").read_text())

    def found():
        return {sql: json.loads(json.dumps(query(home, sql), default=str)) for sql in expected}

    assert found() == expected
    assert cli("rebuild", "--no-fit", "--home", home).returncode == 0
    assert found() == expected
    store.run(store.write("new.csv", [("simulated", "sim-7", "q1", 1)]), analyses=())
    assert query(home, "SELECT n_models FROM benchmarks WHERE benchmark = 'simulated'") == [(5,)]
