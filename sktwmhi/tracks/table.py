"""Reading joints from a table of text or a workbook, which includes TRC and DeepLabCut's."""

import array
import itertools
import operator
from collections.abc import Iterator
from pathlib import Path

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
from .._base.units import UNITS, unit_named
from .header import AXES, Header, read_header
from .recorded import Recorded, check_points

Rows = Iterator[list[str]]


def find_header(path: Path, most: int = -1) -> tuple[Header, Grid, Rows] | None:
    """Return a table's header, the rows down to its end, and the rows after it."""
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        ways = map(iter, read_sheets(path).values())
    else:
        text = decode(path, "utf-8")
        ways = (split_rows(text, separator) for separator in SEPARATORS)
    for rows in ways:
        top: Grid = []
        for row in itertools.islice(rows, HEADER_WITHIN):
            header = read_header(top, row)
            top.append(row)
            if header:
                return header, top, rows
    return None


def read_joint_table(path: Path) -> Recorded:
    """Return what a table states."""
    if not (found := find_header(path)):
        raise InputError("found no columns of joints, such as wrist_x and wrist_y.")
    header, _, rows = found
    joints = next(iter(header.people.values()))
    columns = [c for axes in joints.values() for c in axes.values()]
    columns += [header.roles[r] for r in ("time", "frame") if r in header.roles]
    pick, numbers = operator.itemgetter(*columns), array.array("d")
    for row in filter(any, rows):
        try:
            numbers.fromlist([float(c or "nan") for c in pick(row)])
        except (ValueError, IndexError) as error:
            raise InputError(f"a row is damaged ({error}).") from error
    values = np.frombuffer(numbers).reshape(-1, len(columns))
    check_points(len(values), len(joints))
    values = np.c_[values, np.full(len(values), np.nan)]
    at = {c: i for i, c in enumerate(columns)}
    points = values[:, [[at.get(axes.get(a), -1) for a in AXES] for axes in joints.values()]]
    time, frame = (
        values[:, at[header.roles[r]]] if r in header.roles else None for r in ("time", "frame")
    )
    if time is not None:
        time = time / UNITS[unit_named(header.time_unit) or "seconds"][1]
    sure = points[..., 3] if any("confidence" in axes for axes in joints.values()) else None
    return Recorded(tuple(joints), points[..., :3], sure, None, time, frame, unit=header.unit)
