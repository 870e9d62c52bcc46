SELECT DISTINCT benchmark, model FROM staging.series
