"""Templates as the rows of a table, whose columns' names say the part, moment and channel."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._base.errors import InputError

_PIXEL = re.compile(r"(.*?)row (\d+) column (\d+), (.+)")  # a ColumnTransformer adds a prefix


def cells(side: int) -> list[str]:
    """Return the names of a square grid's cells, row by row from the top left."""
    return [f"row {row + 1} column {column + 1}" for row, column in np.ndindex(side, side)]


def pixel_names(size: int, channels: Sequence[str]) -> np.ndarray:
    """Return a name for each value of flattened templates, given each one's moment and channel."""
    pixels = cells(size)
    return np.array([f"{pixel}, {channel}" for channel in channels for pixel in pixels], object)


def layout_of(columns: Any) -> tuple[int, list[str]]:
    """Return the arguments of `pixel_names` that gave a table's columns."""
    columns = list(map(str, columns))
    if columns and (last := _PIXEL.fullmatch(columns[-1])) and (size := int(last[2])):
        firsts = [_PIXEL.fullmatch(column) for column in columns[:: size**2]]
        found = [first for first in firsts if first and first.group(2, 3) == ("1", "1")]
        if len(found) * size**2 == len(columns):
            return size, [first[1] + first[4] for first in found]
    raise InputError(
        "Expected templates, got a table whose columns are not their pixels. For clips, put MHI "
        "or TWMHI first in a pipeline."
    )
