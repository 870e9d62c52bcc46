WITH answered AS (
    SELECT DISTINCT pending.benchmark_key, result.question
    FROM stored_results AS result
    JOIN staging.pending_series AS pending USING (series_id)
)

SELECT benchmark, question FROM answered JOIN staging.benchmark_keys USING (benchmark_key)
UNION
SELECT benchmark, question FROM staging.question_facts WHERE is_metadata
