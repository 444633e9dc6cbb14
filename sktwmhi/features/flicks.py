"""Flicks: brief departures of a part of the body from its path, measured by optical flow.

The tracked joints jitter by about as much as a small tell moves them. The flow of the picture
around each joint is several times more exact, and needs no fixed camera.
"""

import cv2
import numpy as np

from .._base.cache import Arrays
from ..motion.posture import joints_so_far, resample
from ..motion.record import LAST_STEP, PIXELS
from ..observation import Extractor, FrameSource, Observation
from ..tracks.skeleton import PART_MEANS
from ..tracks.track import Track
from .moments import STEPS

SIDE, ROOM = 128, 1.6  # pixels and body lengths across the square in which the flow is found
BRISK = 0.2  # body lengths a second; a pixel's speed counts in full below this, then by its log
PATCH = 0.06  # body lengths; the standard deviation of the patch around a part
RISE = 1 / 15  # seconds from a flick's start to its top
# The most steps before the top, and after it. A flick shows only once it has ended, so a long wait
# would make it seem late.
LONGEST_RISE, LONGEST_FALL = 3, 1.5
AGES = np.array([0, 2 / 3, 4 / 3])  # steps before a moment's own at which a flick may end
SLIGHT = 0.005  # body lengths; the scale is linear below this, and logarithmic above


def _shifts(
    flow: cv2.DISOpticalFlow,
    pair: list[np.ndarray],
    joints: np.ndarray,
    length: float,
    seconds: float,
) -> np.ndarray:
    """Return how far each part has moved (12, 2) since the earlier frame, in body lengths."""
    centre, side = (joints.min(axis=0) + joints.max(axis=0)) / 2, max(round(ROOM * length), 2)
    squares = (cv2.getRectSubPix(frame, (side, side), centre.tolist()) for frame in pair)
    later, earlier = (
        cv2.resize(one, (SIDE, SIDE), interpolation=cv2.INTER_AREA) for one in squares
    )
    field = -flow.calc(later, earlier, None) * (ROOM / SIDE)
    # Most of the square is scenery, which moves only as the camera does.
    field -= np.median(field[::4, ::4], axis=(0, 1))
    # Fast pixels count for less: their flow is rough, and may be another limb's that passes by.
    speed = cv2.magnitude(*cv2.split(field)) / float(BRISK * seconds) + 1e-3
    field *= (np.log1p(speed) / speed)[..., None]
    places = (PART_MEANS @ joints - centre) / length
    lines = (np.arange(SIDE) + 0.5 - SIDE / 2) * (ROOM / SIDE)
    across, down = np.exp(-0.5 * ((lines - places.T[..., None]) / PATCH) ** 2) + 1e-12
    sums = np.einsum("pxc,px->pc", np.tensordot(down.astype(np.float32), field, 1), across)
    return sums / (across.sum(axis=1) * down.sum(axis=1))[:, None]


def part_paths(source: FrameSource, track: Track) -> tuple[np.ndarray, np.ndarray]:
    """Return times (T,), and each part's travel in the picture by then: (T, 12, 2) body lengths.

    Up to twice as many frames are used as were tracked, since the flow loses a limb that jumps.
    """
    clip, video = source.clip, source.read(PIXELS, max_rate=2 / np.diff(track.times).mean())
    latest = np.searchsorted(track.times, video.times + 1e-6).clip(1) - 1
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    flow.setFinestScale(1)
    joints = (joints_so_far(track)[latest] - (clip.roi or (0, 0))[:2]) * video.scale
    lengths = np.fmax.accumulate(np.ptp(joints, axis=1).max(axis=1)).clip(2)
    shifts = np.zeros((len(latest), len(PART_MEANS), 2))
    for t in np.flatnonzero(track.found[latest[1:]]) + 1:
        pair, seconds = [video.frames[t], video.frames[t - 1]], video.times[t] - video.times[t - 1]
        shifts[t] = _shifts(flow, pair, joints[t], lengths[t], seconds)
    return video.times, shifts.cumsum(axis=0)


def flicks(times: np.ndarray, paths: np.ndarray) -> np.ndarray:
    """Return float32 (21, 12, 9): for three `AGES`, a flick's reach rightward, down and in all.

    That is how far a part lay off the straight line between two nearby times, of which the later is
    at or before the moment's last frame.
    """
    steps = times * (LAST_STEP / times[-1])
    rise, fall = np.minimum(RISE * LAST_STEP / times[-1], [LONGEST_RISE, LONGEST_FALL])
    tops = steps[np.searchsorted(steps, STEPS + 1e-6, "right") - 1, None] - AGES - fall
    start, top, end = (resample(steps, paths, (tops + i).ravel()) for i in (-rise, 0, fall))
    reach = (top - (fall * start + rise * end) / (rise + fall)) * (tops.reshape(-1, 1, 1) >= rise)
    values = np.arcsinh(np.dstack([reach, np.linalg.norm(reach, axis=-1)]) / SLIGHT)
    values = values.reshape(*tops.shape, -1, 3).swapaxes(1, 2)
    return values.reshape(len(STEPS), paths.shape[1], -1).astype(np.float32)


def _flicks(source: FrameSource, observation: Observation) -> Arrays:
    return {"values": np.array([flicks(*part_paths(source, one)) for one in observation.athletes])}


#: The ``values``, of shape (n_people, 21, 12, 9), of each athlete's `flicks`.
FLICKS = Extractor(_flicks, samplings=(PIXELS,))


def reaches(values: np.ndarray) -> np.ndarray:
    """Return the body lengths (..., 3, 2), rightward and down at each age, of `flicks` (..., 9)."""
    return SLIGHT * np.sinh(values.reshape(*values.shape[:-1], len(AGES), -1)[..., :2])
