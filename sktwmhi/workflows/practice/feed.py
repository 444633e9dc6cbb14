"""One source's frames, taken as they come, and the answer for each repetition in them."""

import math
import uuid
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from threadpoolctl import ThreadpoolController

from ..._base.cache import forgetting
from ..._base.caller import caller
from ..._base.errors import ClipError, InputError
from ...body.choice import Follow
from ...body.files import model_files
from ...body.frames import MAX_SIDE
from ...body.tracking import Followed
from ...body.watching import Watcher
from ...classifier.body import BodyMember
from ...events.activity import WORKING_SIDE, Activity
from ...events.bursts import MAX_LENGTH
from ...events.learner import FASTEST
from ...events.recent import (
    LATE,
    MEMORY,
    REST,
    WAIT,
    Motion,
    Spotter,
    lesson_of_pixels,
    lesson_of_track,
)
from ...motion.figures import Figure
from ...tracks.track import Track
from ...video import Clip
from ...video.clip import BY_END, BY_MOTION, DEFAULT_BEFORE
from ...video.frames import Timed
from ...video.joints import rows_of
from ...video.view import Layout, View
from .judging import Answer, Judge
from .timing import EARLIEST, Timer

AWAY = 1.5  # seconds without the athlete after which they are said to be out of view
BREAK = 3.0  # seconds without a frame after which the search starts afresh
SLOW = 14  # frames a second, under half of a camera's
N_FIRST = 5  # frames that show the rate


class Feed:
    """Takes frames or joints in order of time, and holds only the last few seconds of them.

    `follow`, `roi` and `mirror` are as in a `Clip`.
    """

    def __init__(
        self, judge: Judge, follow: Follow = None, roi: Any = None, mirror: bool = False
    ) -> None:
        self.judge, self.roi, self.mirror = judge, roi, mirror
        window, needs = judge.window, judge.needs
        self.whole = bool(window.whole) or not window.has_event
        self.before = MAX_LENGTH if self.whole else window.before or DEFAULT_BEFORE
        self.after = 0.0 if self.whole else window.after
        self.seconds = self.before + max(self.after, WAIT, REST) + LATE - EARLIEST  #: that are held
        self.roles: tuple[Follow, ...] = needs.roles or (None,) * isinstance(needs.masks, Figure)
        # A point of the training clips says nothing of where the athlete stands today.
        side = window.follow if isinstance(window.follow, str) else None
        if len(self.roles) == 1:
            self.roles = (follow or side or self.roles[0],)
        if self.roles and not window.joints:
            model_files()
        self._keeps_colour = any(one.color for each in needs.extractors for one in each.samplings)
        member = getattr(getattr(judge.reader, "ensemble_", None), "body", None)
        is_timed = isinstance(member, BodyMember) and not self.whole and len(self.roles) == 1
        self._timer = Timer(member, window, mirror) if is_timed else None  # type: ignore[arg-type]
        self._pools = ThreadpoolController()
        self.time, self._shape = -math.inf, tuple[int, ...]()
        self._start(0)

    def _start(self, time: float) -> None:
        silhouettes = getattr(self.judge.needs.masks, "view", None) == "camera"
        self._watcher = Watcher(self.roles, MEMORY, silhouettes)
        self._spotters = [Spotter(self.whole) for _ in self.roles or [None]]
        self._frames, self._joints = deque[Timed](), deque[Track]()
        self._pending: list[Motion] = []  # whose windows reach past the last frame
        self._activity: Activity | None = None
        self.since = time  #: when the search began, or began afresh
        self._first = self._seen = time
        self._latest = time - FASTEST  # the last event

    @property
    def is_in_view(self) -> bool:
        """Whether the athlete has been seen lately. Without a body, that isn't known."""
        return not self.roles or self.time - max(self._seen, self._watcher.seen) < AWAY

    @property
    def is_slow(self) -> bool:
        """Whether so few frames have come lately that the answers suffer."""
        return self.time - self.since > self.seconds and len(self._frames) < SLOW * self.seconds

    def _advance(self, time: float, shape: tuple[int, ...]) -> bool:
        """Move on to a time, and tell whether all before it had to be forgotten."""
        if not self.time < time < math.inf:
            raise InputError(f"The frames' times must rise, but {time} follows {self.time}.")
        if is_new := shape != self._shape or time - self.time > BREAK:  # as when a phone is turned
            self._start(time)
        self.time, self._shape = time, shape
        return is_new

    def add_frame(self, time: float, frame: np.ndarray) -> list[Answer]:
        """Take a grey or RGB frame of uint8, and return the answers that it completes."""
        if self.judge.window.joints:
            self.judge.window.apply(Clip(frame[None]))  # which refuses it
        if self._advance(time, frame.shape):
            layout, clip = Layout(*frame.shape[1::-1]), Clip(frame[None], roi=self.roi)
            self._view = View(layout, clip, MAX_SIDE)
            self._small = View(layout, clip, WORKING_SIDE)
        # Each conversion is a copy too, since a camera's library may use its array again.
        picture, is_grey = self._view(frame), frame.ndim == 2
        colour = cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB) if is_grey else picture.copy()
        grey = cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY)
        self._frames.append((time, colour if self._keeps_colour else grey))
        while self._frames[0][0] < time - self.seconds:
            self._frames.popleft()
        if self.roles:
            self._watcher.add(time, colour)
        else:
            self._measure(time, frame)
        return self._answers()

    def _measure(self, time: float, frame: np.ndarray) -> None:
        if self._activity:
            small = self._small(frame)
            grey = small if small.ndim == 2 else cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)
            self._activity.add(time, grey)
        elif len(self._frames) == N_FIRST:
            period = np.median(np.diff([then for then, _ in self._frames]))
            self._activity, self._first = Activity(1 / period, MEMORY), time

    def add_joints(self, track: Track) -> list[Answer]:
        """Take a track of one frame, and return the answers that it completes."""
        if self._advance(time := float(track.start + track.times[0]), track.joints.shape):
            self.judge.window.apply(Clip(track, 0, 1))  # which refuses it, unless the joints fit
        self._joints.append(track)
        while self._joints[0].start + self._joints[0].times[0] < time - MEMORY:
            self._joints.popleft()
        self._seen = time if track.found[0] else self._seen
        return self._answers()

    def _tracks(self) -> list[Track]:
        if not (rows := self._joints):
            return self._watcher.tracks()
        names = [name for name, one in vars(rows[0]).items() if isinstance(one, np.ndarray)]
        arrays: Any = {k: np.concatenate([getattr(row, k) for row in rows]) for k in names}
        arrays["times"] = arrays["times"] + [row.start for row in rows]
        return [replace(rows[0], **arrays, start=0.0)]

    def _answers(self) -> list[Answer]:
        # Idle BLAS threads spin between frames, which would starve the camera and the browser.
        with self._pools.limit(limits=1):
            if any(self.time >= spotter.due for spotter in self._spotters):
                self._search()
            return list(self._judged())

    def _judged(self) -> Iterator[Answer]:
        while self._pending and self._pending[0].event + self.after <= self.time:
            motion = self._pending.pop(0)
            try:
                with forgetting():
                    answer = self.judge(clip := self._clip(motion), round(motion.event, 3))
            except ClipError as error:
                cause = str(error).partition(": ")[2] or error
                caller().note(f"The repetition at {motion.event:.2f} s has no answer: {cause}")
            else:
                yield replace(answer, start=round(motion.event - (clip.before or 0), 3))

    def _search(self) -> None:
        tracks = self._tracks()
        lessons = [*map(lesson_of_track, tracks)]
        if self._activity:
            lessons = [lesson_of_pixels(self._activity, self._first)]
        for spotter, lesson in zip(self._spotters, lessons, strict=False):
            if motion := spotter.search(self.time, lesson):
                event = motion.end if self.whole else motion.event
                if self._timer:
                    event = self._timer.event(tracks[0], event)
                if event > self._latest + FASTEST:
                    self._pending.append(motion._replace(event=event))
                    self._latest = event

    def _clip(self, motion: Motion) -> Clip:
        """Return a repetition's window, as a model would be given it from a file."""
        before = min(motion.event - motion.start, MAX_LENGTH) if self.whole else self.before
        how: dict[str, Any] = {"before": before, "after": self.after, "mirror": self.mirror}
        how["found_by"] = BY_END if self.whole else BY_MOTION
        start, stop = motion.event - before, motion.event + self.after
        if self._joints:
            track = self._tracks()[0]
            track = rows_of(track, slice(max(0, track.times.searchsorted(start) - 2), None))
            first = float(track.times[0])
            track = replace(track, times=track.times - first)
            return Clip(track, event=max(motion.event - first, 0), **how)

        # Frames may have been skipped, so the window gets the even rate that it has on average.
        times = np.array([time for time, _ in self._frames])
        last = max(1, int(times.searchsorted(stop + 1e-3, "right")) - 1)
        first = min(last - 1, int(times.searchsorted(start - stop + times[last] - 1e-3)))
        grid, period = np.linspace(times[first], times[last], last - first + 1, retstep=True)
        nearest = np.interp(grid, times, np.arange(len(times))).round().astype(int)
        frames = np.array([self._frames[index][1] for index in nearest])
        if self.roi:  # which takes the place of the automatic crop
            how["roi"] = 0, 0, *frames.shape[2:0:-1]
        tracks = [self._window_of(one, grid[0], grid[-1], before) for one in self._tracks()]
        event = max(float(grid[-1] - grid[0]) - self.after, 0)
        known = tuple(zip(self.roles, tracks, strict=False))
        return Followed(frames, event, fps=1 / period, tracks=known, token=uuid.uuid4().hex, **how)

    def _window_of(self, track: Track, first: float, last: float, before: float) -> Track:
        """Return a window's track, which holds its first pose where the stream began too late."""
        track = replace(track.between(first, last), start=0.0)
        if 2 * track.found.sum() < max(len(track.times), 4):
            raise ClipError("the athlete was out of view for most of it.")
        period, lacking = np.diff(track.times).mean(), before + self.after - track.times[-1]
        if self.whole or (count := int(lacking / period + 0.01)) < 2:
            return track
        held = rows_of(track, np.r_[[0] * count, : len(track.times)])
        times = np.r_[np.arange(-count, 0) * period, track.times] + count * period
        return replace(held, times=times, start=-count * period)
