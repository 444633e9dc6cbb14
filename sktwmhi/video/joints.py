"""A track as a source: its samples are the frames, and a drawn figure is each one's picture."""

import functools
import threading
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from cachetools import LRUCache, cached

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
PAPER = 245, 244, 240
INKS = (0, 114, 178), (213, 94, 0), (70, 70, 70)  # of the left, the right and the middle
KEPT_BYTES = 2**28  # of the files that have been read
LACKING = 1 / 3  # of the joints that are asked for, beyond which a track is refused


@cached(
    LRUCache(KEPT_BYTES, getsizeof=lambda track: 1024 + 3 * track.joints.nbytes),
    key=lambda path, fps: (source_identity(path), fps),
    lock=threading.Lock(),
)
def _read(path: Path, fps: float | None) -> Track:
    return read_track(path, fps=fps)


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
    own = {name: index for index, name in enumerate(track.skeleton.canonical)}
    indices = np.array([own.get(name, -1) for name in Skeleton(names).canonical])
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


def _framed(track: Track) -> np.ndarray:
    """Return the joints (T, J, 2) in the picture, from one place that shows the whole motion."""
    points = track.upright if track.world is None else track.joints.astype(float)
    seen = points[np.isfinite(points).all(axis=-1)]
    if len(seen) > 1 and points.shape[-1] == 3 and seen[:, 2].any():
        # The way in which the joints spread most is the picture's width.
        x, z = np.linalg.eigh(np.cov(seen[:, ::2].T))[1][:, -1]
        across = np.array([x, 0, z]) * (1 if x >= 0 else -1)
        points, seen = (np.stack([p @ across, p[..., 1]], axis=-1) for p in (points, seen))
    low, high = np.quantile(seen[:, :2], [0.003, 0.997], axis=0) if len(seen) else np.eye(2)
    scale = (1 - 2 * MARGIN) * SIDE / ((high - low).max() or 1)
    return (points[..., :2] - (low + high) / 2) * scale + (SIDE - 1) / 2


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
    def pixels(self) -> np.ndarray:
        """Where each joint is drawn, of shape (T, J, 2)."""
        return _framed(self.track)

    @functools.cached_property
    def _head(self) -> float:
        """The head's radius in pixels: a share of the body's length, in any posture."""
        pixels = self.pixels[:: -(-len(self.pixels) // 200)]
        length = np.hypot(*(np.fmax.reduce(pixels, 1) - np.fmin.reduce(pixels, 1)).T)
        return float(np.median(length[length > 0])) / 20 if (length > 0).any() else 8.0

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
        skeleton, width = self.track.skeleton, round(np.clip(self._head / 5, 1, 4))
        sizes = width, self._head, 0.4 * self._head
        draw_figure(paper, self.pixels[stored], skeleton, INKS, *sizes, cv2.LINE_AA)
        picture = np.ascontiguousarray(view(paper))
        return picture if color else cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
