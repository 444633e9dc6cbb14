"""The numbers in a joint table's rows, however they are written."""

import array
import itertools
import operator
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from .._base.errors import InputError
from .._base.grids import UNSAVED, Grid, cell_text
from .header import Header, length_unit

WORDS = "person", "joint", "unit", "up"  # the columns that may hold text
Words = dict[str, dict[str, int]]

_MISSING = re.compile(r"(?i)|n/?a|-?nan(\(ind\))?|<na>|none|null|-+|[?.]|#\D+")
_CLOCK = re.compile(r"(?:.*[ T])?(?:(\d+):)?(\d+):(\d\d(?:[.,]\d+)?)(?:Z|\+\d\d:\d\d)?")
_GROUPED = r"-?[1-9]\d{0,2}(?:[%s' ]\d{3})+(?:[%s]\d*)?"
_THOUSANDS = {".": re.compile(_GROUPED % (",", ".")), ",": re.compile(_GROUPED % (".", ","))}
_SAMPLED_ROWS = 50


def number(cell: str, mark: str = ".") -> float:
    """Return a cell's number, or NaN for none. `mark` is the table's decimal point or comma."""
    text = unicodedata.normalize("NFKC", cell_text(cell)).replace("\u2212", "-")
    if text == UNSAVED:
        raise ValueError(text)
    if _MISSING.fullmatch(text):
        return np.nan
    if _THOUSANDS[mark].fullmatch(text):
        text = re.sub(f"[^\\d{mark}-]", "", text)
    return float(text.replace(",", "."))


def _seconds(cell: str, mark: str) -> float:
    if not (clock := _CLOCK.fullmatch(cell.strip()[:60])):
        return number(cell.removesuffix(" s"), mark)
    return sum(
        60**n * float(part.replace(",", ".")) for n, part in enumerate(clock.groups("0")[::-1])
    )


def _frame(cell: str, mark: str) -> float:
    """Return a frame's number, which may be in the name of its picture."""
    try:
        return number(cell, mark)
    except ValueError:
        return float([np.nan, *re.findall(r"\d+", cell)][-1])


def _decimal_mark(rows: Grid, columns: Sequence[int]) -> str:
    cells = [row[column] for row in rows for column in columns if column < len(row)]
    n_commas = sum(cell.rfind(",") > cell.rfind(".") for cell in cells)
    return "," if n_commas > sum(cell.rfind(".") > cell.rfind(",") for cell in cells) else "."


def read_numbers(header: Header, top: Grid, rows: Iterator[list[str]]) -> tuple[np.ndarray, Words]:
    """Return the rows under the header `top` as floats, and the number given to each word.

    A column that holds no joint and has no role is NaN.
    """
    joints = [[*axes.values()] for own in header.people.values() for axes in own.values()]
    placed = [column for axes in joints for column in axes]
    sample = list(itertools.islice(rows, _SAMPLED_ROWS))
    mark, width = _decimal_mark(sample, placed), header.width
    words: Words = {role: {} for role in WORDS if role in header.roles}
    readers: dict[int, Callable[[str, str], float]] = dict.fromkeys(placed, number)
    for role, column in header.roles.items():
        if role in words:
            readers[column] = lambda c, _, own=words[role]: own.setdefault(cell_text(c), len(own))  # type: ignore[misc]
        elif role != "file":
            readers[column] = {"time": _seconds, "frame": _frame}.get(role, number)
    columns, values, pick = list(readers), array.array("d"), operator.itemgetter(*placed)
    others = columns[len(placed) :]

    def read(row: list[str], column: int) -> float:
        try:
            return readers[column](row[column], mark)
        except ValueError:
            raise InputError(
                f"row {line}, column {column + 1}: expected a number, got {row[column][:40]!r}."
            ) from None

    for line, row in enumerate(itertools.chain(sample, rows), len(top) + 1):
        if len(row) < 2 or row in top[-3:]:
            continue
        if len(row) > width and any(cell.strip() for cell in row[width:]):
            raise InputError(f"row {line} has {len(row)} cells, and the header only {width}.")
        if len(row) < width:
            if any(axes[0] < len(row) <= axes[-1] and row[axes[0]] for axes in joints):
                raise InputError(f"row {line} is cut short, in the middle of a joint.")
            row += [""] * (width - len(row))
        cells = pick(row)
        if not values and (unit := length_unit(cells[0])):  # a row of units under the header
            words["unit"] = {unit: 0}
            continue
        try:
            found = [float(c or "nan") for c in cells] if mark == "." else None
        except ValueError:
            found = None
        values.fromlist(found or [read(row, column) for column in placed])
        is_note = not any(cells) and not re.match(r"\W*\d", "".join(row))
        values.fromlist([np.nan if is_note else read(row, column) for column in others])
    table = np.full((len(values) // len(columns), width + 1), np.nan)
    table[:, columns] = np.reshape(values, (-1, len(columns)))
    return table, words
