"""Which sounds are the athlete's own impacts.

They follow the events by nearly the same time, and they sound alike. A bounce or another player's
hit fails one test or the other.
"""

from collections.abc import Sequence

import numpy as np
from scipy import stats

from .signals import Event

MAX_DELAY = 0.15  # seconds, which sound takes for 50 m
MAX_DEVIATIONS = 4
LOUD = 10  # dB within which a sound is among the loudest
_MIN_LAG_SPREAD = 0.012
_MIN_LEVEL_SPREAD = 2.5  # dB


def _deviations(values: np.ndarray, chosen: np.ndarray, least: float) -> np.ndarray:
    spread = np.maximum(stats.median_abs_deviation(values[chosen], scale="normal"), least)
    return abs(values - np.median(values[chosen], axis=0)) / spread


def _best_of_each(slots: np.ndarray, costs: np.ndarray) -> np.ndarray:
    order = np.argsort(costs, kind="stable")
    best = order[np.unique(slots[order], return_index=True)[1]]
    return best[np.isfinite(costs[best])]


def _beats_chance(events: Sequence[Event], levels: np.ndarray, lags: np.ndarray) -> bool:
    """Return whether sounds at random times would seldom follow this many events this closely."""
    recordings = {one.signals for one in events}
    loudness = np.concatenate([one.onsets[:, 1:].max(axis=1) for one in recordings])
    if (count := len({one.slot for one in events})) <= 3:  # too few to test
        return bool(np.all(levels.max(axis=1) > loudness.max() - LOUD))
    rate = np.sum(loudness > np.percentile(levels.max(axis=1), 10) - 3)
    rate = rate / sum(one.series.last - one.series.first for one in recordings)
    reach = 2 * np.maximum(np.sort(abs(lags - np.median(lags))), _MIN_LAG_SPREAD)
    chance, counts = 1 - np.exp(-rate * reach * len(events) / count), np.arange(1, len(lags) + 1)
    p_values = stats.binom.sf(counts - 1, count, chance)[counts >= max(3, count / 5)]
    return bool(np.any(p_values < 1e-3))


def find_impacts(events: Sequence[Event], slack: float, spread: float) -> dict[Event, float]:
    """Return when events were heard, one of a slot at most; none if no sound keeps time.

    The events come from one place, and may miss their impacts by `slack` seconds. Their lags
    are taken to vary by at least `spread`.
    """
    pairs, rows = [], []
    for one in events:
        lags = (onsets := one.signals.onsets)[:, 0] - one.time
        for time, *levels in onsets[(-slack < lags) & (lags < MAX_DELAY + slack)].tolist():
            pairs.append((one, time))
            rows.append((one.slot, np.clip(one.score, 0.1, 1), time - one.time, *levels))
    if not pairs:
        return {}
    (slots, scores, lags), levels = np.transpose(rows)[:3], np.array(rows)[:, 3:]

    # Each event's loudest sound near the time that is expected gives a first idea of an impact.
    loudness = np.minimum(levels.max(axis=1), np.percentile(levels.max(axis=1), 90))
    weights = scores * 10 ** (loudness / 30) / (1 + abs(lags - lags.clip(0, MAX_DELAY)) / slack)
    chosen = _best_of_each(slots, -weights)
    chosen = chosen[weights[chosen] >= weights[chosen].max() / 4]
    late = _deviations(lags, chosen, spread)
    odd = np.sqrt(np.mean(_deviations(levels, chosen, _MIN_LEVEL_SPREAD) ** 2, axis=1))
    costs = late**2 + 2 * odd**2 - 8 * np.log(scores)
    chosen = _best_of_each(slots, np.where(np.maximum(late, odd) < MAX_DEVIATIONS, costs, np.inf))
    is_real = len(chosen) and _beats_chance(events, levels[chosen], lags[chosen])
    return dict(pairs[index] for index in chosen if is_real)
