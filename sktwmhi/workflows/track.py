"""From videos or joint files to tables of joints, and a table that labels those."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from .._base.caller import caller
from .._base.checks import check_number
from .._base.errors import BadClipsError, ClipError, InputError, summarise
from .._base.files import OutputFolder, file_names
from .._base.parallel import try_clips
from ..body import iter_track
from ..datasets.columns import ROLES, candidates, squeeze
from ..datasets.loading import AnyPath, load_clips
from ..datasets.names import clip_names
from ..datasets.tables import write_table
from ..observation import ATHLETE, observe
from ..tracks.track import Track
from ..video import Clip
from ..video.joints import whole_track
from .loading import ClipOptions

LABELS = "labels.csv"


class Tracked(NamedTuple):
    """The tables that were written."""

    tables: list[Path]
    labels: Path | None


def _written(clip: Clip) -> Clip:
    """Return what a clip's table holds: a video's window, or all of a joint file, unmirrored."""
    return Clip(clip.source, fps=clip.fps) if clip.is_track else replace(clip, mirror=False)


def _track_of(clip: Clip, rate: float | None) -> Track:
    if clip.is_track:
        return whole_track(clip)
    if rate is None:
        return observe(clip, ATHLETE).athletes[0]
    frames = [replace(frame, packed=None, transforms=None) for frame in iter_track(clip, rate)]
    fields = "times", "joints", "world", "confidence"
    arrays = {name: np.concatenate([getattr(frame, name) for frame in frames]) for name in fields}
    return replace(frames[0], **arrays)  # type: ignore[arg-type]


def _table(track: Track) -> pd.DataFrame:
    """Return a row for each frame, which `read_track` reads back."""
    columns: dict[str, np.ndarray | str] = {"time_seconds": track.start + track.times}
    for joint, name in enumerate(track.names):
        axes = dict(zip("xyz", track.joints[:, joint].T, strict=False))
        axes["confidence"] = track.confidence[:, joint]
        if track.world is not None:
            axes |= zip(("world_x", "world_y", "world_z"), track.world[:, joint].T, strict=True)
        columns |= {f"{name}_{axis}": values for axis, values in axes.items()}
    return pd.DataFrame(columns | {"unit": track.unit, "up": track.up})


def _labels(data: Bunch, files: list[str], ignored: Iterable[str]) -> pd.DataFrame:
    """Return the table of clips, with the tables of joints in place of their sources."""
    clips = data.clips
    table = pd.DataFrame(
        {
            "file": files,
            "label": data.target,
            "athlete": data.groups,
            "recording": data.recordings,
            "event_seconds": [clip.event for clip in clips],
            "before_seconds": [clip.before for clip in clips],
            "mirror": ["yes" if clip.mirror else None for clip in clips],
            "height_m": [clip.height for clip in clips],
        }
    )
    others = pd.DataFrame(data.other_cells)
    others = others[[h for h in others if squeeze(str(h)) not in map(squeeze, ignored)]]
    # A column that lost its role to another would otherwise compete for it again.
    rivals = {h: f"other {h}" for h in others if any(candidates(r, [str(h)], {}) for r in ROLES)}
    return table.dropna(axis=1, how="all").join(others.rename(columns=rivals))


def track(
    source: Sequence[AnyPath],
    out: Path,
    *,
    rate: float | None = None,
    **options: Unpack[ClipOptions],
) -> Tracked:
    """Write each clip's joints as a table. Clips that cannot be used are noted and left out."""
    if rate is not None:
        check_number(rate, "rate", above=0)
    settings: dict[str, Any] = {**options, "skip_bad": True, "keep_unlabelled": True}
    data = load_clips(source, **settings)
    if data.columns_note:
        caller().note(data.columns_note)
    keys = [repr(_written(clip)) for clip in data.clips]
    clips = dict(zip(keys, map(_written, data.clips), strict=True))
    stems = [
        "".join(name.rsplit(suffix, 1)) if (suffix := Path(str(clip.source)).suffix) else name
        for name, clip in zip(clip_names([*clips.values()]), clips.values(), strict=True)
    ]
    stems = file_names([Path(LABELS).stem, *stems])[1:]
    files = {key: f"{stem}.csv" for key, stem in zip(clips, stems, strict=True)}
    has_labels = data.target is not None or data.table is not None
    names = [*files.values(), *[LABELS] * has_labels]
    inputs = {Path(path).resolve() for path in [data.table, *(c.path for c in data.clips)] if path}
    if clash := next((out / name for name in names if (out / name).resolve() in inputs), None):
        raise InputError(
            f"{clash} is read, and would be replaced. Write elsewhere.", parameter="out"
        )
    folder = OutputFolder(out, "track", names, keep_others=True)
    n_earlier = sum((out / name).exists() for name in names)

    with folder.writing() as stage:

        def write(key: str) -> None:
            write_table(_table(_track_of(clips[key], rate)), stage / files[key])

        results = try_clips(write, list(clips), options.get("n_jobs"), "Tracking")
        errors = data.errors + [error for error in results if isinstance(error, ClipError)]
        done = {key: files[key] for key, error in zip(clips, results, strict=True) if not error}
        if not done:
            raise BadClipsError(errors)
        if has_labels:
            table = _labels(data, [files[key] for key in keys], options.get("ignore_columns", ()))
            write_table(table[[key in done for key in keys]], stage / LABELS)
    if errors:
        heading = f"Left out {len(errors)} that cannot be used:"
        caller().note("\n  ".join([heading, *summarise(list(map(str, errors)))]))
    if n_earlier:
        caller().note(f"An earlier run had written {n_earlier} of these files, which are replaced.")
    return Tracked([out / name for name in done.values()], out / LABELS if has_labels else None)
