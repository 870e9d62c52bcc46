"""Starting and stopping the processes of `serve`, each with whatever it has started."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import psutil  # type: ignore[import-untyped]

_STOP_SECONDS = 10


def start(
    command: Sequence[str], folder: Path, environment: Mapping[str, str]
) -> subprocess.Popen[bytes]:
    """Run a Python module in a session of its own, which ends if this process dies."""
    return subprocess.Popen(
        [sys.executable, "-m", "evalshape.pipelines.tether", *command],
        stdin=subprocess.PIPE,
        stdout=2,  # Dagster logs to standard output, which is for results
        cwd=folder,
        env={**os.environ, **environment},
        start_new_session=True,
    )


def stop(processes: Sequence[subprocess.Popen[bytes]]) -> None:
    for process in processes:
        process.terminate()
    deadline = time.monotonic() + _STOP_SECONDS
    for process in processes:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(max(0, deadline - time.monotonic()))
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


def kill_descendants(process: subprocess.Popen[bytes]) -> None:
    """This also reaches those that left the process group, as git does."""
    with contextlib.suppress(psutil.Error):
        for descendant in psutil.Process(process.pid).children(recursive=True):
            with contextlib.suppress(psutil.Error):
                # Python's helper outlives the others to free their semaphores.
                if "resource_tracker" not in " ".join(descendant.cmdline()):
                    descendant.kill()
