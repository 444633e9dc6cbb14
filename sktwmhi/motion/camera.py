"""Undoing what the camera did to the frames: shake, exposure steps and flicker.

Each frame is corrected from itself and earlier frames alone, so nothing later reaches it.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from .alignment import CameraTracker

DARK, BURNT = 16, 240  # grey levels outside these say nothing about the exposure
BANDED = 0.15  # of the gains' interquartile range; rows that spread less hold no bands
_LEVELS = np.array([level if DARK < level < BURNT else np.nan for level in range(256)], np.float32)


def sample(frame: np.ndarray) -> np.ndarray:
    """Return a grid of about a thousand evenly spread pixels of a frame."""
    step = max(1, round((frame.size / 1000) ** 0.5)) | 1
    return frame[step // 2 :: step, step // 2 :: step].copy() if min(frame.shape) > step else frame


def levels(pixels: np.ndarray) -> np.ndarray:
    """Return pixels as float32, with NaN where they are too dark or too bright to measure."""
    return cv2.LUT(pixels, _LEVELS)


class _Sampled:
    """A frame, and the few pixels by which its exposure is judged."""

    def __init__(self, frame: np.ndarray) -> None:
        self.frame, self.pixels = frame, sample(frame)
        self.levels = levels(self.pixels)

    def distance(self, other: "_Sampled") -> float:
        return cv2.norm(self.pixels, other.pixels, cv2.NORM_L1) / self.pixels.size


def _quartiles(values: np.ndarray) -> np.ndarray:
    """Return the three quartiles along the last axis, as the first axis."""
    n = values.shape[-1]
    return np.sort(values).take((n // 4, n // 2, 3 * n // 4), -1).T


def _even_rows(ratios: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the rows that changed as a whole, and the ratio and the scatter of each."""
    n = np.isfinite(ratios).sum(axis=1)
    low, middle, high = np.sort(ratios)[np.arange(len(n)), n * [[1], [2], [3]] // 4]
    even = np.flatnonzero((n >= 4) & (high - low < 0.08))
    return even, middle[even], (high - low)[even]


def _band_gains(first: np.ndarray, frame: np.ndarray, ratios: np.ndarray) -> np.ndarray | None:
    """Return each row's gain, shape (H, 1), if a rolling shutter has turned flicker into bands."""
    rows, gains, scatter = _even_rows(ratios)
    if len(rows) < max(0.7 * len(ratios), 4):
        return None
    low, _, high = _quartiles(gains)
    if high - low < max(0.03, _quartiles(scatter)[1]):
        return None
    columns = np.s_[:, :: max(1, first.shape[1] // 40)]
    rows, gains, _ = _even_rows(levels(first[columns]) / levels(frame[columns]))
    if not len(rows):
        return None
    return np.interp(np.arange(len(first)), rows, gains).astype(np.float32)[:, None]


def _line(reference: np.ndarray, values: np.ndarray, gain: float) -> tuple[float, float]:
    """Return a gain and an offset, if they match the values far better than `gain` alone."""
    order = np.argsort(reference + gain * values)
    ends = np.array([order[: len(order) // 4], order[-(len(order) // 4) :]])
    (dark, bright), (dim, lit) = _quartiles(values[ends])[1], _quartiles(reference[ends])[1]
    if bright - dark > 10 and lit - dim > 10:
        slope = (lit - dim) / (bright - dark)
        offset = _quartiles(reference - slope * values)[1]
        errors = np.abs([reference - slope * values - offset, reference - gain * values])
        with_offset, without = _quartiles(errors)[2]
        if with_offset + 1 < 0.7 * without:
            return float(slope), float(offset)
    return gain, 0


def _relightings(first: _Sampled, now: _Sampled) -> Iterator[np.ndarray]:
    """Yield the ways to give a frame the first one's exposure, the simplest first."""
    frame, ratios = now.frame, first.levels / now.levels
    gains = ratios[measurable := np.isfinite(ratios)]
    if len(gains) < max(0.3 * ratios.size, 16):  # only the athlete is lit
        return
    low, gain, high = _quartiles(gains).tolist()
    if abs(gain - 1) > max(0.01, (high - low) / 4):
        yield cv2.convertScaleAbs(frame, alpha=gain)
        gain, offset = _line(1.0 * first.pixels[measurable], 1.0 * now.pixels[measurable], gain)
        if offset:
            yield cv2.addWeighted(frame, gain, frame, 0, offset)
    if high - low <= 0.03:
        return
    # Noise scatters the ratios too, but unlike a band it averages out along a row.
    usual = np.fmax(np.fmin(ratios, high), low)
    least = BANDED * (high - low) * len(gains) / ratios.size  # dark bars dilute every row
    for axis, turn in ((1, np.asarray), (0, np.transpose)):  # as filmed, or held upright
        if cv2.meanStdDev(cv2.reduce(usual, axis, cv2.REDUCE_AVG))[1].item() > least:
            bands = _band_gains(turn(first.frame), turn(frame), turn(ratios))
            if bands is not None:
                yield cv2.convertScaleAbs(frame * turn(bands))
                return


def _relit(first: _Sampled, previous: _Sampled, now: _Sampled) -> _Sampled:
    """Return a frame with the first one's exposure: the same object, if it needs no change."""
    ways, distance = [(way, 0.0) for way in _relightings(first, now)], now.distance(previous)
    if distance > 3:
        # Where the light has drifted unevenly since the first frame, the last is a better guide.
        ways += [(way, 0.5) for way in _relightings(previous, now)]
    scores = [(one := _Sampled(way), one.distance(previous) + cost) for way, cost in ways]
    # To start correcting what has changed slowly would itself be a step.
    return min([*scores, (now, distance + 2)], key=lambda scored: scored[1])[0]


class Stabilizer:
    """Gives frames of shape (H, W) the view and exposure of the `first`, one after another.

    `shift` is the pixels that the camera has moved: infinite once the scene is lost.
    """

    def __init__(self, first: np.ndarray) -> None:
        self._first = self._previous = _Sampled(first)
        self.shift = 0.0
        self._tracker = CameraTracker(first)

    def step(self, filmed: np.ndarray) -> np.ndarray:
        """Return the next frame corrected: the same object, if it needs no change."""
        tracker, size, previous = self._tracker, filmed.shape[::-1], self._previous.frame
        shift, view = tracker.follow(filmed), filmed
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        if shift:
            # What has left the view keeps its last value, so it doesn't count as motion.
            view = previous.copy()
            cv2.warpAffine(filmed, tracker.pose, size, view, flags, cv2.BORDER_TRANSPARENT)
        self._previous = _relit(self._first, self._previous, _Sampled(view))
        if (frame := self._previous.frame) is not view:
            if shift:
                unseen = cv2.warpAffine(0 * view, tracker.pose, size, None, flags, borderValue=255)
                cv2.copyTo(previous, unseen, frame)
            if view.max() >= BURNT:  # their true level is unknown, but no lower than this
                cv2.copyTo(cv2.max(frame, previous), (view >= BURNT).view(np.uint8), frame)
            self._previous = _Sampled(frame)
        self.shift = np.inf if tracker.is_lost else shift
        return frame


def stabilize(frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give every frame of shape (T, H, W) the first one's view and exposure.

    Also return the pixels, shape (T,), that the camera had moved: infinite once the scene is lost.
    """
    stabilizer, result, shifts = Stabilizer(frames[0]), frames, np.zeros(len(frames), np.float32)
    for t, filmed in enumerate(frames[1:], 1):
        if (frame := stabilizer.step(filmed)) is not filmed:
            result = frames.copy() if result is frames else result
            result[t] = frame
        shifts[t] = stabilizer.shift
    return result, shifts
