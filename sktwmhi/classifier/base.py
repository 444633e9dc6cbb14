"""What `MotionClassifier` and `MotionRegressor` share, which is all but the kind of outcome."""

import copy
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import is_regressor

from .._base.parallel import map_clips, one_blas_thread
from ..observation import BodyUse, ClipEstimator, Needs, Observation, with_athletes
from ..observation.masks import FrameDifference, Masker, check_mask
from ..validation.dataset import Dataset
from ..validation.folds import CLIPS, Folds
from ..validation.labels import encode, within
from ..validation.scenes import distinct_scenes, scene_groups
from ..video.window import Window
from .ensemble import Designs, Ensemble
from .held_out import HeldOut, cross_validate
from .inputs import ClipFeatures, feature_needs, features_of, in_recordings, read_features
from .novelty import Novelty
from .outcome import outcome_of
from .ridge import Weights, take


class MotionEstimator(ClipEstimator):
    """Fits an `Ensemble`. A subclass calibrates its scores, and turns them into predictions."""

    ensemble_: Ensemble
    novelty_: Novelty
    body_: BodyUse
    caution_: str | None

    __metadata_request__fit: ClassVar = {"groups": True}
    _defaults: ClassVar = {"mask": FrameDifference}

    def __init__(
        self, mask: Masker | None = None, n_jobs: int | None = None, *, body: bool | str = "auto"
    ) -> None:
        self.mask = mask
        self.n_jobs = n_jobs
        self.body = body

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Learn the outcome.

        Parameters
        ----------
        X : sequence of n clips
        y : array-like of shape (n,)
            Each clip's class, or for a regressor its measurement.
        groups : array-like of shape (n,), optional
            Each clip's athlete or recording. The predictions are then
            calibrated for a new one. The model also learns how a clip differs from its group's
            usual pose, which it uses when `predict` is given `recordings`.
        sample_weight : array-like of shape (n,), optional
            How much each clip counts beside the others. A clip of weight 0 is left out.

        Returns
        -------
        self
        """
        data = Dataset.of(X, y, measured=is_regressor(self), groups=groups)
        data, weights, _ = data.weighted(sample_weight)
        mask = check_mask(self.mask)
        body = BodyUse.of(data.clips, self.body, self.n_jobs, feature_needs(mask))
        features = read_features(data.clips, mask, body, self.n_jobs)
        kept = data.distinct([one.summary for one in features])
        data = data.take(kept)
        folds, held_out = data.folds() if self._can_calibrate(data) else ([], CLIPS)
        features, weights = [features[i] for i in kept], take(weights, kept)
        fit_to_features(self, data, body, features, [folds], held_out, False, self.n_jobs, weights)
        return self

    def _can_calibrate(self, data: Dataset) -> bool:
        raise NotImplementedError

    def _calibrate(self, data: Dataset, held: HeldOut, sample_weight: Weights) -> None:
        raise NotImplementedError

    def with_caution(self, caution: str | None) -> Self:
        """Return a copy that carries a reason to doubt it, since its file travels alone."""
        model = copy.copy(self)
        model.caution_ = caution
        return model

    def is_unlike(self, X: Any) -> np.ndarray:
        """Tell which clips show a motion unlike any that was learned. Don't trust their prediction.

        Such a clip is farther from every class's mean motion than 95% of held-out training clips
        were, and than another person's performance of one action usually is. A body that was
        learned on one day gets more room. Each clip is judged on its own, by its body if any.

        Parameters
        ----------
        X : sequence of n clips

        Returns
        -------
        ndarray of shape (n,), bool
            All False for a model from a version 1 file, which doesn't hold the means.
        """

        def judge(observation: Observation) -> bool:
            return self.novelty_.is_unlike(self._features(observation), self.ensemble_)

        return np.array(self._map(judge, X, "Predicting"))

    def _needs(self) -> Needs:
        return with_athletes(self.body_, feature_needs(self.mask))

    def _features(self, observation: Observation) -> ClipFeatures:
        return features_of(observation, self.mask, self.ensemble_.body_kind)

    def _scores(self, X: Any, recordings: ArrayLike | None) -> np.ndarray:
        features = self._map(self._features, X, "Predicting")
        if recordings is not None:
            features = in_recordings(features, encode(recordings, len(features), "recordings")[1])
        if self.ensemble_.pixels is None or recordings is not None:
            return self.ensemble_.scores(features)[0]
        each = map_clips(lambda one: self.ensemble_.scores([one]), features, self.n_jobs, "Judging")
        return np.array(each)[:, 0, 0]


def _mixes_outcomes(data: Dataset, targets: np.ndarray) -> bool:
    """Tell whether there are recordings, and most of the outcome's variance lies within them.

    The usual pose of a recording that holds one class is that class's, and must not be taken off.
    """
    inner, whole = (np.square(one).sum() for one in (within(targets, data.strata), targets))
    return bool(np.ptp(data.strata) and inner > whole / 2)


@one_blas_thread()
def fit_to_features(
    model: MotionEstimator,
    data: Dataset,
    body: BodyUse,
    features: Sequence[ClipFeatures],
    repeats: Sequence[Folds],
    held_out: str,
    by_moment: bool,
    n_jobs: int | None,
    sample_weight: Weights = None,
) -> tuple[HeldOut, Designs]:
    """Fit a model to the features of distinct clips, and return how they did in the folds.

    This is the second half of `fit`, for an analysis such as :func:`find_tell` that has read
    the clips and chosen the folds itself.
    """
    groups = data.groups if held_out == "athletes" and data.groups is not None else data.strata
    is_one_day = not np.ptp(data.strata)
    if held_out == CLIPS and body and not data.clips[0].is_track:
        groups = scene_groups(summaries := [one.summary for one in features])
        is_one_day &= not np.ptp(distinct_scenes(summaries))
    values, outcome = data.values, outcome_of(data)
    if _mixes_outcomes(data, outcome.targets(values)):
        features = in_recordings(features, data.strata)
    held, designs = cross_validate(
        features, values, outcome, repeats, by_moment, n_jobs, sample_weight
    )
    model.ensemble_ = Ensemble.fit(designs, values, outcome, by_moment)[0]
    labels = np.zeros_like(data.labels) if data.measured else data.labels
    model.novelty_ = Novelty.fit(model.ensemble_, designs, labels, groups, is_one_day)
    model.body_, model.window_ = body, Window.of(data.clips)
    model.caution_ = None
    model._calibrate(data, held, sample_weight)
    return held, designs
