"""An event for each of a set of loosely trimmed clips."""

import dataclasses
import math
from typing import Any

from .._base.errors import NoMotionError
from .._base.parallel import map_clips
from ..video import Clip, check_clips
from .placing import place_events
from .signals import Signals, signals_of


def _moving_signals(clip: Clip) -> Signals:
    found = signals_of(clip, trimmed=True)
    if not len(found.bursts):
        raise NoMotionError(f"{clip.name}: nothing moves, so there is no event to align on.")
    return found


def align_clips(X: Any, *, after: float = 0, n_jobs: int | None = None) -> list[Clip]:
    """Give each loosely trimmed clip an event, so that all windows show the same moments.

    Events are found as by :func:`find_repetitions`. No label is used. The clips are judged
    together, to learn what an impact sounds like and how late it arrives, so align the clips of
    one camera position in one call. Of several motions in a clip, the fastest is taken, and
    one with an impact before one without.

    Parameters
    ----------
    X : sequence of length n
        Paths, clips or arrays. A clip that has an event already is returned as it is; the others
        keep their `before`, `roi`, `fps` and `mirror`.
    after : float, default=0
        Seconds from each new event to its window's end.
    n_jobs : int, optional
        The number of clips to read at once.

    Returns
    -------
    list of Clip, of length n

    Examples
    --------
    >>> from sktwmhi import align_clips
    >>> from sktwmhi.events.synthetic import make_practice
    >>> (impact,) = make_practice("forehand.mp4", n_strokes=1, fps=60, random_state=0)
    >>> (clip,) = align_clips(["forehand.mp4"])
    >>> bool(abs(clip.event - impact) < 0.02)
    True
    """
    clips = check_clips(X)
    loose = [index for index, clip in enumerate(clips) if clip.event is None]
    recordings = map_clips(_moving_signals, [clips[index] for index in loose], n_jobs, "Aligning")
    for index, placed in zip(loose, place_events(recordings, keep_weak=True)[0], strict=True):
        best = max(placed, key=lambda one: (math.isfinite(one.delay), one.height))
        clips[index] = dataclasses.replace(clips[index], event=best.event, after=after)
    return clips
