description: The benchmarks and models in each stored file, under their aliases.
grain: One row per file, and benchmark and model as the file names them.
key: [file_id, benchmark_in_file, model_in_file]
columns:
  file_id:
  benchmark_in_file: {type: VARCHAR, description: The benchmark's name before aliases.}
  model_in_file:
  benchmark:
  model:
  path:
  arrived_at:
  is_current: {type: BOOLEAN, description: The file has not been superseded.}
  is_forgotten: {type: BOOLEAN, description: The model was withdrawn from the file at this path.}
