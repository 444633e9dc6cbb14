"""How much and how fast the picture changes through a recording, in one pass over it."""

from collections import deque

import cv2
import numpy as np
from scipy import ndimage

from ..motion.camera import Stabilizer
from ..motion.masks import MotionDetector
from ..motion.posture import resample
from ..video.frames import Timed
from .series import Series, sample_times

WORKING_SIDE = 256
SHOT = 4.0  # seconds after which a new frame sets the view and exposure, as both drift
STILL = 1e-3  # share of the picture that may move in that frame
FULL_CONTRAST = 25  # grey levels; more would make an arm seem fastest before a dark shirt
CUT = 3  # grey levels by which most of a picture changes at an edit
AMOUNT_LAG = 0.12  # seconds; long enough for a slow arm to move more than a pixel
SPEED_LAG = 1 / 60  # short enough for a racket to overlap itself
CELLS = 8, 8  # of the coarse picture from which repetitions are learned
_NEIGHBOURS = np.ones((3, 3), np.uint8)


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


class Activity:
    """How much and how fast a picture changes, from one small grey frame after another.

    It is measured about 30 times a second, and only the last `seconds` are kept.
    """

    def __init__(self, fps: float, seconds: float = np.inf) -> None:
        self.seconds, self.time, self._since, self._count = seconds, 0.0, 0.0, 0
        self._lag, self._stride = max(1, round(fps * SPEED_LAG)), max(1, round(fps / 30))
        self._span = 2 * max(1, round(fps * AMOUNT_LAG / 2))
        self._steady = deque[Timed](maxlen=self._span + 1)  # in one view and exposure
        self._camera: Stabilizer
        self._rows = deque[np.ndarray]()  # a time, the amount, the speed and the cells

    def add(self, time: float, frame: np.ndarray) -> None:
        """Measure the next frame."""
        frame, steady = cv2.GaussianBlur(frame, (3, 3), 0.6), self._steady
        if steady:
            steady.append((time, self._camera.step(frame)))
            # A frame in mid-stroke would be a poor guide to the rests, where shake matters most.
            is_stale = time > self._since + SHOT and self._rows[-1][1] < STILL
        if not steady or is_stale or np.isinf(self._camera.shift):
            self._camera, self._detector = Stabilizer(frame), MotionDetector(frame)
            self._since = time
            steady.extend([(time, frame)] * (self._span + 1))
        if self._count % self._stride == 0:
            first, middle, last = (steady[i][1] for i in (0, self._span // 2, -1))
            then, earlier = steady[-1 - self._lag]
            amount = _amount(first, middle, last, self._detector.mask(last, first, shaken=True))
            speed = _speed(earlier, last) / (time - then or 1)
            cells = cv2.resize(last.astype("f4"), CELLS, interpolation=cv2.INTER_AREA)
            self._rows.append(np.r_[(then + time) / 2, amount, speed, cells.ravel()])
            while self._rows[0][0] < self._rows[-1][0] - self.seconds:
                self._rows.popleft()
        self.time, self._count = time, self._count + 1

    def series(self) -> Series:
        """Return the coarse picture, with its `amount` and `speed`."""
        times, amount, speed = (rows := np.array(self._rows))[:, :3].T
        grid = sample_times(times[0], self.time)
        cells = resample(times, rows[:, 3:], grid).reshape(-1, *CELLS).astype(np.float32)
        cuts = np.median(abs(np.diff(cells, axis=0)), axis=(1, 2)) > CUT
        # A cut or a flash shows only while it lies between the frames that are compared.
        glitch = self._span // self._stride + (self._stride > 1)
        amount = ndimage.median_filter(amount, 2 * glitch + 1, mode="nearest")
        amount = np.interp(grid, times - AMOUNT_LAG / 2, amount)
        speed = np.interp(grid, times, ndimage.median_filter(speed, 3, mode="mirror"))
        return Series(cells, cuts, np.ones(len(grid)), times[0], self.time, amount, speed)
