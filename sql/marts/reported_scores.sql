WITH of_primary_metric AS (
    SELECT statements.*, max(n_questions) OVER (PARTITION BY statements.benchmark, model) AS n_most
    FROM staging.statements
    JOIN metrics ON metrics.benchmark = statements.benchmark AND metrics.is_primary
    WHERE statements.is_current AND statements.skill IS NULL
        AND (statements.metric = metrics.metric OR (statements.is_unnamed AND metrics.is_default))
),

-- The newest statement, but a short rerun does not displace a full run.
newest AS (
    SELECT * FROM of_primary_metric
    QUALIFY row_number() OVER (
        PARTITION BY benchmark, model
        ORDER BY coalesce(n_questions < 0.9 * n_most, false), statement_order DESC
    ) = 1
)

SELECT
    benchmark, model, score, metric, rounding, sem, n_questions, is_accuracy, date, cost,
    stated_at, path
FROM newest
LEFT JOIN staging.model_profiles USING (benchmark, model)
