"""The moment at which a ball leaves its rest: the impact, whatever the body does."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from .._base.cache import Arrays
from .._base.errors import ClipError
from ..motion.camera import stabilize
from ..motion.masks import MotionDetector, median_picture
from ..observation import FrameSource, Observation
from ..observation.gate import measure
from ..video.clip import BY_BALL
from ..video.frames import Sampling
from .series import Series
from .signals import Signals

MAX_BALL = 0.06  # share of the picture's longer side
REST = 0.5  # seconds for which a ball at rest is looked for, and then the place that it has left
LEAVING = 0.035  # seconds within which a struck ball is off its place
MIN_GONE = 0.35  # share of the ball that must go then; a foot may hide the rest, or look like it
MOST = 0.5  # if less goes, a leg may have covered it some time before it was struck
RADIUS = 0.5  # metres; the usual distance of a person's parts from their middle
SHOE, CLUB = 0.25, 1.3  # metres from a foot between which a ball is struck from rest


class Contact(NamedTuple):
    """When a ball was struck."""

    time: float
    is_clear: bool  #: or else the ball was hidden then, and the time is a guess on the early side


def as_displayed(source: FrameSource, places: np.ndarray, width: int) -> np.ndarray:
    """Turn (n, 2) places in frames that were read `width` wide into pixels of the whole picture."""
    left, top, shown = (source.clip.roi or (0, 0, source.info.width))[:3]
    return (places + 0.5) * shown / width + (left - 0.5, top - 0.5)


def from_athlete(
    series: Series, times: np.ndarray, places: ArrayLike, kind: str
) -> tuple[np.ndarray, np.ndarray]:
    """Return the complex metres from the hips to pixels, and the metres from a kind of part."""
    at, parts = series.at(times), [name.endswith(kind) for name in series.parts]
    offsets = (places - series.hips[at] @ (1, 1j)) / series.radius[at]
    apart = abs(offsets[..., None] - series.points[at][..., parts, :] @ (1, 1j)).min(axis=-1)
    return RADIUS * offsets, RADIUS * apart


def _balls(early: np.ndarray, late: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
    """Yield the pixels of each small, round thing that the early picture has and the late lacks."""
    changed = MotionDetector(early).mask(late, early, False).view(np.uint8)
    changed = cv2.morphologyEx(changed, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(changed)
    for label, (left, top, width, height, area) in enumerate(boxes[1:], 1):
        side = max(width, height)
        if 5 <= side <= 2 * MAX_BALL * max(early.shape) and area > 0.5 * side**2:
            box = np.s_[max(0, top - 2) : top + height + 2, max(0, left - 2) : left + width + 2]
            inside = labels[box] == label
            was, now = (abs(a[box][inside].mean() - a[box][~inside].mean()) for a in (early, late))
            if was > 2 * now:  # or else something has arrived there
                yield np.nonzero(labels == label)


def _presence(source: FrameSource, _: Observation, start: float, stop: float) -> Arrays:
    """Return the share that each frame shows of each ball gone by `stop`, the plainest first."""
    unseen = {"times": np.empty(0), "there": np.empty((0, 0)), "places": np.empty((0, 2))}
    clip = replace(
        source.clip, event=start, before=REST, after=stop - start + REST, found_by=BY_BALL
    )
    try:
        window = source.part(clip).read(Sampling(max_side=960), max_rate=120)
    except ClipError:  # the time is at an end of the footage
        return unseen
    if window.cut is not None or len(window.times) < 3:
        return unseen
    times, frames = window.start + window.times, stabilize(window.frames)[0]
    n_rest = min(round(REST * window.fps), len(times) // 3 + 1)
    early, late = median_picture(frames[:n_rest], 7), median_picture(frames[-n_rest:], 7)
    rows = []
    for y, x in _balls(early, late):
        ball = early[y, x].astype(int)
        contrast = abs(ball - late[y, x])
        there = np.mean(abs(frames[:, y, x] - ball) < contrast / 3, axis=1)
        if np.median(there[:n_rest]) > 0.8 and there[-n_rest:].max() < 0.5:
            rows.append((contrast.sum(), x.mean(), y.mean(), *there))
    balls = np.reshape(sorted(rows, reverse=True), (-1, 3 + len(times)))
    places = as_displayed(source, balls[:, 1:3], early.shape[1])
    return {"times": times, "there": balls[:, 3:], "places": places}


def _lies_at_feet(place: complex, times: np.ndarray, series: Series) -> bool:
    """Tell whether a thing that is there at `times` is neither a shoe nor a face in the crowd."""
    offsets, metres = from_athlete(series, times, place, "foot")
    is_worn = np.sum(metres < SHOE) * np.diff(times).mean() > REST / 2
    return bool(not is_worn and metres[-1] < CLUB and offsets[-1].imag > 0)


def ball_departure(signals: Signals, time: float, reach: float) -> Contact | None:
    """Return the last frame with a ball at rest, if one is struck within `reach` of a time."""
    series, time = signals.series, round(time, 1)  # so that the store has it if the time moves
    start, stop = max(time - reach - 0.05, series.first + REST), time + reach + 0.05
    if start >= stop:  # no earlier rest can be seen
        return None
    found = measure(signals.clip, _presence, start, stop)
    times, balls = found["times"], zip(found["there"], found["places"] @ (1, 1j), strict=True)
    for there, place in balls:
        resting = times[: np.flatnonzero(there > 0.8)[-1] + 2]
        if not series.parts or _lies_at_feet(place, resting, series):
            break
    else:
        return None
    # What only hides the ball gives it back. What strikes it takes it away at once, and for good.
    steps = max(1, round(LEAVING / np.diff(times).mean()))
    gone = there[:-steps] - np.maximum.accumulate(there[::-1])[::-1][steps:]
    if gone.max(initial=0) < MIN_GONE:
        return None
    last = int(np.argmax(gone > 0.9 * gone.max()))
    while there[last + 1] > there[last] - 0.1 * gone.max():
        last += 1
    is_between = start <= times[last] <= stop
    return Contact(float(times[last]), bool(gone.max() > MOST)) if is_between else None
