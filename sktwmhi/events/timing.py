"""Optional refinements of the events' times: by the sound of the impact, or else by a ball.

Where there are examples, a cue counts only if it keeps time with them, and they give its offset.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from sklearn.metrics.pairwise import cosine_similarity

from .._base.parallel import free_cores, map_clips
from ..video.clip import BY_BALL, BY_EXAMPLE, BY_SOUND
from .ball import Contact, ball_departure
from .flights import HIDDEN, ball_flight
from .impacts import MAX_DELAY, find_impacts
from .signals import Delay, Event

# The seconds by which an event may miss the impact, and usually does: of the pixels, and a track.
SLACKS = (0.1, 0.012), (0.35, 0.07)
AGREE = 0.04  # seconds within which a cue keeps time with an example
FEW, ALIKE = 4, 0.6  # events, and the correlation of two motions that are one repetition
TRIALS = 8  # events at which a ball is looked for, to learn whether there is one
SIGHTED = 0.25  # the share of them that must show a flying one, which is often missed
UNSTRUCK = 0.7  # the score under which a motion without the usual impact is left out
GUESS = 0.1  # seconds taken off a sound whose delay nothing shows: as much as 34 m take
# A late event leaks the outcome. These seconds are taken off the top speed of a foot, of a hand,
# and of a hand in a single attempt, which may be any stroke from any side.
EARLY = 0.05, 0.1, 0.2


def _look(find: Callable[[Event], Any], events: list[Event], share: float) -> dict[Event, Any]:
    """Return what is found of a ball at each event, if a share of the first few show one."""
    seen: dict[Event, Any] = {}
    for some in filter(None, (events[:TRIALS], events[TRIALS:])):
        balls = map_clips(find, some, free_cores(), "Looking for the ball")
        seen |= {one: ball for one, ball in zip(some, balls, strict=True) if ball}
        if len(seen) < share * len(events[:TRIALS]):
            return {}
    return seen


def _agreeing(lags: list[float]) -> np.ndarray:
    return np.compress(abs(np.subtract(lags, np.median(lags or 0))) < AGREE, lags)


def _offset(cues: dict[Event, float], examples: list[Event]) -> float | None:
    """Return the seconds from the examples to their cues, if most mark the impact alike."""
    lags = _agreeing([cues[one] - one.time for one in examples if one in cues])
    is_impact = len(lags) > len(examples) / 2 and abs(lags.mean() - MAX_DELAY / 2) < MAX_DELAY
    return float(lags.mean()) if is_impact else None


def _best(events: Iterable[Event]) -> list[Event]:
    """Return the best event of each slot, the best first. One with an impact is better."""
    best: dict[int, Event] = {}
    for one in sorted(events, key=lambda one: (not one.is_struck, -one.score)):
        best.setdefault(one.slot, one)
    return [*best.values()]


def _delay(heard: dict[Event, float], kind: str) -> Delay:
    """Return how late the sound arrives without an example to say, and what showed that."""
    trials = _best(heard)[:TRIALS]
    balls = _look(lambda x: ball_departure(x.signals, heard[x] - MAX_DELAY / 2, 0.11), trials, 0)
    lags = _agreeing([heard[one] - ball.time for one, ball in balls.items() if ball.is_clear])
    if len(lags) >= min(2, len(trials) / 2):
        return float(np.percentile(lags, 75).clip(0, MAX_DELAY)), "ball"  # rather too early
    if kind != "pixels":  # ten poses a second don't show the top speed closely enough
        return GUESS, "guess"
    return float(np.median([heard[one] - one.time for one in heard]).clip(0, MAX_DELAY)), "speed"


def _by_ball(ranked: list[Event], examples: list[Event], reach: float) -> dict[Event, Contact]:
    """Return each event's contact, if most of the first few show a ball that leaves its rest."""
    seen = _look(lambda one: ball_departure(one.signals, one.time, reach), ranked, 0.5)
    clear = {one: ball.time for one, ball in seen.items() if ball.is_clear}
    if (offset := _offset(clear, examples) if examples else 0) is None:
        return {}
    return {one: Contact(time - offset, is_clear) for one, (time, is_clear) in seen.items()}


def _by_flight(ranked: list[Event], examples: list[Event]) -> dict[Event, Contact]:
    """Return a time before its flying ball has left for each event, if enough of a few show one."""
    if not (seen := _look(lambda one: ball_flight(one.signals, one.time), ranked, SIGHTED)):
        return {}
    contacts = {one: contact for one, (contact, _) in seen.items() if contact < np.inf}
    offset = _offset(contacts, [one for one in examples if one in contacts])
    lag = np.median([min(ball) - one.time for one, ball in seen.items()])
    if examples and offset is None and abs(lag) > MAX_DELAY:  # they mark some other moment
        return {}
    offset, found = max(offset or 0, 0), {}  # marks that are a little late make no other so
    for one, (_, gone) in seen.items():
        early = min(one.time + offset - EARLY[1 + one.signals.single], gone - HIDDEN / 2)
        is_clear = one in contacts or not one.signals.single  # a serve's toss leaves the hand too
        found[one] = Contact(contacts.get(one, early) - offset, is_clear)
    return found


def _alone(events: Sequence[Event]) -> set[Event]:
    """Return the events whose motion is like that of no other."""
    velocities = {x: x.series.velocity(x.series.points, 0.1) for x in {e.signals for e in events}}
    lags = np.linspace(-0.5, 0.5, 11)
    rows = [velocities[x.signals][x.signals.series.at(x.time + lags)].ravel() for x in events]
    slots = np.array([one.slot for one in events])
    alike = cosine_similarity(rows) * (slots[:, None] != slots)
    return {one for one, row in zip(events, alike, strict=True) if row.max() < ALIKE}


def refine(events: Sequence[Event], kind: str) -> list[Event]:
    """Move events to their impacts. Return those that stay, the examples and the best first.

    `kind` is the part that strikes, "" for an exercise's cycles, or "pixels".
    """
    examples = [one for one in events if one.found_by == BY_EXAMPLE]
    others = [one for one in events if one.found_by != BY_EXAMPLE]
    is_tracked, source, best = kind != "pixels", events[0].signals, _best(others)
    (slack, spread), delay, found, flies = SLACKS[is_tracked], None, {}, False
    if (heard := find_impacts(events, slack, spread)) and not examples:
        delay = _delay(heard, kind)
        delay = delay if kind or delay[1] != "guess" else None  # a breath keeps time with cycles
    elif (offset := _offset(heard, examples)) is not None:
        delay = offset, "example"
    if delay:
        is_clear = delay[1] != "guess" or len(heard) > 2
        found = {one: Contact(time - delay[0], is_clear) for one, time in heard.items()}
    elif not source.clip.is_track:
        ranked = [*dict.fromkeys([*examples, *best, *others])]
        if source.single or kind in ("foot", "pixels"):
            found = _by_ball(ranked, examples, slack + MAX_DELAY)
        if not found and kind not in ("", "foot", "pixels"):
            flies = bool(found := _by_flight(ranked, examples))

    # An event should have the cue that most have, unless its recording never shows that. Where a
    # ball flies, the limbs alone may miss its contact by tenths of a second.
    slots, showing = {x.slot for x in found}, {x.signals for x in found}
    is_usual = sum(x.score**2 * (1 if x.slot in slots else -1) for x in best) > 0
    # Few motions, or pixels alone, show a repetition only if it recurs.
    is_tested = not examples and (len(best) < FEW if is_tracked else not source.single)
    alone = _alone(others) if is_tested else set()
    for one in others:
        if one in found:
            one.time, one.is_struck = found[one]
            one.found_by, one.delay = BY_SOUND if delay else BY_BALL, delay
        elif flies or (is_tracked and kind and not examples):
            one.time -= EARLY[0 if kind == "foot" else 1 + one.signals.single]
        is_shown = is_usual and (one.signals.single or one.signals in showing)
        is_expected = one in found or flies or is_shown
        # Without an athlete to see, any noise or change could pass for an impact.
        is_lone = one in alone and not (one.is_struck and is_tracked)
        one.is_unsure = is_lone or (is_expected and not one.is_struck)
    # A flying ball is often missed, so its absence disproves nothing.
    struck = {x.signals for x in others if x.is_struck and not (flies or examples or source.single)}
    weak = {x for x in others if x.is_unsure and not x.is_struck and x.score < UNSTRUCK}
    return examples + [x for x in _best(others) if not (x in weak and x.signals in struck)]
