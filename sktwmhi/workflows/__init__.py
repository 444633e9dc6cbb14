"""Each job from files to files: a function of its module's name, which returns a typed result.

Progress, notes and cancelling pass through the `Caller` that is serving, and nothing else is
printed. Options that are not described here are those of the command of the same name.
"""
