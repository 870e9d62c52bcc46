"""All pairs of 100 simulated models × 1,172 questions: paired t tests with Holm's correction.

In an environment of its own:

    pip install . evalstats==0.3.3 errorbars==0.2.4
    OMP_NUM_THREADS=1 python benchmarks/all_pairs.py
"""

import time
import warnings
from itertools import combinations

import numpy as np
import pandas as pd
from errorbars.compare import paired_compare
from errorbars.leaderboard import holm_correction
from evalstats.core.paired import all_pairwise

import evalshape

N_MODELS, N_QUESTIONS = 100, 1_172


def with_evalshape(frame, interval="textbook"):
    return evalshape.compare_all(frame, interval=interval)["holm_p_value"].to_numpy()


def with_evalstats(frame):
    """Its cheapest setting: no bootstrap and no simultaneous intervals."""
    names = list(frame.index)
    options = {"method": "t_interval", "p_test": "ci", "simultaneous_ci": False}
    found = all_pairwise(frame.to_numpy(), names, correction="holm", **options)
    return np.array([found.get(a, b).p_value for a, b in combinations(names, 2)])


def with_errorbars(frame):
    """Its pair function on ready arrays, which skips the slow alignment of its leaderboard."""
    rows = combinations(frame.to_numpy(), 2)
    return np.array(holm_correction([paired_compare(a, b).p_value for a, b in rows]))


def timed(compute, frame, n_runs):
    """The median CPU time, and the verdicts."""
    seconds = []
    for _ in range(n_runs):
        start = time.process_time()
        p_values = compute(frame)
        seconds.append(time.process_time() - start)
    return np.median(seconds), p_values < 0.05


def main():
    warnings.simplefilter("ignore")
    random = np.random.default_rng(0)
    ability, difficulty = random.normal(0, 0.5, (N_MODELS, 1)), random.normal(0, 2, N_QUESTIONS)
    passes = random.logistic(size=(N_MODELS, N_QUESTIONS)) < ability - difficulty
    frame = pd.DataFrame(passes.astype(float), index=[f"model-{i}" for i in range(N_MODELS)])
    ours, verdicts = timed(with_evalshape, frame, 21)
    print(f"evalshape, textbook: {ours:.4f} CPU-s, {verdicts.sum()} significant pairs")
    others = {
        "evalshape, default": (lambda frame: with_evalshape(frame, "small_sample"), 21),
        "evalstats": (with_evalstats, 3),
        "errorbars": (with_errorbars, 3),
    }
    for name, (compute, n_runs) in others.items():
        seconds, theirs = timed(compute, frame, n_runs)
        print(
            f"{name}: {seconds:.4f} CPU-s ({seconds / ours:.0f} times),"
            f" {(theirs == verdicts).sum()} of {len(verdicts)} verdicts the same"
        )


if __name__ == "__main__":
    main()
