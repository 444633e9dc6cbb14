"""An event for each motion: from its impact where one is heard or seen, else from its speed."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..video.clip import BY_BALL, BY_LIMBS, BY_MOTION, BY_SOUND
from .ball import REST, ball_departure
from .delay import estimate_delays, tried
from .impacts import MAX_DELAY, find_impacts
from .signals import Signals

RIVAL_PEAK = 0.7  # share of a burst's top speed at which another peak is as good an event
SILENT_STROKE = 0.6  # share of the usual stroke's speed that a burst with no impact must reach
EARLY = 0.05  # seconds taken off a time that rests on the limbs, as a late event leaks the outcome
UNSTRUCK = 0.4  # what is left of the confidence in a motion with no impact, where others have one


class Repetition(NamedTuple):
    """One repetition. Its `delay` is NaN if no impact was heard."""

    start: float
    event: float
    end: float
    height: float
    delay: float
    found_by: str
    confidence: float


def _usual_phase(bursts: list[tuple[np.ndarray, np.ndarray]]) -> float:
    """Return how far through a burst its fastest moment most often comes."""
    phases = [
        (peaks[peaks[:, 1].argmax(), 0] - start) / (end - start) for (start, end), peaks in bursts
    ]
    return float(np.percentile(phases, 50, method="lower")) if phases else 0.5


def _fastest(span: np.ndarray, peaks: np.ndarray, phase: float) -> tuple[float, float, float]:
    """Return a burst's fastest moment, speed and confidence. Of rivals, all take the same one."""
    rivals = peaks[peaks[:, 1] >= RIVAL_PEAK * peaks[:, 1].max()]
    time, _, sure = rivals[np.argmin(abs(rivals[:, 0] - span[0] - phase * (span[1] - span[0])))]
    return float(time), float(peaks[:, 1].max()), float(sure)


def _departures(
    recordings: Sequence[Signals], moments: dict[tuple[int, int], tuple[float, float, float]]
) -> dict[tuple[int, int], float]:
    """Return when a ball left its rest in each motion, if most of the stronger ones show that."""
    keys = sorted(moments, key=lambda key: -moments[key][1])

    @functools.cache
    def look(index: int) -> float | None:
        signals, time = recordings[keys[index][0]], moments[keys[index]][0]
        reach = signals.motions.slack + MAX_DELAY
        start = max(signals.motions.first + REST, time - reach)  # no earlier rest can be seen
        return ball_departure(signals.clip, start, time + reach) if start < time + reach else None

    if not len(tried(look, (len(keys) + 1) // 2)):
        return {}
    found = {(key[0], time): key for i, key in enumerate(keys) if (time := look(i)) is not None}
    return {key: time for (_, time), key in found.items()}  # one motion to a ball


def place_events(
    recordings: Sequence[Signals], keep_weak: bool = False
) -> tuple[list[list[Repetition]], str | None]:
    """Return each recording's repetitions, and what showed the sound's delay if any is heard.

    Where impacts are found, slow motion without one, such as fetching a ball, is left out unless
    `keep_weak` is set.
    """
    bursts = {
        (recording, burst): pair
        for recording, signals in enumerate(recordings)
        for burst, pair in enumerate(zip(signals.motions.spans, signals.motions.peaks, strict=True))
    }
    phase = _usual_phase(list(bursts.values()))
    moments = {key: _fastest(*pair, phase) for key, pair in bursts.items()}
    early = EARLY if any(signals.limbs for signals in recordings) else 0

    struck = defaultdict(list)  # rows of the time, height, delay and cue
    impacts = find_impacts(recordings)
    delays, cue = estimate_delays(recordings, impacts) if impacts else (np.empty(0), None)
    if cue == "speed" and all(signals.motions.cyclic for signals in recordings):
        cue = None  # a breath or a count keeps time with an exercise too
    if cue:
        for impact, delay in zip(impacts, delays, strict=True):
            row = impact.heard - delay - early * (cue == "speed"), impact.height, delay, BY_SOUND
            struck[impact.recording, impact.burst].append(row)
        leads = [impact.heard - impact.peak for impact in impacts] - delays
    else:
        for key, time in _departures(recordings, moments).items():
            struck[key].append((time, moments[key][1], np.nan, BY_BALL))
        leads = np.array([rows[0][0] - moments[key][0] for key, rows in struck.items()])
    shift, weakest = (np.median(leads) if struck else 0) - early, 0
    if struck and not keep_weak:
        weakest = SILENT_STROKE * np.median([row[1] for rows in struck.values() for row in rows])

    result: list[list[Repetition]] = [[] for _ in recordings]
    for key, (time, height, sure) in moments.items():
        motions, span = recordings[key[0]].motions, bursts[key][0]
        if strokes := struck.get(key):
            sure = 1 - (1 - sure) * UNSTRUCK
        elif height < weakest:
            continue
        else:
            strokes = [(time + shift, height, np.nan, BY_LIMBS if early else BY_MOTION)]
            sure *= UNSTRUCK if len(struck) > len(moments) / 2 else 1
        between = [(a[0] + b[0]) / 2 for a, b in itertools.pairwise(strokes)]
        spans = itertools.pairwise([span[0], *between, span[1]])
        for (start, end), (time, top, delay, how) in zip(spans, strokes, strict=True):
            event = float(np.clip(time, motions.first + 2 / motions.rate, motions.last))
            start, end = np.clip([start, end], [motions.first, event], [event, motions.last])
            start = min(start, max(motions.first, end - 2 / motions.rate))
            result[key[0]].append(Repetition(start, event, end, top, delay, how, round(sure, 2)))
    return result, cue
