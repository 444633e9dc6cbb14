"""From a saved model and new clips to labels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Unpack

from sklearn.base import is_regressor

from .._base.caller import spell
from .._base.errors import InputError
from ..classifier.base import MotionEstimator
from ..datasets.folders import is_video
from ..output.model_file import load_model
from ..video import Clip, probe
from .loading import AnyPath, ClipOptions, load_usable_clips

LONG = 4  # times the length of the model's clips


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
    notes: list[str]


def _judge(model: Any, clip: Clip, event: float | None) -> Prediction | Estimate:
    file, unlike = str(clip.source), bool(model.is_unlike([clip])[0])
    if is_regressor(model):
        return Estimate(file, event, float(model.predict([clip])[0]), model.error_, unlike)
    shares, classes = model.predict_proba([clip])[0], model.classes_.tolist()
    named = dict(zip(map(str, classes), shares.tolist(), strict=True))
    best = classes[shares.argmax()], float(shares.max())
    return Prediction(file, event, *best, named, model.calibrated_, unlike)


def predict(
    model: Path,
    clip: Sequence[AnyPath],
    *,
    no_mirror: bool = False,
    **options: Unpack[ClipOptions],
) -> Predicted:
    """Label videos, or the clips of a folder or a table, in the model's window."""
    if no_mirror and "mirror" in options:
        raise InputError(f"Give {spell('mirror')} or {spell('no_mirror')}, not both.")
    if is_video(model):
        raise InputError(f"{model}: this is a video, not a sktwmhi model. The model comes first.")
    estimator = load_model(model).set_params(n_jobs=None)  # the threads go over the clips
    if not isinstance(estimator, MotionEstimator):
        raise InputError(f"{model}: this is a map of forms, which {spell('place')} takes.")
    window = estimator.window_
    window, doubts = replace(window, mirror=window.mirror and not no_mirror), []

    def judge(clip: Clip) -> Prediction | Estimate:
        info = probe(clip)
        result = _judge(estimator, clip, clip.event and clip.event * info.slowdown)
        usual = window.duration
        if usual and clip.before is None and info.duration > LONG * usual:
            doubts.append(
                f"{clip.name} lasts {info.duration:.0f} s, and the model's clips about {usual:.1f} "
                f"s. If it holds several attempts, {spell('split')} with {spell('whole', True)} "
                "makes a table to give instead."
            )
        return result

    data = load_usable_clips(clip, judge, window=window, body=estimator.body_, **options)
    doubts += filter(None, (estimator.body_.note, estimator.caution_))
    if not estimator.calibrated_:
        doubts.append(
            "the model had too few clips to measure its error."
            if is_regressor(estimator)
            else "the model had too few clips to calibrate its probabilities, so they only rank "
            "the classes."
        )
    data.notes.add(*(f"Warning: {doubt}" for doubt in doubts))
    return Predicted(data.results, data.notes)
