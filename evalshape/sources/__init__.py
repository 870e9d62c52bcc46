"""Fetching the sources listed in the settings."""
