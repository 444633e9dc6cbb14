"""When a flying ball is struck: after its flight to the hand, and before its flight away."""

import numpy as np

from .._base.cache import Arrays
from ..observation import FrameSource, Observation
from ..observation.gate import measure
from .ball import from_athlete
from .signals import Signals
from .spots import find_spots

JITTER = 0.003  # share of the picture's longer side by which a spot may be off
SPEEDS = 0.05, 8  # the slowest and fastest ball, in such sides a second
UNSEEN = 0.11  # seconds for which a ball may be missed within a flight
BEND, SURGE = 0.2, 0.6  # share of a step by which the next may turn aside, and be longer
FAINT, MISSED = 0.1, 0.15  # what each spot, and each frame without one, takes off a flight's weight
LEAST, PLAIN, FULL = 0.3, 0.75, 3  # the weight of a flight, of one believed alone, and the most
NEAR = 0.35, 0.7  # seconds by which an event may miss the contact, and a single attempt's may
HIDDEN = 0.2  # seconds for which the athlete may hide the ball around the contact
OVERLAP = 0.04  # seconds by which the flight away may seem to start before the other ends
REACH, RACKET = 1.0, 0.7  # metres from a hand within which a ball is struck, and a racket moves
TRAVEL = 0.4  # metres by which a flight must near or leave the hand


def _flights(source: FrameSource, _: Observation, start: float, stop: float) -> Arrays:
    """Join spots into smooth paths. Return the first and last spot of each, and its weight."""
    spots, interval = find_spots(source, start, stop)
    side = max((source.clip.roi or (0, 0, source.info.width, source.info.height))[2:])
    times, places, weights = spots[:, 0], spots[:, 1:3] @ (1, 1j), spots[:, 3]
    waits = times - times[:, None]
    first, second = np.nonzero((waits > 0) & (waits < max(UNSEEN, 1.5 * interval)))
    velocities = (places[second] - places[first]) / waits[first, second]
    fits = (SPEEDS[0] * side < abs(velocities)) & (abs(velocities) < SPEEDS[1] * side)
    first, second, velocities = first[fits], second[fits], velocities[fits]
    # Each step from one spot to another gets the best path that ends with it.
    scores, previous = MISSED * (1 - waits[first, second] / interval), np.full(len(first), -1)
    for spot in np.intersect1d(first, second):
        into, out = np.flatnonzero(second == spot), np.flatnonzero(first == spot)[:, None]
        change = np.log(velocities[out] / velocities[into])  # of the speed, and the direction
        noise = JITTER * side / interval / np.sqrt(abs(velocities[out] * velocities[into]))
        # A change of frame rate makes the steps uneven, but leaves their direction.
        misfit = (change.imag / (BEND + noise)) ** 2 + (change.real / (SURGE + noise)) ** 2
        weight = np.cbrt(weights[first[into]] * weights[spot] * weights[second[out]])
        gains = np.where(misfit < 1, scores[into] + (1 - misfit) * weight - FAINT, -1)
        out, gain = out[:, 0], gains.max(axis=1)
        scores[out] += np.maximum(gain, 0)
        previous[out] = np.where(gain > 0, into[gains.argmax(axis=1)], -1)
    ends, kept, free = [], [], np.ones(len(spots), bool)
    for last in np.argsort(-scores, kind="stable")[: np.sum(scores > LEAST)]:
        path, step, weight = [second[last]], last, 0
        while step >= 0 and free[path[-1]] and free[first[step]]:
            path.append(first[step])
            weight, step = scores[last] - scores[step], previous[step]
        if weight > LEAST:
            free[path] = False
            ends.append(spots[[path[-1], path[0]], :3])
            kept.append(min(weight, FULL))
    return {"ends": np.reshape(ends, (-1, 2, 3)), "weights": np.array(kept)}


def ball_flight(signals: Signals, time: float) -> tuple[float, float] | None:
    """Return when a ball's flight to the hand ends near a time, and when its flight away starts.

    Either is infinite if it is not seen.
    """
    # Marks move an event but not its guess, so a search after a new mark finds this in the store.
    reach, guesses = NEAR[signals.single], signals.guesses[:, 1]
    near = guesses[abs(guesses - time) < reach]
    middle = float(near[abs(near - time).argmin()]) if len(near) else round(4 * time) / 4
    found = measure(signals.clip, _flights, middle - reach - HIDDEN, middle + reach + HIDDEN)
    (times, x, y), weights = found["ends"].T, found["weights"]
    offsets, apart = from_athlete(signals.series, times, x + 1j * y, "hand")
    # One end of a ball's flight is within reach, and the other where no part of the athlete goes.
    is_far = (abs(offsets) > np.maximum(REACH, abs(offsets[::-1]))) & (apart > RACKET)
    leaves, arrives = (apart < REACH) & is_far[::-1] & (apart[::-1] > apart + TRAVEL)
    travel, waits = offsets[1] - offsets[0], times[0] - times[1][:, None]
    # A flight ends in the contact if another leaves from there. Either may run along the racket.
    meet = (waits > -OVERLAP) & (waits < HIDDEN) & (abs(offsets[0] - offsets[1][:, None]) < REACH)
    meet &= leaves & (abs(travel[:, None]) > TRAVEL)  # a cap keeps its place on the athlete
    paired = (meet * np.sqrt(weights * weights[:, None])).max(axis=1, initial=0) * (1 + arrives)
    # Alone, it must be level, since a steep one may end in a bounce, and not much after the event.
    arrives &= abs(travel.real) > abs(travel.imag)
    trust = np.maximum(paired / 1.5, weights * arrives * (times[1] < time + HIDDEN))

    def likeliest(at: np.ndarray, weights: np.ndarray) -> float:
        scores = weights * (weights > PLAIN) * (abs(at - middle) < reach)
        scores = scores * np.exp(-(((at - time) / reach) ** 2))
        return float(at[scores.argmax()]) if scores.any() else np.inf

    seen = likeliest(times[1], trust), likeliest(times[0], weights * leaves)
    return seen if min(seen) < np.inf else None
