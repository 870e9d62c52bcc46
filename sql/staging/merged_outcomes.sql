WITH attempts AS (
    SELECT
        pending.model_key,
        usable.question_key,
        pending.recency,
        result.score,
        coalesce(result.n_attempts, 1) AS n,
        coalesce(result.is_error, false)::INTEGER AS n_errors
    FROM stored_results AS result
    JOIN staging.pending_series AS pending USING (series_id)
    JOIN staging.usable_questions AS usable USING (benchmark_key, question)
    WHERE result.score IS NOT NULL AND NOT pending.is_plain AND NOT pending.lists_only_solved
),

-- A row of several trials holds passes and failures, whose squares are themselves.
by_run AS (
    SELECT
        model_key,
        question_key,
        recency,
        sum(n) AS n_attempts,
        CASE WHEN min(score) = max(score) THEN min(score)
            ELSE sum(fixed_point(score)::HUGEINT * n) / (sum(n) * fixed_point(1)::DOUBLE)
        END AS mean,
        sum(fixed_point(CASE WHEN n > 1 THEN score ELSE score * score END)::HUGEINT * n)
            / (sum(n) * fixed_point(1)::DOUBLE) AS mean_square,
        sum(n_errors) AS n_errors
    FROM attempts
    GROUP BY ALL
),

newest AS (
    SELECT * FROM by_run
    QUALIFY recency = max(recency) OVER (PARTITION BY model_key, question_key)
)

SELECT
    model_key,
    question_key,
    mean AS score,
    n_attempts,
    CASE WHEN n_attempts > 1
        THEN round(greatest(0, mean_square - mean * mean) * n_attempts / (n_attempts - 1), 13)
    END AS within_variance,
    n_errors
FROM newest
