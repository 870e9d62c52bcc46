description: The questions that each method chooses from all complete models, at several sizes.
grain: One row per benchmark, method, size and chosen question.
key: [benchmark, method, size, question]
columns:
  benchmark:
  method:
    type: VARCHAR
    description: "`auto` (the default), `random`, `information`, `irt` or `disco`."
    tests: [not_null, {accepted_values: [auto, random, information, irt, disco]}]
  size: {type: INTEGER, description: Questions in the set., tests: [not_null]}
  question:
  position: {type: INTEGER, description: "Its place in the set, from 1.", tests: [not_null]}
  n_fitted_models:
    type: INTEGER
    description: Source models that the method learnt from; of a very large pool, an even sample.
    tests: [not_null]
tests:
  within_the_set: '"position" BETWEEN 1 AND size'
