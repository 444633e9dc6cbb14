"""What is read from a recording: the athlete's track or else the pixels, and onsets of sound."""

from dataclasses import dataclass, field
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from .._base.cache import Arrays
from .._base.errors import ClipError, NoAthleteError, NoMotionError
from .._base.parallel import progress
from ..observation import ATHLETE, BodyUse, FrameSource, Observation
from ..observation.gate import measure, observe_stretch
from ..video.clip import Clip
from ..video.frames import Sampling
from .activity import WORKING_SIDE, Activity
from .bursts import MIN_AMOUNT
from .learner import Lesson
from .onsets import find_onsets
from .series import Series, series_of

Delay = tuple[float, str]  # the seconds by which the sound is late, and what showed that


@dataclass(eq=False, kw_only=True)
class Signals(Lesson):
    """What is seen, heard and marked of one athlete, and in the end their `events`."""

    clip: Clip  #: the whole recording
    frames: np.ndarray  #: the time of each
    onsets: np.ndarray  #: (n, 4) time, and dB in three bands
    events: list["Event"] = field(default_factory=list)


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
    delay: Delay | None = None  #: of the sound that timed it


def _picture(source: FrameSource, _: Observation) -> Arrays:
    activity, n_frames = Activity(source.info.fps), round(source.info.duration * source.info.fps)
    for timed in progress(source.stream(Sampling(max_side=WORKING_SIDE)), "Watching", n_frames):
        activity.add(*timed)
    return {name: np.asarray(x) for name, x in activity.series()._asdict().items() if np.size(x)}


def _sounds(source: FrameSource, _: Observation) -> Arrays:
    onsets = find_onsets(source.sound()) / (source.info.slowdown, 1, 1, 1)
    return {"onsets": onsets, "frames": source.frame_times(), "end": np.array(source.info.duration)}


def signals_of(recording: Clip, body: BodyUse, single: bool, examples: Any = ()) -> list[Signals]:
    """Measure a whole source: for each athlete, or else from the pixels. All get the `examples`.

    A `single` attempt need not hold any rest, but something must move in it.
    """
    heard: dict[str, Any] = dict(measure(recording, _sounds))
    end, is_list = float(heard.pop("end")), np.iterable(examples) and not isinstance(examples, str)
    for time in (times := list(examples) if is_list else [examples]):
        if not (isinstance(time, Real) and 0 <= float(time) <= end):
            raise ClipError(
                f"{recording.name}: an example must be a time from 0 to {end:.2f} real seconds, "
                f"got {time!r}."
            )
    signals = partial(Signals, examples=sorted(set(map(float, times))), single=single, **heard)
    if not body:
        picture: dict[str, Any] = {name: x[()] for name, x in measure(recording, _picture).items()}
        if single and picture["amount"].max() <= MIN_AMOUNT:
            raise NoMotionError(
                f"{recording.name}: nothing moves, so there is no event to align on."
            )
        return [signals(series=Series(**picture), clip=recording)]
    athletes = [observe_stretch(clip, ATHLETE) for clip in body.following(recording)]
    if any(one.athletes[0].found.sum() < 2 for one in athletes):
        raise NoAthleteError(f"{recording.name}: the athlete is lost in every frame.")
    return [signals(series=series_of(*x.people.values()), clip=x.clip) for x in athletes]
