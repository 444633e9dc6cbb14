"""The events of several recordings, which teach each other: guess, learn, and refine the times."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from .._base.errors import ClipError
from .._base.parallel import try_clips
from ..observation import BodyUse
from ..video.clip import BY_EXAMPLE, BY_LIMBS, BY_MOTION, Clip, whole_of
from ..video.window import in_one_skeleton
from .guess import guess
from .learner import Lesson, learn
from .result import Found, Repetitions, repetitions_of
from .series import smooth
from .signals import Event, Signals, frames_of, signals_of
from .timing import FEW, refine

RIVAL = 0.5  # share of a single attempt's best score at which another moment may be its event
UNSTRUCK = 0.7  # the score under which a motion without the usual impact is left out
SAME = 0.15  # seconds within which two events are one


class Marked(NamedTuple):
    """A whole recording, and what a person has said of it, in real seconds."""

    clip: Clip
    examples: Sequence[float] = ()  #: events, which are never moved
    dropped: Sequence[float] = ()  #: moments that are no events
    single: bool = False  #: whether it is a clip of one attempt


def _examples(recording: Clip, given: Any) -> list[float]:
    times = list(given) if np.iterable(given) and not isinstance(given, str) else [given]
    end = float(frames_of(recording)["end"]) if times else 0
    for time in times:
        if not (isinstance(time, Real) and 0 <= float(time) <= end):
            raise ClipError(
                f"{recording.name}: an example must be a time from 0 to {end:.2f} real seconds, "
                f"got {time!r}."
            )
    return sorted(set(map(float, times)))


def _shared_out(athletes: list[Signals], *marks: Sequence[float]) -> Iterator[Signals]:
    """Give each mark to the athlete who is busier then, and leave out one with few examples."""
    speeds = [np.square(x.series.velocity(x.series.points, 0.1)).sum((1, 2)) for x in athletes]
    busy = [smooth(speed, 0.25) / (speed.mean() + 1e-9) for speed in speeds]
    at = athletes[0].series.at
    owners = [np.argmax([one[at(times)] for one in busy], axis=0) for times in marks]
    kept = np.flatnonzero(np.bincount(owners[0], minlength=len(busy)) >= len(marks[0]) / 3)
    for index in kept:
        examples = np.compress((owners[0] == index) | (len(kept) == 1), marks[0]).tolist()
        dropped = np.compress(owners[1] == index, marks[1]).tolist()
        yield replace(athletes[index], examples=examples, dropped=dropped)


def spans_of(times: np.ndarray, guesses: np.ndarray) -> np.ndarray:
    """Return each event's start and end: those of its guess, or else as far off as is usual."""
    if not (len(times) and len(guesses)):
        return times[:, None] + [-0.5, 0.5]
    lags = times - guesses[abs(times[:, None] - guesses[:, 1]).argmin(axis=1), 1]
    likely = times - np.quantile(lags, 0.5, method="lower")
    nearest = guesses[abs(likely[:, None] - guesses[:, 1]).argmin(axis=1)]
    spans = likely[:, None] + np.median(guesses[:, [0, 2]] - guesses[:, [1]], axis=0)
    is_own = (nearest[:, 0] <= likely) & (likely <= nearest[:, 2])
    spans[is_own] = nearest[is_own][:, [0, 2]]
    between = np.c_[spans[1:, 0], spans[:-1, 1]].mean(axis=1).clip(times[:-1], times[1:])
    limits = np.c_[np.r_[-np.inf, between], np.r_[between, np.inf]]
    return spans.clip(*np.split(limits, 2, axis=1)).round(3)


def _snap_to_frames(events: list[Event]) -> None:
    """Put events on their nearest frames if the examples lie on frames, as a person's marks do."""
    frames = functools.cache(frames_of)

    def nearest(one: Event) -> float:
        times = frames(one.signals.clip)["times"]
        return float(times[abs(times - one.time).argmin()])

    misses = [abs(nearest(one) - one.time) for one in events if one.found_by == BY_EXAMPLE]
    for one in events if misses and np.median(misses) < 0.002 else ():
        one.time = one.time if one.found_by == BY_EXAMPLE else nearest(one)


def proposed(signals: Lesson, peaks: np.ndarray, kind: str, is_taught: bool) -> list[list[float]]:
    """Return the time and the score of each of the learner's peaks that may be an event."""
    rows = signals.guesses
    if signals.single:
        peaks = np.r_[peaks[:1], peaks[1:3][peaks[1:3, 1] > RIVAL * peaks[:1, 1].sum()]]
    elif not (kind or is_taught) and len(rows):  # a cycle that the recording cuts off is none
        peaks = peaks[(rows[0, 0] <= peaks[:, 0]) & (peaks[:, 0] <= rows[-1, 2])]
    if kind == "pixels" and not is_taught and len(rows):  # their top speed is the finer time
        nearest = rows[abs(peaks[:, :1] - rows[:, 1]).argmin(axis=1), 1]
        peaks[:, 0] = np.where(abs(nearest - peaks[:, 0]) < SAME, nearest, peaks[:, 0])
    return peaks.tolist()


def _kept(events: list[Event], best: dict[int, Event], is_taught: bool) -> list[Event]:
    """Return those of an athlete's events, which are in order of trust, that stay."""
    kept: list[Event] = []
    strikes = not is_taught and any(one.is_struck and not one.is_missable for one in events)
    for one in events:
        taken = [*(other.time for other in kept), *one.signals.dropped]
        is_new = all(abs(one.time - time) > SAME for time in taken)
        is_weak = strikes and one.is_unsure and not one.is_struck and one.score < UNSTRUCK
        is_sure = one.signals.single or one.found_by == BY_EXAMPLE
        kept += [one] * (best[one.slot] is one and (is_sure or (is_new and not is_weak)))
    return sorted(kept, key=lambda one: one.time)


def _search(athletes: Sequence[Signals], indices: Sequence[int]) -> Iterator[Found]:
    """Yield the events of athletes whose series are alike, each in the recording of an index."""
    guesses, kind = guess([x.series for x in athletes], [x.single for x in athletes])
    athletes = [replace(x, guesses=rows) for x, rows in zip(athletes, guesses, strict=True)]
    how, is_taught = BY_MOTION if kind == "pixels" else BY_LIMBS, any(x.examples for x in athletes)
    slots, events, places = itertools.count(-1, -1), [], defaultdict[Any, list](list)
    for index, one, peaks in zip(indices, athletes, learn(athletes), strict=True):
        own = [Event(one, next(slots), time, 1, BY_EXAMPLE) for time in one.examples]
        for time, score in proposed(one, peaks, kind, is_taught):
            own.append(Event(one, index if one.single else next(slots), time, score, how))
        # A recording with enough events shows its own sound and delay, unless examples say.
        place = None if is_taught or len(own) < FEW else one
        places[place] += own
        events.append((own, place))
    delays = {place: refine(own, kind) if own else (None, None) for place, own in places.items()}
    _snap_to_frames(every := [*itertools.chain(*places.values())])
    best = {x.slot: x for x in sorted(every, key=lambda x: (x.is_struck, x.score))}
    for one, (own, place) in zip(athletes, events, strict=True):
        own = _kept(own, best, is_taught)
        yield Found(one, own, spans_of(np.array([x.time for x in own]), one.guesses), delays[place])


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
        examples = _examples(clips[index], examples)
        use = together if single else BodyUse.of_recording(clips[index], body)
        return use, [*_shared_out(signals_of(clips[index], use, single), examples, dropped)]

    results: list[Any] = try_clips(read, range(len(clips)), n_jobs, "Finding events")
    groups, found = defaultdict(list), defaultdict(list)
    for index, result in enumerate(results):
        for one in () if isinstance(result, ClipError) else result[1]:
            shapes = one.series.parts, one.series.points.shape[1:], one.series.angles.shape[1:]
            groups[shapes].append((one, index))
    for athletes, indices in (zip(*group, strict=True) for group in groups.values()):
        for index, athlete in zip(indices, _search(athletes, indices), strict=True):
            found[index].append(athlete)
    for index, (clip, *_) in enumerate(recordings):
        if isinstance(results[index], ClipError):
            results[index].clip = clip
        else:
            length = clip.before if before is None else before
            model = replace(clip, event=0, before=length, after=after)
            results[index] = repetitions_of(model, found[index], whole, results[index][0])
    return results
