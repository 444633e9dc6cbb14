"""The athlete's limbs against their own body through a recording, as a few numbers a frame."""

import dataclasses
from array import array
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from .._base.cache import Arrays, cached
from .._base.parallel import progress
from ..body import NoAthleteError, Track, iter_track
from ..body.skeleton import joints
from ..video import Clip, probe

TRACKED = 10  # frames a second
RATE = 20  # samples a second of the signals
ABSENT = 2.0  # seconds without the athlete after which whoever took their place is followed
STAND_IN = 0.4  # how far that person is trusted to be an athlete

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


def _row(track: Track, trust: float) -> np.ndarray:
    picture, world, sure = track.joints[0], track.world[0], track.confidence[0][_CHAIN]
    hips = picture[_HIPS].mean(axis=0)
    # Depth is the network's weakest guess, so it gives the scale alone.
    scale = np.sqrt(picture[_FRAME].var(axis=0).sum() / world[_FRAME, :2].var(axis=0).sum())
    bones = np.diff(world[_CHAIN], axis=0)
    bones /= np.linalg.norm(bones, axis=-1, keepdims=True) + 1e-6
    angles = np.arccos(np.sum(-bones[:-1] * bones[1:], axis=-1).clip(-1, 1))
    visible = np.min([sure[:-2], sure[1:-1], sure[2:]], axis=0)
    parts = picture[_TIPS] - hips, angles, visible, hips, scale, trust * track.found[0]
    return np.concatenate(parts, axis=None)


def _rows(clip: Clip, seconds: float, trust: float) -> Iterator[tuple[float, np.ndarray]]:
    for track in progress(iter_track(clip, TRACKED), "Tracking", round(seconds * TRACKED)):
        yield track.start + track.times[0], _row(track, trust)


@cached("events/limbs.py", "body", "video")
def _tracked(clip: Clip) -> Arrays:
    clock, values = array("d"), array("f")
    for time, row in _rows(clip, probe(clip).duration, 1):
        clock.append(time)
        values.extend(row)
    times, rows = np.array(clock), np.reshape(values, (len(clock), -1))
    # Athletes take turns, and an edit may change their clothes. A point names one person only.
    gaps = np.flatnonzero(np.diff(np.pad(rows[:, -1] == 0, 1))).reshape(-1, 2) - [0, 1]
    for start, stop in times[gaps.astype(int)].tolist():
        if stop - start > ABSENT and not isinstance(clip.follow, tuple):
            gap = dataclasses.replace(clip, event=stop, before=stop - start)
            with suppress(NoAthleteError):
                for time, row in _rows(gap, stop - start, STAND_IN):
                    rows[np.searchsorted(times[:-1], time - 1e-3)] = row
    return {"times": times, "rows": rows}


def limbs_of(clip: Clip) -> Limbs:
    """Track the athlete through a whole recording."""
    tracked = _tracked(clip)
    times, rows = tracked["times"], tracked["rows"]
    if not (found := rows[:, -1] > 0).any():
        raise NoAthleteError(f"{clip.name}: the athlete is lost in every frame.")
    grid = np.arange(int(times[-1] * RATE) + 2) / RATE
    even = [np.interp(grid, times[found], column[found]).astype("f4") for column in rows.T[:-1]]
    tips, angles, visible = (np.transpose(even[i : i + 8]).reshape(-1, 4, 2) for i in (0, 8, 16))
    hips, scale = np.transpose(even[24:26]), ndimage.median_filter(even[26], RATE + 1)
    tips /= scale[:, None, None]
    seen = np.interp(grid, times, rows[:, -1])
    return Limbs(tips, angles, visible, seen, hips, scale, times[0], times[-1])
