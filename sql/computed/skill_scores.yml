description: "Each model's score on each skill, with its error bars."
grain: "One row per benchmark, model and skill of which the model answered a question."
key: [benchmark, model, skill]
columns:
  benchmark:
  model:
  skill:
    type: VARCHAR
    description: "The skill, from the questions table or the harness."
    tests: [not_null]
  n_questions:
    type: INTEGER
    description: Questions of the skill that the model answered.
    tests: [not_null]
  n_clusters:
    type: INTEGER
    description: >-
      Clusters among them, counting a question without one as its own; NULL when none is known.
  score:
    type: DOUBLE
    description: "The mean over those questions, attempts averaged first."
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
