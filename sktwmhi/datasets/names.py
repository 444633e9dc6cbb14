"""What results call each clip: a short path and, where a file has several, a player's time."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from .._base.errors import ClipError
from .._base.files import unused
from ..video import Clip, probe


def short_paths(paths: Sequence[Path]) -> list[str]:
    """Return as few of the paths' last parts as tell them apart."""
    parts = [path.absolute().parts for path in paths]
    length = 1
    while len({whole[-length:] for whole in parts}) < len(set(parts)):
        length += 1
    return [Path(*whole[-length:]).as_posix() for whole in parts]


def clip_names(clips: Sequence[Clip]) -> list[str]:
    """Return a distinct name for each clip. Frames in memory go by their number."""
    paths = [clip.path for clip in clips if clip.path]
    files, uses = dict(zip(paths, short_paths(paths), strict=True)), Counter(paths)
    slowdowns: dict[tuple, float] = {}
    for path, fps in {(clip.path, clip.fps) for clip in clips if clip.path and uses[clip.path] > 1}:
        with suppress(ClipError):  # reading the clips names every bad one at once
            slowdowns[path, fps] = probe(Clip(path, fps=fps)).slowdown
    names: dict[str, Clip] = {}
    for index, clip in enumerate(clips):
        name = files[clip.path] if clip.path else f"clip {index}"
        if clip.event and (clip.path, clip.fps) in slowdowns:
            name += f" at {clip.event * slowdowns[clip.path, clip.fps]:.2f} s"
        names[unused(name, names.get)] = clip
    return list(names)
