"""From long recordings to a table of repetitions and a page for labelling them."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from .._base.caller import spell
from .._base.errors import InputError
from .._base.files import OutputFolder
from .._base.parallel import map_clips
from ..datasets.folders import expand
from ..datasets.loading import AnyPath
from ..datasets.rows import rows_of_paths
from ..events.repetitions import Repetitions, find_repetitions
from ..output.split_page import PAGE, TABLE, write_split
from ..video import Clip, probe

_CUES = {"ball": "the ball's turn", "speed": "the athlete's top speed"}


class Split(NamedTuple):
    """The repetitions of each video, and lines on how they were found and how far to trust them."""

    recordings: dict[str, Repetitions]
    table: Path
    page: Path
    notes: list[str]


def split(
    video: Sequence[AnyPath],
    out: Path,
    *,
    labels: Sequence[str] = (),
    before: float | None = None,
    whole: bool = False,
    roi: tuple[int, int, int, int] | None = None,
    fps: float | None = None,
    n_jobs: int | None = None,
) -> Split:
    """Find the repetitions in videos, or in a folder of them."""
    folder = OutputFolder(out, "split", [TABLE, PAGE])
    paths = [row.path for row in rows_of_paths(expand(video)) if row.path]
    videos = list({path.resolve(): str(path) for path in paths}.values())
    clips = [Clip(path, roi=roi, fps=fps) for path in videos]
    map_clips(probe, clips, n_jobs, "Opening")
    find = partial(find_repetitions, before=before, whole=whole)
    found = map_clips(find, clips, n_jobs, "Recordings")
    if not any(found):
        raise InputError(
            f"{', '.join(videos)}: found no repetition: nothing moves, or the motion never rests. "
            f"Film from a tripod, and use {spell('roi')} if others move in the picture."
        )
    recordings = dict(zip(videos, found, strict=True))
    notes = [line for pair in recordings.items() for line in _describe(*pair)]
    if not whole and not any(one.heard.any() for one in found):
        option = spell("whole", True)
        notes.append(f"Each window ends at the fastest moment; {option} takes the whole motion.")
    with folder.writing() as stage:
        write_split(found, stage, out, labels)
    return Split(recordings, out / TABLE, out / PAGE, notes)


def _describe(video: str, found: Repetitions) -> Iterator[str]:
    count = "1 repetition" if len(found) == 1 else f"{len(found)} repetitions"
    if found.delay is None or found.delay_cue is None:
        yield f"{video}: {count}, timed by the motion." if found else f"{video}: no repetition."
    else:
        yield (
            f"{video}: {count}, {found.heard.sum()} timed by the sound of the impact. It arrives "
            f"{1000 * found.delay:.0f} ms late, judged by {_CUES[found.delay_cue]}."
        )
    # Only a dip in the motion, and no impact, parts these from the next.
    if n_joined := ((found.starts[1:] <= found.ends[:-1]) & ~found.heard[:-1]).sum():
        yield (
            f"{n_joined} of them run into the next with no rest, so some may hold two. Add a row "
            "to the table for any that is missing, and film with a pause after each."
        )
