import json
import shutil

from source_support import Reply, Server, write_sources

import evalshape
from evalshape.home import Home

FIRST = Reply(b"system,pct\na,50\nb,25\n", headers={"ETag": '"1"'})
SECOND = Reply(b"system,pct\na,75\nb,25\n", headers={"ETag": '"2"'})


def query(home, sql):
    with evalshape.connect(home.root) as warehouse:
        return warehouse.sql(sql).fetchall()


def test_a_leaderboard_through_a_change_an_outage_and_a_restore(tmp_path, cli, monkeypatch):
    monkeypatch.setenv("BOARD_KEY", "s3cr3t-key")
    home = Home(tmp_path / "home")
    scores = "select benchmark, model, score from reported_scores order by all"
    history = "select score from reported_score_history where model = 'a' order by score"
    latest = [("arena", "a", 0.75), ("arena", "b", 0.25)]

    def pull(*flags):
        return cli("pull", "--home", home.root, "--no-fit", *flags)

    with Server() as server:
        url = server.reply("/leaderboard.csv", FIRST, FIRST, SECOND, b"<html>Down</html>", SECOND)
        reading = {"columns": {"model": "system", "score": "pct"}, "scale": "percent"}
        source = {"url": url + "?key=${BOARD_KEY}", "name": "arena", **reading}
        write_sources(home, source, before="[alerts]\nstale_after = 1")
        home.inbox.mkdir()
        (home.inbox / "own.csv").write_text("model,question,score\na,q,1\n")

        assert [row["benchmark"] for row in pull("--json").json()] == ["arena", "own"]
        assert "Nothing new" in pull().stderr
        assert pull().returncode == 0
        assert query(home, scores) == latest
        assert query(home, history) == [(0.5,), (0.75,)]

        failed = pull("--json")
        assert failed.returncode == 1 and "Source arena failed" in failed.stderr
        assert json.loads(failed.stdout)[0]["flags"] == []
        assert query(home, scores) == latest
        assert query(home, "select kind, state from alerts") == [("stale_source", "open")]
        kept = [path.read_bytes() for path in home.root.rglob("*") if path.is_file()]
        assert not any(b"s3cr3t-key" in body for body in (*kept, failed.stderr.encode()))

        # The backup of the operations page: the store and the settings alone.
        lost, home = home, Home(tmp_path / "restored")
        shutil.copytree(lost.store, home.store)
        shutil.copy(lost.settings, home.settings)
        shutil.rmtree(lost.root)
        assert pull("--fail-on", "stale_source").returncode == 0
        assert query(home, scores) == latest
        assert query(home, history) == [(0.5,), (0.75,)]
        assert query(home, "select count(*) from outcomes") == [(1,)]
        assert query(home, "select kind, state from alerts") == [("stale_source", "resolved")]
