"""From a class's clips to a map of their forms, and its page."""

import copy
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import numpy as np
from filelock import FileLock
from natsort import natsorted
from sklearn.utils import Bunch

from .._base.caller import caller, spell
from .._base.checks import check_number
from .._base.errors import InputError
from .._base.files import OutputFolder, write_text
from ..forms.estimator import FormMap
from ..output.forms import CORRECTIONS_FILE, MAP_FILE, PAGE_FILE
from ..output.forms.advice import read_advice
from ..output.forms.class_map import ClassMap
from ..output.forms.corrections import Corrections, clip_ids, read_corrections
from ..output.forms.pages import map_page, previews_of
from ..output.forms.teaching import forget_labels, labels_of
from ..output.page import data_of
from .loading import AnyPath, ClipOptions, load_usable_clips
from .project.folder import MAP
from .project.listing import add_video, ids_of, project_folder, take_clips, write_project
from .project.source import note_source, source_of
from .project.state import State
from .project.table import TABLE

UNLIKE = "Unlike any group"


class Mapped(NamedTuple):
    """A saved map."""

    class_map: ClassMap
    members: list[tuple[str, list[str]]]  #: of each group; they name files even if the map doesn't
    page: Path
    map: Path
    project: Path  #: the folder for the app to open


def map(
    clips: AnyPath,
    out: Path,
    *,
    n_groups: int | None = None,
    n_components: int = 2,
    advice: AnyPath | None = None,
    corrections: Path | None = None,
    resume: bool = True,
    anonymous: bool | None = None,
    ignore_labels: bool = False,
    body: bool | str = "auto",
    **options: Unpack[ClipOptions],
) -> Mapped:
    """Group the clips of a folder or a table by form.

    Without `corrections`, the teacher's work on the map in `out` is kept, unless not `resume`.
    That includes work that is saved while this runs. An anonymous map in `out` stays so, unless
    `anonymous` is False.
    """
    folder = OutputFolder(out, "map", [PAGE_FILE, MAP_FILE])
    if n_groups is not None:
        check_number(n_groups, "n_groups", at_least=1, whole=True)
    beside, seen, earlier = out / CORRECTIONS_FILE, _contents(out), _map_in(out)
    given = read_corrections(corrections.expanduser()) if corrections else Corrections()
    table = read_advice(advice, options.get("encoding", "utf-8")) if advice else None
    sources = {with_labels: source_of(clips, with_labels) for with_labels in (False, True)}
    loaded = load_usable_clips(clips, body=body, **options)
    loaded.row_ids = ids_of(loaded)
    if loaded.target is not None and loaded.target.dtype.kind == "f":
        header, loaded.target = loaded.columns["label"], None
        loaded.notes.add(f"{header!r} is a measured outcome, so it gives no groups.")

    def is_taken_in(earlier: ClassMap | None) -> bool:
        """Tell whether the corrections in `out` are the work that the new map goes on from."""
        if not (earlier and resume and beside.exists()) or corrections:
            return False
        return read_corrections(beside).revision == earlier.revision

    def make(earlier: ClassMap | None) -> tuple[ClassMap, list[Any], list[str], list[str]]:
        """Return the map that follows `earlier`, its previews, its clips' names, and notes."""
        data, work, notes = Bunch(**loaded), given, []
        rows = clip_ids(
            data.clips, data.row_ids, earlier.work if earlier and not corrections else work
        )
        ids = list(rows)
        if earlier and resume and not corrections:
            work = _worth_keeping(earlier, earlier.latest_work(out), ids, n_groups, bool(table))
        has_labels = any(labels_of(data))
        if has_labels and work.ignores_labels and not ignore_labels:
            notes.append(
                f"Labels and subfolders are ignored, as before. {spell('resume')} uses them."
            )
        # Labels that were ignored stay so, or they would empty the teacher's groups.
        ignores = ignore_labels or (has_labels and work.ignores_labels)
        work.ignores_labels = has_labels and ignores
        if ignores:
            data.target = None
        if is_taught := bool(work.clips):
            is_known = any(group.key in labels_of(data) for group in work.groups)
            notes += _account_for(work, ids, is_known, corrections, out)
        if ignores:
            forget_labels(work)
        hides = _is_anonymous(out, earlier) if anonymous is None else anonymous
        if hides and anonymous is None:
            option = caller().names.get("anonymous", "`anonymous=False`")
            notes.append(f"The map stays anonymous. {option} shows footage and file names.")

        form_map = FormMap(n_groups, n_components, body=data.body, n_jobs=options.get("n_jobs"))
        class_map, ordered, names = ClassMap.learn(form_map, data, ids, work, hides)
        for id_, row in rows.items():
            class_map.work.clips[id_].row = row
        is_same = earlier is not None and earlier.work.clips == class_map.work.clips
        class_map = class_map.after(earlier, is_taught or (resume and is_same))
        notes += table.give(class_map.groups) if table else ()
        if not is_taught and any(labels_of(data)):
            source, option = data.table or "the subfolders", spell("ignore_labels", True)
            notes.append(f"The groups come from {source}. {option} finds them by form.")
        if hides:
            advice = "Remove it before you share the folder."
            for file in sorted(out.glob("attempt-*-??????.html")):
                notes.append(f"{file} still holds footage and file names. {advice}")
            if earlier and not earlier.anonymous and beside.exists() and not is_taken_in(earlier):
                notes.append(f"{beside} may hold names. {advice}")
            names = [f"{a} = {b}" for a, b in zip(class_map.names, names, strict=True)]
        previews = previews_of(class_map, ordered)
        for preview, news in zip(previews, class_map.news(earlier, out), strict=True):
            preview["news"] = news
        return class_map, previews, names, notes

    class_map, previews, names, notes = make(earlier)
    with lock_of(out):
        if _contents(out) != seen:
            if corrections or not resume:
                raise InputError(
                    f"{out}: the groups there were edited meanwhile, so they were not replaced. "
                    "To replace them all the same, do this again."
                )
            class_map, previews, names, notes = make(earlier := _map_in(out))  # new edits now wait
        with folder.writing() as stage:
            (stage / PAGE_FILE).write_text(map_page(class_map, class_map.work, previews), "utf-8")
            class_map.save(stage / MAP_FILE, [preview["media"] for preview in previews])
        if is_taken_in(earlier):
            write_text(beside, class_map.latest_work(out).to_json())
    with_labels = any(labels_of(loaded)) and not class_map.work.ignores_labels
    home = out.parent if out.name == MAP and (out.parent / TABLE).exists() else out
    if home == out and not Path(clips).resolve().is_relative_to(out.resolve()):
        notes += (left := _list_clips(out, loaded, class_map.anonymous))
        sources[with_labels] = "" if left else source_of(out, with_labels)
    note_source(out, sources[with_labels], with_labels, loaded, named=False)
    loaded.notes.add(*notes)
    members = _members(class_map, names)
    return Mapped(class_map, members, out / PAGE_FILE, out / MAP_FILE, home)


def _list_clips(out: Path, data: Bunch, anonymous: bool) -> list[str]:
    """Make a map's folder a project, so that the app can group its clips again, or unmake it."""
    if anonymous and not (out / TABLE).exists():
        return []
    state = State(whole=data.whole or all(clip.event is None for clip in data.clips))
    state.before = None if state.whole else data.clips[0].before
    names = {clip.path.resolve(): add_video(state, out, clip) for clip in data.clips}
    labelled = Bunch(**data | {"target": np.array(labels_of(data), object)})
    take_clips(state, labelled, names)
    state.note_searched(names.values())
    try:
        write_project(project_folder(out, "clips"), None if anonymous else state)
    except InputError:
        advice = "It names files: remove it before you share the folder." * anonymous
        return [f"{out / TABLE} may hold your work, and is left as it is. {advice}".strip()]
    return []


def lock_of(folder: Path, timeout: float = -1) -> FileLock:
    """Return the lock that whoever writes a folder's map, or the corrections beside it, holds."""
    return FileLock(folder / ".sktwmhi-map.lock", timeout)


def _map_in(folder: Path) -> ClassMap | None:
    return ClassMap.load(folder) if (folder / MAP_FILE).exists() else None


def _contents(folder: Path) -> list[bytes]:
    paths = folder / MAP_FILE, folder / CORRECTIONS_FILE
    return [path.read_bytes() for path in paths if path.is_file()]


def _is_anonymous(folder: Path, earlier: ClassMap | None) -> bool:
    """Tell whether a folder's map is anonymous, or its page if only that was left to share."""
    if earlier or not (page := folder / PAGE_FILE).is_file():
        return bool(earlier and earlier.anonymous)
    return bool(data_of(page.read_text("utf-8"))["anonymous"])


def _worth_keeping(
    earlier: ClassMap, work: Corrections, ids: list[str], n_groups: int | None, has_table: bool
) -> Corrections:
    """Return the work on an earlier map, or none if nothing is lost by finding groups anew."""
    is_same_map = n_groups in (None, len(earlier.keys)) and not work.clips.keys().isdisjoint(ids)
    # A table gives its advice again, but the numbers in it must go on meaning the same pupils.
    if work != earlier.work or work.has_work(with_table=is_same_map or not has_table):
        return copy.deepcopy(work)
    return Corrections()


def _account_for(
    work: Corrections, ids: list[str], is_known: bool, file: Path | None, out: Path
) -> list[str]:
    """Say what becomes of earlier work, and refuse work on other clips."""
    if work.clips.keys().isdisjoint(ids) and not is_known:
        raise InputError(
            f"{file}: it was saved from a map of other clips."
            if file
            else f"{out}: the map there holds your names, advice or moves, and is of other clips. "
            f"Write elsewhere, or replace it with {spell('resume')}."
        )
    notes = [f"The earlier map's groups, names and advice are kept. {spell('resume')} drops them."]
    if n_absent := len(work.clips.keys() - set(ids)):
        notes.append(f"Clips that are gone or have changed: {n_absent}. Their groups are noted.")
    return notes[bool(file) :]


def _members(class_map: ClassMap, names: list[str]) -> list[tuple[str, list[str]]]:
    form_map = class_map.form_map
    members: dict[object, list[str]] = {label: [] for label in (*form_map.groups_, None)}
    for name, label, unlike in zip(names, form_map.labels_, form_map.unlike_, strict=True):
        members[None if unlike else label].append(name)
    return [
        (UNLIKE if label is None else class_map.group_of(label).name, natsorted(listed))
        for label, listed in members.items()
        if listed
    ]
