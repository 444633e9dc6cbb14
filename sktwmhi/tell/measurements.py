"""What `find_tell` measures, before it is put into words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.metrics import confusion_matrix, r2_score

from ..importance import InterpolatedImportance
from ..video.clip import Clip
from .confounds import Confound
from .cue import Cue
from .elsewhere import Elsewhere
from .known import Known
from .rule import Rule
from .statistics import halves
from .time_axis import TimeAxis


@dataclass(frozen=True, repr=False)
class Curve:
    """How well held-out clips are judged at each of m moments.

    Attributes
    ----------
    steps : ndarray of shape (m,)
    accuracy, low, high : ndarray of shape (m,)
        The accuracy, and its 95% interval.
    p_values : ndarray of shape (m,)
        The larger of two, under shuffled labels: that of the evidence, which allows for every place
        that was tried, and that of the AUC.
    auc, auc_low, auc_high : ndarray of shape (m,)
        The area under the ROC curve, and its 95% interval.
    """

    steps: np.ndarray
    accuracy: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p_values: np.ndarray
    auc: np.ndarray
    auc_low: np.ndarray
    auc_high: np.ndarray


@dataclass(frozen=True, repr=False)
class Measurements:
    """The numbers of a :class:`Tell`, which documents them."""

    significant: bool
    p_value: float
    auc: float
    auc_interval: tuple[float, float]
    alone: dict[str, float] | None
    known: Known | None
    accuracy: float
    interval: tuple[float, float]
    majority: float
    detectable: float | None
    peaks: list[float]
    importance: InterpolatedImportance
    when: Curve
    early: Curve
    earliest: float | None
    heatmap: np.ndarray | None
    cue: Cue | None
    other_parts: Sequence[str]
    rule: Rule | None
    response: tuple[float, float] | None
    typical: list[int]
    confounds: list[Confound]
    elsewhere: Elsewhere | None
    lags: np.ndarray | None
    clock: TimeAxis
    classes: np.ndarray
    clips: list[Clip]
    names: list[str]
    target: np.ndarray
    predictions: np.ndarray
    probabilities: np.ndarray | None
    fold: np.ndarray
    events: np.ndarray
    windows: np.ndarray
    crops: np.ndarray
    twins: dict[str, str]
    classifier: Any
    settings: dict[str, Any]

    @property
    def measured(self) -> bool:  # noqa: D102
        return self.probabilities is None

    def _codes(self, values: np.ndarray) -> np.ndarray:
        return (
            halves(values, self.target) if self.measured else np.searchsorted(self.classes, values)
        )

    @property
    def labels(self) -> np.ndarray:  # noqa: D102
        return self._codes(self.target)

    @property
    def confusion(self) -> np.ndarray:  # noqa: D102
        return confusion_matrix(self.labels, self._codes(self.predictions))

    @property
    def recalls(self) -> np.ndarray:  # noqa: D102
        return self.confusion.diagonal() / self.confusion.sum(axis=1)

    @property
    def balanced_accuracy(self) -> float:  # noqa: D102
        return self.auc if self.measured else float(self.recalls.mean())

    @property
    def r2(self) -> float | None:  # noqa: D102
        return float(r2_score(self.target, self.predictions)) if self.measured else None

    @property
    def mean_error(self) -> float | None:  # noqa: D102
        return float(np.abs(self.target - self.predictions).mean()) if self.measured else None

    @property
    def copies(self) -> list[str]:  # noqa: D102
        return list(self.twins)

    @property
    def confounded(self) -> bool:  # noqa: D102
        return any(check.confounds and not check.posture for check in self.confounds)

    @property
    def found(self) -> bool:  # noqa: D102
        return self.significant and all(c.motion_adds for c in self.confounds if c.confounds)

    @property
    def peak(self) -> float | None:  # noqa: D102
        return self.peaks[0] if self.peaks else None

    @property
    def heatmap_clip(self) -> Clip | None:  # noqa: D102
        return None if self.heatmap is None else self.clips[self.typical[0]]

    @property
    def usable(self) -> bool:  # noqa: D102
        return self.earliest is not None and bool(self.clock.in_time(self.earliest))

    def _at_the_limit(self, values: np.ndarray) -> float | None:
        in_time = values[self.clock.in_time(self.early.steps)]
        return float(in_time[-1]) if len(in_time) else None

    @property
    def early_accuracy(self) -> float | None:  # noqa: D102
        return self._at_the_limit(self.early.accuracy)

    @property
    def early_auc(self) -> float | None:  # noqa: D102
        return self._at_the_limit(self.early.auc)
