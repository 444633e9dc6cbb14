"""Flicks: brief departures of a part of the body from its path, measured by optical flow.

The tracked joints jitter by about as much as a small tell moves them. The flow of the picture
around each joint is several times more exact, and needs no fixed camera.
"""

import cv2
import numpy as np

from ..body import Track
from ..motion.posture import mended, resample
from ..motion.record import LAST_STEP, WORKING_SIDE
from ..video import Clip, read_clip
from .body_moments import PART_MEANS
from .moments import STEPS

SIDE, ROOM = 128, 1.6  # pixels and body lengths across the square in which the flow is found
PATCH = 0.05  # body lengths; the standard deviation of the patch around a part
HALF, LONGEST_HALF = (
    1 / 15,
    3,
)  # the seconds, and at most the steps, from a flick's start to its top
AGES = np.array([0, 2 / 3, 4 / 3])  # steps before a moment's own at which a flick may end
SLIGHT = 0.005  # body lengths; the scale is linear below this, and logarithmic above


def _shifts(
    flow: cv2.DISOpticalFlow, pair: list[np.ndarray], joints: np.ndarray, length: float
) -> np.ndarray:
    """Return how far each part has moved (12, 2) since the earlier frame, in body lengths."""
    centre, side = (joints.min(axis=0) + joints.max(axis=0)) / 2, max(round(ROOM * length), 2)
    squares = (cv2.getRectSubPix(frame, (side, side), centre.tolist()) for frame in pair)
    later, earlier = (
        cv2.resize(one, (SIDE, SIDE), interpolation=cv2.INTER_AREA) for one in squares
    )
    field = -flow.calc(later, earlier, None) * (ROOM / SIDE)
    places = (PART_MEANS @ joints - centre) / length
    lines = (np.arange(SIDE) + 0.5 - SIDE / 2) * (ROOM / SIDE)
    across, down = np.exp(-0.5 * ((lines - places.T[..., None]) / PATCH) ** 2) + 1e-12
    sums = np.einsum("pxc,px->pc", np.tensordot(down.astype(np.float32), field, 1), across)
    # Most of the square is scenery, which moves only as the camera does.
    camera = np.median(field[::4, ::4], axis=(0, 1))
    return sums / (across.sum(axis=1) * down.sum(axis=1))[:, None] - camera


def part_paths(clip: Clip, track: Track) -> np.ndarray:
    """Return each part's travel in the picture at the track's times: (T, 12, 2) body lengths."""
    video = read_clip(
        clip, max_side=round(WORKING_SIDE * 1.99), max_rate=2 / np.diff(track.times).mean()
    )
    frames = video.frames[np.abs(video.times[:, None] - track.times).argmin(axis=0)]
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    flow.setFinestScale(1)
    joints = (mended(track).joints - (clip.roi or (0, 0))[:2]) * video.scale
    lengths = np.maximum.accumulate(np.ptp(joints, axis=1).max(axis=1)).clip(2)
    shifts = np.zeros((len(frames), len(PART_MEANS), 2))
    for t in np.flatnonzero(track.found[1:]) + 1:
        shifts[t] = _shifts(flow, [frames[t], frames[t - 1]], joints[t], lengths[t])
    return shifts.cumsum(axis=0)


def half_flick(duration: float) -> float:
    """Return the steps from a flick's start to its top, in a window of some seconds."""
    return min(HALF * LAST_STEP / duration, LONGEST_HALF)


def flicks(times: np.ndarray, paths: np.ndarray) -> np.ndarray:
    """Return float32 (21, 12, 9): for three `AGES`, a flick's reach rightward, down and in all.

    That is how far a part lay off the straight line between two nearby times, of which the later is
    at or before the moment's last frame.
    """
    steps, half = times * (LAST_STEP / times[-1]), half_flick(times[-1])
    ends = steps[np.searchsorted(steps, STEPS + 1e-6, "right") - 1, None] - AGES
    start, top, end = (resample(steps, paths, (ends - i * half).ravel()) for i in (2, 1, 0))
    reach = (top - (start + end) / 2) * (ends.reshape(-1, 1, 1) >= 2 * half)
    values = np.arcsinh(np.dstack([reach, np.linalg.norm(reach, axis=-1)]) / SLIGHT)
    values = values.reshape(*ends.shape, -1, 3).swapaxes(1, 2)
    return values.reshape(len(STEPS), paths.shape[1], -1).astype(np.float32)
