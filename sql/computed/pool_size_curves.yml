description: >-
  The floor and ceiling that a random sub-pool would have, which makes pools of different sizes
  comparable.
grain: "One row per benchmark, pool and size: each up to 30, round ones, and the largest."
key: [benchmark, pool, pool_size]
columns:
  benchmark:
  pool:
  pool_size:
    type: INTEGER
    description: Models drawn from those that answered a question.
    tests: [not_null, {between: [1, null]}]
  n_questions:
    type: INTEGER
    description: Questions that are not thin and that so many models answered.
    tests: [not_null]
  floor_share:
    type: DOUBLE
    description: The expected share of them on the floor.
    tests: [not_null, {between: [0, 1]}]
  ceiling_share:
    type: DOUBLE
    description: The expected share on the ceiling.
    tests: [not_null, {between: [0, 1]}]
