SELECT benchmark, model, name, value
FROM staging.model_facts
WHERE value IS NOT NULL
