"""A track as a source: its samples are the frames, and a drawn figure is each one's picture."""

import functools
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from .._base.cache import Arrays, as_arrays, fetch, from_arrays, key_of
from .._base.caller import spell
from .._base.errors import ClipError
from ..tracks.reading import read_track
from ..tracks.skeleton import Skeleton
from ..tracks.track import Track
from .clip import Clip
from .figure import draw_figure
from .identity import source_identity
from .view import Layout, Resize

SIDE = 480  # pixels of the square picture
MARGIN = 0.1  # of it, on each side of the motion
STRAY = 0.003  # of the points, which may lie beyond the motion on each side
SURVEYED = 500  # frames by which the picture is framed
HEAD = 0.05  # its radius, as a share of the body's length
PAPER = 245, 244, 240
INKS = (0, 140, 105), (150, 70, 160), (70, 70, 70)  # of the left, the right and the middle
LACKING = 1 / 3  # of the joints that are asked for, beyond which a track is refused


def _read(path: Path, fps: float | None) -> Track:
    def parsed() -> Arrays:
        fields = vars(read_track(path, fps=fps))
        arrays = {name: one for name, one in fields.items() if isinstance(one, np.ndarray)}
        return arrays | as_arrays({name: fields[name] for name in fields.keys() - arrays})

    found = fetch(key_of(_read, source_identity(path), fps), parsed, on_disk=False)
    return Track(**{name: found[name] for name in found.keys() - {"json"}} | from_arrays(found))


def whole_track(clip: Clip) -> Track:
    """Return all of a clip's track, as it was recorded. A file is parsed once."""
    if isinstance(track := clip.source, Track):
        if clip.fps is None or len(track.times) < 2:
            return track
        speed = clip.fps * float(np.median(np.diff(track.times))) or 1
        return replace(track, times=track.times / speed, start=track.start / speed)
    assert clip.path
    try:
        return _read(clip.path, clip.fps)
    except FileNotFoundError as error:
        raise ClipError(f"{clip.name}: no such file.") from error
    except OSError as error:
        raise ClipError(f"{clip.name}: {error.strerror}.") from error


def is_flat(track: Track) -> bool:
    """Tell whether a track is 2-D."""
    return track.world is None and track.joints.shape[-1] == 2


def with_joints(track: Track, names: tuple[str, ...], whose: str) -> Track:
    """Return a track of just these joints, in any tool's spelling. One that it lacks is NaN."""
    if track.names == names:
        return track
    own = {name: index for index, name in enumerate(track.skeleton.keys)}
    indices = np.array([own.get(name, -1) for name in Skeleton(names).keys])
    lacking = [name for name, index in zip(names, indices, strict=True) if index < 0]
    if len(lacking) > LACKING * len(names):
        listed = ", ".join(lacking[:12]) + f" and {len(lacking) - 12} more" * (len(lacking) > 12)
        raise ClipError(
            f"{whose}: it lacks {len(lacking)} of the {len(names)} joints that are used: {listed}."
        )

    def taken(array: np.ndarray) -> np.ndarray:
        array = array[:, indices].astype(np.result_type(array, np.float32))
        array[:, indices < 0] = np.nan
        return array

    world = None if track.world is None else taken(track.world)
    joints, confidence = taken(track.joints), taken(track.confidence)
    return replace(track, joints=joints, world=world, confidence=confidence, names=names)


def rows_of(track: Track, rows: Any) -> Track:
    """Return some of a track's frames, given their numbers or a slice."""
    arrays: Any = {k: v[rows] for k, v in vars(track).items() if isinstance(v, np.ndarray)}
    return replace(track, **arrays)


def _shown(track: Track) -> np.ndarray:
    """Return the points (T, J, 3) to draw. The tracker's `world` would hide a body's travel."""
    return replace(track, world=None).upright.astype(float)


def _camera(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the matrix (3, 2) and the shift (2,) that bring all the points into the picture."""
    seen, axes = points[np.isfinite(points).all(axis=-1)], np.eye(3, 2)
    if len(seen) > 1 and seen[:, 2].any():
        # The level line along which the joints spread most runs across the picture.
        across = np.linalg.eigh(np.cov(seen[:, ::2].T))[1][:, -1]
        axes[::2, 0] = across if across[0] >= 0 else -across
    low, high = np.quantile(seen @ axes, [STRAY, 1 - STRAY], axis=0) if len(seen) else np.eye(2)
    scale = (1 - 2 * MARGIN) * SIDE / ((high - low).max() or 1)
    return axes * scale, (SIDE - 1 - (low + high) * scale) / 2


class Joints:
    """A track, with the same members as a `VideoFile`. A stored frame is a sample's number."""

    has_audio = False
    filmed = created = None

    def __init__(self, clip: Clip) -> None:
        for option in ("roi", "follow"):
            if getattr(clip, option) is not None:
                raise ClipError(f"{clip.name}: {spell(option)} is for videos, and this is a track.")
        self.track = whole_track(clip)
        self.times = times = self.track.start + np.asarray(self.track.times, float)
        if len(times) < 2:
            raise ClipError(f"{clip.name}: there is only one frame, which cannot show motion.")
        if not (np.isfinite(times).all() and (np.diff(times) > 0).all()):
            raise ClipError(
                f"{clip.name}: the track's times must rise from each frame to the next."
            )
        self.first, self.last = times[[0, -1]].tolist()
        fps = (len(times) - 1) / (self.last - self.first)
        # Tables round their times, which must not give each clip of a set a rate of its own.
        is_whole = abs(round(fps) / fps - 1) * (self.last - self.first) < min(1e-3, 0.1 / fps)
        self.fps = self.played_fps = float(round(fps)) if is_whole else fps

    @functools.cached_property
    def _framing(self) -> tuple[np.ndarray, np.ndarray, float]:
        """One `_camera` for the whole track, and the head's radius in its pixels."""
        points = _shown(rows_of(self.track, slice(None, None, -(-len(self.times) // SURVEYED))))
        matrix, shift = _camera(points)
        lengths = np.hypot(
            *(np.fmax.reduce(flat := points @ matrix, 1) - np.fmin.reduce(flat, 1)).T
        )
        return matrix, shift, HEAD * np.median(lengths[lengths > 0]) if any(lengths > 0) else 8.0

    def pixels(self, rows: Any) -> np.ndarray:
        """Return where the joints of n samples are drawn, of shape (n, J, 2)."""
        matrix, shift, _ = self._framing
        return _shown(rows_of(self.track, rows)) @ matrix + shift

    def between(self, start: float, stop: float) -> Iterator[tuple[float, int]]:
        """Yield the time and the number of each sample from `start` to `stop`."""
        rows = range(self.times.searchsorted(start), self.times.searchsorted(stop, "right"))
        return ((float(self.times[row]), row) for row in rows)

    def sample(self, time: float) -> int:
        """Return a frame of the shape that shows at `time`, which is that of them all."""
        return 0

    def size(self, stored: int) -> tuple[int, int]:
        """Return a picture's width and height."""
        return SIDE, SIDE

    def layout(self, stored: int) -> Layout:
        """Return how a player shows the frames."""
        return Layout(SIDE, SIDE)

    def picture(self, stored: int, view: Resize, color: bool) -> np.ndarray:
        """Return a sample's figure as uint8 of shape (H, W), or (H, W, 3) with `color`."""
        paper = cv2.merge([np.full((SIDE, SIDE), level, np.uint8) for level in PAPER])
        skeleton, head = self.track.skeleton, self._framing[2]
        width = round(np.clip(head / 5, 2 if skeleton.bones else 4, 4))
        draw_figure(paper, self.pixels([stored])[0], skeleton, INKS, width, head, 0.4 * head, True)
        picture = np.ascontiguousarray(view(paper))
        return picture if color else cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
