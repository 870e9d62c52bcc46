description: Questions left out with `evalshape exclude`. Their results stay in the store.
grain: One row per excluded question.
key: [benchmark, question]
columns:
  benchmark:
  question:
  reason: {type: VARCHAR, description: The user's reason.}
  excluded_at: {type: TIMESTAMP, description: When it was excluded (UTC).}
