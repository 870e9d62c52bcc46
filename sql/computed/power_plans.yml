description: >-
  What it takes to tell leading models apart, from the variances of all pairs of the pool `top`, by
  a two-sided test at 0.05. It assumes many clusters, if any. `evalshape power` plans other cases.
grain: >-
  One row per benchmark, effect (0.01, 0.03, 0.05, 0.1) and number of resamples (1, 3, 10; only 1
  where no question was attempted twice).
key: [benchmark, effect, n_resamples]
columns:
  benchmark:
  effect:
    type: DOUBLE
    description: The true difference between two models.
    tests: [not_null, {between: [0, 1]}]
  n_resamples: {type: INTEGER, description: Attempts per question and model., tests: [not_null]}
  n_questions_needed:
    type: INTEGER
    description: Questions that detect the effect with 80% power.
    tests: [not_null]
  n_questions:
    type: INTEGER
    description: Questions that the leading models share now.
    tests: [not_null]
  power:
    type: DOUBLE
    description: The chance that those detect the effect.
    tests: [not_null, {between: [0, 1.000001]}]
  detectable_effect:
    type: DOUBLE
    description: The smallest difference that they detect with 80% power.
    tests: [not_null, {between: [0, null]}]
