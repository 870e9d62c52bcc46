description: Estimates of partial models' full scores, by the method `auto`. They are never ranked in `scores`.
grain: One row per benchmark and partial model that answered five questions or more.
key: [benchmark, model]
columns:
  benchmark:
  model:
  estimate: {type: DOUBLE, description: The estimated full score., tests: [not_null, {between: [0, 1]}]}
  ci_low: {type: DOUBLE, description: The lower end of its 95% interval., tests: [{between: [0, 1]}]}
  ci_high: {type: DOUBLE, description: The upper end., tests: [{between: [0, 1]}]}
  n_answered: {type: INTEGER, description: Answers that the estimate rests on., tests: [not_null]}
  rank: {type: INTEGER, description: The rank that the estimate would have among the complete models.}
  best_rank: {type: INTEGER, description: "The rank of `ci_high`."}
  worst_rank: {type: INTEGER, description: "The rank of `ci_low`."}
  is_unlike_pool:
    type: BOOLEAN
    description: The model is outside the pool's range, or passes and fails unusual questions.
    tests: [not_null]
  warning: {type: VARCHAR, description: "Why the full benchmark should be run, if it should."}
  n_fitted_models:
    type: INTEGER
    description: Source models that the method learnt from; of a very large pool, an even sample.
    tests: [not_null]
tests:
  interval_holds_estimate: estimate BETWEEN ci_low AND ci_high
