"""Labels for the repetitions that have none, learned from those that have. None is ever saved."""

from collections.abc import Iterator
from contextlib import suppress

from ..._base.caller import stop_if_cancelled
from ..._base.errors import BadClipsError, ClipError
from ...classifier.estimator import MotionClassifier
from ...datasets.loading import load_clips
from ...datasets.outcomes import is_measured
from ..project.folder import Project

FEWEST = 4  # labelled repetitions, of at least two labels


def suggestions(project: Project) -> Iterator[tuple[str, str]]:
    """Yield the id of each row without a label, and its likeliest label."""
    rows, labels = (state := project.read()).kept, state.kept_labels
    can_learn = FEWEST <= len(labels) < len(rows) and len(set(labels)) > 1
    if not (state.suggest and can_learn) or is_measured(labels):
        return
    data = load_clips(project.table, keep_unlabelled=True, skip_bad=True)
    clips = {id_: clip for id_, clip in zip(data.row_ids, data.clips, strict=True) if id_ in rows}
    known = {c: rows[id_].label for id_, c in clips.items() if rows[id_].label}
    try:
        model = MotionClassifier().fit(list(known), list(known.values()))
    except ClipError as error:
        for one in error.errors if isinstance(error, BadClipsError) else [error]:
            known.pop(one.clip, None)
        model = MotionClassifier().fit(list(known), list(known.values()))
    for id_, clip in clips.items():
        stop_if_cancelled()
        if not rows[id_].label:
            with suppress(ClipError):
                yield id_, str(model.classes_[model.predict_proba([clip]).argmax()])
