WITH in_files AS (
    SELECT file_id, benchmark, model FROM stored_series
    UNION
    SELECT file_id, benchmark, model FROM stored_statements
),

renamed AS (
    SELECT
        file_id,
        in_files.benchmark AS benchmark_in_file,
        in_files.model AS model_in_file,
        coalesce(benchmark_alias.new_name, in_files.benchmark) AS benchmark,
        coalesce(model_alias.new_name, in_files.model) AS model
    FROM in_files
    LEFT JOIN (FROM settings_aliases WHERE kind = 'benchmarks') AS benchmark_alias
        ON benchmark_alias.old_name = in_files.benchmark
    LEFT JOIN (FROM settings_aliases WHERE kind = 'models') AS model_alias
        ON model_alias.old_name = in_files.model
)

SELECT
    renamed.*,
    file.path,
    file.arrived_at,
    file.status = 'loaded' AS is_current,
    EXISTS (
        SELECT 1
        FROM ledger_forgotten_models AS forgotten
        WHERE forgotten.model IN (renamed.model, renamed.model_in_file)
            AND coalesce(forgotten.benchmark IN (renamed.benchmark, renamed.benchmark_in_file), true)
            AND file.first_file_id <= forgotten.last_file_id
    ) AS is_forgotten
FROM renamed
JOIN ledger_files AS file USING (file_id)
WHERE file.is_stored AND file.status IN ('loaded', 'superseded')
