"""The store, the SQL runner and publishing: the only code that writes results."""
