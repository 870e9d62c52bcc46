SELECT
    model_key,
    count(*) AS n_questions,
    sum(n_attempts) AS n_attempts,
    exact_mean(score) AS score
FROM staging.keyed_outcomes
WHERE model_key IN (SELECT model_key FROM staging.changed_models)
GROUP BY model_key
