"""What `find_tell` returns."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from .measurements import Measurements
from .verdict import verdict


@dataclass(frozen=True, repr=False)
class Tell(Measurements):
    """Whether, when and where the motion gives the class away. :func:`find_tell` makes it.

    Attributes
    ----------
    found : bool
        The motion predicts the class, and no confound explains that.
    significant : bool
        The motion predicts the class, for whatever reason.
    confounded : bool
        Something other than the motion or the posture predicts the class too. See `confounds`.
    verdict : str
        The answer in two plain sentences.
    p_value : float
        By permutation, corrected for every moment and place that was tried.
    accuracy, balanced_accuracy : float
        Nested: each clip is judged by a model that was fitted and chosen without it.
    interval : (float, float)
        The 95% interval of `accuracy`.
    majority : float
        The accuracy of always naming the commonest class.
    detectable : float or None
        The accuracy of the weakest tell that this many clips show four times in five.
    peak : float or None
        The step of the strongest tell. None unless `significant` and some moment stands out.
    peaks : list of float
        The step of each separate tell, strongest first.
    importance : InterpolatedImportance
        k(t), ready for :class:`TWMHI`. It is flat if there is no `peak`.
    when : Curve
        Accuracy from the motion around each moment alone.
    early : Curve
        Accuracy from all motion up to each step, and none after it.
    earliest : float or None
        The first step by which the motion beats chance.
    usable : bool
        Whether that step lies at least the reaction time before the event. It is False if
        most events are doubtful, as ``clock.doubtful`` says.
    early_accuracy : float or None
        The accuracy at the last step that leaves time to react, if there is such a step and
        the events are not doubtful.
    heatmap : ndarray of shape (H, W), or None
        Where the classes differ, from 0 to 1, over the frame of `heatmap_clip` at `peak`.
    heatmap_clip : Clip or None
    typical : list of int
        For each class, the index in `clips` of a typical one.
    confounds : list of Confound
    clock : TimeAxis
        Turns steps into seconds and words.
    classes : ndarray of shape (n_classes,)
    clips, names, target, predictions, fold : sequences of length n
        The clips analysed, with their held-out predictions and the fold that tested each.
    confusion : ndarray of shape (n_classes, n_classes)
        Counts, with the true classes as rows.
    copies : list of str
        The names of the clips that were left out as copies of others.
    classifier : MotionClassifier
        Fitted on all of `clips`.
    settings : dict

    Examples
    --------
    >>> from sktwmhi import find_tell, make_swings
    >>> swings = make_swings(12, tell=None, size=64, random_state=0)  # synthetic
    >>> tell = find_tell(swings.clips, swings.target, n_permutations=99)
    >>> tell.found, tell.peak, tell.majority
    (False, None, 0.5)
    """

    @property
    def verdict(self) -> str:  # noqa: D102
        return " ".join(verdict(self))

    def to_dict(self) -> dict[str, Any]:
        """Return every number and name, as JSON values."""
        plain = (
            "verdict found significant confounded p_value accuracy balanced_accuracy interval "
            "majority detectable peak peaks earliest usable early_accuracy copies settings"
        )
        result = {name: getattr(self, name) for name in plain.split()}
        for name in ("when", "early"):
            curve = getattr(self, name)
            result[name] = {key: value.tolist() for key, value in asdict(curve).items()}
            result[name]["seconds_before"] = self.clock.seconds(curve.steps).tolist()
        columns = (self.names, self.target.tolist(), self.predictions.tolist(), self.fold.tolist())
        hottest = None
        if self.heatmap is not None:
            y, x = np.unravel_index(self.heatmap.argmax(), self.heatmap.shape)
            hottest = {"clip": self.names[self.typical[0]], "x": int(x), "y": int(y)}
        return result | {
            "body": asdict(self.classifier.body_) | {"share": self.classifier.ensemble_.body_share},
            "n_clips": len(self.clips),
            "classes": self.classes.tolist(),
            "confusion": self.confusion.tolist(),
            "peaks_seconds_before": self.clock.seconds(self.peaks).tolist(),
            "earliest_seconds_before": (
                None if self.earliest is None else float(self.clock.seconds(self.earliest))
            ),
            "importance": self.importance.get_params(),
            "heatmap_peak": hottest,
            "typical": [self.names[index] for index in self.typical],
            "confounds": [asdict(check) for check in self.confounds],
            "clock": asdict(self.clock),
            "clips": [
                dict(zip(("name", "label", "prediction", "fold"), row, strict=True))
                for row in zip(*columns, strict=True)
            ],
        }

    def __repr__(self) -> str:
        return f"<Tell: {self.verdict}>"
