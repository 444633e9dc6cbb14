"""From a model's scores to probabilities."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from ..validation.folds import Folds

FEWEST_TO_CALIBRATE = 3  # clips in the median class


def can_calibrate(labels: np.ndarray) -> bool:
    """Tell whether there are clips enough to hold some out."""
    return bool(np.median(np.bincount(labels)) >= FEWEST_TO_CALIBRATE)


def fairly_tested(labels: np.ndarray, folds: Folds) -> np.ndarray:
    """Return, for each clip, whether the fold that tests it has learned its class.

    The final model knows every class, so the other clips' failures say nothing of it.
    """
    is_fair = np.zeros(len(labels), bool)
    for train, test in folds:
        is_fair[test] = np.isin(labels[test], labels[train])
    return is_fair


def usual_sharpness(n_classes: int) -> float:
    """Return the sharpness to use where there are no held-out clips to calibrate on."""
    return 1 + 5 * float(np.log(n_classes))


def log_probabilities(scores: np.ndarray, priors: np.ndarray, sharpness: float) -> np.ndarray:
    """Turn centred scores (..., C) into log probabilities."""
    return log_softmax(sharpness * scores + np.log(priors), axis=-1)


def calibrate(scores: np.ndarray, labels: np.ndarray, priors: np.ndarray) -> float:
    """Return the sharpness that makes held-out scores (n, C) the best probabilities."""
    # As in Platt's scaling, n clips can't prove more certainty than (n + 1) / (n + 2).
    doubt = 1 / (len(labels) + 2)
    truth = np.eye(len(priors))[labels]
    # The doubt goes to the rival that the scores favour, where real mistakes would go too.
    rival = np.eye(len(priors))[np.where(truth, -np.inf, scores).argmax(axis=1)]
    wanted = (1 - doubt) * truth + doubt * rival

    def loss(log_sharpness: float) -> float:
        return -np.sum(wanted * log_probabilities(scores, priors, np.exp(log_sharpness)))

    return float(np.exp(minimize_scalar(loss, bounds=(-2, 5), method="bounded").x))
