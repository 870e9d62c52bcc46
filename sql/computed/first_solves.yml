description: When and by whom each question was first solved. Only dated models count.
grain: One row per benchmark and question on which a dated model scored above zero.
key: [benchmark, question]
columns:
  benchmark:
  question:
  model:
    type: VARCHAR
    description: The earliest model to score above zero; the first by name among those of one date.
    tests: [not_null]
  date: {type: DATE, description: That model's date., tests: [not_null]}
  n_earlier_models:
    type: INTEGER
    description: Models with an earlier date, whether or not they answered the question.
    tests: [not_null]
