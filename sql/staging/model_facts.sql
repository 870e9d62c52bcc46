WITH known_models AS (
    SELECT DISTINCT benchmark, model FROM staging.names WHERE is_current AND NOT is_forgotten
),

facts AS (
    SELECT
        stored.* REPLACE (
            coalesce(benchmark_alias.new_name, stored.benchmark) AS benchmark,
            coalesce(model_alias.new_name, stored.model) AS model,
            coalesce(stored.name, 'date') AS name
        ),
        file.arrived_at
    FROM stored_model_facts AS stored
    JOIN ledger_files AS file USING (file_id)
    LEFT JOIN (FROM settings_aliases WHERE kind = 'benchmarks') AS benchmark_alias
        ON benchmark_alias.old_name = stored.benchmark
    LEFT JOIN (FROM settings_aliases WHERE kind = 'models') AS model_alias
        ON model_alias.old_name = stored.model
    WHERE file.status = 'loaded'
        AND (
            stored.is_metadata
            OR (stored.file_id, stored.model) NOT IN (
                SELECT (file_id, model_in_file) FROM staging.names
                GROUP BY ALL HAVING bool_and(is_forgotten)
            )
        )
)

SELECT known_models.*, facts.name, facts.value, facts.date, facts.is_metadata
FROM known_models
JOIN facts ON facts.model = known_models.model
    AND coalesce(facts.benchmark = known_models.benchmark, true)
QUALIFY row_number() OVER (
    PARTITION BY known_models.benchmark, known_models.model, facts.name
    ORDER BY
        facts.is_metadata DESC,
        facts.benchmark IS NULL,
        -- A rerun does not make a model newer.
        CASE WHEN NOT facts.is_metadata THEN facts.date END,
        facts.arrived_at DESC, facts.dump_number DESC, facts.value, facts.date
) = 1
