SELECT benchmark FROM staging.fingerprints
