"""Following chosen people through a window or a whole recording."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._base.cache import Arrays
from .._base.caller import spell
from .._base.errors import NoAthleteError
from .._base.parallel import progress
from ..tracks.track import Track
from ..video import Clip, as_clip
from ..video.clip import whole_of
from ..video.frames import Sampling, Timed
from ..video.joints import rows_of
from ..video.limits import check_window_length
from ..video.reading import window_of_track
from ..video.source import FrameSource
from .choice import Follow, Roles, pick
from .following import COAST, Sighting, follow
from .frames import Extent, is_from_recording, unmeshed
from .network import SILHOUETTE, Pose
from .people import (
    MOST_PEOPLE,
    SECONDS,
    as_pairs,
    find_people,
    sightings_in,
    survey_from,
    survey_sampling,
    surveyed,
)

RATE, LOWEST_RATE = 30, 10  # frames a second; a whole recording is tracked at the lowest
FEWEST, MOST = 14, 150  # frames in a clip, as far as its own rate and the lowest allow
ABSENT = 2.0  # seconds without the athlete after which whoever took their place is followed

_SHAPES = {"joints": (33, 2), "world": (33, 3), "confidence": (33,), "transforms": (2, 3)}


@dataclass(frozen=True, eq=False, repr=False)
class Followed(Clip):
    """Frames of a stream, in which each role's athlete has been tracked as they arrived."""

    tracks: tuple[tuple[Follow, Track], ...] = ()  #: on the frames' clock
    token: str = ""  #: what tells these frames from any others, so that they need no hashing

    def identity(self, quick: bool = False) -> str:
        """Return a text that changes with the frames and the window."""
        return repr((self.token, self.event, self.before, self.after, self.mirror))


def window_sampling(extent: Extent) -> Sampling:
    """Return the frames of a window that are tracked."""
    seconds = extent.duration
    return extent.sampling(max(min(RATE, MOST / seconds), LOWEST_RATE, FEWEST / seconds))


def tracked_samplings(source: FrameSource, is_recording: bool = False) -> list[Sampling]:
    """Return the frames to hold, so that finding and following people take one pass."""
    extent = Extent.of(source)
    own = extent.sampling(LOWEST_RATE) if is_recording else window_sampling(extent)
    samplings = [own] * (extent.can_hold(own) and not (is_recording and extent.duration > SECONDS))
    is_surveyed = extent.duration <= SECONDS and not is_from_recording(source)
    return samplings + [survey_sampling(extent)] * is_surveyed


def row_of(seen: Sighting, pose: Pose | None, extent: Extent, silhouettes: bool) -> Arrays:
    """Return one frame of a track, in displayed pixels. The sighting stays in the frames'."""
    row: Arrays = {
        name: np.full((1, *shape), np.nan, np.float32) for name, shape in _SHAPES.items()
    }
    row |= {"times": np.array([seen.time]), "circles": as_pairs([seen.circle])}
    row |= {"colours": seen.colours[None], "is_traced": np.array([seen.is_traced])}
    if silhouettes:
        row["packed"] = np.zeros((1, SILHOUETTE, SILHOUETTE // 8), np.uint8)
    if pose is not None:
        corner = as_pairs(extent.corner) + (extent.factor - 1) / 2
        row["joints"][0] = as_pairs(pose.joints) * extent.factor + corner
        row["world"][0], row["confidence"][0] = pose.world, pose.confidence
        row["transforms"][0] = pose.transform * extent.factor
        row["transforms"][0, :, 2] += corner
        if silhouettes:
            row["packed"][0] = pose.silhouette
    return row


def _rows(
    frames: Iterable[Timed],
    source: FrameSource,
    start: float,
    person: int,
    silhouettes: bool,
    own: Sequence[Sighting] = (),
) -> Iterator[Arrays]:
    """Follow a person of the survey from `start`, who is known by their `own` sightings or its."""
    sightings = {one.id: one.sightings for one in survey_from(source, start).people}
    first, extent = sightings.pop(person), Extent.of(source)
    wires = int(surveyed(source, start)["wires"])
    frames = ((time, unmeshed(frame, wires)) for time, frame in frames)
    # Long videos have cuts, and the frames just after one often hold a stroke.
    others, is_causal = list(sightings.values()), extent.duration <= SECONDS
    for seen, pose in follow(frames, own or first, others, silhouettes, is_causal):
        yield row_of(seen, pose, extent, silhouettes)


def joined(rows: Iterable[Arrays]) -> Arrays:
    """Return frames of a track as one array for each field, in order of time."""
    rows = list(rows)
    columns = {name: np.concatenate([row[name] for row in rows]) for name in rows[0]}
    order = columns["times"].argsort(kind="stable")
    return {name: column[order] for name, column in columns.items()}


def _followed(
    source: FrameSource, start: float, person: int, sampling: Sampling, silhouettes: bool
) -> Arrays:
    frames, extent = source.stream(sampling), Extent.of(source)
    if extent.duration > SECONDS:
        frames = progress(frames, "Tracking", round(extent.duration * extent.fps / sampling.stride))
    return joined(_rows(frames, source, start, person, silhouettes))


def _through_recording(source: FrameSource, start: float, person: int) -> Arrays:
    sampling = Extent.of(source).sampling(LOWEST_RATE)
    return source.stored(_followed, start, person, sampling, False, as_filmed=True)


def _is_found(rows: Arrays) -> np.ndarray:
    return ~np.isnan(rows["confidence"][:, 0])


def _filled_in(source: FrameSource, start: float, person: int, silhouettes: bool) -> Arrays:
    """Track a window of a recording, in only those frames that the recording's own track lacks."""
    recording, extent = source.part(whole_of(source.clip)), Extent.of(source)
    known, frames = _through_recording(recording, start, person), []
    is_near = (known["times"] > extent.start - COAST) & (known["times"] < extent.stop + COAST)
    near = np.flatnonzero(is_near & _is_found(known))
    rows, indices = [], dict(zip(known["times"][near].tolist(), near, strict=True))
    for time, frame in source.stream(window_sampling(extent)):
        if time in indices and not silhouettes:
            rows.append({name: column[[indices[time]]] for name, column in known.items()})
        else:
            frames.append((time, frame))
    own = sightings_in(known, near)
    return joined([*rows, *_rows(frames, recording, start, person, silhouettes, own)])


def _window_rows(source: FrameSource, who: Follow, silhouettes: bool) -> tuple[int, Arrays]:
    extent = Extent.of(source)
    if is_from_recording(source):
        with suppress(NoAthleteError):
            start, people = find_people(recording := source.part(whole_of(source.clip)))
            person = pick(people, who, recording).id
            known = _through_recording(recording, start, person)
            inside = (known["times"] >= extent.start) & (known["times"] <= extent.stop)
            if 2 * _is_found(known)[inside].sum() > inside.sum():  # or it is someone else's turn
                return person, source.stored(_filled_in, start, person, silhouettes, as_filmed=True)
    start, people = find_people(source)
    settings = start, (person := pick(people, who, source).id), window_sampling(extent)
    return person, source.stored(_followed, *settings, silhouettes, as_filmed=True)


def _as_track(rows: Arrays, start: float, source: FrameSource) -> Track:
    arrays: dict[str, Any] = {name: rows.get(name) for name in (*_SHAPES, "packed")}
    track, extent = Track(rows["times"] - start, **arrays, start=start), Extent.of(source)
    middle = extent.corner.real + (extent.width - 1) / 2
    return track.mirrored(middle) if source.clip.mirror else track


def athletes_of(source: FrameSource, roles: Roles, silhouettes: bool) -> list[tuple[int, Track]]:
    """Return the id and the track of the person whom each role means in a window."""
    clip, athletes = source.clip, []
    if clip.is_track:
        return [(0, window_of_track(clip)[0])] * len(roles)
    if isinstance(clip, Followed) and clip.tracks:
        known, middle = dict(clip.tracks), (source.info.width - 1) / 2
        own = [known.get(who or clip.follow, clip.tracks[0][1]) for who in roles]
        return list(enumerate(one.mirrored(middle) if clip.mirror else one for one in own))
    check_window_length(clip.name, Extent.of(source).duration)
    for who in roles if len(roles) > 1 or clip.follow is None else [clip.follow]:
        person, rows = _window_rows(source, who, silhouettes)
        found = _is_found(rows)
        # The frames before a late entry count half.
        if 2 * found.sum() < len(found) - found.argmax() / 2:
            raise NoAthleteError(
                f"{clip.name}: the athlete is lost in {np.sum(~found)} of {len(found)} frames. "
                f"Cut the clip to where they are in view, or choose them by {spell('follow')}."
            )
        athletes.append((person, _as_track(rows, float(rows["times"][0]), source)))
    return athletes


def turns_of(source: FrameSource) -> list[tuple[int, Track]]:
    """Return the id and the track of a recording's athlete, and then of each who took their place.

    Athletes take turns, and an edit may change their clothes. A point names one person only.
    """
    clip, (start, people) = source.clip, find_people(source)
    person = pick(people, clip.follow, source).id
    turns = [(person, rows := _through_recording(source, start, person))]
    gaps = np.flatnonzero(np.diff(np.pad(~_is_found(rows), 1))).reshape(-1, 2) - [0, 1]
    for first, last in rows["times"][gaps.astype(int)].tolist():
        if last - first > ABSENT and not isinstance(clip.follow, tuple):
            with suppress(NoAthleteError):
                gap = source.part(replace(clip, event=last, before=last - first))
                start, people = find_people(gap)
                other = _through_recording(gap, start, pick(people, clip.follow, gap).id)
                turns.append((MOST_PEOPLE + len(turns), other))
    return [(id_, _as_track(rows, float(rows["times"][0]), source)) for id_, rows in turns]


def track_athlete(clip: Any) -> Track:
    """Find the athlete in a clip, and follow them through it.

    The athlete is the person who does the action, unless the clip's `follow` says otherwise.
    Only the `roi` is searched. With `mirror`, the track is flipped about the middle of the `roi`
    or picture, and left and right joints change places.

    About 30 frames a second are tracked, the first and last among them: more in a clip shorter
    than 0.5 s, and fewer, down to about 10, in one longer than 5 s. Tracks are cached.

    Parameters
    ----------
    clip : path, Clip or ndarray of shape (T, H, W) or (T, H, W, 3)

    Returns
    -------
    Track
        With ``times`` (T,), ``joints`` (T, 33, 2) in displayed pixels, ``world`` (T, 33, 3)
        and ``confidence`` (T, 33), which are NaN where the athlete is lost.

    Raises
    ------
    NoAthleteError
        If nobody is found, or the athlete is lost in most frames.
    BodyUnavailableError
        If the model's files cannot be had.

    References
    ----------
    .. [1] V. Bazarevsky et al., "BlazePose: On-device real-time body pose tracking", 2020,
       arXiv:2006.10204.
    .. [2] I. Grishchenko et al., "BlazePose GHUM Holistic: Real-time 3D human landmarks and pose
       estimation", 2022, arXiv:2206.11678.

    Examples
    --------
    >>> from sktwmhi import Clip, track_athlete
    >>> track_athlete(Clip("rally.mp4", event=4.2, follow="near")).world.shape  # doctest: +SKIP
    (31, 33, 3)
    """
    return track_athletes(clip, (None,))[0]


def track_athletes(clip: Any, roles: Sequence[str | None]) -> list[Track]:
    """Return a clip's track for each of the roles that :func:`choose_athletes` gave.

    Parameters
    ----------
    clip : path, Clip or ndarray
        Its own `follow` overrides a single role. Two roles are always both tracked, and
        someone who is alone fills both.
    roles : sequence of one or two values of `follow`

    Returns
    -------
    list of Track, as long as `roles`

    Raises
    ------
    NoAthleteError
        As :func:`track_athlete` does.

    Examples
    --------
    >>> from sktwmhi.body import track_athletes
    >>> left, right = track_athletes("table-tennis.mp4", ("left", "right"))  # doctest: +SKIP
    """
    source = FrameSource(as_clip(clip))
    source.held.update(tracked_samplings(source))
    return [track for _, track in athletes_of(source, tuple(roles), silhouettes=True)]


def iter_track(clip: Any, rate: float = RATE) -> Iterator[Track]:
    """Follow the athlete through a recording of any length, in constant memory and uncached.

    Parameters
    ----------
    clip : path, Clip or ndarray
    rate : float, default=30
        About how many frames a second to track. Under 10, fast athletes get lost.

    Yields
    ------
    Track
        Of one frame, whose ``start + times[0]`` is the time in the source.

    Raises
    ------
    NoAthleteError
        If nobody is found. An athlete who is away for long is no error here.

    Examples
    --------
    >>> from sktwmhi.body import iter_track
    >>> wrists = [frame.world[0, 16] for frame in iter_track("practice.mp4", 15)]  # doctest: +SKIP
    """
    source, first = FrameSource(as_clip(clip)), None
    if source.clip.is_track:
        track, timing = window_of_track(source.clip)
        rows = range(0, len(track.times), max(1, round(timing.fps / rate)))
        yield from (rows_of(track, [row]) for row in rows)
        return
    start, people = find_people(source)
    frames = source.stream(Extent.of(source).sampling(rate))
    for row in _rows(frames, source, start, pick(people, source.clip.follow, source).id, True):
        first = float(row["times"][0]) if first is None else first
        yield _as_track(row, first, source)
