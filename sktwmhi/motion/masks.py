"""The masks D(x, y, t): where each frame differs from an earlier one, or from the background."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import NamedTuple

import cv2
import numpy as np

from .camera import levels, sample, stabilize

AUTO_THRESHOLD = 14  # grey levels: above codec noise, below the contrast of a limb
NOISE_MULTIPLE = 4.5  # standard deviations of the sensor's noise that count as motion
DIM = 0.12  # in a dim or flat picture, the threshold is this share of its range of grey
MIN_THRESHOLD, MAX_THRESHOLD = 6, 48
NOISY = 1.4  # noise may raise the threshold by this factor before it is averaged away
EDGE_SLACK = 0.35  # pixels by which the scenery may be off after stabilisation


def _edges(frame: np.ndarray) -> np.ndarray:
    return cv2.morphologyEx(frame, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))


def _above(difference: np.ndarray, threshold: float) -> np.ndarray:
    return cv2.threshold(difference, float(threshold), 1, cv2.THRESH_BINARY)[1].view(bool)


def listed(mask: np.ndarray) -> np.ndarray:
    """Return ``np.flatnonzero(mask)`` of a bool or uint8 picture, which OpenCV finds sooner."""
    places = cv2.findNonZero(mask.view(np.uint8).reshape(1, -1))
    return np.zeros(0, np.int32) if places is None else places.ravel()[::2]


def _noise_level(difference: np.ndarray, reference: np.ndarray) -> float:
    """Return the difference that noise alone hardly ever exceeds."""
    # A low quantile, because the athlete may fill much of the picture.
    values = sample(difference).ravel()
    unclipped = values[np.isfinite(levels(sample(reference))).ravel()]
    if len(unclipped) > 0.3 * len(values):
        values = unclipped  # white hides its noise
    rank = len(values) * 2 // 5
    return NOISE_MULTIPLE * float(np.partition(values, rank)[rank]) / 0.524


class MotionDetector:
    """Marks where two frames differ, in a shot that opens with `first`, of shape (H, W)."""

    def __init__(self, first: np.ndarray, threshold: float | str = "auto") -> None:
        self.first, self.threshold = first, threshold
        self._least = min(max(DIM * int(np.ptp(first)), MIN_THRESHOLD), AUTO_THRESHOLD)

    @cached_property
    def _scenery(self) -> np.ndarray:
        return cv2.dilate(_edges(self.first), np.ones((5, 5), np.uint8))

    def mask(self, frame: np.ndarray, reference: np.ndarray, shaken: bool) -> np.ndarray:
        """Return the pixels that differ. `shaken` says that the camera's motion was undone."""
        clear = difference = cv2.absdiff(frame, reference)
        if shaken:  # no alignment is exact, and what is left shows at sharp edges
            edges = cv2.min(_edges(reference), self._scenery)
            slack = cv2.convertScaleAbs(edges, None, EDGE_SLACK, 6)
            clear = cv2.bitwise_and(difference, cv2.compare(difference, slack, cv2.CMP_GT))
        if self.threshold != "auto":
            return _above(clear, float(self.threshold))
        noise, least = _noise_level(difference, reference), self._least
        if noise <= NOISY * least:
            return _above(clear, max(least, noise))
        # A higher threshold would lose faint limbs. Averaging neighbours lowers the noise instead.
        side = (3, 3) if noise <= 3 * NOISY * least else (5, 5)
        smooth = cv2.absdiff(cv2.blur(frame, side), cv2.blur(reference, side))
        noise = min(max(_noise_level(smooth, reference), 1.1 * noise / side[0]), MAX_THRESHOLD)
        return _above(clear, least) & _above(smooth, max(least / 2, noise))


class Change(NamedTuple):
    """One frame beside what it was compared with."""

    frame: np.ndarray  #: uint8 (H, W)
    reference: np.ndarray  #: uint8 (H, W)
    pixel: np.ndarray  #: (n,) y * W + x of the pixels that differ, in order
    since: float  #: the time of the reference, in seconds

    def signed(self) -> np.ndarray:
        """Return the grey levels, float32 (n,), by which each of those pixels has brightened."""
        return self.frame.take(self.pixel).astype(np.float32) - self.reference.take(self.pixel)


@dataclass(frozen=True)
class Differences:
    """Masks of what differs from the frame `interval` seconds earlier, or else from the median."""

    threshold: float | str = "auto"
    interval: float | None = 1 / 30
    stabilize: bool = True

    def changes(self, frames: np.ndarray, times: np.ndarray) -> tuple[Iterator[Change], float]:
        """Return each frame's `Change`, and how many pixels the camera moved at most."""
        frames, shifts = stabilize(frames) if self.stabilize else (frames, np.zeros(len(frames)))
        if self.interval is None:
            references = list(zip(repeat(median_picture(frames)), times))
        else:
            indices = np.arange(len(times))
            nearest = np.rint(np.interp(times - self.interval * 1.001, times, indices)).astype(int)
            references = [(frames[t], times[t]) for t in np.minimum(nearest, indices - 1).clip(0)]
        shaken = np.maximum.accumulate(shifts) > 0
        mask = MotionDetector(frames[0], self.threshold).mask
        changes = (
            Change(frames[t], reference, listed(mask(frames[t], reference, shaken[t])), since)
            for t, (reference, since) in enumerate(references)
        )
        return changes, float(shifts.max())


def median_picture(frames: np.ndarray, most: int = 31) -> np.ndarray:
    """Return the per-pixel median, uint8 (H, W), of at most `most` evenly spread frames."""
    chosen = frames[np.linspace(0, len(frames) - 1, min(most, len(frames))).round().astype(int)]
    return np.sort(chosen, axis=0)[len(chosen) // 2]
