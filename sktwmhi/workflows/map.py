"""From a class's clips to a map of their forms, and its page."""

from pathlib import Path
from typing import NamedTuple, Unpack

from natsort import natsorted

from .._base.caller import spell
from .._base.checks import check_number
from .._base.errors import InputError
from .._base.files import OutputFolder
from ..forms.estimator import FormMap
from ..output.forms.class_map import MAP_FILE, PAGE_FILE, ClassMap
from ..output.forms.corrections import Corrections, read_advice, read_corrections
from ..output.forms.pages import map_page, previews_of
from .loading import AnyPath, ClipOptions, load_usable_clips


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
    anonymous: bool = False,
    ignore_labels: bool = False,
    body: bool | str = "auto",
    **options: Unpack[ClipOptions],
) -> Mapped:
    """Group the clips of a folder or a table by form."""
    folder = OutputFolder(out, "map", [PAGE_FILE, MAP_FILE])
    if n_groups is not None:
        check_number(n_groups, "n_groups", at_least=1, whole=True)
    taught = read_corrections(corrections.expanduser()) if corrections else Corrections()
    table = read_advice(advice, options.get("encoding", "utf-8")) if advice else None
    data = load_usable_clips(clips, body=body, **options)
    if is_measured := data.target is not None and data.target.dtype.kind == "f":
        data.notes.add(f"{data.columns['label']!r} is a measured outcome, so it gives no groups.")
    if ignore_labels or is_measured:
        data.target = None
    form_map = FormMap(n_groups, n_components, body=data.body, n_jobs=options.get("n_jobs"))
    notes = data.notes
    class_map, ordered, names = ClassMap.learn(form_map, data, taught, anonymous)
    notes.add(*table.give(class_map.groups) if table else ())
    if n_absent := len(taught.placed.keys() - set(class_map.ids)):
        if n_absent == len(taught.placed):
            raise InputError(f"{corrections}: it was saved from a map of other clips.")
        notes.add(f"{corrections}: {n_absent} of its clips are gone or have changed.")
    if not corrections and _loses_corrections(out, class_map):
        notes.add(
            "The earlier map had your corrections, and this one starts afresh. To keep them, add "
            f"{spell('corrections')} and the file that the page saved."
        )
    if not corrections and any(class_map.sure):
        source, option = data.table or "the subfolders", spell("ignore_labels", True)
        notes.add(f"The groups come from {source}. {option} finds them by form.")
    if anonymous:
        for page in sorted(out.glob("attempt-*-??????.html")):
            notes.add(
                f"{page} still holds footage and file names. Remove it before you share the folder."
            )
        names = [f"{shown} = {name}" for shown, name in zip(class_map.names, names, strict=True)]

    previews = previews_of(class_map, ordered)
    with folder.writing() as stage:
        (stage / PAGE_FILE).write_text(map_page(class_map, previews), "utf-8")
        class_map.save(stage / MAP_FILE, [preview["media"] for preview in previews])
    members: dict[object, list[str]] = {label: [] for label in form_map.groups_}
    for name, label, unlike in zip(names, form_map.labels_, form_map.unlike_, strict=True):
        members[label].append(name + " (unlike any group)" * bool(unlike))
    listing = [(class_map.group_of(label).name, natsorted(members[label])) for label in members]
    return Mapped(class_map, listing, out / PAGE_FILE, out / MAP_FILE, notes)


def _loses_corrections(out: Path, new: ClassMap) -> bool:
    """Tell whether the map that is being replaced holds the teacher's work, and `new` none."""
    try:
        old = ClassMap.load(out)
    except InputError:
        return False
    is_edited = any(g.written or g.name.casefold() != g.key.casefold() for g in old.groups)
    return is_edited or sum(new.sure) < sum(old.sure) < len(old.sure)
