"""Ways to start work: Dagster definitions, the sensor, schedules and the command line."""
