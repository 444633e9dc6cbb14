"""From a folder or a table to clips and labels."""

import os
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from .._base.errors import BadClipsError, ClipError, InputError
from .._base.parallel import try_clips
from ..video import Clip
from ..video.clip import BY_END, FOUND_BY
from .cells import EVENT_UNITS, merge_spellings, name_key, parse_event
from .columns import Columns, check_columns, how_to_name
from .folders import expand, is_video
from .order import filming_order, ranks
from .rows import (
    Row,
    TableOptions,
    event_unit_of,
    refuse_mistyped_labels,
    rows_of_folder,
    rows_of_paths,
    rows_of_table,
    table_in,
    unlisted_rows,
)
from .windows import Footage, Settings, make_clip

AnyPath = str | os.PathLike[str]


def load_clips(
    path: AnyPath | Sequence[AnyPath],
    *,
    event: float | str | None = None,
    event_unit: str | None = None,
    before: float | None = None,
    after: float = 0,
    roi: tuple[int, int, int, int] | None = None,
    fps: float | None = None,
    mirror: bool | str | Iterable[str] = False,
    columns: Columns | None = None,
    root: AnyPath | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    keep_unlabelled: bool = False,
    skip_bad: bool = False,
    n_jobs: int | None = None,
) -> Bunch:
    """Read a folder or a table of clips. Each file is opened and checked, but not decoded.

    Parameters
    ----------
    path : path or sequence of paths
        A CSV, TSV or xlsx table; a folder that holds one such table; a folder laid out as
        ``label/clip`` or ``athlete/label/clip``; or unlabelled clips, as a plain folder or as
        paths. A clip is a video or a folder of numbered pictures.
    event : float or str, optional
        The event of each clip whose row gives none, as a player shows it: ``1.5``, ``"0:01.5"``.
    event_unit : {"seconds", "frames", "milliseconds"}, optional
        The unit of `event`, and of an event column whose header states none. The first frame is 0.
    before, after, roi, fps : optional
        As in :class:`Clip`, for every clip. They replace the table's columns.
    mirror : bool, str or list of str, default=False
        Mirror every clip, or those of the named athletes. A mirror column can add others.
    columns : dict, optional
        Headers by role, such as ``{"label": "Course"}``. The roles are file, label, athlete,
        recording, event, crop, mirror, before and fps. None leaves a role out.
    root : path, optional
        The folder that the table's files are in. The default is the table's own.
    sheet : str, optional
        The workbook's sheet, where several list files.
    encoding : str, default="utf-8"
        The encoding of a text table that has no byte-order mark.
    keep_unlabelled : bool, default=False
        Keep rows without a label, and accept a table without a label column.
    skip_bad : bool, default=False
        Go on without the rows and files that cannot be used.
    n_jobs : int, optional
        The number of threads that open files.

    Returns
    -------
    Bunch
        clips : list of Clip, of length n
            Each with its window, crop, rate and mirroring.
        target : ndarray of shape (n,) or None
            The labels as text, with None for a kept unlabelled row; None if no clip has one.
        groups, recordings : ndarray of shape (n,) or None
            Each clip's athlete, and its day or take. Without a recording column, files that
            hold several clips each are the recordings.
        names : list of str, of length n
            Short and unique.
        order : ndarray of shape (n,) or None
            Each clip's rank in the order of filming, where there is evidence of it.
        order_source : str or None
            That evidence, in a few words.
        skipped : list of str
            One line for each row or file that `skip_bad` left out.
        n_unlabelled : int
            The number of rows without a label, kept or not.
        table : Path or None
            The table that was read.
        whole : bool or None
            For a table from ``sktwmhi split``, whether it was made with ``--whole``.

    Raises
    ------
    BadClipsError
        Listing every row and file that cannot be used.

    Examples
    --------
    >>> import numpy as np
    >>> from sktwmhi import load_clips
    >>> from sktwmhi.video import write_video
    >>> for name in ("cross/1.mp4", "cross/2.mp4", "straight/1.mp4"):
    ...     write_video(f"forehands/{name}", np.zeros((30, 32, 32), np.uint8), fps=30)
    >>> data = load_clips("forehands", event=0.9, before=0.5)
    >>> data.target.tolist()
    ['cross', 'cross', 'straight']
    >>> data.names[0], data.clips[0].event
    ('cross/1.mp4', 0.9)
    """
    if event_unit not in (None, *EVENT_UNITS):
        raise InputError(f"event_unit must be one of {EVENT_UNITS}, got {event_unit!r}.")
    if root is not None and not Path(root).is_dir():
        raise InputError(f"{root}: the root is not a folder.")
    Clip("The settings for all clips", event=0, before=before, after=after, roi=roi, fps=fps)
    options = TableOptions(check_columns(columns), sheet, encoding, Path(root) if root else None)
    rows, table, headers = _gather(path, options)
    common_event = None if event is None else parse_event(str(event), event_unit or "seconds")
    settings = Settings(common_event, before, after, roi, fps, _check_mirror(mirror, rows))

    if keep_unlabelled:
        rows = [row for row in rows if not row.dropped]
        if not rows:
            raise InputError(f"{table}: every row is marked as dropped.")
    has_labels = any("label" in row.cells for row in rows)
    if table and not keep_unlabelled:
        _check_labels(table, rows, headers)
    n_unlabelled = 0
    if has_labels and not keep_unlabelled:
        # A file that lies outside the layout is a fault to report, not a row left blank.
        blank = [row for row in rows if "label" not in row.cells and (table or not row.fault)]
        n_unlabelled = sum(row.names_a_clip for row in blank)
        rows = [row for row in rows if "label" in row.cells or (row.fault and not table)]
    unit = "seconds"
    if table and "event" in headers:
        unit = event_unit_of(table, headers["event"], rows, event_unit)
    if after and event is None and not any("event" in row.cells for row in rows):
        raise InputError("after counts from an event, and the clips have none. Give an event.")

    footage = _open_files(rows, n_jobs)
    _refuse_gaps(rows, "athlete")
    if event is None:
        _refuse_gaps(rows, "event")
    pairs = _make_clips(rows, unit, settings, footage)
    problems = [row.fault for row in rows if row.fault]
    if problems and not (skip_bad and pairs):
        raise BadClipsError(problems)
    n_unlabelled += sum("label" not in row.cells for row, _ in pairs)
    data = _describe(pairs, footage, from_table=table is not None)
    data.update(skipped=problems, n_unlabelled=n_unlabelled, table=table)
    data.whole = _is_whole([row for row, _ in pairs])
    if data.whole and before is not None:
        warnings.warn(
            f"{table} lists whole motions, so each window is now the last {before:g} s of one, as "
            "it comes to rest. Leave out --before (before= in Python) to use all of it.",
            stacklevel=2,
        )
    return data


def select_clips(data: Bunch, indices: Sequence[int]) -> Bunch:
    """Return what `load_clips` gave, for the clips at `indices` only."""
    chosen = Bunch(**data)
    for key in ("clips", "names"):
        chosen[key] = [data[key][index] for index in indices]
    for key in ("target", "groups", "recordings", "order"):
        chosen[key] = None if data[key] is None else data[key][list(indices)]
    if chosen.order is not None:
        chosen.order = ranks(chosen.order.tolist())
    return chosen


def _gather(
    path: AnyPath | Sequence[AnyPath], options: TableOptions
) -> tuple[list[Row], Path | None, dict[str, str]]:
    """Return the rows, and the table and headers that they came from, if any."""
    if isinstance(path, pd.DataFrame):
        raise InputError(
            "Expected a path, got a DataFrame. Save it with to_csv, or give an estimator its "
            "columns of files and labels."
        )
    paths = expand([path] if isinstance(path, str | os.PathLike) else path)
    if not paths:
        raise InputError("Expected a folder, a table or at least one clip, got none.")
    if len(paths) > 1 or is_video(paths[0]):
        return rows_of_paths(paths), None, {}
    source = paths[0]
    table = table_in(source, options) if source.is_dir() else source
    if table is None:
        return rows_of_folder(source), None, {}
    rows, headers = rows_of_table(table, options)
    if source.is_dir() and "event" not in headers:
        rows += unlisted_rows(options.root or source, rows)
    return rows, table, headers


def _check_labels(table: Path, rows: Sequence[Row], headers: dict[str, str]) -> None:
    if "label" not in headers:
        raise InputError(
            f"{table}: found no label column. Head it 'label', or name it with "
            f"{how_to_name('label')}."
        )
    if not any("label" in row.cells for row in rows):
        saved = ", or give the table that label.html saved, which is usually in Downloads"
        raise InputError(
            f"{table}: no row has a label. Fill in the column {headers['label']!r}"
            f"{'' if _is_whole(rows) is None else saved}."
        )
    refuse_mistyped_labels(rows)


def _is_whole(rows: Sequence[Row]) -> bool | None:
    kinds = {row.found_by for row in rows} & set(FOUND_BY)
    return kinds == {BY_END} if kinds else None


def _check_mirror(mirror: bool | str | Iterable[str], rows: Sequence[Row]) -> bool | frozenset[str]:
    if not isinstance(mirror, Iterable):
        return bool(mirror)
    names = [mirror] if isinstance(mirror, str) else list(map(str, mirror))
    athletes = {
        name_key(r.cells["athlete"]): r.cells["athlete"] for r in rows if "athlete" in r.cells
    }
    for name in names:
        if name_key(name) not in athletes:
            known = ", ".join(sorted(athletes.values())) or "not named"
            raise InputError(f"There is no athlete {name!r} to mirror. The athletes are {known}.")
    return frozenset(map(name_key, names))


def _open_files(rows: Sequence[Row], n_jobs: int | None) -> dict[Path, Footage]:
    files = list(dict.fromkeys(row.path for row in rows if row.path and not row.fault))
    results = dict(zip(files, try_clips(Footage, files, n_jobs, "Opening clips"), strict=True))
    for row in rows:
        if row.path and isinstance(result := results.get(row.path), ClipError):
            row.refuse(result)
    return {file: result for file, result in results.items() if isinstance(result, Footage)}


def _refuse_gaps(rows: Sequence[Row], role: str) -> None:
    """Refuse rows that lack what others have, since they would be treated differently."""
    if any(role in row.cells for row in rows):
        for row in rows:
            if role not in row.cells and (role == "event" or "label" in row.cells):
                row.refuse(f"the {role} cell is empty, though other rows have one.")


def _make_clips(
    rows: Sequence[Row], unit: str, settings: Settings, footage: dict[Path, Footage]
) -> list[tuple[Row, Clip]]:
    pairs = []
    alike = defaultdict(list)
    for row in rows:
        if row.path and not row.fault:
            try:
                clip = make_clip(footage[row.path], row.cells, unit, settings)
            except InputError as error:
                row.refuse(error)
            else:
                found_by = row.found_by if row.found_by in FOUND_BY else None
                pairs.append((row, replace(clip, found_by=found_by)))
                alike[row.path.resolve(), clip.event, clip.roi].append(row)
    # A clip listed twice could be tested by a model that was trained on it.
    for first, *repeats in alike.values():
        for row in repeats:
            if name_key(row.cells.get("label", "")) != name_key(first.cells.get("label", "")):
                first.refuse(f"{row.place or row.path} gives the same clip another label.")
            row.refuse(f"this is the same clip as {first.place or first.path}.")
    return [(row, clip) for row, clip in pairs if not row.fault]


def _describe(
    pairs: Sequence[tuple[Row, Clip]], footage: dict[Path, Footage], from_table: bool
) -> Bunch:
    clips = [clip for _, clip in pairs]
    paths = [row.path for row, _ in pairs if row.path]
    labels, athletes, recordings = (
        merge_spellings([row.cells.get(role, "") for row, _ in pairs])
        for role in ("label", "athlete", "recording")
    )
    files = _short_paths(paths)
    if not any(recordings) and 1 < len(set(paths)) <= len(paths) / 2:
        recordings = files
    created = {path: footage[path].info.created for path in paths}
    events = [clip.event for clip in clips]
    order, source = filming_order(paths, events, created, labels if from_table else None, athletes)
    return Bunch(
        clips=clips,
        target=np.array([label or None for label in labels]) if any(labels) else None,
        groups=np.array(athletes) if any(athletes) else None,
        recordings=np.array(recordings) if any(recordings) else None,
        names=_unique_names(files, clips),
        order=order,
        order_source=source,
    )


def _short_paths(paths: Sequence[Path]) -> list[str]:
    """Return as few of the paths' last parts as tell them apart."""
    parts = [path.absolute().parts for path in paths]
    length = 1
    while len({whole[-length:] for whole in parts}) < len(set(parts)):
        length += 1
    return [Path(*whole[-length:]).as_posix() for whole in parts]


def _unique_names(files: Sequence[str], clips: Sequence[Clip]) -> list[str]:
    uses = Counter(files)
    seen: Counter[str] = Counter()
    names = []
    for file, clip in zip(files, clips, strict=True):
        name = f"{file} at {clip.event:.2f} s" if uses[file] > 1 and clip.event else file
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names
