"""Reading a clip's window."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np

from .._base.caller import spell
from .._base.errors import ClipError, InputError
from .clip import DEFAULT_BEFORE, Clip, as_clip
from .container import open_video
from .decoding import VideoFile
from .limits import check_window_bytes, check_window_length
from .shots import END, first_cut, is_blank, n_left_out, thumbnail
from .stills import Stills
from .view import View

Source = VideoFile | Stills
Thumbnails = dict[float, np.ndarray]  # by time

EVENT_SLACK = 0.11  # seconds by which an event on a frame that is left out may be moved


@dataclass(frozen=True, eq=False)
class Frames:
    """The frames of a clip's window.

    Attributes
    ----------
    frames : uint8 ndarray of shape (T, H, W) or (T, H, W, 3)
        The pictures, cropped to the clip's `roi` and mirrored if it says so.
    times : ndarray of shape (T,)
        Real seconds from the window's first frame.
    start : float
        Real seconds from the source's first frame to the window's.
    fps : float
        Frames per real second; the average, where the rate varies.
    scale : float
        Pixels of `frames` per pixel as a player shows it.
    cut : float or None
        The time, as a player shows it, of the first cut within the window.

    Examples
    --------
    >>> import numpy as np
    >>> from sktwmhi import Clip, read_clip
    >>> window = read_clip(Clip(np.zeros((50, 48, 64)), event=3, before=0.2, fps=10))
    >>> window.start, window.times.round(1).tolist()
    (2.8, [0.0, 0.1, 0.2])
    """

    frames: np.ndarray
    times: np.ndarray
    start: float
    fps: float
    scale: float
    cut: float | None = None


@dataclass(frozen=True)
class VideoInfo:
    """What a whole source is like.

    Attributes
    ----------
    width, height : int
        Pixels as a player shows them, before any `roi`.
    duration : float
        Real seconds.
    fps : float
        Frames per real second.
    has_audio : bool
        Whether there is a sound track.
    created : datetime or None
        When the camera says that it was filmed.
    slowdown : float
        Seconds in a player per real second: 1, unless the clip's `fps` corrects the file's.

    Examples
    --------
    >>> import numpy as np
    >>> from sktwmhi.video import Clip, probe
    >>> info = probe(Clip(np.zeros((60, 48, 64)), fps=120))
    >>> info.duration, info.slowdown
    (0.5, 4.0)
    """

    width: int
    height: int
    duration: float
    fps: float
    has_audio: bool
    created: datetime | None
    slowdown: float = 1.0


@contextmanager
def _open(clip: Clip) -> Iterator[Source]:
    try:
        if clip.path is None or clip.path.is_dir():
            yield Stills(clip)
        else:
            with open_video(clip.path, clip.name) as (container, stream):
                yield VideoFile(clip, container, stream)
    except OSError as error:
        raise ClipError(f"{clip.name}: {error.strerror}.") from error


def _rounding(source: Source) -> float:
    """Return how far a time may be off because a file or a table keeps whole milliseconds."""
    return min(1.01e-3, 0.25 / source.fps)


def _window(clip: Clip, source: Source) -> tuple[float, float]:
    """Return the window's first and last moments, or refuse one that the source lacks."""
    period = 1 / source.fps
    if source.last <= 0:
        raise ClipError(f"{clip.name}: there is only one frame, which cannot show motion.")
    duration = source.last + period
    if clip.event is None:
        event, before = source.last, clip.before or source.last
    else:
        event, before = clip.event, clip.before or min(DEFAULT_BEFORE, clip.event)
    if event + clip.after > duration + period / 2:
        what = "the event is" if event > duration else f"{spell('after', clip.after)} reaches"
        raise ClipError(f"{clip.name}: {what} past the end of the video, at {duration:.2f} s.")
    if before > event + 1.5 * period:
        raise ClipError(
            f"{clip.name}: the window needs {before:.3g} s before "
            f"{'the end' if clip.event is None else 'the event'}, and the video has "
            f"{event:.3g} s. Shorten {spell('before')}."
        )
    stop = min(event + clip.after, source.last)
    return stop - before - clip.after, stop


def _check_positive(**options: float | None) -> None:
    for option, value in options.items():
        if value is not None and not value >= 1:
            raise InputError(f"{option} must be None or at least 1, got {value!r}.")


def _between(source: Source, start: float, stop: float) -> Iterator[tuple[float, Any]]:
    return source.between(start - _rounding(source), stop + _rounding(source))


def _ends(source: Source, start: float, stop: float) -> Thumbnails:
    """Return the thumbnails of those frames of a window that are near the video's ends."""
    ends = (start, min(stop, END)), (max(start, source.last - END, END), stop)
    frames = (frame for a, b in ends if a <= b for frame in _between(source, a, b))
    return {time: source.picture(stored, thumbnail, False) for time, stored in frames}


def _edge(seen: Thumbnails, source: Source, at_end: bool) -> float | None:
    """Return the time of the first frame that is kept, or the last, if any are left out there."""
    times = sorted(seen, reverse=at_end)
    distances = abs(np.array(times) - at_end * source.last)
    n = n_left_out(distances, [seen[time] for time in times], source.last)
    return times[n] if n else None


def _trim(
    clip: Clip, source: Source, start: float, stop: float, seen: Thumbnails
) -> tuple[float, float, float]:
    """Leave out the stray, blank and faded frames at the video's ends, given those `seen`.

    Return the time of the first frame that may be read, and the window's new start and stop.
    """
    event, shift = stop if clip.event is None else clip.event, 0.0
    last = _edge(seen, source, at_end=True)
    if start > 0 and seen and (last or is_blank(seen[max(seen)])):
        seen = _ends(source, start - END, stop)  # the edit may begin before the window does
        last = _edge(seen, source, at_end=True)
    if last is not None:
        # Where the event itself is left out, the last frame that is kept takes its place.
        stop, shift = last, max(0, event - last)
        seen = {time: picture for time, picture in seen.items() if time <= last}
    first = _edge(seen, source, at_end=False) or 0
    if clip.event is not None and (shift > EVENT_SLACK or event < first - _rounding(source)):
        raise ClipError(
            f"{clip.name}: the event falls on a blank, faded or stray frame at the video's "
            f"{'end' if shift else 'start'}. Check its time."
        )
    return first, start - shift, stop


def _decode(
    clip: Clip, source: Source, start: float, stop: float, color: bool, max_side: int | None
) -> tuple[dict[float, np.ndarray], Thumbnails, float]:
    """Return a window's pictures and thumbnails by their times, and the pictures' scale."""
    # An event between two frames moves the whole window back, so that its length stays.
    lead = 0 if stop == source.last else 1 / source.fps - 2 * _rounding(source)
    pictures, seen, view = {}, {}, None
    for time, stored in _between(source, start - lead, stop):
        view = view or View(source.layout(stored), clip, max_side)
        pictures[time] = source.picture(stored, view, color)
        expected = max((stop - start) * source.fps, len(pictures))
        check_window_bytes(clip.name, expected * pictures[time].nbytes)
        seen[time] = source.picture(stored, thumbnail, False)
    return pictures, seen, view.scale if view else 1


def _thin(times: np.ndarray, fps: float, max_rate: float | None) -> tuple[np.ndarray, float]:
    """Return the indices of evenly spaced frames, the first and last among them, and their rate."""
    stride = 1 if max_rate is None else math.ceil(fps / max_rate - 0.1)
    if stride <= 1:
        return np.arange(len(times)), fps
    n_steps = max(1, math.ceil((times[-1] - times[0]) * fps / stride - 0.1))
    wanted = np.linspace(times[0], times[-1], n_steps + 1)
    nearest = np.rint(np.interp(wanted, times, np.arange(len(times))))
    return np.unique(nearest.astype(int)), fps / stride


def read_clip(
    clip: Any, color: bool = False, max_side: int | None = None, max_rate: float | None = None
) -> Frames:
    """Read a clip's window, as a player shows it.

    The window ends on the frame that is showing at ``event + after``, never a later one, and
    reaches back ``before + after`` from there. Both ends count: 40/120 s at 120 fps is 41 frames.
    Stray, blank and faded frames at the video's ends are left out.

    Parameters
    ----------
    clip : path, Clip or ndarray of shape (T, H, W) or (T, H, W, 3)
        What to read.
    color : bool, default=False
        Give RGB instead of grey.
    max_side : int, optional
        Halve the frames until their longer side is at most this.
    max_rate : float, optional
        Drop frames evenly, keeping the first and the last, to at most about this many a second.

    Returns
    -------
    Frames
        With ``frames``, uint8 of shape (T, H, W) or (T, H, W, 3), and ``times``, of shape (T,).

    Raises
    ------
    ClipError
        If the source is not a whole, local video, lacks the window, or is past a limit.

    Examples
    --------
    >>> import numpy as np
    >>> from sktwmhi import Clip, read_clip
    >>> film = np.zeros((240, 48, 64), np.uint8)
    >>> window = read_clip(Clip(film, event=1.5, before=40 / 120, fps=120))
    >>> window.frames.shape
    (41, 48, 64)
    """
    clip = as_clip(clip)
    _check_positive(max_side=max_side, max_rate=max_rate)
    with _open(clip) as source:
        wanted = _window(clip, source)
        check_window_length(clip.name, wanted[1] - wanted[0])
        pictures, seen, scale = _decode(clip, source, *wanted, color, max_side)
        first, start, stop = _trim(clip, source, *wanted, seen)
        if max(first, start) < wanted[0]:  # the window has moved back
            pictures.clear()
            pictures, seen, scale = _decode(clip, source, start, stop, color, max_side)
    times = np.array([time for time in pictures if time <= stop + _rounding(source)])
    times = times[times >= np.maximum(first, times[-1:] - (stop - start)) - _rounding(source)]
    if len(times) < 2:
        raise ClipError(
            f"{clip.name}: the window holds under two frames, which cannot show motion."
        )
    cut = first_cut(times, [seen[time] for time in times])
    cut = cut and cut * source.fps / source.played_fps
    kept, fps = _thin(times, source.fps, max_rate)
    frames = np.empty((len(kept), *pictures[times[0]].shape), np.uint8)
    for row, time in enumerate(times[kept]):  # unlike np.stack, this never holds the window twice
        frames[row] = pictures.pop(time)
    return Frames(frames, times[kept] - times[0], float(times[0]), fps, scale, cut)


def read_shot(
    clip: Any, color: bool = False, max_side: int | None = None, max_rate: float | None = None
) -> Frames:
    """Read a window as `read_clip` does, and refuse one with a cut, as every estimator must."""
    window = read_clip(clip, color, max_side, max_rate)
    if window.cut is not None:
        raise ClipError(
            f"{as_clip(clip).name}: the whole picture changes at {window.cut:.2f} s, as at a cut. "
            "Trim the clip to one shot, or give it a window on one side of that time."
        )
    return window


def iter_frames(
    clip: Any, color: bool = False, max_side: int | None = None
) -> Iterator[tuple[float, np.ndarray]]:
    """Yield the frames of a window of any length, one at a time.

    The same frames are left out at the video's ends as by :func:`read_clip`.

    Parameters
    ----------
    clip, color, max_side
        As for :func:`read_clip`.

    Yields
    ------
    time : float
        Real seconds from the source's first frame.
    frame : uint8 ndarray of shape (H, W) or (H, W, 3)

    Examples
    --------
    >>> import numpy as np
    >>> from sktwmhi.video import Clip, iter_frames
    >>> [time for time, frame in iter_frames(Clip(np.zeros((3, 8, 8)), fps=10))]
    [0.0, 0.1, 0.2]
    """
    clip = as_clip(clip)
    _check_positive(max_side=max_side)
    with _open(clip) as source:
        wanted = _window(clip, source)
        first, start, stop = _trim(clip, source, *wanted, _ends(source, *wanted))
        view = None
        for time, stored in _between(source, max(first, start), stop):
            view = view or View(source.layout(stored), clip, max_side)
            yield time, source.picture(stored, view, color)


def probe(clip: Any) -> VideoInfo:
    """Describe a clip's source, and check its window and `roi`, at the cost of one frame.

    It refuses all that :func:`read_clip` does, except the window's size and damage or edits in it.
    """
    clip = as_clip(clip)
    with _open(clip) as source:
        _window(clip, source)
        _, stored = next(_between(source, 0, source.last), (0, None))
        if stored is None:
            raise ClipError(f"{clip.name}: the video is damaged: no frame can be decoded.")
        layout = source.layout(stored)
        View(layout, clip, None)
    duration = round(source.last + 1 / source.fps, 9)
    slowdown = source.fps / source.played_fps
    return VideoInfo(*layout.size, duration, source.fps, source.has_audio, source.created, slowdown)
