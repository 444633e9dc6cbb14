"""A recording's events as clips, each with its confidence."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..observation import BodyUse
from ..video.clip import BY_EXAMPLE, BY_SOUND, Clip
from ..video.window import within_source
from .series import RATE
from .signals import Event, Signals

SHORTEST = 0.07  # seconds of footage before a found event, unless two frames take longer
EDGE = 0.2  # seconds from an end of the footage within which a motion may be cut off
UNSURE = 0.4  # what is left of the confidence in an event whose time is in doubt
STRUCK = 0.4  # what a plain impact leaves of the doubt about a motion


@dataclass(frozen=True, eq=False)
class Repetitions(Sequence[Clip]):
    """The repetitions of a recording: a sequence of clips, which any estimator takes.

    Times are real seconds from the recording's first frame.

    Attributes
    ----------
    clips : list of Clip, of length n
        A window of the recording for each repetition.
    events : ndarray of shape (n,)
        The moment that the examples mark. Without any, the impact or else the fastest moment.
    starts, ends : ndarray of shape (n,)
        When each motion begins and ends.
    heard : bool ndarray of shape (n,)
        Whether the event comes from a sound.
    confidence : ndarray of shape (n,)
        From 0 to 1, as each clip's own. It ranks the events, and is no probability.
    doubtful : bool ndarray of shape (n,)
        Whether the confidence is under 0.5, so that a person should look at the event.
    delay : float or None
        The seconds that the sound usually took to reach the camera, already taken off `events`.
    delay_cue : {"example", "ball", "speed", "guess"} or None
        What showed the delay: the examples, the ball, the pixels' peak of speed, or nothing.
    paths : dict
        For the `follow` of each athlete who was tracked, an array of shape (m, 3): a time, and the
        x and y of their hips in displayed pixels.
    body : BodyUse
        Whether the body was used. If it was not, its `note` says why.

    Examples
    --------
    >>> import numpy as np
    >>> from sktwmhi import find_repetitions
    >>> found = find_repetitions(np.zeros((60, 48, 64), np.uint8))  # nothing moves
    >>> len(found), found.events.shape, found.delay
    (0, (0,), None)
    """

    clips: list[Clip]
    events: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    heard: np.ndarray
    delay: float | None
    delay_cue: str | None
    paths: dict[Any, np.ndarray] = field(default_factory=dict)
    body: BodyUse = field(default_factory=BodyUse)

    @property
    def confidence(self) -> np.ndarray:  # noqa: D102
        return np.array([clip.confidence for clip in self.clips], float)

    @property
    def doubtful(self) -> np.ndarray:  # noqa: D102
        return np.array([clip.doubtful for clip in self.clips], bool)

    def __len__(self) -> int:
        return len(self.clips)

    def __getitem__(self, index: Any) -> Any:
        return self.clips[index]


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
    return spans.clip(np.r_[-np.inf, between][:, None], np.r_[between, np.inf][:, None]).round(3)


def _clip(model: Clip, event: Event, span: np.ndarray) -> Clip:
    steps = np.diff(event.signals.frames[:100])
    shortest = max(SHORTEST, steps[0], np.median(steps))
    series, follow, time = event.signals.series, event.signals.clip.follow, event.time
    at, confidence = int(series.at(time)), 1.0
    if event.found_by != BY_EXAMPLE:
        time = float(np.clip(time, series.first + shortest, series.last))
        doubt = (1 - np.clip(event.score, 0, 1)) * (STRUCK if event.is_struck else 1)
        seen = series.seen[max(0, at - RATE // 4) : at + RATE // 4 + 1].mean()
        is_cut_off = not event.is_struck and min(time - series.first, series.last - time) < EDGE
        confidence = (1 - doubt) * seen * (UNSURE if event.is_unsure or is_cut_off else 1)
    if isinstance(follow, tuple):  # a point is on the athlete as the window starts
        follow = tuple(series.hips[at].clip(0).round().tolist())
    end = max(time, min(span[1], series.last))
    start = min(time, max(series.first, min(span[0], end - shortest)))
    how: dict[str, Any] = {"found_by": event.found_by, "confidence": round(float(confidence), 2)}
    return replace(model, event=time, follow=follow, phases=(start, time, end), **how)


def repetitions_of(model: Clip, whole: bool, body: BodyUse, athletes: list[Signals]) -> Repetitions:
    """Return the events of a recording's athletes as windows like the `model`."""
    events = [one for x in athletes for one in x.events]
    spans = [spans_of(np.array([one.time for one in x.events]), x.guesses) for x in athletes]
    clips = [_clip(model, *pair) for pair in zip(events, np.concatenate(spans), strict=True)]
    clips.sort(key=lambda clip: clip.event or 0)
    starts, times, ends = np.reshape([clip.phases or () for clip in clips], (-1, 3)).T
    heard = np.array([clip.found_by == BY_SOUND for clip in clips], bool)
    paths = {x.clip.follow: np.c_[x.series.times, x.series.hips[:, :2]] for x in athletes if body}
    clips = [within_source(clip.as_whole(whole)) for clip in clips]
    delay, cue = next((one.delay for one in events if one.delay), (None, None))
    return Repetitions(clips, times, starts, ends, heard, delay, cue, paths, body)
