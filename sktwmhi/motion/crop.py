"""Finding the athlete in a map of motion, and cutting pictures to that box."""

import cv2
import numpy as np

from .bodies import main_mover

Box = tuple[float, float, float, float]  # left, top, width, height

THIN = 0.2  # a trail thinner than this share of the body's thickness is a ball's
LIMB = 0.6  # no limb reaches further from the body's middle than this share of its height
TRIM = 0.002  # share of the motion left outside each side, so that a speck can't set it
MARGIN = 0.04


def _trail(activity: np.ndarray, limb: float) -> int:
    """Return the column at which a ball's trail, coming from the left, meets the body, or 0."""
    thickness = (activity > 0).sum(axis=0, dtype=np.int16)
    thick = np.flatnonzero(thickness > THIN * thickness.max())
    outer = thickness[np.flatnonzero(thickness)[0] : thick[0]]
    if len(outer) <= limb * max(thick[-1] - thick[0], thickness.max()):
        return 0
    # A ball passes each pixel once, whereas the outline of a limb keeps changing.
    if activity[:, : thick[0]].sum() / outer.sum() > 1.5 * np.median(activity[activity > 0]):
        return 0
    return int((thickness >= min(2.2 * np.median(outer), thickness.max())).argmax())


def _without_trails(activity: np.ndarray) -> np.ndarray:
    """Clear the thin trails that lead far away from a body. Downwards, legs come first."""
    left, top, width, height = cv2.boundingRect((activity > 0).view(np.uint8))
    near = activity[top : top + height, left : left + width]
    sides = (near, near[:, ::-1], near.T, near.T[:, ::-1])
    for turned, limb in zip(sides, (LIMB, LIMB, LIMB, 2 * LIMB), strict=True):
        turned[:, : _trail(turned, limb)] = 0
    return activity


def _without_passers_by(weight: np.ndarray) -> np.ndarray:
    """Clear the band that someone leaves who walks in from the side, behind a standing athlete."""
    width, columns = weight.shape[1], weight.sum(axis=0)
    if not (columns[:2].any() or columns[-2:].any()):
        return weight
    profile = cv2.blur(columns[None], (width // 10 + 1, 1))[0]
    middle = int((profile * np.sin(np.linspace(0, np.pi, width))).argmax())
    rows = np.flatnonzero(weight[:, max(0, middle - width // 20) : middle + width // 20 + 1].any(1))
    if not len(rows):
        return weight
    reach = round(LIMB * (rows[-1] - rows[0] + 1))
    for side in (np.s_[: max(0, middle - reach)], np.s_[middle + reach :]):
        band = profile[side]
        is_long = len(band) > reach / 2 and np.mean(columns[side] > 0) > 0.8
        if not (is_long and np.median(band) < 0.7 * profile[middle]):
            continue
        # Feet that are further from the camera are higher in the picture.
        if not weight[rows[-1] - reach // 4 :, side].any():
            weight[:, side] = 0
    return weight


def find_box(activity: np.ndarray) -> Box:
    """Return the box around the main mover.

    `activity`, of shape (H, W), says how often each pixel moved. The main mover is the body with
    the most motion, with a preference for the middle of the picture.
    """
    height, width = activity.shape
    if not activity.any():
        return 0, 0, width, height
    activity = activity.astype(np.float32, copy=False)
    weight = _without_passers_by(np.sqrt(_without_trails(activity * main_mover(activity))))
    (left, right), (top, bottom) = (
        np.interp([TRIM, 1 - TRIM], np.r_[0, share / share[-1]], np.arange(len(share) + 1))
        for share in (weight.sum(axis=0).cumsum(), weight.sum(axis=1).cumsum())
    )
    margin = MARGIN * max(right - left, bottom - top, 8)
    return left - margin, top - margin, right - left + 2 * margin, bottom - top + 2 * margin


def cut(image: np.ndarray, box: Box, size: int) -> np.ndarray:
    """Return the box of a float32 picture (H, W[, C]), scaled to `size` by `size`.

    A tall box is padded, which keeps a standing body's proportions. A wide one is stretched,
    because padding it would leave few pixels for the motion.
    """
    left, top, width, height = (round(value) for value in box)
    width, height = max(width, 1), max(height, 1)
    inside = image[max(top, 0) : top + height, max(left, 0) : left + width]
    canvas = np.zeros((height, max(width, height), *image.shape[2:]), np.float32)
    x, y = (canvas.shape[1] - width) // 2 + max(-left, 0), max(-top, 0)
    canvas[y : y + inside.shape[0], x : x + inside.shape[1]] = inside
    method = cv2.INTER_AREA if height >= size else cv2.INTER_LINEAR
    return cv2.resize(canvas, (size, size), interpolation=method)
