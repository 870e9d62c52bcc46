"""Dagster assets and checks: each reads, calls the library and writes."""
