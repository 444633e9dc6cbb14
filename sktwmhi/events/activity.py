"""How much and how fast the picture changes through a recording, in one pass over it."""

from array import array
from collections import deque
from collections.abc import Collection, Iterable, Iterator

import cv2
import numpy as np
from scipy import ndimage

from .._base.parallel import progress
from ..motion.camera import Stabilizer
from ..motion.masks import MotionDetector
from ..observation import FrameSource
from ..video.frames import Sampling
from .series import Series, picture_series

WORKING_SIDE = 256
SHOT = 4.0  # seconds after which a new frame sets the view and exposure, as both drift
STILL = 1e-3  # share of the picture that may move in that frame
FULL_CONTRAST = 25  # grey levels; more would make an arm seem fastest before a dark shirt
AMOUNT_LAG = 0.12  # seconds; long enough for a slow arm to move more than a pixel
SPEED_LAG = 1 / 60  # short enough for a racket to overlap itself
CELLS = 8, 8  # of the coarse picture from which repetitions are learned
_NEIGHBOURS = np.ones((3, 3), np.uint8)
Recent = deque[tuple[float, np.ndarray]]


def _steady(
    frames: Iterable[tuple[float, np.ndarray]], count: int
) -> Iterator[tuple[Recent, MotionDetector]]:
    """Yield the last `count` frames in one view and exposure, and their detector."""
    filmed: Recent = deque(maxlen=count)
    recent: Recent = deque(maxlen=count)

    def is_stale() -> bool:
        if np.isinf(stabilizer.shift):
            return True
        # A frame in mid-stroke would be a poor guide to the rests, where shake matters most.
        (_, old), (time, new) = recent[0], recent[-1]
        return time > since + SHOT and detector.mask(new, old, shaken=True).mean() < STILL

    stabilizer: Stabilizer
    detector: MotionDetector
    since: float
    for timed in frames:
        filmed.append(timed)
        if len(filmed) == 1 or is_stale():
            (since, first), *pending = filmed
            stabilizer, detector = Stabilizer(first), MotionDetector(first)
            recent.append(filmed[0])
        else:
            pending = [timed]
        recent.extend((time, stabilizer.step(frame)) for time, frame in pending)
        yield recent, detector


def _amount(first: np.ndarray, middle: np.ndarray, last: np.ndarray, moved: np.ndarray) -> float:
    # A cloud or a dissolve changes a pixel steadily; a passing edge does not.
    bend = cv2.absdiff(middle, cv2.addWeighted(first, 0.5, last, 0.5, 0))
    sudden = cv2.dilate(bend, _NEIGHBOURS) > np.maximum(cv2.absdiff(first, last) // 6, 3)
    marked = (moved & sudden).view(np.uint8)
    company = cv2.boxFilter(marked, -1, (3, 3), normalize=False)  # noise marks lone pixels
    return np.count_nonzero(marked & (company >= 3)) / marked.size


def _speed(first: np.ndarray, last: np.ndarray) -> float:
    # Blurred, a thin racket overlaps itself between frames, so the change grows with its speed
    # instead of levelling off; and a ball, or noise, fades to nearly nothing.
    change = cv2.subtract(first, last, dtype=cv2.CV_32F)
    change = np.clip(change, -FULL_CONTRAST, FULL_CONTRAST)
    change = cv2.GaussianBlur(cv2.pyrDown(change), (0, 0), 2.5)
    return float(np.mean(np.square(np.square(np.square(change)))) ** 0.125)  # the largest mover's


def _on_grid(grid: np.ndarray, times: array, values: array, glitch: int) -> np.ndarray:
    """Resample a signal, without what lasts `glitch` samples or fewer, as a cut or a flash does."""
    if not values:
        return np.zeros(len(grid), np.float32)
    even = np.interp(grid, times, values).astype(np.float32)
    return ndimage.median_filter(even, 2 * glitch + 1, mode="mirror")


class Activity:
    """How much and how fast a picture changes, from one small grey frame after another.

    Only the last `seconds` are kept.
    """

    def __init__(self, fps: float, seconds: float = np.inf) -> None:
        self.fps, self.seconds, self.count, self.time = fps, seconds, 0, 0.0
        self.half_lag = max(1, round(fps * AMOUNT_LAG / 2))
        self.speed_lag, self.stride = max(1, round(fps * SPEED_LAG)), max(1, round(fps / 30))
        self.amounts, self.speeds, self.cells = ((array("d"), array("f")) for _ in range(3))
        self._next: list[tuple[float, np.ndarray]] = []
        self._steadied = _steady(iter(self._next.pop, None), 2 * self.half_lag + 1)

    def _keep(self, signal: tuple[array, array], time: float, values: Collection[float]) -> None:
        signal[0].append(time)
        signal[1].extend(values)
        while signal[0][0] < time - self.seconds:
            del signal[0][0], signal[1][: len(values)]

    def add(self, time: float, frame: np.ndarray) -> None:
        """Measure the next frame."""
        self._next.append((time, cv2.GaussianBlur(frame, (3, 3), 0.6)))
        (recent, detector), index = next(self._steadied), self.count
        self.count, (self.time, frame) = index + 1, recent[-1]
        if index % self.stride == 0:
            cells = cv2.resize(frame.astype("f4"), CELLS, interpolation=cv2.INTER_AREA)
            self._keep(self.cells, time, cells.ravel())
        if index >= self.speed_lag:
            earlier, picture = recent[-1 - self.speed_lag]
            speed = _speed(picture, frame) / (time - earlier)
            self._keep(self.speeds, (earlier + time) / 2, [speed])
        if index >= 2 * self.half_lag and index % self.stride == 0:
            first, (then, middle) = recent[0][1], recent[self.half_lag]
            moved = detector.mask(frame, first, shaken=True)
            self._keep(self.amounts, then, [_amount(first, middle, frame, moved)])

    def signals(self, start: float = 0) -> tuple[np.ndarray, np.ndarray, Series]:
        """Return two signals with a sample for each frame, and the series of a coarse picture.

        All are timed from `start`. The first signal is the share of the picture that moves, which
        tells motion from rest. The second grows with how fast it moves, which tells when a stroke
        peaks.
        """
        grid = start + np.arange(round((self.time - start) * self.fps) + 1) / self.fps
        lag, (times, speeds) = self.speed_lag, self.speeds
        if lag % 2:  # such speeds fall between frames, where resampling would smear a cut
            speeds = array("f", ndimage.median_filter(np.array(speeds), 2 * lag + 1))
        cells = np.array(self.cells[1]).reshape(-1, *CELLS)
        return (
            _on_grid(grid, *self.amounts, 2 * self.half_lag + self.stride - 1),
            _on_grid(grid, times, speeds, 0 if lag % 2 else lag),
            picture_series(np.array(self.cells[0]) - start, cells, self.time - start),
        )


def measure_activity(source: FrameSource) -> tuple[np.ndarray, np.ndarray, Series]:
    """Return the `Activity.signals` of a whole recording, holding a few small frames at a time."""
    activity, n_frames = Activity(source.info.fps), round(source.info.duration * source.info.fps)
    for timed in progress(source.stream(Sampling(max_side=WORKING_SIDE)), "Watching", n_frames):
        activity.add(*timed)
    return activity.signals()
