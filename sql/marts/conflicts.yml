description: Runs that share a name or question ids but are not alike. Each raises an alert.
grain: One row per benchmark, kind and subject.
materialized: by_benchmark
key: [benchmark, kind, subject]
columns:
  benchmark:
  kind:
    type: VARCHAR
    description: "`question_conflict` or `model_conflict`."
    tests: [{accepted_values: [question_conflict, model_conflict]}]
  subject: {type: VARCHAR, description: "The model, or for questions the benchmark."}
  message: {type: VARCHAR, description: What differs and what to do.}
