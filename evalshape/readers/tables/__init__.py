"""Readers for tables: long, wide, leaderboards and metadata."""
