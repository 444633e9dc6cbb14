"""The TW-MHI paper's automatic search for k(t)."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import norm
from sklearn.base import ClassifierMixin, TransformerMixin, clone
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from ._base.checks import check_choice, check_number
from ._base.docs import fill_doc
from ._base.errors import InputError
from ._base.parallel import progress
from .features.template import TemplateFeatures
from .importance import GammaImportance, InterpolatedImportance, WindowImportance
from .motion.masks import Masker
from .motion.record import LAST_STEP
from .templates import TWMHI
from .validation.dataset import Dataset
from .video.estimator import ClipEstimator

POWERS = (1, 4, 16)  # of the excess over chance; a higher one narrows k(t) to the best moments
GAMMA_PEAKS = (6, 36)  # the paper's first and last probe: theta = 3, alpha = 3 and 13
OVERLAP = 1.35  # folds share training clips, so their spread understates the error by about this


def _estimator_has(method: str) -> Any:
    return lambda search: search.estimator is None or hasattr(search.estimator, method)


def _takes_templates(estimator: Any, templates: np.ndarray, y: np.ndarray) -> bool:
    """Tell whether an estimator can follow a template. Few say so in their tags, so it is tried."""
    if not get_tags(estimator).input_tags.three_d_array:
        try:
            clone(estimator).fit(templates, y)
        except ValueError:
            return False
    return True


@dataclass(repr=False, eq=False)
@fill_doc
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
        ``VGGClassifier.paper_recipe()``. A classifier of vectors, such as ``SVC()``, gets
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
        `groups` on one side. Of copies of a clip, one is used, or none if their labels differ.
    scoring : str or callable, optional
        As in :func:`~sklearn.model_selection.cross_val_score`. The default is accuracy.
    size : int, default=96
        The side of a template, in pixels.
    mask : FrameDifference, BackgroundSubtraction or BodyMask, optional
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
        The :class:`TWMHI` under k(t) and the classifier, fitted on all distinct clips.
    classes_ : ndarray of shape (n_classes,)
    window_ : Window

    References
    ----------
    {twmhi_paper}

    Examples
    --------
    >>> from sktwmhi import AutoImportanceSearch, make_swings
    >>> swings = make_swings(30, tell=24, strength=60, random_state=0)
    >>> search = AutoImportanceSearch(step=8).fit(swings.clips, swings.target)
    >>> float(search.peaks_[search.scores_.argmax()])
    24.0
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    estimator: Any = None
    probe: str = "window"
    step: float = 3
    cv: Any = 5
    _: KW_ONLY
    scoring: Any = None
    size: int = 96
    mask: Masker | None = None
    n_jobs: int | None = None

    def _classifier(self, templates: np.ndarray, y: np.ndarray) -> Any:
        if self.estimator is None:
            return make_pipeline(TemplateFeatures(), LogisticRegression(max_iter=1000))
        if _takes_templates(self.estimator, templates, y):
            return clone(self.estimator)
        return make_pipeline(TemplateFeatures(), clone(self.estimator))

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
        if isinstance(self.cv, int | np.integer):
            check_number(self.cv, "cv", at_least=2)
        data = Dataset.of(X, y, groups=groups)
        kept = data.distinct(data.summaries(self.mask, self.n_jobs))
        clips, labels, y = data.clips, data.labels, data.target
        folds = data.folds(self.cv, among=kept)[0]
        if any(len(set(labels[train])) < 2 for train, _ in folds):
            raise InputError(
                "A fold leaves only one class to learn from. Each class needs two separate "
                "clips, in different groups if there are groups."
            )

        def scores(classifier: Any, X: np.ndarray, n_jobs: int | None) -> np.ndarray:
            return cross_val_score(
                classifier, X, y, cv=folds, scoring=self.scoring, n_jobs=n_jobs, error_score="raise"
            )

        is_gamma = self.probe == "gamma"
        first, last = GAMMA_PEAKS if is_gamma else (0, LAST_STEP)
        peaks = np.arange(first, last + 1e-9, self.step)
        template = TWMHI(size=self.size, mask=self.mask, crop="shared", n_jobs=self.n_jobs)
        classifier = self._classifier(template.fit_transform(clips), y)

        def scores_under(importance: Any) -> np.ndarray:
            templates = template.set_params(importance=importance).transform(clips)
            return scores(classifier, templates, self.n_jobs)

        probe = GammaImportance.from_peak if is_gamma else WindowImportance
        rows = [scores_under(probe(p)) for p in progress(peaks.tolist(), "Probing")]  # steps 1 to 4
        # Fitted on each fold instead, it would favour the class that the test clips lack.
        guess = FrozenEstimator(DummyClassifier().fit(kept, y[kept]))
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
        template.set_params(importance=self.importance_)
        pipeline = Pipeline([("twmhi", template), ("classifier", classifier)])
        self.best_estimator_ = pipeline.fit([clips[i] for i in kept], y[kept])
        self.classes_, self.window_ = data.classes, template.window_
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
