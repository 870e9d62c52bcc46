SELECT
    stored.file_id,
    stored.benchmark AS benchmark_in_file,
    coalesce(benchmark_alias.new_name, stored.benchmark) AS benchmark,
    file.arrived_at,
    stored.is_metadata
FROM (SELECT DISTINCT file_id, benchmark, is_metadata FROM stored_question_facts) AS stored
JOIN ledger_files AS file USING (file_id)
LEFT JOIN (FROM settings_aliases WHERE kind = 'benchmarks') AS benchmark_alias
    ON benchmark_alias.old_name = stored.benchmark
WHERE file.status = 'loaded'
