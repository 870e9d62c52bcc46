# Columns that mean the same in every table. A table's own YAML may name one and say no more.
benchmark: {type: VARCHAR, description: The benchmark's name., tests: [not_null]}
model: {type: VARCHAR, description: The system under evaluation., tests: [not_null]}
question: {type: VARCHAR, description: The question's id within its benchmark., tests: [not_null]}
pool:
  type: VARCHAR
  description: "The pool of models: `all`, `top` (the best five complete models) or a named one."
  tests: [not_null]
metric: {type: VARCHAR, description: "The per-question metric; `score` if the file names none."}
skill: {type: VARCHAR, description: The subject or skill.}
file_id: {type: BIGINT, description: A version of a file; see `files`., tests: [not_null]}
path: {type: VARCHAR, description: The source file. A path inside the home is relative to it.}
arrived_at: {type: TIMESTAMP, description: When the file entered the store (UTC).}
date: {type: DATE, description: "The model's date, from a models table, else its earliest run."}
cost: {type: DOUBLE, description: The model's cost. NULL is unknown and not free.}
benchmark_key: {type: INTEGER, description: Stands for the benchmark., tests: [not_null]}
model_key:
  type: BIGINT
  description: Stands for a model on one benchmark. Its upper 32 bits are the benchmark's key.
  tests: [not_null]
question_key: {type: INTEGER, description: Stands for a benchmark's question., tests: [not_null]}
series_id: {type: BIGINT, description: "One dump's results for a benchmark, model and metric."}
model_in_file: {type: VARCHAR, description: The model's name before aliases.}
system: {type: VARCHAR, description: "What was run, where the harness says."}
