"""Reading a track from a joint file of any kind."""

import csv
import itertools
import re
import stat
from os import PathLike
from pathlib import Path

import numpy as np

from .._base.checks import check_number
from .._base.errors import ClipError, InputError
from .._base.grids import WORKBOOK_SUFFIXES
from .c3d import read_c3d
from .header import HeaderError
from .names import meanings
from .openpose import is_openpose, read_openpose
from .recorded import Recorded, check_bytes
from .table import HEAD_BYTES, Table, find_table, read_joint_table
from .track import Track

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES)
#: The endings of the files that may hold joints.
JOINT_SUFFIXES = (".trc", ".c3d", *TABLE_SUFFIXES)
_LABEL = re.compile("label|class|outcome|result|event|action", re.IGNORECASE)
_PICTURE = re.compile(r"\.(png|jpe?g|bmp|tiff?|json)$", re.IGNORECASE)


def _lists_clips(table: Table) -> bool:
    """Tell whether a table has a row for each clip or event, though it has places in it too."""
    names, roles = table.header.names, table.header.roles
    if "file" in roles:
        files = {"".join(row[roles["file"] :][:1]) for row in itertools.islice(table.rows, 2)}
        is_listed = len(files) > 1 and not any(map(_PICTURE.search, files))
        return is_listed or (len(names) < 3 and "joint" not in roles)
    is_body = "joint" in roles or len(names) > 2 or any(one.part for one in meanings(names))
    return not is_body and any(map(_LABEL.search, table.top[-1]))


def is_joint_file(path: str | PathLike[str]) -> bool:
    """Tell whether a path holds joints, and no video, pictures or table of clips."""
    path = Path(path)
    try:
        if path.is_dir():
            return is_openpose(path)
        if path.suffix.lower() not in TABLE_SUFFIXES:
            return path.suffix.lower() in JOINT_SUFFIXES
        table = find_table(path, HEAD_BYTES) if path.is_file() else None
        return table is not None and not _lists_clips(table)
    except HeaderError:
        return True  # so that reading it says what is wrong
    except (ValueError, OSError, csv.Error):
        return False


def _read(path: Path) -> Recorded:
    if stat.S_ISDIR((status := path.stat()).st_mode):
        return read_openpose(path)
    if not stat.S_ISREG(status.st_mode):
        raise InputError("this is no ordinary file.")
    if path.suffix.lower() == ".json":
        raise InputError("give the folder of OpenPose's frames, and not one JSON file.")
    check_bytes(status.st_size)
    return read_c3d(path) if path.suffix.lower() == ".c3d" else read_joint_table(path)


def read_track(path: str | PathLike[str], fps: float | None = None) -> Track:
    """Read the joints that a pose tracker or a motion capture system wrote.

    Parameters
    ----------
    path : path-like
        A table with a column for each joint and axis, as CSV, TSV or xlsx; DeepLabCut's table; a
        TRC or C3D file; or OpenPose's folder of JSON files. Of several people, the one who is
        seen largest for longest is read.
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
        with np.errstate(all="ignore"):
            return _read(path).track(fps)
    except OSError as error:
        raise ClipError(f"{path}: {error.strerror}.") from error
    except InputError as error:
        message = str(error).removeprefix(f"{path}: ")
        raise ClipError(f"{path}: {message}", parameter=error.parameter) from error
