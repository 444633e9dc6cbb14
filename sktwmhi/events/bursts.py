"""A first guess at the repetitions in footage without a person: bursts of motion between rests."""

import itertools
import math

import numpy as np
from scipy import ndimage, signal

from .series import Series, typical

MIN_AMOUNT = 2e-4  # share of the picture; less is noise
MOVING = 0.06  # share of a typical repetition's peak above which the athlete moves
WEAKEST = 0.15  # share of it that a repetition must reach
MIN_PAUSE = 0.3  # seconds
MAX_HOLD = 2.5
MIN_LENGTH = 0.15
MAX_LENGTH = 7.0
RIVAL = 0.7  # share of a burst's top speed at which another peak is as good an event

Span = tuple[float, float]


def _cut_at_lulls(span: Span, excess: np.ndarray, rate: float) -> list[Span]:
    """Cut motion that goes on too long to be one repetition wherever it dips."""
    if span[1] - span[0] <= MAX_LENGTH:
        return [span]
    part = excess[round(span[0] * rate) : round(span[1] * rate)]
    lulls, _ = signal.find_peaks(
        -part, prominence=0.4 * np.percentile(part, 90), distance=max(1, 0.4 * rate)
    )
    return list(itertools.pairwise([span[0], *(span[0] + lulls / rate), span[1]]))


def _is_out_and_back(out: Span, back: Span, pictures: Series) -> bool:
    """Return whether one motion leaves a posture and the next one returns to it."""

    def distance(*times: float) -> float:
        return float(np.diff(pictures.points[pictures.at(times)], axis=0).std())

    away = min(distance(*out), distance(*back))
    furthest = max(distance(out[0], time) for time in np.linspace(*out, 8))
    return away > 0.4 * furthest and distance(out[0], back[1]) < 0.7 * away


def _join_holds(spans: list[Span], pictures: Series) -> list[Span]:
    """Join the halves of a repetition that stops in the middle, as at the top of a lift.

    The rest between two such repetitions also lies between a motion and its undoing. So of
    neighbouring stops only one can be a hold, and the shorter ones are preferred.
    """
    best: list[float] = [0.0, 0.0]  # the best score over the first k spans
    for out, back in itertools.pairwise(spans):
        stop = back[0] - out[1]
        fits = stop < MAX_HOLD and back[1] - out[0] < MAX_LENGTH + MAX_HOLD
        is_hold = fits and _is_out_and_back(out, back, pictures)
        best.append(max(best[-1], best[-2] + (MAX_HOLD - stop if is_hold else -math.inf)))
    joined, count = [], len(spans)
    while count:
        taken = 2 if best[count] > best[count - 1] else 1
        joined.append((spans[count - taken][0], spans[count - 1][1]))
        count -= taken
    return joined[::-1]


def find_bursts(amount: np.ndarray, rate: float, pictures: Series) -> np.ndarray:
    """Return the start and end of each repetition in seconds, as shape (n, 2)."""
    amount = ndimage.gaussian_filter1d(amount, 0.04 * rate)
    floor = float(np.percentile(amount, 10))
    excess = np.maximum(amount - floor, 0)
    peaks = signal.find_peaks(np.pad(excess, 1), distance=max(1, 2 * rate))[0] - 1
    usual = typical(excess[peaks], 0.5)
    # What moves all the time, such as leaves, also varies by a part of its amount.
    moving = max(MOVING * usual, min(floor / 2, usual / 2), MIN_AMOUNT / 2)
    edges = np.flatnonzero(np.diff(np.pad(excess > moving, 1))).reshape(-1, 2)
    spans: list[Span] = []
    for start, end in (edges / rate).tolist():
        if spans and start - spans[-1][1] < MIN_PAUSE:
            start = spans.pop()[0]
        spans.append((start, end))
    spans = [piece for span in spans for piece in _cut_at_lulls(span, excess, rate)]

    def is_repetition(span: Span) -> bool:
        peak = excess[round(span[0] * rate) : round(span[1] * rate)].max()
        camera_is_handled = peak > max(0.25, 6 * usual)
        is_strong = peak > max(WEAKEST * usual, floor, MIN_AMOUNT)
        return span[1] - span[0] >= MIN_LENGTH and is_strong and not camera_is_handled

    kept = list(filter(is_repetition, _join_holds(spans, pictures)))
    return np.minimum(np.reshape(kept, (-1, 2)), (len(amount) - 1) / rate)


def timed(bursts: np.ndarray, speed: np.ndarray, rate: float) -> np.ndarray:
    """Return the rows of a `guess`. Of equally fast moments, all bursts take the same one."""
    smooth = ndimage.gaussian_filter1d(speed, 0.02 * rate)
    smooth, rivals, tops = np.maximum(smooth - np.percentile(smooth, 10), 1e-6), [], []
    for start, end in np.rint(bursts * rate).astype(int):
        part = np.pad(smooth[start : end + 1], 1)
        options = {"distance": max(1, 0.2 * rate), "width": 0, "rel_height": 0.2}
        shape = signal.find_peaks(part, height=RIVAL * part.max(), **options)[1]
        # The middle of a peak's top is steadier than its highest sample.
        middles = (start - 1 + (shape["left_ips"] + shape["right_ips"]) / 2).clip(start, end)
        rivals.append(middles[np.argsort(-shape["peak_heights"])] / rate)
        tops.append(part.max())
    phases = [(own - a) / (b - a + 1e-9) for own, (a, b) in zip(rivals, bursts, strict=True)]
    usual = np.quantile([own[0] for own in phases] or 0, 0.5, method="lower")
    times = [own[abs(phase - usual).argmin()] for own, phase in zip(rivals, phases, strict=True)]
    strengths = 0.75 + 0.25 * np.minimum(np.divide(tops, typical(np.array(tops), 1)), 1)
    return np.c_[bursts[:, 0], times, bursts[:, 1], strengths]
