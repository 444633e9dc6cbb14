"""Finding every clip that cannot be used, before the long work starts."""

from dataclasses import replace
from functools import partial
from typing import Any

from sklearn.utils import Bunch

from .._base.errors import BadClipsError, ClipError, InputError
from .._base.parallel import try_clips
from ..classifier.ensemble import features_of
from ..datasets.loading import load_clips, select_clips


class SomeBadClipsError(BadClipsError):
    """Some clips cannot be used, and others can."""


def load_usable_clips(
    path: Any,
    *,
    align: bool = False,
    mask: Any = None,
    screen: bool = True,
    needs_labels: bool = False,
    skip_bad: bool = False,
    n_jobs: int | None = None,
    **settings: Any,
) -> Bunch:
    """Load clips as `load_clips` does, and also find those that decode badly or show no motion.

    Bad rows, bad files and bad footage come in one `BadClipsError`, or with `skip_bad` in
    ``skipped``. The motion found with `mask` stays in the cache, so later work doesn't repeat this.
    `align` finds each clip's event. Without `screen`, no window is decoded. With `needs_labels`,
    clips that have none are refused before any is.
    """
    # The clips may have no event to count from until they are aligned.
    after = settings.pop("after", 0) if align else 0
    data = load_clips(path, skip_bad=True, n_jobs=n_jobs, **settings)
    if needs_labels and data.target is None:
        raise InputError(f"{path}: {_how_to_label(data)}")
    if align:
        data = _aligned(data, after, n_jobs)
    if screen:
        results = try_clips(partial(features_of, mask=mask), data.clips, n_jobs, "Reading clips")
        data = _without(
            data, {i: str(r) for i, r in enumerate(results) if isinstance(r, ClipError)}
        )
    if data.skipped and not skip_bad:
        raise SomeBadClipsError(data.skipped)
    return data


def _how_to_label(data: Bunch) -> str:
    if len(data.clips) == 1:
        return (
            "this is one video, and labelled clips are needed. If it holds many repetitions, "
            "`sktwmhi split` finds them and lets you label them."
        )
    return (
        "the clips have no labels. Put each class in its own folder, or give a table with a label "
        "column. `sktwmhi map` groups clips without labels."
    )


def _aligned(data: Bunch, after: float, n_jobs: int | None) -> Bunch:
    from ..events.alignment import align_clips

    try:
        clips = align_clips(data.clips, n_jobs=n_jobs)
    except ClipError as error:
        # Clips are aligned together, so the good ones must be aligned again without the others.
        problems = error.problems if isinstance(error, BadClipsError) else [str(error)]
        faults = {
            index: problem
            for index, clip in enumerate(data.clips)
            for problem in problems
            if problem.startswith(f"{clip.name}:")
        }
        data = _without(data, faults)
        clips = align_clips(data.clips, n_jobs=n_jobs)
    data.clips = [replace(clip, after=after) for clip in clips]
    return data


def _without(data: Bunch, faults: dict[int, str]) -> Bunch:
    """Move the clips that have a fault, by index, to ``skipped``."""
    skipped = [*data.skipped, *faults.values()]
    if len(faults) == len(data.clips):
        raise BadClipsError(skipped)
    data = select_clips(data, [index for index in range(len(data.clips)) if index not in faults])
    data.skipped = skipped
    return data
