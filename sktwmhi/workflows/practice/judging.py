"""What a model or a map says of one repetition, with the cue of the model's report."""

import json
from contextlib import suppress
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from ..._base.errors import InputError
from ...datasets.folders import is_video
from ...forms.estimator import FormMap
from ...observation import ClipEstimator, Needs, observe
from ...output.forms.class_map import ClassMap
from ...output.model_file import first_step, load_model
from ...output.tell.report import RESULTS
from ...tell.cue import Cue, courses_of, index_of, readings
from ...tell.description import PLACES
from ...tell.result import Tell
from ...tell.scale import stature_of
from ...tracks.skeleton import Skeleton
from ...video import Clip
from ..predict import Estimate, answers_for, doubts_about


@dataclass(frozen=True)
class CueReading:
    """Where the part of the body that gives the class away was, in one repetition.

    Places count from the middle of the classes' usual ones, at the cue's moment.

    Attributes
    ----------
    part : str
        Such as "right wrist".
    ways : (str, str)
        What a lower and a higher value mean, such as "lower" and "higher".
    unit : {"cm", "% of height"}
    value : float
    usual : dict
        The mean value of each class in the report's clips.

    Examples
    --------
    >>> from sktwmhi import CueReading
    >>> print(CueReading("right wrist", ("lower", "higher"), "cm", -3.2, {"a": -2, "b": 2}))
    right wrist 3.2 cm lower (a -2.0, b +2.0)
    """

    part: str
    ways: tuple[str, str]
    unit: str
    value: float
    usual: dict[str, float]

    def __str__(self) -> str:
        usual = ", ".join(f"{name} {value:+.1f}" for name, value in self.usual.items())
        size = f"{abs(self.value):.1f} {self.unit}".replace(" %", "%")
        return f"{self.part} {size} {self.ways[self.value > 0]} ({usual})"


@dataclass(frozen=True)
class Answer:
    """What a model or a map makes of one repetition. It prints as one line.

    Attributes
    ----------
    event : float
        Real seconds on the source's clock. For a model of whole motions, it is the motion's end.
    label : class, group or float
        What the model's ``predict`` gives. If the motion is `unlike`, it is only the nearest.
    text, detail : str
        The answer in words, and how sure it is.
    unlike : bool
        Whether the motion is unlike all that the model has seen.
    probability : float or None
        That of `label`, from a classifier.
    probabilities : dict
        That of each class.
    advice : str
        What a map's teacher wrote for the group.
    cue : CueReading or None
        The cue of the model's report, if that found one and measured it.
    start : float or None
        When the window that was judged begins.

    Examples
    --------
    >>> from sktwmhi import Answer
    >>> print(Answer(4.2, "cross", "cross", "0.91", probability=0.91))
       4.20 s  cross  0.91
    """

    event: float
    label: Any
    text: str
    detail: str = ""
    unlike: bool = False
    probability: float | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    advice: str = ""
    cue: CueReading | None = None
    start: float | None = None

    def __str__(self) -> str:
        parts = f"{self.event:7.2f} s", self.text, self.detail, self.advice, self.cue
        return "  ".join(map(str, filter(None, parts)))


def _results_beside(file: Path) -> dict[str, Any]:
    """Return what the report in a model's folder says of that model, if there is one."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        whole = json.loads((file.parent / RESULTS).read_bytes())
        return next((p for p in whole.get("athletes", [whole]) if p["model"] == file.name), {})
    return {}


class Judge:
    """A fitted model or map, given as itself, as a `Tell` or as its file."""

    def __init__(self, model: Any) -> None:
        self.results: dict[str, Any] = {}
        self.map: ClassMap | None = None
        if isinstance(model, str | PathLike):
            if is_video(path := Path(model)):
                raise InputError(f"{path}: this is a video, not a model. The model comes first.")
            model = load_model(path)
            file = next(path.glob("*.sktwmhi")) if path.is_dir() else path
            self.results = _results_beside(file)
            if isinstance(model, FormMap):
                self.map = ClassMap.of(model, file).with_latest_advice(file.parent)
        elif isinstance(model, Tell):
            model, self.results = model.classifier, model.to_dict()
        if not isinstance(model, ClipEstimator):
            model = getattr(model, "best_estimator_", model)
        self.model, self.reader = model, first_step(model)
        if not (isinstance(self.reader, ClipEstimator) and hasattr(model, "predict")):
            raise InputError(
                f"Expected a fitted model of clips, or its file, got {type(model).__name__}."
            )
        check_is_fitted(self.reader, "window_")
        if isinstance(model, FormMap):
            self.map = self.map or ClassMap.of(model)
        self.window = self.reader.window_
        self.needs: Needs = self.reader._needs()

    @property
    def doubts(self) -> list[str]:
        """The reasons to doubt every answer."""
        return self.map.cautions if self.map else doubts_about(self.model)

    def _reading(self, clip: Clip) -> CueReading | None:
        told = self.results.get("cue") if self.results.get("found") else None
        if not (told and self.needs.roles and all(told.get(k) for k in ("part", "axis", "mean"))):
            return None
        cue = Cue(**told)
        track = observe(self.window.apply(clip), Needs(roles=self.needs.roles)).athletes[cue.person]
        course = courses_of(track)[:, *index_of(replace(cue, person=0), track.skeleton)]
        courses = np.vstack([course / stature_of(track), told["mean"]])
        values = readings(courses, cue.step, cue.brief) * 100 * (cue.height or 1)
        value, *usual = (values - values[1:].mean()).round(1).tolist()
        part, ways = told["part"], PLACES[told["axis"]]
        if clip.mirror:  # the athlete is told of their own left and right
            part = Skeleton((part,)).mirrored()[0].names[0]
            ways = ways[::-1] if "left" in ways[0] + ways[1] else ways
        classes = dict(zip(map(str, self.results["classes"]), usual, strict=True))
        return CueReading(part, ways, "cm" if cue.height else "% of height", value, classes)

    def __call__(self, clip: Clip, event: float) -> Answer:
        """Return the answer for a repetition's window."""
        if self.map:
            (placement,) = self.model.place([clip])
            label, group = placement.nearest_group, self.map.group_of(placement.nearest_group)
            if placement.group is None:
                return Answer(event, label, "unlike any group", f"(nearest: {group.name})", True)
            return Answer(event, label, group.name, advice=group.advice)
        (one,) = answers_for(self.model, [clip], [event])
        words, cue = one.in_words(), None if one.unlike else self._reading(clip)
        if isinstance(one, Estimate):
            return Answer(event, one.value, *words, one.unlike, cue=cue)
        shares = one.probability, one.probabilities
        return Answer(event, one.label, *words, one.unlike, *shares, cue=cue)
