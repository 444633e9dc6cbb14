"""Each job from files to files, with progress and cancelling."""
