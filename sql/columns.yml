# Columns that mean the same in every table. A table's own YAML may name one and say no more.
benchmark: {type: VARCHAR, description: The benchmark's name., tests: [not_null]}
model: {type: VARCHAR, description: The system under evaluation., tests: [not_null]}
question: {type: VARCHAR, description: The question's id within its benchmark., tests: [not_null]}
pool:
  type: VARCHAR
  description: "The pool of models: `all`, `top` (the best five complete models) or a named one."
  tests: [not_null]
metric: {type: VARCHAR, description: "The per-question metric; `score` if the file names none."}
