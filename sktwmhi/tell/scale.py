"""Tracked bodies in units of their own height, and that height in metres where it is known.

One camera gives no scale: the tracker's metres are those of one standard body, for a child too.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..motion.posture import LENGTHS, is_tracked, mended, world_of
from ..observation import Observation
from ..tracks.skeleton import joints
from ..tracks.track import Track
from .cue import courses_of

ANKLE_TO_SHOULDER = 0.78  # as a share of the height, in an adult's usual proportions
METRES = {"m": 1, "cm": 0.01, "mm": 0.001}


class Bodies(NamedTuple):
    """The people who were tracked in n clips."""

    #: (n, 41, p * n_people, 7): the :func:`courses_of` each, in shares of their own height
    courses: np.ndarray
    statures: np.ndarray  #: (n_people,) their heights in the tracks' own units
    height: float | None  #: the athlete's real metres, or the mean of several athletes


def stature_of(track: Track) -> float:
    """Return the body's height in standard metres, from bones that no posture shortens."""
    if not is_tracked(track):  # which is mended to these lengths
        return sum(LENGTHS[bone] for bone in ("side", "thigh", "shin")) / ANKLE_TO_SHOULDER
    chain = world_of(track)[:, joints("shoulder", "hip", "knee", "ankle")]
    lengths = np.linalg.norm(chain[:, 2:] - chain[:, :-2], axis=-1).sum(axis=1) / 2
    return float(np.median(lengths)) / ANKLE_TO_SHOULDER


def _captured_height(track: Track) -> float | None:
    """Return the real metres of that height, if the track is in a unit of length."""
    if track.unit not in METRES or track.world is not None:
        return None
    body = mended(track)
    real, standard = (np.var(places, axis=1).sum() for places in (body.joints, body.world))
    return stature_of(track) * METRES[track.unit] * (real / standard) ** 0.5 if standard else None


def _real_height(observations: Sequence[Observation]) -> float | None:
    """Return the only source of centimetres: the track's own unit, or else a given height."""
    heights = [_captured_height(one.athletes[0]) or one.clip.height for one in observations]
    # Of two people in the picture, a clip doesn't say whose height it has.
    is_known = all(heights) and len(observations[0].athletes) == 1
    return round(float(np.mean(np.array(heights))), 4) if is_known else None


def measure_bodies(observations: Sequence[Observation]) -> Bodies:
    """Return the course of each part of the athletes."""
    courses = np.array([np.hstack([*map(courses_of, one.athletes)]) for one in observations])
    each = [[*map(stature_of, one.athletes)] for one in observations]
    # A clip's own stature varies with the pose, and would turn that into a difference everywhere.
    statures = np.median(each, axis=0)
    courses[..., :-1] /= statures.repeat(courses.shape[2] // len(statures))[:, None]
    return Bodies(courses, statures, _real_height(observations))
