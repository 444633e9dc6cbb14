"""Making the proposals of a project's videos, around the facts that a person has decided."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from ..._base.caller import caller
from ..._base.errors import ClipError
from ..._base.files import OutputFolder
from ...events.result import Repetitions
from ...events.search import Marked, find_events
from ...observation import use
from ...video import Clip
from ...video.clip import BY_EXAMPLE
from .athletes import Mark, following, id_of, is_same_athlete, marks_of, track_id
from .folder import Project
from .listing import add_video, take_own_table, write_project
from .people import has_body_model
from .state import State, covered
from .table import Repetition, crop_cell, follow_cell, new_id
from .videos import NO_MODEL, NOBODY, NOT_ASKED, Video

Found = Repetitions | ClipError
_PIXELS = {use.NOBODY: NOBODY, use.NO_MODEL: NO_MODEL, use.NOT_ASKED: NOT_ASKED}


def find(project: Project, n_jobs: int | None = None) -> None:
    """Search the videos that are pending, or that lacked the body model if it is here now."""
    if not project.table.exists() and not project.outer:
        take_own_table(project)
    state = project.read()
    names = state.pending()
    if (lacking := state.without_model()) and has_body_model():
        names = list(dict.fromkeys(names + lacking))
    if not names:
        return
    # The others help to choose the same moment. No fact teaches until its athlete is known.
    asked = list(dict.fromkeys([*names, *_taught(state)]))
    marked = [Marked(video.clip, single=not video.many) for video in map(state.video, asked)]
    results = dict(zip(asked, find_events(marked, whole=state.whole, n_jobs=n_jobs), strict=True))
    marks = {n: marks_of(state.video(n), results[n], n_jobs) for n in names}
    searches = state.searches()
    with project.changing() as now:
        latest, folders = now.searches(), now.folder_cells()
        for name in (names := [name for name in names if latest.get(name) == searches[name]]):
            project.add_marks(video := now.video(name), marks[name])
            _take_folders(now, name, folders[name])
            n_facts = _n_facts(now, name)
            _take_search(now, name, results[name], marks[name], project.marks(video))
            if fault := now.choices[name].fault:
                caller().note(fault)
            elif not results[name]:
                caller().note(f"{name}: found no repetition. Pick the athlete, or add some.")
            if (n_aside := n_facts - _n_facts(now, name)) > 0:
                caller().note(
                    f"{name}: {n_aside} of the repetitions that you worked on are another "
                    "athlete's. They are set aside, and return if you pick that athlete again."
                )
        now.note_searched(names)
    if project.read().lessons() or (project.outer and project.outer.read().lessons()):
        improve(project, n_jobs)


def _n_facts(state: State, name: str) -> int:
    video, rows = state.video(name), state.rows_of(name).values()
    return sum(video.is_fact(row) and not video.is_aside(row) for row in rows)


def _taught(state: State) -> dict[str, Marked]:
    """Return each searched video that has events, with what a person has said of them."""
    lessons, pending, taught = state.lessons(), set(state.pending()), {}
    for name, choices in state.in_use().items():
        video, (marks, drops) = state.video(name), lessons.get(name, ([], []))
        if choices.tracks and name not in pending and (video.many or not state.whole):
            is_single = not video.many and len(marks) < 2
            taught[name] = Marked(video.clip, tuple(marks), tuple(drops), single=is_single)
    return taught


def improve(project: Project, n_jobs: int | None = None) -> int:
    """Learn from the marked and the dropped events, and return how many proposals changed.

    New clips learn from the project's marks too, so that their events mean the same.
    """
    taught = _taught(state := project.read())
    outer = _taught(project.outer.read()).values() if project.outer else ()
    if not taught:
        return 0
    marked = [*taught.values(), *(one for one in outer if one.examples)]
    is_bodiless = all(state.choices[name].pixels == NOT_ASKED for name in taught)
    body = False if is_bodiless else "auto"
    results = find_events(marked, whole=state.whole, body=body, n_jobs=n_jobs)
    searches, n_changed = state.searches(), 0
    with project.changing() as now:
        if now.lessons() != state.lessons():  # the newer ones will be learned from
            return 0
        latest = now.searches()
        for name, found in zip(taught, results, strict=False):
            if latest.get(name) == searches[name] and not isinstance(found, ClipError):
                video = now.video(name)
                clips = (clip for clip in found if clip.found_by != BY_EXAMPLE)
                rows = [*map(video.with_present_track, _rows(name, video, clips))]
                # It may follow other people than the search did, and only a person changes whom.
                if all(not video.is_aside(row) for row in rows):
                    n_changed += _propose(now, name, rows)
    return n_changed


def write_found(
    folder: OutputFolder, state: State, results: Mapping[Clip, Found], n_jobs: int | None
) -> None:
    """Write a new project, with the settings of `state`, of recordings that have been searched."""
    marks = {}
    for clip, found in results.items():
        name = add_video(state, folder.path, clip)
        chosen = {"follow": follow_cell(clip.follow), "crop": crop_cell(clip.roi), "fps": clip.fps}
        state.choices[name] = state.choices[name].edited(chosen | {"many": True})
        marks[name] = marks_of(state.video(name), found, n_jobs)
        _take_search(state, name, found, marks[name])
    state.note_searched(marks)
    write_project(folder, state)
    for name, own in marks.items():
        Project(folder.path).add_marks(state.video(name), own)


def _rows(name: str, video: Video, clips: Iterable[Clip]) -> list[Repetition]:
    """Return a search's proposals. One attempt has one athlete, whoever is picked."""
    rows = []
    for clip in clips:
        row = Repetition.of(clip, name, video.span)
        track = track_id(follow_cell(video.clip.follow or clip.follow), row.crop) * video.many
        label = video.choices.given.get("label", "")
        if clip.found_by == BY_EXAMPLE:  # a person's own, as when it was given to `split`
            row = replace(row, confidence=None)
        rows.append(replace(row, label=label, track=track, cells=video.choices.cells))
    return rows


def _take_search(
    state: State, name: str, found: Found, marks: list[Mark], known: Collection[Mark] = ()
) -> None:
    """Give a video the athletes and the proposals of a search. `known` are all its paths."""
    video, fault = state.video(name), str(found) if isinstance(found, ClipError) else ""
    if fault and video.many and video.choices.tracks:  # it says nothing about who the athlete is
        state.choices[name] = replace(video.choices, fault=fault)
        return
    clips = [] if isinstance(found, ClipError) else found.clips
    if not video.many and (state.whole or not clips):  # all of it, in doubt if it has no event
        clips = [replace(video.clip, confidence=None if state.whole else 0)]
    rows = _rows(name, video, clips)
    ids = {*map(id_of, marks), *(row.track for row in rows)} - {""}
    tracks = sorted(ids) or [track_id(video.choices.follow, video.choices.crop)]
    note = None if isinstance(found, ClipError) else found.body.note
    pixels = _PIXELS.get(note or "", "")

    side = max(video.footage.info.width, video.footage.info.height)
    heirs = {id_of(one): new for new in marks for one in known if is_same_athlete(new, one, side)}
    heirs |= (own := {id_of(mark): mark for mark in marks})
    same = {track: track for track in tracks} | {old: id_of(new) for old, new in heirs.items()}
    state.choices[name] = replace(video.choices, tracks=same, pixels=pixels, fault=fault)
    for id_, row in state.rows_of(name).items():
        if row.track in heirs:
            row = replace(following(row, heirs[row.track]), track=id_of(heirs[row.track]))
        elif not row.track:  # it is of whoever does the nearest repetition
            near = min(rows, key=lambda one: abs(one.event - row.event), default=None)
            row = replace(row, follow=video.choices.follow, crop=video.choices.crop)
            mark = own.get(track := (near and near.track) or tracks[0])
            row = following(row, mark) if mark and (video.many or len(own) == 1) else row
            row = replace(row, track=track * video.many)
        state.rows[id_] = row
    _propose(state, name, rows)


def _take_folders(state: State, name: str, given: dict[str, str]) -> None:
    """Give a video the label and the athlete of its folders, unless a person gave others."""
    choices = state.choices[name]
    state.choices[name] = replace(choices, given=given)
    if "athlete" in given and choices.athlete in ("", choices.given.get("athlete")):
        state.apply({f"video:{name}": {"athlete": given["athlete"]}})
    for id_, row in state.rows_of(name).items() if given != choices.given else ():
        if row.label == choices.given.get("label", ""):
            state.rows[id_] = replace(row, label=given.get("label", ""))


def _propose(state: State, name: str, new: list[Repetition]) -> int:
    """Replace a video's proposals, and return how many came, went or moved. No fact changes."""
    video, rows = state.video(name), state.rows_of(name)
    shown = {id_: row for id_, row in rows.items() if not video.is_aside(row)}
    facts = {id_: row for id_, row in shown.items() if video.is_fact(row)}
    only = next(iter(facts.values())) if len(shown) == len(facts) == 1 else None
    if new and only and only.is_all_of(video.span) and not only.is_moved:
        # What was decided is about all of the video, and says nothing of its times.
        decided = {field: getattr(only, field) for field in ("label", "dropped", "cells")}
        new, facts, old = [replace(row, **decided) for row in new], {}, shown
    else:
        old = {id_: row for id_, row in rows.items() if not video.is_fact(row)}
    for id_ in old:
        del state.rows[id_]
    if facts and not video.many:
        new = []
    n_changed, frame = 0, video.span.slowdown / video.footage.info.fps
    for track in {row.track for row in new}:
        own = sorted((row for row in new if row.track == track), key=lambda row: row.event)
        taken = covered({k: r for k, r in facts.items() if r.track in (track, "")}, own, video)
        own = [row for index, row in enumerate(own) if index not in taken]
        # The same repetition keeps its id, by which the groups and the answers know it.
        earlier = {id_: row for id_, row in old.items() if row.track in (track, "")}
        ids = covered(earlier, own, video) if video.many else dict(enumerate(earlier))
        for index, row in enumerate(own):
            before = old.pop(id_ := ids.get(index, ""), None)
            n_changed += before is None or abs(before.event - row.event) > frame / 2
            while not id_ or id_ in state.rows:
                id_ = new_id(id_, video.footage.content, row.event, track)
            state.rows[id_] = row
    return n_changed + len(old)
