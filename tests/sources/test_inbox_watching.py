import os
import sys

import pytest

from evalshape.sources import inbox


@pytest.fixture
def no_settling(monkeypatch):
    monkeypatch.setattr(inbox, "SETTLE_SECONDS", 0)


def test_a_fresh_copy_of_an_old_file_is_unfinished(tmp_path, monkeypatch):
    monkeypatch.setattr(inbox, "SETTLE_SECONDS", 600)
    empty = inbox.look_into(tmp_path)
    (path := tmp_path / "a.csv").write_text("x")
    os.utime(path, (0, 0))
    assert inbox.look_into(tmp_path) == inbox.InboxView(empty.fingerprint, (path,))


def test_only_finished_files_change_the_fingerprint(tmp_path, no_settling):
    empty = inbox.look_into(tmp_path / "missing").fingerprint
    (tmp_path / ".a.csv.rsync").write_text("x")
    (part := tmp_path / "a.csv.part").write_text("x")
    assert inbox.look_into(tmp_path) == inbox.InboxView(empty, (part,))
    part.rename(tmp_path / "a.csv")
    arrived = inbox.look_into(tmp_path)
    assert arrived.fingerprint != empty and arrived == inbox.look_into(tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="needs file leases")
def test_a_writer_that_pauses_is_waited_for(tmp_path, no_settling):
    with (path := tmp_path / "a.csv").open("w"):
        assert inbox.look_into(tmp_path).unfinished == (path,)
    with path.open():
        assert inbox.look_into(tmp_path).unfinished == ()
