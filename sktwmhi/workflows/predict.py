"""From a saved model and new clips to labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Unpack

from .._base.caller import spell
from .._base.errors import InputError
from ..classifier.estimator import MotionClassifier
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


class Predicted(NamedTuple):
    """The predictions, and any reasons to doubt them."""

    predictions: list[Prediction]
    notes: list[str]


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
    classifier = load_model(model).set_params(n_jobs=None)  # the threads go over the clips
    if not isinstance(classifier, MotionClassifier):
        raise InputError(f"{model}: this is a map of forms, which {spell('place')} takes.")
    window, classes = classifier.window_, classifier.classes_.tolist()
    window, doubts = replace(window, mirror=window.mirror and not no_mirror), []

    def judge(clip: Clip) -> Prediction:
        shares, info = classifier.predict_proba([clip])[0], probe(clip)
        usual = window.duration
        if usual and clip.before is None and info.duration > LONG * usual:
            doubts.append(
                f"{clip.name} lasts {info.duration:.0f} s, and the model's clips about {usual:.1f} "
                f"s. If it holds several attempts, {spell('split')} with {spell('whole', True)} "
                "makes a table to give instead."
            )
        event = clip.event and clip.event * info.slowdown
        named = dict(zip(map(str, classes), shares.tolist(), strict=True))
        best = classes[shares.argmax()], float(shares.max())
        return Prediction(str(clip.source), event, *best, named, classifier.calibrated_)

    data = load_usable_clips(clip, judge, window=window, body=classifier.body_, **options)
    doubts += filter(None, (classifier.body_.note, classifier.caution_))
    if not classifier.calibrated_:
        doubts.append(
            "the model had too few clips to calibrate its probabilities, so they only rank the "
            "classes."
        )
    data.notes.add(*(f"Warning: {doubt}" for doubt in doubts))
    return Predicted(data.results, data.notes)
