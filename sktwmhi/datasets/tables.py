"""Reading CSV, TSV, xlsx and XML files as text, and writing tables whose cells cannot run."""

import csv
import datetime
from collections import defaultdict
from os import PathLike
from pathlib import Path
from typing import IO

import pandas as pd
from defusedxml import ElementTree

from .._base.caller import spell
from .._base.errors import InputError
from .._base.files import write_text
from .._base.grids import (
    HEADER_WITHIN,
    SEPARATORS,
    WORKBOOK_SUFFIXES,
    Grid,
    cell_text,
    check_cells,
    check_size,
    decode,
    defused,
    read_sheets,
    split_rows,
)
from ..video import Clip
from .cells import is_bare_number
from .columns import ROLES, Columns, candidates, names_a_video

SURPLUS = "cells past the last header"


def read_table(
    path: str | PathLike[str],
    columns: Columns | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
) -> pd.DataFrame:
    """Read a table with every cell as text, so that ``NA``, ``01`` and ``1.0`` stay as typed.

    Titles above the header and empty rows are dropped. The index holds each row's number as a
    spreadsheet shows it. What a text row holds past the last header goes in the column `SURPLUS`.
    `columns`, `sheet` and `encoding` are those of :func:`~sktwmhi.load_clips`.
    """
    path, columns = Path(path), columns or {}
    try:
        check_size(path, path.stat().st_size)
        if path.suffix.lower() in WORKBOOK_SUFFIXES:
            grid = _read_workbook(path, columns, sheet)
        elif path.suffix.lower() == ".xml":
            grid = _read_timeline(path, encoding)
        else:
            grid = _read_text(path, columns, encoding)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    if not any(map(any, grid)):
        raise InputError(f"{path}: the table is empty.")
    top = _header_row(grid, columns)[1]
    headers, width = grid[top], len(grid[top])
    rows = {
        number: [*row[:width], *[""] * (width - len(row)), ",".join(filter(None, row[width:]))]
        for number, row in enumerate(grid[top + 1 :], start=top + 2)
        if any(row) and row != headers
    }
    frame = pd.DataFrame(list(rows.values()), list(rows), [*headers, SURPLUS], dtype=str)
    return frame if (frame[SURPLUS] != "").any() else frame.drop(columns=SURPLUS)


def as_text(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a DataFrame as `read_table` would give it, with its own index."""

    def text(cell: object) -> str:
        if isinstance(cell, datetime.timedelta):
            return f"{cell.total_seconds()} s"
        return cell_text(cell)

    for header, column in frame.items():
        if any(isinstance(cell, Clip) or getattr(cell, "ndim", 0) > 2 for cell in column):
            raise InputError(
                f"The DataFrame's column {header!r} holds clips, and not the names of files. Give "
                "that column alone, or select it in a ColumnTransformer."
            )
    cells = frame.astype(object).where(frame.notna(), None).to_numpy()
    rows = [list(map(text, row)) for row in cells]
    return pd.DataFrame(rows, frame.index, list(map(cell_text, frame.columns)), dtype=str)


def _header_row(grid: Grid, columns: Columns) -> tuple[tuple[int, int, int], int]:
    """Return how much the likeliest header looks like one, and its index.

    The likeness opens with 2 for a header of files, and with 1 for one of times alone.
    """

    def likeness(row: list[str]) -> tuple[int, int, int]:
        roles = {role for role in ROLES if candidates(role, row, columns)}
        width = sum(map(bool, row))
        if "file" in roles and not any(map(names_a_video, row)):
            return 2, len(roles), width
        if roles & {"event", "start"} and width > 1 and not any(map(is_bare_number, row)):
            return 1, 2, 2  # the first wins, since other lists may follow it
        return 0, len(roles), width

    filled = [index for index, row in enumerate(grid) if any(row)][:HEADER_WITHIN]
    scores = {index: likeness(grid[index]) for index in filled} or {0: (0, 0, 0)}
    best = max(scores, key=scores.__getitem__)
    return scores[best], best


def _read_timeline(path: Path, encoding: str) -> Grid:
    """Return a row for each instance of Sportscode's XML, and a column for each label group."""
    source = path.read_bytes() if encoding == "utf-8" else decode(path, encoding)
    try:
        instances = ElementTree.fromstring(source).findall(".//{*}instance")
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(
            f"{path}: this XML is damaged, has entities, or needs {spell('encoding')} ({error})."
        ) from error
    if not instances:
        raise InputError(f"{path}: found no <instance>. Export it as Sportscode XML, or as CSV.")
    rows = [defaultdict[str, list[str]](list) for _ in instances]
    for row, instance in zip(rows, instances, strict=True):
        for child in instance:
            header = child.tag.rpartition("}")[2]
            if header == "label":
                header = cell_text(child.findtext("{*}group")) or "text"
            row[header].append(cell_text(child.findtext("{*}text", child.text)))
    headers = list(dict.fromkeys(header for row in rows for header in row))
    check_cells(path, len(rows), len(headers))
    return [headers, *([" + ".join(sorted(row[h])) for h in headers] for row in rows)]


def _read_text(path: Path, columns: Columns, encoding: str) -> Grid:
    text = decode(path, encoding)
    grids, faults = [], []
    lines = text.splitlines()
    for separator in SEPARATORS:
        width = 1 + max((line.count(separator) for line in lines), default=0)
        check_cells(path, len(lines), width)
        try:
            grids.append([list(map(cell_text, row)) for row in split_rows(text, separator)])
        except csv.Error as error:
            faults.append(error)
    best = max(grids, key=lambda grid: _header_row(grid, columns)[0], default=[])
    if faults and _header_row(best, columns)[0][2] < 2:
        raise InputError(f"{path}: a quotation mark is unmatched or misplaced ({faults[0]}).")
    return best


def _read_workbook(path: Path, columns: Columns, sheet: str | None) -> Grid:
    grids = read_sheets(path, sheet)
    if sheet in grids:
        return grids[sheet]
    if sheet is not None:
        raise InputError(f"{path}: no sheet is called {sheet!r}; it has {list(grids)}.")
    kinds = {title: _header_row(grid, columns)[0][0] for title, grid in grids.items()}
    titles = [title for title, kind in kinds.items() if kind == max(1, *kinds.values())]
    if len(titles) > 1:
        raise InputError(
            f"{path}: the sheets {', '.join(map(repr, titles))} each list files or times. "
            f"Choose one with {spell('sheet')}."
        )
    return grids[titles[0]] if titles else max(grids.values(), key=len, default=[])


def write_table(frame: pd.DataFrame, path_or_stream: str | PathLike[str] | IO[str]) -> None:
    """Write a table as CSV, without its index.

    Text that a spreadsheet would run as a formula gets a leading apostrophe, which `read_table`
    takes off again. A file is replaced atomically.
    """
    frame = frame.astype(object).map(defused).rename(columns=defused)
    text = frame.to_csv(index=False, lineterminator="\n")
    if isinstance(path_or_stream, str | PathLike):
        # Excel reads other letters correctly only after a byte-order mark.
        write_text(path_or_stream, text if text.isascii() else f"\ufeff{text}")
    else:
        path_or_stream.write(text)
