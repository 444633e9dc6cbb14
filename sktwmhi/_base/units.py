"""The units of time that tables name."""

import re

# How each unit is written, in a header or after a number, and how many make a second.
UNITS = {
    "seconds": (r"s|secs?|seconds?|秒", 1.0),
    "frames": (r"f|frames?|frame(?:no|number|index)|フレーム", 1.0),
    "milliseconds": (r"ms|msecs?|millis(?:econds?)?", 1e3),
    "microseconds": (r"[μu]s|microseconds?", 1e6),
    "minutes": (r"mins?|minutes?", 1 / 60),
    "hours": (r"h|hours?", 1 / 3600),
}
UNIT = "|".join(pattern for pattern, _ in UNITS.values())


def unit_named(word: str) -> str | None:
    """Return the unit that a word names, if any."""
    return next((unit for unit, (names, _) in UNITS.items() if re.fullmatch(names, word)), None)
