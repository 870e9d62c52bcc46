description: >-
  The ranks that each model could truly have: below the models shown to beat it, and above those
  that it is shown to beat.
grain: "One row per benchmark and complete model, where there are two or more."
key: [benchmark, model]
columns:
  benchmark:
  model:
  rank: {type: INTEGER, description: As in `scores`., tests: [not_null, {between: [1, null]}]}
  rank_low:
    type: INTEGER
    description: >-
      The best rank in the model's 95% interval, from paired tests with Holm's correction over its
      own comparisons, allowing for clusters.
    tests: [not_null, {between: [1, null]}]
  rank_high:
    type: INTEGER
    description: The worst rank in that interval.
    tests: [not_null, {between: [1, null]}]
  unclustered_rank_low:
    type: INTEGER
    description: "`rank_low` if questions are taken as independent."
    tests: [not_null, {between: [1, null]}]
  unclustered_rank_high:
    type: INTEGER
    description: "`rank_high` if questions are taken as independent."
    tests: [not_null, {between: [1, null]}]
  is_exact:
    type: BOOLEAN
    description: >-
      All pairs were tested. If not, a bound on each pair's error gives a wider interval.
    tests: [not_null]
tests:
  interval_holds_the_rank: rank BETWEEN rank_low AND rank_high
