"""Which moving pixels are the athlete's, with what they hold, and which are someone else's.

Pixels are judged in coarse cells: bool arrays of shape (T, h, w).
"""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy import ndimage

from ..tracks.skeleton import BONES, joints
from .crop import find_box

CELLS = 64  # along the picture's longer side
# All of these are shares of the body's length.
LIMB, HELD = 0.15, 0.45  # how far a limb reaches from its tracked bone, and a racket from the wrist
ROOT = 0.25  # how far from the body's middle a limb starts, at most
REACH = 0.6  # and a hand or a foot twitches
SMALL = 0.2  # a smaller blob may be a ball
BESIDE = 0.35  # how far a twitch lies from the body's other motion, at most
TRAVEL = 0.12  # and is one, if it goes further than this by itself
STAYS = 0.2  # a place is someone else's if they move there in this share of the frames
_LINES = np.array(
    [*BONES.values(), joints("nose", "left shoulder"), joints("nose", "right shoulder")]
)


def widened(cells: np.ndarray, radius: float) -> np.ndarray:
    """Return each frame's cells (T, h, w), grown by a radius."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * max(1, round(radius)) + 1,) * 2)
    return np.array([cv2.dilate(frame, disc) for frame in cells.astype(np.uint8)]).view(bool)


def around_joints(people: Sequence[np.ndarray], shape: tuple[int, int]) -> np.ndarray:
    """Return the cells (T, h, w) that people cover, given their joints (T, 33, 2) in cells."""
    cells = np.zeros((len(people[0]), *shape), np.uint8)
    for person in people:
        # The largest length so far, so that a crouch doesn't shrink it.
        lengths = np.maximum.accumulate(np.ptp(person, axis=1).max(axis=1))
        for frame, points, length in zip(cells, person.astype(np.int32), lengths, strict=True):
            cv2.polylines(frame, list(points[_LINES]), False, 1, int(2 * LIMB * length) + 2)
            for wrist in points[joints("wrist")].tolist():
                cv2.circle(frame, wrist, round(HELD * length), 1, cv2.FILLED)
    return cells.view(bool)


def _means(labels: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return, for each item, the mean value of the items that share its label."""
    return (np.bincount(labels, values) / np.bincount(labels).clip(1))[labels]


def _least(labels: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return, for each item, the least value of the items that share its label."""
    least = np.full(labels.max() + 1, np.inf)
    np.minimum.at(least, labels, values.astype(float))
    return least[labels]


def _spans(labels: np.ndarray, values: np.ndarray) -> np.ndarray:
    return -_least(labels, -values) - _least(labels, values)


def around_main_mover(moved: np.ndarray) -> np.ndarray:
    """Return those of the cells that `moved` (T, h, w) which belong to the main mover.

    A large blob belongs if it starts near the body's middle. Any other is followed through time,
    and belongs if it keeps to where those pass, twitches beside them, or is a thin limb.
    """
    t, y, x = np.nonzero(moved)

    def cells(chosen: np.ndarray) -> np.ndarray:
        result = np.zeros_like(moved)
        result[t, y, x] = chosen
        return result

    def near(places: np.ndarray, radius: float) -> np.ndarray:
        return widened(places[None], radius)[0, y, x]

    left, top, width, height = find_box(moved.sum(axis=0, dtype=np.float32))
    in_frame = np.pad(np.ones((1, 3, 3)), ((1, 1), (0, 0), (0, 0)))
    blob = ndimage.label(widened(moved, 1), in_frame)[0][t, y, x]
    size, area = np.maximum(_spans(blob, x), _spans(blob, y)) + 1, np.bincount(blob)[blob]
    in_box = (abs(x - left - width / 2) <= width / 2) & (abs(y - top - height / 2) <= height / 2)
    length = max(height, np.median(size[in_box]))
    # The trunk is where most moves in one column of one blob.
    column = np.unique(blob * moved.shape[2] + x, return_inverse=True)[1]
    upright = np.bincount(x, in_box * area**0.5 * np.bincount(column)[column]).cumsum()
    aside = abs(x - np.searchsorted(upright, upright[-1] / 2))
    is_level = abs(_means(blob, y) - top - height / 2) <= height / 2 + SMALL * length
    bulk = np.minimum(size, np.sqrt(3 * area))  # a ball's streak is long, but holds little
    is_large = bulk >= min(SMALL * length, bulk[in_box].max())
    is_rooted = is_level & (_least(blob, aside) <= ROOT * length)
    is_own = is_large & is_rooted
    # A neighbour stays someone else in the frames in which the two touch.
    is_neighbour = near(cells(is_large & ~is_own).mean(axis=0) >= STAYS, 1)
    is_own &= ~is_neighbour

    swept, is_loose = cells(is_own).max(axis=0), ~is_own & ~is_neighbour
    path = ndimage.label(widened(cells(is_loose), SMALL * length / 3))[0][t, y, x] * is_loose
    inside, beside = (_means(path, near(swept, radius)) for radius in (1, BESIDE * length))
    at_once = np.unique(path * len(moved) + t, return_inverse=True)[1]
    travels = np.hypot(*(_spans(path, _means(at_once, axis)) for axis in (x, y))) > TRAVEL * length
    is_twitch = ~is_large & ~travels & (_spans(path, t) >= 2) & (beside > 0.5)
    is_twitch &= is_level & (_means(path, aside) <= REACH * length)
    is_thin_limb = _means(path, is_rooted & (size >= SMALL * length)) > 0.9
    # A ball may fly most of its way through the room that a racket sweeps.
    is_inside = inside > np.where(travels, 0.95, 0.5)
    return cells(is_own | (is_loose & (is_twitch | is_thin_limb | is_inside)))
