"""Great Expectations suites, the alert life cycle and delivery."""
