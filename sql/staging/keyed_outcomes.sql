SELECT * FROM staging.measured_outcomes
UNION ALL
SELECT * FROM staging.listed_outcomes
