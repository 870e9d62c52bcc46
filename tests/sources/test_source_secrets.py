import logging

import pytest
from source_support import Reply, Server

from evalshape.errors import EvalshapeError
from evalshape.settings.sources import Source
from evalshape.sources.secrets import redact

SECRET = "s3cr3t-t0ken"
TABLE = b"model,score\na,0.5\n"


@pytest.fixture(autouse=True)
def token(monkeypatch):
    monkeypatch.setenv("TOKEN", SECRET)


def everything_kept(home):
    paths = [path for path in home.root.rglob("*") if path != home.settings]
    return repr([(path, path.is_file() and path.read_bytes()) for path in paths])


def test_secrets_reach_the_server(server, fetch):
    url = server.reply("/b.csv", TABLE)
    fetch(url + "?key=${TOKEN}", headers={"Authorization": "Bearer ${TOKEN}", "Key": "env:TOKEN"})
    (seen,) = server.seen
    assert seen.path == f"/b.csv?key={SECRET}"
    assert (seen.headers["Authorization"], seen.headers["Key"]) == (f"Bearer {SECRET}", SECRET)


@pytest.mark.parametrize("outcome", ["good", "refused", "echoed", "cut", "down"])
@pytest.mark.parametrize(
    "template",
    [
        "http://HOST/b.csv?key=${TOKEN}",
        "http://user:${TOKEN}@HOST/b.csv",
        "http://HOST/${TOKEN}.csv",
        f"http://user:{SECRET}@HOST/b.csv?key={SECRET}",
        "env:BOARD_URL",
        "git+http://${TOKEN}@HOST/${TOKEN}",
    ],
)
def test_secrets_are_in_no_result_file_or_log(
    server, fetch, home, monkeypatch, caplog, capfd, template, outcome
):
    caplog.set_level(logging.INFO)
    monkeypatch.setenv("BOARD_URL", f"{server.url}/{SECRET}.csv")
    reply = {
        "refused": Reply(SECRET.encode(), status=403),
        "echoed": Reply(f'{{"error": "bad key {SECRET}"}}'.encode()),
        "cut": Reply(TABLE, cut_at=5),
    }.get(outcome, TABLE)
    for path in ("/b.csv", f"/{SECRET}.csv"):
        server.reply(path, reply)
    if outcome == "down":
        server.close()
    fetched = fetch(template.replace("HOST", f"127.0.0.1:{server.port}"), retries=0)
    assert (fetched.error is None) == (outcome == "good" and "git" not in template)
    assert SECRET not in f"{fetched} {everything_kept(home)} {caplog.text} {capfd.readouterr()}"


def test_headers_do_not_follow_a_redirect_to_another_server(server, fetch):
    with Server() as other:
        server.reply("/c.csv", Reply(status=302, headers={"Location": other.reply("/d", TABLE)}))
        url = server.reply("/b.csv", Reply(status=302, headers={"Location": "/c.csv"}))
        assert fetch(url, headers={"X-Api-Key": "${TOKEN}"}).error is None
        assert [seen.headers.get("X-Api-Key") for seen in server.seen] == [SECRET, SECRET]
        assert "X-Api-Key" not in other.seen[0].headers


def test_a_header_that_cannot_be_sent_is_not_quoted(server, fetch, monkeypatch):
    monkeypatch.setenv("TOKEN", f"{SECRET}\nmore")
    error = fetch(server.reply("/b.csv", TABLE), headers={"Key": "${TOKEN}"}).error
    assert "headers" in error and SECRET not in error


def test_a_missing_variable_is_named(server, fetch):
    assert "UNSET_KEY is not set" in fetch(server.url + "/b.csv?key=${UNSET_KEY}").error
    assert not server.seen


def test_a_wrong_setting_does_not_quote_the_url(fetch):
    with pytest.raises(EvalshapeError) as raised:
        fetch(f"ftp://user:{SECRET}@127.0.0.1/b.csv")
    assert "ftp://" in str(raised.value) and SECRET not in str(raised.value)


def test_a_client_library_s_message_is_redacted(monkeypatch):
    monkeypatch.setenv("TOKEN", "a/b c+d")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
    message = f"at a%2Fb%20c%2Bd\n with {SECRET} on http://u:p@host/x?sig=1 failed"
    expected = "at *** with *** on http://host/x failed"
    assert redact(message, Source(url="s3://bucket/${TOKEN}")) == expected
