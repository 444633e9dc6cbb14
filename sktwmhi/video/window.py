"""What the training clips share, which a fitted estimator gives to every new clip."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from .._base.caller import spell
from .._base.errors import ClipError, InputError
from ..tracks.skeleton import Skeleton
from ..tracks.track import Track
from .clip import BY_END, DEFAULT_BEFORE, Clip, as_clip
from .joints import is_flat, rows_of, whole_track, with_joints
from .locating import SLACK, Lengthened, leads_to_found_event
from .probing import probe

TRIMMED = 1.25  # a clip up to this many windows long is taken to be cut to the window already
MEASURED = 9  # whole clips that are opened to learn their usual length
SHORT, ENDS = "Clips shorter than the window:", ("first", "last")
KINDS = "3-D", "2-D"


@dataclass(frozen=True)
class Window:
    """The window, crop, rate and mirroring of an estimator's training clips: its ``window_``.

    A new clip that is a bare path or array gets them all, and a :class:`Clip` gets `before` and
    `after` if it has no window of its own, and `follow` if it has none.

    Attributes
    ----------
    before : float or None
        The median seconds before the event, or None if the clips were used whole.
    after : float
    has_event : bool
        Whether every clip had an event. A longer clip without one is then refused.
    fixed : bool
        Whether all windows were equally long.
    roi, fps, mirror, follow
        As in :class:`Clip`, where all clips agreed.
    from_files : bool
        Whether the clips were files. An array's rate says nothing about a file's.
    whole : bool or None
        Whether the events were the ends of whole motions, if :func:`find_repetitions` found them.
    duration : float or None
        The usual seconds in a clip, if the clips were used whole, or in a window of the default
        length. A new clip may lack any part of such a window.
    joints : tuple of str or None
        The joints that the clips shared, if they were tracks. A new track's are matched to them.
    flat : bool
        Whether those tracks were 2-D.

    Examples
    --------
    >>> from sktwmhi import Clip, Window
    >>> window = Window.of([Clip("a.mp4", event=2, before=0.25), Clip("b.mp4", 3, before=0.25)])
    >>> window.apply(Clip("new.mp4", event=1.5))
    Clip('new.mp4', event=1.5, before=0.25)
    """

    before: float | None = None
    after: float = 0.0
    has_event: bool = False
    fixed: bool = True
    roi: tuple[int, int, int, int] | None = None
    fps: float | None = None
    mirror: bool = False
    from_files: bool = True
    whole: bool | None = None
    duration: float | None = None
    follow: str | tuple[float, float] | None = None
    joints: tuple[str, ...] | None = None
    flat: bool = False

    @classmethod
    def of(cls, clips: Sequence[Clip]) -> Self:
        """Return what the clips share. It changes one of them only as `in_one_window` does."""
        clips = in_one_window(clips)

        def shared(field: str) -> Any:
            values = {getattr(clip, field) for clip in clips}
            return values.pop() if len(values) == 1 else None

        has_event = all(clip.event is not None for clip in clips)
        before, after = shared("before"), shared("after") or 0.0
        if has_event and all(clip.before for clip in clips):
            before, after = np.median([(c.before or 0, c.after) for c in clips], axis=0).tolist()
        elif has_event:  # where a training clip left its window unsaid, a new one means the same
            before = max(_before(clip) for clip in clips if not clip.before)
        is_default = has_event and (before == DEFAULT_BEFORE or not all(c.before for c in clips))
        duration = before + after if is_default else None
        kinds = {clip.found_by == BY_END for clip in clips if clip.found_by}
        clip, track = next(_tracks(clips), (None, None))
        return cls(
            before=before,
            after=after,
            has_event=has_event,
            fixed=len({_before(clip) if has_event else clip.before for clip in clips}) == 1,
            roi=shared("roi"),
            fps=shared("fps"),
            mirror=bool(shared("mirror")),
            from_files=all(clip.path is not None for clip in clips),
            whole=kinds.pop() if len(kinds) == 1 else None,
            duration=_usual_duration(clips) if before is None else duration,
            follow=shared("follow"),
            joints=(clip.joints or track.names) if clip and track else None,
            flat=bool(track and is_flat(track)),
        )

    def _matched(self, clip: Clip) -> Clip:
        """Return a track with the training clips' joints, and refuse a clip of another kind."""
        if clip.is_track and self.joints is None:
            raise ClipError(
                f"{clip.name}: this is a track, and the model learned from videos. Give it a "
                "video, or train a model on tracks."
            )
        if self.joints is None:
            return clip
        if not clip.is_track:
            raise ClipError(
                f"{clip.name}: this is no track, and the model learned from tracks. Give it the "
                "clip's joints, which `sktwmhi track` writes."
            )
        if is_flat(track := _skeleton_of(clip)) != self.flat:
            raise ClipError(
                f"{clip.name}: its joints are {KINDS[not self.flat]}, and the model learned from "
                f"{KINDS[self.flat]} ones."
            )
        with_joints(track, self.joints, clip.name)  # which names any that it lacks
        return _with_names(clip, track, self.joints)

    def apply(self, item: Any) -> Clip:
        """Return a path, an array or a :class:`Clip` with what it leaves unsaid filled in."""
        clip = as_clip(item)
        if clip is not item:
            fps = self.fps if self.from_files == (clip.path is not None) else None
            clip = Clip(item, roi=self.roi, fps=fps, mirror=self.mirror)
        clip = self._matched(clip)
        if clip.follow is None and self.follow is not None:
            clip = replace(clip, follow=self.follow)
        if self.whole is not None:
            clip = clip.as_whole(self.whole)
        if clip.found_by and self.whole not in (None, clip.found_by == BY_END):
            kinds = ("ends at the impact or the fastest moment", "is a whole motion")
            raise ClipError(
                f"{clip.name}: its window {kinds[not self.whole]}, and each of the model's "
                f"{kinds[bool(self.whole)]}. Find the repetitions "
                f"{'with' if self.whole else 'without'} {spell('whole', True)}."
            )
        if self.before is None:
            return clip
        if clip.before is not None:
            is_short = self.fixed and clip.before < self.before and _stops_at_the_start(clip)
            return _lengthened(clip, self.before) if is_short else clip
        if clip.event is not None:
            clip = replace(clip, after=clip.after or self.after)
            # A default window without a `duration` was learned from clips that were all stretched
            # to it. Where the default says the same, the clip keeps its cache entry.
            is_stretched = self.before == DEFAULT_BEFORE and self.duration is None
            if is_stretched or _before(clip) == self.before:
                return within_source(clip)
            longer = _lengthened if self.duration else replace
            return within_source(longer(clip, before=self.before))
        length = self.before + self.after
        if self.has_event:
            info = probe(clip)
            duration = info.duration - info.start
            if duration > TRIMMED * length + 1 / info.fps:
                raise ClipError(
                    f"{clip.name}: the model judges {length:.2f} s around an event, but this clip "
                    f"lasts {duration:.2f} s and has no event. Give {spell('event')}, "
                    f"the event's time, or find it with {spell('align_clips')}."
                )
            if duration <= length:
                is_short = self.fixed and duration < length - (SLACK - 1) / info.fps
                return _lengthened(clip, length) if is_short and not self.whole else clip
        return replace(clip, before=length)


def _before(clip: Clip) -> float:
    """Return the seconds before the event, of a clip that has one, as it is read by itself."""
    return clip.before or min(DEFAULT_BEFORE, clip.event or DEFAULT_BEFORE)


def _lengthened(clip: Clip, before: float) -> Clip:
    return replace(Lengthened(**vars(clip)), before=before)


def _stops_at_the_start(clip: Clip) -> bool:
    """Tell whether a found event's window is only as long as its source allows, as in a table."""
    with suppress(ClipError):  # reading the clips names every bad one at once
        if leads_to_found_event(clip) and clip.before and clip.event:
            return abs(clip.event - clip.before - probe(clip).start) < 1e-3
    return False


def _skeleton_of(clip: Clip) -> Track:
    """Return one frame of a track, whose joints are named as in a clip's window."""
    track = rows_of(whole_track(clip), slice(1))
    return track.mirrored() if clip.mirror else track


def _with_names(clip: Clip, track: Track, names: tuple[str, ...]) -> Clip:
    return clip if (clip.joints or track.names) == names else replace(clip, joints=names)


def _tracks(clips: Sequence[Clip]) -> Iterator[tuple[Clip, Track]]:
    for clip in clips:
        with suppress(ClipError):  # reading the clips names every bad one at once
            if clip.is_track:
                yield clip, _skeleton_of(clip)


def in_one_skeleton(clips: Sequence[Clip]) -> list[Clip]:
    """Give tracks the joints that they share, so that no feature shows which tool made a clip.

    A track that shares too few with the usual one has no say, and is refused when it is read.
    """
    if not (tracks := dict(_tracks(clips))):
        return list(clips)
    kinds = {KINDS[is_flat(track)] + " joints": clip for clip, track in tracks.items()}
    if video := next((clip for clip in clips if not clip.is_track), None):
        kinds["video"] = video
    if len(kinds) > 1:
        (kind, one), (other_kind, other), *_ = kinds.items()
        raise InputError(
            f"{one.name} holds {kind}, and {other.name} holds {other_kind}, which cannot be "
            "compared. Use clips of one kind."
        )
    counts = Counter(clip.joints or track.names for clip, track in tracks.items())
    usual = Skeleton(counts.most_common(1)[0][0])
    shared = set(usual.keys)
    for names, _ in counts.most_common()[1:]:
        common = shared.intersection(Skeleton(names).keys)
        if 2 * len(common) >= len(usual.names):
            shared = common
    names = tuple(n for n, known in zip(usual.names, usual.keys, strict=True) if known in shared)
    # A subject's prefix, as in "Ann:RELB", would name a person in models and anonymous maps.
    plain = tuple(name.rpartition(":")[2] for name in names)
    names = plain if len(set(plain)) == len(names) else names
    return [_with_names(clip, tracks[clip], names) if clip in tracks else clip for clip in clips]


def in_one_window(clips: Sequence[Clip]) -> list[Clip]:
    """Lengthen the windows that their source's start cut short, so that a step means one time.

    Default windows become as long as the longest of them. Lengths that a person chose are kept.
    Tracks also get the joints that they share.
    """
    result = list(clips := in_one_skeleton(clips))
    unsaid = [i for i, clip in enumerate(clips) if clip.event is not None and clip.before is None]
    found = [i for i, clip in enumerate(clips) if clip.before and leads_to_found_event(clip)]
    for indices in (unsaid, found):
        longest = max((_before(clips[i]) for i in indices), default=0)
        short = [i for i in indices if _before(clips[i]) < longest]
        if indices is unsaid or all(_stops_at_the_start(clips[i]) for i in short):
            for i in short:
                result[i] = _lengthened(clips[i], longest)
    return result


def short_clips(names: Sequence[str], held: Sequence[Any]) -> list[str]:
    """Return a note that names each clip of which any seconds (2,) are `held`, if there is one."""
    lines = [
        f"{name} lacks "
        + " and ".join(f"the {end} {s:.2f} s" for end, s in zip(ENDS, own, strict=True) if s)
        + "."
        for name, own in zip(names, held, strict=True)
        if any(own)
    ]
    heading = (
        f"{SHORT} {len(lines)} of {len(names)}. Their steps mean the same times as the others', "
        f"but they show no motion in the part that they lack. Shorten {spell('before')}, or trim "
        "the videos less, to use the same stretch of every clip."
    )
    return ["\n  ".join([heading, *lines])] if lines else []


def within_source(clip: Clip) -> Clip:
    """Cut a found whole motion short at the source's ends, which nobody chose it to reach."""
    if clip.found_by != BY_END or clip.event is None or not (clip.before or clip.after):
        return clip
    info = probe(Clip(clip.source, fps=clip.fps))
    before = clip.before and min(clip.before, max(clip.event - info.start, 1 / info.fps))
    return replace(clip, before=before, after=min(clip.after, max(0, info.duration - clip.event)))


def _usual_duration(clips: Sequence[Clip]) -> float | None:
    durations = []
    for clip in clips[:: -(-len(clips) // MEASURED)]:
        with suppress(ClipError):  # reading the clips names every bad one at once
            durations.append((info := probe(clip)).duration - info.start)
    return float(np.median(durations)) if durations else None
