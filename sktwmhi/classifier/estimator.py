"""The recommended classifier over clips."""

import copy
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin

from .._base.docs import fill_doc
from ..body import BodyUse
from ..motion.masks import Masker, check_mask
from ..validation.dataset import Dataset
from ..validation.folds import CLIPS, Folds
from ..validation.scenes import scene_groups
from ..video import Clip, Window
from ..video.estimator import ClipEstimator
from .calibration import calibrate, log_probabilities, usual_sharpness
from .ensemble import Designs, Ensemble
from .held_out import HeldOut, cross_validate
from .inputs import ClipFeatures, features_of, read_features

FEWEST_TO_CALIBRATE = 3  # clips in the median class


def _can_calibrate(labels: np.ndarray) -> bool:
    return bool(np.median(np.bincount(labels)) >= FEWEST_TO_CALIBRATE)


@fill_doc
class MotionClassifier(ClassifierMixin, ClipEstimator):
    """Classify clips by their motion, from as little as one clip per class, with nothing to tune.

    It is an ensemble of a member for the moving pixels and, where there is a person, one for their
    tracked body, mixed as held-out groups or scenes support. In each, a ridge classifier tells
    whole actions apart, and a scan of each part at each of 21 moments finds a short, small
    difference. Those two are weighted by their marginal likelihoods [1]_. The scores are calibrated
    by temperature scaling [2]_. Of copies of a clip, one is used, or none if their labels differ.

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
    {window_}
    {body_}
    ensemble_ : Ensemble
        The fitted members. ``ensemble_.body_share`` is the body's share of the scores.
    caution_ : str or None
        Why :func:`find_tell` gave reason to doubt the model, if it did.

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

    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(
        self, mask: Masker | None = None, n_jobs: int | None = None, *, body: bool | str = "auto"
    ) -> None:
        self.mask = mask
        self.n_jobs = n_jobs
        self.body = body

    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn the classes.

        Parameters
        ----------
        X : sequence of n clips
        y : array-like of shape (n,)
        groups : array-like of shape (n,), optional
            Each clip's athlete or recording. The members are then mixed, and the probabilities
            calibrated, for a new one.

        Returns
        -------
        self
        """
        data = Dataset.of(X, y, groups=groups)
        mask, body = check_mask(self.mask), BodyUse.of(data.clips, self.body, self.n_jobs)
        features = read_features(data.clips, mask, body.roles, self.n_jobs)
        kept = data.distinct([one.summary for one in features])
        data = data.take(kept)
        folds = data.folds() if _can_calibrate(data.labels) else ([], CLIPS)
        self._fit_folds(data, body, [features[i] for i in kept], *folds, False, self.n_jobs)
        return self

    def _fit_folds(
        self,
        data: Dataset,
        body: BodyUse,
        features: Sequence[ClipFeatures],
        folds: Folds,
        held_out: str,
        by_moment: bool,
        n_jobs: int | None,
    ) -> tuple[HeldOut, Designs]:
        """Fit to distinct clips, and return the cross-validation, which `find_tell` builds on."""
        groups = data.groups if held_out == "athletes" and data.groups is not None else data.strata
        if body and held_out == CLIPS:  # or the pixels would seem good for remembering the scene
            groups = scene_groups([one.summary for one in features])
        held, designs = cross_validate(features, data.labels, groups, folds, by_moment, n_jobs)
        self.ensemble_ = Ensemble.fit(designs, data.labels, len(data.classes), groups)
        self.body_ = body
        self.classes_, self.window_ = data.classes, Window.of(data.clips)
        self.caution_: str | None = None
        # The final model knows every class, so a fold that didn't says nothing of it.
        scores, labels = held.scores[held.is_fair], data.labels[held.is_fair]
        self.calibrated_ = _can_calibrate(data.labels) and len(set(labels)) > 1
        self.sharpness_ = usual_sharpness(len(data.classes))
        if self.calibrated_:
            self.sharpness_ = calibrate(scores, labels, self.ensemble_.priors)
        return held, designs

    def with_caution(self, caution: str | None) -> Self:
        """Return a copy that carries a reason to doubt it, since its file travels alone."""
        model = copy.copy(self)
        model.caution_ = caution
        return model

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probabilities, shape (n, n_classes), of a sequence of n clips."""

        def score(clip: Clip) -> np.ndarray:
            return self.ensemble_.scores([features_of(clip, self.mask, self.body_.roles)])[0, 0]

        scores = np.array(self._map(score, X, "Classifying clips"))
        return np.exp(log_probabilities(scores, self.ensemble_.priors, self.sharpness_))

    def predict(self, X: Any) -> np.ndarray:
        """Return the most probable classes, shape (n,), of a sequence of n clips."""
        probabilities = self.predict_proba(X)
        return self.classes_[probabilities.argmax(axis=1)]
