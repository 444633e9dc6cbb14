"""Following athletes through frames that arrive one by one, without waiting for any."""

import math
from collections import deque
from contextlib import suppress

import numpy as np

from .._base.cache import Arrays, forgetting
from .._base.errors import ClipError
from ..tracks.track import Track
from ..video import Clip
from ..video.frames import Timed
from ..video.source import FrameSource
from .choice import Follow, pick
from .following import Follower, Sighting, search
from .frames import Extent, unmeshed
from .network import Circle
from .people import Person, find_people, surveyed
from .tracking import ABSENT, RATE, joined, row_of

GLANCE, N_LOOKS = 0.6, 4  # seconds that show who the athlete is, and frames of them that are used
RETRY = 1.0  # seconds between searches of a picture without anyone
_NOBODY = Sighting(0, Circle(0, 1), np.zeros((2, 3)))


class Watcher:
    """The last `seconds` of the track of whoever each of the `roles` means, in frames of one size.

    An athlete who is lost for long is chosen afresh, so that someone else can take their place.
    """

    def __init__(self, roles: tuple[Follow, ...], seconds: float, silhouettes: bool) -> None:
        self.roles, self.seconds, self.silhouettes = roles, seconds, silhouettes
        self.seen = -math.inf  #: when all of them were last in view
        self._rows: list[deque[Arrays]] = [deque() for _ in roles]
        self._followers: list[Follower] = []
        self._waiting: deque[Timed] = deque()
        self._taken = self._searched = -math.inf
        self._wires = 0

    def add(self, time: float, frame: np.ndarray) -> None:
        """Take the next RGB frame. At most about 30 a second are tracked."""
        if time - self._taken < 0.75 / RATE:
            return
        self._taken, waiting = time, self._waiting
        waiting.append((time, frame))
        if self._followers and time - max(self.seen, self._searched) > ABSENT:
            self._followers = []
        if not self._followers and time - waiting[0][0] >= GLANCE:
            self._choose()
        while waiting and (self._followers or time - waiting[0][0] >= GLANCE):
            self._step(*waiting.popleft())

    def _choose(self) -> None:
        times, frames = zip(*self._waiting, strict=True)
        if times[-1] - self._searched < RETRY:
            return
        self._searched = times[-1]
        if self.seen > -math.inf and not search(frames[-1]):  # which is quicker than a survey
            return
        at = np.linspace(0, len(times) - 1, N_LOOKS).round().astype(int)
        rate = (N_LOOKS - 1) / (times[-1] - times[0])
        source = FrameSource(Clip(np.array([frames[index] for index in at]), fps=rate))

        def sightings(person: Person) -> list[Sighting]:
            return [seen._replace(time=seen.time + times[0]) for seen in person.sightings]

        with suppress(ClipError), forgetting():
            start, people = find_people(source)
            athletes = [pick(people, who, source) for who in self.roles]
            self._wires = int(surveyed(source, start)["wires"])
            for athlete in athletes:
                own, others = sightings(athlete), [sightings(p) for p in people if p is not athlete]
                first = next(seen for seen in own if not seen.is_traced)
                self._followers.append(Follower(first, own, others, self.silhouettes, -math.inf))

    def _step(self, time: float, frame: np.ndarray) -> None:
        extent = Extent(time, time, RATE, 0, *frame.shape[1::-1])
        frame = unmeshed(frame, self._wires)
        poses = [one.step(time, frame) for one in self._followers] or [None] * len(self.roles)
        self.seen = time if all(poses) else self.seen
        for rows, pose in zip(self._rows, poses, strict=True):
            rows.append(row_of(_NOBODY._replace(time=time), pose, extent, self.silhouettes))
            while rows[0]["times"][0] < time - self.seconds:
                rows.popleft()

    def tracks(self) -> list[Track]:
        """Return each athlete's track. There are none before the first frames."""
        fields = "times", "joints", "world", "confidence", "packed", "transforms"
        return [Track(*map(joined([*rows]).get, fields)) for rows in self._rows if rows]  # type: ignore[arg-type]
