"""Which column of a table plays which role, however its header is spelled."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from .._base.caller import spell
from .._base.errors import InputError
from .._base.units import UNIT, unit_named
from ..video import VIDEO_SUFFIXES
from .cells import LENGTH, fold, may_be_times
from .outcomes import mostly_numbers

Columns = Mapping[str, str | None]

TIME_ROLES = ("event", "start", "end", "duration")
CLOCK = "minutes and seconds"  # the unit of a header such as "time (mm:ss)"

_TIME = "timestamp|timecode|time"
_EVENT = "event|impact|contact|hit|release"
_START, _END = "start|beginning|begin|onset", "end|stop|finish"
_OF = f"(?:{_TIME}|t|frame|(?:temporal)?segment|clip|event|action)?"
_IN_UNITS = rf"(?:{_TIME})?(?:in)?(?:{UNIT}|h{{0,2}}m{{0,2}}ss|ff){{0,3}}"
# "hits" and "starts" are plurals, not times in seconds.
_TIME_HEADERS = {
    "event": rf"(?:(?:{_EVENT})(?!s$)|(?={_TIME})){_IN_UNITS}|frame(?:no|number|index)?|seconds",
    "start": rf"(?:{_OF}(?:{_START}|from|in|inpoint)|position)(?!s$){_IN_UNITS}",
    "end": rf"(?:{_OF}(?:{_END}|to|out|outpoint)|offset)(?!s$){_IN_UNITS}",
    "duration": rf"(?:duration|dur|length){_IN_UNITS}",
}
_VIDEO_NAME = re.compile(rf"\w({'|'.join(map(re.escape, VIDEO_SUFFIXES))})\b", re.IGNORECASE)


def _with_endings(stems: str, endings: str) -> tuple[str, ...]:
    return tuple(stem + ending for stem in stems.split() for ending in ("", *endings.split()))


_SPELLINGS = {
    "file": _with_endings(
        "file video clip movie path videofile clipfile moviefile", "s name path id"
    ),
    "label": _with_endings(
        "label class target outcome category action activity result", "s name label"
    ),
    "athlete": _with_endings(
        "athlete player subject person participant performer pupil student", "s name id no"
    ),
    "recording": _with_endings("recording session day date take", "id no"),
    "crop": ("crop", "roi", "cropbox"),
    "mirror": ("mirror", "mirrored", "flip", "lefthanded", "lefthander"),
    "before": _with_endings("before", "s sec seconds"),
    "fps": ("fps",),
    "follow": ("follow",),
}
_MEASURED = {"speed", "velocity", "distance", "measurement"}
_HEIGHT = rf"(?:body|standing|{'|'.join(_SPELLINGS['athlete'])})?(?:height|stature)|身長"
ROLES = (*_SPELLINGS, "height", *TIME_ROLES)


def squeeze(header: str) -> str:
    """Return a header without case, spaces and punctuation."""
    text = unicodedata.normalize("NFKC", header).casefold()
    text = re.sub(r"(?<=[\W_])s\W*$", "seconds", text)
    return re.sub(r"[\W_]", "", text) or text


def words_of(header: str) -> list[str]:
    """Return a header's words, whether capitals, punctuation or nothing parts them."""
    text = fold(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", header))
    text = re.sub(rf"^((?:{_EVENT}|{_START}|{_END}|{_TIME}|duration)++)(?:in)?(?!s$)", r"\1 ", text)
    return re.findall(r"[^\W\d_]+", text)


def unit_of(header: str) -> str | None:
    """Return the unit that the header of a column of times states, if any."""
    words = words_of(header)
    if re.search(r"\b(h*m+ ?ss|(m|mins?|minutes) (s|secs?|seconds))\b", " ".join(words)):
        return CLOCK
    units = ["seconds" if word == "ss" else unit_named(word) for word in words]
    # Of two units, as in "ss.msec", the second is the fraction.
    return next(filter(None, units[1:]), units[0] if words and len(words[0]) > 2 else None)


def names_a_time(header: str) -> bool:
    """Tell whether a header says that its numbers are times, which rules out frame numbers."""
    return bool(re.fullmatch(f"({_EVENT}|{_START}|{_END})?(time|timestamp)s?", squeeze(header)))


def names_a_moment(header: str) -> bool:
    """Tell whether a header names a moment, as ``impact``, ``swing_start`` and ``t0`` do."""
    moment = rf"(\w+ )?({_EVENT}|{_START}|{_END})( idx| index)?|t( \w+|min|max)?|at|when|moment"
    return bool(re.fullmatch(moment, " ".join(words_of(header))))


def names_a_measurement(header: str) -> bool:
    """Tell whether a header names a measured outcome, as ``Ball speed (km/h)`` does."""
    words = set(words_of(header))
    return bool(words & _MEASURED) and not words & {"playback", "shutter", "video", "frame"}


def names_a_video(text: str) -> bool:
    """Tell whether a cell holds the name of a video file."""
    return bool(_VIDEO_NAME.search(text))


def candidates(role: str, headers: Sequence[str], columns: Columns) -> list[str]:
    """Return the headers that fit a role best."""
    if role in columns:
        wanted = columns[role]
        if not wanted:
            return []
        exact = [header for header in headers if header == wanted]
        return exact or [header for header in headers if squeeze(header) == squeeze(wanted)]
    taken = {squeeze(header) for header in columns.values() if header}
    free = [header for header in headers if squeeze(header) not in taken]
    if role in TIME_ROLES:
        fitting = [h for h in free if re.fullmatch(_TIME_HEADERS[role], squeeze(h))]
        # Beside "impact_frame", a bare "event" is a discipline and a bare "time" a time of day.
        # Of one time in several units, one is read, and the others are checked against it.
        in_seconds = [header for header in fitting if unit_of(header) == "seconds"]
        on_clock = [header for header in fitting if unit_of(header) == CLOCK]
        return in_seconds or on_clock or list(filter(unit_of, fitting)) or fitting
    if role == "height":
        fitting = [h for h in free if re.fullmatch(f"({_HEIGHT})({LENGTH}){{0,3}}", squeeze(h))]
        # Beside a width, a bare height is the picture's. Of one in several units, one is read.
        is_picture = "width" in map(squeeze, headers)
        return [h for h in fitting if not (is_picture and squeeze(h) == role)][:1]
    fitting = [header for header in free if squeeze(header) in _SPELLINGS[role]]
    if role == "recording":
        return sorted(fitting, key=lambda header: _SPELLINGS[role].index(squeeze(header)))[:1]
    return [header for header in fitting if squeeze(header) == role] or fitting


def match_columns(
    table: str, headers: Sequence[str], columns: Columns, cells: Mapping[str, Sequence[str]]
) -> dict[str, str]:
    """Return the header of each role that the table has. `cells` holds those that are filled."""
    found = {role: candidates(role, headers, columns) for role in ROLES}
    _settle_times(found, columns, cells)
    free = [h for h in headers if not any(h in some for some in found.values())]
    if not found["file"] and "file" not in columns:
        videos = [h for h in free if cells[h] and all(map(names_a_video, cells[h]))]
        found["file"] = [h for h in videos if "file" in squeeze(h)] or videos
    if "label" not in columns:
        # Beside a file column, a name or a code may be the athlete's.
        words = ("behavior", "behaviour", "annotation", "event", *["name"] * (not found["file"]))
        codes = [h for h in free if squeeze(h) == "code" and not found["file"]]
        measured = [h for h in free if names_a_measurement(h) and mostly_numbers(cells[h])]
        found["label"] = (
            codes
            or found["label"]
            or [h for h in free if squeeze(h) in words and not may_be_times(cells[h])][:1]
            or (measured if len(measured) == 1 else [])
        )
    for role, fitting in found.items():
        if len(fitting) > 1:
            raise InputError(
                f"{table}: {' and '.join(map(repr, fitting))} could each be the {role} column. "
                f"Rename one, or choose with {spell('columns', {role: 'HEADER'})}."
            )
        if not fitting and columns.get(role):
            listing = ", ".join(repr(header) for header in headers if header)
            raise InputError(f"{table}: no column is headed {columns[role]!r}; it has {listing}.")
    matches = {role: fitting[0] for role, fitting in found.items() if fitting}
    for one, other in (("event", "end"), ("event", "duration"), ("before", "start")):
        if one in matches and other in matches:
            raise InputError(
                f"{table}: {matches[one]!r} and {matches[other]!r} each set the window. Leave one "
                f"out, with {spell('columns', {one: None})} or {spell('columns', {other: None})}."
            )
    if (times := matches.keys() & TIME_ROLES) in ({"start"}, {"duration"}, {"end", "duration"}):
        raise InputError(
            f"{table}: a window needs a start, and an end or a duration. Name the other column, as "
            f"in {spell('columns', {'end' if 'start' in times else 'start': 'HEADER'})}."
        )
    return matches


def _settle_times(
    found: dict[str, list[str]], columns: Columns, cells: Mapping[str, Sequence[str]]
) -> None:
    """Keep a start, an end or a duration only if the user named it, or it makes a window."""

    def keep(role: str, is_wanted: object = True) -> None:
        if role not in columns:
            found[role] = [h for h in found[role] if is_wanted and may_be_times(cells[h])]

    for role in {"start", "end"} - columns.keys():
        for header in list(found[role]):
            # Alone, these words also count balls in and out, or give a place in a team.
            is_flag = squeeze(header) in ("in", "out") and set(cells[header]) <= {"0", "1"}
            is_place = not found["duration"] or all(len(text) < 3 for text in cells[header])
            if is_flag or (squeeze(header) == "position" and is_place):
                found[role].remove(header)
    keep("end")
    keep("duration")
    keep("start", found["end"] or found["duration"] or found["event"])
    keep("end", found["start"])
    keep("duration", found["start"] and not found["end"])
    if found["start"] and found["end"] + found["duration"]:
        keep("event")  # beside an interval, it may be the kind of event
        keep("duration", not found["event"])
