"""Optional refinements of the events' times: by the sound of the impact, or else by a ball.

Where there are examples, a cue counts only if it keeps time with them, and they give its offset.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from sklearn.metrics.pairwise import cosine_similarity

from .._base.parallel import free_cores, map_clips
from ..video.clip import BY_BALL, BY_EXAMPLE, BY_SOUND
from .ball import Contact, ball_departure
from .impacts import MAX_DELAY, find_impacts
from .signals import Event

# The seconds by which an event may miss the impact, and usually does: of the pixels, and a track.
SLACKS = (0.1, 0.012), (0.35, 0.07)
AGREE = 0.04  # seconds within which a cue keeps time with an example
FEW, ALIKE = 4, 0.6  # events, and the correlation of two motions that are one repetition
TRIALS = 5  # events at which a ball is looked for, to learn whether there is one
GUESS = 0.1  # seconds taken off a sound whose delay nothing shows: as much as 34 m take
EARLY = 0.1  # and off a hand's top speed, or half of it off a foot's, as a late event leaks
UNSURE = 0.4  # the trust in a time that lacks the cue which most have, or is one of too few


def _balls(times: dict[Event, float], reach: float) -> dict[Event, Contact]:
    """Return the contact of each event that shows a ball leave its rest near the given time."""

    def look(event: Event) -> Contact | None:
        return ball_departure(event.signals, times[event], reach)

    contacts = map_clips(look, [*times], free_cores(), "Looking for the ball")
    return {one: contact for one, contact in zip(times, contacts, strict=True) if contact}


def _offset(cues: dict[Event, float], times: dict[Event, float]) -> float | None:
    """Return the seconds from some events' times to their cues, if most agree on that."""
    lags = np.array([cues[one] - times[one] for one in times if one in cues] or [np.nan])
    lags = lags[abs(lags - np.median(lags)) < AGREE]
    return float(lags.mean()) if len(lags) > len(times) / 2 else None


def _best(events: Iterable[Event]) -> list[Event]:
    return [*{one.slot: one for one in sorted(events, key=lambda one: one.score)}.values()]


def _trials(times: dict[Event, float]) -> dict[Event, float]:
    """Return the times of the best few events, with no two of one slot."""
    return {one: times[one] for one in sorted(_best(times), key=lambda one: -one.score)[:TRIALS]}


def _delay(heard: dict[Event, float], is_tracked: bool) -> tuple[float, str]:
    """Return how late the sound arrives without an example to say, and what showed that."""
    trials = _trials({one: time - MAX_DELAY / 2 for one, time in heard.items()})
    lags = [heard[one] - ball.time for one, ball in _balls(trials, 0.11).items() if ball.is_clear]
    if len(lags) >= len(trials) / 2:
        return float(np.median(lags).clip(0, MAX_DELAY)), "ball"
    if is_tracked:  # ten poses a second don't show the top speed closely enough
        return GUESS, "guess"
    return float(np.median([heard[one] - one.time for one in heard]).clip(0, MAX_DELAY)), "speed"


def _by_ball(
    others: dict[Event, float], examples: dict[Event, float], reach: float
) -> dict[Event, Contact]:
    """Return each event's contact, if the examples or else the best few events show a ball."""
    seen = _balls(trials := _trials(examples or others), 0.05 if examples else reach)
    clear = {one: ball.time for one, ball in seen.items() if ball.is_clear}
    offset = _offset(clear, trials) if examples else 0.0
    if offset is None or len(seen) < len(trials) / 2:
        return {}
    return {one: c._replace(time=c.time - offset) for one, c in _balls(others, reach).items()}


def _alone(events: Sequence[Event]) -> set[Event]:
    """Return the events whose motion is like that of no other."""
    velocities = {x: x.series.velocity(x.series.points, 0.1) for x in {e.signals for e in events}}
    lags = np.linspace(-0.5, 0.5, 11)
    rows = np.array(
        [velocities[x.signals][x.signals.series.at(x.time + lags)].ravel() for x in events]
    )
    slots = np.array([one.slot for one in events])
    alike = cosine_similarity(rows) * (slots[:, None] != slots)
    return {one for one, row in zip(events, alike, strict=True) if row.max() < ALIKE}


def refine(events: Sequence[Event], kind: str) -> tuple[float | None, str | None]:
    """Move events to their impacts. Return the sound's delay, and what showed it, if it is used.

    `kind` is the part that strikes, "" for an exercise's cycles, or "pixels".
    """
    examples = {one: one.time for one in events if one.found_by == BY_EXAMPLE}
    others = {one: one.time for one in events if one not in examples}
    is_tracked, source = kind != "pixels", events[0].signals
    (slack, spread), delay, cue, found = SLACKS[is_tracked], None, None, {}
    if heard := find_impacts(events, slack, spread):
        delay, cue = (
            (_offset(heard, examples), "example") if examples else _delay(heard, is_tracked)
        )
    if delay is not None and (kind or cue != "guess"):  # a breath keeps time with an exercise too
        is_clear = cue != "guess" or len(heard) > 2
        found = {one: Contact(time - delay, is_clear) for one, time in heard.items()}
    else:
        delay, cue = None, None
        if (source.single or kind in ("foot", "pixels")) and not source.clip.is_track:
            found = _by_ball(others, examples, slack + MAX_DELAY)
    best = _best(others)
    struck = {one.slot for one in found}
    is_usual = sum(x.score**2 * (1 if x.slot in struck else -1) for x in best) > 0
    # Few motions, or pixels alone, show a repetition only if it recurs.
    is_tested = not examples and (len(best) < FEW if is_tracked else not source.single)
    alone = _alone([*others]) if is_tested else set()
    for one in others:
        if one in found:
            (one.time, one.is_struck), one.found_by = found[one], BY_SOUND if cue else BY_BALL
        elif is_tracked and kind and not examples:
            one.time -= EARLY / (2 if kind == "foot" else 1)
        # Without an athlete to see, any noise or change could pass for an impact.
        is_sure = one.is_struck and (is_tracked or one not in alone)
        if not is_sure and (is_usual or one in alone or one in found):
            one.trust = UNSURE
    return delay, cue
