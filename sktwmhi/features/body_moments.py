"""Short moments of a tracked body: where each part is and how it moves, from the past alone."""

import numpy as np

from ..importance import WindowImportance
from ..motion.posture import facing, parts_of, turn
from ..motion.record import LAST_STEP
from ..tracks.skeleton import PARTS
from ..tracks.track import Track
from .moments import LAG, STEPS, WIDTH

#: Metres and metres a second, by the way the pelvis faces; the last two by how it faced at first.
CHANNELS = (
    *("left", "up", "forward"),
    *("leftward speed", "upward speed", "forward speed", "speed"),
    *("left as at the start", "forward as at the start"),
)
AS_AT_THE_START = slice(-2, None)


def _moment(track: Track, weights: np.ndarray) -> np.ndarray:
    parts = parts_of(track, from_hips=True)
    offsets, left = track.times - weights @ track.times, facing(parts.body.world)
    slopes = weights * offsets / max(weights @ offsets**2, 1e-30)  # of the weighted line
    line = np.tensordot([weights, slopes], parts.world, 1)
    position, velocity = turn(line, weights @ left)
    at_start = turn(line, left[:3].mean())[0]
    return np.c_[position, velocity, np.linalg.norm(velocity, axis=1), at_start[:, ::2]]


def body_moments(track: Track) -> np.ndarray:
    """Return float32 (21, 12, 9): each of the `STEPS`, of the `PARTS` and of the `CHANNELS`.

    A moment is made from the track as cut off at its step. It is zero until the athlete is found.
    """
    steps = track.times * (LAST_STEP / track.times[-1])
    # A moment is never narrower than the frames are apart.
    widths = np.maximum(WIDTH, np.interp(STEPS, steps[1:], np.diff(steps)) / 2)
    values = np.zeros((len(STEPS), len(PARTS), len(CHANNELS)), np.float32)
    for moment, count in enumerate(np.searchsorted(steps, STEPS + 1e-6, "right")):
        if track.found[:count].any():
            middle = max(float(STEPS[moment] - LAG), 0)
            weights = WindowImportance(middle, widths[moment])(steps[:count]) + 1e-12
            values[moment] = _moment(track.until(track.times[count - 1]), weights / weights.sum())
    return values
