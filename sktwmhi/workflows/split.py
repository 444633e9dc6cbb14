"""From long recordings to a project that holds the table of their repetitions."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from .._base.caller import spell
from .._base.errors import ClipError, InputError
from .._base.parallel import all_or_raise
from ..datasets.folders import expand
from ..datasets.loading import AnyPath
from ..datasets.rows import rows_of_paths
from ..events.result import Repetitions
from ..events.search import Marked, find_events
from ..video import Clip, probe
from ..video.clip import BY_BALL, BY_SOUND, table_slowdown
from .loading import doubtful_events
from .project.finding import write_found
from .project.listing import project_folder
from .project.state import State
from .project.table import TABLE

_CUES = {
    "example": "judged by the examples",
    "ball": "judged by the ball",
    "speed": "judged by the athlete's top speed",
    "guess": "at a guess",
}


class Split(NamedTuple):
    """The repetitions of each video, and lines on how they were found and how far to trust them."""

    recordings: dict[str, Repetitions]
    table: Path
    notes: list[str]


def split(
    video: Sequence[AnyPath],
    out: Path,
    *,
    labels: Sequence[str] = (),
    examples: Sequence[tuple[str, float]] = (),
    before: float | None = None,
    whole: bool = False,
    roi: tuple[int, int, int, int] | None = None,
    fps: float | None = None,
    follow: str | tuple[float, float] | None = None,
    body: bool | str = "auto",
    n_jobs: int | None = None,
) -> Split:
    """Find the repetitions in videos, or in a folder of them.

    Each of the `examples` is a video's name, or "" for a lone video, and a player's time.
    """
    folder = project_folder(out, "split")
    paths = [row.path for row in rows_of_paths(expand(video)) if row.path]
    videos = list({path.resolve(): str(path) for path in paths}.values())
    clips = {path: Clip(path, roi=roi, fps=fps, follow=follow) for path in videos}
    options: dict[str, Any] = {"before": before, "whole": whole, "body": body, "n_jobs": n_jobs}
    recordings, notes = _find(clips, examples, **options)
    settings = State(whole, before, list(dict.fromkeys(labels)))
    write_found(folder, settings, {clips[name]: one for name, one in recordings.items()}, n_jobs)
    notes += doubtful_events(
        [c for one in recordings.values() for c in one], "Check them in the app."
    )
    return Split(recordings, out / TABLE, notes)


def _marked(clips: dict[str, Clip], examples: Sequence[tuple[str, float]]) -> list[Marked]:
    times: dict[str, list[float]] = {video: [] for video in clips}
    for name, time in examples:
        own = [video for video in clips if Path(video).resolve() == Path(name).resolve()]
        own = own or [video for video in clips if name in ("", Path(video).name, Path(video).stem)]
        if len(own) != 1:
            raise InputError(
                f"{spell('examples')} must name one of the videos, as in "
                f"{Path(next(iter(clips))).name}={time:g}" + (f", not {name!r}." if name else ".")
            )
        info = probe(clip := clips[own[0]])
        if time > (last := info.duration * (slowdown := table_slowdown(clip, info.slowdown))):
            raise InputError(f"{own[0]} ends at {last:.2f} s, before the example at {time:g} s.")
        times[own[0]].append(min(time / slowdown, info.duration))
    return [Marked(clip, times[video]) for video, clip in clips.items()]


def _find(
    clips: dict[str, Clip], examples: Sequence[tuple[str, float]], **options: Any
) -> tuple[dict[str, Repetitions], list[str]]:
    """Return the repetitions of the videos that can be used, and notes that name the others."""
    results = dict(zip(clips, find_events(_marked(clips, examples), **options), strict=True))
    found = {video: one for video, one in results.items() if not isinstance(one, ClipError)}
    if not any(found.values()):
        all_or_raise([*results.values()])
        raise InputError(
            f"{', '.join(clips)}: found no repetition: nothing moves, or the motion never rests. "
            f"Mark a few with {spell('examples')}. If others are in the picture, choose the "
            f"athlete with {spell('follow')} or {spell('roi')}."
        )
    notes = [_describe(video, one) for video, one in results.items()]
    is_struck = any(clip.found_by in (BY_SOUND, BY_BALL) for one in found.values() for clip in one)
    if not (options["whole"] or examples or is_struck):
        notes.append(
            f"Each window ends at the fastest moment. {spell('examples')} chooses another, and "
            f"{spell('whole', True)} takes the whole motion."
        )
    return found, notes


def _describe(video: str, found: Repetitions | ClipError) -> str:
    if isinstance(found, ClipError):
        return f"Left out: {found}"
    count = "1 repetition" if len(found) == 1 else f"{len(found)} repetitions"
    if found.delay is None or found.delay_cue is None:
        n_seen = sum(clip.found_by == BY_BALL for clip in found)
        cue = f"{n_seen} timed by the ball" if n_seen else "timed by the motion"
        return f"{video}: {count}, {cue}." if found else f"{video}: no repetition."
    return (
        f"{video}: {count}, {found.heard.sum()} timed by the sound of the impact. It arrives "
        f"{1000 * found.delay:.0f} ms late, {_CUES[found.delay_cue]}."
    )
