description: >-
  Questions on which exactly one of a pool's models scores above zero. Thin questions are left out.
grain: "One row per benchmark, pool and such question."
key: [benchmark, pool, question]
columns:
  benchmark:
  pool:
  question:
  model: {type: VARCHAR, description: The one model that solves it., tests: [not_null]}
  score:
    type: DOUBLE
    description: That model's score on it.
    tests: [not_null, {between: [0, 1]}]
  n_models: {type: INTEGER, description: Models of the pool that answered it., tests: [not_null]}
