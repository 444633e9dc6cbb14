"""A first guess at the repetitions in footage without a person: bursts of motion between rests."""

import itertools
import math

import numpy as np
from scipy import signal

from .series import RATE, Series, smooth, typical

MIN_AMOUNT = 2e-4  # share of the picture; less is noise
MOVING = 0.06  # share of a typical repetition's peak above which the athlete moves
WEAKEST = 0.15  # share of it that a repetition must reach
MIN_PAUSE, MAX_HOLD = 0.3, 2.5  # seconds between two repetitions, and of a stop within one
MIN_LENGTH, MAX_LENGTH = 0.15, 7.0  # seconds of one
RIVAL = 0.7  # share of a burst's top speed at which another peak is as good an event

Span = tuple[int, int]  # of samples


def _cut_at_lulls(start: int, end: int, excess: np.ndarray) -> list[Span]:
    """Cut motion that goes on too long to be one repetition wherever it dips."""
    if len(part := excess[start:end]) <= MAX_LENGTH * RATE:
        return [(start, end)]
    lulls, _ = signal.find_peaks(-part, prominence=0.4 * np.percentile(part, 90), distance=RATE / 2)
    return list(itertools.pairwise([start, *(start + lulls), end]))


def _is_hold(out: Span, back: Span, pictures: np.ndarray) -> bool:
    """Return whether one motion leaves a posture, and the next one soon returns to it."""
    if back[0] - out[1] > MAX_HOLD * RATE:
        return False
    away = np.std(pictures[out[0] : back[1] + 1] - pictures[out[0]], axis=(1, 2))
    return bool(away[out[1] - out[0]] > max(0.4 * away.max(), away[-1] / 0.7))


def _join_holds(spans: list[Span], pictures: np.ndarray) -> list[Span]:
    """Join the halves of a repetition that stops in the middle, as at the top of a lift.

    The rest between two such repetitions also lies between a motion and its undoing. So of
    neighbouring stops only one can be a hold, and the shorter ones are preferred.
    """
    best = [(0.0, []), (0.0, spans[:1])]  # the score and the repetitions of all spans so far
    for out, back in itertools.pairwise(spans):
        gain = MAX_HOLD * RATE - back[0] + out[1] if _is_hold(out, back, pictures) else -math.inf
        joined = best[0][0] + gain, [*best[0][1], (out[0], back[1])]
        best = [best[1], max(joined, (best[1][0], [*best[1][1], back]))]
    return best[1][1]


def _bursts(series: Series) -> list[Span]:
    floor = np.percentile(amount := smooth(series.amount, 0.04), 10)
    excess = np.maximum(amount - floor, 0)
    usual = typical(excess[signal.find_peaks(np.pad(excess, 1), distance=2 * RATE)[0] - 1], 0.5)
    # What moves all the time, such as leaves, also varies by a part of its amount.
    moving = np.flatnonzero(excess > max(MOVING * usual, min(floor, usual) / 2, MIN_AMOUNT / 2))
    runs = np.split(moving, np.flatnonzero(np.diff(moving) > MIN_PAUSE * RATE) + 1)
    spans = [span for run in runs if len(run) for span in _cut_at_lulls(run[0], run[-1], excess)]
    # Far more motion than usual is a camera being handled.
    least, most = max(WEAKEST * usual, floor, MIN_AMOUNT), max(0.25, 6 * usual)
    spans = [(a, b) for a, b in _join_holds(spans, series.points) if b - a >= MIN_LENGTH * RATE]
    return [(a, b) for a, b in spans if least < excess[a:b].max() < most]


def find_bursts(series: Series, single: bool) -> np.ndarray:
    """Return the rows of a `guess` in samples. Of equally fast moments, all take the same one."""
    spans = np.reshape(_bursts(series) or [(0, len(series.seen) - 1)] * single, (-1, 2)).astype(int)
    speed, rivals = np.maximum(series.speed - np.percentile(series.speed, 10), 1e-6), []
    tops = np.array([speed[start : end + 1].max() for start, end in spans])
    for (start, end), top in zip(spans, tops, strict=True):
        options = {"height": RIVAL * top, "distance": 0.2 * RATE, "width": 0, "rel_height": 0.2}
        shape = signal.find_peaks(np.pad(speed[start : end + 1], 1), **options)[1]
        # The middle of a peak's top is steadier than its highest sample.
        middles = (shape["left_ips"] + shape["right_ips"]) / 2 - 1
        rivals.append(middles[np.argsort(-shape["peak_heights"])].clip(0) / (end - start))
    usual = np.quantile([phases[0] for phases in rivals] or 0, 0.5, method="lower")
    phases = [own[abs(own - usual).argmin()] for own in rivals]
    strengths = 0.75 + 0.25 * np.minimum(tops / typical(tops, 1), 1)
    return np.c_[spans[:, 0], spans[:, 0] + phases * np.diff(spans)[:, 0], spans[:, 1], strengths]
