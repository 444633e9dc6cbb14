"""What could be a ball in each frame: small things that stand out, move, and are alone."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import cv2
import numpy as np

from .._base.errors import ClipError
from ..motion.alignment import CameraTracker
from ..observation import FrameSource
from ..video.frames import Sampling
from .ball import as_displayed

SIDE, RATE = 960, 60  # the most pixels across, and about the most frames a second
LAG = 1 / 15  # seconds in which a ball leaves its own place
MIN_CONTRAST = 10  # grey levels
N_SIZES = 4  # halvings of the picture, in one of which a ball or its streak fits inside the ring
CROWD = 0.05  # share of the picture's longer side within which spots are parts of one thing
MAX_SPOTS = 8  # in one frame

_RING = cv2.circle(np.zeros((9, 9), np.uint8), (4, 4), 4, 1)
_NEAR = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)])
# Brightness, yellow against blue, and red against green. Video keeps colour at less contrast.
_OPPONENTS = np.array([[0.3, 0.59, 0.11, 0], [0.75, 0.75, -1.5, 128], [1.5, -1.5, 0, 128]], "f4")

View = tuple[float, list[np.ndarray], np.ndarray]  # a frame's time, halvings and camera pose


def _around(picture: np.ndarray, places: np.ndarray, channel: np.ndarray) -> np.ndarray:
    """Return the (n, 9) values of a channel at and beside each of n places."""
    x, y = (np.rint(places)[:, None] + _NEAR).clip(0, np.subtract(picture.shape[1::-1], 1)).T
    return picture[y.astype(int), x.astype(int), channel].T.astype(int)


def _standing_out(view: View, others: Sequence[View], size: int) -> np.ndarray:
    """Return rows of x, y, contrast and radius, of what differs from all around and `others`."""
    picture, step = view[1][size], 2**size
    above = cv2.subtract(picture, cv2.dilate(picture, _RING))
    contrast = cv2.max(above, cv2.subtract(cv2.erode(picture, _RING), picture))
    is_top = contrast >= cv2.max(cv2.dilate(contrast, None), (MIN_CONTRAST,) * 4)
    y, x, channel = top = np.unravel_index(np.flatnonzero(is_top), picture.shape)
    places, strength, sign = np.c_[x, y], contrast[top], np.where(above[top], 1, -1)[:, None]
    for _, sizes, pose in others:
        move = pose @ np.linalg.inv(view[2])
        there = _around(sizes[size], places @ move[:2, :2].T + move[:2, 2] / step, channel)
        strength = np.minimum(strength, np.min(sign * (picture[top][:, None] - there), axis=1))
    weights = _around(contrast, places, channel)
    centres = places + weights @ _NEAR / weights.sum(axis=1, keepdims=True)
    return np.c_[step * centres, strength, np.full(len(x), 4 * step)][strength >= MIN_CONTRAST]


def _spots(source: FrameSource, view: View, others: Sequence[View]) -> np.ndarray:
    found = np.concatenate([_standing_out(view, others, size) for size in range(N_SIZES)])
    x, y, strength, radius = found[np.argsort(-found[:, 2], kind="stable")[:150]].T
    apart, shape = np.hypot(x[:, None] - x, y[:, None] - y), view[1][0].shape
    is_first = ~np.tril(apart < np.maximum(radius[:, None], radius), -1).any(axis=1)
    # A body or a racket is a crowd of spots, which share their weight. A faint one has little.
    company = np.exp(-((apart / (CROWD * max(shape))) ** 2)) @ (strength * is_first)
    places = as_displayed(source, np.c_[x, y], shape[1])
    rows = np.c_[np.full(len(x), view[0]), places, strength / (company + 2 * MIN_CONTRAST)]
    return rows[is_first][np.argsort(-rows[is_first, 3], kind="stable")[:MAX_SPOTS]]


def find_spots(source: FrameSource, start: float, stop: float) -> tuple[np.ndarray, float]:
    """Return rows of time, displayed x and y, and a weight up to 1; and the frames' interval."""
    info, rows, tracker = source.info, [np.empty((0, 4))], None
    stride, stop = max(1, round(info.fps / RATE)), min(stop, info.duration)
    lag = max(1, round(LAG * info.fps / stride))
    recent: deque[View] = deque(maxlen=2 * lag + 1)
    with suppress(ClipError):  # the time is at an end of the footage
        part = replace(source.clip, event=stop, before=stop - max(start, info.start))
        for time, frame in source.part(part).stream(Sampling(True, SIDE, stride)):
            sizes = [cv2.GaussianBlur(cv2.transform(frame, _OPPONENTS), (3, 3), 0)]
            while len(sizes) < N_SIZES:
                sizes.append(cv2.pyrDown(sizes[-1]))
            grey = cv2.extractChannel(sizes[0], 0)
            (tracker := tracker or CameraTracker(grey)).follow(grey)
            recent.append((time, sizes, np.vstack([tracker.pose, (0, 0, 1)])))
            if len(recent) == recent.maxlen:
                rows.append(_spots(source, recent[lag], [recent[0], recent[-1]]))
    return np.concatenate(rows), stride / info.fps
