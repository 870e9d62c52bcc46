WITH totals AS (
    SELECT question_key, count(*) AS n_models, exact_mean(score) AS pass_share
    FROM staging.keyed_outcomes
    WHERE benchmark_key IN (SELECT benchmark_key FROM staging.changed_benchmarks)
    GROUP BY question_key
)

SELECT benchmark, question, n_models, pass_share
FROM totals
JOIN staging.question_keys USING (question_key)
