"""Helpers that tests share."""

import contextlib
import io
import json
from dataclasses import dataclass
from unittest import mock


@dataclass
class Result:
    returncode: int
    stdout: str
    stderr: str

    def json(self):
        assert self.returncode == 0, self.stderr
        return json.loads(self.stdout)


def run_cli(*arguments):
    from evalshape.pipelines.cli import main

    stdout, stderr, status = io.StringIO(), io.StringIO(), 0
    with (
        mock.patch("sys.argv", ["evalshape", *map(str, arguments)]),
        contextlib.redirect_stdout(stdout),
        contextlib.redirect_stderr(stderr),
    ):
        try:
            main()
        except SystemExit as stop:
            status = stop.code or 0
    return Result(status, stdout.getvalue(), stderr.getvalue())
