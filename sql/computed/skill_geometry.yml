description: The floor and ceiling of each skill.
grain: "One row per benchmark, pool in `shapes`, and skill."
key: [benchmark, pool, skill]
columns:
  benchmark:
  pool:
  skill:
    type: VARCHAR
    description: "The skill, from the questions table or the harness."
    tests: [not_null]
  n_questions:
    type: INTEGER
    description: Questions of the skill that any of the pool answered.
    tests: [not_null]
  n_floor: {type: INTEGER, description: Those that none solves., tests: [not_null]}
  n_ceiling: {type: INTEGER, description: Those that all solve., tests: [not_null]}
  n_thin: {type: INTEGER, description: Those seen by under three models., tests: [not_null]}
  floor_share:
    type: DOUBLE
    description: "`n_floor` / `n_questions`; NULL when every question is thin."
    tests: [{between: [0, 1]}]
  ceiling_share:
    type: DOUBLE
    description: "`n_ceiling` / `n_questions`; NULL when every question is thin."
    tests: [{between: [0, 1]}]
tests:
  regions_fit: n_floor + n_ceiling + n_thin <= n_questions
