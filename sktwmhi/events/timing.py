"""Optional refinements of the events' times: by the sound of the impact, or else by a ball.

Where there are examples, a cue counts only if it keeps time with them, and they give its offset.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import numpy as np
from sklearn.metrics.pairwise import cosine_similarity

from .._base.parallel import free_cores, map_clips
from ..video.clip import BY_BALL, BY_EXAMPLE, BY_SOUND
from .ball import Contact, ball_departure
from .flights import HIDDEN, ball_flight
from .impacts import MAX_DELAY, find_impacts
from .signals import Event

# The seconds by which an event may miss the impact, and usually does: of the pixels, and a track.
SLACKS = (0.1, 0.012), (0.35, 0.07)
AGREE = 0.04  # seconds within which a cue keeps time with an example
FEW, ALIKE = 4, 0.6  # events, and the correlation of two motions that are one repetition
TRIALS = 8  # events at which a ball is looked for, to learn whether there is one
SIGHTED = 0.25  # the share of them that must show a flying one, which is often missed
GUESS = 0.1  # seconds taken off a sound whose delay nothing shows: as much as 34 m take
# A late event leaks the outcome. These seconds are taken off the top speed of a foot, of a hand,
# and of a hand in a single attempt, which may be any stroke from any side.
EARLY = 0.05, 0.1, 0.2

T = TypeVar("T")
Delay = tuple[float | None, str | None]


def _look(find: Callable[..., T | None], times: dict[Event, float], *more: float) -> dict[Event, T]:
    """Return what is found of a ball near the time that is given for each event, if anything."""

    def look(event: Event) -> T | None:
        return find(event.signals, times[event], *more)

    found = map_clips(look, [*times], free_cores(), "Looking for the ball")
    return {one: ball for one, ball in zip(times, found, strict=True) if ball}


def _offset(cues: dict[Event, float], examples: list[Event]) -> float | None:
    """Return the seconds from the examples to their cues, if most mark the impact alike."""
    lags = np.array([cues[one] - one.time for one in examples if one in cues] or [np.nan])
    lags = lags[(abs(lags - np.median(lags)) < AGREE) & (abs(lags - MAX_DELAY / 2) < MAX_DELAY)]
    return float(lags.mean()) if len(lags) > len(examples) / 2 else None


def _best(events: Iterable[Event]) -> list[Event]:
    """Return the best event of each slot, from the highest score down."""
    best = {one.slot: one for one in sorted(events, key=lambda one: one.score)}
    return sorted(best.values(), key=lambda one: -one.score)


def _delay(heard: dict[Event, float], kind: str) -> Delay:
    """Return how late the sound arrives without an example to say, and what showed that."""
    trials = {one: heard[one] - MAX_DELAY / 2 for one in _best(heard)[:TRIALS]}
    balls = _look(ball_departure, trials, 0.11)
    lags = np.array([heard[one] - ball.time for one, ball in balls.items()])
    # A covered ball seems to leave early, so it only confirms one that is seen plainly.
    if clear := lags[[ball.is_clear for ball in balls.values()]].tolist():
        lags = lags[abs(lags - np.median(clear)) < AGREE]
        if len(lags) >= min(2, len(trials) / 2):
            return float(np.percentile(lags, 75).clip(0, MAX_DELAY)), "ball"  # rather too early
    if kind != "pixels":  # ten poses a second don't show the top speed closely enough
        return GUESS, "guess"
    return float(np.median([heard[one] - one.time for one in heard]).clip(0, MAX_DELAY)), "speed"


def _by_ball(others: list[Event], examples: list[Event], reach: float) -> dict[Event, Contact]:
    """Return each event's contact, if the examples or else the best few events show a ball."""
    trials = _best(examples or others)[:TRIALS]
    seen = _look(ball_departure, {one: one.time for one in trials}, 0.05 if examples else reach)
    clear = {one: ball.time for one, ball in seen.items() if ball.is_clear}
    offset = _offset(clear, trials) if examples else 0.0
    if offset is None or len(seen) < len(trials) / 2:
        return {}
    seen = _look(ball_departure, {one: one.time for one in others}, reach)
    return {one: ball._replace(time=ball.time - offset) for one, ball in seen.items()}


def _by_flight(others: list[Event], examples: list[Event]) -> dict[Event, Contact]:
    """Return a time before its flying ball has left for each event, if enough of a few show one."""
    trials = [*examples, *_best(others)][:TRIALS]
    if len(seen := _look(ball_flight, {one: one.time for one in trials})) < SIGHTED * len(trials):
        return {}
    seen |= _look(ball_flight, {one: one.time for one in others})
    contacts = {one: ball.contact for one, ball in seen.items() if ball.contact < np.inf}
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


def refine(events: Sequence[Event], kind: str) -> Delay:
    """Move events to their impacts. Return the sound's delay, and what showed it, if it is used.

    `kind` is the part that strikes, "" for an exercise's cycles, or "pixels".
    """
    examples = [one for one in events if one.found_by == BY_EXAMPLE]
    others = [one for one in events if one.found_by != BY_EXAMPLE]
    is_tracked, source = kind != "pixels", events[0].signals
    (slack, spread), delay, cue, found = SLACKS[is_tracked], None, None, {}
    flies = False
    if heard := find_impacts(events, slack, spread):
        delay, cue = (_offset(heard, examples), "example") if examples else _delay(heard, kind)
    if delay is not None and (kind or cue != "guess"):  # a breath keeps time with an exercise too
        is_clear = cue != "guess" or len(heard) > 2
        found = {one: Contact(time - delay, is_clear) for one, time in heard.items()}
    else:
        delay, cue = None, None
        if (source.single or kind in ("foot", "pixels")) and not source.clip.is_track:
            found = _by_ball(others, examples, slack + MAX_DELAY)
        if not found and kind not in ("", "foot", "pixels") and not source.clip.is_track:
            flies = bool(found := _by_flight(others, examples))

    # An event should have the cue that most have, unless its recording never shows that. Where a
    # ball flies, the limbs alone may miss its contact by tenths of a second.
    best, slots, showing = _best(others), {x.slot for x in found}, {x.signals for x in found}
    is_usual = sum(x.score**2 * (1 if x.slot in slots else -1) for x in best) > 0
    # Few motions, or pixels alone, show a repetition only if it recurs.
    is_tested = not examples and (len(best) < FEW if is_tracked else not source.single)
    alone = _alone(others) if is_tested else set()
    for one in others:
        if one in found:
            (one.time, one.is_struck), one.found_by = found[one], BY_SOUND if cue else BY_BALL
        elif flies or (is_tracked and kind and not examples):
            one.time -= EARLY[0 if kind == "foot" else 1 + one.signals.single]
        is_shown = is_usual and (one.signals.single or one.signals in showing)
        is_expected = one in found or flies or is_shown
        # Without an athlete to see, any noise or change could pass for an impact.
        is_lone = one in alone and not (one.is_struck and is_tracked)
        one.is_unsure, one.is_missable = is_lone or (is_expected and not one.is_struck), flies
    return delay, cue
