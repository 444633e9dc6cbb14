"""The recommended classifier and regressor over clips."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, RegressorMixin

from .._base.docs import fill_doc
from ..validation.dataset import Dataset
from .base import MotionEstimator
from .calibration import (
    FEWEST_TO_CALIBRATE,
    calibrate,
    calibrate_slope,
    log_probabilities,
    usual_sharpness,
)
from .held_out import HeldOut
from .ridge import Weights, mean_of, take


@fill_doc
class MotionClassifier(ClassifierMixin, MotionEstimator):
    """Classify clips by their motion, from as little as one clip per class, with nothing to tune.

    A ridge regression on the whole motion finds a difference that is slow or spread out, and a scan
    of each part at each of 21 moments finds a brief one. Both see the joints where there is a body,
    and the moving pixels otherwise. Beside a body the pixels are scanned too, for what no joint
    shows, such as a racket. All are weighted by their marginal likelihoods [1]_, and the scores are
    calibrated by temperature scaling [2]_. Of copies of a clip, one is used, or none if their
    labels differ.

    Parameters
    ----------
    {mask}
    {n_jobs}
    {body}

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    calibrated_ : bool
        Whether the probabilities were calibrated on held-out clips, which takes three clips in
        most classes, and two in at least two. Otherwise they only rank the classes.
    sharpness_ : float
        The factor from scores to log probabilities.
    {fitted_ensemble}

    References
    ----------
    .. [1] D. J. C. MacKay, "Bayesian interpolation", Neural Computation 4(3), 1992.
    .. [2] C. Guo, G. Pleiss, Y. Sun and K. Q. Weinberger, "On calibration of modern neural
       networks", ICML 2017.

    Examples
    --------
    >>> from sktwmhi import MotionClassifier, make_swings
    >>> swings = make_swings(30, random_state=0)
    >>> model = MotionClassifier().fit(swings.clips[:24], swings.target[:24])
    >>> model.predict_proba(swings.clips[24:]).shape
    (6, 2)
    """

    def _can_calibrate(self, data: Dataset) -> bool:
        return bool(np.median(np.bincount(data.labels)) >= FEWEST_TO_CALIBRATE)

    def _calibrate(self, data: Dataset, held: HeldOut, sample_weight: Weights) -> None:
        self.classes_ = data.classes
        # The final model knows every class, so a fold that didn't says nothing of it.
        scores, labels = held.scores[held.is_fair], data.labels[held.is_fair]
        self.calibrated_ = self._can_calibrate(data) and len(set(labels)) > 1
        self.sharpness_ = usual_sharpness(len(data.classes))
        if self.calibrated_:
            priors, weights = self.ensemble_.outcome.priors, take(sample_weight, held.is_fair)
            self.sharpness_ = calibrate(scores, labels, priors, weights)

    @fill_doc
    def predict_proba(self, X: Any, recordings: ArrayLike | None = None) -> np.ndarray:
        """Return each class's probability.

        Parameters
        ----------
        X : sequence of n clips
        {recordings}

        Returns
        -------
        ndarray of shape (n, n_classes)
        """
        scores = self._scores(X, recordings)
        return np.exp(log_probabilities(scores, self.ensemble_.outcome.priors, self.sharpness_))

    def predict(self, X: Any, recordings: ArrayLike | None = None) -> np.ndarray:
        """Return the classes, shape (n,), that `predict_proba` finds most probable."""
        probabilities = self.predict_proba(X, recordings)
        return self.classes_[probabilities.argmax(axis=1)]


@fill_doc
class MotionRegressor(RegressorMixin, MotionEstimator):
    """Predict a measured outcome, such as the ball's speed, from the motion.

    It is the ensemble of :class:`MotionClassifier`, with the measurement as the one target of its
    ridge regressions. The folds that calibrate it are balanced over the outcome's quantiles.

    Parameters
    ----------
    {mask}
    {n_jobs}
    {body}

    Attributes
    ----------
    calibrated_ : bool
        Whether there were enough clips, six, to hold some out.
    slope_ : float
        The factor on each prediction's distance from the mean, learned from held-out clips.
    error_ : float or None
        The root mean square error on held-out clips, before `slope_`, in the outcome's unit.
    {fitted_ensemble}

    Examples
    --------
    >>> from sktwmhi import MotionRegressor, make_swings
    >>> swings = make_swings(30, measured=True, random_state=0)
    >>> model = MotionRegressor().fit(swings.clips[:24], swings.target[:24])
    >>> model.score(swings.clips[24:], swings.target[24:]) > 0.5
    True
    """

    def _can_calibrate(self, data: Dataset) -> bool:
        return len(data.clips) >= 2 * FEWEST_TO_CALIBRATE

    def _calibrate(self, data: Dataset, held: HeldOut, sample_weight: Weights) -> None:
        self.calibrated_, self.slope_, self.error_ = self._can_calibrate(data), 1.0, None
        if self.calibrated_:
            # Each fold's predictions lie around the mean of the other folds, not of all clips.
            trains = [held.fold != fold for fold in held.fold]
            means = np.array([mean_of(data.values[t], take(sample_weight, t)) for t in trains])
            predicted = held.judged[:, 0]
            self.slope_ = calibrate_slope(predicted - means, data.values - means, sample_weight)
            self.error_ = float(np.sqrt(mean_of((predicted - data.values) ** 2, sample_weight)))

    @fill_doc
    def predict(self, X: Any, recordings: ArrayLike | None = None) -> np.ndarray:
        """Return the outcomes.

        Parameters
        ----------
        X : sequence of n clips
        {recordings}

        Returns
        -------
        ndarray of shape (n,)
        """
        scores = self._scores(X, recordings)
        return self.ensemble_.outcome.judge(self.slope_ * scores)[:, 0]
