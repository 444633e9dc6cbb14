"""Reading the options' values as people type them. A `ValueError` says what was expected."""

import re
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any

from ..comparison.methods import METHODS, QUICK
from ..datasets.cells import parse_event


def whole_number(least: int, most: int, text: str) -> int:
    """Read a whole number within bounds."""
    if not (text.isdecimal() and least <= int(text) <= most):
        raise ValueError(f"give a whole number from {least} to {most}.")
    return int(text)


def jobs(text: str) -> int:
    """Read a number of threads."""
    if not text.removeprefix("-").isdecimal() or int(text) == 0:
        raise ValueError("give at least 1, or -1 for all cores.")
    return int(text)


def words(text: str) -> list[str]:
    """Read words with commas between them."""
    return [word.strip() for word in text.split(",") if word.strip()]


def column(text: str) -> tuple[str, str]:
    """Read NAME=HEADER."""
    role, equals, header = text.partition("=")
    if not equals:
        raise ValueError(f"write NAME=HEADER, as in label=Course, not {text!r}.")
    return role.strip().lower(), header.strip()


def observer(text: str) -> tuple[str, float] | Path:
    """Read NAME=SCORE, where the score is 14/20, 70% or 0.7, or the path of viewers' answers."""
    if Path(text).is_file():
        return Path(text)
    name, _, score = (part.strip() for part in text.rpartition("="))
    try:
        share = float(Fraction(score.removesuffix("%")) / (100 if score.endswith("%") else 1))
    except (ValueError, ZeroDivisionError):
        share = -1
    if not name or not 0 <= share <= 1:
        raise ValueError(
            f"write NAME=14/20, NAME=70%, NAME=0.7 or a file of answers, not {text!r}."
        )
    return name, share


def examples(text: str) -> list[tuple[str, float]]:
    """Read TIME or VIDEO=TIME, such as 62.5 or 1:02.5. Commas may part several times."""
    video, _, times = text.rpartition("=")
    if not (words(times) and all(re.fullmatch(r"(\d+:){0,2}\d*\.?\d+", t) for t in words(times))):
        raise ValueError(f"write times such as 62.5, 1:02.5 or day2.mp4=62.5, not {text!r}.")
    return [(video, parse_event(time)[0]) for time in words(times)]


def method_names(text: str) -> list[str]:
    """Read method names with commas between them. ``quick`` stands for the default set."""
    names = words(text.lower())
    for name in set(names) - {*METHODS, "quick"}:
        raise ValueError(f"there is no method {name!r}; choose from quick, {', '.join(METHODS)}.")
    return [each for name in names for each in (QUICK if name == "quick" else [name])]


# What becomes of the list that an option of several words has gathered.
GATHERED: dict[str, Callable[[list[Any]], Any]] = {
    "columns": dict,
    "examples": lambda parts: [one for part in parts for one in part],
    "mirror": lambda athletes: athletes or True,
    "labels": lambda parts: words(",".join(parts)),
}
