"""Where a clip's window lies in its source."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from .._base.caller import spell
from .._base.errors import ClipError
from .clip import BY_END, DEFAULT_BEFORE, Clip
from .container import open_video
from .decoding import VideoFile
from .joints import Joints
from .limits import check_window_length
from .shots import END, is_blank, n_left_out, thumbnail
from .stills import Stills

Source = VideoFile | Stills | Joints
Thumbnails = dict[float, np.ndarray]  # by time

EVENT_SLACK = 0.11  # seconds by which an event on a frame that is left out may be moved
SLACK = 1.5  # frames that a window may lack, as when frames are counted from 1, and still be whole


class Lengthened(Clip):
    """A clip that was given the window of other clips, however little of that its source has."""


@contextmanager
def open_source(clip: Clip) -> Iterator[Source]:
    """Yield a clip's file, folder, array or track."""
    try:
        if clip.is_track:
            yield Joints(clip)
        elif clip.path is None or clip.path.is_dir():
            yield Stills(clip)
        else:
            with open_video(clip.path, clip.name) as (container, stream):
                yield VideoFile(clip, container, stream)
    except OSError as error:
        raise ClipError(f"{clip.name}: {error.strerror}.") from error


def rounding(source: Source) -> float:
    """Return how far a time may be off because a file or a table keeps whole milliseconds."""
    return min(1.01e-3, 0.25 / source.fps)


def lead(source: Source, stop: float) -> float:
    """Return how far a window may move back, keeping its length, to end on a frame."""
    return 0 if stop == source.last else 1 / source.fps - 2 * rounding(source)


def leads_to_found_event(clip: Clip) -> bool:
    """Tell whether nobody chose where the window reaches, so that it may pass an end or a cut."""
    return clip.event is not None and clip.found_by not in (None, BY_END)


def _asked(clip: Clip, source: Source, last: float) -> tuple[float, float]:
    """Return the event and the seconds before it, in a source whose frames end at `last`."""
    zero = min(source.first, 0)  # a track's clock may count from its event
    if clip.event is None:
        return last, clip.before or last - zero
    return clip.event, clip.before or min(DEFAULT_BEFORE, clip.event - zero)


def locate(clip: Clip, source: Source) -> tuple[float, float]:
    """Return the first and last moments to read, or refuse a window that seems a mistake."""
    period = 1 / source.fps
    if source.last <= source.first:
        raise ClipError(f"{clip.name}: there is only one frame, which cannot show motion.")
    duration = source.last + period
    event, before = _asked(clip, source, source.last)
    kind, lapsed = "track" if clip.is_track else "video", event - min(source.first, 0)
    is_found, latest = leads_to_found_event(clip), source.last + SLACK * period
    after = max(source.last - event, 0) if is_found and event + clip.after > latest else clip.after
    if event + after > latest:
        what = "the event is" if event > duration else f"{spell('after', clip.after)} reaches"
        raise ClipError(f"{clip.name}: {what} past the end of the {kind}, at {duration:.2f} s.")
    if before > max(2 * lapsed, lapsed + SLACK * period) and not (
        is_found or isinstance(clip, Lengthened)
    ):
        raise ClipError(
            f"{clip.name}: the window needs {before:.3g} s before "
            f"{'the end' if clip.event is None else 'the event'}, and the {kind} has "
            f"{lapsed:.3g} s. Shorten {spell('before')}."
        )
    if event < source.first - rounding(source):
        played = source.first * source.fps / source.played_fps
        what = "track" if clip.is_track else "picture"
        raise ClipError(f"{clip.name}: the event is before the {what} starts, at {played:.2f} s.")
    stop = min(event + after, source.last)
    start = max(stop - before - after, min(source.first, 0) - SLACK * period)
    # A player is blank until the picture starts, and blank frames are left out.
    return max(start, source.first) if source.first else start, stop


def n_lacking(clip: Clip, source: Source, first: float, stop: float) -> tuple[int, int]:
    """Return how many frames a window lacks before the `first` that may be read, and after `stop`.

    A whole motion lacks none: its steps are shares of whatever there is.
    """
    if clip.found_by == BY_END or (clip.event is None and clip.before is None):
        return 0, 0

    def whole_frames(seconds: float) -> int:
        return int((seconds + rounding(source)) * source.fps)

    event, before = _asked(clip, source, stop)
    late = float(np.clip(event + clip.after - stop, 0, clip.after))
    late = late if late * source.fps > SLACK else 0
    length = before + clip.after - late
    if (first - (stop - length)) * source.fps <= SLACK:
        return 0, whole_frames(late)
    check_window_length(clip.name, length + late)
    return whole_frames(length) - whole_frames(stop - first), whole_frames(late)


def between(source: Source, start: float, stop: float) -> Iterator[tuple[float, Any]]:
    """Yield the time and the stored picture of each frame from `start` to `stop`, rounded."""
    return source.between(start - rounding(source), stop + rounding(source))


def end_thumbnails(source: Source, start: float, stop: float) -> Thumbnails:
    """Return the thumbnails of those frames of a window that are near the video's ends."""
    early = source.first + END
    ends = (start, min(stop, early)), (max(start, source.last - END, early), stop)
    frames = (frame for a, b in ends if a <= b for frame in between(source, a, b))
    return {time: source.picture(stored, thumbnail, False) for time, stored in frames}


def _edge(seen: Thumbnails, source: Source, at_end: bool) -> float | None:
    """Return the time of the first frame that is kept, or the last, if any are left out there."""
    times = sorted(seen, reverse=at_end)
    distances = abs(np.array(times) - (source.last if at_end else source.first))
    n = n_left_out(distances, [seen[time] for time in times], source.last - source.first)
    return times[n] if n else None


def trim(
    clip: Clip, source: Source, start: float, stop: float, seen: Thumbnails
) -> tuple[float, float, float]:
    """Leave out the stray, blank and faded frames at the video's ends, given those `seen`.

    Return the time of the first frame that may be read, and the window's new start and stop.
    """
    event, shift = stop if clip.event is None else clip.event, 0.0
    last = _edge(seen, source, at_end=True)
    if start > source.first and seen and (last or is_blank(seen[max(seen)])):
        seen = end_thumbnails(
            source, start - END, stop
        )  # the edit may begin before the window does
        last = _edge(seen, source, at_end=True)
    if last is not None:
        # Where the event itself is left out, the last frame that is kept takes its place.
        stop, shift = last, max(0, event - last)
        seen = {time: picture for time, picture in seen.items() if time <= last}
    first = _edge(seen, source, at_end=False) or source.first
    if clip.event is not None and (shift > EVENT_SLACK or event < first - rounding(source)):
        raise ClipError(
            f"{clip.name}: the event falls on a blank, faded or stray frame at the video's "
            f"{'end' if shift else 'start'}. Check its time."
        )
    return first, start - shift, stop
