"""Short moments of a tracked body: where each part is and how it moves, from the past alone."""

from typing import NamedTuple

import numpy as np

from ..body import PARTS, Track
from ..body.skeleton import joints
from ..importance import WindowImportance
from ..motion.posture import facing, mended_body, turn
from ..motion.record import LAST_STEP
from .moments import STEPS, WIDTH

#: Metres and metres a second, by the way the pelvis faces; the last two by how it faced at first.
CHANNELS = (
    *("left", "up", "forward"),
    *("leftward speed", "upward speed", "forward speed", "speed"),
    *("left as at the start", "forward as at the start"),
)
_MEANS = np.array([np.bincount(part, minlength=33) / len(part) for part in PARTS.values()])


class BodyMoments(NamedTuple):
    """The moments of one track, at the `STEPS`."""

    values: np.ndarray  #: float32 (21, 12, 9): moment, each of the `PARTS`, each of the `CHANNELS`
    horizons: np.ndarray  #: (21,) the step of the last frame that each moment has seen


def _moment(times: np.ndarray, world: np.ndarray, weights: np.ndarray) -> np.ndarray:
    parts, left = _MEANS @ world, facing(world)
    parts[:, list(PARTS).index("hips")] -= world[:, joints("ankle")].mean(axis=1)
    offsets = times - weights @ times
    slopes = weights * offsets / (weights @ offsets**2)  # of the weighted least-squares line
    line = np.tensordot([weights, slopes], parts, 1)
    position, velocity = turn(line, weights @ left)
    at_start = turn(line, left[:3].mean())[0]
    return np.c_[position, velocity, np.linalg.norm(velocity, axis=1), at_start[:, ::2]]


def body_moments(track: Track) -> BodyMoments:
    """Return a track's moments. Each is made from the track as cut off at its horizon.

    A part is measured from the hips, and the hips from between the ankles. A moment that comes
    before the athlete is found waits for them, and its horizon says so.
    """
    steps = track.times * (LAST_STEP / track.times[-1])
    # A moment is never narrower than the frames are apart.
    widths = np.maximum(WIDTH, np.interp(STEPS, steps[1:], np.diff(steps)) / 2)
    counts = np.searchsorted(steps, STEPS + 2 * WIDTH, "right")
    counts = np.maximum(counts, max(2, int(track.found.argmax()) + 1))
    values = []
    for step, width, count in zip(STEPS.tolist(), widths, counts, strict=True):
        weights = WindowImportance(step, width)(steps[:count]) + 1e-12
        world = mended_body(track, count)
        values.append(_moment(track.times[:count], world, weights / weights.sum()))
    return BodyMoments(np.array(values, np.float32), steps[counts - 1])
