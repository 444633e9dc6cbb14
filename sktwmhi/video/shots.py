"""Shot boundaries: stray frames and fades at a video's ends, and cuts within it.

They are found in thumbnails of the whole stored picture, so that every reader of a window agrees,
whatever size, colour or crop it asks for. A cut is a change of much of the picture that neither
the camera's motion nor its exposure explains, and a fade is a ramp in the picture's contrast.

References
----------
R. Lienhart, "Comparison of automatic shot boundary detection algorithms", Proc. SPIE 3656, 1999.
"""

from collections.abc import Sequence

import cv2
import numpy as np

END = 2.0  # seconds at each end of a video in which blank frames and fades are looked for
STRAY = 0.5  # seconds of another shot that are left out, if that is under a fifth of the video
CHANGED = 0.2  # share of the picture that changes at a cut, at least
SUDDEN = 3  # and how many times more than in the `CONTEXT` seconds beside it
CONTEXT = 0.3
_SIDE, _SHIFT = 32, 4  # a thumbnail's pixels, and those by which the camera may jolt


def thumbnail(picture: np.ndarray) -> np.ndarray:
    """Return a picture at 32 by 32 pixels, at the same small cost whatever its size."""
    sampled = cv2.resize(picture, (4 * _SIDE,) * 2, interpolation=cv2.INTER_NEAREST)
    small = cv2.resize(sampled, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(small, (3, 3), 0)  # or the slightest shake would change fine texture


def is_blank(picture: np.ndarray) -> bool:
    """Tell whether a thumbnail is of one colour, but for noise or a small watermark."""
    return bool(picture.std() < 6 and np.median(abs(picture - np.median(picture))) <= 1)


def _differs(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the share of pixels that differ, for two pictures or two stacks of them."""
    level = min(max(0.12 * max(a.max(), b.max()), 4), 14)  # less in the dark
    differs = np.maximum(a, b) - np.minimum(a, b) > int(level)  # a float would convert each pixel
    return differs.sum(axis=(-2, -1), dtype=np.uint16) / (a.shape[-2] * a.shape[-1])


def _unexplained(a: np.ndarray, b: np.ndarray) -> float:
    """Return the share of pixels that still differ after the best shift and change of tone."""
    middle = a[_SHIFT:-_SHIFT, _SHIFT:-_SHIFT]
    match = cv2.matchTemplate(b, middle, cv2.TM_CCOEFF_NORMED)
    peak = cv2.minMaxLoc(cv2.resize(match, None, fx=5, fy=5, interpolation=cv2.INTER_CUBIC))[3]
    shifted = cv2.getRectSubPix(b, middle.shape, (np.array(peak) - 2) / 5 + (len(middle) - 1) / 2)
    shares = [float(_differs(a, b))]
    for pair in ((a, b), (middle, shifted)):
        # Shuffled, or equal pixels would rank from top to bottom, and a blank match any sky.
        flat = np.reshape(pair, (2, -1))[:, np.arange(pair[0].size) * 181 % pair[0].size]
        # Each picture gets the other's histogram. One way alone would match anything to a blank.
        toned = np.take_along_axis(np.sort(flat)[::-1], flat.argsort(kind="stable").argsort(), 1)
        shares.append(float(_differs(toned[:, None], flat[::-1, None]).max()))
    return min(shares)


def _changes(thumbnails: np.ndarray, count: int | None = None) -> np.ndarray:
    """Return the share, shape (T - 1,), that changes after each frame, where it may be a cut.

    With `count`, it is for that many frames only.
    """
    shares = _differs(thumbnails[:-1], thumbnails[1:])[:count]
    if shares.max() > CHANGED:
        for t in np.flatnonzero(shares > CHANGED / SUDDEN):
            shares[t] = _unexplained(thumbnails[t], thumbnails[t + 1])
    return shares


def _stands_out(share: float, others: np.ndarray) -> bool:
    return len(others) > 0 and bool(share > SUDDEN * others.max())


def _n_faded(times: np.ndarray, thumbnails: np.ndarray) -> int:
    """Return how many frames at the start are blank or fade in."""
    contrast = np.array([cv2.meanStdDev(picture)[1].item() for picture in thumbnails])
    if contrast[0] >= 0.4 * contrast.max():  # as in most clips, which so cost little
        return 0
    full = np.percentile(contrast, 90)
    if contrast[0] >= 0.4 * full:
        return 0
    visible = int(np.argmax(contrast >= 0.4 * full))
    least = max(0.015 * full, (contrast[visible] - contrast[visible - 1]) / 5)
    rising = np.interp(times + 0.07, times, contrast) - contrast > least
    end = visible + int(np.argmin(rising[visible:]))
    is_step = np.diff(contrast[: end + 1]).max() > 0.8 * (contrast[end] - contrast[0])
    first, dim, whole = thumbnails[[0, visible, end]]
    # An athlete who enters an empty picture adds contrast too, but no change of tone does that.
    is_tonal = _unexplained(dim, whole) <= _differs(dim, whole) / 2
    is_exposure = is_step and not is_blank(first)
    return end if _differs(first, whole) > CHANGED and is_tonal and not is_exposure else 0


def n_left_out(times: np.ndarray, thumbnails: Sequence[np.ndarray], duration: float) -> int:
    """Return how many frames at one end of a window are stray, blank or faded.

    `times`, of shape (T,), are seconds from that end of a video that lasts `duration`, and rise.
    """
    times = times[times < END]
    if len(times) < 3:
        return 0
    pictures = np.array(thumbnails[: len(times)])
    starts = times[1 : max(2, np.searchsorted(times, STRAY + CONTEXT + 0.01))]
    shares = _changes(pictures, len(starts))
    strays = [
        int(t) + 1
        for t in np.flatnonzero((shares > CHANGED) & (starts <= min(STRAY, duration / 5) + 1e-3))
        if _stands_out(shares[t], shares[(starts > starts[t]) & (starts <= starts[t] + CONTEXT)])
    ]
    return max([_n_faded(times, pictures), *strays])


def first_cut(times: np.ndarray, thumbnails: Sequence[np.ndarray]) -> float | None:
    """Return the time of the first frame of a second shot, if there is one."""
    shares, starts = _changes(np.array(thumbnails)), times[1:]
    for t in np.flatnonzero(shares > CHANGED):
        near = slice(*np.searchsorted(starts, starts[t] + [-CONTEXT, CONTEXT]))
        # A blended or an inserted frame makes two changes in a row.
        apart = starts[near] - starts[t]
        if all(_stands_out(shares[t], shares[near][side * apart > 0.05]) for side in (-1, 1)):
            return float(starts[t])
    return None
