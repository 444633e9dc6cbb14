"""The TW-MHI paper's automatic search for k(t), and this library's wider one."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.base import ClassifierMixin, clone, is_regressor
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.metrics import accuracy_score, r2_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import RegressorTags, Tags, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from .._base.checks import check_choice, check_number
from .._base.docs import fill_doc
from .._base.errors import InputError
from .._base.parallel import progress
from ..classifier.outcome import outcome_of
from ..classifier.ridge import Weights, take
from ..features.template import TemplateFeatures
from ..importance import GammaImportance
from ..motion.record import LAST_STEP
from ..observation import ClipEstimator
from ..observation.masks import Masker
from ..templates import MHI, TWMHI
from ..templates.base import Template, TemplateMixin
from ..validation.dataset import Dataset
from .candidates import choose, fixed, focused, weighted
from .coarse import coarse_masks
from .curve import Curve, score_folds
from .probes import CROPS, Task, best_probes

POWERS = (1, 4, 16)  # of the excess over chance; a higher one narrows k(t) to the best moments
GAMMA_PEAKS = (6, 36)  # the paper's first and last probe: theta = 3, alpha = 3 and 13
PENALTIES = (0.3, 1, 3, 10, 30, 100)  # of the default regressor


def _estimator_has(method: str) -> Any:
    def check(search: Any) -> bool:
        if search.estimator is None:
            return not is_regressor(search)
        return hasattr(search.estimator, method)

    return check


def _takes_templates(estimator: Any, template: Template, data: Dataset) -> bool:
    """Tell whether an estimator can follow a template. Few say so in their tags, so it is tried."""
    if not get_tags(estimator).input_tags.three_d_array:
        templates = template.fit_transform(data.clips)
        try:
            clone(estimator).fit(templates, data.target)
        except ValueError:
            return False
    return True


def _fit(pipeline: Pipeline, data: Dataset, sample_weight: Weights) -> Pipeline:
    """Fit a pipeline, and give any weights to its last step, however deep that lies."""
    if sample_weight is None:
        return pipeline.fit(data.clips, data.target)
    path, last = "", pipeline
    while isinstance(last, Pipeline):
        path, last = f"{path}{last.steps[-1][0]}__", last[-1]
    if not has_fit_parameter(last, "sample_weight"):
        raise InputError(f"{type(last).__name__} takes no sample_weight.")
    with config_context(enable_metadata_routing=False):  # the steps made here request nothing
        return pipeline.fit(data.clips, data.target, **{f"{path}sample_weight": sample_weight})


@dataclass(repr=False, eq=False)
@fill_doc
class AutoImportanceSearch(ClassifierMixin, TemplateMixin, ClipEstimator):
    """Find the TW-MHI that predicts best, by asking at which moment the outcome shows.

    For each peak, the clips' TW-MHIs under a probe with that peak are cross-validated. The scores
    A(t) are interpolated into k(t), as in the paper's section 2.3.2. By default the search also
    chooses the crop, the probes' width, a region of the body and several moments as channels, and
    keeps MHI unless one of these is clearly better. `scores_` and `candidates_` took part in the
    choice, so they flatter it: to score the search, put it inside
    :func:`~sklearn.model_selection.cross_val_score`.

    Parameters
    ----------
    estimator : classifier or regressor, optional
        The default is a logistic regression on :class:`TemplateFeatures`, or a ridge regression if
        `y` is a measured outcome. The paper's is ``VGGClassifier.paper_recipe()``. An estimator of
        vectors, such as ``SVC()``, gets :class:`TemplateFeatures` put before it.
    probe : {"window", "gamma"}, default="window"
        ``"gamma"`` is the paper's five steps: gammas with θ = 3 that peak at steps 6 to 36, each
        scored with `estimator` in one shared crop, and the TW-MHI under k(t) = A(t). ``"window"``
        scores Gaussians with small ridge regressions. An `estimator` then has the last word between
        their choice and MHI.
    step : float, default=3
        Steps between the probes' peaks, the paper's d.
    cv : int, splitter or iterable, default=5
        A number gives that many stratified folds, or fewer for few clips, and keeps each of
        `groups` on one side. Of copies of a clip, one is used, or none if their labels differ.
    scoring : str or callable, optional
        As in :func:`~sklearn.model_selection.cross_val_score`. The default is accuracy, or R².
    channels : bool, default=False
        Whether `transform`, and an `estimator` of templates, may get several channels. Otherwise
        they get the best single TW-MHI. An estimator of vectors always gets the best of all.
    size : int, default=96
        The side of a template, in pixels.
    {mask}
    n_jobs : int, optional
        How many clips are read, and folds fitted, at once.

    Attributes
    ----------
    peaks_ : ndarray of shape (n_probes,)
        The probes' peaks, in steps.
    scores_ : ndarray of shape (n_probes,)
        A(t): the mean score of each probe.
    chance_ : float
        The score of always answering with the classes' shares, or with the mean.
    importance_ : InterpolatedImportance
        The k(t) that A(t) gives. With windows it is A(t)'s excess over chance, raised to the power
        1, 4 or 16 that predicts best. It is flat if no probe beats chance.
    crop_, width_ : str and float
        With windows: the probes' crop, and their standard deviation in steps.
    regions_ : ndarray of shape (n_probes, 3)
        With windows: the left, top and side of the square where each probe looks, as shares of the
        crop.
    candidates_ : dict
        With windows: the held-out accuracy, or R², of a ridge on each template that competed.
    best_estimator_ : Pipeline
        The best template and the estimator, fitted on all distinct clips.
    template_ : transformer
        The fitted template that `transform` uses.
    measured_ : bool
        Whether `y` was a measured outcome. The search is then a regressor.
    classes_ : ndarray of shape (n_classes,)
        Only for classes.
    {window_}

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
    _defaults: ClassVar = Template._defaults

    estimator: Any = None
    probe: str = "window"
    step: float = 3
    cv: Any = 5
    _: KW_ONLY
    scoring: Any = None
    channels: bool = False
    size: int = 96
    mask: Masker | None = None
    n_jobs: int | None = None

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Search for the template, and fit the estimator on it.

        Parameters
        ----------
        X : sequence of n clips
        y : array-like of shape (n,)
            Each clip's class or measurement.
        groups : array-like of shape (n,), optional
            Each clip's athlete or recording, for `cv`.
        sample_weight : array-like of shape (n,), optional
            The weights for the estimator's last fit. The search for the template leaves out clips
            of weight 0, and counts the others alike.

        Returns
        -------
        self
        """
        check_choice(self.probe, "probe", ("window", "gamma"))
        check_choice(self.channels, "channels", (False, True))
        check_number(self.step, "step", above=0, at_most=LAST_STEP)
        if isinstance(self.cv, int | np.integer):
            check_number(self.cv, "cv", at_least=2)
        measured = None if self.estimator is None else is_regressor(self.estimator)
        given = Dataset.of(X, y, measured=measured, groups=groups)
        data, weights, used = given.weighted(sample_weight)
        self._sized(MHI()).fit(data.clips)  # which checks the settings before any clip is read
        kept = data.distinct(data.summaries(self.mask, self.n_jobs))
        folds = given.folds(self.cv, among=used[kept])[0]  # a splitter counts among all clips
        if any(len(set(given.labels[train])) < 2 for train, _ in folds):
            raise InputError(
                "A fold leaves only one class or value to learn from. Each class needs two "
                "separate clips, in different groups if there are groups."
            )
        data = data.take(kept)
        folds = [(np.searchsorted(used[kept], a), np.searchsorted(used[kept], b)) for a, b in folds]
        task = Task(outcome_of(data), data.values, folds)
        model, takes_channels = self._model(data)

        for name in ("crop_", "width_", "regions_", "candidates_", "classes_"):
            self.__dict__.pop(name, None)  # not every fit sets these
        if self.probe == "gamma":
            best = single = self._by_gammas(model, data, task)
        else:
            best, single, mhi = self._by_windows(data, task)
            finalists = list(dict.fromkeys([best if takes_channels else single, single, mhi]))
            best = finalists[0]
            # The ridge that judged the candidates can speak only for the default estimator.
            if finalists[1:] and (self.estimator is not None or self.scoring is not None):
                best = max(finalists, key=lambda t: np.nanmean(self._scores(t, model, data, task)))
            single = mhi if best is mhi else single
        pipeline = Pipeline([("twmhi", best), ("classifier", model)])
        self.best_estimator_ = _fit(pipeline, data, take(weights, kept))
        self.template_ = best if self.channels or single is best else single.fit(data.clips)
        self.measured_, self.window_ = data.measured, best.window_
        if not data.measured:
            self.classes_ = data.classes
        return self

    def _sized(self, template: Template) -> Template:
        return template.set_params(size=self.size, mask=self.mask, n_jobs=self.n_jobs)

    def _model(self, data: Dataset) -> tuple[Any, bool]:
        """Return the unfitted estimator of templates, and whether these may have channels."""
        if self.estimator is None:
            last = RidgeCV(PENALTIES) if data.measured else LogisticRegression(max_iter=1000)
        elif _takes_templates(last := clone(self.estimator), self._sized(MHI()), data):
            return last, self.channels
        return make_pipeline(TemplateFeatures(), last), True

    def _scores(self, template: Template, model: Any, data: Dataset, task: Task) -> np.ndarray:
        """Return the model's score on each fold. Fitting a template takes no labels."""
        X = template.fit_transform(data.clips)
        if isinstance(model, Pipeline) and isinstance(model[0], TemplateFeatures):
            X, model = clone(model[0]).fit_transform(X), model[1:]  # they learn nothing either
        settings = {"scoring": self.scoring, "n_jobs": self.n_jobs, "error_score": "raise"}
        return cross_val_score(model, X, data.target, cv=task.folds, **settings)

    def _note(self, curve: Curve) -> None:
        self.peaks_, self.scores_, self.chance_ = curve.peaks, curve.scores, curve.chance

    def _by_gammas(self, model: Any, data: Dataset, task: Task) -> Template:
        """Return the TW-MHI that the paper's five steps give."""
        template = self._sized(TWMHI(crop="shared"))
        peaks = np.arange(GAMMA_PEAKS[0], GAMMA_PEAKS[1] + 1e-9, self.step)
        gammas = [GammaImportance.from_peak(peak) for peak in peaks.tolist()]  # step 1
        rows = [  # steps 2 to 4
            self._scores(template.set_params(importance=k), model, data, task)
            for k in progress(gammas, "Probing")
        ]
        self._note(curve := Curve.of(peaks, rows, data, task, self.scoring))
        self.importance_ = curve.as_it_is()  # step 5
        return template.set_params(importance=self.importance_)

    def _by_windows(self, data: Dataset, task: Task) -> list[Template]:
        """Return the best template, the best one without channels, and MHI."""
        masks = {
            crop: coarse_masks(data.clips, crop=crop, mask=self.mask, n_jobs=self.n_jobs)
            for crop in CROPS
        }
        triples = best_probes(task, masks, np.arange(0, LAST_STEP + 1e-9, self.step))
        probes = replace(triples, neighbours=False)
        by_probe = zip(*probes.on_folds, strict=True)
        rows = [score_folds([f.scores for f in own], data, task, self.scoring) for own in by_probe]
        self._note(curve := Curve.of(probes.peaks, rows, data, task, self.scoring))
        self.crop_, self.width_ = probes.crop, probes.width
        self.regions_ = np.array([probes.region(probe) for probe in range(len(rows))])

        is_evident = triples.log_bayes_factor > 0
        found = choose(weighted(curve.above_chance(power, is_evident), probes) for power in POWERS)
        self.importance_ = found.template.get_params()["importance"]
        candidates = list(fixed(masks, task))
        if is_evident:
            candidates += [found, *focused(probes), *focused(triples)]
        self.candidates_ = {one.name: one.skill for one in candidates}
        single = choose(one for one in candidates if one.is_single)
        return [self._sized(one.template) for one in (choose(candidates), single, candidates[0])]

    def _fitted(self) -> Pipeline:
        check_is_fitted(self, "best_estimator_")
        return self.best_estimator_

    def transform(self, X: Any) -> np.ndarray:
        """Return the templates of a sequence of n clips.

        Returns
        -------
        ndarray of shape (n, size, size), or with `channels` (n, C, size, size)
        """
        check_is_fitted(self, "template_")
        templates = self.template_.transform(X)
        needs_axis = self.channels and templates.ndim == 3
        return self._as_output(templates[:, None] if needs_axis else templates)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the part, moment and channel of each pixel that `transform` gives."""
        check_is_fitted(self, "template_")
        return self.template_.get_feature_names_out()

    def predict(self, X: Any) -> np.ndarray:
        """Return the classes or measurements, shape (n,), of a sequence of n clips.

        Where the estimator gives probabilities, the class is the most probable one.
        """
        if hasattr(pipeline := self._fitted(), "predict_proba"):  # an SVC's own may disagree
            return pipeline.classes_[pipeline.predict_proba(X).argmax(axis=1)]
        return pipeline.predict(X)

    @available_if(_estimator_has("predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probabilities, shape (n, n_classes), of a sequence of n clips."""
        return self._fitted().predict_proba(X)

    @available_if(_estimator_has("decision_function"))
    def decision_function(self, X: Any) -> np.ndarray:
        """Return the classifier's decision values for a sequence of n clips."""
        return self._fitted().decision_function(X)

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the accuracy on a sequence of clips, or R² for a measured outcome."""
        metric = r2_score if is_regressor(self) else accuracy_score
        return float(metric(y, self.predict(X), sample_weight=sample_weight))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        is_default = self.estimator is None
        if getattr(self, "measured_", False) if is_default else is_regressor(self.estimator):
            tags.estimator_type, tags.classifier_tags = "regressor", None
            tags.regressor_tags = RegressorTags()
        return tags
