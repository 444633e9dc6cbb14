"""From a project's videos to rows of its table, without losing the work on earlier rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..._base.caller import caller
from ..._base.errors import BadClipsError, ClipError, InputError
from ..._base.parallel import progress, try_clips
from ...datasets.loading import load_clips
from ...datasets.rows import FULL_PATH, TableOptions, table_in
from ...events.repetitions import align_clips, find_repetitions
from ...observation import BodyUse
from ...output.review.marks import Mark, marks_of, place_at, place_of, tracked_mark
from ...output.review.table import SAME_PLACE, SAME_TIME, Repetition, follow_cell, new_id
from ...video import Clip
from .folder import Project
from .people import has_body_model
from .state import State
from .videos import NO_MODEL, NOBODY, Video


def find(project: Project, n_jobs: int | None = None) -> None:
    """Search the videos that are pending, or that lacked the body model if it is here now.

    Each is on disk as soon as it is done.
    """
    if not project.table.exists() and not project.outer:
        _take_own_table(project)
    state = project.read()
    if not (pending := state.pending()) and not state.without_model():
        return
    reason = NOBODY if has_body_model() else NO_MODEL  # for any use of pixels alone
    again = [name for name in state.without_model() if reason != NO_MODEL and name not in pending]
    pending += again
    if clips := [name for name in pending if not state.video(name).many]:
        _find_in_clips(project, state, clips, reason, n_jobs)
    for name in progress([name for name in pending if name not in clips], "Recordings"):
        video, rows, marks, pixels = state.video(name), [], [], ""
        try:
            found = find_repetitions(video.clip, whole=state.whole)
            rows = [Repetition.of(clip, name, video.span) for clip in found]
            marks, pixels = marks_of(found, video.span, n_jobs), "" if found.paths else reason
        except ClipError as error:
            caller().note(str(error))
        if not rows:
            caller().note(f"{name}: found no repetition. Pick the athlete, or add events yourself.")
        old_marks = None if name in again else project.marks(name)
        project.add_marks(name, marks)
        with project.changing() as now:
            if name in now.footage:
                _merge(now, name, rows, old_marks, marks)
                _finish(now, state, [name], pixels)


def _finish(now: State, searched: State, names: Sequence[str], pixels: str = "") -> None:
    """Give some videos' rows what their folders and choices say, and note how they were found."""
    searches, folders = searched.searches(), now.folder_cells()
    for name in names:
        choices = now.video(name).choices
        athlete = choices.athlete or folders[name].get("athlete", "")
        choices = replace(choices, athlete=athlete, searched=searches[name], pixels=pixels)
        now.choices[name] = choices
        for id_, row in now.rows_of(name).items():
            cells = choices.cells | {header: text for header, text in row.cells.items() if text}
            label = row.label or folders[name].get("label", "")
            now.rows[id_] = replace(row, label=label, cells=cells)


def _has_work(row: Repetition, video: Video) -> bool:
    is_checked = row.confidence is None and not row.is_all_of(video.span)
    usual = video.choices.cells | {FULL_PATH: row.cells.get(FULL_PATH, "")}
    is_noted = any(text and text != usual.get(header) for header, text in row.cells.items())
    return bool(row.label or is_noted or is_checked or (row.dropped and not row.aside))


def _renewed(row: Repetition, new: Repetition, with_times: bool) -> Repetition:
    """Return a row with the athlete of a new search, and perhaps its times."""
    if with_times:
        row = replace(row, start=new.start, event=new.event, end=new.end)
        row = replace(row, found_by=new.found_by, confidence=new.confidence)
    return replace(row, follow=new.follow, crop=new.crop)


def _merge(
    state: State,
    name: str,
    found: list[Repetition],
    old_marks: list[Mark] | None,
    marks: list[Mark],
) -> None:
    """Replace a recording's rows. Work stays with the same athlete's same moment, and is kept.

    Without `old_marks`, the athlete is the same: moving pixels don't show where their hips were.
    """
    video, old = state.video(name), state.rows_of(name)
    reach = SAME_PLACE * max(video.footage.info.width, video.footage.info.height)

    def is_same_athlete(row: Repetition, follow: str, crop: str, place: complex | None) -> bool:
        if old_marks is None:
            return not row.aside
        own = place_of(old_marks, row.follow, row.crop, row.event)
        if own is None or place is None:
            return (row.follow, row.crop) == (follow, crop)
        return abs(own - place) < reach

    for id_, row in list(old.items()):
        del state.rows[id_]
        was_one_clip = found and row.is_all_of(video.span)  # and was labelled as one
        if was_one_clip:
            found = [replace(new, label=row.label) for new in found]
        if was_one_clip or not _has_work(row, video):
            del old[id_]
    for new in found:
        place = place_of(marks, new.follow, new.crop, new.event)
        gaps = {
            id_: abs(row.event - new.event)
            for id_, row in old.items()
            if row.is_same_moment(new, SAME_TIME * video.span.slowdown)
            and is_same_athlete(row, new.follow, new.crop, place)
        }
        if not gaps:
            state.rows[new_id(name, new, list(old))] = new
            continue
        row = old.pop(id_ := min(gaps, key=gaps.__getitem__))
        row = replace(row, dropped=row.dropped and not row.aside, aside=False)
        state.rows[id_] = _renewed(row, new, row.confidence is not None)

    n_aside = 0
    for id_, row in old.items():
        paths = ((mark["follow"], mark["crop"], place_at(mark, row.event)) for mark in marks)
        is_own = not marks or any(is_same_athlete(row, *path) for path in paths)
        if row.aside or not row.dropped:
            n_aside += not is_own and not row.dropped
            row = replace(row, dropped=not is_own, aside=not is_own)
        state.rows[id_] = row
    if n_aside:
        caller().note(
            f"{name}: {n_aside} of the earlier repetitions are another athlete's. They are "
            "dropped, and come back with their labels if you pick that athlete again."
        )


def _aligned(clips: dict[str, Clip], n_jobs: int | None) -> dict[str, Clip]:
    """Return each clip with its event. One that has none to find is in doubt."""
    good = dict(clips)
    while good:
        try:
            good = dict(zip(good, align_clips(list(good.values()), n_jobs=n_jobs), strict=True))
            break
        except ClipError as error:
            caller().note(str(error))
            errors = error.errors if isinstance(error, BadClipsError) else [error]
            bad = {getattr(one.clip, "path", None) for one in errors}
            kept = {name: clip for name, clip in good.items() if clip.path not in bad}
            good = kept if len(kept) < len(good) else {}
    return {name: good.get(name, replace(clip, confidence=0)) for name, clip in clips.items()}


def _find_in_clips(
    project: Project, state: State, names: list[str], reason: str, n_jobs: int | None
) -> None:
    """Give each clip of one attempt its row, which stays the same row whatever is chosen later."""
    videos = {name: state.video(name) for name in state.footage}
    clips = {
        n: video.clip for n, video in videos.items() if not (video.many or video.choices.left_out)
    }
    roles = BodyUse.of(list(clips.values()), "auto", n_jobs).roles

    def marks_in(name: str) -> list[Mark]:
        return [tracked_mark(clips[name], role, videos[name].span) for role in roles]

    found = try_clips(marks_in, names, n_jobs, "Finding the athlete")
    if not state.whole:  # all of them, since clips teach each other what an impact sounds like
        clips = _aligned(clips, n_jobs)
    rows = {}
    for name, marks in zip(names, found, strict=True):
        rows[name] = Repetition.of(clip := clips[name], name, videos[name].span)
        if isinstance(marks, ClipError):
            caller().note(str(marks))
            continue
        project.add_marks(name, marks)
        if isinstance(clip.follow, tuple) and not state.whole:  # they may have run from there
            place = np.round(place_at(marks[0], rows[name].event))
            rows[name] = replace(rows[name], follow=follow_cell((place.real, place.imag)))

    with project.changing() as now:
        for name in (names := [name for name in names if name in now.footage]):
            old, new, video = now.rows_of(name), rows[name], now.video(name)
            kept = {id_: row for id_, row in old.items() if len(old) == 1 or _has_work(row, video)}
            for id_ in old.keys() - kept:
                del now.rows[id_]
            for id_, row in (kept or {new_id(name): new}).items():
                is_unchecked = row.confidence is not None or row.is_all_of(video.span)
                now.rows[id_] = _renewed(row, new, len(kept) == 1 and is_unchecked)
        _finish(now, state, names, "" if roles else reason)


def _take_own_table(project: Project) -> None:
    """Start from the table of clips that lay in the folder already, which is left as it is."""
    try:
        if not (table := table_in(project.folder, TableOptions())):
            return
        data = load_clips(table, keep_unlabelled=True, skip_bad=True)
    except InputError as error:
        caller().note(f"No labels were taken from a table. {error}")
        return
    timed: list[str] = []
    nothing = [None] * len(data.clips)
    columns = (
        nothing if data[k] is None else data[k].tolist() for k in ("target", "groups", "recordings")
    )
    with project.changing() as state:
        names = {footage.path.resolve(): name for name, footage in state.footage.items()}
        for clip, label, athlete, recording in zip(data.clips, *columns, strict=True):
            if not (name := names.get(clip.path.resolve())):
                continue
            chosen = {"fps": clip.fps, "mirror": clip.mirror, "athlete": athlete or ""}
            chosen |= {"height": f"{clip.height} m"} if clip.height else {}
            chosen |= {"many": False} if clip.event is None else {}
            state.choices[name] = state.video(name).choices.edited(chosen)
            span = state.video(name).span
            row = replace(
                Repetition.of(clip, name, span),
                label=f"{label:g}".replace("nan", "") if isinstance(label, float) else label or "",
                before=clip.before and clip.before * span.slowdown,
                cells=state.choices[name].cells | ({"recording": recording} if recording else {}),
            )
            state.rows[new_id(name, row)] = row
            timed += [name] * (clip.event is not None)
        _finish(state, state, list(dict.fromkeys(timed)))
    caller().note(f"The labels and times come from {table.name}, which is not changed.")
    for problem in data.skipped:
        caller().note(problem)
