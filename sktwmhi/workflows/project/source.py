"""What a report or a map was made from, so that the app can tell when it is out of date."""

import functools
import json
from contextlib import suppress
from pathlib import Path

from sklearn.utils import Bunch

from ..._base.errors import InputError
from ..._base.files import write_text
from ...datasets.cells import YES, fold
from ...datasets.loading import AnyPath
from ...datasets.rows import DROPPED, PROPOSED, ROW_ID, TRACK
from ...datasets.tables import read_table
from ...output.edits import digest
from .state import stamp_of, without_empty
from .table import LABEL, OPTIONAL, TABLE
from .videos import Choices

SOURCE = ".sktwmhi-source.json"


def source_of(clips: AnyPath, with_labels: bool) -> str:
    """Return a digest of the rows that a result takes from a project's table, if it is one."""
    path = Path(clips)
    path = path / TABLE if path.is_dir() else path
    with suppress(InputError):
        return _digest(path, stamp_of(path), with_labels) if path.name == TABLE else ""
    return ""


@functools.lru_cache(4)
def _digest(path: Path, stamp: str, with_labels: bool) -> str:
    table = read_table(path)
    if DROPPED in table:
        table = table[~table[DROPPED].map(fold).isin(YES)]
    if with_labels and LABEL in table:
        table = table[table[LABEL] != ""]
    table = without_empty(table, (*OPTIONAL, *Choices().cells))
    unused = [ROW_ID, TRACK, PROPOSED, *[LABEL] * (not with_labels)]
    return digest(table.drop(columns=unused, errors="ignore").reset_index(drop=True).to_csv())


def note_source(out: Path, source: str, with_labels: bool, data: Bunch, named: bool) -> None:
    """Note beside a result its `source_of`, and the rows that it used, perhaps `named`."""
    if source or (out / SOURCE).exists():
        rows = dict(zip(data.row_ids, data.names if named else data.row_ids, strict=True))
        noted = {"source": source, "use_labels": with_labels, "rows": rows}
        write_text(out / SOURCE, json.dumps(noted))
