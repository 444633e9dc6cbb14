"""The moment at which a ball is seen to turn, which is the impact whatever the body does."""

import dataclasses
import itertools
from typing import NamedTuple

import cv2
import numpy as np

from .._base.errors import ClipError
from ..video import Clip, read_clip
from .impacts import MAX_DELAY

FLIGHT = 0.15  # seconds of flight that are looked for on each side
MIN_CONTRAST = 20  # grey levels
MAX_BALL = 0.06  # share of the picture's longer side
MAX_SPOTS = 12  # in one frame
MIN_TURN = np.radians(60)


class Track(NamedTuple):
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


def _tracks(spots: np.ndarray, seed_times: np.ndarray, tolerance: float) -> list[Track]:
    """Return the flights that pass through a spot in most of the frames at `seed_times`."""
    spots = spots[np.isin(spots[:, 0], seed_times)]
    needed = max(3, 0.6 * len(seed_times))
    ends = seed_times[np.unique(np.linspace(0, len(seed_times) - 1, 4).astype(int))]
    found: dict[bytes, Track] = {}
    for a, b in itertools.combinations(spots[np.isin(spots[:, 0], ends)], 2):
        if a[0] == b[0] or np.linalg.norm(b[1:] - a[1:]) < 2 * tolerance:
            continue
        expected = a[1:] + np.outer(spots[:, 0] - a[0], (b[1:] - a[1:]) / (b[0] - a[0]))
        near = np.linalg.norm(spots[:, 1:] - expected, axis=1) < tolerance
        if len(set(spots[near, 0])) >= needed and near.tobytes() not in found:
            velocity, position = np.polyfit(spots[near, 0], spots[near, 1:], 1)
            found[near.tobytes()] = Track(position, velocity)
    return list(found.values())


def ball_turn(recording: Clip, heard: float) -> float | None:
    """Return when a ball that flew in met the ball that flies out, shortly before a sound."""
    try:
        clip = dataclasses.replace(recording, event=heard, before=MAX_DELAY + FLIGHT, after=FLIGHT)
        window = read_clip(clip, max_side=640, max_rate=120)
    except ClipError:  # the sound is too near an end of the footage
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
