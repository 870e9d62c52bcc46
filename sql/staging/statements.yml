description: Every score that a file has stated, superseded files included.
grain: One row per statement.
key: [statement_order]
columns:
  benchmark:
  model:
  model_in_file:
  system:
  path:
  is_current: {type: BOOLEAN, description: The file has not been superseded.}
  file_id:
  metric:
  is_default: {type: BOOLEAN, description: The first metric that the dump states for the model.}
  is_unnamed: {type: BOOLEAN, description: "The only metric, which the file does not name."}
  skill:
  score: {type: DOUBLE, description: As stated., tests: [not_null, {between: [0, 1]}]}
  rounding: {type: DOUBLE, description: Half a unit of the last printed digit.}
  sem: {type: DOUBLE, description: As stated.}
  n_questions: {type: INTEGER, description: As stated.}
  is_accuracy: {type: BOOLEAN, description: A share of questions passed.}
  is_comparable: {type: BOOLEAN, description: Meant to equal the mean of the dump's own rows.}
  recomputed_score: {type: DOUBLE, description: That mean.}
  n_recomputed: {type: INTEGER, description: The questions in that mean.}
  stated_at: {type: TIMESTAMP, description: "The statement's own time, else its arrival."}
  statement_order: {type: BIGINT, description: Higher is newer.}
