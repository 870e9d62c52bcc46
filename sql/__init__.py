"""SQL models and the descriptions of every table."""
