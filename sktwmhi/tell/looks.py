"""What a clip looks like apart from the athlete's motion, and the picture that shows it."""

from typing import NamedTuple

import cv2
import numpy as np

from .._base.cache import Arrays
from ..classifier.inputs import feature_needs
from ..features.moments import STEPS
from ..features.summary import athlete_box, summary_of
from ..motion.near_body import joints_at
from ..motion.record import Motion
from ..observation import Needs, Observation
from ..observation.appearance import APPEARANCE, GRAIN
from ..observation.athlete_mask import AthleteDifference
from ..observation.masks import whole_motion
from ..observation.ownership import divide
from ..tracks.skeleton import BONES, joints
from ..video.clip import table_slowdown

PLACES = 32  # the side of a map of where things move
STIRRED = 0.2  # the sum of a tile's moving shares from which it is not background
OUTLINE = (255, 225, 40)
LIMB = 0.2  # the width of an outlined limb, as a share of the body's length


class Looks(NamedTuple):
    """One clip. Where the camera follows a body, `grain`, `stirred` and `moving` are zero.

    Joints alone have only a `box`, a `window` and a `slowdown`, and the rest is empty.
    """

    first: np.ndarray  #: uint8 (64, 64), the first frame
    grain: np.ndarray  #: (2, 16, 16) how much each tile flickers, and how rough it is
    quantiser: np.ndarray  #: how coarsely the file was compressed
    stirred: np.ndarray  #: bool (16, 16), the tiles in which anything moves
    moving: np.ndarray  #: (2, 21, 32, 32) each place's share that the athlete moves, and others
    clothes: np.ndarray  #: (12 * n_people,) the CIELAB colours of the trunk, arms, thighs and shins
    box: np.ndarray  #: left, top, width and height of the athlete's motion, in displayed pixels
    window: np.ndarray  #: the real seconds of the first and the last frame that were filmed
    slowdown: np.ndarray  #: seconds in a player per real second
    portrait: np.ndarray  #: uint8 (h, w, 3), one frame with the athlete outlined


def _tally(motion: Motion) -> np.ndarray:
    """Return the share of each place's pixels that move around each moment, (21, 32, 32)."""
    place, apart = motion.places(PLACES, PLACES), np.abs(motion.steps[:, None] - STEPS)
    nearest = apart.argmin(axis=1)
    index = nearest[motion.frame] * PLACES**2 + place[motion.pixel]
    counts = np.bincount(index, minlength=len(STEPS) * PLACES**2).reshape(len(STEPS), -1)
    most = np.outer(np.bincount(nearest, None, len(STEPS)), np.bincount(place, None, PLACES**2))
    # Where frames are further apart than moments, each moment takes its nearest frame.
    return (counts / most.clip(1))[nearest[apart.argmin(axis=0)]].reshape(-1, PLACES, PLACES)


def _outlined(picture: np.ndarray, shapes: list[np.ndarray]) -> np.ndarray:
    for shape in shapes:
        grown = cv2.dilate(shape.view(np.uint8), np.ones((3, 3), np.uint8))
        contours = cv2.findContours(grown, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        cv2.drawContours(picture, contours, -1, OUTLINE, 1, cv2.LINE_AA)
    return picture


def _around_bodies(
    observation: Observation, time: float, shape: tuple[int, ...]
) -> list[np.ndarray]:
    """Return what each athlete covers. Someone who is lost at that time covers nothing."""
    shapes, scale = [], shape[1] / observation.timing.size[0]
    lines = np.array([*BONES.values(), *([0, side] for side in joints("shoulder"))])
    for track in observation.athletes:
        shapes.append(covered := np.zeros(shape[:2], np.uint8))
        if track.found[frame := np.abs(track.times - time).argmin()]:
            (points,) = joints_at(track, track.times[[frame]], observation.clip) * scale
            width = int(LIMB * np.ptp(points, axis=0).max()) + 1
            cv2.polylines(covered, list(points.astype(np.int32)[lines]), False, 1, width)
    return shapes


def _swept(own: Motion, shape: tuple[int, ...]) -> np.ndarray:
    """Return all that the athlete's moving pixels cover."""
    swept = np.bincount(own.pixel, minlength=own.shape.prod()).reshape(own.shape) > 0
    swept = cv2.resize(np.float32(swept), shape[1::-1], interpolation=cv2.INTER_AREA) > 0
    return cv2.morphologyEx(swept.view(np.uint8), cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))


def _in_whole_picture(box: np.ndarray, observation: Observation) -> np.ndarray:
    """Return a box of the cropped and mirrored clip as a player shows it, within the picture."""
    clip, size = observation.clip, observation.timing.size
    low, high = np.clip([box[:2], box[:2] + box[2:]], 0, size)
    if clip.mirror:
        low[0], high[0] = size[0] - high[0], size[0] - low[0]
    return np.r_[low + (clip.roi or (0, 0))[:2], high - low]


def _extent(observation: Observation, mask: AthleteDifference) -> Arrays:
    timing = observation.timing
    return {
        "box": _in_whole_picture(athlete_box(observation, mask), observation),
        "window": timing.start + timing.times[[0, -1]] + np.multiply(timing.held, (1, -1)),
        "slowdown": np.array(table_slowdown(observation.clip, timing.slowdown)),
    }


def _looks(observation: Observation, mask: AthleteDifference) -> Arrays:
    seen = observation[APPEARANCE]
    grain, stirred = np.zeros((2, GRAIN, GRAIN)), np.zeros((GRAIN, GRAIN), bool)
    moving, picture = np.zeros((2, len(STEPS), PLACES, PLACES)), seen["picture"].copy()
    if not observation.athletes or summary_of(observation, mask).is_steady:
        parts = divide(observation, whole_motion(observation), mask.avoid)
        grain, moving = seen["grain"], np.array([_tally(part) for part in parts])
        stirred = moving.reshape(-1, GRAIN, 2, GRAIN, 2).sum(axis=(0, 2, 4)) > STIRRED
    if observation.athletes:
        shapes = _around_bodies(observation, float(seen["time"]), picture.shape)
    else:
        shapes = [_swept(parts[0], picture.shape)]
    return {name: seen[name] for name in ("first", "quantiser", "clothes")} | {
        "grain": grain,
        "stirred": stirred,
        "moving": moving.astype(np.float16),
        "portrait": _outlined(picture, shapes),
        **_extent(observation, mask),
    }


def report_needs(mask: AthleteDifference | None = None) -> Needs:
    """Return all that a tell and its report are made from, besides any athletes."""
    return feature_needs(mask or AthleteDifference()).adding(APPEARANCE)


def looks_of(observation: Observation, mask: AthleteDifference) -> Looks:
    """Return a clip's looks, where the athlete is what `mask` keeps."""
    if APPEARANCE.measure not in observation.measured:
        return Looks(**dict.fromkeys(Looks._fields, np.zeros(0)) | _extent(observation, mask))
    return Looks(**observation.derive(_looks, mask))
