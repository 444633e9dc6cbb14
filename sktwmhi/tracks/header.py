"""Which column of a table holds what, from a header of one row or of several."""

import functools
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from .._base.errors import InputError
from .._base.grids import MAX_COLUMNS, Grid, cell_text
from .._base.units import UNIT
from .clock import NANOSECONDS

AXES = "x", "y", "z", "confidence", "world x", "world y", "world z"
_SURE = r"conf(?:idence)?|prob(?:ability)?|likelihood|score|vis(?:ibility)?"
_AXIS = rf"(?i:[xyz]|{_SURE}|[cpv])"
_GAP = r"[\s_.:/-]"
_FORMS = [
    re.compile(form, re.DOTALL)
    for form in (
        rf"(?P<name>)(?P<axis>{_AXIS})",
        rf"(?P<name>.*?[^\s_.:/-]){_GAP}+(?P<axis>{_AXIS})",
        rf"(?P<name>.+?){_GAP}?[(\[](?P<axis>{_AXIS})[)\]]",
        rf"(?P<axis>{_AXIS})(?:{_GAP}+|(?=\d))(?P<name>.+)",
        rf"(?P<name>.+?)(?P<axis>(?i:[xyz]|{_SURE}))",
    )
]
_LENGTHS = {
    "m": r"m|met(?:er|re)s?",
    "cm": r"cm|centimet(?:er|re)s?",
    "mm": r"mm|millimet(?:er|re)s?",
    "pixels": r"px|pixels?",
}
_LENGTH = "|".join(_LENGTHS.values())
_WITH_UNIT = re.compile(rf"(.+?)(?: ?[(\[]({_LENGTH})[)\]]|[ _]({_LENGTH}))", re.IGNORECASE)
# What has axes and is no place.
_NO_PLACE = re.compile(
    r"(?i)(.*[\W_])?(b?box|acc(el(eration)?)?|vel(ocity)?|rot(ation)?|quat(ernion)?|gyro?|force)"
    r"([\W_].*)?|.*(angles?|moment|power|force|velocity|acceleration|rotation|orientation)"
)
# The other columns, by their words in lower case with single spaces.
_ROLES = {
    "frame": r"(?:frames?|sample|image|img)(?: ?(?:n|no|nr|num|number|id|idx|index|count))?",
    "time": r"(?:(?:frame|elapsed|video|relative) ?)?(?:t|times?|time ?stamps?)?"
    rf"(?: ?(?:in )?({UNIT}|{NANOSECONDS}))?",
    "person": r"(?:person|track|player|individual|animal|body)(?: ?(?:id|idx|index))?",
    "joint": r"(?:joint|landmark|key ?point|marker|body ?part|node)(?: ?(?:name|id|idx|index))?",
    "rate": r"fps|(?:data|(?:export )?frame|sampl(?:e|ing)) ?rate(?: hz| fps)?",
    "unit": r"(?:length )?units?",
    "up": "up",
    "file": r"(?:file|video|clip|movie|path)s?(?: ?(?:file|name|path|id))?",
}
# What a cell above the header may announce. Vicon's tables give the rate under "Trajectories".
_TITLES = _ROLES | {"rate": _ROLES["rate"] + "|frequency|trajectories", "count": "numframes"}
_INDEX = "", "coords", "index", "Unnamed: 0"  # over a first column that counts the rows
LONGEST_NAME = 200


class HeaderError(InputError):
    """A table is one of joints, and its header cannot be used."""


@dataclass
class Header:
    """The column of each person's joints' axes, and of whatever else a table states."""

    people: dict[str, dict[str, dict[str, int]]] = field(default_factory=dict)
    roles: dict[str, int] = field(default_factory=dict)
    time_unit: str = ""
    unit: str = ""
    width: int = 0

    @functools.cached_property
    def names(self) -> list[str]:
        """The joints of all people."""
        return [name for own in self.people.values() for name in own]

    @functools.cached_property
    def columns(self) -> dict[str, np.ndarray]:
        """Each person's (J, 7) columns of the `AXES`, with -1 where there is none."""
        return {
            person: np.array([[axes.get(axis, -1) for axis in AXES] for axes in own.values()])
            for person, own in self.people.items()
        }


def length_unit(text: str) -> str:
    """Return the short name of a unit of length, or nothing."""
    return next((u for u, own in _LENGTHS.items() if re.fullmatch(own, text.strip().lower())), "")


def _words(cell: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", cell[:LONGEST_NAME].lower()))


def role_of(cell: str) -> tuple[str, str]:
    """Return what a header's cell announces, if it is no joint, and any unit of time in it."""
    words = _words(cell)
    for role, pattern in _ROLES.items():
        if len(words) > (words != "t") and (match := re.fullmatch(pattern, words)):
            return role, (match[1] or "") if role == "time" else ""
    return "", ""


def _is_clock(cell: str) -> bool:
    return role_of(cell)[0] in ("frame", "time")


def stated(top: Grid, role: str) -> Iterator[str]:
    """Yield the cells above a header that may give a role's value: beside its name or below it."""
    for row, below in itertools.pairwise(top):
        for column, cell in enumerate(row[:40]):
            name, *value = re.split("[:=]", cell, maxsplit=1)
            if re.fullmatch(_TITLES[role], _words(name)):
                value = [re.sub("(?i)hz|fps", "", text) for text in value]
                yield from [*value, *row[column + 1 : column + 2], *below[column : column + 1]]


@functools.lru_cache(4096)
def _parse(cell: str) -> tuple[str, str, str]:
    """Return the joint, the axis and the unit in a cell. A cell without an axis has none."""
    cell, unit = cell_text(cell).lstrip("# "), ""
    if len(cell) > LONGEST_NAME:
        return "", "", ""
    if match := _WITH_UNIT.fullmatch(cell):
        cell, unit = match[1], length_unit(match[2] or match[3])
    if not (match := next(filter(None, (form.fullmatch(cell) for form in _FORMS)), None)):
        return "", "", ""
    axis = match["axis"].lower()
    return match["name"], axis if axis in AXES[:3] else "confidence", unit


def _names_above(above: Grid, starts: list[int]) -> tuple[list[str], list[str]] | None:
    """Return the person and the joint of each run of axes, from the rows over them."""
    rows = [list(map(cell_text, row)) for row in above if any(row)]

    def over(row: list[str]) -> list[str]:
        return [row[start] if start < len(row) else "" for start in starts]

    labelled = {cell.lower(): over(row) for row in rows for cell in row[: starts[0]] if cell}
    people = labelled.get("individuals", [""] * len(starts))
    if all(names := labelled.get("bodyparts", labelled.get("name", [""]))):
        kinds = over(rows[-1])  # such as Position and Rotation
        return people, [
            k if _NO_PLACE.fullmatch(k) else n for n, k in zip(names, kinds, strict=True)
        ]
    for row in rows[-1:]:
        listed = [cell for cell in row if cell and not _is_clock(cell)]
        if set(names := over(row)) <= set(listed) or len(names := listed) == len(starts):
            return people, names
    return None


@functools.lru_cache(64)
def _one_row(row: tuple[str, ...]) -> tuple[list[tuple[str, str, str]], list[int]]:
    """Return each cell's meaning and, if no cell names a joint, where each run of axes starts."""
    cells = list(map(_parse, row))
    placed = [(i, name, axis) for i, (name, axis, _) in enumerate(cells) if axis in AXES[:3]]
    is_bare = len(placed) > 1 and all(not name or name.isdigit() for _, name, _ in placed)
    return cells, [i for i, _, axis in placed if axis == placed[0][2]] if is_bare else []


def read_header(above: Grid, row: list[str]) -> Header | None:
    """Return what a row and those above it say, if that row is the last of a header of joints."""
    if len(row) > MAX_COLUMNS:
        raise InputError(f"a joint table may have {MAX_COLUMNS:,} columns.")
    cells, starts = _one_row(tuple(row))
    every = [column for column, (_, axis, _) in enumerate(cells) if axis] if starts else []
    if named := every and _names_above(above, every):  # each column is named, not each run
        starts = every
    elif not (named := starts and _names_above(above, starts)):
        return _header(tuple(row), None)
    # The frame and the time may be named in the row above, and the tabs under them be left out.
    titles = list(itertools.takewhile(_is_clock, above[-1]))
    shift = max(len(titles) - starts[0], 0)
    found = [("", "", "", "")] * (len(row) + shift)
    for start, end, *owner in zip(starts, [*starts[1:], len(row)], *named, strict=True):
        found[start + shift : end + shift] = [
            (owner[0], owner[1], axis * (not name or name.isdigit()), unit)
            for name, axis, unit in cells[start:end]
        ]
    return _header((*titles, *row[len(titles) - shift :]), tuple(found))


@functools.lru_cache(64)
def _header(
    row: tuple[str, ...], cells: tuple[tuple[str, str, str, str], ...] | None
) -> Header | None:
    header, repeated = Header(width=len(row)), []
    cells = cells or tuple(("", *_parse(cell)) for cell in row)
    names = {name for _, name, axis, _ in cells if axis == "x"}
    for column, (person, name, axis, unit) in enumerate(cells):
        role, time_unit = role_of(row[column])
        if role and role not in header.roles:
            header.roles[role] = column
            header.time_unit = header.time_unit or time_unit
        elif axis and not _NO_PLACE.fullmatch(name):
            if (joint := re.sub(f"(?i){_GAP}?world{_GAP}?", "", name)) != name and joint in names:
                name, axis, unit = joint, f"world {axis}", ""
            axes = header.people.setdefault(person, {}).setdefault(name, {})
            if axes.setdefault(axis, column) != column and "confidence" not in axis:
                repeated.append(axes)
            header.unit = header.unit or unit
    if row and row[0] in _INDEX:
        header.roles.setdefault("frame", 0)
    for person, joints in list(header.people.items()):
        header.people[person] = {n: axes for n, axes in joints.items() if {"x", "y"} <= set(axes)}
        for name, axes in header.people[person].items():
            if axes in repeated:
                raise HeaderError(f"two columns hold the same axis of {name!r}. Rename one.")
    header.people = {person: joints for person, joints in header.people.items() if joints}
    return header if header.people else None
