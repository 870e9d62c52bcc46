"""Condensed sets: choose a few questions and estimate the full score from them."""
