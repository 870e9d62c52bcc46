SELECT pending.model_key, usable.question_key, result.score
FROM stored_results AS result
JOIN staging.pending_series AS pending USING (series_id)
JOIN staging.usable_questions AS usable USING (benchmark_key, question)
WHERE result.score IS NOT NULL AND pending.is_plain
