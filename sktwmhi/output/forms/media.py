"""What a map's page shows of one clip: strips of pictures that are in step with any other's."""

from typing import Any

import cv2
import numpy as np
from PIL import Image

from ...forms.difference import phases_of, square_of
from ...motion.record import Motion, motion_of
from ...templates.formulas import listed_history
from ...video import Clip, iter_frames
from ..page import image_uri

COLUMNS = 8  # of a strip
FOOTAGE_STEPS, TEMPLATE_SIDE = 48, 96
# Without footage there are few, coarse templates, which show a motion and not a face.
ANONYMOUS_STEPS, ANONYMOUS_SIDE = 8, 64


def _crop(picture: np.ndarray, square: np.ndarray, side: int) -> np.ndarray:
    """Return the square (left, top, side) of a picture, black beyond the edge, at a new size."""
    left, top, size = np.rint(square).clip((-np.inf, -np.inf, 1)).astype(int)
    inside = np.asarray(Image.fromarray(picture).crop((left, top, left + size, top + size)))
    method = cv2.INTER_AREA if size > side else cv2.INTER_LINEAR
    return cv2.resize(inside, (side, side), interpolation=method)


def _strip(pictures: list[np.ndarray], quality: int) -> str:
    rows = [np.hstack(pictures[i : i + COLUMNS]) for i in range(0, len(pictures), COLUMNS)]
    return image_uri(np.vstack(rows), quality)


def _templates(motion: Motion, steps: np.ndarray, trail: float, side: int) -> list[np.ndarray]:
    """Return a motion history image at each frame of `steps`, which fades over `trail` phases."""
    phases, square = phases_of(motion), np.array(square_of(motion))
    pixels, templates = np.split(motion.pixel, motion.offsets[1:-1]), []
    for step in steps:
        recent = slice(np.searchsorted(phases, phases[step] - trail), step + 1)
        weights = 1 - (phases[step] - phases[recent]) / trail
        history = listed_history(pixels[recent], weights, motion.shape)
        templates.append(_crop((255 * history).astype(np.uint8), square, side))
    return templates


def _footage(clip: Clip, motion: Motion, times: np.ndarray, side: int) -> list[np.ndarray]:
    """Return the athlete's square in the frames at `times`, which rise."""
    square, longer = np.array(square_of(motion)), int(motion.shape.max())
    max_side = round(2 * max(longer, side * longer / square[2]))
    pictures: list[np.ndarray] = []
    first = None
    for time, frame in iter_frames(clip, color=True, max_side=max_side):
        first = time if first is None else first
        if n_due := int(np.sum(times <= time - first + 1e-4)) - len(pictures):
            pictures += [_crop(frame, square * max(frame.shape[:2]) / longer, side)] * n_due
        if len(pictures) == len(times):
            break
    return pictures + pictures[-1:] * (len(times) - len(pictures))


def media_of(clip: Clip, anonymous: bool, side: int) -> dict[str, Any]:
    """Return a clip's `times`, `thumbnail`, `templates` and, unless anonymous, `footage`."""
    motion = motion_of(clip)
    n_steps = ANONYMOUS_STEPS if anonymous else FOOTAGE_STEPS
    wanted = np.linspace(1 / n_steps if anonymous else 0.002, 0.998, n_steps)
    steps = np.searchsorted(phases_of(motion), wanted)
    times = motion.times[steps]
    media: dict[str, Any] = {"times": times.round(2).tolist(), "footage": None}
    if anonymous:
        templates = _templates(motion, steps, 1.5 / n_steps, ANONYMOUS_SIDE)
        thumbnail = _templates(motion, steps[-1:], 1.2, ANONYMOUS_SIDE)[0]
    else:
        templates = _templates(motion, steps, 2 / n_steps, TEMPLATE_SIDE)
        footage = _footage(clip, motion, times, side)
        thumbnail = cv2.resize(footage[n_steps // 2], (112, 112), interpolation=cv2.INTER_AREA)
        media["footage"] = _strip(footage, 70)
    return media | {"templates": _strip(templates, 50), "thumbnail": image_uri(thumbnail)}
