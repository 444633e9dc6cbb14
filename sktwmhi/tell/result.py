"""What `find_tell` returns."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from .description import as_filmed, describe, filmed_name, say_rule
from .measurements import Measurements
from .sheet import clip_rows
from .table import curves_table
from .verdict import verdict


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray) else value


@dataclass(frozen=True, repr=False)
class Tell(Measurements):
    """Whether, when and where the motion gives the class away. :func:`find_tell` makes it.

    Attributes
    ----------
    found : bool
        The athlete's motion predicts the class, and no confound explains that.
    significant : bool
        The motion predicts the class, for whatever reason: `p_value` is at most alpha.
    confounded : bool
        Something other than the motion or the posture predicts the class too. See `confounds`.
    verdict : str
        The answer in two plain sentences.
    description : str
        The sentence for the athlete: which part differs, which way, by how much and when.
    body_part : str or None
        Such as "left knee", as the athlete has it. None unless a tell is `found` on a tracked body.
    parts : list of str
        `body_part`, and then up to two more parts that each add something to those before them.
    rule : Rule or None
        The cue as a question with a yes or a no, if that holds on held-out clips.
    rule_of_thumb : str or None
        The same in words.
    cue : Cue or None
        The numbers behind `description`, with that part's course in each class.
    elsewhere : Elsewhere or None
        A difference in the motion of something other than the athlete, which is no tell.
    measured : bool
        Whether the outcome is a measurement. Every accuracy is then the share of pairs of clips
        that are put in the right order, and the `classes` are its "lower" and "higher" half.
    r2, mean_error : float or None
        For a measurement: the share of its variance explained on held-out clips, and their mean
        absolute error.
    p_value : float
        The larger of two, under shuffled labels: that of the evidence, which allows for every
        moment and place that was tried, and that of `auc`.
    auc : float
        The area under the ROC curve of the held-out `probabilities`: one class against the rest,
        averaged. Guessing gets 0.5, however common the classes are.
    auc_interval : (float, float)
        Its 95% interval.
    recalls : ndarray of shape (n_classes,)
        The share of each class's clips that was judged rightly.
    alone : dict or None
        The ``accuracy`` and ``auc`` when each clip is judged on its own, as a single new one is.
        None unless the usual poses of the recordings were used.
    known : Known or None
        What the covariates foresee, and what the motion adds to them.
    accuracy, balanced_accuracy : float
        Nested: each clip is judged by a model that was fitted and chosen without it.
    interval : (float, float)
        The 95% interval of `accuracy`.
    majority : float
        The accuracy of always naming the commonest class.
    detectable : float or None
        The accuracy of the weakest tell that this many clips show four times in five.
    peak : float or None
        The step to coach with. That is the earliest one that leaves time to react and is about as
        clear as any that does, or else the strongest tell's. It is never before `earliest`. None
        unless `significant` and some moment stands out.
    peaks : list of float
        `peak`, and then the step of each separate tell, strongest first.
    importance : InterpolatedImportance
        k(t), ready for :class:`TWMHI`. It is flat if there is no `peak`.
    when : Curve
        How well clips are judged from the few steps up to each one.
    early : Curve
        The same from all motion up to each step, and none after it.
    earliest : float or None
        The first step from which `early` beats chance.
    usable : bool
        Whether that step lies at least the reaction time before the event. It is False if the
        clips have no events, or mostly doubtful ones, or differ in length. See `clock`.
    early_accuracy, early_auc : float or None
        Those at the last step that leaves time to react, if there is such a step and
        the events allow it, as for `usable`.
    heatmap : ndarray of shape (H, W), or None
        Where the classes differ, from 0 to 1, over the frame of `heatmap_clip` at `peak`.
    heatmap_clip : Clip or None
    typical : list of int
        For each class, the index in `clips` of a typical one.
    confounds : list of Confound
    lags : ndarray of shape (n_classes,), or None
        If the classes differ only in timing, the steps by which each runs ahead.
    response : (float, float) or None
        How strongly held-out clips show the tell at `peak`, with its standard error. See
        :func:`compare_since`.
    clock : TimeAxis
        Turns steps into seconds and words.
    classes : ndarray of shape (n_classes,)
    clips, names, target, predictions, fold : sequences of length n
        The clips analysed, with their held-out predictions and the fold that tested each.
    events, windows, crops : ndarray of shape (n,), (n, 2) and (n, 4)
        As a player shows them: the seconds of the event, or NaN; those of the window's first and
        last frame; and the left, top, width and height of the athlete's motion.
    labels : ndarray of shape (n,)
        Each clip's index in `classes`.
    probabilities : ndarray of shape (n, n_classes), or None
        The held-out probabilities. None for a measurement.
    confusion : ndarray of shape (n_classes, n_classes)
        Counts, with the true classes as rows.
    copies : list of str
        The names of the clips that were left out as copies of others.
    twins : dict
        For each of those, the name of a clip that it copies.
    classifier : MotionClassifier or MotionRegressor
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

    @property
    def description(self) -> str:  # noqa: D102
        return describe(self)

    @property
    def body_part(self) -> str | None:  # noqa: D102
        return cue.part if self.found and (cue := as_filmed(self)) else None

    @property
    def parts(self) -> list[str]:  # noqa: D102
        others = [filmed_name(self, part) for part in self.other_parts]
        return [self.body_part, *others] if self.body_part else []

    @property
    def rule_of_thumb(self) -> str | None:  # noqa: D102
        return say_rule(self)

    def curves(self, n_jobs: int | None = None) -> pd.DataFrame:
        """Return each clip's part curves, joint angles and cue value as a tidy table.

        Parameters
        ----------
        n_jobs : int, optional
            How many clips are read at once.

        Returns
        -------
        DataFrame
            A row for each clip at each of 21 moments, with its ``clip``, ``label``, ``step``,
            ``seconds_before`` and, if the cue has a size, its ``cue`` value. The other columns,
            such as ``left wrist: up`` and ``left elbow: angle``, are in shares of the height and in
            degrees, and blank where a joint is hidden. Left and right are after any mirroring.
            Without a body there is no row.
        """
        return curves_table(self, n_jobs)

    def to_dict(self) -> dict[str, Any]:
        """Return every number and name, as JSON values."""
        plain = (
            "verdict description body_part found significant confounded p_value accuracy "
            "balanced_accuracy interval majority measured r2 mean_error detectable peak peaks "
            "earliest usable early_accuracy response copies twins settings auc auc_interval "
            "alone early_auc parts rule_of_thumb"
        )
        result = {name: getattr(self, name) for name in plain.split()}
        for name in ("when", "early"):
            curve = getattr(self, name)
            result[name] = {key: value.tolist() for key, value in asdict(curve).items()}
            result[name]["seconds_before"] = self.clock.seconds(curve.steps).tolist()
        hottest = None
        if self.heatmap is not None:
            y, x = np.unravel_index(self.heatmap.argmax(), self.heatmap.shape)
            hottest = {"clip": self.names[self.typical[0]], "x": int(x), "y": int(y)}
        return result | {
            "body": asdict(self.classifier.body_) | {"share": self.classifier.ensemble_.body_share},
            "n_clips": len(self.clips),
            "classes": self.classes.tolist(),
            "recalls": self.recalls.tolist(),
            "known": self.known and asdict(self.known),
            "rule": self.rule and asdict(self.rule),
            "confusion": self.confusion.tolist(),
            "peaks_seconds_before": self.clock.seconds(self.peaks).tolist(),
            "earliest_seconds_before": (
                None if self.earliest is None else float(self.clock.seconds(self.earliest))
            ),
            "importance": self.importance.get_params(),
            "heatmap_peak": hottest,
            "typical": [self.names[index] for index in self.typical],
            "confounds": [asdict(check) for check in self.confounds],
            "cue": self.cue and {key: _plain(value) for key, value in asdict(self.cue).items()},
            "elsewhere": self.elsewhere and asdict(self.elsewhere),
            "lags": _plain(self.lags),
            "clock": asdict(self.clock),
            "clips": clip_rows(self),
        }

    def __repr__(self) -> str:
        return f"<Tell: {self.verdict}>"
