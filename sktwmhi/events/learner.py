"""What a repetition looks like, learned from a few examples of its event.

A kernel ridge regression maps the motion within `REACH` seconds of a moment to a bump at each
example. The events that it finds then teach it in turn, and each is scored by a fit that left it
out, so that none can confirm itself.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg, signal
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils import gen_batches

from .._base.parallel import one_blas_thread
from .series import RATE, Series, smooth, typical, usual

REACH, N_LAGS = 1.2, 11  # seconds on either side of a moment that describe it, and samples in them
N_CENTRES = 200  # moments with which each other one is compared
GAMMA, PENALTY = 0.3, 5  # of the kernel, for motion of unit variance, and of the ridge
WIDTH = 0.15  # seconds; a bump's standard deviation, unless the repetitions are fast
NEAR = 4  # such widths around an example in which there is no other event
UNKNOWN, FOUND = 50, 300  # the weight in all of the other samples, before and after a search
DROPPED = 3  # the weight of a counter-example, where an example has 1
ROUNDS, FOLDS = 2, 5
GUESSED = 0.3  # the share of the score that a guess keeps beside one example, or many guesses
LEAST = 0.28  # the score that an event must reach, where an example has 1
GAP, LONGEST_GAP = 0.9, 1.6  # events are rare within this share of their interval, and seconds
FASTEST = 0.35  # seconds; the shortest interval that the samples can show
_APART = 1e6  # seconds between the recordings on their joint clock


@dataclass(eq=False)
class Lesson:
    """One athlete's series, and what is known of its events, in seconds."""

    series: Series
    guesses: np.ndarray = field(default_factory=lambda: np.empty((0, 4)))  #: as `guess` gives them
    examples: Sequence[float] = ()
    dropped: Sequence[float] = ()
    single: bool = False  #: whether it holds exactly one event


def _features(lessons: Sequence[Lesson], seeds: np.ndarray) -> np.ndarray:
    """Return a row for each sample. Their products approximate a Gaussian kernel (Nyström)."""
    every = [one.series for one in lessons]
    away = np.concatenate([smooth(x.points - usual(x.points), 0.06) for x in every])
    velocity = np.concatenate([x.velocity(x.points, 0.06) for x in every])
    kinds = [(one.reshape(len(one), -1), 1 / 6) for one in (away, velocity)]
    # Their sizes count twice, since they are alike in a forehand and a backhand.
    kinds += [(smooth(np.linalg.norm(one, axis=2), 0.12), 1 / 3) for one in (away, velocity)]
    channels = np.hstack([one * np.sqrt(w / (one.var(0).sum() + 1e-12)) for one, w in kinds])
    counts = np.diff(np.flatnonzero(np.r_[True, *(np.r_[x.cuts, True] for x in every)]))
    stops = np.repeat(np.cumsum(counts), counts)[:, None]  # of each sample's shot
    starts = stops - np.repeat(counts, counts)[:, None]
    lags = np.rint(np.linspace(-REACH, REACH, N_LAGS) * RATE).astype(int)

    def windows(rows: np.ndarray) -> np.ndarray:
        at = (rows[:, None] + lags).clip(starts[rows], stops[rows] - 1)
        return channels[at].reshape(len(rows), -1).astype(np.float32)

    rng, rows = np.random.default_rng(0), np.arange(len(channels))
    chosen = np.r_[rng.permutation(rows)[:N_CENTRES], rng.permutation(seeds)[: N_CENTRES // 4]]
    centres, gamma = windows(chosen), GAMMA / N_LAGS
    kernel = rbf_kernel(centres.astype(float), gamma=gamma) + 1e-4 * np.eye(len(centres))
    whiten = linalg.inv(linalg.cholesky(kernel)).astype(np.float32)
    features = np.empty((len(rows), len(centres)), np.float32)
    for block in gen_batches(len(rows), 250):
        features[block] = rbf_kernel(windows(rows[block]), centres, gamma) @ whiten
    features -= features.mean(axis=0)
    return features


def _nearest(clock: np.ndarray, events: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Return the rank of the nearest event to each time, and the seconds to it."""
    events = np.r_[-_APART, np.sort(events)]
    ranks = np.searchsorted((events[1:] + events[:-1]) / 2, clock)
    return ranks, abs(clock - events[ranks])


def _bump(apart: np.ndarray, width: float) -> np.ndarray:
    return np.exp(-0.5 * (apart / width) ** 2)


def _fit(
    features: np.ndarray, targets: np.ndarray, weights: np.ndarray, folds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the ridge's scores, and those of fits without each fold. Fold -1 is in all of them."""
    targets, grams = targets - np.average(targets, weights=weights), {}
    for fold in np.unique(folds):
        rows = np.c_[features[folds == fold], targets[folds == fold].astype(np.float32)]
        rows *= np.sqrt(weights[folds == fold, None])
        grams[fold] = rows.T @ rows
    total = sum(grams.values(), PENALTY * np.eye(rows.shape[1]))
    fits = [total - grams.get(fold, 0) for fold in range(FOLDS)] + [total]
    slopes = [linalg.solve(gram[:-1, :-1], gram[:-1, -1], assume_a="pos") for gram in fits]
    scores = features @ np.array(slopes, np.float32).T
    return scores[:, -1], scores[np.arange(len(folds)), folds]


def _peaks(lesson: Lesson, scores: np.ndarray, gap: float) -> np.ndarray:
    """Return the time and height of each peak that is not near a higher one, or a marked time."""
    series, padded = lesson.series, np.pad(smooth(scores, 0.04), 1, "reflect")
    peaks = signal.find_peaks(np.pad(padded[1:-1], 1, constant_values=-np.inf))[0]
    before, top, after = padded[peaks - 1], padded[peaks], padded[peaks + 1]
    times = (peaks - 1 + (after - before) / (4 * top - 2 * before - 2 * after + 1e-12)) / RATE
    times = (times + series.first).clip(series.first, series.last)
    # The nearer an event lies to another, the higher it must score. A cut has left out time.
    cuts = series.times[1:][series.cuts]
    uncut, marks = (x + gap / 2 * cuts.searchsorted(x) for x in (times, np.array(lesson.examples)))
    apart, kept = _nearest(uncut, marks)[1], list[int]()
    is_free = _nearest(times, lesson.dropped)[1] > min(gap, NEAR * WIDTH)
    is_free &= (peaks > 1) | lesson.single  # a score that only falls from the start is no event
    for index in np.argsort(-top, kind="stable"):
        is_high = apart[index] > gap / 2 and top[index] * min(1, apart[index] / gap) >= LEAST
        if is_free[index] and (is_high or (lesson.single and not kept)):
            kept.append(index)
            apart = np.minimum(apart, abs(uncut - uncut[index]))
    return np.c_[times, top][[] if lesson.single and lesson.examples else kept]


def _interval(events: Iterable[ArrayLike]) -> float:
    intervals = np.concatenate([np.diff(np.sort(times)) for times in events])
    return max(FASTEST, float(np.median(intervals))) if len(intervals) else np.inf


@one_blas_thread()
def learn(lessons: Sequence[Lesson]) -> list[np.ndarray]:
    """Return rows of the time and the score of each lesson's events, the highest first.

    Examples are not among them, and score about 1. Without any, the guesses take their place. A
    `single` lesson's first row is its event, and the others are the next likeliest.
    """
    counts = [len(one.series.seen) for one in lessons]

    def joint(times: Iterable[ArrayLike]) -> np.ndarray:
        pairs = enumerate(zip(lessons, times, strict=True))
        return np.concatenate([np.subtract(t, x.series.first) + _APART * i for i, (x, t) in pairs])

    clock = np.concatenate([np.arange(count) / RATE + _APART * i for i, count in enumerate(counts)])
    examples, dropped = joint(x.examples for x in lessons), joint(x.dropped for x in lessons)
    guessed, strengths = zip(*(x.guesses[:, 1::2].T for x in lessons), strict=True)
    guesses, heights = joint(guessed), np.concatenate(strengths)
    interval = min(_interval(guessed), _interval(x.examples for x in lessons))
    width, gap = min(WIDTH, interval / 7), min(GAP * interval, LONGEST_GAP)
    found = examples[:0] if len(examples) else guesses[_nearest(guesses, dropped)[1] > NEAR * width]
    if not len(seeds := np.r_[examples, found]):
        return [np.empty((0, 2))] * len(lessons)
    at = np.searchsorted(clock, seeds - 0.5 / RATE).clip(0, len(clock) - 1)

    # The guesses keep a share of the score, as far as they agree with the seeds. It is larger where
    # those are too few to teach much. A guess says that there is a motion more surely than when.
    lag = np.quantile(seeds - np.r_[0, guesses][_nearest(seeds, guesses)[0]], 0.5, method="lower")
    ranks, apart = _nearest(clock, guesses + lag.clip(-REACH, REACH))
    prior, rest = _bump(apart, 2.5 * width) * np.r_[0, heights][ranks], 1.0
    if len(examples):
        prior = prior.clip(0, 1) * prior[at].clip(0, 1).mean() * GUESSED / len(examples) ** 0.5
    else:  # weak guesses teach weak events, and a person who drops some knows better
        share = (GUESSED + (1 - GUESSED) / len(found)) / (1 + bool(len(dropped)))
        prior, rest = prior * share, (1 - share) * min(typical(heights, 2), 1)

    features = _features(lessons, at)
    is_near, is_dropped = (_nearest(clock, one)[1] < NEAR * width for one in (examples, dropped))
    marked = np.where(is_near, 1, DROPPED * is_dropped) * WIDTH / width
    for _ in range(ROUNDS + 1):
        ranks, apart = _nearest(clock, np.r_[examples, found])
        other = min(FOUND / len(clock), 1) if len(found) else min(UNKNOWN / len(clock), 0.05)
        folds = np.where(marked, -1, ranks % FOLDS if len(found) else -1)
        fitted, scores = _fit(features, _bump(apart, width), np.where(marked, marked, other), folds)
        floor = np.median(fitted)
        scores = (scores - floor) / max(np.median(fitted[at]) - floor, 1e-3)
        scores = prior + rest * scores.clip(None if len(examples) else 0)
        own = zip(lessons, np.split(scores, np.cumsum(counts)[:-1]), strict=True)
        peaks = [_peaks(*pair, gap) for pair in own]
        found = joint(p[: 1 if x.single else None, 0] for x, p in zip(lessons, peaks, strict=True))
    return peaks
