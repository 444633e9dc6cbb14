"""A project's videos: which there are, what was chosen for each, and taking in a new one."""

import os
import re
import shutil
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from ..._base.errors import ClipError, InputError
from ..._base.files import atomic_path, no_device, unused
from ...datasets.cells import parse_box, parse_follow, parse_height, tidy
from ...datasets.folders import is_source
from ...datasets.rows import FULL_PATH
from ...datasets.windows import Footage, content_of
from ...output.edits import EditError, digest, typed
from ...tracks.reading import JOINT_SUFFIXES
from ...video import VIDEO_SUFFIXES, Clip, probe
from .table import Repetition, Span

MAX_UPLOAD = 20 * 10**9  # bytes
SPARE = 50 * 10**6  # bytes that an upload leaves free, so that labels can still be saved
LONG = 10.0  # real seconds from which a video is taken to hold many repetitions
NOBODY, NO_MODEL, NOT_ASKED = "nobody", "no model", "not asked"  # the app's scripts know them too
GONE = re.compile(r"(.*) \(gone \w{6}\)")

_CHOICES = dict.fromkeys(("follow", "crop", "athlete", "height"), str) | {
    "many": bool | None,
    "fps": int | float | None,
    "mirror": bool,
    "left_out": bool,
}
_NOTED: dict[str, type] = {"tracks": dict, "given": dict}
_NOTED |= dict.fromkeys(("content", "searched", "pixels", "fault"), str)


@dataclass(frozen=True)
class Choices:
    """What a person has said of one video, and what its last search came to.

    `follow` and `crop` are as a table has them.
    """

    many: bool | None = None  #: it holds many repetitions; None goes by its length
    follow: str = ""
    crop: str = ""
    fps: float | None = None
    athlete: str = ""
    height: str = ""  #: the athlete's
    mirror: bool = False
    left_out: bool = False
    content: str = ""  #: of the video that all this is about, whatever its name
    searched: str = ""  #: the choices with which its repetitions were last found
    pixels: str = ""  #: why that search used pixels alone, if it did, as one of the three above
    fault: str = ""  #: why that search could not use the video
    #: For each id that its athlete, or either of two, has had, the present one. None if not noted.
    tracks: dict[str, str] | None = None
    given: dict[str, str] = field(default_factory=dict)  #: the label and athlete of its folders

    @classmethod
    def saved(cls, fields: Mapping[str, Any]) -> Self:
        """Return the choices that a project's file holds."""
        return cls(**typed(fields, _NOTED)).edited(fields)

    def edited(self, fields: Mapping[str, Any]) -> Self:
        """Return the choices with some of them changed."""
        new = replace(self, **typed(fields, _CHOICES))
        if new.fps is not None and not 1 <= new.fps <= 10_000:
            raise EditError(f"The frame rate must be from 1 to 10,000, got {new.fps:g}.")
        try:
            new.clip(Path("The video"))
            height = new.height.strip() and f"{100 * parse_height(new.height):g} cm"
        except InputError as error:
            raise EditError(str(error)[:1].upper() + str(error)[1:]) from error
        return replace(new, athlete=tidy(new.athlete), height=height)

    def clip(self, path: Path) -> Clip:
        """Return all of a video, with its athlete."""
        roi = parse_box(self.crop) if self.crop else None
        follow = parse_follow(self.follow) if self.follow else None
        is_pictures = path.is_dir() and not Clip(path).is_track
        return Clip(str(path), roi=roi, fps=None if is_pictures else self.fps, follow=follow)

    @property
    def cells(self) -> dict[str, str]:
        """What each of its rows says besides."""
        mirror, fps = "yes" * self.mirror, f"{self.fps:g}" if self.fps else ""
        return {"athlete": self.athlete, "height": self.height, "mirror": mirror, "fps": fps}


def gone_name(name: str, choices: Choices) -> str:
    """Return the name under which the work on a removed or replaced video waits."""
    return f"{name} (gone {choices.content[:6]})"


def renames(saved: Mapping[str, Choices], contents: Mapping[str, str]) -> dict[str, str]:
    """Return the new name of each saved video that has been renamed, brought back or replaced."""
    held = {n for n, one in saved.items() if one.content in ("", contents.get(n))}
    unused = {n for n in held if not saved[n].searched}  # as copies are
    free = {content: n for n, content in contents.items() if n not in held - unused}
    moves = {}
    for name in (name for name in saved if name not in held):
        if (content := saved[name].content) in free:
            moves[name] = free.pop(content)
        elif name in contents:
            moves[name] = gone_name(name, saved[name])
    return moves


@dataclass(frozen=True)
class Video:
    """A video that can be read."""

    footage: Footage
    choices: Choices

    @property
    def clip(self) -> Clip:
        """All of it."""
        return self.choices.clip(self.footage.path)

    @cached_property
    def span(self) -> Span:
        """Its ends, as a player shows them."""
        info, played = self.footage.info, self.footage.slowdown(None)
        last = max(info.start, info.duration - 1 / info.fps)
        return Span(info.start * played, last * played, self.footage.slowdown(self.choices.fps))

    @property
    def many(self) -> bool:
        """Whether it holds many repetitions."""
        first, last, slowdown = self.span
        return (last - first) / slowdown > LONG if self.choices.many is None else self.choices.many

    def is_fact(self, row: Repetition) -> bool:
        """Tell whether a person has decided anything about one of its rows."""
        usual = self.choices.cells | {FULL_PATH: row.cells.get(FULL_PATH, "")}
        return (
            row.label != self.choices.given.get("label", "")
            or row.dropped
            or row.is_marked(self.span)
            or row.is_moved
            or any(text and text != usual.get(header) for header, text in row.cells.items())
        )

    def is_aside(self, row: Repetition) -> bool:
        """Tell whether one of its rows is out of use for now."""
        is_other = bool(row.track) and row.track not in (self.choices.tracks or ())
        return self.choices.left_out or is_other

    def with_present_track(self, row: Repetition) -> Repetition:
        """Return a row whose athlete may have got another id since."""
        return replace(row, track=(self.choices.tracks or {}).get(row.track, row.track))

    def record(self) -> dict[str, Any]:
        """Return what a page is given. Its `clock` takes the frames to be evenly timed."""
        info, (first, last, slowdown) = self.footage.info, self.span
        rate = info.fps / self.footage.slowdown(None)
        count = round((last - first) * rate) + 1
        return vars(self.choices) | {
            "many": self.many,
            "tracks": sorted({*(self.choices.tracks or {}).values()}),
            "stamp": digest(self.footage.content, self.choices.searched, self.choices.tracks),
            "is_track": Clip(self.footage.path).is_track,
            "added": self.footage.written,
            "size": (info.width, info.height),
            "slowdown": slowdown,
            "clock": {"first": first, "last": last, "count": count, "rate": max(1, round(rate))},
        }


def is_inside(path: Path, folder: Path) -> bool:
    """Tell whether a file, or each picture of a folder, really lies in `folder`, links followed."""
    files = [path, *(path.iterdir() if path.is_dir() else ())]
    return all(file.resolve().is_relative_to(folder.resolve()) for file in files)


def _safe_part(part: str) -> str:
    stem, suffix = os.path.splitext(tidy(part))  # noqa: PTH122 (it is no path yet)
    stem = "".join(c if c.isprintable() and c not in '<>:"|?*' else "_" for c in stem)
    stem = stem.lstrip(".~$ ").encode()[:120].decode(errors="ignore").rstrip(". ") or "video"
    return no_device(stem) + re.sub(r"[^\w.]", "_", suffix[:12]).rstrip(".")


def free_path(wanted: Path) -> Path:
    """Return the path, with a number if it is taken."""
    return wanted.with_stem(unused(wanted.stem, lambda s: os.path.lexists(wanted.with_stem(s))))


def receive(
    folder: Path,
    name: str,
    chunks: Iterable[bytes],
    size: int,
    lock: AbstractContextManager[Any],
    known: Mapping[str, str],
    fps: float | None,
) -> Path:
    """Write a video into `folder` as it arrives, and return its path. No file is replaced.

    `name` may have folders before it, of which the last three are kept. `known` has the names of
    the project's videos by their content, and a copy of one is refused.
    """
    parts = [part for part in re.split(r"[/\\]", name) if part.strip(". ")][-4:] or [""]
    wanted = folder.joinpath(*map(_safe_part, parts))
    too_large = InputError(f"{wanted.name}: a video may hold at most {MAX_UPLOAD // 10**9} GB.")
    no_source = InputError(
        f"{wanted.name}: this is not a video, such as .mp4, or a file of joints."
    )
    if wanted.suffix.lower() not in {*VIDEO_SUFFIXES, *JOINT_SUFFIXES}:
        raise no_source
    if not is_inside(wanted, folder.parent):
        raise InputError(f"{wanted.name}: its folder is a link that leaves the project.")
    if size > MAX_UPLOAD:
        raise too_large
    if size + SPARE > shutil.disk_usage(folder.parent).free:
        raise InputError(f"{wanted.name}: the disk has no room for it. Free some space.")
    with ExitStack() as held, atomic_path(target := free_path(wanted)) as scratch:
        with scratch.open("wb") as file:
            for chunk in chunks:
                if file.tell() + len(chunk) > MAX_UPLOAD:
                    raise too_large
                file.write(chunk)
        if not is_source(scratch):
            raise no_source
        if any(Clip(name).is_track != Clip(scratch).is_track for name in known.values()):
            raise InputError(f"{wanted.name}: a project holds videos or joint files, and not both.")
        if same := known.get(content_of(scratch)):
            raise InputError(f"{wanted.name}: this video is here already, as {same}.")
        try:
            probe(Clip(scratch, fps=fps))
        except ClipError as error:
            text = str(error).replace(str(scratch), wanted.name)
            raise InputError(text, parameter=error.parameter) from error
        held.enter_context(lock)
        if os.path.lexists(target):
            raise InputError(f"{wanted.name}: another file of this name has just come. Try again.")
    return target
