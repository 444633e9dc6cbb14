"""Answering repetitions as they happen."""
