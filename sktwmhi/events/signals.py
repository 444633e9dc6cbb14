"""What is read from a recording: the athlete's track or else the pixels, and onsets of sound."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from .._base.cache import Arrays
from .._base.errors import NoAthleteError, NoMotionError
from .._base.parallel import progress
from ..observation import BodyUse, FrameSource, Needs, Observation
from ..observation.gate import measure, observe_stretch
from ..video.clip import Clip
from ..video.frames import Sampling
from .activity import WORKING_SIDE, Activity
from .bursts import MIN_AMOUNT
from .learner import Lesson
from .onsets import find_onsets
from .series import Series, series_of


@dataclass(frozen=True, eq=False, kw_only=True)
class Signals(Lesson):
    """What is seen, heard and marked of one athlete."""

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


def _picture(source: FrameSource, _: Observation) -> Arrays:
    activity, n_frames = Activity(source.info.fps), round(source.info.duration * source.info.fps)
    for timed in progress(source.stream(Sampling(max_side=WORKING_SIDE)), "Watching", n_frames):
        activity.add(*timed)
    return {name: np.asarray(x) for name, x in activity.series()._asdict().items() if np.size(x)}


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
    signals = partial(
        Signals, guesses=np.empty((0, 4)), single=single, **measure(recording, _sounds)
    )
    if not body:
        series = Series(**{name: x[()] for name, x in measure(recording, _picture).items()})
        if single and series.amount.max() <= MIN_AMOUNT:
            raise NoMotionError(
                f"{recording.name}: nothing moves, so there is no event to align on."
            )
        return [signals(series, clip=recording)]
    athletes = [observe_stretch(recording, Needs(roles=(role,))) for role in body.roles]
    if any(one.athletes[0].found.sum() < 2 for one in athletes):
        raise NoAthleteError(f"{recording.name}: the athlete is lost in every frame.")
    return [signals(series_of(*x.people.values()), clip=x.clip) for x in athletes]
