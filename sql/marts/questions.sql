SELECT benchmark, question, facts.cluster, facts.skill, facts.weight, facts.text
FROM staging.question_totals
LEFT JOIN staging.question_facts AS facts USING (benchmark, question)
