"""The recommended classifier, and the ensemble inside it."""
