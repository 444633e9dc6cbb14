"""The recommended classifier over clips."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from .._base.parallel import map_clips, progress
from ..motion.masks import Masker, check_mask
from ..validation.copies import group_copies
from ..validation.folds import Folds, choose_folds
from ..validation.labels import encode, encode_classes
from ..video import Clip, Window, check_clips
from ..video.clip import clip_items
from ..video.estimator import ClipEstimator
from .calibration import calibrate, can_calibrate, fairly_tested, log_probabilities, usual_sharpness
from .ensemble import (
    Model,
    Reading,
    Training,
    fit_model,
    model_scores,
    read_clip_for_model,
    read_clips,
)


def distinct(readings: Sequence[Reading], labels: np.ndarray) -> np.ndarray:
    """Return the indices of the clips that are left when each label keeps one of its copies."""
    copies = group_copies([reading.summary for reading in readings])
    return np.sort(np.unique(np.c_[copies, labels], axis=0, return_index=True)[1])


class MotionClassifier(ClassifierMixin, ClipEstimator):
    """Classify clips by their motion, from as little as one clip per class, with nothing to tune.

    Two judges are trained. One is a ridge classifier on :class:`MotionFeatures`, which tells
    whole actions apart. The other scans each part of the picture at each of 21 moments for a
    short, small difference. Each is heard as far as the training clips give evidence for it.

    Parameters
    ----------
    mask : FrameDifference or BackgroundSubtraction, optional
        How D(x, y, t) is found. The default is ``FrameDifference()``.
    n_jobs : int, optional
        How many clips are read at once. -1 uses every core.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    calibrated_ : bool
        Whether the probabilities were calibrated on held-out clips, which takes three clips in
        most classes, and two in at least two. Otherwise they only rank the classes.
    sharpness_ : float
        The factor from scores to log probabilities.
    window_ : dict
        The window, crop, rate and mirroring that the training clips share. A new clip that is a
        bare path or array gets them all, and a :class:`Clip` gets the window if it has none.
    model_ : dict of arrays
        The weights of both judges. ``model_["scan_share"]`` is the scan's share of the vote.

    Examples
    --------
    >>> from sktwmhi import MotionClassifier, make_swings
    >>> swings = make_swings(30, random_state=0)
    >>> model = MotionClassifier().fit(swings.clips[:24], swings.target[:24])
    >>> model.predict_proba(swings.clips[24:]).shape
    (6, 2)
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(self, mask: Masker | None = None, n_jobs: int | None = None) -> None:
        self.mask = mask
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn the classes.

        Parameters
        ----------
        X : sequence of n clips
        y : array-like of shape (n,)
        groups : array-like of shape (n,), optional
            Each clip's athlete or recording. The probabilities are then calibrated for a new one.

        Returns
        -------
        self
        """
        clips, mask = check_clips(X), check_mask(self.mask)
        classes, labels = encode_classes(y, len(clips))
        units = None if groups is None else encode(groups, len(clips), "groups")[1]
        readings = read_clips(clips, mask, self.n_jobs)
        kept = distinct(readings, labels)
        readings, labels = [readings[i] for i in kept], labels[kept]
        scores, folds = np.zeros((len(labels), len(classes))), []
        if can_calibrate(labels):
            folds = choose_folds(labels, [None if units is None else units[kept]])[0]
        for train, test in progress(folds, "Calibrating"):
            part = fit_model(Training([readings[i] for i in train]), labels[train], len(classes))
            scores[test] = model_scores(part, [readings[i] for i in test])[0]
        model = fit_model(Training(readings), labels, len(classes))
        return self._adopt(model, clips, classes, labels, folds, scores)

    def _adopt(
        self,
        model: Model,
        clips: Sequence[Clip],
        classes: np.ndarray,
        labels: np.ndarray,
        folds: Folds,
        held_out_scores: np.ndarray,
    ) -> Self:
        """Take a fitted model. `find_tell` has one already, and the held-out scores too."""
        self.classes_, self.window_, self.model_ = classes, Window.of(clips), model
        fair = fairly_tested(labels, folds)
        self.calibrated_ = can_calibrate(labels) and len(set(labels[fair])) > 1
        self.sharpness_ = usual_sharpness(len(classes))
        if self.calibrated_:
            self.sharpness_ = calibrate(held_out_scores[fair], labels[fair], model["priors"])
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class.

        Parameters
        ----------
        X : sequence of n clips

        Returns
        -------
        ndarray of shape (n, n_classes)
        """

        def judge(item: Any) -> np.ndarray:
            reading = read_clip_for_model(self.window_.apply(item), self.mask)
            return model_scores(self.model_, [reading])[0][0]

        check_is_fitted(self)
        items = clip_items(X)
        scores = np.array(map_clips(judge, items, self.n_jobs, "Judging clips"))
        return np.exp(log_probabilities(scores, self.model_["priors"], self.sharpness_))

    def predict(self, X: Any) -> np.ndarray:
        """Return the most probable class.

        Parameters
        ----------
        X : sequence of n clips

        Returns
        -------
        ndarray of shape (n,)
        """
        probabilities = self.predict_proba(X)
        return self.classes_[probabilities.argmax(axis=1)]
