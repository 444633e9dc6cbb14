"""The events of several recordings, which teach each other: guess, learn, and refine the times."""

import bisect
import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._base.errors import ClipError
from .._base.parallel import try_clips
from ..observation import BodyUse
from ..video.clip import BY_EXAMPLE, BY_LIMBS, BY_MOTION, Clip, whole_of
from ..video.window import in_one_skeleton
from .guess import guess
from .learner import Lesson, learn
from .result import Repetitions, repetitions_of
from .series import smooth
from .signals import Event, Signals, signals_of
from .timing import FEW, refine

RIVAL = 0.5  # share of a single attempt's best score at which another moment may be its event
SAME = 0.15  # seconds within which two events are one


class Marked(NamedTuple):
    """A whole recording, and what a person has said of it, in real seconds."""

    clip: Clip
    examples: Sequence[float] = ()  #: events, which are never moved
    dropped: Sequence[float] = ()  #: moments that are no events
    single: bool = False  #: whether it is a clip of one attempt


def _shared_out(athletes: list[Signals], dropped: Sequence[float]) -> list[Signals]:
    """Give each mark to the athlete who is busier then, and leave out one with few examples."""
    speeds = [np.square(x.series.velocity(x.series.points, 0.1)).sum((1, 2)) for x in athletes]
    busy = np.argmax([smooth(speed, 0.25) / (speed.mean() + 1e-9) for speed in speeds], axis=0)
    examples, at = athletes[0].examples, athletes[0].series.at
    for index, one in enumerate(athletes):
        one.examples, one.dropped = (
            [t for t in x if busy[at(t)] == index] for x in (examples, dropped)
        )
    if len(kept := [one for one in athletes if len(one.examples) >= len(examples) / 3]) == 1:
        kept[0].examples = examples
    return kept


def _snap_to_frames(events: list[Event]) -> None:
    """Put events on their nearest frames if the examples lie on frames, as a person's marks do."""
    nearest = {x: float(x.signals.frames[abs(x.signals.frames - x.time).argmin()]) for x in events}
    misses = [abs(nearest.pop(one) - one.time) for one in events if one.found_by == BY_EXAMPLE]
    for one in nearest if misses and np.median(misses) < 0.002 else ():
        one.time = nearest[one]


def propose(lessons: Sequence[Lesson]) -> tuple[list[np.ndarray], str]:
    """Guess, and then learn. Return each lesson's rows of a time and a score, and their `kind`."""
    guesses, kind = guess([x.series for x in lessons], [x.single for x in lessons])
    for one, rows in zip(lessons, guesses, strict=True):
        one.guesses = rows
    found, is_taught = [], any(x.examples for x in lessons)
    for one, rows, peaks in zip(lessons, guesses, learn(lessons), strict=True):
        if one.single:
            peaks = np.r_[peaks[:1], peaks[1:3][peaks[1:3, 1] > RIVAL * peaks[:1, 1].sum()]]
        elif not (kind or is_taught) and len(rows):  # a cycle that the recording cuts off is none
            peaks = peaks[(rows[0, 0] <= peaks[:, 0]) & (peaks[:, 0] <= rows[-1, 2])]
        if kind == "pixels" and not is_taught and len(rows):  # their top speed is the finer time
            nearest = rows[abs(peaks[:, :1] - rows[:, 1]).argmin(axis=1), 1]
            peaks[:, 0] = np.where(abs(nearest - peaks[:, 0]) < SAME, nearest, peaks[:, 0])
        found.append(peaks)
    return found, kind


def _search(athletes: Sequence[Signals], indices: Sequence[int]) -> None:
    """Give athletes whose series are alike their events. Each is in the recording of an index."""
    found, kind = propose(athletes)
    how, is_taught = BY_MOTION if kind == "pixels" else BY_LIMBS, any(x.examples for x in athletes)
    slots, places = itertools.count(-1, -1), defaultdict[Any, list[Event]](list)
    for index, one, peaks in zip(indices, athletes, found, strict=True):
        own = [Event(one, next(slots), time, 1, BY_EXAMPLE) for time in one.examples]
        for time, score in peaks.tolist():
            own.append(Event(one, index if one.single else next(slots), time, score, how))
        # A recording with enough events shows its own sound and delay, unless examples say.
        places[None if is_taught or len(own) < FEW else one] += own
    _snap_to_frames(events := [x for own in places.values() if own for x in refine(own, kind)])
    for event in events:  # two motions may have been drawn to one impact
        one, is_kept = event.signals, event.signals.single or event.found_by == BY_EXAMPLE
        taken = [*(other.time for other in one.events), *one.dropped]
        if is_kept or all(abs(event.time - time) > SAME for time in taken):
            bisect.insort(one.events, event, key=lambda x: x.time)


def find_events(
    recordings: Sequence[Marked],
    *,
    before: float | None = None,
    after: float = 0,
    whole: bool = False,
    body: Any = "auto",
    n_jobs: int | None = None,
) -> list[Repetitions | ClipError]:
    """Return each recording's repetitions, or why it cannot be used, which stops no other.

    The examples and dropped moments of all teach all. What is measured in a recording is stored,
    so a second call with other marks only learns again. The options are as for
    :func:`find_repetitions`.
    """
    clips = in_one_skeleton([whole_of(one.clip) for one in recordings])
    singles = [clip for clip, one in zip(clips, recordings, strict=True) if one.single]
    together = BodyUse.of(singles, body, n_jobs) if singles else BodyUse()

    def read(index: int) -> tuple[BodyUse, list[Signals]]:
        _, examples, dropped, single = recordings[index]
        use = together if single else BodyUse.of_recording(clips[index], body)
        return use, _shared_out(signals_of(clips[index], use, single, examples), dropped)

    results: list[Any] = try_clips(read, range(len(clips)), n_jobs, "Finding events")
    groups = defaultdict(list)
    for index, result in enumerate(results):
        for one in () if isinstance(result, ClipError) else result[1]:
            shapes = one.series.parts, one.series.points.shape[1:], one.series.angles.shape[1:]
            groups[shapes].append((one, index))
    for group in groups.values():
        _search(*zip(*group, strict=True))
    for index, (clip, *_) in enumerate(recordings):
        if isinstance(results[index], ClipError):
            results[index].clip = clip
        else:
            length = clip.before if before is None else before
            model = replace(clip, event=0, before=length, after=after)
            results[index] = repetitions_of(model, whole, *results[index])
    return results
