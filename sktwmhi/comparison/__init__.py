"""Scoring several methods on the same folds."""
