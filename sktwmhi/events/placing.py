"""An event for each burst of motion: from its impact where one is heard, else from its speed."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .delay import estimate_delays
from .impacts import find_impacts
from .signals import Signals

RIVAL_PEAK = 0.7  # share of a burst's top speed at which another peak is as good an event
SILENT_STROKE = 0.6  # share of the usual stroke's speed that a burst with no impact must reach


class Repetition(NamedTuple):
    """One repetition. Its `delay` is NaN if no impact was heard."""

    start: float
    event: float
    end: float
    height: float
    delay: float


def _usual_phase(bursts: list[tuple[np.ndarray, np.ndarray]]) -> float:
    """Return how far through a burst its fastest moment most often comes."""
    phases = [
        (peaks[peaks[:, 1].argmax(), 0] - start) / (end - start) for (start, end), peaks in bursts
    ]
    return float(np.percentile(phases, 50, method="lower")) if phases else 0.5


def _fastest(span: np.ndarray, peaks: np.ndarray, phase: float) -> tuple[float, float]:
    """Return a burst's fastest moment and speed. Of rivals, all bursts take the same one."""
    rivals = peaks[peaks[:, 1] >= RIVAL_PEAK * peaks[:, 1].max()]
    time = rivals[np.argmin(abs(rivals[:, 0] - span[0] - phase * (span[1] - span[0]))), 0]
    return float(time), float(peaks[:, 1].max())


def place_events(
    recordings: Sequence[Signals], keep_weak: bool = False
) -> tuple[list[list[Repetition]], str | None]:
    """Return each recording's repetitions, and what showed the sound's delay if any is heard.

    Where impacts are heard, slow motion without one, such as fetching a ball, is left out unless
    `keep_weak` is set.
    """
    impacts = find_impacts(recordings)
    delays, cue = estimate_delays(recordings, impacts) if impacts else (np.empty(0), None)
    heard = defaultdict(list)
    for impact, delay in zip(impacts, delays.tolist(), strict=True):
        heard[impact.recording, impact.burst].append((impact.heard - delay, impact.height, delay))
    shift = weakest = 0.0
    if impacts:
        shift = float(np.median([impact.heard - impact.peak for impact in impacts] - delays))
        weakest = 0 if keep_weak else SILENT_STROKE * np.median([i.height for i in impacts])

    bursts = [list(zip(signals.bursts, signals.peaks(), strict=True)) for signals in recordings]
    phase = _usual_phase([burst for recording in bursts for burst in recording])
    result = []
    for recording, signals in enumerate(recordings):
        placed = []
        for burst, (span, peaks) in enumerate(bursts[recording]):
            strokes = heard[recording, burst]
            if not strokes:
                time, height = _fastest(span, peaks, phase)
                if height < weakest:
                    continue
                strokes = [(time + shift, height, np.nan)]
            between = [(a[0] + b[0]) / 2 for a, b in itertools.pairwise(strokes)]
            spans = itertools.pairwise([span[0], *between, span[1]])
            for (start, end), (time, height, delay) in zip(spans, strokes, strict=True):
                event = float(np.clip(time, signals.start + 2 / signals.rate, signals.duration))
                placed.append(Repetition(min(start, event), event, max(end, event), height, delay))
        result.append(placed)
    return result, cue
