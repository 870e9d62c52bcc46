description: Each model's ability under the 2PL model.
grain: One row per benchmark and model.
key: [benchmark, model]
columns:
  benchmark:
  model:
  n_questions: {type: INTEGER, description: Questions that it answered., tests: [not_null]}
  ability: {type: DOUBLE, description: "θ, in standard deviations from the mean fitted model."}
  ability_se: {type: DOUBLE, description: Its standard error., tests: [{between: [0, null]}]}
  is_fitted:
    type: BOOLEAN
    description: False for a partial model that was scored against the fixed questions.
    tests: [not_null]
  n_fitted_models:
    type: INTEGER
    description: Models that the fit used. On a large benchmark a refit may wait for a few more.
    tests: [not_null]
