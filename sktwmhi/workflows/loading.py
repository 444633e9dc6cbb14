"""Loading clips for a job, and finding every one that cannot be used before the long work."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict, Unpack

from sklearn.utils import Bunch

from .._base.caller import caller, spell
from .._base.errors import BadClipsError, ClipError, InputError, summarise
from .._base.parallel import try_clips
from ..datasets.columns import Columns
from ..datasets.loading import AnyPath, Sources, load_clips, select_clips
from ..features.summary import summary_needs, summary_of
from ..observation import ATHLETE, BodyUse, Needs, Observation, observe, try_observed, with_athletes
from ..observation.masks import motion_of, needs_of
from ..video import Clip, Window, probe
from ..video.window import in_one_window, short_clips, within_source


class ClipOptions(TypedDict, total=False):
    """The parameters of :func:`~sktwmhi.load_clips`, and two steps that come after it."""

    event: float | str | None
    event_unit: str | None
    before: float | None
    after: float
    align: bool  #: find each clip's event
    roi: tuple[int, int, int, int] | None
    fps: float | None
    mirror: bool | Iterable[str]
    mirror_left_handers: bool
    follow: str | tuple[float, float] | None
    columns: Columns
    ignore_columns: Iterable[str]
    video: AnyPath
    root: AnyPath
    sheet: str
    encoding: str
    skip_bad: bool
    n_jobs: int | None


class Notes(list[str]):
    """What a user should know besides a result."""

    def add(self, *texts: str) -> None:
        """Keep the notes, and let the caller hear them at once."""
        for text in texts:
            self.append(text)
            caller().note(text)


def doubtful_events(clips: Sequence[Clip], advice: str) -> list[str]:
    """Return a note that lists the doubtful events, if there are any."""
    lines = [f"{clip.name} (confidence {clip.confidence:.2f})" for clip in clips if clip.doubtful]
    heading = f"Doubtful events: {len(lines)} of {len(clips)}. {advice}"
    return ["\n  ".join([heading, *summarise(lines)])] if lines else []


def title_of(source: AnyPath) -> str:
    """Return what a page calls the clips of a folder or a table."""
    path = Path(source).resolve()
    return path.name if path.is_dir() else f"{path.parent.name}/{path.name}"


def load_usable_clips(
    path: Sources,
    work: Callable[[Clip], Any] | None = None,
    labelled: bool = False,
    window: Window | None = None,
    body: bool | str | BodyUse = False,
    needs_pixels: bool = False,
    needs: Needs | None = None,
    **options: Unpack[ClipOptions],
) -> Bunch:
    """Load clips as `load_clips` does, do `work` on each, and add its ``results`` and ``notes``.

    Bad rows, bad files and clips that `work` refuses come in one `BadClipsError`, or with
    `skip_bad` in ``skipped``. The default work finds the motion and, as `body` says, the athlete,
    which stay in the cache; ``body`` is then what was decided. `needs` says all that the job
    will ask of a clip, so that one pass measures it. With `labelled`,
    only clips that have labels are taken. With a fitted model's `window`, `work` gets
    each clip as that model judges it, except where the options say otherwise. A row that
    `split` wrote is no fault of the user's: if it cannot be used, it is skipped.
    """
    settings: dict[str, Any] = {**options, "skip_bad": True, "keep_unlabelled": not labelled}
    # The clips may have no event to count from until they are aligned.
    after = settings.pop("after", 0) if settings.pop("align", False) else None
    settings["keep_untimed"] = after is not None
    mirrors = settings.pop("mirror_left_handers", False)
    data, n_jobs = load_clips(path, window=window, **settings), options.get("n_jobs")
    data.notes = Notes()
    data.notes.add(*filter(None, [data.columns_note] * caller().is_technical))
    if labelled and data.target is None:
        raise InputError(f"{path}: {_how_to_label(data)}")
    if after is not None:
        data = _aligned(data, after, "auto" if needs_pixels else body, n_jobs)
    if window and data.whole is not None:  # a table of the wrong kind is refused once, not by row
        _in_window(data.clips[0], window, options)
    are_tracks = any(clip.is_track for clip in data.clips)
    if mirrors and are_tracks:  # first, since mirroring renames the joints that they must share
        data = _mirrored(data, n_jobs)
    if window is None:
        data.clips = in_one_window(data.clips)
    if mirrors and not are_tracks:
        data = _mirrored(data, n_jobs)
    if work is None:
        data.clips = [*map(within_source, data.clips)]
        needs = needs or (Needs() if are_tracks else summary_needs(None))
    data.body = use = BodyUse() if work else BodyUse.of(data.clips, body, n_jobs, needs)

    def check(observation: Observation) -> tuple[Clip, Any]:
        """Return the clip if it can be used, and the seconds that it lacks."""
        if needs_pixels or not use:
            is_measured = not (use or are_tracks)
            motion_of(
                observation if is_measured else observe(observation.clip, needs_of(None)), None
            )
        if use and not are_tracks:
            summary_of(observation)
        return observation.clip, observation.timing.held

    def attempt(clip: Clip) -> tuple[Any, Any]:
        assert work is not None
        clip = within_source(_in_window(clip, window, options) if window else clip)
        is_whole = clip.event is None and clip.before is None
        return work(clip), (0, 0) if is_whole else observe(clip, Needs()).timing.held

    if needs:
        results = try_observed(
            check, data.clips, with_athletes(use, needs), n_jobs, "Reading clips"
        )
    else:
        results = try_clips(attempt, data.clips, n_jobs, "Reading clips")
    data = _without(data, [result for result in results if isinstance(result, ClipError)])
    is_own = [after is None and getattr(error.clip, "found_by", None) for error in data.errors]
    if not all(is_own) and not options.get("skip_bad"):
        raise BadClipsError(data.errors, parameter="skip_bad")
    good = [result for result in results if not isinstance(result, ClipError)]
    data.results = [result for result, _ in good]
    if work is None:
        data.clips = data.results
    if labelled and data.n_unlabelled:
        data.notes.add(f"Left out {_clips(data.n_unlabelled)} without a label.")
    advice = f"Check their times, and correct them in {caller().names.get('table', 'a table')}."
    data.notes.add(*doubtful_events(data.clips, advice))
    data.notes.add(*short_clips(data.names, [held for _, held in good]))
    if data.skipped:
        heading = f"Skipped {_clips(len(data.skipped))} that cannot be used:"
        data.notes.add("\n  ".join([heading, *summarise(data.skipped)]))
    return data


def _clips(count: int) -> str:
    return "1 clip" if count == 1 else f"{count} clips"


def _how_to_label(data: Bunch) -> str:
    if len(data.clips) == 1:
        return (
            "this is one video, and labelled clips are needed. If it holds many repetitions, "
            f"{spell('split')} finds them and lets you label them."
        )
    return (
        "the clips have no labels. Put each class in its own folder, or give a table with a label "
        f"column. {spell('map')} groups clips without labels."
    )


def _in_window(clip: Clip, own: Window, options: ClipOptions) -> Clip:
    """Return the clip with the model's window, or that of the options, spelled out."""
    before = options.get("before") or own.before
    # Marked windows of many lengths may be either kind, so such a model takes what it is given.
    if own.whole is not None or own.fixed:
        clip = clip.as_whole(before is None or bool(own.whole))
    window = replace(own, before=before, after=options.get("after", own.after))
    if before != own.before:
        window = replace(window, duration=before)
    if clip.event is not None:
        clip = replace(clip, after=window.after)
    if before is None:  # of all repetitions, only whole motions are like whole clips
        clip = replace(window, whole=True).apply(clip)
        if clip.event is not None and clip.before is None:
            raise ClipError(
                f"{clip.name}: the model learned from whole clips, so it has no window to take "
                f"before an event. Give the length of the motion with {spell('before')}."
            )
        return clip
    # A table's lengths are kept only if the model's own varied, as whole repetitions do. Whatever
    # the length, the end of an untrimmed clip is not its event.
    keeps_length = not own.fixed and clip.event is not None
    clip = window.apply(clip if keeps_length else replace(clip, before=None))
    if clip.before is None and (window != own or (own.duration and clip.event)):
        # Spelled out, or the model would fill in its own, or take it for a whole clip.
        return replace(clip, before=min(before, clip.event or probe(clip).duration))
    return clip


def _aligned(data: Bunch, after: float, body: Any, n_jobs: int | None) -> Bunch:
    from ..events.repetitions import align_clips

    try:
        clips = align_clips(data.clips, body=body, n_jobs=n_jobs)
    except ClipError as error:
        # Clips are aligned together, so the good ones must be aligned again without the others.
        data = _without(data, error.errors if isinstance(error, BadClipsError) else [error])
        clips = align_clips(data.clips, body=body, n_jobs=n_jobs)
    data.clips = [within_source(replace(clip, after=after)) for clip in clips]
    return data


def _mirrored(data: Bunch, n_jobs: int | None) -> Bunch:
    from ..features.handedness import mirror_left_handers

    tracked = try_observed(bool, data.clips, ATHLETE, n_jobs, "Tracking")
    data = _without(data, [error for error in tracked if isinstance(error, ClipError)])
    clips = mirror_left_handers(data.clips, data.groups, n_jobs)
    pairs = zip(data.names, clips, data.clips, strict=True)
    changed = [name for name, new, old in pairs if new.mirror != old.mirror]
    caller().note(f"Mirrored as left-handed: {', '.join(changed) or 'nobody'}.")
    data.clips = clips
    return data


def _without(data: Bunch, errors: list[ClipError]) -> Bunch:
    """Move the clips of the errors to ``skipped``, unless that would leave none."""
    bad = {error.clip for error in errors}
    kept = [index for index, clip in enumerate(data.clips) if clip not in bad]
    errors = data.errors + errors
    if not kept:
        raise BadClipsError(errors)
    return Bunch(**select_clips(data, kept) | {"errors": errors, "skipped": list(map(str, errors))})
