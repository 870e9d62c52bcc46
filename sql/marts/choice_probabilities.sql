WITH with_probabilities AS (
    SELECT * FROM staging.pending_series
    QUALIFY bool_or(has_probabilities) OVER (PARTITION BY model_key)
),

-- The run that gave the outcome, so that an older run's probabilities do not outlive it.
newest AS (
    SELECT benchmark, model, question, choice_probabilities, right_choice
    FROM stored_results
    JOIN with_probabilities USING (series_id)
    SEMI JOIN staging.usable_questions USING (benchmark_key, question)
    WHERE score IS NOT NULL
    QUALIFY recency = max(recency) OVER (PARTITION BY model_key, question)
)

SELECT
    benchmark,
    model,
    question,
    max(choice_probabilities) AS probabilities,
    arg_max(right_choice, choice_probabilities) AS right_choice,
    exact_mean(choice_probabilities[right_choice + 1]) AS right_probability
FROM newest
WHERE choice_probabilities IS NOT NULL
GROUP BY ALL
