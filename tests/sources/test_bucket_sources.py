"""s3:// against moto's server, and hf:// against a scripted Hub, both on loopback."""

import hashlib
import json
import os
import sys
import uuid

import pytest
from source_support import Reply, Server, contents


@pytest.fixture(autouse=True)
def no_real_service(monkeypatch, server, tmp_path):
    for name in [name for name in os.environ if name.startswith(("AWS_", "HF_"))]:
        monkeypatch.delenv(name)
    for name, value in {
        "AWS_ENDPOINT_URL": server.url,
        "AWS_ACCESS_KEY_ID": "dummy-id",
        "AWS_SECRET_ACCESS_KEY": "dummy-key",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "HF_ENDPOINT": server.url,
        "HF_HOME": str(tmp_path / "hf"),
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "HF_TOKEN": "hf_dummy",
    }.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(scope="module")
def moto():
    from moto.server import ThreadedMotoServer

    started = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    started.start()
    yield "http://{}:{}".format(*started.get_host_and_port())
    started.stop()


@pytest.fixture
def bucket(moto, monkeypatch, no_real_service):
    import boto3

    monkeypatch.setenv("AWS_ENDPOINT_URL", moto)
    made = boto3.resource("s3", endpoint_url=moto).create_bucket(Bucket=uuid.uuid4().hex)
    for key in ("runs/a.csv", "runs/2026/b.json", "runs/empty/", "runs-old/c.csv", "runs/../d.csv"):
        made.put_object(Key=key, Body=b"" if key.endswith("/") else b"one", ACL="public-read")
    return made


def test_s3_downloads_only_what_changed(bucket, fetch, caplog):
    first = fetch(f"s3://{bucket.name}/runs/")
    assert contents(first) == {"runs/a.csv": b"one", "runs/2026/b.json": b"one"}

    caplog.set_level("INFO", "werkzeug")
    caplog.clear()
    assert not fetch().is_changed
    bucket.put_object(Key="runs/a.csv", Body=b"two")
    changed = fetch()
    assert changed.is_changed and changed.paths == first.paths
    assert contents(changed) == {"runs/a.csv": b"two", "runs/2026/b.json": b"one"}
    assert caplog.text.count(f"GET /{bucket.name}/runs/a.csv") == 1
    assert "b.json" not in caplog.text


def test_s3_one_object_a_pattern_and_limits(bucket, fetch):
    url = f"s3://{bucket.name}"
    assert contents(fetch(f"{url}/runs/a.csv")) == {"a.csv": b"one"}
    assert contents(fetch(f"{url}/runs/**/*.json")) == {"runs/2026/b.json": b"one"}
    assert set(contents(fetch(url, name="x", include="c.csv"))) == {"x/runs-old/c.csv"}
    assert "max_size" in fetch(f"{url}/runs", max_size=5).error
    assert "no file matches" in fetch(f"{url}/rnus").error
    assert "Check the url" in fetch("s3://no-such-bucket/runs").error


def test_a_public_bucket_needs_no_credentials(bucket, fetch, monkeypatch):
    bucket.Acl().put(ACL="public-read")
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    assert contents(fetch(f"s3://{bucket.name}/runs-old")) == {"runs-old/c.csv": b"one"}


def s3_listing(body):
    entry = f"<Key>runs/a.csv</Key><Size>{len(body)}</Size><ETag>{hash(body)}</ETag>"
    return f"<ListBucketResult><Contents>{entry}</Contents></ListBucketResult>".encode()


def test_s3_failures_keep_the_copy(server, fetch, pauses):
    slow_down = b"<Error><Code>SlowDown</Code><Message>Wait</Message></Error>"
    server.reply("/bucket", Reply(slow_down, 503, {"Retry-After": 9}), s3_listing(b"one"))
    server.reply("/bucket/runs/a.csv", b"one")
    assert fetch("s3://bucket/runs", retries=1, timeout=2).error is None
    assert pauses == [9]

    server.reply("/bucket", s3_listing(b"second"))
    for reply in (Reply(b"second", cut_at=3), Reply(b"<html>Sign in</html>"), Reply(status=500)):
        server.reply("/bucket/runs/a.csv", reply)
        failed = fetch()
        assert failed.error and contents(failed) == {"runs/a.csv": b"one"}
    server.reply("/bucket", Reply(b"<Error><Code>AccessDenied</Code></Error>", 403))
    assert "Check the credentials" in fetch().error


def publish(server, files, revision="main"):
    """Answer as the Hub does for the data set team/evals."""
    api = "/api/datasets/team/evals"
    for path in (api, f"{api}/revision/{revision}"):
        server.reply(path, b'{"id": "team/evals"}')
    entries = [{"type": "directory", "path": "runs", "oid": "0"}] + [
        {"type": "file", "path": name, "size": len(body), "oid": hashlib.sha1(body).hexdigest()}
        for name, body in files.items()
    ]
    inside = [entry for entry in entries if entry["path"].startswith("runs/")]
    server.reply(f"{api}/tree/{revision}", json.dumps(entries).encode())
    server.reply(f"{api}/tree/{revision}/runs", json.dumps(inside).encode())
    for name, body in files.items():
        missing = Reply(status=404, headers={"X-Error-Code": "EntryNotFound"})
        server.reply(f"{api}/tree/{revision}/{name.replace('/', '%2F')}", missing)
        server.reply(f"/datasets/team/evals/resolve/{revision}/{name}", body)


def downloads(server):
    return [seen.path.rpartition("/")[2] for seen in server.seen if "/resolve/" in seen.path]


def test_hf_downloads_only_what_changed(server, fetch):
    publish(server, {"a.csv": b"one", "runs/b.csv": b"one", ".gitattributes": b"x"})
    first = fetch("hf://datasets/team/evals")
    assert contents(first) == {"evals/a.csv": b"one", "evals/runs/b.csv": b"one"}
    assert not fetch().is_changed
    publish(server, {"a.csv": b"two", "runs/b.csv": b"one"})
    assert contents(fetch())["evals/a.csv"] == b"two"
    assert downloads(server) == ["a.csv", "b.csv", "a.csv"]
    tokens = {value for seen in server.seen for value in seen.headers.values() if "hf_d" in value}
    assert tokens == {"Bearer hf_dummy"}


@pytest.mark.parametrize(
    ("path", "expected"),
    [("/runs/b.csv", "b.csv"), ("/runs", "runs/b.csv"), ("/*/*.csv", "evals/runs/b.csv")],
)
def test_hf_revision_with_a_file_a_folder_or_a_pattern(server, fetch, path, expected):
    publish(server, {"a.csv": b"one", "runs/b.csv": b"two"}, revision="v2")
    assert contents(fetch(f"hf://datasets/team/evals@v2{path}")) == {expected: b"two"}


def test_the_hf_token_does_not_follow_a_redirect_to_the_file_store(server, fetch):
    publish(server, {"a.csv": b"one"})
    with Server() as store:
        redirect = Reply(status=302, headers={"Location": store.reply("/blob", b"one")})
        server.reply("/datasets/team/evals/resolve/main/a.csv", redirect)
        assert contents(fetch("hf://datasets/team/evals")) == {"evals/a.csv": b"one"}
        assert "Authorization" not in store.seen[0].headers


def test_hf_failures_keep_the_copy(server, fetch, pauses):
    publish(server, {"a.csv": b"one"})
    fetch("hf://datasets/team/evals", retries=1, timeout=0.5)
    tree, file = "/api/datasets/team/evals/tree/main", "/datasets/team/evals/resolve/main/a.csv"
    for path, reply, expected in [
        (file, Reply(b"second", cut_at=3), "cut off"),
        (file, Reply(b"<html>Sign in</html>"), "not the file that was listed"),
        (tree, Reply(status=500), "HTTP 500"),
        (tree, Reply(b"<html>Sign in</html>"), "JSONDecodeError"),
        (tree, Reply(stall=True), "Timeout"),
        (tree, Reply(status=429, headers={"RateLimit": '"api";r=0;t=42'}), "HTTP 429"),
    ]:
        publish(server, {"a.csv": b"second"})
        server.reply(path, reply)
        failed = fetch()
        assert expected in failed.error
        assert contents(failed) == {"evals/a.csv": b"one"}
    assert pauses[-1] == 42


@pytest.mark.parametrize(
    ("url", "module"), [("s3://b/runs", "s3fs"), ("hf://datasets/a/b", "huggingface_hub")]
)
def test_a_missing_extra_is_named(fetch, monkeypatch, url, module):
    monkeypatch.setitem(sys.modules, module, None)
    assert f"'{url[:2]}' extra" in fetch(url).error
