description: >-
  How the floor, the ceiling and the top scores moved as models arrived. Models without a date are
  left out. A benchmark with only reported scores has no question counts here.
grain: One row per benchmark and date on which a model arrived.
key: [benchmark, as_of]
columns:
  benchmark:
  as_of: {type: DATE, description: The row covers the models dated up to this day., tests: [not_null]}
  n_models: {type: INTEGER, description: "Those models, partial ones included.", tests: [not_null]}
  n_questions: {type: INTEGER, description: Questions that any of them answered.}
  n_floor: {type: INTEGER, description: Questions seen by three or more of them and solved by none.}
  n_ceiling: {type: INTEGER, description: Questions seen by three or more of them and solved by all.}
  n_thin: {type: INTEGER, description: Questions seen by under three of them.}
  floor_share:
    type: DOUBLE
    description: "`n_floor` / `n_questions`; NULL when every question is thin."
    tests: [{between: [0, 1]}]
  ceiling_share:
    type: DOUBLE
    description: "`n_ceiling` / `n_questions`; NULL when every question is thin."
    tests: [{between: [0, 1]}]
  best_model: {type: VARCHAR, description: The best complete model by then.}
  best_score: {type: DOUBLE, description: Its score., tests: [{between: [0, 1]}]}
  n_top_models: {type: INTEGER, description: "Complete models in the top pool by then, at most five."}
  top_score: {type: DOUBLE, description: Their mean score., tests: [{between: [0, 1]}]}
  saturation_index:
    type: DOUBLE
    description: As in `saturation`; NULL with under five complete models.
    tests: [{between: [0, 1]}]
tests:
  regions_fit: n_questions IS NULL OR n_floor + n_ceiling + n_thin <= n_questions
