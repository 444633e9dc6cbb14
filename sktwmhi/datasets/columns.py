"""Which column of a table plays which role, however its header is spelled."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from .._base.caller import spell
from .._base.errors import InputError

Columns = Mapping[str, str | None]

_UNIT_ENDINGS = {
    "seconds": ("s", "sec", "secs", "second", "seconds", "mss", "mmss"),
    "milliseconds": ("ms", "msec", "milliseconds"),
    "frames": ("frame", "frames", "frameno", "framenumber", "frameindex"),
}
_EVENTS = ("event", "impact", "contact", "hit", "release")
_TIMES = ("time", "timestamp", *(f"{event}time" for event in _EVENTS))
_UNIT_OF_HEADER = {
    **dict.fromkeys(("frame", "frameno", "framenumber", "frameindex"), "frames"),
    "seconds": "seconds",
    **{
        f"{stem}{link}{ending}": unit
        for stem in _EVENTS + _TIMES
        for link in ("", "in")
        for unit, endings in _UNIT_ENDINGS.items()
        for ending in endings
        # "hits" and "events" are plurals, not times in seconds.
        if not (stem in _EVENTS and link + ending == "s")
    },
}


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
    "event": (*_UNIT_OF_HEADER, *_EVENTS, *_TIMES),
    "crop": ("crop", "roi", "cropbox"),
    "mirror": ("mirror", "mirrored", "flip", "lefthanded", "lefthander"),
    "before": _with_endings("before", "s sec seconds"),
    "fps": ("fps",),
    "follow": ("follow",),
}
ROLES = tuple(_SPELLINGS)


def squeeze(header: str) -> str:
    """Return a header without case, spaces and punctuation."""
    text = unicodedata.normalize("NFKC", header).casefold()
    text = re.sub(r"(?<=[\W_])s\W*$", "seconds", text)
    return re.sub(r"[\W_]", "", text) or text


def unit_of(header: str) -> str | None:
    """Return the unit that the header of an event column states, if any."""
    if known := _UNIT_OF_HEADER.get(squeeze(header)):
        return known
    words = re.findall(r"[^\W_]+", header.casefold())
    units = [unit for unit, endings in _UNIT_ENDINGS.items() if set(words[1:]) & set(endings)]
    return units[0] if len(units) == 1 else None


def names_a_time(header: str) -> bool:
    """Tell whether a header says that its numbers are times, which rules out frame numbers."""
    return squeeze(header) in _TIMES


def candidates(role: str, headers: Sequence[str], columns: Columns) -> list[str]:
    """Return the headers that fit a role best."""
    if role in columns:
        wanted = columns[role]
        if not wanted:
            return []
        exact = [header for header in headers if header == wanted]
        return exact or [header for header in headers if squeeze(header) == squeeze(wanted)]
    taken = {squeeze(header) for header in columns.values() if header}
    fitting = [h for h in headers if squeeze(h) in _SPELLINGS[role] and squeeze(h) not in taken]
    if role == "event":
        # Beside "impact_frame", a bare "event" is a discipline and a bare "time" a time of day.
        return [header for header in fitting if unit_of(header)] or fitting
    if role == "recording":
        return sorted(fitting, key=lambda header: _SPELLINGS[role].index(squeeze(header)))[:1]
    return [header for header in fitting if squeeze(header) == role] or fitting


def match_columns(table: str, headers: Sequence[str], columns: Columns) -> dict[str, str]:
    """Return the header of each role that the table has."""
    listing = ", ".join(repr(header) for header in headers if header)
    matches = {}
    for role in ROLES:
        found = candidates(role, headers, columns)
        if len(found) > 1:
            raise InputError(
                f"{table}: {' and '.join(map(repr, found))} could each be the {role} column. "
                f"Rename one, or choose with {spell('columns', {role: 'HEADER'})}."
            )
        if found:
            matches[role] = found[0]
        elif columns.get(role):
            raise InputError(f"{table}: no column is headed {columns[role]!r}; it has {listing}.")
        elif role == "file":
            raise InputError(
                f"{table}: found no file column among {listing}. "
                f"Head it 'file', or name it with {spell('columns', {role: 'HEADER'})}."
            )
    return matches
