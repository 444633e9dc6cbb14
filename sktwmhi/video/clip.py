"""A reference to a stretch of video, or of a track."""

import math
import os
from dataclasses import dataclass, fields, replace
from numbers import Real
from pathlib import Path
from typing import Any, Self

import numpy as np
import xxhash

from .._base.errors import ClipError
from .._base.files import is_folder
from ..tracks.reading import JOINT_SUFFIXES, is_joint_file
from ..tracks.track import Track
from .identity import quick_identity, source_identity, track_identity

DEFAULT_FPS = 30.0
DEFAULT_BEFORE = 1.0
FOUND_BY = "sound", "ball", "limbs", "motion", "end of motion", "example"
BY_SOUND, BY_BALL, BY_LIMBS, BY_MOTION, BY_END, BY_EXAMPLE = FOUND_BY
DOUBTFUL = 0.5  # the confidence under which a person should look at an event
SIDES = "left", "right", "near", "far"
SHORTEST, TALLEST = 0.7, 2.5  # an athlete's height, in metres


@dataclass(frozen=True, eq=False, repr=False)
class Clip:
    """A light, immutable reference to a window of video. Nothing is read until it is needed.

    Parameters
    ----------
    source : path, Track or ndarray of shape (T, H, W) or (T, H, W, 3)
        A video file, a folder of numbered pictures, or the frames themselves. Or else a
        :class:`Track`, or what :func:`read_track` reads, whose frames are a drawn figure.
    event : float, optional
        The time of an event such as the impact, in real seconds from a player's 0:00. Without
        one, the window ends where the source ends.
    before : float, optional
        Seconds from the window's start to the event. The default is 1 s with an event and the
        whole source without. The TW-MHI paper's is ``40 / 120``.
    after : float, default=0
        Seconds from the event to the window's end.
    roi : (left, top, width, height), optional
        The part of the picture to use, in pixels as a player shows them. It replaces the
        automatic crop.
    fps : float, optional
        The rate at which the frames were filmed. It corrects a slow-motion export, and replaces
        a file's capture-rate tag. Arrays and folders have 30 by default. A joint file without
        times needs it.
    mirror : bool, default=False
        Swap left and right, after `roi` is applied, so that a left-hander matches the others.
    found_by : str, optional
        How the event was found, if it was not marked by a person: by ``"sound"``, the ``"ball"``,
        the tracked ``"limbs"`` or the pixels' ``"motion"``, or as the ``"end of motion"``. An
        ``"example"`` was given to a search, and came back as it was.
    follow : {"left", "right", "near", "far"} or (x, y), optional
        Who the athlete is, where there are several people: their side, or a point on them as the
        window starts. Both are as a player shows the picture, before `roi` and `mirror`. By
        default the athlete is the person who does the action.
    confidence : float, optional
        How clearly the event was found, from 0 to 1. Under 0.5 the clip is :attr:`doubtful`.
    phases : (start, event, end), optional
        The real seconds at which a found motion starts, strikes and ends. With them, a model takes
        the kind of window that it was trained on: the whole motion, or the time before the event.
    slowdown : float, default=1
        Seconds in a player per real second. It only makes messages name the time that a player
        shows, and :func:`load_clips` sets it.
    height : float, optional
        The athlete's height in metres. It only lets a tell's size be given in centimetres.
    joints : tuple of str, optional
        The joints of a track to use, in any tool's spelling, as they are called after `mirror`.
        The default is all that the clips of a set share.

    Examples
    --------
    >>> from sktwmhi import Clip
    >>> Clip("practice.mp4", event=12.5, before=0.5)
    Clip('practice.mp4', event=12.5, before=0.5)
    """

    source: str | os.PathLike[str] | np.ndarray | Track
    event: float | None = None
    before: float | None = None
    after: float = 0
    roi: tuple[int, int, int, int] | None = None
    fps: float | None = None
    mirror: bool = False
    found_by: str | None = None
    follow: str | tuple[float, float] | None = None
    confidence: float | None = None
    phases: tuple[float, float, float] | None = None
    slowdown: float = 1
    height: float | None = None
    joints: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        if isinstance(self.source, np.ndarray):
            shape = self.source.shape
            if not (len(shape) == 3 or (len(shape) == 4 and shape[3] == 3)) or 0 in shape:
                raise ClipError(f"Frames must have shape (T, H, W) or (T, H, W, 3), got {shape}.")
        elif not isinstance(self.source, str | os.PathLike | Track):
            kind = type(self.source).__name__
            raise ClipError(
                f"A clip must be a path, a Clip, a Track or an array of frames, got {kind}."
            )
        for field, zero_is_fine in (("event", 1), ("before", 0), ("after", 1), ("fps", 0)):
            value = getattr(self, field)
            if value is None and field != "after":
                continue
            is_number = isinstance(value, Real) and math.isfinite(value)
            if not is_number or value < 0 or (value == 0 and not zero_is_fine):
                kind = "zero or a positive number" if zero_is_fine else "a positive number"
                raise ClipError(f"{self.name}: {field} must be {kind}, got {value!r}.")
            object.__setattr__(self, field, float(value))
        if self.after and self.event is None:
            raise ClipError(f"{self.name}: after counts from an event, and there is none.")
        if self.roi is not None:
            roi = np.asarray(self.roi)
            is_box = roi.shape == (4,) and roi.dtype.kind in "iuf" and np.isfinite(roi).all()
            if not is_box or roi.min() < 0 or roi[2:].min() < 2:
                raise ClipError(
                    f"{self.name}: roi must be (left, top, width, height) in pixels, "
                    f"got {self.roi!r}."
                )
            object.__setattr__(self, "roi", tuple(round(value) for value in roi.tolist()))
        if not (self.follow is None or (isinstance(self.follow, str) and self.follow in SIDES)):
            point = list(self.follow) if isinstance(self.follow, tuple | list | np.ndarray) else []
            if len(point) != 2 or not all(isinstance(v, Real) and 0 <= v < math.inf for v in point):
                raise ClipError(
                    f"{self.name}: follow must be {', '.join(map(repr, SIDES))} or a point (x, y) "
                    f"in pixels, got {self.follow!r}."
                )
            object.__setattr__(self, "follow", tuple(map(float, point)))
        if self.confidence is not None:
            if not (isinstance(self.confidence, Real) and 0 <= float(self.confidence) <= 1):
                raise ClipError(
                    f"{self.name}: confidence must be from 0 to 1, got {self.confidence!r}."
                )
            object.__setattr__(self, "confidence", float(self.confidence))
        if self.phases is not None:
            times = np.asarray(self.phases)
            is_three = times.shape == (3,) and times.dtype.kind in "iuf"
            if not (is_three and 0 <= times[0] <= times[1] <= times[2] < math.inf):
                raise ClipError(
                    f"{self.name}: phases must be three times in order, got {self.phases!r}."
                )
            object.__setattr__(self, "phases", tuple(map(float, times)))
        if self.height is not None:
            if not (isinstance(self.height, Real) and SHORTEST <= float(self.height) <= TALLEST):
                raise ClipError(
                    f"{self.name}: height must be the athlete's, from {SHORTEST} to {TALLEST} "
                    f"metres, got {self.height!r}."
                )
            object.__setattr__(self, "height", float(self.height))
        if self.joints is not None:
            names = tuple(self.joints) if isinstance(self.joints, tuple | list) else ()
            if not (names and all(isinstance(name, str) for name in names) and self.is_track):
                raise ClipError(f"{self.name}: joints must name a track's, got {self.joints!r}.")
            object.__setattr__(self, "joints", names)

    @property
    def doubtful(self) -> bool:
        """Whether the event was found with a confidence under 0.5."""
        return self.confidence is not None and self.confidence < DOUBTFUL

    def as_whole(self, whole: bool) -> Self:
        """Return the whole motion of the `phases`, or the default window before their event."""
        if self.phases is None or whole == (self.found_by == BY_END):
            return self
        start, event, end = self.phases
        if whole:
            return replace(self, event=end, before=end - start, after=0, found_by=BY_END)
        return replace(self, event=event, before=None, found_by=BY_MOTION)

    @property
    def path(self) -> Path | None:
        """The file or folder, or None for an array or a :class:`Track`."""
        return None if isinstance(self.source, np.ndarray | Track) else Path(self.source)

    @property
    def is_track(self) -> bool:
        """Whether the source is joints and not pictures. No file is opened to tell."""
        if (path := self.path) is None:
            return isinstance(self.source, Track)
        return is_joint_file(path) if is_folder(path) else path.suffix.lower() in JOINT_SUFFIXES

    @property
    def is_footage(self) -> bool:
        """Whether the source is a video file or pictures, whose measurements the disk keeps."""
        return self.path is not None and not self.is_track

    @property
    def name(self) -> str:
        """What messages call the clip."""
        if isinstance(self.source, np.ndarray):
            return f"array of shape {self.source.shape}"
        time = f" at {self.event * self.slowdown:.2f} s" if isinstance(self.event, float) else ""
        if isinstance(self.source, Track):
            return f"track of shape {self.source.joints.shape}{time}"
        return os.fspath(self.source) + time

    def identity(self, quick: bool = False) -> str:
        """Return a text that changes whenever the window's frames, or who is followed, could.

        A `quick` one doesn't read a huge file, and so differs for a copy of one too.
        """
        source: object
        if isinstance(self.source, np.ndarray):
            digest = xxhash.xxh3_128_hexdigest(np.ascontiguousarray(self.source).data)
            source = (digest, self.source.shape, self.source.dtype.str)
        elif isinstance(self.source, Track):
            source = track_identity(self.source)
        else:
            try:
                path = Path(os.path.realpath(self.source))  # `resolve` raises on a loop of links
                source = (quick_identity if quick else source_identity)(path)
            except FileNotFoundError as error:
                raise ClipError(f"{self.name}: no such file.") from error
            except OSError as error:
                raise ClipError(f"{self.name}: {error.strerror}.") from error
        frames = source, self.event, self.before, self.after, self.roi, self.fps, self.mirror
        return repr((*frames, *filter(None, (self.follow, self.joints))))

    def __repr__(self) -> str:
        parts = [f"<{self.name}>" if self.path is None else repr(str(self.source))]
        for field in fields(self)[1:]:
            if (value := getattr(self, field.name)) != field.default:
                parts.append(f"{field.name}={value!r}")
        return f"Clip({', '.join(parts)})"


def as_clip(clip: Any) -> Clip:
    """Return a path, an array of frames, a `Track` or a `Clip` as a `Clip`."""
    return clip if isinstance(clip, Clip) else Clip(clip)


def table_slowdown(clip: Clip, slowdown: float) -> float:
    """Return a table's seconds per real second. No player shows a folder, so it has 1."""
    return 1.0 if clip.path is None or is_folder(clip.path) else slowdown


def whole_of(clip: Clip) -> Clip:
    """Return all of a clip's source, as it was filmed."""
    return Clip(clip.source, roi=clip.roi, fps=clip.fps, follow=clip.follow, joints=clip.joints)
