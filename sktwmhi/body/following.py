"""Finding people in a frame, and keeping to one of them by place, size and clothes."""

import math
from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from ..tracks.skeleton import joints
from . import network
from .network import Circle, Pose

SMALLEST = 0.09  # the radius of a person who is a sixth of the picture's height
TILE_RADII = 7  # the detector finds people in a tile of up to this side
SMALLEST_TILE = 100  # pixels; nobody can be made out who needs a smaller one
TILE_STEP = 1.7  # from one size of tile to the next
SAME = 0.3  # circles that are less far apart than this hold one person
JUMP, SPEED = 0.7, 3.0  # a circle moves at most JUMP + SPEED * seconds, in radii
CLOTHES = 24.0  # the most that one person's colours vary, in CIELAB with lightness halved
FAINT, CLEAR = 0.44, 0.56  # a pose is made up below the one, and needs no retry above the other
COAST = 0.6  # seconds for which a hidden person is taken to carry on as before
SEARCH_EVERY = 0.5  # seconds between searches of the whole picture for someone who is lost
LOOK_BACK = 30  # frames that are kept, to trace someone back from where they are first found

_ACROSS, _DOWN = (grid.ravel() for grid in np.meshgrid(*2 * [np.linspace(0, 1, 6)]))
_TRUNK = joints("shoulder", "hip", "knee")


class Sighting(NamedTuple):
    """When and where someone was, and the colours of their shirt and shorts, of shape (2, 3)."""

    time: float
    circle: Circle
    colours: np.ndarray
    is_traced: bool = False  #: back from a later frame

    def moved(self, shift: complex) -> "Sighting":
        """Return the same sighting in another place."""
        return self._replace(circle=Circle(self.circle.centre + shift, self.circle.up))


def placed(sightings: Sequence[Sighting], time: float) -> Sighting:
    """Return where someone should be, from their sightings up to a time; or else their first."""
    count = bisect_right(sightings, time + 1e-6, key=lambda seen: seen.time)
    before, last = (sightings[max(0, count - back)] for back in (2, 1))
    if not (0 < last.time - before.time < COAST and time - last.time < COAST):
        return last
    step = (last.circle.centre - before.circle.centre) / (last.time - before.time)
    return last.moved(step * (time - last.time))


def colours_of(frame: np.ndarray, pose: Pose) -> np.ndarray:
    """Return the mean colours of the trunk and of the thighs' upper halves."""
    shoulders, hips, knees = pose.joints[_TRUNK].reshape(3, 2)
    sides = shoulders + (0.15 + 0.6 * _DOWN[:, None]) * (hips - shoulders)
    trunk = sides[:, 0] + (0.2 + 0.6 * _ACROSS) * (sides[:, 1] - sides[:, 0])
    thighs = (hips + np.linspace(0, 0.45, len(trunk) // 2)[:, None] * (knees - hips)).ravel()
    points = np.array([trunk, thighs])
    rows = points.imag.round().clip(0, frame.shape[0] - 1).astype(int)
    columns = points.real.round().clip(0, frame.shape[1] - 1).astype(int)
    lab = cv2.cvtColor(frame[rows, columns] * np.float32(1 / 255), cv2.COLOR_RGB2Lab)
    return lab.mean(axis=1) * [0.5, 1, 1]


def unlike(colours: np.ndarray, other: np.ndarray) -> float:
    """Return how much two people's clothes differ: over 1 is another person."""
    return float(np.linalg.norm(colours - other, axis=1) @ [0.7, 0.3]) / CLOTHES


def search(frame: np.ndarray, radius: float = 0) -> list[Circle]:
    """Return the people who are found on tiles for the given radius and up, the likeliest first."""
    height, width = frame.shape[:2]
    side, found = float(max(height, width)), []
    while True:
        spans = [
            np.linspace(side / 2, length - side / 2, math.ceil(1.5 * length / side - 0.6))
            if length > 1.1 * side
            else [length / 2]
            for length in (width, height)
        ]
        for x in spans[0]:
            for y in spans[1]:
                found += network.detect(frame, complex(x, y), side)
        least = TILE_RADII * max(radius, SMALLEST * height, width / 50)
        if side <= max(least, TILE_STEP * SMALLEST_TILE):
            break
        side /= TILE_STEP
    circles: list[Circle] = []
    for _, circle in sorted(found, key=lambda pair: -pair[0]):
        if all(circle.apart(other) > SAME for other in circles):
            circles.append(circle)
    return circles


def settle(frame: np.ndarray, guess: Circle, silhouette: bool) -> Pose | None:
    """Return the pose near a guess, looking again while the body is not well inside the cut."""
    for _ in range(3):
        pose = network.estimate(frame, guess, silhouette)
        if pose is None or not pose.circle.radius > 1:
            return None
        if pose.circle.apart(guess) + abs(np.angle(pose.circle.up / guess.up)) / 2 < SAME:
            return pose if pose.clarity > FAINT else None
        guess = pose.circle
    return None


@dataclass
class Follower:
    """Keeps to one person from frame to frame, forwards or backwards in time.

    `own` holds what is already known of the person, and `others` of each of the rest. `last` has
    a running mean of the colours, so that it keeps up with the light.
    """

    last: Sighting
    own: Sequence[Sighting]
    others: Sequence[Sequence[Sighting]]
    silhouettes: bool
    searched: float | None = None  # when the whole picture was last searched; None for never to
    velocity: complex = 0
    lost: bool = False

    def step(self, time: float, frame: np.ndarray) -> Pose | None:
        """Return the person's pose in the next frame, or None if they cannot be made out."""
        fitting = []
        for guess in self._guesses(time, frame):
            if (pose := settle(frame, guess, self.silhouettes)) is None:
                continue
            seen = Sighting(time, pose.circle, colours_of(frame, pose))
            # After a loss, as at a cut, a faint pose may be made up from the scenery.
            faintness = self.lost * max(0, CLEAR - pose.clarity) / (CLEAR - FAINT)
            if self.accepts(seen, faintness):
                fitting.append((pose, seen))
                if pose.clarity > CLEAR:
                    break
        self.lost = not fitting
        if self.lost:
            return None
        pose, seen = max(fitting, key=lambda pair: pair[0].clarity)
        if (elapsed := time - self.last.time) and not self._is_early(time):
            velocity = (seen.circle.centre - self.last.circle.centre) / elapsed
            self.velocity += (velocity - self.velocity) * min(1, abs(elapsed) / 0.2)
        drift = (seen.colours - self.last.colours) * min(0.3, abs(elapsed))
        self.last = seen._replace(colours=self.last.colours + drift)
        return pose

    def accepts(self, seen: Sighting, faintness: float = 0) -> bool:
        """Return whether a sighting could be of this person, and fits nobody else better."""
        places = self.expected(seen.time), placed(self.own, seen.time)
        clothes = min(unlike(seen.colours, one.colours) for one in places)
        # Clothes that nearly fit and a size that nearly fits, together, are someone else.
        growth = min(abs(np.log(seen.circle.radius / one.circle.radius)) for one in places)
        if math.hypot(clothes, growth, faintness) > 1 or not self._reaches(seen.time, seen.circle):
            return False
        misfit = clothes + min(seen.circle.apart(one.circle) for one in places)
        rivals = [placed(other, seen.time) for other in self.others]
        margin = 0 if self.lost else SAME / 2
        return all(
            misfit - margin < unlike(seen.colours, rival.colours) + seen.circle.apart(rival.circle)
            for rival in rivals
        )

    def passes(self, other: "Follower", time: float) -> bool:
        """Return whether two who look alike are crossing, so only their paths tell them apart."""
        return (
            unlike(self.last.colours, other.last.colours) < 1
            and self.expected(time).circle.apart(other.expected(time).circle) < JUMP
            and abs(self.velocity - other.velocity) > self.last.circle.radius
        )

    def is_recent(self, time: float) -> bool:
        """Return whether the last sighting still says where to look."""
        return abs(time - self.last.time) <= COAST + 1e-3

    def expected(self, time: float) -> Sighting:
        """Return the last sighting, moved on to where the person should be."""
        return self.last.moved(self.velocity * min(max(time - self.last.time, -COAST), COAST))

    def _is_early(self, time: float) -> bool:
        """Return whether `last` is yet to come, so that it says who to look for, but not where."""
        return self.searched is not None and time < self.last.time - 1e-6

    def _reaches(self, time: float, circle: Circle) -> bool:
        known = min([self.last, *self.own], key=lambda seen: abs(seen.time - time))
        return any(
            circle.apart(one.circle) < JUMP + SPEED * abs(time - one.time)
            and abs(np.log(circle.radius / one.circle.radius)) < 0.4 + abs(time - one.time) / 2
            for one in (self.expected(time), known)
        )

    def _guesses(self, time: float, frame: np.ndarray) -> Iterator[Circle]:
        """Yield places to look, the cheapest first."""
        expected, known = self.expected(time).circle, placed(self.own, time)
        if is_recent := self.is_recent(time) and not self._is_early(time):
            yield expected
        elif -1e-6 < time - known.time < 0.1 and not known.is_traced:
            yield known.circle
        found = []
        if self.searched is not None and self.lost and time - self.searched >= SEARCH_EVERY:
            self.searched, found = time, search(frame, expected.radius / TILE_STEP)
        elif is_recent:
            found = [c for _, c in network.detect(frame, expected.centre, 5 * expected.radius)]
        found = [circle for circle in found if self._reaches(time, circle)]
        yield from sorted(found, key=expected.apart)[:3]
        if is_recent:  # a body that stretches out has left its circle
            yield Circle(expected.centre, 1.2 * expected.up)


def follow(
    frames: Iterable[tuple[float, np.ndarray]],
    own: Sequence[Sighting],
    others: Sequence[Sequence[Sighting]],
    silhouettes: bool,
    is_causal: bool,
) -> Iterator[tuple[Sighting, Pose | None]]:
    """Yield one person's sighting and pose in each frame.

    The `LOOK_BACK` frames before they are first found are traced back from there. After that, each
    frame is answered before the next is read if `is_causal`; or else they are traced back after
    each loss. Where they are lost there is no pose, and only the sighting's time counts.
    """

    def step(one: Follower, time: float, frame: np.ndarray) -> tuple[Sighting, Pose | None]:
        pose = one.step(time, frame)
        return one.last._replace(time=time), pose

    first = next(seen for seen in own if not seen.is_traced)
    follower, frames = Follower(first, own, others, silhouettes, searched=-math.inf), iter(frames)
    waiting: deque[tuple[Sighting, np.ndarray]] = deque()
    for time, frame in frames:
        seen, pose = step(follower, time, frame)
        if pose is not None:
            back = Follower(seen, own, others, silhouettes)
            yield from reversed([step(back, then.time, past) for then, past in reversed(waiting)])
            waiting.clear()
            yield seen, pose
            if is_causal:
                break
            continue
        waiting.append((seen, frame))
        if len(waiting) > LOOK_BACK:
            yield waiting.popleft()[0], None
    yield from ((seen, None) for seen, _ in waiting)
    yield from (step(follower, time, frame) for time, frame in frames)
