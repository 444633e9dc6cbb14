"""A quick look at everyone in a clip: where they are, what they wear and how much they do."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial.distance import pdist

from .._base.cache import Arrays
from .._base.errors import NoAthleteError
from ..tracks.skeleton import SWAP, joints
from ..video.frames import Sampling, Timed
from ..video.reading import too_few_frames
from ..video.source import FrameSource
from .following import CLEAR, FAINT, SAME, Follower, Sighting, colours_of, search, settle, unlike
from .frames import Extent, unmeshed, wires_in
from .network import Circle, Pose

SECONDS = 5  # how much of a long clip is looked at
RATE, FEWEST = 5, 3  # frames a second, and steps between frames in all
LOOKS = 0, 0.5, 0.9, 0.25, 0.7  # shares of the stretch; the last two only if nobody is followed yet
MOST_PEOPLE = 6
JITTER = 0.04  # radii by which the limbs of someone who stands still seem to move
MINOR = 2  # someone this many times smaller than another is not searched for a second time
MESHED, GAIN = 0.6, 0.1  # poses behind a fence are less clear, and gain this without its wires
AS_ONE = 0.45  # the share of their motion by which a person and their reflection seem to differ
REFLECTED = 0.1  # a reflection's share of its person's score, which makes it a bystander

_LIMBS = joints("shoulder", "elbow", "wrist", "knee", "ankle")
_Seen = dict[int, tuple[Sighting, Pose]]  # by the frame's index


@dataclass(frozen=True, eq=False)
class Person:
    """Someone in a clip, in pixels of the frames. A higher `score` is a likelier athlete."""

    id: int  #: counted from 0 in the order of finding, so the same whoever is asked for
    sightings: list[Sighting]
    joints: np.ndarray
    score: float
    certainty: float  #: the highest of their poses
    flatness: float  #: the share of the body that has one of four tones

    @property
    def x(self) -> float:
        """The usual place across the picture."""
        return float(np.median([seen.circle.centre.real for seen in self.sightings]))

    @property
    def size(self) -> float:
        """The usual radius."""
        return float(np.median([seen.circle.radius for seen in self.sightings]))


class Survey(NamedTuple):
    """Everyone who is seen in a few seconds from `start`, the likeliest athlete first."""

    start: float
    people: list[Person]


def survey_sampling(extent: Extent) -> Sampling:
    """Return the frames in which people are looked for."""
    return extent.sampling(max(RATE, FEWEST / extent.duration))


def find_people(source: FrameSource) -> Survey:
    """Return the people of a window, or of the first stretch of a long one that has any."""
    extent = Extent.of(source)
    spare, is_point = extent.duration - SECONDS, isinstance(source.clip.follow, tuple)
    # A recording may open with someone at the camera, but a point speaks of the first frame.
    for share in [0.0] if spare <= 0 or is_point else [0.5, 0.2, 0.8, 0, 1]:
        if (survey := survey_from(source, extent.start + share * spare)).people:
            return survey
    raise NoAthleteError(
        f"{source.clip.name}: nobody can be found. The athlete must be at least a sixth of the "
        "picture's height, or of the crop's, with the head in view, and not behind a dense net or "
        "fence."
    )


def surveyed(source: FrameSource, start: float) -> Arrays:
    """Return what is stored of the stretch of a window that opens at `start`."""
    extent = Extent.of(source)
    part = source.part(extent.part(source.clip, start, SECONDS))
    return part.stored(_survey, survey_sampling(extent), as_filmed=True)


def survey_from(source: FrameSource, start: float) -> Survey:
    """Return the people in the stretch of a window that opens at `start`."""
    found, people = surveyed(source, start), []
    for index, score in enumerate(found["scores"].tolist()):
        rows = found["person"] == index
        joints, certainty = found["joints"][rows] @ [1, 1j], float(found["certainty"][rows].max())
        people.append(
            Person(
                index,
                sightings_in(found, rows),
                joints,
                score,
                certainty,
                float(found["flatness"][index]),
            )
        )
    return Survey(start, sorted(people, key=lambda person: -person.score))


def sightings_in(found: Arrays, rows: np.ndarray) -> list[Sighting]:
    """Return some of the sightings that are stored, with a column for each of their fields."""
    circles = [Circle(*pair) for pair in (found["circles"][rows] @ [1, 1j]).tolist()]
    times, is_traced = (found[name][rows].tolist() for name in ("times", "is_traced"))
    return list(map(Sighting, times, circles, found["colours"][rows], is_traced))


def as_pairs(points: object) -> np.ndarray:
    """Return complex points as (x, y) along a new last axis."""
    array = np.asarray(points, complex)
    return np.stack([array.real, array.imag], axis=-1)


def _survey(source: FrameSource, sampling: Sampling) -> Arrays:
    if len(frames := list(source.stream(sampling))) < 2:
        raise too_few_frames(source.clip)
    wires, people = 0, _everyone(frames)
    for kind in _likely_wires(frames, people):
        behind = _everyone([(time, unmeshed(frame, kind)) for time, frame in frames])
        if _clarity(behind) > max(_clarity(people) + GAIN, CLEAR):
            wires, people = kind, behind
    scores = np.array([_score(one, len(frames), frames[0][1].shape) for one in people])
    sizes = [median(seen.circle.radius for seen in _sightings(one)) for one in people]
    for far, near in combinations(np.argsort(sizes), 2):
        if _is_reflection(people[far], people[near]):
            scores[far] = REFLECTED * scores[near]
    rows = [(k, *person[index]) for k, person in enumerate(people) for index in sorted(person)]
    return {
        "wires": np.array(wires),
        "scores": scores,
        "flatness": np.array([_flatness(one, frames) for one in people]),
        "person": np.array([k for k, _, _ in rows]),
        "is_traced": np.array([seen.is_traced for _, seen, _ in rows], bool),
        "times": np.array([seen.time for _, seen, _ in rows]),
        "circles": as_pairs([seen.circle for _, seen, _ in rows]),
        "colours": np.array([seen.colours for _, seen, _ in rows]),
        "joints": as_pairs([pose.joints for _, _, pose in rows]),
        "certainty": np.array([pose.certainty for _, _, pose in rows]),
    }


def _everyone(frames: list[Timed]) -> list[_Seen]:
    people: list[_Seen] = []
    moments = [round(share * (len(frames) - 1)) for share in LOOKS]
    distinct = [*dict.fromkeys([*moments, *range(len(frames))])]  # few frames would be tried twice
    for count, index in enumerate(distinct[: len(LOOKS)], 1):
        n_known = len(people)
        _look(frames, index, people)
        is_followed = any(len(person) > len(frames) / 2 for person in people)
        is_settled = len(people) == n_known and all(moments[2] in person for person in people)
        if is_followed and (is_settled or count >= 3):
            break
    return [person for person in people if len(person) > 1]


def _clarity(people: list[_Seen]) -> float:
    """Return how clear the clearest person usually is."""
    return max((median(pose.clarity for _, pose in one.values()) for one in people), default=0)


def _flatness(person: _Seen, frames: list[Timed]) -> float:
    """Return the usual share of a silhouette in its four commonest tones, whatever its contrast."""
    shares, flags = [], cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    for at, (_, pose) in list(person.items())[:5]:
        assert pose.silhouette is not None
        inside = cv2.erode(np.unpackbits(pose.silhouette, axis=-1), None) > 0
        square = cv2.warpAffine(frames[at][1], pose.transform, inside.shape, flags=flags)
        if len(greys := cv2.medianBlur(square[..., 1], 3)[inside]):
            counts, reach = np.bincount(greys, minlength=256), round(int(np.ptp(greys)) / 50)
            for _ in range(4):
                tone = np.convolve(counts, np.ones(2 * reach + 1), "same").argmax()
                counts[max(0, tone - reach) : tone + reach + 1] = 0
            shares.append(1 - counts.sum() / len(greys))
    return median(shares or [0])


def _likely_wires(frames: list[Timed], people: list[_Seen]) -> Iterator[int]:
    """Yield the kinds of wires without which the frames are worth searching again."""
    seen = max(people, key=len, default={})
    for kind in () if _clarity(people) > MESHED else wires_in(frames[len(frames) // 2][1]):
        gains = [
            (pose.clarity if pose else 0) - seen[at][1].clarity
            for at in sorted(seen)[:3]
            for pose in [settle(unmeshed(frames[at][1], kind), seen[at][1].circle, False)]
        ]
        if len(seen) <= len(frames) / 2 or median(gains) > GAIN / 2:
            yield kind


def _is_reflection(one: _Seen, other: _Seen) -> bool:
    """Tell whether two people wear the same, and move as one with left and right exchanged.

    The distances between the limbs' joints in space are compared, which no viewpoint changes.
    """
    shared = [at for at in one if at in other]
    clothes = [unlike(one[at][0].colours, other[at][0].colours) for at in shared]
    if len(shared) < 3 or np.median(clothes) > 0.5:
        return False
    changes, sure = [], []
    for person, limbs in ((one, _LIMBS), (other, [SWAP[joint] for joint in _LIMBS])):
        spans = np.array([pdist(person[at][1].world[limbs]) for at in shared])
        changes.append((spans - spans.mean(axis=0)) / spans.mean())
        sure.append([person[at][1].confidence[limbs] for at in shared])
    a, b = changes * np.min(sure, axis=0)[:, np.triu_indices(len(_LIMBS), 1)].prod(axis=1)
    return bool(np.linalg.norm(a - b) < AS_ONE * np.linalg.norm(a + b) / 2)


def _sightings(person: _Seen) -> list[Sighting]:
    return [person[index][0] for index in sorted(person)]


def _look(frames: list[Timed], index: int, people: list[_Seen]) -> None:
    """Search one frame, and follow each newcomer through the others."""
    time, frame = frames[index]

    def is_taken(pose: Pose, at: int) -> bool:
        # Not by the circle, since a cut that misses the legs gives the same person another one.
        poses = [one[at][1] for one in people if at in one]
        return any(other.covers(pose) or pose.covers(other) for other in poses)

    def follower(person: _Seen, last: Sighting) -> Follower:
        others = [_sightings(one) for one in people if one is not person]
        return Follower(last, [last], others, silhouettes=True)

    known = [one[index][0].circle for one in people if index in one]
    circles = search(frame, max((circle.radius for circle in known), default=0) / MINOR)
    circles = [circle for circle in circles if all(circle.apart(one) > SAME for one in known)]
    circles = sorted(circles, key=lambda circle: -circle.radius)[: 2 * MOST_PEOPLE]
    poses = [pose for circle in circles if (pose := settle(frame, circle, silhouette=True))]
    started: list[_Seen] = []
    for first in sorted(poses, key=lambda pose: -pose.clarity):
        if first.clarity < (FAINT + CLEAR) / 2 or is_taken(first, index):
            continue
        seen = Sighting(time, first.circle, colours_of(frame, first))
        for person in (one for one in people if index not in one):  # found before, and lost
            last, _ = person[min(person, key=lambda at: abs(at - index))]
            if follower(person, last).accepts(seen):
                break
        else:
            if len(known) + len(started) >= MOST_PEOPLE:
                continue
            people.append(person := {})
        person[index] = seen, first
        started.append(person)
    for onwards in (range(index + 1, len(frames)), range(index - 1, -1, -1)):
        going = [(person, follower(person, person[index][0])) for person in started]
        for at in onwards:
            time, frame = frames[at]
            going = [(one, f) for one, f in going if at not in one and f.is_recent(time)]
            passing = [any(f.passes(g, time) for _, g in going) for _, f in going]
            places = {id(one): [f.expected(time)] for one, f in going}
            for (person, tracker), is_passing in zip(going, passing, strict=True):
                if is_passing:
                    tracker.last = tracker.expected(time)._replace(time=time)
                    continue
                tracker.others = [
                    places.get(id(one)) or _sightings(one) for one in people if one is not person
                ]
                if (pose := tracker.step(time, frame)) and not is_taken(pose, at):
                    person[at] = tracker.last._replace(is_traced=at < index), pose


def _score(person: _Seen, n_frames: int, shape: tuple[int, ...]) -> float:
    """Return the limbs' motion against the body, weighed by size, centrality and presence."""
    poses = [pose for _, pose in person.values()]
    centres, ups = np.array([pose.circle for pose in poses]).T
    radius = np.median(abs(ups))
    bodies = np.array([pose.joints for pose in poses]) - centres[:, None]
    bodies /= np.polyval(np.polyfit(t := list(person), abs(ups), 1), t).clip(radius / 2)[:, None]
    usual = np.median(bodies.real, axis=0) + 1j * np.median(bodies.imag, axis=0)
    sure = np.array([pose.confidence for pose in poses])
    # The network mixes up the left and right of someone who stands still, which is not motion.
    motion = np.minimum(
        *(((sure * abs(bodies - rest))[:, _LIMBS] ** 2).mean(1) for rest in (usual, usual[[*SWAP]]))
    )
    action = np.sqrt(motion).mean()
    action *= action / (action + JITTER)
    off_centre = np.mean(2 * centres.real / shape[1] - 1)
    # An unclear skeleton jitters, which is not motion either.
    presence = sum(min(1, (pose.clarity - FAINT) / 0.25) for pose in poses) / n_frames
    return action * radius / shape[0] * (1 - off_centre**2 / 2) * presence
