"""Pictures of the athlete alone, in a square that follows the hips."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from ..tracks.skeleton import joints
from ..tracks.track import Track
from .masks import Change
from .posture import ENDS, JITTER, MAIN, facing, resample, smooth, standard_body, turn, world_of

SPAN = 2.2  # metres across a picture, which holds an adult with the arms raised
HIPS = np.array([0.5, 0.56])  # where they are in it
HEAD, HAND = 0.09, 0.08  # radii, in metres
ZOOM = 0.25  # seconds over which the body's size in the picture is averaged
SIZE = 128  # pixels a side of a mask
LONGEST_GAP = 0.3  # seconds
SHIFT = 4  # OpenCV draws at sixteenths of a pixel


def draw_figures(world: np.ndarray, view: str, size: int) -> np.ndarray:
    """Return a body (T, 33, 3) as a stick figure, bool of shape (T, size, size).

    Each frame is turned so that the pelvis faces the viewer, for ``"front"``, or the picture's
    right, for ``"side"``.
    """
    flat = turn(world, facing(world))[..., [0 if view == "front" else 2, 1]] * [1, -1]
    points = np.rint(((flat / SPAN + HIPS) * size - 0.5) * 2**SHIFT).astype(np.int32)
    heads, hands = points[:, joints("ear")].sum(axis=1) // 2, points[:, joints("index finger")]
    radii = [round(metres / SPAN * size * 2**SHIFT) for metres in (HEAD, HAND, HAND)]
    figures = np.zeros((len(world), size, size), np.uint8)
    for t, figure in enumerate(figures):
        cv2.polylines(figure, list(points[t, ENDS]), False, 1, max(1, size // 64), shift=SHIFT)
        for centre, radius in zip([heads[t].tolist(), *hands[t].tolist()], radii, strict=True):
            cv2.circle(figure, centre, radius, 1, cv2.FILLED, shift=SHIFT)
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

    def draw(self, track: Track) -> np.ndarray:
        """Return a track's masks, bool of shape (T, 128, 128). They are empty in a long gap."""
        if self.view == "camera":
            masks = draw_silhouettes(track, SIZE)
        else:
            masks = draw_figures(standard_body(track), self.view, SIZE)
        seen = np.r_[track.times[0], track.times[track.found], track.times[-1]]
        gaps = np.diff(seen)[np.cumsum(track.found)]
        return masks & (track.found | (gaps <= LONGEST_GAP))[:, None, None]

    def changes(self, frames: np.ndarray, times: np.ndarray) -> tuple[Iterator[Change], float]:
        """Return each drawn frame's `Change` from a blank one. No camera moves."""
        blank = np.zeros_like(frames[0])
        return (Change(one, blank, one > 0, t) for one, t in zip(frames, times, strict=True)), 0.0
