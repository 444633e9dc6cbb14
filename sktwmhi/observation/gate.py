"""From clips to observations: one pass over each, for whatever the store lacks."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NoReturn, TypeVar

import xxhash
from joblib import delayed

from .._base.cache import Arrays, fetch
from .._base.errors import ClipError, NoAthleteError
from .._base.parallel import all_or_raise, on_workers, share_out, try_clips
from ..body.frames import Extent, is_from_recording
from ..body.tracking import athletes_of, tracked_samplings, turns_of
from ..motion.figures import Figure
from ..motion.record import PIXELS
from ..tracks.track import Track
from ..video.clip import Clip, as_clip
from ..video.identity import is_huge
from ..video.limits import check_window_length
from ..video.reading import window_of_track
from ..video.source import FrameSource, refuse_cut
from ..video.window import Window
from .observation import Extractor, Needs, Observation
from .pixels import masks_for, moving_pixels

R = TypeVar("R")
Entries = dict[str, Arrays]


def _completed(
    source: FrameSource, needs: Needs, people: Sequence[tuple[int, Track]], **parts: Any
) -> Observation:
    """Return the observation of these parts, with what the extractors make of it."""
    tracks = [xxhash.xxh3_64_hexdigest(track.joints.tobytes()) for _, track in people]
    identity = ascii((source.identity, source.clip.mirror, needs.masks, needs.crop, tracks))
    if isinstance(needs.masks, Figure):
        identity += ascii(source.clip.follow)
    seen = Observation(source.clip, identity, people=dict(people), **parts)
    measured = {e.measure: source.stored(e.measure, seen, *e.settings) for e in needs.extractors}
    return replace(seen, measured=measured)


def _observe_track(source: FrameSource, needs: Needs) -> Observation:
    """Return the observation of a track, in which nobody is looked for and no camera moves."""
    track, timing = window_of_track(source.clip)
    check_window_length(source.clip.name, timing.times[-1])
    if (needs.roles or needs.masks) and 2 * track.found.sum() < len(track.times):
        raise NoAthleteError(
            f"{source.clip.name}: the athlete is lost in {sum(~track.found)} of "
            f"{len(track.times)} frames. Give a window in which they are tracked."
        )
    if needs.roles and not needs.draws:
        needs = Needs(roles=needs.roles)
    masks = needs.masks and masks_for(source.clip, needs.masks)
    pixels = source.stored(moving_pixels, masks, needs.headings, True, None) if masks else {}
    ids = (0,) * len(needs.roles)
    people = [(0, track)] if ids else []
    return _completed(source, needs, people, frames=timing, pixels=pixels, athlete_ids=ids)


def check_huge(clip: Clip) -> None:
    """Refuse a huge file that is too long for a window, before it is read through for its key."""
    if clip.event is None and clip.path and is_huge(clip.path):
        check_window_length(clip.name, Extent.of(FrameSource(clip)).duration)


def _observe(source: FrameSource, needs: Needs) -> Observation:
    clip, is_drawn = source.clip, isinstance(needs.masks, Figure)
    source.held.update(one for extractor in needs.extractors for one in extractor.samplings)
    if clip.is_track:
        return _observe_track(source, needs)
    check_huge(clip)
    source.held.update([PIXELS] if needs.masks and not is_drawn else [])
    takes_pixels = bool(source.held or needs.masks)
    source.held.update(tracked_samplings(source) if needs.roles or is_drawn else [])
    timing, pixels = source.timing, {}
    if takes_pixels:
        refuse_cut(clip, timing)
    athletes = athletes_of(source, needs.roles, silhouettes=False) if needs.roles else []
    if needs.masks:
        # These cost less than decoding a file again for them would.
        extras = (wanted or bool(clip.path) for wanted in (needs.headings, needs.crop))
        pixels = source.stored(moving_pixels, needs.masks, *extras, is_drawn and clip.follow)
    ids = tuple(id_ for id_, _ in athletes)
    return _completed(source, needs, athletes, frames=timing, pixels=pixels, athlete_ids=ids)


def observe(clip: Any, needs: Needs) -> Observation:
    """Return what `needs` asks of a clip's window. It is decoded only if the store lacks some."""
    return _observe(FrameSource(as_clip(clip)), needs)


def observe_stretch(clip: Clip, needs: Needs) -> Observation:
    """Return what `needs` asks of a stretch of any length, whose frames are streamed.

    Whoever the clip follows comes first among the people, and then whoever took their place.
    """
    if not needs.roles:
        return _completed(FrameSource(clip), needs, [])
    if clip.is_track:
        people = [(0, window_of_track(clip)[0])]
        return _completed(FrameSource(clip), needs, people, athlete_ids=(0,))
    source = FrameSource(clip)
    source.held.update(tracked_samplings(source, is_recording=True))
    people = turns_of(source)
    return _completed(source, needs, people, athlete_ids=(people[0][0],))


def measure(recording: Clip, function: Callable[..., Arrays], *settings: Any) -> Arrays:
    """Return what one extractor's function makes of a whole source, whoever is followed in it."""
    needs = Needs(extractors=(extractor := Extractor(function, settings),))
    return observe_stretch(replace(recording, follow=None), needs)[extractor]


class _NotStoredError(Exception):
    """The frames would have to be decoded."""


class _Undecoded(FrameSource):
    """A source of only what is in the store."""

    def _decode(self, *_: object) -> NoReturn:
        raise _NotStoredError

    def stream(self, sampling: object) -> NoReturn:
        raise _NotStoredError


def _lacks(clip: Clip, needs: Needs) -> bool:
    """Tell whether a clip is worth another machine's decoding."""
    try:
        # A window of a recording continues that recording's track, which is here.
        if not (clip.is_track or (needs.roles and is_from_recording(FrameSource(clip)))):
            _observe(_Undecoded(clip), needs)
    except (ClipError, _NotStoredError) as error:
        return isinstance(error, _NotStoredError)
    return False


def entries_of(clip: Clip, needs: Needs) -> Entries:
    """Measure a clip, and return the store's entries for another process to `receive`."""
    source = FrameSource(clip)
    with suppress(ClipError):  # whoever reads the entries meets the same fault
        _observe(source, needs)
    return source.entries


def receive(clip: Clip, entries: Entries) -> None:
    """Put what another process measured of a clip in this one's store."""
    for key, arrays in entries.items():
        fetch(key, arrays.copy, on_disk=clip.is_footage)


def _windows(items: Sequence[Any], window: Window | None) -> Iterator[Clip]:
    for item in items:
        with suppress(ClipError):
            yield window.apply(item) if window else as_clip(item)


def try_observed(
    function: Callable[[Observation], R],
    items: Sequence[Any],
    needs: Needs,
    n_jobs: int | None,
    title: str,
    window: Window | None = None,
) -> list[R | ClipError]:
    """Return `function` of each clip's observation, or the `ClipError` that it raised.

    `items` are clips, or with a fitted `window` also the paths and arrays that it applies to.
    Under a joblib backend such as Dask's, its workers measure them first.
    """
    if on_workers():
        lacking = [clip for clip in _windows(items, window) if _lacks(clip, needs)]
        found = share_out((delayed(entries_of)(one, needs) for one in lacking), title, len(lacking))
        for clip, entries in zip(lacking, found, strict=True):
            receive(clip, entries)

    def work(item: Any) -> R:
        return function(observe(window.apply(item) if window else item, needs))

    return try_clips(work, items, n_jobs, title)


def map_observed(
    function: Callable[[Observation], R],
    items: Sequence[Any],
    needs: Needs,
    n_jobs: int | None,
    title: str,
    window: Window | None = None,
) -> list[R]:
    """Return `try_observed`, or raise one error that names every bad clip."""
    return all_or_raise(try_observed(function, items, needs, n_jobs, title, window))
