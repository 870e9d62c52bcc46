description: >-
  Each model's result on each question, under the benchmark's primary metric. An unknown result
  has no row; see `missing_results`.
grain: One row per benchmark, model and question.
materialized: view
tested_through: [plain_outcomes, merged_outcomes, listed_outcomes]
key: [benchmark, model, question]
columns:
  benchmark:
  model:
  question:
  score: {type: DOUBLE, description: "The mean of the attempts, on [0, 1]."}
  n_attempts: {type: INTEGER, description: Scored attempts.}
  within_variance: {type: DOUBLE, description: The sample variance of the attempts; NULL below two.}
  n_errors:
    type: INTEGER
    description: Attempts that ended in an error and were scored all the same, as the harness does.
