SELECT
    stored.series_id,
    names.benchmark,
    names.model,
    names.model_in_file,
    names.path,
    names.arrived_at,
    stored.file_id,
    coalesce(metric_alias.new_name, stored.metric) AS metric,
    stored.metric_rank,
    stored.metric = 'score' AND count(*) OVER same_run = 1 AS is_unnamed,
    dense_rank() OVER (
        ORDER BY
            coalesce(stored.run_at, names.arrived_at), names.arrived_at,
            stored.file_id, stored.dump_number
    ) AS run_order,
    stored.system,
    stored.attempt_group,
    stored.lists_only_solved,
    stored.n_stated_questions,
    stored.n_rows,
    stored.n_missing,
    stored.n_repeats,
    stored.has_details,
    stored.has_probabilities,
    stored.has_hashes
FROM stored_series AS stored
JOIN staging.names
    ON (names.file_id, names.benchmark_in_file, names.model_in_file)
        = (stored.file_id, stored.benchmark, stored.model)
LEFT JOIN (FROM settings_aliases WHERE kind = 'metrics') AS metric_alias
    ON metric_alias.old_name = stored.metric
WHERE names.is_current AND NOT names.is_forgotten
WINDOW same_run AS (PARTITION BY stored.file_id, stored.dump_number, stored.benchmark, stored.model)
