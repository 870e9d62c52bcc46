description: >-
  Which model dominates which. Above 200 models, only each model's best dominator is stored.
grain: "One row per benchmark, rule, axis, model and dominating model."
key: [benchmark, rule, axis, model, dominated_by]
columns:
  benchmark:
  rule:
    type: VARCHAR
    description: >-
      `equal`, `balanced`, `separating`, `target` (the questions' `weight`) or `target:MIX` (a mix
      of skills in the settings).
    tests: [not_null]
  axis:
    type: VARCHAR
    description: >-
      `cost`, `latency` or another number of the models, eight at most. Less is taken as better;
      `evalshape frontier --maximize` turns that round.
    tests: [not_null]
  model:
  dominated_by:
    type: VARCHAR
    description: "A model at least as good on the score and the axis, and better on one."
    tests: [not_null]
