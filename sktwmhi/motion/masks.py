"""The masks D(x, y, t): where each frame differs from an earlier one, or from the background."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple, Self

import cv2
import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils import Tags

from .._base.checks import check_choice, check_number
from .._base.errors import InputError
from .._base.parallel import map_clips
from ..video import Clip, Frames, check_clips, read_shot
from ..video.estimator import ClipEstimator
from .camera import BURNT, DARK, sample, stabilize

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


def _noise_level(difference: np.ndarray, reference: np.ndarray) -> float:
    """Return the difference that noise alone hardly ever exceeds."""
    # A low quantile, because the athlete may fill much of the picture.
    values, levels = sample(difference), sample(reference)
    if (unclipped := (levels > DARK) & (levels < BURNT)).mean() > 0.3:  # white hides its noise
        values = values[unclipped]
    rank = len(values) * 2 // 5
    return NOISE_MULTIPLE * float(np.partition(values, rank)[rank]) / 0.524


class MotionDetector:
    """Marks where two frames differ, in a shot that opens with `first`, of shape (H, W)."""

    def __init__(self, first: np.ndarray, threshold: float | str = "auto") -> None:
        self.first, self.threshold = first, threshold
        self._least = np.clip(DIM * np.ptp(first), MIN_THRESHOLD, AUTO_THRESHOLD)

    @cached_property
    def _scenery(self) -> np.ndarray:
        return cv2.dilate(_edges(self.first), np.ones((5, 5), np.uint8))

    def mask(self, frame: np.ndarray, reference: np.ndarray, shaken: bool) -> np.ndarray:
        """Return the pixels that differ. `shaken` says that the camera's motion was undone."""
        difference, least = cv2.absdiff(frame, reference), self._least
        if shaken:  # no alignment is exact, and what is left shows at sharp edges
            edges = cv2.min(_edges(reference), self._scenery)
            slack = cv2.convertScaleAbs(edges, None, EDGE_SLACK, 6)
            clear = cv2.bitwise_and(difference, cv2.compare(difference, slack, cv2.CMP_GT))
        else:
            clear = difference
        if self.threshold != "auto":
            return _above(clear, float(self.threshold))
        noise = _noise_level(difference, reference)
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
    mask: np.ndarray  #: bool (H, W)
    since: float  #: the time of the reference, in seconds


class Masker(TransformerMixin, ClipEstimator):
    """What all kinds of mask share. They learn nothing, so `fit` only checks parameters."""

    threshold: float | str
    stabilize: bool
    _follows_body = False
    _is_for_tells = False

    def _pictures(self, clip: Clip, video: Frames) -> Frames:
        """Return the pictures in which the masks are found, given the clip as filmed."""
        return video

    def _references(
        self, frames: np.ndarray, times: np.ndarray
    ) -> Iterator[tuple[np.ndarray, float]]:
        raise NotImplementedError

    def _whole(self) -> "Masker":
        """Return the masker that finds the motion, of which this one may keep only a part."""
        return self

    def _kept(self, cells: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """Return those of the athlete's cells (T, h, w) that the masker keeps."""
        return cells

    def _check(self) -> None:
        if self.threshold != "auto":
            check_number(self.threshold, 'threshold, unless "auto",', at_least=0, at_most=254)
        check_choice(self.stabilize, "stabilize", (True, False))

    def _changes(self, frames: np.ndarray, times: np.ndarray) -> tuple[Iterator[Change], float]:
        """Return each frame's `Change`, and how many pixels the camera moved at most."""
        shifts = np.zeros(len(frames))
        if self.stabilize:
            frames, shifts = stabilize(frames)
        shaken = np.maximum.accumulate(shifts) > 0
        detector = MotionDetector(frames[0], self.threshold)
        changes = (
            Change(frames[t], reference, detector.mask(frames[t], reference, shaken[t]), since)
            for t, (reference, since) in enumerate(self._references(frames, times))
        )
        return changes, float(shifts.max())

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Check the parameters, and return the masker."""
        self._check()
        return self

    def transform(self, X: Any) -> list[np.ndarray]:
        """Return a list with the masks, bool of shape (T, H, W), of each of a sequence of clips."""

        def masks(clip: Clip) -> np.ndarray:
            video = self._pictures(clip, read_shot(clip))
            result = np.empty(video.frames.shape, bool)
            for t, change in enumerate(self._changes(video.frames, video.times)[0]):
                result[t] = change.mask
            return result

        self._check()
        return map_clips(masks, check_clips(X), None, "Finding motion")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


class FrameDifference(Masker):
    """D(x, y, t) as motion: the pixels that differ from a slightly earlier frame.

    The first frame has nothing before it, so its mask is empty.

    Parameters
    ----------
    threshold : float or "auto", default="auto"
        A pixel moves if it changes by more grey levels than this. ``"auto"`` is 14, or down to 6
        in a dim picture, and averages the noise out of a noisy one.
    interval : float, default=1/30
        Seconds between the frames compared. A fixed time gives the same masks at any frame rate.
        0 compares neighbouring frames.
    stabilize : bool, default=True
        First undo camera shake, exposure steps and flicker.

    References
    ----------
    A. F. Bobick and J. W. Davis, "The recognition of human movement using temporal templates",
    IEEE TPAMI 23(3), 2001. The camera's motion is found by the inverse compositional method of
    S. Baker and I. Matthews, "Lucas-Kanade 20 years on: a unifying framework", IJCV 56(3), 2004.

    Examples
    --------
    >>> from sktwmhi import FrameDifference, make_swings
    >>> FrameDifference().transform(make_swings(2, random_state=0).clips)[0].shape
    (41, 128, 128)
    """

    def __init__(
        self, threshold: float | str = "auto", interval: float = 1 / 30, stabilize: bool = True
    ) -> None:
        self.threshold = threshold
        self.interval = interval
        self.stabilize = stabilize

    def _check(self) -> None:
        super()._check()
        check_number(self.interval, "interval", at_least=0)

    def _references(
        self, frames: np.ndarray, times: np.ndarray
    ) -> Iterator[tuple[np.ndarray, float]]:
        indices = np.arange(len(times))
        nearest = np.rint(np.interp(times - self.interval * 1.001, times, indices)).astype(int)
        return ((frames[t], times[t]) for t in np.minimum(nearest, indices - 1).clip(0))


class BackgroundSubtraction(Masker):
    """D(x, y, t) as presence: the pixels that differ from the clip's median picture.

    A part of the body that rests for over half of the clip becomes background.

    Parameters
    ----------
    threshold : float or "auto", default="auto"
        A pixel is present if it differs by more grey levels than this. ``"auto"`` is 14, or down
        to 6 in a dim picture, and averages the noise out of a noisy one.
    stabilize : bool, default=True
        First undo camera shake, exposure steps and flicker.

    Examples
    --------
    >>> from sktwmhi import MHI, BackgroundSubtraction, make_swings
    >>> MHI(mask=BackgroundSubtraction()).fit_transform(make_swings(2, random_state=0).clips).shape
    (2, 96, 96)
    """

    def __init__(self, threshold: float | str = "auto", stabilize: bool = True) -> None:
        self.threshold = threshold
        self.stabilize = stabilize

    def _references(
        self, frames: np.ndarray, times: np.ndarray
    ) -> Iterator[tuple[np.ndarray, float]]:
        background = median_picture(frames)
        return ((background, time) for time in times)


def median_picture(frames: np.ndarray, most: int = 31) -> np.ndarray:
    """Return the per-pixel median, uint8 (H, W), of at most `most` evenly spread frames."""
    chosen = frames[np.linspace(0, len(frames) - 1, min(most, len(frames))).round().astype(int)]
    return np.sort(chosen, axis=0)[len(chosen) // 2]


def check_mask(mask: Any) -> Masker:
    """Return an estimator's `mask` parameter as a checked masker."""
    if mask is None:
        return FrameDifference()
    if not isinstance(mask, Masker):
        raise InputError(
            "mask must be a FrameDifference, a BackgroundSubtraction, a BodyMask or None, "
            f"got {mask!r}."
        )
    return mask.fit()
