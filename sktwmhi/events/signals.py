"""What is read from a recording: the athlete's track or else the pixels, and onsets of sound."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from .._base.cache import Arrays
from .._base.errors import NoAthleteError, NoMotionError
from ..observation import BodyUse, FrameSource, Needs, Observation
from ..observation.gate import measure, observe_stretch
from ..video.clip import Clip
from .activity import measure_activity
from .bursts import MIN_AMOUNT, find_bursts, timed
from .learner import Lesson
from .onsets import find_onsets
from .series import Series, series_of


@dataclass(frozen=True, eq=False, kw_only=True)
class Signals(Lesson):
    """What is seen, heard and marked of one athlete. Only pixels come with their `guesses`."""

    clip: Clip  #: the whole recording
    onsets: np.ndarray  #: (n, 4) time, and dB in three bands


@dataclass(eq=False)
class Event:
    """A moment that may be an event. Of those in one `slot`, only one is."""

    signals: Signals
    slot: int
    time: float
    score: float
    found_by: str
    is_struck: bool = False  #: whether a sound or a ball shows the impact plainly
    is_unsure: bool = False  #: whether there is cause to doubt its time, whatever its score
    is_missable: bool = False  #: whether its cue is a flying ball, whose absence disproves nothing


def _activity(source: FrameSource, _: Observation, single: bool) -> Arrays:
    (amount, speed, series), fps = measure_activity(source), source.info.fps
    bursts = find_bursts(amount, fps, series).clip(series.first)
    if single and not len(bursts) and amount.max() > MIN_AMOUNT:
        bursts = np.array([[series.first, series.last]])
    fields = {name: np.asarray(getattr(series, name)) for name in Series._fields[:5]}
    return fields | {"bursts": timed(bursts, speed, fps)}


def _sounds(source: FrameSource, _: Observation) -> Arrays:
    onsets = find_onsets(source.sound())
    onsets[:, 0] /= source.info.slowdown
    return {"onsets": onsets}


def _frames(source: FrameSource, _: Observation) -> Arrays:
    return {"times": source.frame_times(), "end": np.array(source.info.duration)}


def frames_of(recording: Clip) -> Arrays:
    """Return the ``times`` of a whole source's frames, and the ``end`` of the last."""
    return measure(recording, _frames)


def signals_of(recording: Clip, body: BodyUse, single: bool) -> list[Signals]:
    """Measure a whole source: for each athlete, or else from the pixels.

    A `single` attempt need not hold any rest, but something must move in it.
    """
    signals = partial(Signals, single=single, onsets=measure(recording, _sounds)["onsets"])
    if not body:
        found = measure(recording, _activity, single)
        if single and not len(found["bursts"]):
            raise NoMotionError(
                f"{recording.name}: nothing moves, so there is no event to align on."
            )
        fields: list[Any] = [found[name][()] for name in Series._fields[:5]]
        return [signals(Series(*fields), found["bursts"], clip=recording)]
    athletes = [observe_stretch(recording, Needs(roles=(role,))) for role in body.roles]
    if any(one.athletes[0].found.sum() < 2 for one in athletes):
        raise NoAthleteError(f"{recording.name}: the athlete is lost in every frame.")
    return [signals(series_of(*x.people.values()), np.empty((0, 4)), clip=x.clip) for x in athletes]
