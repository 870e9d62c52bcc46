description: Each model's ability in each skill, for benchmarks with 2 to 300 skills.
grain: One row per benchmark, model and skill of which the model answered a question.
key: [benchmark, model, skill]
columns:
  benchmark:
  model:
  skill: {type: VARCHAR, description: The questions' skill or subject., tests: [not_null]}
  n_questions: {type: INTEGER, description: The skill's questions that it answered., tests: [not_null]}
  ability:
    type: DOUBLE
    description: On the scale of `irt_models`, and pulled towards the model's overall ability.
    tests: [not_null]
  ability_se: {type: DOUBLE, description: Its standard error., tests: [{between: [0, null]}]}
  n_fitted_models:
    type: INTEGER
    description: Models that the fit used. On a large benchmark a refit may wait for a few more.
    tests: [not_null]
