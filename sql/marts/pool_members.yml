description: Which models are in each pool. A tie for the last place in `top` goes by name.
grain: One row per benchmark, pool and model.
materialized: by_benchmark
key: [benchmark, pool, model]
columns:
  benchmark:
  pool:
  model:
