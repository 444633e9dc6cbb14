"""Group a class's clips by form, and write a page to watch, correct and advise the groups."""

import argparse
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from .._base.errors import InputError
from ._options import add_clip_options, load_from_options

if TYPE_CHECKING:
    from ..output.class_map import ClassMap


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument(
        "--out",
        metavar="DIR",
        default=Path("map"),
        type=Path,
        help="the folder for the page and the map (default: map)",
    )
    parser.add_argument(
        "--groups", metavar="N", type=int, help="how many groups (default: chosen from the clips)"
    )
    parser.add_argument(
        "--dimensions", type=int, choices=(2, 3), default=2, help="of the map (default: 2)"
    )
    parser.add_argument("--advice", metavar="TABLE", help="a table of group and instruction")
    parser.add_argument(
        "--corrections", metavar="FILE", type=os.path.expanduser, help="a file saved from the page"
    )
    parser.add_argument(
        "--anonymous", action="store_true", help="write templates only: no footage or file names"
    )
    parser.add_argument(
        "--ignore-labels",
        action="store_true",
        help="find groups afresh, where subfolders or a table's labels would set them",
    )
    add_clip_options(parser)


def _left_out(out: Path, new: "ClassMap") -> list[str]:
    """Return a line if the map that is being replaced holds the teacher's work, and `new` none."""
    try:
        old = type(new).load(out)
    except InputError:
        return []
    is_named = any(group.name.casefold() != group.key.casefold() for group in old.groups)
    has_advice = any(group.written for group in old.groups)
    if is_named or has_advice or sum(new.sure) < sum(old.sure) < len(old.sure):
        return [
            "The earlier map had your corrections, and this one starts afresh. To keep them, add "
            "--corrections and the file that the page saved."
        ]
    return []


def _not_anonymous(out: Path) -> list[str]:
    """Return a line for each page that `place` wrote, with footage, beside an earlier map."""
    return [
        f"{page} still holds footage and file names. Remove it before you share the folder."
        for page in sorted(out.glob("attempt-*-??????.html"))
    ]


def run(arguments: argparse.Namespace) -> None:
    """Run the command."""
    from natsort import natsorted

    from ..forms.estimator import FormMap
    from ..output.class_map import MAP_FILE, PAGE_FILE, ClassMap
    from ..output.corrections import Corrections, read_advice, read_corrections
    from ..output.folder import OutputFolder
    from ..output.map_page import map_page, summary_of

    out = arguments.out
    folder = OutputFolder(out, "map")
    folder.check([PAGE_FILE, MAP_FILE])
    if arguments.groups is not None and arguments.groups < 1:
        raise InputError(f"--groups must be at least 1, got {arguments.groups}.")
    corrections = Corrections()
    if arguments.corrections:
        corrections = read_corrections(arguments.corrections)
    advice = arguments.advice and read_advice(arguments.advice, arguments.encoding or "utf-8")

    data = load_from_options(arguments, keep_unlabelled=True)
    if arguments.ignore_labels:
        data.target = None
    form_map = FormMap(arguments.groups, arguments.dimensions, n_jobs=arguments.jobs)
    class_map, clips, names = ClassMap.learn(form_map, data, corrections, arguments.anonymous)
    notes = advice.give(class_map.groups) if advice else []
    if n_absent := len(corrections.placed.keys() - set(class_map.ids)):
        if n_absent == len(corrections.placed):
            raise InputError(f"{arguments.corrections}: it was saved from a map of other clips.")
        notes.append(f"{arguments.corrections}: {n_absent} of its clips are gone or have changed.")
    if not arguments.corrections:
        notes += _left_out(out, class_map)
        if any(class_map.sure):
            source = data.table or "the subfolders"
            notes.append(f"The groups come from {source}. --ignore-labels finds them by form.")
    if arguments.anonymous:
        notes += _not_anonymous(out)
    for note in notes:
        print(note, file=sys.stderr)

    page = map_page(class_map, clips)
    folder.write({PAGE_FILE: page.encode(), MAP_FILE: class_map.to_bytes()})

    print(summary_of(class_map))
    if arguments.anonymous:  # the key stays on the teacher's screen, and out of the files
        names = [f"{shown} = {name}" for shown, name in zip(class_map.names, names, strict=True)]
    for label in form_map.groups_:
        members = [
            name + " (unlike any group)" * bool(unlike)
            for name, own, unlike in zip(names, form_map.labels_, form_map.unlike_, strict=True)
            if own == label
        ]
        print(f"{class_map.group_of(label).name}: {', '.join(natsorted(members))}")
    print(f"Page: {out / PAGE_FILE}\nMap: {out / MAP_FILE}")
