"""A tracked body's postures, in step with any other's and the same from every side."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..motion.posture import facing, is_tracked, parts_of, resample, smooth, turn
from ..observation import Observation
from ..tracks.skeleton import Skeleton
from ..video.clip import Clip
from .difference import N_PHASES

PHASES = (np.arange(N_PHASES) + 0.5) / N_PHASES
# Parts that are all this many metres off make a distance of 1, which is then about as large a
# difference as between two phase maps of pixels.
UNIT = 0.35
_SLOWLY = 0.08  # seconds over which the tracker's jitter averages out
_STILL = 0.15  # of the top speed; anything slower is waiting
_STEADY, _ZOOM = 0.2, 2.0  # seconds over which the square follows the body's place, and its size
_FRAMING = 1.4  # the joints lie inside the body's outline


@dataclass(frozen=True, eq=False)
class Postures:
    """The P people who are followed through a clip's T frames."""

    clip: Clip
    skeleton: Skeleton
    is_filmed: bool  #: whether depth is the tracker's guess from one camera
    size: tuple[int, int]  #: its displayed width and height
    times: np.ndarray  #: (T,) seconds from the window's first frame
    phases: np.ndarray  #: (T,) the share of the motion that is done, rising from 0 to 1
    worlds: np.ndarray  #: (P, T, J, 3) at a standard size, as the camera sees them
    places: np.ndarray  #: (T, P, N, 3) of its N parts: metres to the left, up and forward
    pixels: np.ndarray  #: (T, P, N, 2) of the parts, in the clip as it is read
    confidence: np.ndarray  #: (T, P, N) that a part is in view

    @classmethod
    def of(cls, observation: Observation) -> Self:
        """Describe a clip. Clips at equal phases are in step, whatever their starts and tempos."""
        clip, size, times = observation.clip, observation.timing.size, observation.athletes[0].times
        people = [parts_of(track, standard=True) for track in observation.athletes]
        worlds = np.array([one.body.world for one in people])
        skeleton, is_filmed = (first := observation.athletes[0]).skeleton, is_tracked(first)
        lefts = [facing(world, skeleton).mean() for world in worlds]
        places = np.stack([*map(turn, (one.world for one in people), lefts)], axis=1)
        if skeleton.joints("ankle"):  # up from the lowest part, which stands on the floor
            places[..., 1] -= places[..., 1].min(axis=2, keepdims=True)
        travel = np.diff(smooth(times, places, _SLOWLY), axis=0).reshape(len(times) - 1, -1)
        speed = np.linalg.norm(travel, axis=1) / np.diff(times)
        effort = np.sqrt(np.maximum(speed - _STILL * speed.max(), 0)) + 1e-4
        done = np.r_[0, np.cumsum(effort * np.diff(times))]
        shown = [*map(parts_of, observation.pictured)] if clip.is_track else people
        pixels = np.stack([one.pixels for one in shown], axis=1) - (clip.roi or (0, 0))[:2]
        confidence = np.stack([one.confidence for one in people], axis=1)
        arrays = times, done / done[-1], worlds, places, pixels, confidence
        return cls(clip, skeleton, is_filmed, size, *arrays)

    @property
    def maps(self) -> np.ndarray:
        """The places at each of the `PHASES`, (20, P, N, 3), which stand in for `phase_maps`."""
        places = resample(self.phases, self.places, PHASES)
        return (places / metres_per_unit(places)).astype(np.float32)

    @property
    def squares(self) -> np.ndarray:
        """The left, top and side, (T, 3), of a square that follows the people in the picture."""
        pixels = self.pixels.reshape(len(self.times), -1, 2)
        middle = smooth(self.times, (pixels.min(axis=1) + pixels.max(axis=1)) / 2, _STEADY)
        reach = np.abs(pixels - middle[:, None]).max(axis=(1, 2))
        if self.clip.is_track:  # a few parts may lie close together, or be one point
            reach = reach.clip(max(self.size) / 16)
        n_frames = 1 + round(_ZOOM * len(self.times) / self.times[-1])
        half = _FRAMING * smooth(self.times, maximum_filter1d(reach, n_frames), _STEADY)
        return np.c_[middle - half[:, None], 2 * half]

    def in_square(self, frames: np.ndarray) -> np.ndarray:
        """Return the parts' across and down, (n, P, N, 2) from 0 to 1, in n frames' `squares`."""
        squares = self.squares[frames, None, None]
        return ((self.pixels[frames] - squares[..., :2]) / squares[..., 2:]).clip(0, 0.999)

    def frames_at(self, phases: np.ndarray) -> np.ndarray:
        """Return the frames nearest to some phases."""
        return np.interp(phases, self.phases, np.arange(len(self.times))).round().astype(int)


def metres_per_unit(maps: np.ndarray) -> float:
    """Return the factor from one clip's `Postures.maps` to metres."""
    return UNIT * float(np.sqrt(maps.size / 3))


def widest_view(maps: np.ndarray) -> str:
    """Return the view, front or side, that shows the most of n clips' `Postures.maps`."""
    return "front" if maps[..., 0].var() >= maps[..., 2].var() else "side"
