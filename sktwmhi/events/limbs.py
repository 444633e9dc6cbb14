"""The athlete's limbs against their own body through a recording, as a few numbers a frame."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from .._base.errors import NoAthleteError
from ..motion.posture import world_of
from ..observation import Observation
from ..tracks.skeleton import joints
from ..tracks.track import Track

RATE = 20  # samples a second of the signals
STAND_IN = 0.4  # how far someone who takes the athlete's place is trusted to be an athlete

HANDS, FEET = slice(0, 2), slice(2, 4)  # among the tips

_TIPS, _HIPS = joints("wrist", "ankle"), joints("hip")
_FRAME = joints("shoulder", "hip", "knee")
# The elbow, shoulder, hip and knee lie between their neighbours in this chain.
_CHAIN = np.reshape(joints("wrist", "elbow", "shoulder", "hip", "knee", "ankle"), (6, 2))


class Limbs(NamedTuple):
    """One athlete at `RATE` samples a second from the recording's start, with gaps bridged."""

    tips: np.ndarray  #: (n, 4, 2) metres in the picture from the hips to the wrists and ankles
    angles: np.ndarray  #: (n, 4, 2) radians at the elbow, shoulder, hip and knee of each side
    visible: np.ndarray  #: (n, 4, 2) the network's confidence in each angle
    seen: np.ndarray  #: (n,) 1 where the athlete is tracked, and 0 where they are lost
    hips: np.ndarray  #: (n, 2) displayed pixels
    scale: np.ndarray  #: (n,) such pixels to a metre
    first: float  #: the time of the first frame that is not left out
    last: float

    def measure(self, times: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the complex metres from the hips to n complex pixels, and (n, 4) to each tip."""
        at = np.rint(times * RATE).astype(int).clip(0, len(self.seen) - 1)
        offsets = (places - self.hips[at] @ (1, 1j)) / self.scale[at]
        return offsets, abs(offsets[:, None] - self.tips[at] @ (1, 1j))


def _rows(track: Track, trust: float) -> np.ndarray:
    """Return the fields of `Limbs` side by side for each frame, which are zero where it is lost."""
    picture, world = track.joints[track.found], world_of(track).astype(np.float32)
    sure, hips = track.confidence[track.found][:, _CHAIN], picture[:, _HIPS].mean(axis=1)
    # Depth is the network's weakest guess, so it gives the scale alone.
    pixels, metres = (one[:, _FRAME, :2].var(axis=1).sum(axis=1) for one in (picture, world))
    bones = np.diff(world[:, _CHAIN], axis=1)
    bones /= np.linalg.norm(bones, axis=-1, keepdims=True) + 1e-6
    angles = np.arccos(np.sum(-bones[:, :-1] * bones[:, 1:], axis=-1).clip(-1, 1))
    visible = np.min([sure[:, :-2], sure[:, 1:-1], sure[:, 2:]], axis=0)
    triples = (part.reshape(-1, 8) for part in (picture[:, _TIPS] - hips[:, None], angles, visible))
    rows = np.zeros((len(track.times), 28), np.float32)
    rows[track.found] = np.c_[*triples, hips, np.sqrt(pixels / metres), np.full(len(hips), trust)]
    return rows


def limbs_of(observation: Observation) -> Limbs:
    """Return the limbs of a recording's athlete, and of whoever took their place meanwhile."""
    athlete, *others = observation.people.values()
    times, rows = athlete.start + athlete.times, _rows(athlete, 1)
    for other in others:
        rows[np.searchsorted(times[:-1], other.start + other.times - 1e-3)] = _rows(other, STAND_IN)
    if not (found := rows[:, -1] > 0).any():
        raise NoAthleteError(f"{observation.clip.name}: the athlete is lost in every frame.")
    grid = np.arange(int(times[-1] * RATE) + 2) / RATE
    even = [np.interp(grid, times[found], column[found]).astype("f4") for column in rows.T[:-1]]
    tips, angles, visible = (np.transpose(even[i : i + 8]).reshape(-1, 4, 2) for i in (0, 8, 16))
    hips, scale = np.transpose(even[24:26]), ndimage.median_filter(even[26], RATE + 1)
    tips /= scale[:, None, None]
    seen = np.interp(grid, times, rows[:, -1])
    return Limbs(tips, angles, visible, seen, hips, scale, times[0], times[-1])
