"""Simulated pools with known parameters."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
from scipy.special import expit, softmax


def simulate(n_models=80, n_questions=200, *, seed=0, trials=1, second_factor=0.0):
    random = np.random.default_rng(seed)
    ability = random.standard_normal(n_models)
    ability = (ability - ability.mean()) / ability.std()
    slope = random.normal(1.3, 0.5, n_questions)
    difficulty = random.normal(0, 1.4, n_questions)
    logits = np.outer(ability, slope) - difficulty
    logits += second_factor * np.outer(*(random.standard_normal(n) for n in logits.shape))
    frame = pd.DataFrame(
        random.binomial(trials, expit(logits)) / trials,
        index=pd.Index([f"m{row:03}" for row in range(n_models)], name="model"),
        columns=[f"q{column:03}" for column in range(n_questions)],
    )
    return SimpleNamespace(
        frame=frame, ability=ability, slope=slope, difficulty=difficulty, chance=expit(logits)
    )


def with_choices(n_models=60, n_questions=120, *, seed=0):
    """Scores and four-choice probabilities; the first choice is the right one."""
    random = np.random.default_rng(seed)
    logits = random.standard_normal((n_models, n_questions, 4))
    lead = random.uniform(0, 2.5, (n_models, 1)) * random.uniform(0, 2, n_questions)
    logits[:, :, 0] += lead
    probabilities = softmax(logits, axis=2)
    return pd.DataFrame((probabilities.argmax(axis=2) == 0).astype(float)), probabilities


def hide(frame, share, seed=1):
    return frame.mask(np.random.default_rng(seed).random(frame.shape) < share)
