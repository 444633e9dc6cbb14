"""What the app makes of a project: its report, its groups, and the answers for new clips."""
