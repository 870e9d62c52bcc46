description: >-
  How much of a score's variance lies between questions and how much between attempts, and what more
  attempts would buy. Clusters are not allowed for.
grain: One row per benchmark and model that attempted some question twice.
key: [benchmark, model]
columns:
  benchmark:
  model:
  n_questions: {type: INTEGER, description: Questions that the model answered., tests: [not_null]}
  mean_attempts: {type: DOUBLE, description: Attempts per question., tests: [{between: [1, null]}]}
  between_variance:
    type: DOUBLE
    description: >-
      Variance of the expected score across questions. Only more questions average it out.
    tests: [not_null, {between: [0, null]}]
  within_variance:
    type: DOUBLE
    description: "Variance of one attempt at a question, averaged over the repeated questions."
    tests: [not_null, {between: [0, null]}]
  within_share:
    type: DOUBLE
    description: The share of a single attempt's variance that resampling can remove.
    tests: [{between: [0, 1]}]
  sem: {type: DOUBLE, description: The SEM with the attempts made., tests: [{between: [0, null]}]}
  sem_at_double_attempts:
    type: DOUBLE
    description: The SEM with twice as many.
    tests: [{between: [0, null]}]
  sem_at_unlimited_attempts:
    type: DOUBLE
    description: The SEM that no number of attempts goes below.
    tests: [{between: [0, null]}]
tests:
  attempts_never_hurt: sem_at_unlimited_attempts <= sem + 1e-9
