description: How closely the best five models are bunched, and the evidence for the `plateau` flag.
grain: One row per benchmark with five or more complete models, or five or more reported scores.
key: [benchmark]
columns:
  benchmark:
  best_model: {type: VARCHAR, description: The best model., tests: [not_null]}
  best_score: {type: DOUBLE, description: Its score., tests: [not_null, {between: [0, 1]}]}
  fifth_model: {type: VARCHAR, description: The fifth best model., tests: [not_null]}
  fifth_score: {type: DOUBLE, description: Its score., tests: [not_null, {between: [0, 1]}]}
  n_questions: {type: INTEGER, description: The benchmark's questions; NULL if no file states them.}
  saturation_index:
    type: DOUBLE
    description: >-
      The index of Akhtar et al. (arXiv:2602.16763): near 1 when the best and fifth best are close
      for the number of questions. It measures bunching, not height, and raises no alert.
    tests: [{between: [0, 1]}]
  p_value:
    type: DOUBLE
    description: >-
      Paired test of the best against the fifth best; the smaller of the plain and clustered tests.
      NULL from scores alone.
    tests: [{between: [0, 1]}]
  best_sem: {type: DOUBLE, description: "The best score's standard error, without clusters."}
  best_rise:
    type: DOUBLE
    description: >-
      How far the best score is above that of the models dated up to `rise_since`. NULL when the
      dates do not reach back so far.
    tests: [{between: [0, 1]}]
  rise_since: {type: DATE, description: "`plateau_days` before the newest complete model's date."}
