"""Drawing one pose of any skeleton as a stick figure."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np

from ..tracks.skeleton import JOINTS, SIDES, Skeleton, joints

SHIFT = 4  # OpenCV draws at sixteenths of a pixel
FAR = 2**14  # pixels, beyond which a joint is taken for missing


class _Plan(NamedTuple):
    """What is drawn of a skeleton. A side is 0 for the left, 1 for the right and 2 for neither."""

    sides: np.ndarray  #: (J,)
    ends: np.ndarray  #: (B, 2) of the bones
    head: list[int]  #: the joints whose middle is the head's
    hands: list[int]
    dots: list[int]  #: unless a bone of theirs is drawn


@functools.lru_cache(maxsize=64)
def _plan(skeleton: Skeleton) -> _Plan:
    names = skeleton.canonical
    sides = [(*SIDES, "").index(side) for side in skeleton.sides]
    ends = np.array(list(skeleton.bones.values()), int).reshape(-1, 2)
    if names == JOINTS:  # the tracker's other joints lie within the head, the hands and the feet
        return _Plan(np.array(sides), ends, joints("ear"), joints("index finger"), [])
    # A head has the size of a person's, so without a person's bones its joints are dots.
    head = list(skeleton.parts.get("head", ())) if len(ends) else []
    dots = [joint for joint in range(len(names)) if joint not in head]
    return _Plan(np.array(sides), ends, head, [], dots)


def draw_figure(
    picture: np.ndarray,
    points: np.ndarray,
    skeleton: Skeleton,
    inks: Sequence[Any],
    width: int,
    head: float,
    hand: float,
    smooth: bool = False,
) -> None:
    """Draw the bones between `points` (J, 2), and a dot for each joint that is in none.

    `inks` are the colours of the left, the right and the middle. `width` is that of a bone, and
    `head` and `hand` are radii, in pixels. A joint that is NaN is left out.
    """
    plan, is_seen = _plan(skeleton), abs(points).max(axis=-1) < FAR
    line = cv2.LINE_AA if smooth else cv2.LINE_8
    fixed = np.rint(np.where(is_seen[:, None], points, 0) * 2**SHIFT).astype(np.int32)

    def disc(centre: np.ndarray, radius: float, side: int) -> None:
        size = round(radius * 2**SHIFT)
        cv2.circle(picture, centre.tolist(), size, inks[side], cv2.FILLED, line, SHIFT)

    if face := [joint for joint in plan.head if is_seen[joint]]:
        disc(fixed[face].sum(axis=0) // len(face), head, 2)
    ends = plan.ends[is_seen[plan.ends].all(axis=1)]
    first, second = plan.sides[ends].T
    for side in (2, 0, 1):
        bones = fixed[ends[np.where(first == second, first, 2) == side]]
        cv2.polylines(picture, list(bones), False, inks[side], width, line, SHIFT)
    dots = sorted(set(plan.dots).difference(ends.ravel().tolist()))
    for discs, radius in ((plan.hands, hand), (dots, max(0.9 * width, 1))):
        for joint in discs:
            if is_seen[joint]:
                disc(fixed[joint], radius, plan.sides[joint])
