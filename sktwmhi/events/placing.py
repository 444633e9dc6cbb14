"""An event for each motion: from its impact where one is heard or seen, else from its speed."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..video.clip import BY_BALL, BY_LIMBS, BY_MOTION, BY_SOUND
from .ball import REST, Contact, ball_departure
from .delay import estimate_delays, look_at, tried
from .flights import ball_contact
from .impacts import MAX_DELAY, MIN_SPACING, find_impacts
from .limbs import HANDS
from .signals import Signals, readings

RIVAL_PEAK = 0.7  # share of a burst's top speed at which another peak is as good an event
SILENT_STROKE = 0.6  # share of the usual stroke's speed that a burst with no impact must reach
EARLY = 0.05  # seconds taken off a time that rests on the limbs, as a late event leaks the outcome
EARLIER = 0.2  # the same where other clips show a flying ball; only `split` has a page to check on
UNSTRUCK = 0.4  # what is left of the confidence in a motion with no impact, where others have one
UNTIMED = 0.75  # and in any stroke whose time no impact confirms
GLIMPSED, HEARD = 0.25, 0.4  # what an unclear ball, and sound alone, count beside a clear ball

Key = tuple[int, int]  # a recording, and a motion in it
Moment = tuple[float, float, float]  # its fastest moment, speed and confidence


class Repetition(NamedTuple):
    """One repetition. Its `delay` is NaN if no impact was heard."""

    start: float
    event: float
    end: float
    height: float
    delay: float
    found_by: str
    confidence: float


class _Placing(NamedTuple):
    repetitions: list[list[Repetition]]
    cue: str | None
    evidence: float  #: how well impacts bear out the kind of motion; 1 is enough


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


def _seen(
    recordings: Sequence[Signals], moments: dict[Key, Moment], flying: bool
) -> dict[Key, Contact]:
    """Return when a ball was struck in each motion, if enough of the stronger ones show that."""
    keys = sorted(moments, key=lambda key: -moments[key][1])

    @functools.cache
    def look(index: int) -> Contact | None:
        signals, time = recordings[keys[index][0]], moments[keys[index]][0]
        first, slack = signals.motions.first, signals.motions.slack
        if flying:
            return None if signals.motions.cyclic else ball_contact(signals, time, 2 * slack)
        # No earlier rest can be seen.
        start, stop = max(first + REST, time - slack - MAX_DELAY), time + slack + MAX_DELAY
        return ball_departure(signals.clip, start, stop, signals.limbs) if start < stop else None

    if not tried(look, (len(keys) + 1) // 2, 1 / 4 if flying else 1 / 2):
        return {}
    # A ball that two motions show belongs to the nearer.
    contacts = look_at(look, range(len(keys)))
    found = [(key, one) for key, one in zip(keys, contacts, strict=True) if one]
    result: dict[Key, Contact] = {}
    for key, one in sorted(found, key=lambda pair: abs(pair[1].time - moments[pair[0]][0])):
        others = (old.time for (recording, _), old in result.items() if recording == key[0])
        if all(abs(one.time - time) > MIN_SPACING / 2 for time in others):
            result[key] = one
    return result


def place_events(
    recordings: Sequence[Signals], trimmed: bool = False
) -> tuple[list[list[Repetition]], str | None]:
    """Return each recording's repetitions, and what showed the sound's delay if any is heard.

    Of the kinds of motion that the limbs could show, the one that best meets a ball is taken.
    Where impacts are found, slow motion without one, such as fetching a ball, is left out unless
    the recordings are `trimmed` clips.
    """
    likeliest, *others = readings(recordings)
    # A hand mostly meets a flying ball, and a foot one at rest.
    ways = [(one, one[0].motions.pair == HANDS) for one in (likeliest, *others)]
    results = []
    for reading, flying in [*ways, (likeliest, not ways[0][1])]:
        results.append(_placed(reading, flying, trimmed))
        if results[-1].evidence >= 1:
            break
    return max(results, key=lambda result: result.evidence)[:2]


def _placed(recordings: Sequence[Signals], flying: bool, trimmed: bool) -> _Placing:
    """Place events by sound, or else by a ball that is `flying` or at rest, or else by speed."""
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
    if cue != "ball" and all(signals.motions.cyclic for signals in recordings):
        cue = None  # a breath or a count keeps time with an exercise too
    if cue:
        for impact, delay in zip(impacts, delays, strict=True):
            row = impact.heard - delay - early * (cue != "ball"), impact.height, delay, BY_SOUND
            struck[impact.recording, impact.burst].append(row)
        leads = [impact.heard - impact.peak for impact in impacts] - delays
        clear = set() if cue == "guess" else set(struck)
        evidence = 1 if cue == "ball" else HEARD
    else:
        seen = _seen(recordings, moments, flying)
        for key, contact in seen.items():
            struck[key].append((contact.time, moments[key][1], np.nan, BY_BALL))
        clear = {key for key, contact in seen.items() if contact.is_clear}
        leads = np.array([seen[key].time - moments[key][0] for key in clear])
        evidence = (len(clear) + GLIMPSED * (len(seen) - len(clear))) / max(1, len(moments) // 2)
    # A flying ball is often missed, so its absence says little about a motion.
    is_missable = flying and not cue
    shift, weakest = np.median(leads) if len(leads) else 0, 0
    if early and is_missable:
        shift = -(EARLIER if trimmed and struck else early)
    elif early:
        shift = min(shift, 0) - early
    if struck and not trimmed and not is_missable:
        weakest = SILENT_STROKE * np.median([row[1] for rows in struck.values() for row in rows])

    result: list[list[Repetition]] = [[] for _ in recordings]
    for key, (time, height, sure) in moments.items():
        motions, span = recordings[key[0]].motions, bursts[key][0]
        if key in clear:
            strokes, sure = struck[key], 1 - (1 - sure) * UNSTRUCK
        elif key in struck:
            strokes, sure = struck[key], sure * (UNTIMED if is_missable else UNSTRUCK)
        elif height * (sure if motions.pair else 1) < weakest:
            continue
        else:
            strokes = [(time + shift, height, np.nan, BY_LIMBS if early else BY_MOTION)]
            sure *= UNSTRUCK if len(clear) > len(moments) / 2 else UNTIMED if motions.pair else 1
        between = [(a[0] + b[0]) / 2 for a, b in itertools.pairwise(strokes)]
        spans = itertools.pairwise([span[0], *between, span[1]])
        for (start, end), (time, top, delay, how) in zip(spans, strokes, strict=True):
            event = float(np.clip(time, motions.first + 2 / motions.rate, motions.last))
            start, end = np.clip([start, end], [motions.first, event], [event, motions.last])
            start = min(start, max(motions.first, end - 2 / motions.rate))
            result[key[0]].append(Repetition(start, event, end, top, delay, how, round(sure, 2)))
    return _Placing(result, cue, evidence)
