"""Text files and workbooks as rows of cells, whatever the table is about."""

import codecs
import csv
import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import webencodings

from .caller import spell
from .errors import InputError

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
MAX_BYTES = 20 * 2**20
MAX_CELLS = 2_000_000
MAX_COLUMNS = 16_384  # as in Excel
HEADER_WITHIN = 30
SEPARATORS = ",;\t|"
UNSAVED = "#FORMULA WITHOUT A VALUE!"  # read in place of one, so that it counts as an error

Grid = list[list[str]]

_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")
_NUMBER = re.compile(r"[+-]\d+(\.\d+)?")


def check_size(path: Path, size: int) -> None:
    """Refuse a table of too many bytes."""
    if size > MAX_BYTES:
        raise InputError(f"{path}: a table may hold at most {MAX_BYTES >> 20} MB.")


def check_cells(path: Path, n_rows: int, n_columns: int) -> None:
    """Refuse a table of too many cells."""
    if n_rows * n_columns > MAX_CELLS or n_columns > MAX_COLUMNS:
        raise InputError(
            f"{path}: it spans {n_rows:,} rows and {n_columns:,} columns, and a table may have "
            f"{MAX_CELLS:,} cells in {MAX_COLUMNS:,} columns. Delete the unused ones."
        )


def decode(path: Path, encoding: str, most: int = -1, errors: str = "strict") -> str:
    """Return the text of a file's first `most` bytes. A byte-order mark overrules `encoding`."""
    try:
        # The web's names come first: its shift_jis has the letters that Excel writes.
        if (codec := webencodings.lookup(encoding)) is None:
            "a".encode(encoding)  # refuses Python's codecs that are not for text
            codec = webencodings.Encoding(encoding, codecs.lookup(encoding))
        with path.open("rb") as file:
            return webencodings.decode(file.read(most), codec, errors=errors)[0]
    except LookupError as error:
        raise InputError(f"{path}: there is no encoding called {encoding!r}.") from error
    except UnicodeError as error:
        raise InputError(
            f"{path}: this is not {encoding} text. Save it as 'CSV UTF-8' or xlsx, or name its "
            f"encoding, as in {spell('encoding', 'windows-1252')}.",
            parameter="encoding",
        ) from error


def split_rows(text: str, separator: str) -> Iterator[list[str]]:
    """Yield the cells of each row. A misplaced quotation mark raises `csv.Error`."""
    # Unlike pandas, this tells an absent cell from an empty one, and so a row too long.
    stream = io.StringIO(text, newline=None)
    return csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=True)


def read_sheets(path: Path, sheet: str | None = None) -> dict[str, Grid]:
    """Return the cells of a workbook's visible sheets, and of `sheet` even if it is hidden."""
    import openpyxl  # which takes longer than reading a hundred text files

    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            check_size(path, size)
            # Some programs save a 0 for each formula, and ask for all to be worked out on opening.
            is_stale = any(
                b'fullCalcOnLoad="1"' in archive.read(name)
                for name in archive.namelist()
                if name.endswith("/workbook.xml")
            )
        with warnings.catch_warnings(action="ignore"):  # about styles and drop-down lists
            values, typed = (openpyxl.load_workbook(path, data_only=v) for v in (True, False))
            grids = {
                page.title: _read_sheet(path, page, typed[page.title], is_stale)
                for page in values.worksheets
                if page.sheet_state == "visible" or page.title == sheet
            }
    except (InputError, OSError):
        raise
    except Exception as error:  # openpyxl lets through whatever its XML and zip readers raise
        raise InputError(
            f"{path}: this is not an xlsx workbook, or it is damaged or has a password."
        ) from error
    return grids


def _read_sheet(path: Path, page: Any, typed: Any, is_stale: bool) -> Grid:
    check_cells(path, page.max_row, page.max_column)
    grid = [[cell_text(cell) for cell in row] for row in page.values]
    for formula in (cell for row in typed.rows for cell in row if cell.data_type == "f"):
        saved = page[formula.coordinate]
        if saved.data_type == "n" and (saved.value is None or (is_stale and saved.value == 0)):
            grid[saved.row - 1][saved.column - 1] = UNSAVED
    for merged in page.merged_cells.ranges:  # a name merged down several rows holds for each
        for row in grid[merged.min_row : merged.max_row]:
            row[merged.min_col - 1] = grid[merged.min_row - 1][merged.min_col - 1]
    return grid


def cell_text(cell: object) -> str:
    """Return a cell as it was typed, without invisible marks or the apostrophe of `defused`."""
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    elif isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        cell = cell.date()
    text = "" if cell is None else str(cell)
    if text.startswith("'") and _FORMULA.match(text):
        text = text[1:]
    return re.sub("[\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]", "", text).strip()


def defused(cell: Any) -> Any:
    """Return a cell with an apostrophe before any text that a spreadsheet would run."""
    is_formula = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell
