"""Seeded, simulated results of any size, and the measuring of one command."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

EVALSHAPE = str(Path(sys.executable).with_name("evalshape"))


def passes(models: range, n_questions: int, seed: int = 0) -> NDArray[np.float64]:
    """A three-dimensional IRT world. A model's row is the same whatever is drawn with it."""
    world = np.random.default_rng(seed)
    slopes = world.normal([1.2, 0, 0], [0.4, 0.5, 0.5], (n_questions, 3))
    difficulty = world.normal(0, 1.6, n_questions)
    rows = []
    for model in models:
        own = np.random.default_rng([seed, model + 1])
        rows.append(own.logistic(size=n_questions) < slopes @ own.normal(size=3) - difficulty)
    return np.array(rows, np.float64)


def long_table(benchmark: str, models: range, n_questions: int, seed: int = 0) -> pa.Table:
    names = pa.array([f"organisation-{m % 97}/simulated-model-{m}" for m in models])
    questions = pa.array([f"subject_{q % 57}/question-{q}" for q in range(n_questions)])
    n_rows = len(models) * n_questions
    return pa.table(
        {
            "benchmark": pa.repeat(benchmark, n_rows),
            "model": names.take(np.arange(len(models)).repeat(n_questions)),
            "question": questions.take(np.tile(np.arange(n_questions), len(models))),
            "score": passes(models, n_questions, seed).ravel(),
        }
    )


def write_long_parquet(path: Path, models: range, n_questions: int) -> Path:
    """Text keys, as an export from a leaderboard has them."""
    if not path.exists():
        partial = path.with_suffix(".part")
        schema = long_table("simulated", models[:1], 1).schema
        with pq.ParquetWriter(partial, schema) as writer:
            for start in range(0, len(models), 70):
                writer.write_table(long_table("simulated", models[start : start + 70], n_questions))
        partial.rename(path)
    return path


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    """User and system time, of child processes too."""
    wall_seconds: float
    peak_gb: float
    """Of the largest process."""


def measure(command: Sequence[object]) -> Cost:
    started = time.monotonic()
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            list(map(str, command)), stdout=subprocess.DEVNULL, stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            errors.seek(0)
            sys.exit(f"{command} failed:\n{errors.read().decode()}")
    wall = time.monotonic() - started
    return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss * 1024 / 1e9)
