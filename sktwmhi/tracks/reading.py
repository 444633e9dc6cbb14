"""Reading a track from a joint file of any kind."""

import csv
from os import PathLike
from pathlib import Path

from .._base.checks import check_number
from .._base.errors import ClipError, InputError
from .._base.grids import WORKBOOK_SUFFIXES
from .recorded import check_bytes
from .table import find_header, read_joint_table
from .track import Track

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES)
#: The endings of the files that may hold joints.
JOINT_SUFFIXES = (".trc", ".c3d", *TABLE_SUFFIXES)


def is_joint_file(path: str | PathLike[str]) -> bool:
    """Tell whether a path holds joints, and no video, pictures or table of clips."""
    path = Path(path)
    if path.suffix.lower() not in TABLE_SUFFIXES:
        return path.suffix.lower() in JOINT_SUFFIXES
    try:
        return find_header(path) is not None
    except (InputError, OSError, csv.Error):
        return False


def read_track(path: str | PathLike[str], fps: float | None = None) -> Track:
    """Read the joints that a pose tracker or a motion capture system wrote.

    Parameters
    ----------
    path : path-like
        A table with a column for each joint and axis, as CSV, TSV or xlsx.
    fps : float, optional
        Frames a second. It is needed when the file states neither times nor a rate, and overrules
        those that it states.

    Returns
    -------
    Track
        The file's own names and numbers, with NaN where a joint is missing.

    Examples
    --------
    >>> from sktwmhi import read_track
    >>> read_track("pitch.csv", fps=30).joints.shape  # doctest: +SKIP
    (90, 25, 2)
    """
    path = Path(path)
    try:
        if fps is not None:
            check_number(fps, "fps", above=0)
        check_bytes(path.stat().st_size)
        return read_joint_table(path).track(fps)
    except OSError as error:
        raise ClipError(f"{path}: {error.strerror}.") from error
    except InputError as error:
        message = str(error).removeprefix(f"{path}: ")
        raise ClipError(f"{path}: {message}", parameter=error.parameter) from error
