"""SIGKILL real runs at seeded points in every stage, and check what the next run makes of it.

python benchmarks/kills.py [KILLS_PER_STAGE]
"""

import signal
import sys
import tempfile
from itertools import count
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from faults.crashes import STAGES, Scenario


def main() -> None:
    per_stage = int(sys.argv[1]) if sys.argv[1:] else 10
    with tempfile.TemporaryDirectory() as folder:
        scenario = Scenario(Path(folder))
        print("stage      kills  left the new generation  digest sent twice")
        for stage in STAGES:
            n_kills = n_new = n_twice = 0
            for seed in count():
                scenario.reset()
                fault = scenario.seeded_kill(stage, seed)
                if scenario.run(fault) != -signal.SIGKILL:
                    continue  # the run ended before a delayed signal came
                n_kills += 1
                n_new += scenario.tables() == scenario.new
                try:
                    scenario.check_recovery()
                except AssertionError as error:
                    raise SystemExit(f"Not recovered after {fault}: {error!r}") from error
                n_twice += len(scenario.hook.received) > 1
                if n_kills == per_stage:
                    break
            print(f"{stage:<10}{n_kills:6}{n_new:25}{n_twice:19}", flush=True)
        print(f"All {per_stage * len(STAGES)} kills were recovered from.")
        scenario.close()


if __name__ == "__main__":
    main()
