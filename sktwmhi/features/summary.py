"""A few facts about a clip that are not its motion."""

from typing import NamedTuple

import numpy as np

from .._base.cache import Arrays
from ..motion.faults import MovingCameraError
from ..motion.masks import median_picture
from ..motion.near_body import extent, joints_at
from ..motion.record import Motion
from ..observation import Needs, Observation
from ..observation.appearance import THUMBNAILS
from ..observation.masks import Masker, check_mask, motion_of, needs_of

NO_PICTURE = np.zeros((32, 32), np.uint8)


class Summary(NamedTuple):
    """What the checks on a set of clips need from each."""

    still: np.ndarray  #: uint8 (32, 32), the median picture
    place: np.ndarray  #: the athlete's x, the level of the feet and the size, in longer sides
    elsewhere: np.ndarray  #: the share of the motion that lies outside the athlete's box
    duration: np.ndarray  #: seconds that were filmed
    rate: np.ndarray  #: frames a second
    thumbnails: np.ndarray  #: uint8 (T, 32, 32)
    is_steady: np.ndarray  #: whether the camera is still enough for the pixels to be used
    held: np.ndarray = np.zeros(2)  #: seconds that the source lacks at the window's start and end

    @property
    def window(self) -> float:
        """The seconds from step 0 to step 40."""
        return float(self.duration + self.held.sum())


def athlete_box(observation: Observation, mask: Masker | None = None) -> np.ndarray:
    """Return the left, top, width and height of the athletes, or else of the main mover.

    They are in displayed pixels of the clip's `roi`.
    """
    if observation.athletes:
        return extent(observation.pictured, observation.clip, np.array(observation.timing.size))
    motion = motion_of(observation, mask)
    return motion.box / motion.scale


def _place_of_motion(motion: Motion) -> tuple[np.ndarray, float]:
    """Return where the main mover is, and the share of the motion that lies elsewhere."""
    left, top, box_width, box_height = motion.box
    activity = np.bincount(motion.pixel, minlength=motion.shape.prod()).reshape(motion.shape)
    row, column = max(0, int(top)), max(0, int(left))
    inside = activity[row : int(top + box_height) + 1, column : int(left + box_width) + 1]
    x = column + np.searchsorted(inside.sum(axis=0).cumsum(), inside.sum() / 2)
    place = np.array([x, top + box_height, max(box_width, box_height)]) / motion.shape.max()
    return place, 1 - inside.sum() / len(motion.pixel)


def _place_of_body(observation: Observation) -> np.ndarray:
    """Return where the first athlete is as the window starts, before they move."""
    (joints,) = joints_at(observation.athletes[0], np.zeros(1), observation.clip)
    place = [np.median(joints[:, 0]), joints[:, 1].max(), np.ptp(joints, axis=0).max()]
    return np.array(place) / max(observation.timing.size)


def _summary(observation: Observation, mask: Masker) -> Arrays:
    timing, thumbnails = observation.timing, observation[THUMBNAILS]
    place, elsewhere, is_steady = np.full(3, np.nan), 0.0, True
    try:
        motion = motion_of(observation, mask)
        if not observation.athletes:
            place, elsewhere = _place_of_motion(motion)
    except MovingCameraError:  # whatever needs the pixels says so, and the rest goes on
        is_steady = False
    return {
        "still": median_picture(thumbnails["frames"]),
        "place": _place_of_body(observation) if observation.athletes else place,
        "elsewhere": np.array(elsewhere),
        "duration": np.array(timing.times[-1] - sum(timing.held)),
        "rate": thumbnails["fps"],
        "is_steady": np.array(is_steady),
        "held": np.array(timing.held),
    }


def _of_track(observation: Observation) -> Summary:
    """Return the summary of a track that is not drawn. Its joints stand for its thumbnails."""
    track, timing = observation.athletes[0], observation.timing
    first = (track.upright if track.world is None else track.joints)[track.found.argmax()]
    first = first[np.isfinite(first).all(axis=1)].astype(float)
    is_flat = not first[:, 2:].any()  # in space, the place is on the floor
    place = np.r_[np.median(first, axis=0)[[0, 1 if is_flat else 2]], np.ptp(first, axis=0).max()]
    duration = timing.times[-1] - sum(timing.held)
    facts = place, 0.0, duration, timing.fps, track.joints, False, timing.held
    return Summary(NO_PICTURE, *map(np.asarray, facts))


def summary_needs(mask: Masker | None) -> Needs:
    """Return what a summary is made from, besides any athletes."""
    return needs_of(mask).adding(THUMBNAILS)


def summary_of(observation: Observation, mask: Masker | None = None) -> Summary:
    """Return a clip's summary. Its athlete is the tracked one, if there is one."""
    if THUMBNAILS.measure not in observation.measured:
        return _of_track(observation)
    found = observation.derive(_summary, check_mask(mask))
    return Summary(thumbnails=observation[THUMBNAILS]["frames"], **found)
