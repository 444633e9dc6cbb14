"""Which column of a table holds what, from a header of one row or of several."""

import functools
import re
from dataclasses import dataclass, field

from .._base.errors import InputError
from .._base.grids import Grid, cell_text
from .._base.units import UNIT

AXES = "x", "y", "z", "confidence"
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
    "time": rf"(?:(?:frame|elapsed|video) ?)?(?:t|times?|time ?stamps?)?(?: ?(?:in )?({UNIT}))?",
    "frame": r"frames?(?: ?(?:n|no|nr|num|number|id|idx|index|count))?",
    "person": r"(?:person|track|player|individual|animal|body|subject)(?: ?(?:id|idx|index))?",
    "joint": r"(?:joint|landmark|key ?point|marker|body ?part|node)(?: ?(?:name|id|idx|index))?",
    "rate": r"fps|(?:data|(?:export )?frame|sampl(?:e|ing)) ?rate(?: hz)?|frequency|trajectories",
    "unit": r"(?:length )?units?",
    "up": "up",
}
LONGEST_NAME = 200


@dataclass
class Header:
    """The column of each person's joints' axes, and of whatever else a table states."""

    people: dict[str, dict[str, dict[str, int]]] = field(default_factory=dict)
    roles: dict[str, int] = field(default_factory=dict)
    time_unit: str = ""
    unit: str = ""


def length_unit(text: str) -> str:
    """Return the short name of a unit of length, or nothing."""
    return next((u for u, own in _LENGTHS.items() if re.fullmatch(own, text.strip().lower())), "")


def role_of(cell: str) -> tuple[str, str]:
    """Return what a header's cell announces, if it is no joint, and any unit of time in it."""
    words = " ".join(re.findall(r"[^\W_]+", cell[:LONGEST_NAME].lower()))
    for role in sorted(_ROLES, key=lambda role: role != "frame"):  # frames are a unit of time too
        if len(words) > (words != "t") and (match := re.fullmatch(_ROLES[role], words)):
            return role, (match[1] or "") if role == "time" else ""
    return "", ""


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
    return match["name"], axis if axis in AXES else "confidence", unit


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
        listed = [cell for cell in row if cell and not role_of(cell)[0]]
        if all(names := over(row)) or len(names := listed) == len(starts):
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
    cells, starts = _one_row(tuple(row))
    if starts and (named := _names_above(above, starts)):
        titles = [*above[-1][: starts[0]]] if above else []
        shift = max([i + 1 for i, cell in enumerate(above[-1]) if role_of(cell)[0]][:2], default=0)
        shift = max(shift - starts[0], 0)  # a TRC file may lack the tabs before its axes
        owners = {
            i: (p, name) for s, p, name in zip(starts, *named, strict=True) for i in range(s, s + 5)
        }
        found = [(*owners.get(i, ("", "")), axis, unit) for i, (_, axis, unit) in enumerate(cells)]
        titles = [*above[-1][: starts[0] + shift], *[""] * len(row)]
        row = [cell or titles[i] for i, cell in enumerate([""] * shift + row)]
        return _header(tuple(row), (("", "", "", ""),) * shift + tuple(found))
    return _header(tuple(row), None)


@functools.lru_cache(64)
def _header(
    row: tuple[str, ...], cells: tuple[tuple[str, str, str, str], ...] | None
) -> Header | None:
    header, repeated = Header(), []
    for column, (person, name, axis, unit) in enumerate(cells or [("", *_parse(c)) for c in row]):
        role, time_unit = role_of(row[column])
        if role and role not in header.roles:
            header.roles[role] = column
            header.time_unit = header.time_unit or time_unit
        elif axis and not _NO_PLACE.fullmatch(name):
            axes = header.people.setdefault(person, {}).setdefault(name, {})
            if axes.setdefault(axis, column) != column and axis != "confidence":
                repeated.append(axes)
            header.unit = header.unit or unit
    for person, joints in list(header.people.items()):
        header.people[person] = {n: axes for n, axes in joints.items() if {"x", "y"} <= set(axes)}
        for name, axes in header.people[person].items():
            if axes in repeated:
                raise InputError(f"two columns hold the same axis of {name!r}. Rename one.")
    header.people = {person: joints for person, joints in header.people.items() if joints}
    return header if header.people else None
