description: "The Lorenz curve of failures (1 − pass share) over questions, easiest first."
grain: "One row per benchmark, pool with any failure, and step of 2% of the questions."
key: [benchmark, pool, question_share]
columns:
  benchmark:
  pool:
  question_share:
    type: DOUBLE
    description: The easiest share of the questions.
    tests: [not_null, {between: [0, 1]}]
  failure_share:
    type: DOUBLE
    description: The share of all failures that falls on them.
    tests: [not_null, {between: [0, 1]}]
tests:
  curve_is_under_the_diagonal: failure_share <= question_share + 1e-6
