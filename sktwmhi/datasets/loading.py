"""From a folder or a table to clips and labels."""

import os
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from .._base.caller import spell
from .._base.checks import check_choice
from .._base.errors import BadClipsError, ClipError, InputError
from .._base.files import is_folder
from .._base.parallel import try_clips
from ..video import Clip, Window
from ..video.clip import BY_END
from .cells import EVENT_UNITS, merge_spellings, name_key, parse_event, parse_number
from .columns import ROLES, TIME_ROLES, Columns, candidates
from .folders import expand, is_source
from .heights import read_heights
from .names import clip_names, short_paths
from .order import filming_order, ranks
from .rows import (
    Listing,
    Row,
    TableOptions,
    list_table,
    read_measurements,
    refuse_gaps,
    refuse_mistyped_labels,
    rows_of_folder,
    rows_of_paths,
    table_in,
    unlisted_rows,
)
from .times import read_times
from .unread import describe_columns, refuse_misread_times
from .windows import LAST_FRAME, Event, Footage, make_clip

AnyPath = str | os.PathLike[str]
Sources = AnyPath | Sequence[AnyPath] | pd.DataFrame
Mirror = bool | str | Iterable[str]
Opened = dict[Path, Footage]

_FRAME = Path("DataFrame")  # what messages call one; its files count from the working folder
_COMMON = "The settings for all clips"


def load_clips(
    path: AnyPath | Sequence[AnyPath] | pd.DataFrame,
    *,
    event: float | str | None = None,
    event_unit: str | None = None,
    before: float | None = None,
    after: float = 0,
    roi: tuple[int, int, int, int] | None = None,
    fps: float | None = None,
    mirror: bool | str | Iterable[str] = False,
    window: Window | None = None,
    follow: str | tuple[float, float] | None = None,
    columns: Columns | None = None,
    ignore_columns: str | Iterable[str] = (),
    video: AnyPath | None = None,
    root: AnyPath | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    keep_unlabelled: bool = False,
    keep_untimed: bool = False,
    skip_bad: bool = False,
    n_jobs: int | None = None,
) -> Bunch:
    """Read a folder or a table of clips. Each file is opened and checked, but not decoded.

    Parameters
    ----------
    path : path, sequence of paths or DataFrame
        A CSV, TSV, xlsx or Sportscode XML table; a folder that holds one; a folder laid out as
        ``label/clip`` or ``athlete/label/clip``; or unlabelled clips, as a plain folder or as
        paths. A clip is a video, a folder of numbered pictures, or what :func:`read_track` reads.
        A DataFrame is read as a table in the working folder.
    event : float or str, optional
        The event of each clip whose row gives none, as a player shows it: ``1.5``, ``"0:01.5"``.
        ``"end"`` is the last frame, for clips that were cut at the impact.
    event_unit : {"seconds", "frames", "milliseconds", "minutes"}, optional
        The unit of `event`, and of times whose header states none. The first frame is 0.
    before, after, roi, fps, follow : optional
        As in :class:`Clip`, for every clip. They replace the table's columns.
    mirror : bool, str or list of str, default=False
        Mirror every clip, or those of the named athletes. A mirror column can add others.
    window : Window, optional
        A fitted estimator's ``window_``. Its crop, rate and mirroring apply to the clips unless a
        parameter or a column gives them.
    columns : dict, optional
        Headers by role, such as ``{"label": "Course"}``. The roles are file, label, athlete,
        recording, event, start, end, duration, crop, mirror, before, fps, follow and height. None
        leaves a role out.
    ignore_columns : str or list of str, optional
        Headers to leave out. A column that looks like times must be read or left out.
    video : path, optional
        The video of a table without a file column. The default is the one of the table's name.
    root : path, optional
        The folder that the table's files are in. The default is the table's own.
    sheet : str, optional
        The workbook's sheet, where several list files.
    encoding : str, default="utf-8"
        The encoding of a text table that has no byte-order mark.
    keep_unlabelled : bool, default=False
        Keep rows without a label, and accept a table without a label column.
    keep_untimed : bool, default=False
        Keep rows without an event where others have one, for :func:`align_clips` to fill in.
    skip_bad : bool, default=False
        Go on without the rows and files that cannot be used.
    n_jobs : int, optional
        The number of threads that open files.

    Returns
    -------
    Bunch
        clips : list of Clip, of length n
            Each with its window, crop, rate and mirroring, and its athlete's height.
        target : ndarray of shape (n,) or None
            The labels as text, with None for a kept unlabelled row; None if no clip has one.
            A table's column of measurements, such as speeds, gives floats, with NaN for None.
        groups, recordings : ndarray of shape (n,) or None
            Each clip's athlete, and its day or take. Without a recording column, files that
            hold several clips each are the recordings.
        names : list of str, of length n
            Short and unique.
        order : ndarray of shape (n,) or None
            Each clip's rank in the order of filming, where there is evidence of it.
        order_source : str or None
            That evidence, in a few words.
        row_ids : list of n str
            The ``row_id`` cells of a table that ``split`` or the app wrote, and otherwise empty.
        other_cells : list of n dict
            The filled cells of a table's other columns, ignored ones too, as text by header.
        skipped, errors : list of str, list of ClipError
            One for each row or file that `skip_bad` left out.
        n_unlabelled : int
            The number of rows without a label, kept or not.
        table : Path or None
            The table that was read.
        columns : dict
            The header that was read for each role. It is empty without a table.
        columns_note : str or None
            The same in a sentence, with the units of times and the columns that were not read.
        whole : bool or None
            For a table from ``sktwmhi split``, whether it was made with ``--whole``.

    Raises
    ------
    BadClipsError
        Listing every row and file that cannot be used.

    Notes
    -----
    :doc:`/tables` describes the columns. A file's name may differ in capitals or lack its
    extension. A bare name is looked for up to four folders down, and an absolute path from another
    computer is matched by its last parts. A name that fits two files is a bad row. In a folder, a
    table with a ``probability`` column is taken for predictions and ignored.

    Labels that are numbers are measurements if their header has speed, velocity, distance or
    measurement in it. Otherwise that takes five different numbers, most of them distinct, or ten
    whose lowest and highest are rare. Numbers with leading zeros are classes.

    A start and an event make the window between them. With an end too, `columns` must choose.
    BORIS's ``START`` is paired with the next ``STOP`` of its file, athlete and label. A Sportscode
    instance is labelled by its code, and each of its groups of labels is a column.

    A column looks like times by its header or its cells, or if its plain numbers fit their videos'
    lengths or frames better than chance would. Other numbers can't be told from a measurement, so
    check ``columns_note``.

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
    check_choice(event_unit, "event_unit", (None, *EVENT_UNITS))
    for role in columns or {}:
        check_choice(role, "A column's role", ROLES)
    if root is not None and not is_folder(Path(root)):
        raise InputError(f"{root}: the root is not a folder.")
    common = Clip(_COMMON, 0, before, after, roi, fps, follow=follow)
    ignored = [ignore_columns] if isinstance(ignore_columns, str) else list(ignore_columns)
    folder, film = (expand([given])[0] if given else None for given in (root, video))
    listing = _gather(path, TableOptions(columns or {}, sheet, encoding, folder, film, ignored))
    table, headers = listing.table, listing.headers
    if video and not table:
        raise InputError(f"{spell('video')} names the video of a table, and no table was given.")
    read_heights(listing)
    read_times(listing, event_unit)
    note, filled = describe_columns(listing), listing.filled
    common_event = LAST_FRAME if event == "end" else None
    if event not in (None, "end"):
        common_event = parse_event(str(event), event_unit or "seconds")
    common = _settle(common, listing, window, mirror)

    if not (rows := [row for row in listing.rows if not row.dropped]):
        raise InputError(f"{table}: every row is marked as dropped.")
    if "label" in headers:
        read_measurements(rows, headers["label"], strict=not keep_unlabelled)
    if table and not keep_unlabelled:
        _check_labels(table, rows, headers)
    n_unlabelled = 0
    if "label" in filled and not keep_unlabelled:
        # A file that lies outside the layout is a fault to report, not a row left blank.
        blank = [row for row in rows if "label" not in row.cells and (table or not row.fault)]
        n_unlabelled = sum(row.names_a_clip for row in blank)
        rows = [row for row in rows if "label" in row.cells or (row.fault and not table)]
    if after and event is None and not filled.intersection(TIME_ROLES):
        raise InputError(f"{spell('after')} counts from an event, and the clips have none.")

    footage = _open_files(rows, common, n_jobs)
    pairs = _make_clips(replace(listing, rows=rows), footage, common, common_event, keep_untimed)
    pairs = _without_repeats(pairs)
    problems = [row.fault for row in rows if row.fault]
    if problems and not (skip_bad and pairs):
        raise BadClipsError(problems)
    n_unlabelled += sum("label" not in row.cells for row, _ in pairs)
    data = _describe(pairs, footage)
    data.update(errors=problems, skipped=list(map(str, problems)), n_unlabelled=n_unlabelled)
    kinds = {clip.found_by for clip in data.clips} - {None}
    data.update(table=None if table is _FRAME else table, columns=headers, columns_note=note)
    data.whole = kinds == {BY_END} if kinds else None
    if data.whole and before is not None:
        warnings.warn(
            f"{table} lists whole motions, so each window is now the last {before:g} s of one, as "
            f"it comes to rest. Leave out {spell('before')} to use all of it.",
            stacklevel=2,
        )
    return data


def clips_of_frame(
    frame: pd.DataFrame, window: Window | None = None, keep_untimed: bool = False
) -> list[Clip]:
    """Return a clip for every row, in order, so that labels given beside the frame still fit."""
    has_height = candidates("height", list(map(str, frame.columns)), {})
    left_out = dict.fromkeys(["label"] if has_height else ["label", "athlete"])
    advice = "load_clips(frame) takes such options and leaves out rows, and an estimator doesn't."
    try:
        listing = list_table(_FRAME, TableOptions(left_out), frame)
        read_heights(listing)
        read_times(listing)
        if sum(not row.dropped for row in listing.rows) < len(frame):
            raise InputError(f"{_FRAME}: some rows are empty, dropped, or half of an interval.")
        common = _settle(Clip(_COMMON), listing, window, False)
        pairs = _make_clips(listing, _open_files(listing.rows, common), common, None, keep_untimed)
    except InputError as error:
        raise InputError(f"{error} {advice}") from error
    if problems := [row.fault for row in listing.rows if row.fault]:
        raise BadClipsError(problems)
    return [clip for _, clip in pairs]


def _settle(common: Clip, listing: Listing, window: Window | None, mirror: Mirror) -> Clip:
    """Mark the rows to mirror, and add a model's settings unless they or a column are given."""
    if window is not None:
        filled = listing.filled
        roi = common.roi or (None if "crop" in filled else window.roi)
        # An array's rate says nothing about a file's.
        fps = common.fps or (None if "fps" in filled or not window.from_files else window.fps)
        common = replace(common, roi=roi, fps=fps)
        mirror = (window.mirror and "mirror" not in filled) if mirror is False else mirror
    for row in _mirrored(listing.rows, mirror):
        row.cells["mirror"] = "yes"
    return common


def select_clips(data: Bunch, indices: Sequence[int]) -> Bunch:
    """Return what `load_clips` gave, for the clips at `indices` only."""
    chosen = Bunch(**data)
    for key in data.keys() & {"clips", "names", "row_ids", "other_cells"}:
        chosen[key] = [data[key][index] for index in indices]
    for key in ("target", "groups", "recordings", "order"):
        chosen[key] = None if data[key] is None else data[key][list(indices)]
    if chosen.order is not None:
        chosen.order = ranks(chosen.order.tolist())
    return chosen


def _gather(path: Sources, options: TableOptions) -> Listing:
    if isinstance(path, pd.DataFrame):
        return list_table(_FRAME, options, path)
    if not (paths := expand([path] if isinstance(path, str | os.PathLike) else path)):
        raise InputError("Expected a folder, a table or at least one clip, got none.")
    if len(paths) > 1 or is_source(source := paths[0]):
        return Listing(rows_of_paths(paths))
    if not is_folder(source):
        return list_table(source, options)
    if not (table := table_in(source, options)):
        return Listing(rows_of_folder(source))
    listing = list_table(table, options)
    if not listing.headers.keys() & TIME_ROLES:
        listing.rows += unlisted_rows(options.root or source, listing.rows)
    return replace(listing, is_aside=list(listing.headers) == ["file"])


def _check_labels(table: Path, rows: Sequence[Row], headers: dict[str, str]) -> None:
    if "label" not in headers:
        raise InputError(
            f"{table}: found no label column. Head it 'label', or name it with "
            f"{spell('columns', {'label': 'HEADER'})}."
        )
    if not any("label" in row.cells for row in rows):
        saved = ", or label the rows in `sktwmhi app`"
        raise InputError(
            f"{table}: no row has a label. Fill in the column {headers['label']!r}"
            f"{saved if any(row.found_by for row in rows) else ''}. Another column, such as one of "
            f"speeds, is taken with {spell('columns', {'label': 'HEADER'})}."
        )
    refuse_mistyped_labels(rows)


def _mirrored(rows: Sequence[Row], mirror: Mirror) -> Sequence[Row]:
    """Return every row, none, or those of the named athletes."""
    if not isinstance(mirror, Iterable):
        return rows if mirror else []
    athletes = merge_spellings([row.cells.get("athlete", "") for row in rows])
    names = {name_key(str(n)): n for n in ([mirror] if isinstance(mirror, str) else mirror)}
    for key in names.keys() - map(name_key, filter(None, athletes)):
        known = ", ".join(sorted(set(athletes) - {""})) or "not named"
        raise InputError(f"There is no athlete {names[key]!r} to mirror. The athletes are {known}.")
    return [row for row, athlete in zip(rows, athletes, strict=True) if name_key(athlete) in names]


def _open_files(rows: Sequence[Row], common: Clip, n_jobs: int | None = None) -> Opened:
    files = list(dict.fromkeys(row.path for row in rows if row.path and not row.fault))
    rates = {row.path: row.cells["fps"] for row in rows if "fps" in row.cells}

    def open_file(path: Path) -> Footage:
        fps = common.fps
        with suppress(KeyError, InputError):  # a bad cell is named when its row becomes a clip
            fps = fps or parse_number(rates[path], "fps")
        return Footage(path, fps)

    results = dict(zip(files, try_clips(open_file, files, n_jobs, "Opening clips"), strict=True))
    for row in rows:
        if row.path and isinstance(result := results.get(row.path), ClipError):
            row.refuse(result)
    return {file: result for file, result in results.items() if isinstance(result, Footage)}


def _make_clips(
    listing: Listing, footage: Opened, common: Clip, event: Event | None, keep_untimed: bool
) -> list[tuple[Row, Clip]]:
    """Return each good row with its clip, and refuse the others. `event` fills an empty cell."""
    for role in ("athlete", *listing.units):
        if role != "event" or not (event or keep_untimed):
            refuse_gaps(listing.rows, role)
    pairs = []
    for row in listing.rows:
        if row.path and not row.fault:
            try:
                footage[row.path].check(clip := make_clip(footage[row.path], row, common, event))
                pairs.append((row, clip))
            except InputError as error:
                row.refuse(error)
    refuse_misread_times(listing, footage)
    return pairs


def _without_repeats(pairs: Sequence[tuple[Row, Clip]]) -> list[tuple[Row, Clip]]:
    alike = defaultdict(list)
    for row, clip in pairs:
        alike[row.path and row.path.resolve(), clip.event, clip.roi, clip.follow].append(row)
    # A clip listed twice could be tested by a model that was trained on it.
    for first, *repeats in alike.values():
        for row in repeats:
            if name_key(row.cells.get("label", "")) != name_key(first.cells.get("label", "")):
                first.refuse(f"{row.place or row.path} gives the same clip another label.")
            row.refuse(f"this is the same clip as {first.place or first.path}.")
    return [(row, clip) for row, clip in pairs if not row.fault]


def _describe(pairs: Sequence[tuple[Row, Clip]], footage: Opened) -> Bunch:
    clips = [clip for _, clip in pairs]
    paths = [row.path for row, _ in pairs if row.path]
    labels, athletes, recordings = (
        merge_spellings([row.cells.get(role, "") for row, _ in pairs])
        for role in ("label", "athlete", "recording")
    )
    files = short_paths(paths)
    if not any(recordings) and 1 < len(set(paths)) <= len(paths) / 2:
        recordings = files
    infos = {path: footage[path].info for path in paths}
    order, source = filming_order(paths, [clip.event for clip in clips], infos)
    target = np.array([label or None for label in labels]) if any(labels) else None
    if any(row.measurement is not None for row, _ in pairs):
        target = np.array([row.measurement for row, _ in pairs], float)
    return Bunch(
        clips=clips,
        target=target,
        groups=np.array(athletes) if any(athletes) else None,
        recordings=np.array(recordings) if any(recordings) else None,
        names=clip_names(clips),
        row_ids=[row.id for row, _ in pairs],
        other_cells=[row.unread | row.ignored for row, _ in pairs],
        order=order,
        order_source=source,
    )
