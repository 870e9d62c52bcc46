"""Statistics: arrays and frames in, frozen results out. No I/O, explicit seeds."""
