"""IRT's held-out log loss beside mirt's, parameter recovery, and the review list on flipped keys.

    python benchmarks/irt.py DATA [--mirt-python PYTHON]

DATA/pools holds the pools. PYTHON is an interpreter that has the Python package `mirt`.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from pools import read_pool
from scipy.special import expit

from evalshape import fit_irt, review_questions

MIRT = """
import json, sys, time
import mirt, numpy as np
responses = np.load(sys.argv[1])
start = time.process_time()
fit = mirt.fit_mirt(responses, model="2PL", compute_standard_errors=False)
spent = time.process_time() - start
abilities = mirt.fscores(fit, responses, method="EAP").theta
np.save(sys.argv[1], fit.model.probability(np.reshape(abilities, (-1, 1))))
print(json.dumps([mirt.__version__, spent]))
"""
N_FLIPS = 5


def log_loss(scores: np.ndarray, chances: np.ndarray) -> float:
    chances = chances.clip(1e-6, 1 - 1e-6)
    return -np.mean(scores * np.log(chances) + (1 - scores) * np.log(1 - chances))


def held_out_cells(frame: pd.DataFrame, mirt_python: str | None) -> None:
    is_hidden = np.random.default_rng(1).random(frame.shape) < 0.1
    seen, truth = frame.mask(is_hidden), frame.to_numpy()[is_hidden]
    for name, options in (("1PL", {"kind": "1pl"}), ("2PL", {}), ("2PL, 10 dims", {"dims": 10})):
        start = time.process_time()
        fit = fit_irt(seen, **options)
        spent = time.process_time() - start
        loss = log_loss(truth, fit.probabilities().to_numpy()[is_hidden])
        print(f"{name:16} log loss {loss:.4f}  {spent:.3f} CPU-s")
    if mirt_python:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "responses.npy"
            np.save(path, seen.fillna(-1).to_numpy(int))
            version, spent = json.loads(subprocess.check_output([mirt_python, "-c", MIRT, path]))
            loss = log_loss(truth, np.load(path)[is_hidden])
        print(f"{f'mirt {version} 2PL':16} log loss {loss:.4f}  {spent:.3f} CPU-s")


def recovery(n_models: int, n_questions: int) -> None:
    random = np.random.default_rng(0)
    ability = random.standard_normal(n_models)
    ability = (ability - ability.mean()) / ability.std()
    slope, difficulty = random.lognormal(0.2, 0.4, n_questions), random.normal(0, 1.5, n_questions)
    chance = expit(np.outer(ability, slope) - difficulty)
    fit = fit_irt(pd.DataFrame(random.random(chance.shape) < chance))
    for table, name, truth in (
        (fit.models, "ability", ability),
        (fit.questions, "discrimination", slope),
        (fit.questions, "difficulty", difficulty),
    ):
        errors = table[name] - truth
        print(
            f"{n_models} x {n_questions} {name:15} r {np.corrcoef(table[name], truth)[0, 1]:.3f}"
            f"  RMSE {np.sqrt((errors**2).mean()):.3f}"
            f"  within 1.96 SE {(errors.abs() <= 1.96 * table[f'{name}_se']).mean():.2f}"
        )


def suspects(frame: pd.DataFrame) -> set[str]:
    kinds = review_questions(frame).questions["kind"]
    return set(kinds.index[kinds == "suspect"])


def flipped_keys(name: str, frame: pd.DataFrame) -> None:
    before, counts = suspects(frame), np.zeros(4)
    for seed in range(N_FLIPS):
        count = round(0.02 * frame.shape[1])
        flipped = np.random.default_rng(seed).choice(frame.columns, count, replace=False)
        changed = frame.copy()
        changed[flipped] = 1 - changed[flipped]
        found = suspects(changed)
        counts += len(found & set(flipped)), count, len(found), len(found - (before - set(flipped)))
    print(
        f"{name:26} recall {counts[0] / counts[1]:.2f}  precision {counts[0] / counts[2]:.2f}"
        f"  among the newly listed {counts[0] / counts[3]:.2f}  suspects before {len(before)}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--mirt-python")
    arguments = parser.parse_args()
    pools = arguments.data / "pools"
    held_out_cells(read_pool(pools / "arc_challenge.csv"), arguments.mirt_python)
    recovery(50, 200)
    recovery(500, 1000)
    for file in ("arc_challenge.csv", "ifeval.csv", "helm_mmlu.csv", "swebench_verified.jsonl"):
        flipped_keys(file, read_pool(pools / file))
