SELECT
    names.benchmark,
    names.model,
    names.model_in_file,
    names.path,
    names.is_current,
    stored.file_id,
    coalesce(metric_alias.new_name, stored.metric) AS metric,
    stored.position = min(stored.position) OVER same_subject AS is_default,
    bool_and(stored.metric = 'score') OVER same_subject AS is_unnamed,
    stored.skill,
    stored.system,
    stored.score,
    stored.rounding,
    stored.sem,
    stored.n_questions,
    stored.is_accuracy,
    stored.is_comparable,
    stored.recomputed_score,
    stored.n_recomputed,
    coalesce(stored.stated_at, names.arrived_at) AS stated_at,
    row_number() OVER (
        ORDER BY
            coalesce(stored.stated_at, names.arrived_at), names.arrived_at,
            stored.file_id, stored.dump_number, stored.position DESC
    ) AS statement_order
FROM stored_statements AS stored
JOIN staging.names
    ON (names.file_id, names.benchmark_in_file, names.model_in_file)
        = (stored.file_id, stored.benchmark, stored.model)
LEFT JOIN (FROM settings_aliases WHERE kind = 'metrics') AS metric_alias
    ON metric_alias.old_name = stored.metric
WHERE NOT names.is_forgotten
WINDOW same_subject AS (
    PARTITION BY stored.file_id, stored.dump_number, stored.benchmark, stored.model, stored.skill
)
