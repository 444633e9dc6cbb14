"""Grouping clips by their form, and the map of them."""
