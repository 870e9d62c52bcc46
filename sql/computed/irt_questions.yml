description: Each question under the 2PL model, P(pass) = σ(discrimination × ability − difficulty).
grain: One row per benchmark and question. The estimates are NULL if no fitted model answered it.
key: [benchmark, question]
columns:
  benchmark:
  question:
  n_models: {type: INTEGER, description: Fitted models that answered it., tests: [not_null]}
  discrimination: {type: DOUBLE, description: "α; negative when weaker models pass more often."}
  discrimination_se: {type: DOUBLE, description: Its standard error., tests: [{between: [0, null]}]}
  difficulty: {type: DOUBLE, description: "β, the log odds that the average model fails."}
  difficulty_se: {type: DOUBLE, description: Its standard error., tests: [{between: [0, null]}]}
  half_pass_ability:
    type: DOUBLE
    description: "β / α, the ability that passes half the time; NULL when |α| is under 0.05."
  information:
    type: DOUBLE
    description: "α² P (1 − P), averaged over the abilities of the best five models."
    tests: [{between: [0, null]}]
  n_fitted_models:
    type: INTEGER
    description: Models that the fit used. On a large benchmark a refit may wait for a few more.
    tests: [not_null]
