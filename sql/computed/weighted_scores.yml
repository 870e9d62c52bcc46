description: >-
  Scores under each weighting rule, and the frontier against cost. A benchmark with only reported
  scores has the equal rule alone.
grain: "One row per benchmark, rule and model."
key: [benchmark, rule, model]
columns:
  benchmark:
  rule:
    type: VARCHAR
    description: >-
      `equal`, `balanced`, `separating`, `target` (the questions' `weight`) or `target:MIX` (a mix
      of skills in the settings).
    tests: [not_null]
  model:
  score:
    type: DOUBLE
    description: Σws / Σw over the questions answered; NULL if none of them has weight.
    tests: [{between: [0, 1]}]
  sem:
    type: DOUBLE
    description: >-
      Its standard error, summed by cluster where two or more clusters carry weight. For a reported
      score, the stated one.
    tests: [{between: [0, null]}]
  unclustered_sem:
    type: DOUBLE
    description: Its standard error if questions are taken as independent.
    tests: [{between: [0, null]}]
  effective_size:
    type: DOUBLE
    description: "(Σw)² / Σw²: as many equally weighted questions would be as precise."
    tests: [{between: [0, null]}]
  rank:
    type: INTEGER
    description: 1 for the best complete model; NULL for a partial one.
    tests: [{between: [1, null]}]
  rank_shift: {type: INTEGER, description: Places gained against the equal rule.}
  cost: {type: DOUBLE, description: The model's cost; NULL if unknown.}
  on_frontier:
    type: BOOLEAN
    description: >-
      No other model is as good and as cheap, and better on one of the two. NULL for an unknown cost
      or a partial model.
tests:
  unknown_cost_is_not_judged: cost IS NOT NULL OR on_frontier IS NULL
