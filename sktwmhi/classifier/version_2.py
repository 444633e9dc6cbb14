"""The body as the models of format version 2 saw it. They predict with this, and none is fitted."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._base.cache import Arrays
from .._base.errors import ClipError
from ..features.flicks import FLICKS
from ..features.moments import LAG, STEPS, WIDTH
from ..features.pose import body_descriptor
from ..importance import WindowImportance
from ..motion.posture import facing, parts_of, turn
from ..motion.record import LAST_STEP
from ..observation import Observation
from ..tracks.skeleton import PARTS
from ..tracks.track import Track


def _moment(track: Track, weights: np.ndarray) -> np.ndarray:
    parts = parts_of(track, from_hips=True)
    offsets, left = track.times - weights @ track.times, facing(parts.body.world)
    slopes = weights * offsets / max(weights @ offsets**2, 1e-30)  # of the weighted line
    line = np.tensordot([weights, slopes], parts.world, 1)
    position, velocity = turn(line, weights @ left)
    at_start = turn(line, left[:3].mean())[0]
    return np.c_[position, velocity, np.linalg.norm(velocity, axis=1), at_start[:, ::2]]


def body_moments(track: Track) -> np.ndarray:
    """Return each part's place, velocity, speed and level place as it first faced, (21, 12, 9)."""
    steps = track.times * (LAST_STEP / track.times[-1])
    widths = np.maximum(WIDTH, np.interp(STEPS, steps[1:], np.diff(steps)) / 2)
    values = np.zeros((len(STEPS), len(PARTS), 9), np.float32)
    for moment, count in enumerate(np.searchsorted(steps, STEPS + 1e-6, "right")):
        if track.found[:count].any():
            middle = max(float(STEPS[moment] - LAG), 0)
            weights = WindowImportance(middle, widths[moment])(steps[:count]) + 1e-12
            values[moment] = _moment(track.until(track.times[count - 1]), weights / weights.sum())
    return values


def _described(observation: Observation) -> Arrays:
    return {
        "descriptors": np.array([body_descriptor(track) for track in observation.athletes]),
        "values": np.array([body_moments(track) for track in observation.athletes]),
    }


class DescribedBody(NamedTuple):
    """The one or two tracked people of one clip."""

    descriptors: np.ndarray  #: (n_people, d)
    values: np.ndarray  #: (21, p, 9) each person's parts, and for a tell then their flicks
    filmed: np.ndarray  #: (21,) the moments that the clip has

    @classmethod
    def of(cls, observation: Observation, filmed: np.ndarray) -> "DescribedBody":
        """Return those of an observation that has the `filmed` moments (21,)."""
        if observation.clip.is_track:
            raise ClipError(
                f"{observation.clip.name}: this model is from a release that judged only videos. "
                "Fit it again to judge joint files."
            )
        found = observation.derive(_described)
        flicks = observation.measured.get(FLICKS.measure, {"values": ()})["values"]
        return cls(found["descriptors"], np.concatenate([*found["values"], *flicks], 1), filmed)

    def shifted(self, later: Callable[[np.ndarray], np.ndarray]) -> "DescribedBody":
        """Return them at other times, given the function that shifts values (21, ...)."""
        return self._replace(values=later(self.values))
