"""Reviewing repetitions: their table, the marks on the athlete, and the offline page."""
