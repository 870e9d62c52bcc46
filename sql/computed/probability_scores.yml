description: >-
  The probability that a model gives to the right choice, as a second and quieter score. Floors and
  ceilings do not use it.
grain: One row per benchmark and model whose logs have per-choice probabilities.
key: [benchmark, model]
columns:
  benchmark:
  model:
  n_questions: {type: INTEGER, description: Questions with a known probability., tests: [not_null]}
  n_clusters:
    type: INTEGER
    description: >-
      Clusters among them, counting a question without one as its own; NULL when none is known.
  score:
    type: DOUBLE
    description: The mean probability of the right choice.
    tests: [not_null, {between: [0, 1]}]
  sem:
    type: DOUBLE
    description: Standard error of the mean; NULL for one question.
    tests: [{between: [0, null]}]
  clustered_sem:
    type: DOUBLE
    description: >-
      The SEM with questions summed by cluster, with the factor G/(G − 1); NULL below two clusters.
    tests: [{between: [0, null]}]
  sem_ratio:
    type: DOUBLE
    description: "`clustered_sem` / `sem`. Above 1, the plain SEM is too hopeful."
    tests: [{between: [0, null]}]
  ci_low:
    type: DOUBLE
    description: >-
      Lower end of the 95% interval: Wilson's and Jeffreys', allowing for clusters where known.
    tests: [not_null, {between: [0, 1]}]
  ci_high:
    type: DOUBLE
    description: Upper end of that interval.
    tests: [not_null, {between: [0, 1]}]
tests:
  interval_holds_the_score: score BETWEEN ci_low AND ci_high
