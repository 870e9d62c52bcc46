"""evalshape beside bare DuckDB, at leaderboard scale. All data is simulated.

python benchmarks/scale.py [large] [fits] [files] [benchmarks] [sparse] [--folder FOLDER]
"""

from __future__ import annotations

import argparse
import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pyarrow.csv
import pyarrow.parquet as pq
from generate import EVALSHAPE, Cost, long_table, measure, write_long_parquet

N_MODELS, N_QUESTIONS = 5_000, 14_042

BASELINE = """
import duckdb, sys
connection = duckdb.connect(sys.argv[2])
connection.execute("CREATE TABLE outcomes AS FROM read_parquet(?)", [sys.argv[1]])
for key in ("question", "model"):
    connection.execute(f"SELECT {key}, avg(score) FROM outcomes GROUP BY {key}").fetchall()
"""


def show(work: str, cost: Cost, against: Cost | None = None, of: str = "the baseline") -> Cost:
    ratio = f"{cost.cpu_seconds / against.cpu_seconds:.2f} × {of}" if against else ""
    print(
        f"{work:<44}{cost.cpu_seconds:8.2f} CPU-s{cost.wall_seconds:8.1f} s"
        f"{cost.peak_gb:6.2f} GB  {ratio}",
        flush=True,
    )
    return cost


def first_run(folder: Path, source: Path, *flags: str) -> Cost:
    shutil.rmtree(folder / "home", ignore_errors=True)
    return next_run(folder, source, *flags)


def next_run(folder: Path, source: Path, *flags: str) -> Cost:
    return measure([EVALSHAPE, "run", source, "--home", folder / "home", *flags])


def median_of(command: Sequence[object]) -> Cost:
    return sorted((measure(command) for _ in range(7)), key=lambda cost: cost.cpu_seconds)[3]


def leaderboard(folder: Path) -> tuple[Path, Path, Cost]:
    """The large file, one more model, and the baseline."""
    large = write_long_parquet(folder / "70m.parquet", range(N_MODELS), N_QUESTIONS)
    extra = write_long_parquet(folder / "one.parquet", range(N_MODELS, N_MODELS + 1), N_QUESTIONS)
    database = folder / "baseline.duckdb"
    database.unlink(missing_ok=True)
    baseline = show("baseline", measure([sys.executable, "-c", BASELINE, large, database]))
    database.unlink()
    return large, extra, baseline


def large(folder: Path) -> None:
    source, extra, baseline = leaderboard(folder)
    tenth = write_long_parquet(folder / "7m.parquet", range(N_MODELS // 10), N_QUESTIONS)
    small = show("7M outcomes, --no-fit", first_run(folder, tenth, "--no-fit"))
    whole = show("70M outcomes, --no-fit", first_run(folder, source, "--no-fit"), baseline)
    show("70M against 7M", whole, small, "7M")
    show("one more model, --no-fit", next_run(folder, extra, "--no-fit"), baseline)

    home = ["--home", folder / "home"]
    show("rebuild --no-fit", measure([EVALSHAPE, "rebuild", "--no-fit", *home]), baseline)
    dagster = show("import dagster", median_of([sys.executable, "-c", "import dagster"]))
    again = median_of([EVALSHAPE, "run", source, extra, "--no-fit", *home])
    show("a run with nothing new", again, dagster, "import dagster")
    duckdb = show("import duckdb", median_of([sys.executable, "-c", "import duckdb"]))
    query = median_of([EVALSHAPE, "sql", "SELECT * FROM geometry", *home])
    show("sql on geometry", query, duckdb, "import duckdb")
    show("--help", median_of([EVALSHAPE, "--help"]), duckdb, "import duckdb")


def fits(folder: Path) -> None:
    source, extra, baseline = leaderboard(folder)
    show("70M outcomes, with fits", first_run(folder, source), baseline)
    show("one more model", next_run(folder, extra), baseline)


def growth(
    folder: Path, what: str, sizes: Sequence[int], write: Callable[[Path, int], None], *flags: str
) -> None:
    smaller = None
    for size in sizes:
        sources = folder / f"{size}-{what}"
        if not sources.exists():
            sources.mkdir()
            for number in range(size):
                write(sources, number)
        work = " ".join([f"{size:,} {what}", *flags])
        smaller = show(work, first_run(folder, sources, *flags), smaller, f"{sizes[0]:,}")


def files(folder: Path) -> None:
    """A file is one model's 200 results, on one of ten benchmarks."""

    def write(sources: Path, number: int) -> None:
        model, benchmark = divmod(number, 10)
        table = long_table(f"simulated_{benchmark}", range(model, model + 1), 200, benchmark)
        pyarrow.csv.write_csv(table, sources / f"{number}.csv")

    growth(folder, "files", (1_000, 10_000), write, "--no-fit")


def benchmarks(folder: Path) -> None:
    """Each benchmark has 50 models and 300 questions."""

    def write(sources: Path, number: int) -> None:
        table = long_table(f"simulated_{number}", range(50), 300, number)
        pq.write_table(table, sources / f"{number}.parquet")

    growth(folder, "benchmarks", (20, 200), write, "--no-fit")
    growth(folder, "benchmarks", (20, 200), write)


def sparse(folder: Path) -> None:
    """25,000 models, each on 100 of 25,000 questions: 5 GB if it were made dense."""
    random = np.random.default_rng(0)
    size, each = 25_000, 100
    questions = (random.integers(size, size=(size, 1)) + 249 * np.arange(each)) % size
    table = pyarrow.table(
        {
            "model": pyarrow.array(np.arange(size).repeat(each)).cast("string"),
            "question": pyarrow.array(questions.ravel()).cast("string"),
            "score": (random.random(size * each) < 0.6).astype(float),
        }
    )
    pq.write_table(table, folder / "sparse.parquet")
    show(
        "2.5M outcomes in 25,000 × 25,000, with fits", first_run(folder, folder / "sparse.parquet")
    )


def main() -> None:
    parts = {part.__name__: part for part in (large, fits, files, benchmarks, sparse)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; default: all")
    parser.add_argument("--folder", type=Path, help="keep the generated files here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.folder or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        for name in arguments.parts or parts:
            parts[name](folder)


if __name__ == "__main__":
    main()
