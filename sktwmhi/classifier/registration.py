"""Registering the moments of clips in which the athlete stands in different places.

No label is used, and a moment is placed by its own and earlier motion only. So a late difference
between the classes can't show up at an early moment as a difference of place.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from scipy import fft

from ..features.moments import CANVAS, CHANNELS, STEPS, Moments
from ..motion.crop import find_box

COARSE = 2  # canvas pixels to a pixel of the pictures that are matched
SIDE = CANVAS // COARSE
MEMORY = 0.8  # what is left of earlier motion after each moment
BINS = 16  # across the athlete
SMALLEST_BIN = 1.5  # canvas pixels
BLUR = 0.5  # bins


class Registration(NamedTuple):
    """How the clips are lined up and sampled at one moment."""

    reference: np.ndarray  #: (64, 64) the athlete's usual motion so far, which clips are matched to
    grid: np.ndarray  #: left, top, bin size, columns and rows of the picture cut from the canvas


def _trails(clips: Sequence[Moments]) -> Iterator[np.ndarray]:
    """Yield, for each moment, where each clip has moved lately, shape (n, 64, 64)."""
    trails = np.zeros((len(clips), SIDE, SIDE), np.float32)
    for moment in range(len(STEPS)):
        trails = trails * np.float32(MEMORY)
        for trail, clip in zip(trails, clips, strict=True):
            (x, y), activity = clip.corner // COARSE, clip.activity[moment]
            place = trail[y : y + activity.shape[0], x : x + activity.shape[1]]
            np.maximum(place, activity, out=place)
        yield trails


def _match(spectra: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Return how far (x, y), in canvas pixels, each trail lies from the reference."""
    offsets = fft.fftfreq(SIDE, 1 / SIDE).astype(np.float32)
    overlap = fft.irfft2(spectra * fft.rfft2(reference).conj())
    # Of two places that fit about as well, the nearer one wins.
    nearness = 1 - (offsets**2 + offsets[:, None] ** 2) * (0.5 / SIDE**2)
    row, column = np.divmod((overlap * nearness).reshape(len(overlap), -1).argmax(axis=1), SIDE)
    clips, shifts = np.arange(len(overlap)), []
    for peak, (down, right) in ((column, (0, 1)), (row, (1, 0))):
        before, top, after = (
            overlap[clips, (row + i * down) % SIDE, (column + i * right) % SIDE] for i in (-1, 0, 1)
        )
        fraction = (after - before) / (2 * np.maximum(2 * top - before - after, 1e-6))
        shifts.append(offsets[peak] + fraction.clip(-0.5, 0.5))
    return COARSE * np.stack(shifts, axis=1)


def _mean(spectra: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """Return the mean of the trails once each is moved back by its shift."""
    x, y = shifts.T[..., None] * (2j * np.pi / COARSE)
    rows, columns = (
        np.exp(a).astype(np.complex64) for a in (y * fft.fftfreq(SIDE), x * fft.rfftfreq(SIDE))
    )
    return fft.irfft2((spectra * rows[:, :, None] * columns[:, None]).mean(axis=0))


def _registration(mean: np.ndarray) -> Registration:
    usual = mean * (mean > max(0.15 * mean.max(), 1))
    left, top, width, height = find_box(usual)
    size = max(width, height)
    athlete = np.zeros_like(mean)
    x, y = np.ogrid[:SIDE, :SIDE][::-1]
    near = (abs(x - left - width / 2) < 0.65 * size) & (abs(y - top - height / 2) < 0.65 * size)
    athlete[near] = mean[near]
    # The picture takes in all that usually moves, since a tell may lie outside the main motion.
    step = max(COARSE * size / BINS, SMALLEST_BIN)
    left, top, width, height = cv2.boundingRect((mean > max(0.04 * mean.max(), 1)).view(np.uint8))
    columns, rows = (max(BINS // 2, int(COARSE * side / step) + 3) for side in (width, height))
    centre = COARSE * np.array([left + width / 2, top + height / 2])
    return Registration(
        athlete, np.r_[centre - step * np.array([columns, rows]) / 2, step, columns, rows]
    )


def register(clips: Sequence[Moments]) -> Iterator[tuple[Registration, np.ndarray]]:
    """Yield each moment's registration, and the shift (n, 2) of each clip."""
    shifts = np.zeros((len(clips), 2), np.float32)
    for trails in _trails(clips):
        spectra = fft.rfft2(trails)
        found = _registration(_mean(spectra, shifts - np.median(shifts, axis=0)))
        shifts = _match(spectra, found.reference)
        yield found, shifts


def find_shifts(clips: Sequence[Moments], references: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the shift (n, 2) of each clip at each moment."""
    for trails, reference in zip(_trails(clips), references, strict=True):
        yield _match(fft.rfft2(trails), reference)


def pictures(
    clips: Sequence[Moments], moment: int, grid: np.ndarray, shifts: np.ndarray
) -> np.ndarray:
    """Return one moment of each clip, lined up and blurred, shape (n, rows, columns, 4)."""
    left, top, step, columns, rows = grid
    result = np.empty((len(clips), int(rows), int(columns), CHANNELS), np.uint8)
    shrink = 2 if step >= 3 else 1
    for picture, clip, shift in zip(result, clips, shifts, strict=True):
        maps = cv2.copyMakeBorder(clip.maps[moment], 8, 8, 8, 8, cv2.BORDER_CONSTANT)
        maps = cv2.pyrDown(maps) if shrink == 2 else maps
        sigma = np.sqrt((BLUR * step) ** 2 - (shrink - 1)) / shrink
        x, y = ((left, top) + shift + step / 2 - 0.5 - clip.corner + 8) / shrink
        to_maps = np.array([[step / shrink, 0, x], [0, step / shrink, y]])
        maps, flags = cv2.GaussianBlur(maps, (0, 0), sigma), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        cv2.warpAffine(maps, to_maps, picture.shape[1::-1], picture, flags)
    return result
