"""Readers for the output of eval harnesses."""
