SELECT
    model_keys.benchmark,
    model_keys.model,
    question_keys.question,
    keyed.score,
    keyed.n_attempts,
    keyed.within_variance,
    keyed.n_errors
FROM staging.keyed_outcomes AS keyed
JOIN staging.model_keys USING (model_key)
JOIN staging.question_keys USING (question_key)
