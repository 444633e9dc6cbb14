"""The experiment of Matsumoto et al. (2014) on which features tell forms apart."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import LeaveOneGroupOut

from ..classifier.estimator import MotionClassifier
from ..features.video_words import BagOfVideoWords
from ..templates import MHI
from ..validation.dataset import Dataset

_WINDOWS = {"BoVW": None, "BoVW, split window": "split", "BoVW, sliding window": "sliding"}
_MHI_SIDE = 32  # so that the MHI has about as many features as the bags


@dataclass(frozen=True, eq=False)
class FormComparison:
    """The held-out results of each method.

    Attributes
    ----------
    classes : ndarray of shape (n_classes,)
    matrices : dict of str to ndarray of shape (n_classes, n_classes)
        Counts of clips, with the true classes as rows.
    """

    classes: np.ndarray
    matrices: dict[str, np.ndarray]

    @property
    def accuracy(self) -> dict[str, float]:
        """The share of clips that each method got right."""
        return {name: float(m.trace() / m.sum()) for name, m in self.matrices.items()}


def _predict(
    features: np.ndarray, y: np.ndarray, train: np.ndarray, test: np.ndarray
) -> np.ndarray:
    # Features outnumber clips, so the covariance needs shrinkage.
    lda = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto")
    return lda.fit(features[train], y[train]).predict(features[test])


def compare_form_features(
    X: Any, y: Any, groups: Any = None, *, cv: Any = None, n_jobs: int | None = None
) -> FormComparison:
    """Cross-validate the paper's four features with LDA, and `MotionClassifier` beside them.

    Parameters
    ----------
    X : sequence of n clips
    y : array-like of shape (n,)
        The forms.
    groups : array-like of shape (n,), optional
        The people, where some have several clips.
    cv : int or splitter, optional
        The default leaves one group out, or makes 5 shuffled, stratified folds without groups.
        Of copies of a clip, one is used, or none if their labels differ.
    n_jobs : int, optional
        The threads that read clips.

    Returns
    -------
    FormComparison
        With ``classes``, ``matrices`` and ``accuracy``.

    References
    ----------
    .. [1] Matsumoto, Mikami, Kawamura, Kijima and Kojima, "Support for motor learning by
       visualizing the similarity of sports form", 2014.

    Examples
    --------
    >>> from sktwmhi import compare_form_features, make_hip_circles
    >>> data = make_hip_circles(8, n_frames=30, size=48, random_state=0)
    >>> list(compare_form_features(data.clips, data.success, cv=2).accuracy)
    ['MHI', 'BoVW', 'BoVW, split window', 'BoVW, sliding window', 'MotionClassifier']
    """
    data = Dataset.of(X, y, groups=groups)
    clips, classes, y, groups = data.clips, data.classes, data.target, data.groups
    if cv is None:
        cv = 5 if groups is None else LeaveOneGroupOut()
    folds = data.folds(cv, among=data.distinct(data.summaries(None, n_jobs)))[0]
    templates = MHI(size=_MHI_SIDE, n_jobs=n_jobs).fit_transform(clips).reshape(len(clips), -1)
    matrices: dict[str, np.ndarray] = {}
    for train, test in folds:
        seen = [clips[i] for i in train]
        predicted = {"MHI": _predict(templates, y, train, test)}
        words = BagOfVideoWords(n_jobs=n_jobs).fit(seen)  # the windows share one vocabulary
        for name, window in _WINDOWS.items():
            predicted[name] = _predict(
                words.set_params(window=window).transform(clips), y, train, test
            )
        classifier = MotionClassifier(n_jobs=n_jobs)
        classifier.fit(seen, y[train], groups=None if groups is None else groups[train])
        predicted["MotionClassifier"] = classifier.predict([clips[i] for i in test])
        for name, guesses in predicted.items():
            counts = confusion_matrix(y[test], guesses, labels=classes)
            matrices[name] = matrices.get(name, 0) + counts
    return FormComparison(classes, matrices)
