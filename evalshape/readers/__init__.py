"""Readers turn dump files into results."""
