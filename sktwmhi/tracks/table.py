"""Reading joints from a table of text or a workbook, which includes TRC and DeepLabCut's."""

import csv
import itertools
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._base.errors import InputError
from .._base.grids import (
    HEADER_WITHIN,
    SEPARATORS,
    WORKBOOK_SUFFIXES,
    Grid,
    decode,
    read_sheets,
    split_rows,
)
from .clock import seconds_and_frames
from .header import Header, HeaderError, length_unit, read_header, stated
from .numbers import WORDS, Words, number, read_numbers
from .people import main_person
from .recorded import MAX_CELLS, Recorded, check_points

HEAD_BYTES = 2**18  # within which a header ends


class Table(NamedTuple):
    """A table whose header has been found."""

    header: Header
    top: Grid  #: the rows down to the header's last
    rows: Iterator[list[str]]
    text: str = ""
    separator: str = ""


def find_table(path: Path, most: int = -1) -> Table | None:
    """Return the table of joints in a file, or in its first `most` bytes, if there is one."""
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        text, ways = "", [("", iter(grid)) for grid in read_sheets(path).values()]
    else:
        text = decode(path, "utf-8", most, errors="replace")
        head = text[:HEAD_BYTES]
        marks = sorted(SEPARATORS, key=lambda mark: -head.count(mark, 0, 4000))
        ways = ((mark, split_rows(head, mark)) for mark in [*marks, " "])  # type: ignore[assignment]
    tables = []
    for separator, rows in ways:
        top: Grid = []
        with suppress(csv.Error):
            for row in itertools.islice(rows, HEADER_WITHIN):
                header = read_header(top, row)
                top.append(row)
                if header:
                    tables.append(Table(header, top, rows, text, separator))
                    break
        # A wrong separator leaves the right one inside the names.
        if text and tables and not re.search(r"[\t;,|]", "".join(tables[-1].header.names)):
            return tables[-1]
    if len(tables) > 1 and not text:
        raise HeaderError("several sheets hold joints. Save each as a file of its own.")
    return tables[0] if tables else None


def _numbers(table: Table) -> tuple[np.ndarray, Words]:
    header, top, rows, text, separator = table
    if not text:
        return read_numbers(header, top, rows)
    width, n_rows = header.width, max(text.count("\n"), text.count("\r"))
    check_points(n_rows, len(header.names))
    if max(n_rows * width, text.count(separator)) > MAX_CELLS:
        raise InputError(f"a joint table may have {MAX_CELLS:,} cells. Export fewer columns.")
    if not header.roles.keys() & WORDS:  # plain numbers are read three times as fast this way
        with suppress(ValueError, UserWarning), warnings.catch_warnings(action="error"):
            lines = text.splitlines()[rows.line_num :]  # type: ignore[attr-defined]
            values = np.loadtxt(lines, delimiter=separator, comments=None, ndmin=2)
            if values.shape[1] == width:
                return np.c_[values, np.full(len(values), np.nan)], {}
    rows = itertools.islice(split_rows(text, separator), len(top), None)
    try:
        return read_numbers(header, top, rows)
    except csv.Error as error:
        raise InputError(f"a quotation mark is unmatched or misplaced ({error}).") from error


def _check_whole(table: Table, n_rows: int) -> None:
    """Refuse a file that ends in the middle of a row, or well before its header says."""
    last = table.text[max(map(table.text.rfind, "\r\n")) + 1 :]
    needed = max(
        max(axes.values()) for own in table.header.people.values() for axes in own.values()
    )
    if table.text and re.match(r"\W*\d", last) and 0 < last.count(table.separator) < needed:
        raise InputError("the file is cut short, in the middle of its last row.")
    if n_rows < 0.9 * (promised := _stated_number(table.top, "count") or 0):
        raise InputError(
            f"the file is cut short: it has {n_rows} of the {promised:.0f} frames that its header "
            "states. If you shortened it, correct the header."
        )


def _stated_number(top: Grid, role: str) -> float | None:
    for cell in stated(top, role):
        with suppress(ValueError):
            if (value := number(cell)) > 0:
                return value
    return None


def _by_joint(keys: np.ndarray, joints: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return each frame's first row and all its points, from a row for each frame and joint."""
    _, first, frames = np.unique(keys, return_index=True, return_inverse=True)
    check_points(len(first), count := int(joints.max()) + 1)
    if len(np.unique(frames * count + joints)) < len(keys):
        raise InputError("a joint has several rows in one frame. Keep one person and one trial.")
    gathered = np.full((len(first), count, points.shape[-1]), np.nan)
    gathered[frames, joints] = points[:, 0]
    return first, gathered


def read_joint_table(path: Path) -> Recorded:
    """Return what a table states of its main person."""
    if not (table := find_table(path)):
        raise InputError(
            "found no header of joints. Expected a column for each joint and axis, such as "
            f"wrist_x and wrist_y, named within the first {HEADER_WITHIN} rows."
        )
    header, (values, words) = table.header, _numbers(table)
    roles = header.roles
    # Where rows aren't timed, an empty one among the others is a frame without the athlete.
    is_filled = ~np.isnan(values).all(axis=1)
    if not roles.keys() & {"time", "frame"}:
        is_filled = np.maximum.accumulate(is_filled) & np.maximum.accumulate(is_filled[::-1])[::-1]
    if not len(values := values[is_filled]):
        raise InputError("there are no rows under the header.")
    _check_whole(table, len(values))

    people = [(own, values) for own in header.people]
    if len(words.get("person", ())) > 1:
        ids = values[:, roles["person"]]
        rows = np.split(ids.argsort(kind="stable"), np.flatnonzero(np.diff(np.sort(ids))) + 1)
        people = [(own, values[some]) for own in header.people for some in rows]
    points = [own[:, header.columns[person]] for person, own in people]
    main = main_person(points)
    (person, values), found = people[main], points[main]
    names = tuple(header.people[person])
    if (
        names == ("",)
        and "joint" in roles
        and (key := roles.get("frame", roles.get("time", -1))) >= 0
    ):
        values, found = (
            a[~np.isnan(values[:, [key, roles["joint"]]]).any(1)] for a in (values, found)
        )
        first, found = _by_joint(values[:, key], values[:, roles["joint"]].astype(int), found)
        names, values = tuple(words["joint"]), values[first]
    if any("\ufffd" in name for name in names):
        raise InputError("the joints' names are not UTF-8 text. Save it as 'CSV UTF-8'.")

    time, frame, rates = (values[:, roles.get(role, -1)] for role in ("time", "frame", "rate"))
    order, seconds, frames = seconds_and_frames(time, frame, header.time_unit)
    found, axes = found[order], {axis for own in header.people[person].values() for axis in own}
    units = [*words.get("unit", ()), header.unit, *stated(table.top, "unit")]
    return Recorded(
        tuple(name or "point" for name in names),
        found[..., :3],
        found[..., 3] if "confidence" in axes else None,
        found[..., 4:] if "world x" in axes else None,
        seconds,
        frames,
        _stated_number(table.top, "rate") if np.isnan(rates).all() else np.nanmedian(rates),
        next(filter(None, map(length_unit, units)), ""),
        next((up for up in words.get("up", ()) if re.fullmatch("[+-][xyz]", up)), ""),
    )
