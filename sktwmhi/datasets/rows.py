"""A folder layout or a table as one list of rows, each still in the words that the user typed."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from .._base.caller import spell
from .._base.errors import ClipError, InputError
from .._base.files import is_folder
from .._base.grids import UNSAVED, WORKBOOK_SUFFIXES
from ..tracks.reading import JOINT_SUFFIXES, is_joint_file
from ..video.clip import FOUND_BY
from .cells import YES, fold, is_error, is_slip, may_group_thousands, name_key
from .columns import (
    TIME_ROLES,
    Columns,
    candidates,
    match_columns,
    names_a_measurement,
    names_a_video,
    squeeze,
)
from .folders import FileFinder, find_clips, is_source, is_video, list_folder
from .outcomes import is_measured, mostly_numbers, read_numbers
from .tables import SURPLUS, as_text, read_table

TABLE_SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)
# `split` and the app write these, which docs/recording.md explains. The last three mean that only
# beside `found_by`.
_OWN = (
    *("full_path", "dropped", "row_id", "track_id", "proposed_at", "found_by", "timed_by"),
    *("confidence", "review", "phases"),
)
FULL_PATH, DROPPED, ROW_ID, TRACK, PROPOSED, KIND, CLOCK, CONFIDENCE, REVIEW, PHASES = _OWN

_TOTALS = {"total", "totals", "sum", "mean", "average", "summe", "gesamt", "合計"}


@dataclass
class Row:
    """One clip to be: its filled cells by role, and the first thing found wrong with it."""

    path: Path | None
    cells: dict[str, str] = field(default_factory=dict)
    place: str = ""
    fault: ClipError | None = None
    id: str = ""  #: what edits call it, whatever becomes of its times
    dropped: bool = False
    found_by: str | None = None
    measurement: float | None = None  #: its label, where that is a measured outcome
    height: float | None = None  #: its athlete's, in metres
    from_first_frame: bool = False  #: whether `split` wrote it without a `timed_by` column
    finding: dict[str, str] = field(default_factory=dict)  #: the rest of what `split` wrote
    unread: dict[str, str] = field(default_factory=dict)  #: its other filled cells, by header
    ignored: dict[str, str] = field(default_factory=dict)  #: those that are to have no role

    @property
    def names_a_clip(self) -> bool:
        """Whether the row is about a clip, unlike a total or a row of units."""
        named = Path(self.cells.get("file", ""))
        return self.path is not None or is_video(named) or named.suffix.lower() in JOINT_SUFFIXES

    def refuse(self, reason: InputError | str) -> None:
        """Note why the row cannot be used, after its place in the table and its file."""
        if self.fault is None:
            file = None if isinstance(reason, ClipError) else self.path  # it names its own
            self.fault = ClipError(": ".join(str(p) for p in (self.place, file, reason) if p))
            self.fault.clip = self.path


@dataclass
class Listing:
    """The rows of a folder or a table. A table's also say how its columns were read."""

    rows: list[Row]
    table: Path | None = None
    headers: dict[str, str] = field(default_factory=dict)  #: by role
    named: Columns = field(default_factory=dict)  #: the roles that the user named, or left out
    units: dict[str, str | None] = field(default_factory=dict)  #: of each time's bare numbers
    marks: str | None = None  #: the header of the column that says START and STOP
    is_aside: bool = False  #: the table only lies in the folder that was asked for

    @property
    def filled(self) -> set[str]:
        """The roles that some row has a cell of."""
        return {role for row in self.rows for role in row.cells}


@dataclass(frozen=True)
class TableOptions:
    """How to read a table. See :func:`~sktwmhi.load_clips`."""

    columns: Columns = field(default_factory=dict)
    sheet: str | None = None
    encoding: str = "utf-8"
    root: Path | None = None
    video: Path | None = None
    ignored: Sequence[str] = ()

    def read(self, path: Path) -> pd.DataFrame:
        """Return the table at `path`."""
        return read_table(path, self.columns, self.sheet, self.encoding)


def own_headers(headers: Iterable[str]) -> Sequence[str]:
    """Return the headers that mean, among these, what `split` and the app mean by them."""
    return _OWN if KIND in map(str.casefold, headers) else _OWN[:-3]


def rows_of_paths(paths: Sequence[Path]) -> list[Row]:
    """Return an unlabelled row for each video, and for each clip in each folder."""
    return [Row(clip) for one in paths for clip in (is_folder(one) and find_clips(one)) or [one]]


def rows_of_folder(folder: Path) -> list[Row]:
    """Return the rows of ``clip``, ``label/clip`` or ``athlete/label/clip`` under a folder."""
    clips = find_clips(folder)
    # A joint file too damaged to look like one is a fault to report, not a file to pass over.
    kinds = {(c.parent, c.suffix) for c in clips if c.suffix.lower() in JOINT_SUFFIXES}
    for parent in sorted({parent for parent, _ in kinds} - {folder}):
        alike = (file for file in list_folder(parent) if (parent, file.suffix) in kinds)
        clips += sorted(set(alike).difference(clips))
    above = {clip: clip.relative_to(folder).parts[:-1] for clip in clips}
    if not above:
        raise InputError(
            f"{folder}: found no videos, folders of numbered pictures or joint files in it."
        )
    depths = Counter(len(parts) for parts in above.values() if len(parts) in (1, 2))
    depth = depths.most_common(1)[0][0] if depths else 2
    roles = ("athlete", "label")[-depth:]
    rows = []
    for clip, parts in above.items():
        rows.append(Row(clip, dict(zip(roles, parts, strict=True)) if len(parts) == depth else {}))
        if len(parts) not in (0, depth):
            layout = "/".join(roles).upper()
            rows[-1].refuse(f"it does not fit the layout {layout}/clip, so its label is unclear.")
    return rows


def table_in(folder: Path, options: TableOptions) -> Path | None:
    """Return the table of clips that lies in a folder, if one does."""
    tables = []
    for path in list_folder(folder):
        if path.suffix.lower() not in TABLE_SUFFIXES or not path.is_file() or is_joint_file(path):
            continue
        try:
            headers = list(options.read(path).columns) if path.stat().st_size else []
        except InputError as error:  # it may hold the athletes or events, so it is not passed over
            raise InputError(f"{error} If it lists no clips, move it out of {folder}.") from error
        is_prediction = "probability" in map(fold, headers)
        is_meant = candidates("file", headers, options.columns) or "label" in fold(path.stem)
        if any(candidates(role, headers, options.columns) for role in ("event", "start")):
            videos = filter(is_source, list_folder(folder))
            is_meant = is_meant or any(path.stem in (v.stem, v.name) for v in videos)
        if is_meant and not is_prediction:
            tables.append(path)
    if len(tables) > 1:
        names = ", ".join(table.name for table in tables)
        raise InputError(f"{folder}: it holds several tables of clips ({names}). Name one.")
    return tables[0] if tables else None


def list_table(path: Path, options: TableOptions, given: pd.DataFrame | None = None) -> Listing:
    """Return a table's rows, with their files found. A `given` DataFrame takes the file's place."""
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path}: save this table as xlsx or CSV.")
    if path.suffix.lower() in (".html", ".json", ".sktwmhi"):
        raise InputError(f"{path}: expected a folder of clips, or a table in CSV, xlsx or XML.")
    frame = options.read(path) if given is None else as_text(given)
    wanted = _wanted(path, list(frame.columns), options)
    frame, aside = frame.loc[:, wanted], frame.loc[:, [not is_in for is_in in wanted]]
    filled = {str(header): list(filter(None, column)) for header, column in frame.items()}
    headers = match_columns(str(path), list(frame.columns), options.columns, filled)
    finder = FileFinder(options.root or path.parent)
    if "file" in headers and options.video:
        raise InputError(
            f"{path}: the column {headers['file']!r} names the videos. Leave out {spell('video')}, "
            f"or the column, with {spell('columns', {'file': None})}."
        )
    video = None if "file" in headers else _video_of(path, headers, list(filled), options)
    listing = Listing([], path, headers, options.columns)
    ours = own_headers(filled)
    for (number, *texts), others in zip(frame.itertuples(), aside.to_numpy(), strict=True):
        line = {header: text for header, text in zip(frame.columns, texts, strict=True) if text}
        cells = {role: line[header] for role, header in headers.items() if header in line}
        if not cells or (video and name_key(cells.get("label", "")).rstrip(":") in _TOTALS):
            continue  # a note beside the table, or a total below it
        row = Row(video, cells, f"{path.name}, row {number}")
        row.unread = {h: text for h, text in line.items() if h not in (*headers.values(), SURPLUS)}
        row.ignored = {h: text for h, text in zip(aside.columns, others, strict=True) if text}
        own = {h.casefold(): row.unread.pop(h) for h in list(row.unread) if h.casefold() in ours}
        row.id, row.dropped = own.get(ROW_ID, ""), fold(own.get(DROPPED, "")) in YES
        row.found_by = kind if (kind := fold(own.get(KIND, ""))) in FOUND_BY else None
        row.from_first_frame = bool(row.found_by) and FULL_PATH in own and CLOCK not in own
        row.finding = own if row.found_by else {}
        listing.rows.append(row)
        if SURPLUS in line:
            row.refuse("it has more cells than the header. Put quotes around a cell with a comma.")
        for role, text in (cells | own).items():
            if text == UNSAVED:
                row.refuse(
                    f"the {role} cell is a formula with no saved value. Open the workbook in a "
                    "spreadsheet and save it."
                )
            elif is_error(text):
                row.refuse(f"the {role} cell holds the spreadsheet error {text}.")
        if video:
            continue
        if "file" not in cells:
            row.refuse("the file cell is empty.")
            continue
        try:
            row.path = finder.find(cells["file"], "" if options.root else own.get(FULL_PATH, ""))
        except InputError as error:
            row.refuse(error)
    if not listing.rows:
        raise InputError(f"{path}: the table has a header and no rows.")
    return listing


def _wanted(table: Path, headers: Sequence[str], options: TableOptions) -> list[bool]:
    """Tell for each column whether the user left it in. Refuse a row of data as the header."""
    has_files = candidates("file", headers, options.columns)
    has_times = any(re.fullmatch(r"[\d:.,]+", header) for header in headers)
    if any(map(names_a_video, headers)) or (has_times and not has_files):
        raise InputError(
            f"{table}: there is no header. Add a first row that names the columns, such as "
            "file,label or start,end,label, and part all cells alike, with commas or tabs."
        )
    for header in options.ignored:
        if squeeze(header) not in map(squeeze, headers):
            raise InputError(f"{table}: no column is headed {header!r}; it has {list(headers)}.")
    left_out = [role for role, header in options.columns.items() if not header]
    named = {role: header for role, header in options.columns.items() if header}
    ignored = [*options.ignored, *(h for r in left_out for h in candidates(r, headers, named))]
    return [squeeze(header) not in map(squeeze, ignored) for header in headers]


def _video_of(table: Path, roles: Columns, headers: list[str], options: TableOptions) -> Path:
    """Return the one video of a table that has no file column."""
    finder = FileFinder(options.root or table.parent)
    if options.video:
        return options.video if options.video.exists() else finder.find(str(options.video))
    try:
        return finder.find(table.stem)
    except InputError as error:
        video = f", or give its one video with {spell('video')}" * bool(roles.keys() & TIME_ROLES)
        raise InputError(
            f"{table}: found no file column among {', '.join(map(repr, filter(None, headers)))}, "
            f"and no single video called {table.stem!r}. Head the column 'file', or name it with "
            f"{spell('columns', {'file': 'HEADER'})}{video}."
        ) from error


def unlisted_rows(folder: Path, rows: Sequence[Row]) -> list[Row]:
    """Return an unlabelled row for each clip in a folder that its table leaves out."""
    listed = {row.path.resolve() for row in rows if row.path}
    is_alike = is_joint_file if any(map(is_joint_file, listed)) else is_video
    return [Row(c) for c in find_clips(folder) if c.resolve() not in listed and is_alike(c)]


def read_measurements(rows: Sequence[Row], header: str, strict: bool) -> None:
    """If the label column is a measured outcome, read it. If `strict`, refuse doubtful cells."""
    rows = [row for row in rows if "label" in row.cells]
    numbers = read_numbers(texts := [row.cells["label"] for row in rows])
    readable = np.array(texts)[np.isfinite(numbers)]
    if not (mostly_numbers(texts) and (names_a_measurement(header) or is_measured(readable))):
        return
    has_hundreds = np.any(numbers >= 100)
    for row, text, number in zip(rows, texts, numbers.tolist(), strict=True):
        row.measurement = number
        if strict and not np.isfinite(number):
            row.refuse(f"{header!r} must be a number like the others, or empty, got {text!r}.")
        elif strict and has_hundreds and number < 10 and may_group_thousands(text):
            row.refuse(f"write {text!r} without a separator of thousands.")


def refuse_mistyped_labels(rows: Sequence[Row]) -> None:
    """Refuse a row whose label no other has, if it is one slip of the finger from a shared one."""
    labelled = [(row, name_key(row.cells["label"])) for row in rows if "label" in row.cells]
    counts = Counter(key for _, key in labelled)
    shared = {key: row.cells["label"] for row, key in labelled if counts[key] > 1}
    for row, key in labelled:
        if counts[key] == 1 and (meant := next((k for k in shared if is_slip(key, k)), None)):
            row.refuse(
                f"no other row has the label {row.cells['label']!r}. Correct it to "
                f"{shared[meant]!r}, or give it a name that differs more."
            )


def refuse_gaps(rows: Sequence[Row], role: str) -> None:
    """Refuse rows that lack what others have, since they would be treated differently."""
    if any(role in row.cells for row in rows):
        for row in rows:
            if role not in row.cells and (role in TIME_ROLES or "label" in row.cells):
                row.refuse(f"the {role} cell is empty, though other rows have one.")
