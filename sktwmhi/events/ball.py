"""The moment at which a ball turns, or leaves its rest: the impact, whatever the body does."""

import dataclasses
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from .._base.cache import Arrays, cached
from .._base.errors import ClipError
from ..motion.camera import stabilize
from ..motion.masks import MotionDetector, median_picture
from ..video import Clip, Frames, read_clip
from ..video.clip import BY_BALL
from ..video.window import within_source
from .impacts import MAX_DELAY

FLIGHT = 0.15  # seconds of flight that are looked for on each side
MIN_CONTRAST = 20  # grey levels
MAX_BALL = 0.06  # share of the picture's longer side
MAX_SPOTS = 12  # in one frame
MIN_TURN = np.radians(60)
REST = 0.5  # seconds for which a ball at rest is looked for, and then the place that it has left
LEAVING = 0.035  # seconds within which a struck ball is off its place
MIN_GONE = 0.35  # share of the ball that must go then; a foot may hide the rest, or look like it


class Flight(NamedTuple):
    """A straight, steady flight: where it is at time 0, and its velocity."""

    position: np.ndarray
    velocity: np.ndarray


def _spots(frames: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Return rows of time, x and y of the small, lone things that differ from the background."""
    background = np.median(frames[:: max(1, len(frames) // 8)], axis=0).astype(np.uint8)
    rows = [np.empty((0, 3))]
    for time, frame in zip(times, frames, strict=True):
        differs = cv2.blur(cv2.absdiff(frame, background), (2, 2)) > MIN_CONTRAST
        # Growing the mask joins the fragments of a body, which would pass for balls.
        grown = cv2.dilate(differs.view(np.uint8), np.ones((5, 5), np.uint8))
        _, _, boxes, centres = cv2.connectedComponentsWithStats(grown)
        small = np.flatnonzero(boxes[:, 2:4].max(1) <= 4 + MAX_BALL * max(frame.shape))
        largest = small[np.argsort(-boxes[small, 4])[:MAX_SPOTS]]
        rows.append(np.column_stack([np.full(len(largest), time), centres[largest]]))
    return np.concatenate(rows)


def _tracks(spots: np.ndarray, seed_times: np.ndarray, tolerance: float) -> list[Flight]:
    """Return the flights that pass through a spot in most of the frames at `seed_times`."""
    spots = spots[np.isin(spots[:, 0], seed_times)]
    needed = max(3, 0.6 * len(seed_times))
    ends = seed_times[np.unique(np.linspace(0, len(seed_times) - 1, 4).astype(int))]
    found: dict[bytes, Flight] = {}
    for a, b in itertools.combinations(spots[np.isin(spots[:, 0], ends)], 2):
        if a[0] == b[0] or np.linalg.norm(b[1:] - a[1:]) < 2 * tolerance:
            continue
        expected = a[1:] + np.outer(spots[:, 0] - a[0], (b[1:] - a[1:]) / (b[0] - a[0]))
        near = np.linalg.norm(spots[:, 1:] - expected, axis=1) < tolerance
        if len(set(spots[near, 0])) >= needed and near.tobytes() not in found:
            velocity, position = np.polyfit(spots[near, 0], spots[near, 1:], 1)
            found[near.tobytes()] = Flight(position, velocity)
    return list(found.values())


def _around(whole: Clip, time: float, before: float, after: float, side: int) -> Frames | None:
    """Return the frames around a time, as far as there are any."""
    clip = dataclasses.replace(whole, event=time, before=before, after=after, found_by=BY_BALL)
    try:
        return read_clip(within_source(clip), max_side=side, max_rate=120)
    except ClipError:  # the time is at an end of the footage
        return None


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


@cached("events/ball.py", "motion", "video")
def _presence(whole: Clip, start: float, stop: float) -> Arrays:
    """Return the share that each frame shows of the plainest ball that is gone by `stop`."""
    window = _around(whole, start, REST, stop - start + REST, 960)
    if window is None or window.cut is not None:
        return {"times": np.empty(0), "there": np.empty(0)}
    times, frames = window.start + window.times, stabilize(window.frames)[0]
    n_rest = min(round(REST * window.fps), len(times) // 3 + 1)
    early, late = median_picture(frames[:n_rest], 7), median_picture(frames[-n_rest:], 7)
    plainest, presence = 0, np.zeros(len(times))
    for pixels in _balls(early, late):
        ball = early[pixels].astype(int)
        contrast = abs(ball - late[pixels])
        there = np.mean(abs(frames[:, pixels[0], pixels[1]] - ball) < contrast / 3, axis=1)
        goes = np.median(there[:n_rest]) > 0.8 and there[-n_rest:].max() < 0.5
        if goes and contrast.sum() > plainest:
            plainest, presence = contrast.sum(), there
    return {"times": times, "there": presence}


def ball_departure(recording: Clip, start: float, stop: float) -> float | None:
    """Return the time of the last frame with a ball at rest, if one is struck between two times."""
    found = _presence(recording, float(start), float(stop))
    times, there = found["times"], found["there"]
    if len(times) < 3:
        return None
    # What only hides the ball gives it back. What strikes it takes it away at once, and for good.
    steps = max(1, round(LEAVING / np.diff(times).mean()))
    gone = there[:-steps] - np.maximum.accumulate(there[::-1])[::-1][steps:]
    if gone.max(initial=0) < MIN_GONE:
        return None
    last = int(np.argmax(gone > 0.9 * gone.max()))
    while there[last + 1] > there[last] - 0.1 * gone.max():
        last += 1
    return float(times[last]) if start <= times[last] <= stop else None


def ball_turn(recording: Clip, heard: float) -> float | None:
    """Return when a ball that flew in met the ball that flies out, shortly before a sound."""
    if (window := _around(recording, heard, MAX_DELAY + FLIGHT, FLIGHT, 640)) is None:
        return None
    times = window.times + window.start - heard
    spots = _spots(window.frames, times)
    tolerance = max(2, max(window.frames.shape[1:]) / 160)
    # The contact is not known yet, so flights are sought in short stretches all through.
    length = max(3, round(0.07 * window.fps))
    flights = [
        (times[first + length // 2], track)
        for first in range(0, len(times) - length + 1, max(1, length // 2))
        for track in _tracks(spots, times[first : first + length], tolerance)
    ]
    meetings = []
    for (early, inward), (late, outward) in itertools.combinations(flights[:200], 2):
        speeds = np.linalg.norm(inward.velocity) * np.linalg.norm(outward.velocity)
        if inward.velocity @ outward.velocity >= np.cos(MIN_TURN) * speeds:
            continue
        apart, parting = inward.position - outward.position, outward.velocity - inward.velocity
        time = apart @ parting / (parting @ parting)
        is_bounce = inward.velocity[1] > 0 > outward.velocity[1] and (
            0.5 < outward.velocity[0] / (inward.velocity[0] or 1e-9) < 1.1
        )
        miss = np.linalg.norm(apart - time * parting)
        in_time = max(early, -MAX_DELAY) < time < min(late, 0.02)
        if in_time and miss < 3 * tolerance and not is_bounce:
            meetings.append((late - early, time))
    # Gravity bends a flight, so the stretches nearest to the contact are the truest.
    nearest = [time for _, time in sorted(meetings)[:3]]
    return heard + float(np.median(nearest)) if nearest else None
