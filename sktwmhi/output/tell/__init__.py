"""The report of a tell."""
