"""From a saved model and new clips to labels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Unpack

import numpy as np
from sklearn.base import is_regressor

from .._base.caller import spell
from .._base.errors import InputError
from ..classifier.base import MotionEstimator
from ..datasets.folders import is_video
from ..observation.use import NOT_ASKED
from ..output.model_file import first_step, load_model
from ..validation.labels import combine
from ..video import Clip, probe
from .loading import ClipOptions, Sources, load_usable_clips

LONG = 4  # times the length of the model's clips
TOGETHER = "Five or more clips of one recording were compared with that recording's own usual pose."
ALONE = (
    "Each clip was judged on its own. A table that names the recording of five or more clips lets "
    "the model allow for that day's camera."
)


@dataclass(frozen=True)
class Prediction:
    """What the model makes of one clip."""

    file: str
    event_seconds: float | None  #: as a player shows the time
    label: Any
    probability: float
    probabilities: dict[str, float]
    calibrated: bool
    unlike: bool  #: whether the motion is unlike any class; `label` is then only the nearest

    UNLIKE: ClassVar = "unlike any class"

    def in_words(self) -> tuple[str, str]:
        """Return the answer, and how sure it is."""
        if self.unlike:
            return self.UNLIKE, f"(nearest: {self.label})"
        return str(self.label), f"{self.probability:.2f}"


@dataclass(frozen=True)
class Estimate:
    """What a model of a measured outcome makes of one clip."""

    file: str
    event_seconds: float | None
    value: float
    error: float | None  #: the model's root mean square error on held-out clips
    unlike: bool

    UNLIKE: ClassVar = "unlike the model's clips"

    def in_words(self) -> tuple[str, str]:
        """Return the answer, to the second digit of its error, and that error."""
        if self.unlike:
            return self.UNLIKE, f"(guess: {self.value:.4g})"
        if not self.error:
            return f"{self.value:.4g}", ""
        digits = max(1 - math.floor(math.log10(self.error)), 0)
        return f"{self.value:.{digits}f}", f"(typical error {self.error:.{digits}f})"


class Predicted(NamedTuple):
    """The predictions, and any reasons to doubt them."""

    predictions: list[Prediction | Estimate]
    doubts: list[str]


def answers_for(
    model: Any, clips: Sequence[Clip], events: Sequence[float | None], **options: Any
) -> list[Prediction | Estimate]:
    """Return what a model makes of each clip, whose event a player shows at `events`."""
    own, files = first_step(model), [str(clip.source) for clip in clips]
    is_checked = isinstance(own, MotionEstimator)  # the others hold out no clips to learn from
    unlike = own.is_unlike(clips).tolist() if is_checked else [False] * len(clips)
    if is_regressor(model):
        rows = zip(files, events, model.predict(clips, **options).tolist(), unlike, strict=True)
        return [Estimate(*row[:3], own.error_ if is_checked else None, row[3]) for row in rows]
    answers, classes = list[Prediction | Estimate](), model.classes_.tolist()
    each = zip(files, events, model.predict_proba(clips, **options), unlike, strict=True)
    for file, event, shares, is_unlike in each:
        named = dict(zip(map(str, classes), shares.tolist(), strict=True))
        best = classes[shares.argmax()], float(shares.max())
        answers.append(
            Prediction(file, event, *best, named, is_checked and own.calibrated_, is_unlike)
        )
    return answers


def doubts_about(model: Any) -> list[str]:
    """Return the reasons to doubt every one of a model's predictions."""
    lack = (
        "its error is unknown" if is_regressor(model) else "its probabilities only rank the classes"
    )
    if not isinstance(own := first_step(model), MotionEstimator):
        return [f"this kind of model is not calibrated, so {lack}. It flags no unrelated motion."]
    few = None if own.calibrated_ else f"the model had too few clips to calibrate it, so {lack}."
    return list(filter(None, (own.body_.note, own.caution_, few)))


def predict(
    model: Path,
    clip: Sources,
    *,
    no_mirror: bool = False,
    **options: Unpack[ClipOptions],
) -> Predicted:
    """Label videos, or the clips of a folder or a table, in the model's window."""
    if no_mirror and "mirror" in options:
        raise InputError(f"Give {spell('mirror')} or {spell('no_mirror')}, not both.")
    if is_video(model):
        raise InputError(f"{model}: this is a video, not a sktwmhi model. The model comes first.")
    estimator = load_model(model)
    if type(reader := first_step(estimator)).__name__ == "FormMap":  # which is slow to import
        raise InputError(f"{model}: this is a map of forms, which {spell('place')} takes.")
    jobs = [name for name in estimator.get_params() if name.endswith("n_jobs")]
    estimator.set_params(**dict.fromkeys(jobs))  # the threads go over the clips
    window = reader.window_
    window, doubts = replace(window, mirror=window.mirror and not no_mirror), []

    def judge(clip: Clip) -> tuple[Clip, Prediction | Estimate]:
        info = probe(clip)
        (result,) = answers_for(estimator, [clip], [clip.event and clip.event * info.slowdown])
        usual = window.duration
        if usual and clip.before is None and info.duration > LONG * usual:
            doubts.append(
                f"{clip.name} lasts {info.duration:.0f} s, and the model's clips about {usual:.1f} "
                f"s. If it holds several attempts, {spell('split')} with {spell('whole', True)} "
                "makes a table to give instead."
            )
        return clip, result

    body = getattr(reader, "body_", "auto")  # for aligning, as `align_clips` does by default
    data = load_usable_clips(clip, judge, window=window, body=body, **options)
    clips, answers = map(list, zip(*data.results, strict=True))
    if isinstance(estimator, MotionEstimator) and estimator.ensemble_.uses_recordings:
        codes = [
            np.unique(c, return_inverse=True)[1]
            for c in (data.groups, data.recordings)
            if c is not None
        ]
        if codes:
            events = [answer.event_seconds for answer in answers]
            answers = answers_for(estimator, clips, events, recordings=combine(*codes))
        data.notes.add(TOGETHER if codes else ALONE)
    for doubt in (doubts := doubts + doubts_about(estimator)):
        data.notes.add(doubt if doubt == NOT_ASKED else f"Warning: {doubt}")
    return Predicted(answers, doubts)
