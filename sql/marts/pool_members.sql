SELECT benchmark, 'all' AS pool, model FROM models
UNION ALL
SELECT benchmark, 'top', model
FROM models
WHERE is_complete
QUALIFY row_number() OVER (PARTITION BY benchmark ORDER BY round(score, 12) DESC, model) <= 5
UNION ALL
SELECT DISTINCT benchmark, pool, model
FROM models
JOIN settings_pools ON regexp_full_match(model, pattern)
