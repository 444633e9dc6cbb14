"""The options that say which clips to read and how, which several commands share."""

import argparse
import sys
from typing import TYPE_CHECKING, Any

from .._base.errors import BadClipsError, InputError
from ..datasets.cells import EVENT_UNITS, parse_box, parse_seconds

if TYPE_CHECKING:
    from sklearn.utils import Bunch

_SAME_NAME = ("before", "after", "event", "event_unit", "roi", "fps", "root", "sheet", "encoding")


def seconds(text: str) -> float:
    """Read an option's length of time: a decimal, or a fraction such as 40/120."""
    try:
        return parse_seconds(text, "it")
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def box(text: str) -> tuple[int, int, int, int]:
    """Read an option's LEFT,TOP,WIDTH,HEIGHT."""
    try:
        return parse_box(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def jobs(text: str) -> int:
    """Read a number of threads."""
    if int(text) == 0:
        raise argparse.ArgumentTypeError("give at least 1, or -1 for all cores.")
    return int(text)


def _column(text: str) -> tuple[str, str]:
    role, equals, header = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write NAME=HEADER, as in label=Course, not {text!r}.")
    return role.strip().lower(), header.strip()


def add_clips_argument(parser: argparse.ArgumentParser, several: bool = False) -> None:
    """Add CLIPS: one folder or table or, with `several`, also any number of videos."""
    if several:
        parser.add_argument(
            "clips", metavar="CLIP", nargs="+", help="videos, or one folder or table of them"
        )
    else:
        parser.add_argument(
            "clips", metavar="CLIPS", help="a folder of clips, or a table in CSV, TSV or xlsx"
        )


def add_event_options(parser: argparse.ArgumentParser) -> None:
    """Add --event and --event-unit."""
    parser.add_argument(
        "--event",
        metavar="TIME",
        help="the event in clips whose row gives none, as a player shows it: 1.5 or 0:01.5",
    )
    parser.add_argument(
        "--event-unit",
        choices=EVENT_UNITS,
        help="the unit of --event, and of an event column whose header states none",
    )


def add_window_options(parser: argparse.ArgumentParser) -> None:
    """Add --before and --after."""
    parser.add_argument(
        "--before",
        type=seconds,
        metavar="SECONDS",
        help="real time from the window's start to the event, such as 0.5 or 40/120 "
        "(default: 1, or the whole clip if it has no event)",
    )
    parser.add_argument(
        "--after",
        type=seconds,
        metavar="SECONDS",
        help="real time from the event to the window's end (default: 0)",
    )


def add_picture_options(parser: argparse.ArgumentParser) -> None:
    """Add --roi, --fps and --mirror."""
    parser.add_argument(
        "--roi",
        type=box,
        metavar="LEFT,TOP,WIDTH,HEIGHT",
        help="the part of the picture to use, in pixels (default: around the motion)",
    )
    parser.add_argument(
        "--fps", type=float, help="the rate at which a slow-motion export was filmed"
    )
    parser.add_argument(
        "--mirror",
        nargs="*",
        action="extend",
        metavar="ATHLETE",
        help="swap left and right for these athletes, or for every clip if none is named",
    )


def add_table_options(parser: argparse.ArgumentParser) -> None:
    """Add --column, --root, --sheet and --encoding."""
    group = parser.add_argument_group("tables")
    group.add_argument(
        "--column",
        type=_column,
        action="append",
        metavar="NAME=HEADER",
        help="the header of the file, label, athlete, recording, event, crop, mirror, before or "
        "fps column; NAME= leaves it out; may be repeated",
    )
    group.add_argument(
        "--root", metavar="DIR", help="the folder of the table's files (default: the table's own)"
    )
    group.add_argument("--sheet", help="the workbook's sheet, where several list files")
    group.add_argument("--encoding", help="the encoding of a text table (default: utf-8)")


def add_align_option(parser: argparse.ArgumentParser) -> None:
    """Add --align."""
    parser.add_argument(
        "--align", action="store_true", help="find the event in each loosely trimmed clip"
    )


def add_skip_option(parser: argparse.ArgumentParser) -> None:
    """Add --skip-bad."""
    parser.add_argument(
        "--skip-bad", action="store_true", help="go on without rows and files that cannot be used"
    )


def add_jobs_option(parser: argparse.ArgumentParser) -> None:
    """Add --jobs."""
    parser.add_argument(
        "--jobs", type=jobs, default=-1, metavar="N", help="threads to use (default: all cores)"
    )


def add_clip_options(parser: argparse.ArgumentParser, several: bool = False) -> None:
    """Add CLIPS and every option that `load_from_options` reads."""
    add_clips_argument(parser, several)
    add_window_options(parser)
    add_event_options(parser)
    add_align_option(parser)
    add_picture_options(parser)
    add_skip_option(parser)
    add_jobs_option(parser)
    add_table_options(parser)


def load_from_options(arguments: argparse.Namespace, **overrides: Any) -> "Bunch":
    """Load and screen the clips, and say on standard error what was left out.

    Options that the command lacks keep their defaults. `overrides` go to
    :func:`~sktwmhi.workflows.loading.load_usable_clips`, and replace options.
    """
    from ..workflows.loading import load_usable_clips

    given = {name: value for name, value in vars(arguments).items() if value is not None}
    settings = {name: given[name] for name in (*_SAME_NAME, "skip_bad", "align") if name in given}
    settings.update(columns=dict(given.get("column", ())), n_jobs=given.get("jobs"))
    if "mirror" in given:
        settings["mirror"] = given["mirror"] or True
    try:
        data = load_usable_clips(arguments.clips, **{**settings, **overrides})
    except BadClipsError as error:
        raise InputError(_in_options(error, "skip_bad" in given)) from error
    if data.n_unlabelled and data.target is not None and not overrides.get("keep_unlabelled"):
        print(f"Left out {_clips(data.n_unlabelled)} without a label.", file=sys.stderr)
    if data.skipped:
        heading = f"Skipped {_clips(len(data.skipped))} that cannot be used:"
        print(heading, *data.skipped, sep="\n  ", file=sys.stderr)
    return data


def _in_options(error: BadClipsError, can_skip: bool) -> str:
    """Return the error in the command line's words, with the way past it where there is one."""
    from ..workflows.loading import SomeBadClipsError

    message = str(error).replace("`before`", "--before").replace("`after`", "--after")
    if not (can_skip and isinstance(error, SomeBadClipsError)):
        return message
    gap, them = (" ", "it") if len(error.problems) == 1 else ("\n", "them")
    return f"{message}{gap}--skip-bad goes on without {them}."


def _clips(count: int) -> str:
    return "1 clip" if count == 1 else f"{count} clips"
