description: >-
  Whether a benchmark is bell-shaped, and how concentrated its failures are. Thin questions are left
  out. The fits need five models and ten questions, and are NULL below that.
grain: One row per benchmark and pool of three or more models.
key: [benchmark, pool]
columns:
  benchmark:
  pool:
  n_models: {type: INTEGER, description: Models in the pool., tests: [not_null]}
  n_questions:
    type: INTEGER
    description: Questions that three or more of the pool's models answered.
    tests: [not_null]
  floor_share:
    type: DOUBLE
    description: The share of those questions on the floor.
    tests: [not_null, {between: [0, 1]}]
  ceiling_share:
    type: DOUBLE
    description: The share on the ceiling.
    tests: [not_null, {between: [0, 1]}]
  independent_floor_share:
    type: DOUBLE
    description: >-
      The floor that independent models with the same scores would leave: Π(1 − score) for
      pass/fail.
    tests: [not_null, {between: [0, 1]}]
  independent_ceiling_share:
    type: DOUBLE
    description: The ceiling that they would leave.
    tests: [not_null, {between: [0, 1]}]
  n_draws:
    type: INTEGER
    description: >-
      Simulated questions behind `independent_share` in `shape_histograms`, with gaps or fractional
      scores; NULL when it is exact.
  gini:
    type: DOUBLE
    description: >-
      Gini coefficient of failures over questions: 0 when all fail equally often. NULL without
      failures.
    tests: [{between: [0, 1]}]
  hardest_fifth_share:
    type: DOUBLE
    description: The share of all failures that falls on the hardest 20% of questions.
    tests: [{between: [0, 1]}]
  n_sole_solved:
    type: INTEGER
    description: Questions that exactly one model solves.
    tests: [not_null]
  better_fit:
    type: VARCHAR
    description: The fit with the lower BIC.
    tests: [{accepted_values: [gaussian, point_masses]}]
  gaussian_mean:
    type: DOUBLE
    description: "Centre of the discretised Gaussian, cut off at 0 and 1."
    tests: [{between: [0, 1]}]
  gaussian_sd:
    type: DOUBLE
    description: Its standard deviation before the cut.
    tests: [{between: [0, null]}]
  gaussian_bic: {type: DOUBLE, description: Its Bayesian information criterion; lower is better.}
  floor_mass:
    type: DOUBLE
    description: "The other fit's point mass at 0: the floor beyond its beta-binomial's own."
    tests: [{between: [0, 1]}]
  ceiling_mass: {type: DOUBLE, description: Its point mass at 1., tests: [{between: [0, 1]}]}
  beta_a:
    type: DOUBLE
    description: First shape parameter of its beta-binomial.
    tests: [{between: [0, null]}]
  beta_b: {type: DOUBLE, description: Second shape parameter., tests: [{between: [0, null]}]}
  point_masses_bic: {type: DOUBLE, description: Its Bayesian information criterion.}
