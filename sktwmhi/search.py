"""The TW-MHI paper's automatic search for k(t)."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import norm
from sklearn.base import ClassifierMixin, TransformerMixin, clone
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import check_cv, cross_val_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from ._base.checks import check_choice, check_number
from ._base.errors import InputError
from ._base.parallel import progress
from .features.template import TemplateFeatures
from .importance import GammaImportance, InterpolatedImportance, WindowImportance
from .motion.masks import Masker
from .motion.record import LAST_STEP
from .templates import TWMHI
from .validation.copies import copy_groups
from .validation.folds import Folds, make_folds, merge_groups
from .validation.labels import encode, encode_classes
from .video import Clip, check_clips
from .video.estimator import ClipEstimator

POWERS = (1, 4, 16)  # of the excess over chance; a higher one narrows k(t) to the best moments
GAMMA_PEAKS = (6, 36)  # the paper's first and last probe: theta = 3, alpha = 3 and 13
OVERLAP = 1.35  # folds share training clips, so their spread understates the error by about this


def _estimator_has(method: str) -> Any:
    return lambda search: hasattr(search._classifier(), method)


def _takes_vectors(estimator: Any) -> bool:
    """Tell whether an estimator is made of scikit-learn's own, none of which takes pictures."""
    parts = [estimator, *estimator.get_params().values()]
    return all(
        type(part).__module__.startswith("sklearn.") and not isinstance(part, FunctionTransformer)
        for part in parts
        if hasattr(part, "get_params")
    )


class AutoImportanceSearch(ClassifierMixin, TransformerMixin, ClipEstimator):
    """Find k(t) by asking at which moment a TW-MHI classifies best (the paper's section 2.3.2).

    For each peak, the clips' TW-MHIs under a probe with that peak are cross-validated. The scores
    A(t) are interpolated into k(t), and the classifier is fitted on the TW-MHIs under k(t). All
    probes share one crop. `scores_` took part in choosing k(t), so they flatter it: to score the
    search, put it inside :func:`~sklearn.model_selection.cross_val_score`.

    Parameters
    ----------
    estimator : classifier of templates, optional
        The default is a logistic regression on :class:`TemplateFeatures`. The paper's is
        ``VGGClassifier.paper_recipe()``. A plain scikit-learn classifier, such as ``SVC()``, gets
        :class:`TemplateFeatures` put before it.
    probe : {"window", "gamma"}, default="window"
        ``"gamma"`` is the paper's method: gammas with θ = 3 that peak at steps 6 to 36, and
        k(t) = A(t). ``"window"`` uses Gaussians 1.5 steps wide, and k(t) is the excess of A(t)
        over chance wherever that is more than noise, raised to the power 1, 4 or 16 that scores
        best.
    step : float, default=3
        Steps between the probes' peaks, the paper's d.
    cv : int, splitter or iterable, default=5
        A number gives that many stratified folds, or fewer for few clips, and keeps each of
        `groups`, and all copies of a clip, on one side.
    scoring : str or callable, optional
        As in :func:`~sklearn.model_selection.cross_val_score`. The default is accuracy.
    size : int, default=96
        The side of a template, in pixels.
    mask : FrameDifference or BackgroundSubtraction, optional
    n_jobs : int, optional
        How many clips are read, and folds fitted, at once.

    Attributes
    ----------
    peaks_ : ndarray of shape (n_probes,)
        The probes' peaks, in steps.
    scores_ : ndarray of shape (n_probes,)
        A(t): the mean score of each probe.
    chance_ : float
        The score of always answering with the classes' shares.
    importance_ : InterpolatedImportance
        k(t). It is flat if no probe beats chance.
    best_estimator_ : Pipeline
        The :class:`TWMHI` under k(t) and the classifier, fitted on all clips.
    classes_ : ndarray of shape (n_classes,)
    window_ : Window

    Examples
    --------
    >>> from sktwmhi import AutoImportanceSearch, make_swings
    >>> swings = make_swings(30, tell=24, strength=60, random_state=0)
    >>> search = AutoImportanceSearch(step=8).fit(swings.clips, swings.target)
    >>> float(search.peaks_[search.scores_.argmax()])
    24.0
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(
        self,
        estimator: Any = None,
        probe: str = "window",
        step: float = 3,
        cv: Any = 5,
        *,
        scoring: Any = None,
        size: int = 96,
        mask: Masker | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.probe = probe
        self.step = step
        self.cv = cv
        self.scoring = scoring
        self.size = size
        self.mask = mask
        self.n_jobs = n_jobs

    def _classifier(self) -> Any:
        if self.estimator is None:
            return make_pipeline(TemplateFeatures(), LogisticRegression(max_iter=1000))
        if _takes_vectors(self.estimator):
            return make_pipeline(TemplateFeatures(), clone(self.estimator))
        return clone(self.estimator)

    def _template(self, importance: Any) -> TWMHI:
        return TWMHI(importance, size=self.size, mask=self.mask, crop="shared", n_jobs=self.n_jobs)

    def _folds(self, clips: list[Clip], y: np.ndarray, groups: Any) -> Folds:
        units = None if groups is None else encode(groups, len(y), "groups")[1]
        if isinstance(self.cv, int | np.integer):
            check_number(self.cv, "cv", at_least=2)
            copies = copy_groups(clips, self.n_jobs, self.mask)
            # One athlete can't be held out from themselves, so then single clips are.
            if units is None or (units := merge_groups(units, copies)).max() == 0:
                units = copies
            folds = make_folds(y, units, int(self.cv))
        else:
            folds = list(check_cv(self.cv, y, classifier=True).split(y, y, units))
        if any(len(set(y[train])) < 2 for train, _ in folds):
            raise InputError(
                "A fold leaves only one class to learn from. Each class needs two separate "
                "clips, in different groups if there are groups."
            )
        return folds

    def _weights(self, fold_scores: np.ndarray) -> np.ndarray:
        """Return k at each peak, from the scores of shape (n_probes, n_folds)."""
        excess, flat = self.scores_ - self.chance_, np.ones(len(self.scores_))
        if self.probe == "gamma":
            # A loss is negative, and can't be a weight as it stands.
            weights = self.scores_ if self.scores_.min() >= 0 else excess.clip(0)
            return weights if excess.max() > 0 else flat
        n_probes, n_folds = fold_scores.shape
        error = np.sqrt(fold_scores.var(axis=1).mean() / max(n_folds - 1, 1))
        # Among many probes one is bound to look good, so the best must clear a higher bar.
        if excess.max() <= norm.isf(0.05 / n_probes) * OVERLAP * error:
            return flat
        return np.where(excess > min(2 * error, excess.max() / 2), excess, 0)

    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Search for k(t), and fit the classifier under it.

        Parameters
        ----------
        X : sequence of n clips
        y : array-like of shape (n,)
        groups : array-like of shape (n,), optional
            Each clip's athlete or recording, for `cv`.

        Returns
        -------
        self
        """
        check_choice(self.probe, "probe", ("window", "gamma"))
        check_number(self.step, "step", above=0, at_most=LAST_STEP)
        clips = check_clips(X)
        classes, labels = encode_classes(y, len(clips))
        y = classes[labels]
        folds = self._folds(clips, y, groups)

        def scores(classifier: Any, X: np.ndarray, n_jobs: int | None) -> np.ndarray:
            return cross_val_score(
                classifier, X, y, cv=folds, scoring=self.scoring, n_jobs=n_jobs, error_score="raise"
            )

        is_gamma = self.probe == "gamma"
        first, last = GAMMA_PEAKS if is_gamma else (0, LAST_STEP)
        peaks = np.arange(first, last + 1e-9, self.step)
        template = self._template(None).fit(clips)

        def scores_under(importance: Any) -> np.ndarray:
            templates = template.set_params(importance=importance).transform(clips)
            return scores(self._classifier(), templates, self.n_jobs)

        probe = GammaImportance.from_peak if is_gamma else WindowImportance
        rows = [scores_under(probe(p)) for p in progress(peaks.tolist(), "Probing")]  # steps 1 to 4
        # Fitted on each fold instead, it would favour the class that the test clips lack.
        guess = FrozenEstimator(DummyClassifier().fit(labels, y))
        table = np.array([*rows, scores(guess, labels, None)])
        table = table[:, np.isfinite(table).all(axis=0)]  # a fold of one class has no ROC curve
        if not table.size:
            raise InputError(f"scoring={self.scoring!r} is undefined on every fold. Use fewer.")
        self.peaks_, self.scores_ = peaks, table[:-1].mean(axis=1)
        self.chance_ = float(table[-1].mean())
        weights = self._weights(table[:-1])  # step 5
        self.importance_ = InterpolatedImportance(peaks.tolist(), weights.tolist())
        if not is_gamma and np.ptp(weights) > 0:
            # A limb that darts out and back covers its own trace in a template that shows both.
            curves = [(weights / weights.max()) ** power for power in POWERS]
            choices = [InterpolatedImportance(peaks.tolist(), curve.tolist()) for curve in curves]
            self.importance_ = max(choices, key=lambda k: np.nanmean(scores_under(k)))
        steps = [("twmhi", self._template(self.importance_)), ("classifier", self._classifier())]
        self.best_estimator_ = Pipeline(steps).fit(clips, y)
        self.classes_, self.window_ = classes, template.window_
        return self

    def _fitted(self) -> Pipeline:
        check_is_fitted(self)
        return self.best_estimator_

    def transform(self, X: Any) -> np.ndarray:
        """Return the TW-MHIs under k(t), shape (n, size, size), of a sequence of n clips."""
        return self._fitted()[0].transform(X)

    def predict(self, X: Any) -> np.ndarray:
        """Return the classes, shape (n,), of a sequence of n clips."""
        return self._fitted().predict(X)

    @available_if(_estimator_has("predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probabilities, shape (n, n_classes), of a sequence of n clips."""
        return self._fitted().predict_proba(X)

    @available_if(_estimator_has("decision_function"))
    def decision_function(self, X: Any) -> np.ndarray:
        """Return the classifier's decision values for a sequence of n clips."""
        return self._fitted().decision_function(X)
