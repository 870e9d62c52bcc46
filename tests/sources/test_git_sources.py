import random
import subprocess

import pytest
from source_support import Reply, contents


class Repository:
    def __init__(self, path):
        self.path, self.url = path, f"git+file://{path}"
        path.mkdir()
        self.git("init", "--initial-branch=main")

    def git(self, *arguments):
        who = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        command = ["git", "-C", self.path, *who, *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    def commit(self, files):
        for name, body in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(body)
        self.git("add", "--all")
        self.git("commit", "--message=Change")
        return self.git("rev-parse", "HEAD")


@pytest.fixture
def repository(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", "/dev/null")
    made = Repository(tmp_path / "evals")
    made.first = made.commit({"a.csv": b"1\r\n", "runs/é b.csv": b"2", ".github/x.yml": b"3"})
    return made


def test_an_unchanged_commit_is_not_fetched(repository, fetch, monkeypatch, tmp_path):
    first = fetch(repository.url)
    assert contents(first) == {"evals/a.csv": b"1\r\n", "evals/runs/é b.csv": b"2"}
    monkeypatch.setenv("GIT_TRACE", str(trace := tmp_path / "trace"))
    second = fetch()
    assert (second.is_changed, second.paths, second.error) == (False, first.paths, None)
    assert "git ls-remote" in trace.read_text() and "git fetch" not in trace.read_text()


@pytest.mark.parametrize("allows_filters", ["true", "false"])
def test_a_new_commit_changes_only_its_files(repository, fetch, allows_filters):
    repository.git("config", "uploadpack.allowFilter", allows_filters)
    (top,) = fetch(repository.url).paths
    before = (top / "a.csv").stat().st_ino
    repository.git("rm", "-r", "runs")
    repository.commit({"runs": b"", "c.csv": b"4"})
    second = fetch()
    assert second.is_changed
    assert contents(second) == {"evals/a.csv": b"1\r\n", "evals/runs": b"", "evals/c.csv": b"4"}
    assert (top / "a.csv").stat().st_ino == before


def test_a_rewritten_history_is_followed(repository, fetch):
    repository.commit({"a.csv": b"later"})
    fetch(repository.url)
    repository.git("reset", "--hard", repository.first)
    assert contents(fetch())["evals/a.csv"] == b"1\r\n"


def test_ref_may_be_a_branch_a_tag_or_a_commit(repository, fetch):
    repository.git("branch", "stable")
    repository.git("tag", "--annotate", "--message=One", "v1")
    repository.commit({"a.csv": b"later"})
    for ref in ("stable", "v1", repository.first):
        assert contents(fetch(repository.url, ref=ref))["evals/a.csv"] == b"1\r\n"
    assert "no branch or tag 'mian'" in fetch(repository.url, ref="mian").error


def test_only_included_files_are_downloaded(repository, fetch):
    repository.git("config", "uploadpack.allowFilter", "true")
    repository.commit({"weights.bin": random.Random(0).randbytes(200_000)})
    assert "max_size" in fetch(repository.url, max_size="50kB").error
    narrow = fetch(repository.url, max_size="50kB", include="runs/")
    assert contents(narrow) == {"evals/runs/é b.csv": b"2"}
    assert "no file in the repository matches" in fetch(repository.url, include="*.tsv").error


def test_links_are_not_followed(repository, fetch, tmp_path):
    (tmp_path / "private.csv").write_text("private")
    (repository.path / "link.csv").symlink_to(tmp_path / "private.csv")
    repository.commit({})
    assert set(contents(fetch(repository.url))) == {"evals/a.csv", "evals/runs/é b.csv"}


def test_an_lfs_pointer_never_replaces_data(repository, fetch):
    fetch(repository.url)
    repository.commit({"a.csv": b"version https://git-lfs.github.com/spec/v1\n", "c.csv": b"4"})
    for _ in range(2):
        failed = fetch()
        assert "a.csv is kept in Git LFS" in failed.error
        assert (contents(failed)["evals/a.csv"], contents(failed)["evals/c.csv"]) == (
            b"1\r\n",
            b"4",
        )


def test_a_repository_that_is_gone_keeps_its_copy(repository, fetch, pauses):
    first = contents(fetch(repository.url))
    repository.path.rename(repository.path.with_name("moved"))
    failed = fetch()
    assert "does not appear to be a git repository" in failed.error
    assert (contents(failed), pauses) == (first, [])


def test_a_path_that_ends_in_git_is_a_repository(repository, fetch, tmp_path):
    repository.git("clone", "--bare", ".", tmp_path / "bare.git")
    assert contents(fetch("../bare.git"))["bare/a.csv"] == b"1\r\n"


def test_a_silent_or_failing_git_server(server, fetch, pauses):
    server.reply("/r.git/info/refs", Reply(status=500))
    assert "500" in fetch(f"{server.url}/r.git", retries=1, headers={"Key": "abcd"}).error
    assert (pauses, server.seen[0].headers["Key"]) == ([1], "abcd")
    server.reply("/r.git/info/refs", Reply(stall=True))
    assert "timed out" in fetch(f"{server.url}/r.git", retries=0, timeout=0.3).error
