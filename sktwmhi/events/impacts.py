"""Which sounds are the athlete's own impacts.

They follow a peak of the athlete's speed by nearly the same time in each repetition, and they
sound alike. A bounce or another player's hit fails one test or the other.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from .signals import Signals

MAX_DELAY = 0.15  # seconds, which sound takes for 50 m
MIN_SPACING = 0.7  # seconds between two impacts
MAX_DEVIATIONS = 4
LOUD = 10  # dB within which a sound is among the loudest
_MIN_LAG_SPREAD = 0.012
_MIN_LEVEL_SPREAD = 2.5  # dB


class Impact(NamedTuple):
    """A sound, and the peak of speed that it follows."""

    recording: int
    burst: int
    heard: float
    peak: float
    height: float
    levels: np.ndarray


def _candidates(recordings: Sequence[Signals]) -> list[Impact]:
    found = []
    for recording, signals in enumerate(recordings):
        slack = signals.motions.slack
        for burst, peaks in enumerate(signals.motions.peaks):
            for peak, height, _ in peaks:
                reach = [peak - slack, peak + MAX_DELAY + slack]
                first, last = np.searchsorted(signals.onsets[:, 0], reach)
                for onset in signals.onsets[first:last]:
                    found.append(Impact(recording, burst, onset[0], peak, height, onset[1:]))
    return found


def _spread(values: np.ndarray, least: float) -> np.ndarray:
    return np.maximum(stats.median_abs_deviation(values, scale="normal"), least)


def _best_of_each(groups: np.ndarray, costs: np.ndarray) -> np.ndarray:
    order = np.argsort(costs, kind="stable")
    return order[np.unique(groups[order], return_index=True)[1]]


def _beats_chance(recordings: Sequence[Signals], chosen: np.ndarray, lags: np.ndarray) -> bool:
    """Return whether sounds at random times would seldom follow this many bursts this closely."""
    motions = [signals.motions for signals in recordings]
    n_bursts, slack = sum(len(one.spans) for one in motions), motions[0].slack
    if n_bursts <= 3:  # too few to test, so each must have one of the loudest sounds, on time
        loudest = max(signals.onsets[:, 1:].max(initial=-np.inf) for signals in recordings)
        fits = (lags > -0.3 * slack) & (lags < MAX_DELAY) & (chosen.max(1) > loudest - LOUD)
        return len(lags) == n_bursts and bool(fits.all())
    n_peaks = sum(len(peaks) for one in motions for peaks in one.peaks)
    loud_enough = np.percentile(chosen.max(1), 10) - 3
    n_sounds = sum(np.sum(signals.onsets[:, 1:].max(1) > loud_enough) for signals in recordings)
    rate = n_sounds / sum(one.last for one in motions)
    reach = 2 * np.maximum(np.sort(abs(lags - np.median(lags))), _MIN_LAG_SPREAD)
    chance = 1 - np.exp(-rate * reach * n_peaks / n_bursts)
    counts = np.arange(1, len(lags) + 1)
    p_values = stats.binom.sf(counts - 1, n_bursts, chance)[counts >= max(3, n_bursts / 5)]
    return bool(np.any(p_values < 1e-3))


def _keeping_time(recordings: Sequence[Signals], candidates: list[Impact]) -> list[Impact]:
    lags = np.array([c.heard - c.peak for c in candidates])
    levels = np.array([c.levels for c in candidates])
    heights = np.array([c.height for c in candidates])
    groups = np.unique([(c.recording, c.burst) for c in candidates], axis=0, return_inverse=True)[1]
    tops = np.zeros(groups.max() + 1)
    np.maximum.at(tops, groups, heights)

    # The first guess is the lag shared by most loud sounds after high peaks.
    loudness = np.minimum(levels.max(1) - np.percentile(levels.max(1), 75), 0)
    weights = heights / tops[groups] * 10 ** (loudness / 40)
    slack = recordings[0].motions.slack
    trials, width = np.arange(-slack, MAX_DELAY + slack, 0.005), 0.3 * slack
    support = np.array([weights @ np.exp(-(((lags - trial) / width) ** 2) / 2) for trial in trials])
    support[(trials < -0.02) | (trials > MAX_DELAY)] *= 0.6
    first_costs = ((lags - trials[support.argmax()]) / (0.4 * slack)) ** 2 / 2 - 2 * np.log(weights)
    chosen = _best_of_each(groups, first_costs)
    # Tracked limbs say too little of the time to rule out a sound that is within their slack.
    least = slack / MAX_DEVIATIONS if recordings[0].limbs else _MIN_LAG_SPREAD
    for _ in range(3):
        late = abs(lags - np.median(lags[chosen])) / _spread(lags[chosen], least)
        odd = (levels - np.median(levels[chosen], 0)) / _spread(levels[chosen], _MIN_LEVEL_SPREAD)
        odd = np.sqrt(np.mean(odd**2, axis=1))
        costs = late**2 + 2 * odd**2 - 8 * np.log(heights / tops[groups])
        fits = np.maximum(late, odd) < MAX_DEVIATIONS
        chosen = _best_of_each(groups, np.where(fits, costs, np.inf))
        chosen = chosen[fits[chosen]]
        if not len(chosen):
            return []
    if not _beats_chance(recordings, levels[chosen], lags[chosen]):
        return []

    # In a rally the athlete never rests, so one burst holds several strokes.
    impacts = [candidates[index] for index in chosen]
    is_stroke = fits & (heights > 0.75 * np.median(heights[chosen]))
    for index in np.flatnonzero(is_stroke)[np.argsort(costs[is_stroke], kind="stable")]:
        new = candidates[index]
        others = (old.heard for old in impacts if old.recording == new.recording)
        if all(abs(new.heard - heard) > MIN_SPACING for heard in others):
            impacts.append(new)
    return sorted(impacts, key=lambda impact: (impact.recording, impact.heard))


def find_impacts(recordings: Sequence[Signals]) -> list[Impact]:
    """Return the impacts in recordings from one place, in order; none if no sound keeps time."""
    if not (candidates := _candidates(recordings)):
        return []
    if (found := _keeping_time(recordings, candidates)) or not recordings[0].limbs:
        return found
    # Within the limbs' wide slack any step has a sound, and those can hide the impacts' timing.
    least = np.percentile([one.levels.max() for one in candidates], 90) - LOUD
    return _keeping_time(recordings, [one for one in candidates if one.levels.max() > least])
