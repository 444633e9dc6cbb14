"""From a model and a camera, a stream or a file to an answer for each repetition."""

from collections.abc import Iterable, Iterator
from contextlib import closing, nullcontext
from dataclasses import replace
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from .._base.caller import caller, spell, stop_if_cancelled
from .._base.errors import InputError
from ..body.choice import Follow
from ..tracks.track import Track
from ..video import Clip, probe
from ..video.frames import Sampling
from ..video.joints import rows_of, whole_track
from ..video.live import is_live, live_frames
from ..video.source import FrameSource
from .practice.feed import Feed
from .practice.judging import Answer, Judge

OUT_OF_VIEW, IN_VIEW = "The athlete is out of view", "The athlete is in view again"


def _add(feed: Feed, item: Any) -> list[Answer]:
    if isinstance(item, Track):
        rows = (rows_of(item, [row]) for row in range(len(item.times)))
        return [answer for row in rows for answer in feed.add_joints(row)]
    time, frame = item if isinstance(item, tuple | list) and len(item) == 2 else (None, ())
    frame = np.asarray(frame)
    is_picture = frame.dtype == np.uint8 and frame.ndim > 1 and frame.shape[2:] in ((), (3,))
    if not (isinstance(time, Real) and is_picture and frame.size):
        raise InputError(
            "Expected each timed frame as a pair: its seconds, and a uint8 array of shape (H, W) "
            "or (H, W, 3)."
        )
    return feed.add_frame(float(time), frame)


def _answers(feed: Feed, items: Any, is_ours: bool) -> Iterator[Answer]:
    was_in_view = True
    with closing(items) if is_ours else nullcontext():  # a camera is let go of at once
        for item in items:
            stop_if_cancelled()
            yield from _add(feed, item)
            if was_in_view != (was_in_view := feed.is_in_view):
                caller().note(f"{IN_VIEW if was_in_view else OUT_OF_VIEW}, at {feed.time:.1f} s.")


def _watch(
    judge: Judge, source: Any, follow: Follow, roi: Any, fps: float | None = None
) -> Iterator[Answer]:
    window = judge.window
    if not isinstance(source, str | PathLike | np.ndarray | Track | Clip) or is_live(source):
        if not (is_live(source) or isinstance(source, Iterable)):
            raise InputError(
                "Expected a file, a camera's number, a stream's address or timed frames, got "
                f"{type(source).__name__}."
            )
        if fps:
            raise InputError(f"{spell('fps')} is for files. A camera's frames have their times.")
        checked = Clip("the source", follow=follow, roi=roi or window.roi)
        feed = Feed(judge, checked.follow, checked.roi, window.mirror)
        return _answers(feed, live_frames(source) if is_live(source) else source, is_live(source))

    if isinstance(source, Clip):
        clip = source
    else:
        is_alike = window.from_files == isinstance(source, str | PathLike)
        usual = window.fps if is_alike else None
        clip = Clip(source, roi=window.roi, fps=usual, mirror=window.mirror)
    clip = replace(clip, roi=roi or clip.roi, fps=fps or clip.fps, follow=follow or clip.follow)
    probe(clip)
    window.apply(replace(clip, event=0, before=1))  # which refuses a source of the wrong kind
    feed = Feed(judge, clip.follow, clip.roi, clip.mirror)
    if clip.is_track:
        track = whole_track(clip)
        return _answers(feed, (rows_of(track, [row]) for row in range(len(track.times))), True)
    frames = FrameSource(replace(clip, roi=None, mirror=False)).stream(Sampling(color=True))
    return _answers(feed, frames, True)


def iter_predictions(
    model: Any,
    source: Any,
    *,
    follow: Follow = None,
    roi: tuple[int, int, int, int] | None = None,
) -> Iterator[Answer]:
    """Answer each repetition of a practice as soon as it has ended.

    The last 20 seconds are searched as :func:`find_repetitions` searches a recording, and each new
    repetition is judged in the model's window. No frame is used before its time, so a source that
    is cut short gives the same answers up to the cut. Memory doesn't grow.

    Parameters
    ----------
    model : estimator, Tell or path
        A fitted classifier, regressor, pipeline or :class:`FormMap`, or its file. A :class:`Tell`,
        or a model in its report's folder, also gives the cue's value.
    source : path, Clip, Track, ndarray, int, str or iterable
        A recording; a camera's number, from 0; a stream's address, such as ``"rtsp://..."``; or
        timed frames. Those are pairs of seconds and a uint8 array of shape (H, W) or (H, W, 3) in
        RGB, or for a model of tracks, one short :class:`Track` after another. Only a camera or a
        stream has frames skipped, when they come faster than they can be measured.
    follow, roi : optional
        As for :class:`Clip`. The defaults are the model's.

    Yields
    ------
    Answer
        With the ``event`` in seconds, the ``label``, and its ``probability`` or ``advice``.

    Raises
    ------
    InputError
        If the model or the source can't be used. An athlete who leaves the picture is no error.

    Examples
    --------
    >>> from sktwmhi import MotionClassifier, find_repetitions, iter_predictions
    >>> from sktwmhi.events.synthetic import make_practice
    >>> impacts = make_practice("monday.mp4", n_strokes=4, fps=30, random_state=0)
    >>> clips = find_repetitions("monday.mp4", body=False)
    >>> model = MotionClassifier(body=False).fit(clips, ["cross", "line"] * 2)
    >>> events = [answer.event for answer in iter_predictions(model, "monday.mp4")]
    >>> bool(abs(events - impacts).max() < 0.05)
    True
    """
    return _watch(Judge(model), source, follow, roi)


def live(
    model: Path,
    source: str = "0",
    *,
    follow: Follow = None,
    roi: tuple[int, int, int, int] | None = None,
    fps: float | None = None,
) -> Iterator[Answer]:
    """Yield a saved model's or map's answers. A `source` of digits alone is a camera's number."""
    judge = Judge(model)
    is_camera = source.isdecimal() and not Path(source).exists()
    answers = _watch(judge, int(source) if is_camera else source, follow, roi, fps)
    for doubt in judge.doubts:
        caller().note(f"Warning: {doubt}")
    answer = None
    for answer in answers:
        yield answer
    if is_camera:
        raise InputError(f"camera {source}: it gives no picture any more. Check its cable.")
    if answer is None:
        caller().note("No repetition was found.")
