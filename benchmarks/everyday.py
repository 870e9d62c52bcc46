"""Everyday runs on real pools, beside another release and beside the imports that a run needs.

python benchmarks/everyday.py RESULTS... --against OTHER_VENV/bin/evalshape
"""

from __future__ import annotations

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

import pyarrow.csv
from generate import EVALSHAPE, Cost, long_table, measure
from scale import show, side_by_side

_REPEATS = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", type=Path)
    parser.add_argument("--against", type=Path, required=True, help="the other release's program")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        home, copy, small = (Path(temporary, name) for name in ("home", "copy", "small.csv"))
        pyarrow.csv.write_csv(long_table("simulated_small", range(5), 50, 0), small)

        def first_run(program: object) -> Cost:
            shutil.rmtree(home, ignore_errors=True)
            return measure([program, "run", *arguments.results, "--home", home])

        def one_more_file() -> Cost:
            shutil.rmtree(copy, ignore_errors=True)
            shutil.copytree(home, copy, symlinks=True)
            return measure([EVALSHAPE, "run", small, "--home", copy])

        other, own = side_by_side(
            lambda: first_run(arguments.against), lambda: first_run(EVALSHAPE), repeats=_REPEATS
        )
        show("the default run, other release", other)
        show("the default run", own, other, "its CPU time")
        print(f"{own.wall_seconds / other.wall_seconds:.2f} × its wall time")
        importing = [sys.executable, "-c", "import dagster, great_expectations"]
        imports, one_more = side_by_side(
            lambda: measure(importing), one_more_file, repeats=_REPEATS
        )
        show("import dagster, great_expectations", imports)
        show("one new small file", one_more, imports, "those imports")


if __name__ == "__main__":
    main()
