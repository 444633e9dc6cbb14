"""What a source is like, without reading its window."""

from dataclasses import asdict, dataclass, replace
from datetime import datetime
from typing import Any

import numpy as np

from .._base.cache import as_arrays, fetch, from_arrays, key_of
from .._base.errors import ClipError
from .._base.files import is_folder
from .clip import Clip, as_clip
from .container import open_video
from .joints import Joints
from .locating import locate, open_source, rounding
from .timeline import timeline_of
from .view import View


@dataclass(frozen=True)
class VideoInfo:
    """What a whole source is like.

    Attributes
    ----------
    width, height : int
        Pixels as a player shows them when the window starts, before any `roi`.
    duration : float
        The real seconds at which the picture ends. It lasts ``duration - start``.
    fps : float
        Frames per real second.
    has_audio : bool
        Whether there is a sound track.
    created : datetime or None
        When it was filmed, as far as the file says: `filmed`, or else its ``creation_time`` tag,
        unless an editor is known to have written that.
    slowdown : float
        Seconds in a player per real second: 1, unless the clip's `fps` or the file's capture-rate
        tag says that it was filmed at another rate.
    start : float
        The real seconds at which the picture starts: 0, unless the sound starts earlier or the
        first frames cannot be shown.
    filmed : datetime or None
        The date that an iPhone records, which an export leaves as it is.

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
    start: float = 0.0
    filmed: datetime | None = None


def probe(clip: Any) -> VideoInfo:
    """Describe a clip's source, and check its window and `roi`, at the cost of one frame.

    It refuses all that :func:`read_clip` does, except the window's size and damage or edits in it.
    """
    clip = replace(as_clip(clip), mirror=False, follow=None)
    if not clip.is_footage:  # which is quicker to look at than to hash
        return _measure(clip)
    # A whole video may be refused for its length. Its many windows stay known in a copy.
    key = key_of(_measure, clip.identity(quick=clip.event is None))
    facts = from_arrays(fetch(key, lambda: as_arrays(asdict(_measure(clip)))))
    dates = {k: facts[k] and datetime.fromisoformat(facts[k]) for k in ("created", "filmed")}
    return VideoInfo(**facts | dates)


def _measure(clip: Clip) -> VideoInfo:
    with open_source(clip) as source:
        start, _ = locate(clip, source)
        stored: Any = source.sample(start + rounding(source))
        if stored is None:
            raise ClipError(f"{clip.name}: the video is damaged: no frame can be decoded.")
        layout = source.layout(stored)
        View(layout, clip, None)
    duration = round(source.last + 1 / source.fps, 9)
    slowdown = source.fps / source.played_fps
    width, height = layout.size
    facts = source.fps, source.has_audio, source.created, slowdown, source.first, source.filmed
    return VideoInfo(width, height, duration, *facts)


def frame_times(clip: Any) -> np.ndarray:
    """Return the time of every frame of a clip's source, without decoding them.

    Parameters
    ----------
    clip : path, Clip or ndarray of shape (T, H, W) or (T, H, W, 3)

    Returns
    -------
    ndarray of shape (T,)
        Real seconds, as a :class:`Clip`'s `event` is. Frame 0 is the first that a player shows.

    Examples
    --------
    >>> import numpy as np
    >>> from sktwmhi.video import Clip, frame_times
    >>> frame_times(Clip(np.zeros((3, 8, 8)), fps=10)).tolist()
    [0.0, 0.1, 0.2]
    """
    clip = as_clip(clip)
    if clip.is_track:
        return Joints(clip).times
    if clip.path is None or is_folder(clip.path):
        with open_source(clip) as source:
            return np.arange(round(source.last * source.fps) + 1) / source.fps
    speed = 1 / probe(Clip(clip.source, fps=clip.fps)).slowdown  # the decoder's own
    with open_video(clip.path, clip.name) as (container, stream):
        timeline = timeline_of(clip, container, stream, whole=True)
    return (timeline.stamps - timeline.origin) * timeline.tick * speed
