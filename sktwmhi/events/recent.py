"""The repetitions of a stream, each as soon as it has ended.

The last `MEMORY` seconds are searched as a recording is, again and again. An event counts once
enough has been seen after it, and nothing that comes later can take it back.
"""

import math
from typing import NamedTuple

import numpy as np

from ..tracks.track import Track
from .activity import Activity
from .learner import FASTEST, Lesson
from .result import spans_of
from .search import propose
from .series import series_of
from .timing import EARLY

MEMORY = 20.0  # seconds
EVERY = 0.25  # seconds between searches, unless an event is due sooner
REST = 0.2  # seconds after a motion that show that it has ended
# The fewest and the most seconds that are waited after an event, which could be a backswing's.
SOONEST, WAIT = 0.5, 0.8
LATE = 0.6  # seconds after it was due at which an event is of no more use
SURE = 0.4  # the score that an event must reach


class Motion(NamedTuple):
    """The seconds at which a repetition begins, has its event and ends."""

    start: float
    event: float
    end: float


def lesson_of_track(track: Track) -> Lesson | None:
    """Return what is to be searched of an athlete, once they have been seen."""
    return Lesson(series_of(track)) if track.found.sum() >= 3 else None


def lesson_of_pixels(activity: Activity, first: float) -> Lesson | None:
    """Return the same of a picture that has been watched since a time."""
    return Lesson(activity.series()) if activity.time >= first + SOONEST else None


class Spotter:
    """Finds each repetition of one athlete once. A `whole` one is not due until it is over."""

    def __init__(self, whole: bool) -> None:
        self.whole = whole
        self.due = -math.inf  #: when to search next
        self._last = Motion(-math.inf, -math.inf, -math.inf)

    def search(self, now: float, lesson: Lesson | None) -> Motion | None:
        """Return the repetition that has just become certain, if there is one."""
        self.due = now + EVERY
        if lesson is None:
            return None
        (peaks,), kind = propose([lesson])
        times = np.sort(peaks[peaks[:, 1] >= SURE, 0])
        times = times[lesson.series.seen[lesson.series.at(times)] > 0]
        gap = np.clip(np.median(np.diff(times)) / 2, FASTEST, 1) if times[2:].size else SOONEST
        early = 0 if kind in ("", "pixels") else EARLY[kind != "foot"]
        for time, (start, end) in zip(times, spans_of(times, lesson.guesses), strict=True):
            motion, last = Motion(float(start), float(time - early), float(end)), self._last
            due = end + REST if self.whole else np.clip(end + REST, time + SOONEST, time + WAIT)
            is_same = self.whole and (start + end) / 2 < last.end
            if motion.event - last.event < gap or is_same or now > due + LATE:
                continue
            if now >= due - 1e-6:
                self._last = motion
                return motion
            self.due = min(self.due, max(due, now + EVERY / 3))
        return None
