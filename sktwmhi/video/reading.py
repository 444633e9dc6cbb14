"""Decoding a clip's window: once, for all the pictures that are wanted of it."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._base.errors import ClipError, InputError
from ..tracks.track import Track
from .clip import Clip, as_clip
from .frames import Frames, Sampling, Timed, Timing, stacked
from .joints import SIDE, Joints, rows_of, with_joints
from .limits import check_window_bytes, check_window_length
from .locating import (
    SLACK,
    Source,
    Thumbnails,
    between,
    end_thumbnails,
    lead,
    locate,
    n_lacking,
    open_source,
    rounding,
    trim,
)
from .shots import first_cut, thumbnail
from .view import Layout, View


class Decoded(NamedTuple):
    """A window's pictures in each sampling, and their pixels per displayed pixel."""

    timing: Timing
    pictures: dict[Sampling, list[Timed]]
    scales: dict[Sampling, float]


class _Pass(NamedTuple):
    """What one pass over a window gave, by the frames' times."""

    thumbnails: Thumbnails
    layouts: dict[float, Layout]
    pictures: dict[Sampling, dict[float, np.ndarray]]


def _check_positive(**options: float | None) -> None:
    for option, value in options.items():
        if value is not None and not value >= 1:
            raise InputError(f"{option} must be None or at least 1, got {value!r}.")


def too_few_frames(clip: Clip) -> ClipError:
    """Return the error for a window that cannot show motion."""
    return ClipError(f"{clip.name}: the window holds under two frames, which cannot show motion.")


def _reshaped(clip: Clip, source: Source, time: float) -> ClipError:
    return ClipError(
        f"{clip.name}: the picture changes shape at {time * source.fps / source.played_fps:.2f} s, "
        "as when a phone is turned. Trim the video there, or give a window on one side of it."
    )


def _view(layout: Layout, clip: Clip, sampling: Sampling) -> View:
    return View(
        layout, replace(clip, mirror=False) if sampling.as_filmed else clip, sampling.max_side
    )


def _laid_out(source: Source, start: float, stop: float) -> Iterator[tuple[float, Any, Layout]]:
    """Yield each frame's time, stored picture and layout, which is a new one for a new shape."""
    size = None
    for time, stored in between(source, start, stop):
        if size != (size := source.size(stored)):
            layout = source.layout(stored)
        yield time, stored, layout


def _pass(
    clip: Clip, source: Source, start: float, stop: float, samplings: Collection[Sampling]
) -> _Pass:
    found = _Pass({}, {}, {sampling: {} for sampling in samplings})
    shown, views, index = None, dict[Sampling, View](), -1

    def take(due: Iterable[Sampling]) -> None:
        made: dict[tuple, np.ndarray] = {}  # samplings that differ only in stride share a picture
        for one in due:
            if (kind := (one.color, one.max_side, one.as_filmed)) not in made:
                made[kind] = source.picture(stored, views[one], one.color)
            (own := found.pictures[one])[time] = made[kind]
            expected = max((stop - start) * source.fps / one.stride, len(own))
            check_window_bytes(clip.name, expected * made[kind].nbytes)

    for time, stored, layout in _laid_out(source, start - lead(source, stop), stop):
        if layout is not shown:
            shown, views = layout, {one: _view(layout, clip, one) for one in samplings}
        found.thumbnails[time] = source.picture(stored, thumbnail, False)
        found.layouts[time] = layout
        index += time >= start - rounding(source)
        take(one for one in samplings if index < 0 or not index % one.stride)
    if index > 0:
        take(one for one in samplings if index % one.stride)
    return found


def _holding(
    frames: Iterable[tuple[float, Any]], lacking: tuple[int, int], fps: float, stride: int = 1
) -> Iterator[tuple[float, Any]]:
    """Yield timed frames, with the first and the last repeated in place of those `lacking`."""
    index, (early, late) = -1, (range(count, 0, -stride) for count in lacking)
    for index, (time, frame) in enumerate(frames):
        if not index:
            yield from ((time - n / fps, frame) for n in early)
        yield time, frame
    if index >= 0:
        yield from ((time + n / fps, frame) for n in reversed(late))


def _samples(clip: Clip, source: Joints) -> tuple[np.ndarray, Timing]:
    """Return the numbers of a track's samples in a window. Nothing is left out at its ends."""
    start, stop = locate(clip, source)
    rows = np.arange(source.times.searchsorted(stop + rounding(source), "right"))
    # The window keeps its length as it moves back to end on a frame, but not across a gap.
    start -= min(stop - source.times[rows[-1]], lead(source, stop))
    rows = rows[source.times[rows] >= start - rounding(source)]
    if len(rows) < 2:
        raise too_few_frames(clip)
    first, last = source.times[rows[[0, -1]]]
    lacking, fps = n_lacking(clip, source, first, stop), source.fps
    lacking = lacking[0], lacking[1] + int((stop - last) * fps * ((stop - last) * fps > SLACK))
    timed = _holding(zip(source.times[rows].tolist(), rows.tolist(), strict=True), lacking, fps)
    times, rows = map(np.array, zip(*timed, strict=True))
    held = lacking[0] / fps, lacking[1] / fps
    return rows, Timing(float(times[0]), times - times[0], fps, None, held, (SIDE, SIDE), 1.0)


def window_of_track(clip: Clip, as_drawn: bool = False) -> tuple[Track, Timing]:
    """Return the window of a clip that is a track, with the frames that :func:`read_clip` gives.

    With `as_drawn`, its `joints` are the pixels at which those show them.
    """
    rows, timing = _samples(clip, source := Joints(clip))
    track = replace(rows_of(source.track, rows), times=timing.times, start=timing.start)
    if as_drawn:
        blank = Track(track.times, source.pixels(rows), start=track.start, names=track.names)
        track = replace(blank, confidence=track.confidence)
    if clip.mirror:
        track = track.mirrored((SIDE - 1) / 2 if as_drawn else 0)
    return with_joints(track, clip.joints or track.names, clip.name), timing


def _figures(clip: Clip, sampling: Sampling) -> Iterator[Timed]:
    """Yield the pictures of a track's window."""
    rows, timing = _samples(clip, source := Joints(clip))
    view = _view(source.layout(0), clip, sampling)
    for index, row in enumerate(rows.tolist()):
        if not index % sampling.stride or index == len(rows) - 1:
            yield timing.start + timing.times[index], source.picture(row, view, sampling.color)


def decode(clip: Clip, samplings: Collection[Sampling]) -> Decoded:
    """Return a window in several samplings, as :func:`read_clip` describes it.

    It is decoded again only if the window moves, or loses an end from which a stride counts.
    """
    if clip.is_track:
        _, timing = _samples(clip, Joints(clip))
        scales = {one: _view(Layout(SIDE, SIDE), clip, one).scale for one in samplings}
        for one, scale in scales.items():
            n_bytes = (SIDE * scale) ** 2 * (1 + 2 * one.color)
            check_window_bytes(clip.name, len(timing.times) / one.stride * n_bytes)
        return Decoded(timing, {one: list(_figures(clip, one)) for one in samplings}, scales)
    with open_source(clip) as source:
        wanted = locate(clip, source)
        check_window_length(clip.name, wanted[1] - wanted[0])
        found = _pass(clip, source, *wanted, samplings)
        first, start, stop = trim(clip, source, *wanted, found.thumbnails)
        if max(first, start) < wanted[0]:
            found.pictures.clear()
            found = _pass(clip, source, *(wanted := (start, stop)), samplings)
        times = np.array([time for time in found.layouts if time <= stop + rounding(source)])
        times = times[times >= np.maximum(first, times[-1:] - (stop - start)) - rounding(source)]
        if len(times) < 2:
            raise too_few_frames(clip)
        cut = first_cut(times, [found.thumbnails[time] for time in times])
        # Nobody chose a found event's window, so it starts after the last cut before the event.
        while cut and clip.found_by and (clip.event or 0) - cut > 2.5 / source.fps:
            times = times[times > cut]  # the first frame of a shot may be a blend
            first, cut = times[0], first_cut(times, [found.thumbnails[time] for time in times])
        layout = found.layouts[times[0]]
        if reshaped := [time for time in times if found.layouts[time] is not layout]:
            raise _reshaped(clip, source, reshaped[0])
        inside = (time for time in found.layouts if time >= wanted[0] - rounding(source))
        is_trimmed = not times[0] <= next(inside) <= max(found.layouts) <= times[-1]
        if is_trimmed and any(one.stride > 1 for one in samplings):
            found.pictures.clear()
            found = _pass(clip, source, times[0], times[-1], samplings)
    lacking, fps = n_lacking(clip, source, first, stop), source.fps
    slowdown, pictures = fps / source.played_fps, {}
    for one, own in found.pictures.items():
        kept = ((time, own[time]) for time in times.tolist() if time in own)
        pictures[one] = list(_holding(kept, lacking, fps, one.stride))
        check_window_bytes(clip.name, len(pictures[one]) * own[times[0]].nbytes)
    times = np.array([time for time, _ in _holding(zip(times, times, strict=True), lacking, fps)])
    held, size = (lacking[0] / fps, lacking[1] / fps), clip.roi[2:] if clip.roi else layout.size
    timing = Timing(
        float(times[0]), times - times[0], fps, cut and cut * slowdown, held, size, slowdown
    )
    return Decoded(timing, pictures, {one: _view(layout, clip, one).scale for one in samplings})


def _strided(
    clip: Clip, source: Source, start: float, stop: float, sampling: Sampling
) -> Iterator[Timed]:
    index = 0
    for index, (time, stored, layout) in enumerate(_laid_out(source, start, stop)):
        if not index:
            shown, view = layout, _view(layout, clip, sampling)
        if layout is not shown:
            raise _reshaped(clip, source, time)
        if not index % sampling.stride:
            yield time, source.picture(stored, view, sampling.color)
    if index % sampling.stride:
        yield time, source.picture(stored, view, sampling.color)


def stream(clip: Clip, sampling: Sampling) -> Iterator[Timed]:
    """Yield a window of any length in one sampling, holding no frame."""
    if clip.is_track:
        yield from _figures(clip, sampling)
        return
    if clip.found_by:  # only the whole window shows where its last cut is
        yield from decode(clip, [sampling]).pictures[sampling]
        return
    with open_source(clip) as source:
        wanted = locate(clip, source)
        first, start, stop = trim(clip, source, *wanted, end_thumbnails(source, *wanted))
        pictures = _strided(clip, source, max(first, start), stop, sampling)
        lacking = n_lacking(clip, source, first, stop)
        yield from _holding(pictures, lacking, source.fps, sampling.stride)


def read_clip(
    clip: Any, color: bool = False, max_side: int | None = None, max_rate: float | None = None
) -> Frames:
    """Read a clip's window, as a player shows it.

    The window ends on the frame that is showing at ``event + after``, never a later one, and
    reaches back ``before + after`` from there. Both ends count: 40/120 s at 120 fps is 41 frames.
    Stray, blank and faded frames at the video's ends are left out. Where the source lacks a part
    of the window, its nearest frame is held, so that a frame's place always means the same time.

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

    Notes
    -----
    Times come from each frame's own timestamp, and ``sktwmhi.video.frame_times`` lists them. Time 0
    is where the first of picture and sound starts, and frames that an edit list hides are left out.
    MPEG streams that were joined end to end run on one clock. ``sktwmhi.video.iter_frames`` streams
    a file of any length.

    Rotation, a mirror flag, pixels that are not square, interlacing, limited range and HDR are
    allowed for. If the size changes part-way, frames are scaled to the first size, unless the shape
    changes too: a window across such a change is refused.

    Blank frames and fades are looked for in the first and last 2 s, and another shot may last 0.5 s
    and a fifth of the video. An event on a frame that is left out is refused, unless it is within
    0.1 s after the last one kept. An edit must change a fifth of the picture, so a cut that moves
    only the athlete is not found, nor is a dissolve. The result gives a cut within the window as
    ``cut``, and the seconds for which a frame is held as ``held``. Estimators refuse a cut, unless
    the event was found automatically: the earlier shot is then left out.

    MPEG streams, Ogg, Y4M, bare streams and live WebM recordings promise no length, so one that is
    cut between frames reads as a shorter video. An MPEG stream that lost over 10 s reads as two
    that were joined.

    Examples
    --------
    >>> import numpy as np
    >>> from sktwmhi import Clip, read_clip
    >>> film = np.zeros((240, 48, 64), np.uint8)
    >>> window = read_clip(Clip(film, event=1.5, before=40 / 120, fps=120))
    >>> window.frames.shape
    (41, 48, 64)
    """
    _check_positive(max_side=max_side, max_rate=max_rate)
    timing, pictures, scales = decode(as_clip(clip), [sampling := Sampling(color, max_side)])
    return stacked(pictures[sampling], timing, scales[sampling], max_rate)


def iter_frames(
    clip: Any, color: bool = False, max_side: int | None = None, stride: int = 1
) -> Iterator[tuple[float, np.ndarray]]:
    """Yield the frames of a window of any length, one at a time.

    The same frames are left out, and the same are held, as by :func:`read_clip`.

    Parameters
    ----------
    clip, color, max_side
        As for :func:`read_clip`.
    stride : int, default=1
        Yield every `stride`-th frame, and the last.

    Yields
    ------
    time : float
        Real seconds from a player's 0:00.
    frame : uint8 ndarray of shape (H, W) or (H, W, 3)

    Examples
    --------
    >>> import numpy as np
    >>> from sktwmhi.video import Clip, iter_frames
    >>> [time for time, frame in iter_frames(Clip(np.zeros((3, 8, 8)), fps=10))]
    [0.0, 0.1, 0.2]
    """
    _check_positive(max_side=max_side, stride=stride)
    yield from stream(as_clip(clip), Sampling(color, max_side, stride))
