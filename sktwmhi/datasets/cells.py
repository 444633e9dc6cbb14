"""The values that people type in cells: names, times, heights, boxes, and yes or no."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from .._base.errors import InputError
from .._base.units import UNIT, UNITS, unit_named

EVENT_UNITS = ("seconds", "frames", "milliseconds", "minutes")
# How each unit of length is written, and its metres.
_METRE, _CM, _FOOT, _INCH = (
    "m|met(?:er|re)s?",
    "cms?|centimet(?:er|re)s?",
    "ft|feet|foot|'",
    "inch(?:es)?|ins?|\"|''",
)
_LENGTHS = {_METRE: 1.0, _CM: 0.01, "mm|millimet(?:er|re)s?": 0.001, _FOOT: 0.3048, _INCH: 0.0254}
LENGTH = "|".join(_LENGTHS)

DECIMAL = r"(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d{1,2})?"
_CLOCK = re.compile(r"(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]?\d(?:[.,]\d+)?)")
_TIMECODE = re.compile(r"(\d+)[:;]([0-5]\d)[:;]([0-5]\d)([:;])(\d{1,3})")
_QUANTITY = re.compile(rf"(frame)? ?\+?({DECIMAL}) ?({UNIT})?")
# A date, a time of day, or a rank.
_NO_TIME = re.compile(
    r"\d+([./-])\w+\1\d+.*|(0?[5-9]|1\d|2[0-3]):\d\d:\d\d(\.\d+)?|.*\d ?([ap]\.?m\.?|st|nd|rd|th)",
    re.IGNORECASE,
)
_SEPARATOR, _PIXELS = r"\s*[,;x\s]\s*", r"\d{1,6}(\.\d+)?"
YES = {"1", "1.0", "true", "yes", "y", "x", "✓", "✔"}
NO = {"0", "0.0", "false", "no", "n", "-"}


def tidy(text: str) -> str:
    """Return text with single spaces, and accents stored in one way."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def fold(text: str) -> str:
    """Return the form in which texts that differ in case, spacing or width are equal."""
    return tidy(unicodedata.normalize("NFKC", text)).casefold()


def name_key(name: str) -> str:
    """Return the form in which two spellings of a label or an athlete are equal."""
    return re.sub(r"(?<=[^\W\d])[.,;]$", "", fold(name))


def merge_spellings(names: Sequence[str]) -> list[str]:
    """Give names that differ only in case, spacing or a closing stop their commonest spelling."""
    counts = Counter(map(tidy, names))
    # Later entries win, so a tie goes to the shorter, then to ASCII and lower case, in any order.
    ranked = sorted(counts, key=lambda name: (counts[name], -len(name), name.isascii(), name))
    commonest = {name_key(name): name for name in ranked}
    return [commonest[name_key(name)] for name in names]


def is_slip(typed: str, meant: str) -> bool:
    """Tell whether one letter was added, lost, changed or swapped, in a word of four or more.

    Digits and short words are exempt, since they are how people number their classes.
    """
    words, wanted = (re.findall(r"[^\W\d_]+|.", text) for text in (typed, meant))
    pairs = [pair for pair in zip(words, wanted, strict=False) if pair[0] != pair[1]]
    if len(words) != len(wanted) or len(pairs) != 1 or len(pairs[0][1]) < 4:
        return False
    one, other = pairs[0]
    while one[:1] == other[:1]:
        one, other = one[1:], other[1:]
    swapped = one[1::-1] + one[2:]
    return other in (one[1:], swapped) or other[1:] in (one, one[1:])


def parse_number(text: str, what: str) -> float:
    """Return a number written with a decimal point or comma, perhaps followed by its unit."""
    if not (match := re.fullmatch(rf"\+?({DECIMAL}) ?(s|fps)?", fold(text))):
        raise InputError(f"{what} must be a positive number, got {text!r}.")
    return float(match[1].replace(",", "."))


def parse_seconds(text: str, what: str) -> float:
    """Return a length of time, which may be frames over a rate, such as ``40/120``."""
    frames, slash, rate = text.partition("/")
    divisor = parse_number(rate, what) if slash else 1
    if divisor == 0:
        raise InputError(f"{what} must not divide by zero, got {text!r}.")
    return parse_number(frames, what) / divisor


def _metres_in(word: str) -> float | None:
    return next((size for names, size in _LENGTHS.items() if re.fullmatch(names, word)), None)


def parse_height(text: str, header: str = "") -> float:
    """Return a person's height in metres, from a cell such as ``1,75``, ``175 cm`` or ``5'9"``.

    A bare number is in the unit that its `header` states, or else plainly in metres or centimetres.
    """
    typed = re.sub("[\u201c\u201d]", '"', re.sub("[\u2018\u2019\u2032`]", "'", fold(text)))
    typed = typed.replace(",", ".").rstrip(".")
    inches = r"(?:1[01]|0?\d)(?:\.\d+)?"
    if match := re.fullmatch(rf"(\d) ?(?:{_FOOT}|-)\.? ?({inches}) ?(?:{_INCH})?", typed):
        metres = _LENGTHS[_FOOT] * int(match[1]) + _LENGTHS[_INCH] * float(match[2])
    elif match := re.fullmatch(rf"(\d) ?(?:{_METRE}) ?(\d\d) ?(?:{_CM})?", typed):
        metres = int(match[1]) + int(match[2]) / 100
    elif match := re.fullmatch(rf"({DECIMAL}) ?({LENGTH})?", typed):
        stated = re.search(rf"(?:height|stature|[\W_])(?:in)?({LENGTH})\W*$", fold(header))
        value, unit = float(match[1]), _metres_in(match[2] or "")
        unit = unit or (stated and _metres_in(stated[1]))
        # 5.9 may be five feet and nine inches, and 75 may be inches or a small child's centimetres.
        in_feet = unit == _LENGTHS[_FOOT] and not value.is_integer()
        if in_feet or (not unit and (3 <= value < 8 or 36 <= value < 100)):
            raise InputError(
                f"the height {text!r} can be read in two ways. Write it as 175 cm, 69 in or 5'9\"."
            )
        metres = value * (unit or (1 if value < 3 else 0.01))
    else:
        raise InputError(f"write the height as 175 cm, 1.75 m or 5'9\", got {text!r}.")
    from ..video.clip import SHORTEST, TALLEST  # which would make `--help` wait for NumPy

    if not SHORTEST <= metres <= TALLEST:
        raise InputError(
            f"an athlete's height must be from {SHORTEST} to {TALLEST} m, and {text!r} is "
            f"{metres:.3g} m."
        )
    return round(metres, 4)


def is_fraction(text: str) -> bool:
    """Tell whether a cell holds a bare number that cannot be a frame number."""
    is_decimal = re.fullmatch(r"\d*[.,]\d*[1-9]\d*", text)
    return bool(is_decimal) and not may_group_thousands(text)


def is_bare_number(text: str) -> bool:
    """Tell whether a cell holds a number without a unit."""
    return bool(re.fullmatch(rf"\+?{DECIMAL}", fold(text)))


def may_group_thousands(text: str) -> bool:
    """Tell whether a number's point or comma could mark thousands as well as decimals."""
    return bool(re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text))


def is_error(text: str) -> bool:
    """Tell whether a cell is a spreadsheet's error in any language, unlike ``#7`` or ``#lob``."""
    is_capitals = re.fullmatch(r"#\D{2,}", text) and text.isupper()
    return bool(is_capitals or re.fullmatch(r"#.+[!?]|#{3,}|(Err|Fehler): ?\d{3}", text))


def may_be_times(texts: Sequence[str]) -> bool:
    """Tell whether most of the cells with a digit could be times in a video, or spans of them."""
    texts = [text for text in texts if re.search(r"\d", text) or is_error(text)]
    fits = [
        is_error(text) or (re.match(r"(?i)(frame|\W)*\d", text) and not _NO_TIME.fullmatch(text))
        for text in texts
    ]
    return 2 * sum(map(bool, fits)) > len(fits)


def _parse_timecode(code: re.Match[str], rate: float) -> float:
    minutes, frames, nominal = 60 * int(code[1]) + int(code[2]), int(code[5]), max(round(rate), 1)
    if frames >= nominal:
        raise InputError(f"the timecode {code[0]} counts more frames than the video's {nominal}.")
    frames += (60 * minutes + int(code[3])) * nominal
    if abs(1.001 * rate / nominal - 1) > 2e-4:
        return frames / nominal
    if code[4] == ";":  # at NTSC's rates, drop-frame code skips numbers in nine minutes of ten
        frames -= nominal // 15 * (minutes - minutes // 10)
    return frames / rate


def parse_event(text: str, unit: str = "seconds", rate: float | None = None) -> tuple[float, bool]:
    """Return an event in seconds or frames, and whether it is in frames.

    `unit` is that of a bare number. A timecode needs the `rate` at which its video plays.
    """
    if rate and (code := _TIMECODE.fullmatch(fold(text))):
        return _parse_timecode(code, rate), False
    if clock := _CLOCK.fullmatch(fold(text)):
        hours, minutes, seconds = (float(part.replace(",", ".")) for part in clock.groups("0"))
        return 3600 * hours + 60 * minutes + seconds, False
    if not (match := _QUANTITY.fullmatch(fold(text))):
        raise InputError(
            f"the event must be seconds, m:ss.s or a frame number, and not negative, got {text!r}."
        )
    unit = unit_named(match[1] or match[3] or "") or unit
    if unit not in ("seconds", "minutes", "hours") and may_group_thousands(match[2]):
        raise InputError(f"write the event {text!r} as a whole number without a separator.")
    value = float(match[2].replace(",", "."))
    if unit == "frames" and not value.is_integer():
        raise InputError(f"a frame number must be whole, got {text!r}.")
    return value / UNITS[unit][1], unit == "frames"


def parse_box(text: str) -> tuple[int, int, int, int]:
    """Return ``left, top, width, height`` from four numbers with any usual separator."""
    parts = re.split(_SEPARATOR, fold(text).strip("()[] "))
    if len(parts) != 4 or not all(re.fullmatch(_PIXELS, part) for part in parts):
        raise InputError(f"a crop must be left,top,width,height in pixels, got {text!r}.")
    left, top, width, height = (round(float(part)) for part in parts)
    return left, top, width, height


def parse_follow(text: str) -> str | tuple[float, float]:
    """Return a side, such as ``left``, or a point ``x, y`` with any usual separator."""
    parts = re.split(_SEPARATOR, fold(text).strip("()[] "))
    if len(parts) == 2 and all(re.fullmatch(_PIXELS, part) for part in parts):
        return float(parts[0]), float(parts[1])
    if parts not in (["left"], ["right"], ["near"], ["far"]):
        raise InputError(f"follow must be left, right, near, far or a point x,y, got {text!r}.")
    return parts[0]


def parse_flag(text: str, what: str) -> bool:
    """Return yes or no."""
    if fold(text) not in YES | NO:
        raise InputError(f"{what} must be yes or no, got {text!r}.")
    return fold(text) in YES
