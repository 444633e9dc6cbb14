"""From a class's clips to a map of their forms, and its page."""

import copy
from pathlib import Path
from typing import NamedTuple, Unpack

from natsort import natsorted

from .._base.caller import spell
from .._base.checks import check_number
from .._base.errors import InputError
from .._base.files import OutputFolder, write_text
from ..forms.estimator import FormMap
from ..output.forms.advice import read_advice
from ..output.forms.class_map import CORRECTIONS_FILE, MAP_FILE, PAGE_FILE, ClassMap
from ..output.forms.corrections import Corrections, clip_ids, read_corrections
from ..output.forms.pages import map_page, previews_of
from ..output.forms.teaching import forget_labels, labels_of
from .loading import AnyPath, ClipOptions, load_usable_clips

UNLIKE = "Unlike any group"


class Mapped(NamedTuple):
    """A saved map."""

    class_map: ClassMap
    members: list[tuple[str, list[str]]]  #: of each group; they name files even if the map doesn't
    page: Path
    map: Path
    notes: list[str]


def map(
    clips: AnyPath,
    out: Path,
    *,
    n_groups: int | None = None,
    n_components: int = 2,
    advice: AnyPath | None = None,
    corrections: Path | None = None,
    resume: bool = True,
    anonymous: bool = False,
    ignore_labels: bool = False,
    body: bool | str = "auto",
    owns_corrections: bool = False,
    **options: Unpack[ClipOptions],
) -> Mapped:
    """Group the clips of a folder or a table by form.

    Without `corrections`, the teacher's work on the map in `out` is kept, unless not `resume`.
    With `owns_corrections`, a corrections file in `out` is rewritten for the new map.
    """
    folder = OutputFolder(out, "map", [PAGE_FILE, MAP_FILE])
    if n_groups is not None:
        check_number(n_groups, "n_groups", at_least=1, whole=True)
    earlier = ClassMap.load(out) if (out / MAP_FILE).exists() else None
    work = read_corrections(corrections.expanduser()) if corrections else Corrections()
    table = read_advice(advice, options.get("encoding", "utf-8")) if advice else None
    data = load_usable_clips(clips, body=body, **options)
    rows = clip_ids(data.clips, data.row_ids, earlier.work if earlier and not corrections else work)
    ids, notes = list(rows), data.notes
    if data.target is not None and data.target.dtype.kind == "f":
        notes.add(f"{data.columns['label']!r} is a measured outcome, so it gives no groups.")
        data.target = None
    if earlier and resume and not corrections:
        work = _worth_keeping(earlier, earlier.latest_work(out), ids, n_groups, bool(table))
    if has_labels := any(labels_of(data)):
        if work.ignores_labels and not ignore_labels:  # or they would empty the teacher's groups
            notes.add(f"Labels and subfolders are ignored, as before. {spell('resume')} uses them.")
        ignore_labels = ignore_labels or work.ignores_labels
    work.ignores_labels = has_labels and ignore_labels
    if ignore_labels:
        data.target = None
    if is_taught := bool(work.clips):
        is_known = any(group.key in labels_of(data) for group in work.groups)
        notes.add(*_account_for(work, ids, is_known, corrections, out))
    if ignore_labels:
        forget_labels(work)

    form_map = FormMap(n_groups, n_components, body=data.body, n_jobs=options.get("n_jobs"))
    class_map, ordered, names = ClassMap.learn(form_map, data, ids, work, anonymous)
    for id_, row in rows.items():
        class_map.work.clips[id_].row = row
    is_same = earlier is not None and earlier.work.clips == class_map.work.clips
    class_map = class_map.after(earlier, is_taught or (resume and is_same))
    notes.add(*table.give(class_map.groups) if table else ())
    if not is_taught and any(labels_of(data)):
        source, option = data.table or "the subfolders", spell("ignore_labels", True)
        notes.add(f"The groups come from {source}. {option} finds them by form.")
    beside = out / CORRECTIONS_FILE
    if anonymous:
        for file in sorted(out.glob("attempt-*-??????.html")):
            notes.add(
                f"{file} still holds footage and file names. Remove it before you share the folder."
            )
        if earlier and not (earlier.anonymous or owns_corrections) and beside.exists():
            notes.add(f"{beside} may hold names. Remove it before you share the folder.")
        names = [f"{shown} = {name}" for shown, name in zip(class_map.names, names, strict=True)]

    previews = previews_of(class_map, ordered)
    with folder.writing() as stage:
        (stage / PAGE_FILE).write_text(map_page(class_map, previews), "utf-8")
        class_map.save(stage / MAP_FILE, [preview["media"] for preview in previews])
    if owns_corrections and beside.exists():  # the new map has taken in what it held
        write_text(beside, class_map.latest_work(out).to_json())
    return Mapped(class_map, _members(class_map, names), out / PAGE_FILE, out / MAP_FILE, notes)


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
