import gzip
import io
import json
import shutil
import zipfile
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pandas as pd
import pytest
import zstandard
from source_support import Reply, Server, contents

from evalshape.sources.health import source_health, write_health

OLD = b"model,score\na,0.50\nb,0.25\n"
NEW = b"model,score\na,0.75\nb,0.25\nc,0.95\n"
ROWS = [{"model": f"m{number}", "score": number / 10} for number in range(10)]


def zipped(body):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("board.csv", body)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "validator", [{"ETag": 'W/"1"'}, {"Last-Modified": "Mon, 05 Jan 2026 10:00:00 GMT"}]
)
def test_an_unchanged_file_is_not_downloaded_again(server, fetch, validator):
    first = fetch(server.reply("/board.csv", Reply(OLD, headers=validator)))
    second = fetch()
    assert (first.is_changed, second.is_changed, second.error) == (True, False, None)
    assert [seen.status for seen in server.seen] == [200, 304]
    assert contents(second) == {"board.csv": OLD}


def test_a_changed_file_replaces_the_copy_at_the_same_path(server, fetch):
    replies = Reply(OLD, headers={"ETag": '"1"'}), Reply(NEW, headers={"ETag": '"2"'})
    first, second = fetch(server.reply("/board.csv", *replies)), fetch()
    assert second.is_changed and second.paths == first.paths
    assert contents(second) == {"board.csv": NEW}


def test_the_same_bytes_without_a_validator_leave_the_copy_untouched(server, fetch):
    (path,) = fetch(server.reply("/board.csv", OLD)).paths
    before = path.stat().st_ino
    assert not fetch().is_changed
    assert path.stat().st_ino == before


def test_a_second_change_within_the_same_second_is_not_missed(server, fetch):
    now = dict.fromkeys(("Date", "Last-Modified"), "Mon, 05 Jan 2026 10:00:00 GMT")
    fetch(server.reply("/board.csv", Reply(OLD, headers=now), Reply(NEW, headers=now)))
    assert contents(fetch()) == {"board.csv": NEW}


@pytest.mark.parametrize("damage", ["delete", "truncate", "manifest", "folder"])
def test_a_lost_or_damaged_copy_is_fetched_again(server, fetch, home, damage):
    (path,) = fetch(server.reply("/board.csv", Reply(OLD, headers={"ETag": '"1"'}))).paths
    {
        "delete": path.unlink,
        "truncate": lambda: path.write_bytes(OLD[:5]),
        "manifest": lambda: (path.parent / ".manifest.json").write_text("{"),
        "folder": lambda: shutil.rmtree(home.fetched),
    }[damage]()
    assert contents(fetch()) == {"board.csv": OLD}


def test_a_new_url_is_not_asked_with_the_old_validator(server, fetch):
    fetch(server.reply("/one/board.csv", Reply(OLD, headers={"ETag": '"1"'})), name="x")
    moved = fetch(server.reply("/two/board.csv", Reply(NEW, headers={"ETag": '"1"'})), name="x")
    assert contents(moved) == {"board.csv": NEW}


def test_nor_is_a_new_url_in_the_same_variable(server, fetch, monkeypatch):
    for path, body in (("/one.csv", OLD), ("/two.csv", NEW)):
        monkeypatch.setenv("BOARD", server.reply(path, Reply(body, headers={"ETag": '"1"'})))
        assert contents(fetch("env:BOARD")) == {"board.csv": body}


def test_429_is_retried_after_the_stated_wait(server, fetch, pauses):
    fetched = fetch(server.reply("/b.csv", Reply(status=429, headers={"Retry-After": 7}), OLD))
    assert (fetched.error, pauses) == (None, [7])


def test_retry_after_may_be_a_date(server, fetch, pauses):
    date = format_datetime(datetime.now(UTC) + timedelta(seconds=55), usegmt=True)
    fetched = fetch(server.reply("/b.csv", Reply(status=503, headers={"Retry-After": date}), OLD))
    assert fetched.error is None
    assert 5 < pauses[0] <= 55


def test_a_long_wait_is_kept_across_rounds(server, fetch, home, pauses):
    refusal = Reply(status=429, headers={"Retry-After": 3600})
    assert "asked to wait until" in fetch(server.reply("/b.csv", refusal, OLD)).error
    assert "HTTP 429" in fetch().error
    assert (len(server.seen), pauses) == (1, [])

    (health,) = source_health(home)
    write_health(home, [replace(health, retry_at=health.retry_at - timedelta(hours=1))])
    assert fetch().error is None


def test_500_is_retried_a_bounded_number_of_times(server, fetch, pauses):
    fetch(server.reply("/board.csv", OLD, Reply(b"oops", status=500)))
    failed = fetch()
    assert "HTTP 500" in failed.error
    assert (len(server.seen), pauses) == (5, [1, 2, 4])
    assert contents(failed) == {"board.csv": OLD}


@pytest.mark.parametrize("status", [204, 206, 304, 401, 404])
def test_other_statuses_fail_without_a_retry(server, fetch, status):
    failed = fetch(server.reply("/board.csv", Reply(status=status)))
    assert f"HTTP {status}" in failed.error
    assert (failed.paths, len(server.seen)) == ((), 1)


def test_a_server_that_is_down(fetch):
    with Server() as gone:
        pass
    assert "cannot connect (Connection refused)" in fetch(f"{gone.url}/board.csv").error


@pytest.mark.parametrize("cut_at", [None, 15])
def test_a_silent_server_times_out(server, fetch, cut_at):
    url = server.reply("/board.csv", Reply(NEW, stall=True, cut_at=cut_at))
    assert "timed out after 0.1 s" in fetch(url, timeout=0.1, retries=0).error


@pytest.mark.parametrize(
    "reply",
    [
        Reply(NEW * 100),
        Reply(NEW * 100, framing="chunked"),
        Reply(gzip.compress(NEW * 100), headers={"Content-Encoding": "gzip"}),
    ],
)
def test_the_size_limit(server, fetch, home, reply):
    assert "max_size" in fetch(server.reply("/board.csv", reply), max_size="1kB").error
    assert not [path for path in home.fetched.rglob("*") if path.is_file()]


@pytest.mark.parametrize("framing", ["length", "chunked", "none"])
@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("b.csv", NEW),
        ("b.json", json.dumps(ROWS, indent=1).encode()),
        ("b.jsonl", "".join(f"{json.dumps(row)}\n" for row in ROWS).encode()),
        ("b.parquet", pd.DataFrame(ROWS).to_parquet()),
        ("b.csv.gz", gzip.compress(NEW)),
        ("b.csv.zst", zstandard.compress(NEW)),
        ("b.zip", zipped(NEW)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_cut_off_body_never_replaces_the_copy(server, fetch, name, body, framing):
    assert fetch(server.reply(f"/{name}", Reply(body, framing=framing)), retries=0).error is None
    for cut_at in (len(body) // 2, len(body) - 2):
        server.reply(f"/{name}", Reply(body, framing=framing, cut_at=cut_at))
        failed = fetch()
        assert "cut off" in failed.error
        assert contents(failed) == {name: body}


@pytest.mark.parametrize("cut_at", [len(NEW) - 2, len(NEW) - 6])
def test_a_new_table_cut_inside_its_last_row_with_no_stated_length(server, fetch, cut_at):
    fetch(server.reply("/b.csv", OLD, Reply(NEW, framing="none", cut_at=cut_at)))
    assert contents(fetch()) == {"b.csv": OLD}


def test_a_cut_off_body_is_tried_again(server, fetch):
    assert contents(fetch(server.reply("/b.csv", Reply(NEW, cut_at=20), NEW))) == {"b.csv": NEW}


@pytest.mark.parametrize("name", ["b.csv", "b.json", "b.parquet"])
@pytest.mark.parametrize(
    "page",
    [
        b"<!DOCTYPE html>\n<html><body>Down for maintenance, sorry\n</body></html>",
        b"\xef\xbb\xbf\n  <html lang=en>Sign in, please\n</html>",
        b'<?xml version="1.0"?>\n<Error><Code>AccessDenied</Code></Error>',
        b'{"error": "rate limited"}',
        b'{"message": "Not Found", "documentation_url": "x", "status": "404"}',
        b'{"errors": [{"message": "x"}], "data": null}',
        b'{"error": {"code": 500}, "meta": {"request": "1"}}',
        b'{"success": false, "code": 12}',
        b'{"data": []}',
        b"[]",
        b"Service Unavailable, try later\n",
        b"",
    ],
)
def test_an_error_page_served_as_200_never_replaces_the_copy(server, fetch, name, page):
    frame = pd.DataFrame(ROWS)
    good = {"b.csv": OLD, "b.json": frame.to_json().encode(), "b.parquet": frame.to_parquet()}[name]
    fetch(server.reply(f"/{name}", good, Reply(page, headers={"ETag": '"bad"'})), retries=0)
    for _ in range(2):  # the page's ETag must not turn the next failure into "unchanged"
        failed = fetch()
        assert failed.error and not failed.is_changed
        assert contents(failed) == {name: good}


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("b.json", b'{"error": null, "data": [{"model": "a", "score": 1}]}'),
        ("b.json", b'{"message": "ok", "rows": [{"model": "a", "score": NaN}]}'),
        ("b.json", b'{"model-a": 0.5, "model-b": 0}'),
        ("b.json", b'{"model": "a", "question": "q", "error": "timeout"}'),
        ("b.json", b'{"a": 1}\n{"a": 2}\n'),
        ("b.csv", b"<model>;score\r\na;0,5"),
        ("b.csv", b"model,score\ra,0.5\r"),
        ("b.tsv", "model\tscore\na\t0.5\n".encode("utf-16")),
    ],
)
def test_odd_data_is_not_taken_for_an_error_page(server, fetch, name, body):
    reply = Reply(body, headers={"Content-Type": "text/html"})
    assert contents(fetch(server.reply(f"/{name}", reply))) == {name: body}


@pytest.mark.parametrize(
    ("path", "options", "reply", "expected"),
    [
        ("/v1/gsm%208k.csv", {"name": "x"}, OLD, "gsm 8k.csv"),
        ("/leaderboard.csv", {}, OLD, "leaderboard.csv"),
        ("/leaderboard.csv", {"name": "arena"}, OLD, "arena.csv"),
        ("/api/arena", {}, json.dumps(ROWS).encode(), "arena.json"),
        ("/api/arena", {}, b'{"a": 1}\n{"a": 2}\n', "arena.jsonl"),
        ("/export.php", {"name": "arena"}, OLD, "arena.csv"),
        (
            "/get",
            {"name": "arena"},
            Reply(OLD, headers={"Content-Disposition": 'attachment; filename="../2026-01.tsv"'}),
            "arena.tsv",
        ),
        ("/x/..%2F..%2Fout.csv", {"name": "arena"}, OLD, "arena.csv"),
    ],
)
def test_the_copy_has_a_name_fit_for_a_benchmark(server, fetch, path, options, reply, expected):
    assert list(contents(fetch(server.reply(path, reply), **options))) == [expected]
