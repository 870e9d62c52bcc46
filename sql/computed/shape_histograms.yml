description: >-
  The histogram of pass shares, beside what independent models and the two fits would give. Thin
  questions are left out.
grain: "One row per benchmark, pool and bin."
key: [benchmark, pool, bin]
columns:
  benchmark:
  pool:
  bin:
    type: INTEGER
    description: "From 0. The first bin is the floor alone, and the last the ceiling alone."
    tests: [not_null]
  pass_share_low:
    type: DOUBLE
    description: An inner bin holds pass shares above this.
    tests: [not_null, {between: [0, 1]}]
  pass_share_high:
    type: DOUBLE
    description: "An inner bin holds pass shares up to this, but below 1."
    tests: [not_null, {between: [0, 1]}]
  n_questions: {type: INTEGER, description: Questions in the bin., tests: [not_null]}
  observed_share:
    type: DOUBLE
    description: Their share of the questions.
    tests: [not_null, {between: [0, 1]}]
  independent_share:
    type: DOUBLE
    description: The share expected of independent models with the same scores.
    tests: [not_null, {between: [0, 1]}]
  gaussian_share:
    type: DOUBLE
    description: The share under the fitted Gaussian.
    tests: [{between: [0, 1]}]
  point_masses_share:
    type: DOUBLE
    description: The share under the fit with point masses.
    tests: [{between: [0, 1]}]
