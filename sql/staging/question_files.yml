description: The files that describe a benchmark's questions.
grain: One row per file, benchmark as the file names it, and kind of description.
key: [file_id, benchmark_in_file, is_metadata]
columns:
  file_id:
  benchmark_in_file: {type: VARCHAR, description: The benchmark's name before aliases.}
  benchmark:
  arrived_at:
  is_metadata: {type: BOOLEAN, description: A questions table and not a harness's output.}
