"""The HTML report: one payload, pure rendering."""
