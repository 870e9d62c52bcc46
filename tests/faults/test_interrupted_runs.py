import json
import shutil
import signal
import time

import pytest
from faults.crashes import Fault, Scenario
from filelock import FileLock
from homes import query

import evalshape


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    scenario = Scenario(tmp_path_factory.mktemp("faults"))
    yield scenario
    scenario.close()


@pytest.fixture
def scenario(prepared):
    prepared.reset()
    return prepared


def damage(path):
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2)
        middle = file.read(8)
        file.seek(-8, 1)
        file.write(bytes(byte ^ 0xFF for byte in middle))


def test_a_run_killed_in_one_stage_after_another_loses_nothing(scenario):
    for stage in ("ingest", "compact", "alerts", "publish"):
        assert scenario.run(scenario.seeded_kill(stage, seed=0)) == -signal.SIGKILL
        assert scenario.tables() in (scenario.old, scenario.new)
    scenario.check_recovery()


def test_a_run_killed_before_it_delivers_loses_no_alert(scenario):
    assert scenario.run(Fault("deliver", line=1)) == -signal.SIGKILL
    assert scenario.hook.received == []
    scenario.check_recovery()


def test_ctrl_c_stops_quietly(scenario):
    assert scenario.run(Fault("sql", line=100, signal=signal.SIGINT)) == 130
    assert "Traceback" not in scenario.output
    assert scenario.tables() == scenario.old
    scenario.check_recovery()


def test_a_disk_with_no_room_gives_a_clear_error(scenario):
    for room in (3_000, 300_000):  # too little for a segment, then for the warehouse
        assert scenario.run(Fault(largest_file=room)) == 1
        assert "free some space" in scenario.output and "Traceback" not in scenario.output
        assert scenario.tables() == scenario.old
    scenario.check_recovery()


def test_two_runs_take_turns_while_a_reader_stays_connected(scenario):
    logs = [scenario.folder / name for name in ("one.txt", "two.txt")]
    with evalshape.connect(scenario.home) as reader:
        with FileLock(scenario.home / ".lock"):
            runs = [scenario.start(log=log) for log in logs]
            while not all(log.exists() and "Waiting" in log.read_text() for log in logs):
                assert all(run.is_alive() for run in runs)
                time.sleep(0.05)
        for run in runs:
            run.join()
        assert [run.exitcode for run in runs] == [0, 0]
        assert sorted("Nothing new" in log.read_text() for log in logs) == [False, True]
        assert scenario.tables() == scenario.new
        shutil.rmtree(scenario.home / "generations")
        assert reader.execute("SELECT count(DISTINCT model) FROM outcomes").fetchall() == [(15,)]
    assert len(scenario.hook.received) == 1


@pytest.mark.parametrize("harm", [damage, lambda path: path.unlink()], ids=["damaged", "deleted"])
def test_a_harmed_warehouse_is_built_again(scenario, harm):
    harm((scenario.home / "warehouse.duckdb").resolve())
    assert scenario.run() == 0
    assert scenario.tables() == scenario.new
    assert len(list((scenario.home / "generations").glob("*.duckdb"))) <= 2


def test_a_damaged_store_file_is_named_and_its_source_can_be_loaded_again(scenario, cli):
    segment = min((scenario.home / "store" / "segments").glob("results-*"))
    damage(segment)
    assert scenario.run() == 1
    assert segment.name in scenario.output and ".csv" in scenario.output
    assert scenario.tables() == scenario.old
    assert cli("rebuild", "--drop-damaged", "--no-fit", "--home", scenario.home).returncode == 0
    assert query(scenario.home, "SELECT count(*) FROM files WHERE status = 'quarantined'") == [(1,)]
    assert scenario.run() == 0
    assert scenario.tables()["outcomes"] == scenario.new["outcomes"]


@pytest.mark.parametrize(
    "harm", [lambda path: path.write_bytes(b"?" * 5000), lambda path: path.unlink()]
)
def test_a_harmed_ledger_is_named_and_costs_no_segment(scenario, harm):
    segments = sorted((scenario.home / "store" / "segments").iterdir())
    harm(scenario.home / "store" / "ledger.sqlite")
    assert scenario.run() == 1
    assert "ledger.sqlite" in scenario.output and "backup" in scenario.output
    assert sorted((scenario.home / "store" / "segments").iterdir()) == segments


def test_a_home_from_a_newer_version_is_left_alone(scenario):
    (scenario.home / "store" / "format.json").write_text(json.dumps({"format": 99}))

    def contents():
        return {path: path.read_bytes() for path in scenario.home.rglob("*") if path.is_file()}

    before = contents()
    assert scenario.run() == 1
    assert "format 99" in scenario.output and "Upgrade" in scenario.output
    with pytest.raises(evalshape.EvalshapeError, match="format 99"):
        evalshape.connect(scenario.home)
    assert contents() == before


@pytest.mark.parametrize("keeps_links", [True, False])
def test_a_moved_or_copied_home_opens_and_runs(scenario, tmp_path, cli, keeps_links):
    moved = tmp_path / "it's [new] home*"
    shutil.copytree(scenario.home, moved, symlinks=keeps_links, copy_function=shutil.copyfile)
    shutil.rmtree(scenario.home)
    assert query(moved, "SELECT count(*) FROM scores") == [(15,)]
    assert cli("run", scenario.dumps, "--no-fit", "--home", moved).returncode == 0
    assert query(moved, "SELECT count(*) FROM scores") == [(20,)]
