"""What the ensemble predicts: classes, or a measurement.

Both are ridge regression on centred targets. An outcome turns each clip's value, which is a class
code or a number, into targets, and scores back into values.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..validation.dataset import Dataset
from .calibration import calibrate, calibrate_slope, log_probabilities, usual_sharpness
from .ridge import Weights


@dataclass(frozen=True, eq=False)
class Classes:
    """Values from 0 to C - 1, with a column of targets for each."""

    priors: np.ndarray  #: (C,)

    @property
    def width(self) -> int:
        """The number of columns of targets and of scores."""
        return len(self.priors)

    @property
    def freedom(self) -> int:
        """The number of those that are independent."""
        return self.width - 1

    def fitted_to(self, values: np.ndarray, sample_weight: Weights = None) -> Self:
        """Return the same classes, as common as they are among `values`."""
        # A fold may lack a rare class, whose prior must still have a logarithm.
        counts = np.maximum(np.bincount(values, sample_weight, self.width), 1e-3)
        return type(self)(counts / len(values))

    def targets(self, values: np.ndarray) -> np.ndarray:
        """Return centred targets (..., n, C) for values (..., n)."""
        one_hot = np.eye(self.width, dtype=np.float32)[values]
        return one_hot - one_hot.mean(axis=-2, keepdims=True)

    def judge(self, scores: np.ndarray) -> np.ndarray:
        """Return the probabilities (..., C) of uncalibrated scores (..., C)."""
        return np.exp(log_probabilities(scores, self.priors, usual_sharpness(self.width)))

    def least_squares(self, scores: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Return the judgements (n, C) of a least-squares fit's own scores, unsharpened."""
        return scores + self.fitted_to(values).priors

    def skill(self, scores: np.ndarray, values: np.ndarray) -> float:
        """Return the share of the values (n,) that least-squares scores (n, C) get right."""
        return float(np.mean(self.least_squares(scores, values).argmax(axis=1) == values))

    def log_likelihood(self, scores: np.ndarray, values: np.ndarray) -> float:
        """Return that of the values (n,), given held-out scores (n, C) once calibrated."""
        logs = log_probabilities(scores, self.priors, calibrate(scores, values, self.priors))
        return float(logs[np.arange(len(values)), values].sum())


@dataclass(frozen=True, eq=False)
class Measurement:
    """Numbers, with one column of targets in standard deviations from the mean."""

    mean: float
    scale: float

    width = freedom = 1

    def fitted_to(self, values: np.ndarray, sample_weight: Weights = None) -> Self:
        """Return the outcome with the mean and spread of `values`."""
        mean = np.average(values, weights=sample_weight)
        return type(self)(float(mean), float(values.std()) or 1.0)

    def targets(self, values: np.ndarray) -> np.ndarray:
        """Return centred targets (..., n, 1) for values (..., n)."""
        centred = values - values.mean(axis=-1, keepdims=True)
        return (centred / self.scale).astype(np.float32)[..., None]

    def judge(self, scores: np.ndarray) -> np.ndarray:
        """Return the values (..., 1) of scores (..., 1)."""
        return self.mean + self.scale * scores

    def least_squares(self, scores: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Return the judgements (n, 1) of a least-squares fit's own scores."""
        return self.judge(scores)

    def skill(self, scores: np.ndarray, values: np.ndarray) -> float:
        """Return the share of the variance of the values (n,) that scores (n, 1) explain."""
        return float(1 - np.mean((self.targets(values) - scores) ** 2))

    def log_likelihood(self, scores: np.ndarray, values: np.ndarray) -> float:
        """Return that of the values (n,) with normal errors, up to a constant."""
        predicted, actual = scores[:, 0], self.targets(values)[:, 0]
        error = np.mean((actual - calibrate_slope(predicted, actual, None) * predicted) ** 2)
        return float(-len(values) / 2 * np.log(error + 1e-12))


Outcome = Classes | Measurement


def outcome_of(data: Dataset) -> Outcome:
    """Return the outcome of ``data.values``."""
    kind = Measurement(0, 1) if data.measured else Classes(np.ones(len(data.classes)))
    return kind.fitted_to(data.values)
