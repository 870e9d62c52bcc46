description: >-
  Outcomes of models with one run and one attempt a question. They need no grouping and only three
  columns, which makes a large leaderboard several times cheaper to load.
grain: One row per model and question.
materialized: by_model
key: [model_key, question_key]
columns:
  model_key:
  question_key:
  score: {type: DOUBLE, description: The attempt's score., tests: [not_null, {between: [0, 1]}]}
