"""The power that `power` plans, beside how often `compare` finds the effect in simulated evals.

python benchmarks/planned_power.py
"""

import numpy as np
import pandas as pd

import evalshape

N_TRIALS = 4_000
# The kinds of question: their share, and the chance that each model passes one.
WORLDS = {
    "Fixed answers": [(0.07, 1, 0), (0.04, 0, 1), (0.89, 1, 1)],
    "Noisy answers": [(0.3, 0.8, 0.4), (0.2, 0.4, 0.6), (0.5, 0.7, 0.7)],
    "Large gap": [(0.5, 0.9, 0.4), (0.1, 0.2, 0.7), (0.4, 0.5, 0.5)],
}


def main():
    random = np.random.default_rng(0)
    print("| Simulated eval | Effect | Resamples | Questions | Planned | Simulated |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, kinds in WORLDS.items():
        share, chances = np.array(kinds)[:, 0], np.array(kinds)[:, 1:].T
        gap = chances[0] - chances[1]
        effect, within = share @ gap, share @ (chances * (1 - chances)).mean(axis=0)
        for n_resamples, wanted in ((1, 0.5), (1, 0.8), (4, 0.8), (4, 0.95)):
            if n_resamples > 1 and not within:
                continue
            plan = evalshape.power(
                effect=effect,
                between_variance=share @ gap**2 - effect**2,
                within_variance=within,
                n_resamples=n_resamples,
                power=wanted,
            )
            n_found = 0
            for _ in range(N_TRIALS):
                kind = random.choice(len(share), plan.n_questions, p=share)
                frame = pd.DataFrame(random.binomial(n_resamples, chances[:, kind]) / n_resamples)
                n_found += evalshape.compare(frame, 0, 1).is_significant
            print(
                f"| {name} | {effect:.2f} | {n_resamples} | {plan.n_questions}"
                f" | {plan.power:.1%} | {n_found / N_TRIALS:.1%} |"
            )


if __name__ == "__main__":
    main()
