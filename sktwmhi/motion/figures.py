"""Pictures of the athlete alone, in a square that follows the hips."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from ..tracks.skeleton import BLAZEPOSE, Skeleton, joints
from ..tracks.track import Track
from ..video.figure import draw_figure
from .masks import Change, listed
from .posture import (
    JITTER,
    MAIN,
    facing,
    is_tracked,
    resample,
    smooth,
    standard_body,
    turn,
    world_of,
)
from .record import LAST_STEP, MAX_RATE

SPAN = 2.2  # metres across a picture, which holds an adult with the arms raised
HIPS = np.array([0.5, 0.56])  # where they are in it
HEAD, HAND = 0.09, 0.08  # radii, in metres
ZOOM = 0.25  # seconds over which the body's size in the picture is averaged
SIZE = 128  # pixels a side of a mask
LONGEST_GAP = 0.3  # seconds
ASLANT = np.exp(-0.25j * np.pi)  # half-way between the front and the side


def in_view(world: np.ndarray, view: str, skeleton: Skeleton = BLAZEPOSE) -> np.ndarray:
    """Return where a body (T, J, 3) lies in a square, as shares (T, J, 2) across and down.

    Each frame is turned so that the pelvis faces the viewer, for ``"front"``, or the picture's
    right, for ``"side"``. Any other view lies between those on average and stays fixed, so that a
    turn shows. A 2-D body has only the view from which it was filmed.
    """
    is_flat = not np.nan_to_num(world[..., 2]).any()
    left = facing(np.nan_to_num(world), skeleton)
    if view not in ("front", "side") and not is_flat:
        left = left.mean() * ASLANT
    flat = turn(world, left)[..., [2 if view == "side" and not is_flat else 0, 1]] * [1, -1]
    return flat / SPAN + HIPS


def draw_figures(
    world: np.ndarray, view: str, size: int, skeleton: Skeleton = BLAZEPOSE
) -> np.ndarray:
    """Return a body (T, J, 3) as a stick figure, bool of shape (T, size, size)."""
    points = in_view(world, view, skeleton) * size - 0.5
    sizes = max(1, size // 64), HEAD / SPAN * size, HAND / SPAN * size
    figures = np.zeros((len(world), size, size), np.uint8)
    for figure, pose in zip(figures, points, strict=True):
        draw_figure(figure, pose, skeleton, (1, 1, 1), *sizes)
    return figures.view(bool)


def draw_silhouettes(track: Track, size: int) -> np.ndarray:
    """Return the silhouette as filmed, bool of shape (T, size, size). A gap shows the nearest."""
    silhouettes = track.silhouettes
    assert track.transforms is not None
    assert silhouettes is not None
    times, pixels = track.times[track.found], track.joints[track.found]
    metres = world_of(track)[:, MAIN, :2]
    per_metre = np.sqrt(pixels[:, MAIN].var(axis=1).sum(axis=1) / metres.var(axis=1).sum(axis=1))
    scales = size / SPAN / smooth(times, per_metre, ZOOM)
    hips = smooth(times, pixels[:, joints("hip")].mean(axis=1), JITTER)
    transforms = track.transforms[track.found] * scales[:, None, None]
    transforms[:, :, 2] += HIPS * size - 0.5 - hips * scales[:, None]
    pictures = [
        cv2.warpAffine(255 * silhouette.view(np.uint8), transform, (size, size)) > 127
        for silhouette, transform in zip(silhouettes[track.found], transforms, strict=True)
    ]
    nearest = resample(times, np.arange(len(times)), track.times).round().astype(int)
    return np.array(pictures)[nearest]


@dataclass(frozen=True)
class Figure:
    """Masks of the athlete's body alone, from a `view` of :class:`BodyMask`."""

    view: str

    def draw(self, track: Track, evenly: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Return a track's masks, bool (T, 128, 128), and their times. A long gap's are empty.

        With `evenly`, there is one for each step or more, whatever the track's own rate.
        """
        times, end = track.times, track.times[-1]
        if self.view == "camera" and track.packed is not None and is_tracked(track):
            masks = draw_silhouettes(track, SIZE)
        else:
            if evenly:
                count = min(len(times) - 1, round(MAX_RATE * end))
                times = np.linspace(0, end, 1 + max(LAST_STEP, count))
            world = resample(track.times, standard_body(track), times)
            world[:, np.isnan(track.joints).any(axis=-1).all(axis=0)] = np.nan
            masks = draw_figures(world, self.view, SIZE, track.skeleton)
        seen = np.r_[track.times[0], track.times[track.found], end]
        gaps = np.diff(seen)[np.cumsum(track.found)]
        is_shown = np.interp(times, track.times, track.found | (gaps <= LONGEST_GAP)) > 0.5
        return masks & is_shown[:, None, None], times

    def changes(self, frames: np.ndarray, times: np.ndarray) -> tuple[Iterator[Change], float]:
        """Return each drawn frame's `Change` from a blank one. No camera moves."""
        blank, timed = np.zeros_like(frames[0]), zip(frames, times, strict=True)
        return (Change(frame, blank, listed(frame), time) for frame, time in timed), 0.0
