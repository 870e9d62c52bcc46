description: >-
  What the scores alone force the floor and ceiling to be. Given only for pass/fail accuracies on
  the same questions. A lower bound of 0 means that the scores cannot tell, not that there is none.
grain: One row per benchmark and pool for which the bounds are valid.
key: [benchmark, pool]
columns:
  benchmark:
  pool:
  basis:
    type: VARCHAR
    description: >-
      `outcomes` for the pool in `geometry`; `reported_scores`, widened by their rounding, where
      under three models have outcomes.
    tests: [not_null, {accepted_values: [outcomes, reported_scores]}]
  n_models: {type: INTEGER, description: Models in the pool., tests: [not_null]}
  floor_min:
    type: DOUBLE
    description: "max(0, 1 − Σ score)."
    tests: [not_null, {between: [0, 1]}]
  floor_max: {type: DOUBLE, description: 1 − the best score., tests: [not_null, {between: [0, 1]}]}
  ceiling_min:
    type: DOUBLE
    description: "max(0, 1 − Σ(1 − score))."
    tests: [not_null, {between: [0, 1]}]
  ceiling_max: {type: DOUBLE, description: The worst score., tests: [not_null, {between: [0, 1]}]}
tests:
  bounds_are_in_order: floor_min <= floor_max AND ceiling_min <= ceiling_max
