# Dagster's instance settings. `dagster dev` reads them here, and `evalshape serve` copies them
# into the home folder at each start. pipelines/dagster.yaml is a link to this file.

telemetry:
  enabled: false

nux:
  enabled: false

# Capturing each run's output would cost four more processes; it goes to the terminal instead.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

# A run from the UI would print a line for each table and check. The UI still shows them.
python_logs:
  python_log_level: INFO

# Unused, and each would poll the database all day.
auto_materialize:
  enabled: false
freshness:
  enabled: false

# One writer: runs wait in a queue.
run_queue:
  max_concurrent_runs: 1
  dequeue_interval_seconds: 2

# A run that never starts, or never obeys a cancellation, must not hold the queue.
run_monitoring:
  enabled: true
  start_timeout_seconds: 300
  cancel_timeout_seconds: 120

# The sensor deletes old runs itself.
retention:
  schedule:
    purge_after_days: 7
  sensor:
    purge_after_days:
      skipped: 1
      failure: 7
      success: 7
