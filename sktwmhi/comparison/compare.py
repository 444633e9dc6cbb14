"""Scoring several methods on the same folds, to see which one to trust."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils.parallel import Parallel, delayed

from .._base.cache import folds_folder
from .._base.caller import caller
from .._base.checks import check_number
from .._base.errors import InputError
from .._base.parallel import progress
from ..validation.dataset import Dataset
from ..video.clip import Clip
from .design import Plan, can_split, plan_folds
from .methods import SLOW, Method, gather_methods, networks_of
from .resume import FoldStore
from .scoreboard import OBSERVERS, make_scoreboard
from .trial import Outcome, run_trial


def compare(
    X: Any,
    y: Any,
    methods: Any = None,
    *,
    groups: Any = None,
    recordings: Any = None,
    across_athletes: bool = False,
    cv: int = 5,
    observers: Mapping[str, float] | Sequence[float] | None = None,
    importance: Any = None,
    weights: Mapping[str, Any] | None = None,
    device: str = "auto",
    resume: bool | str | os.PathLike[str] = True,
    random_state: int = 0,
    n_jobs: int | None = None,
    verbose: bool = True,
) -> pd.DataFrame:
    """Score methods on the same folds of your clips, and test their differences.

    Of copies of a clip, one is used, or none if their labels differ. The paired test is Nadeau and
    Bengio's [1]_, together with McNemar's [2]_.

    Parameters
    ----------
    X : sequence of n clips
        In any form that :func:`check_clips` takes.
    y : array-like of shape (n,)
        The labels.
    methods : list or dict, optional
        Names such as ``"twmhi-vgg"``, and classifiers of clips; in a dict, under your own labels.
        The default is the seven quick methods. :doc:`/scikit-learn` lists them all.
    groups : array-like of shape (n,), optional
        The athletes. Each is scored alone and the scores are averaged, as in the TW-MHI paper.
    recordings : array-like of shape (n,), optional
        An athlete's clips from one recording stay on one side of each fold.
    across_athletes : bool, default=False
        Leave one athlete out in turn instead.
    cv : int, default=5
        Folds for each athlete. Few clips mean fewer.
    observers : dict or sequence of float, optional
        Human observers' accuracies, from 0 to 1, to set beside the methods'.
    importance : importance, optional
        The heuristic k(t) of the named methods. The default is ``GammaImportance(12, 3)``.
    weights : dict, optional
        The named methods' starting weights, under ``"vgg"``, ``"c3d"`` and ``"vivit"``.
    device : str, default="auto"
        Where the named methods' networks run.
    resume : bool or path, default=True
        Keep each finished fold, in the cache or in this folder, and use it again while the clips,
        labels, parameters and code are the same. An estimator with code of your own is kept only
        in a folder that you name, since only changes to that code's own file can be noticed.
    random_state : int, default=0
        Seeds the folds, and each estimator whose own `random_state` is None.
    n_jobs : int, optional
        Folds to run at once, through joblib's backend.
    verbose : bool, default=True
        Print notes on standard error before starting.

    Returns
    -------
    DataFrame
        A row for each method, best first, and one for any observers:

        - ``accuracy``, ``std``: the mean and standard deviation over folds;
        - ``balanced_accuracy``: with every label counting equally;
        - ``seconds``: spent fitting and predicting, over all folds;
        - ``behind``, ``p_value``: the gap to the best method, and its two-sided paired test,
          corrected for overlapping folds and for the number of pairs;
        - ``p_chance``: the same test, one-sided, against always guessing the commonest label;
        - ``weights``, ``description``: what the method started from, and what it is.

        Its ``attrs`` hold ``design``, ``n_clips``, ``chance``, ``notes``, ``observers``, the test
        of all ``pairs``, the ``folds``, and each method's ``scores`` on them.

    References
    ----------
    .. [1] C. Nadeau and Y. Bengio, "Inference for the generalization error", Machine Learning 52,
       2003.
    .. [2] T. G. Dietterich, "Approximate statistical tests for comparing supervised classification
       learning algorithms", Neural Computation 10(7), 1998.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> from sktwmhi import MotionClassifier, compare, make_swings
    >>> data = make_swings(8, random_state=0)  # synthetic
    >>> methods = {"motion": MotionClassifier(), "guess": DummyClassifier()}
    >>> table = compare(data.clips, data.target, methods, cv=2)
    >>> float(table.loc["guess", "accuracy"]), table.attrs["design"]
    (0.5, '2 folds')
    """
    check_number(cv, "cv", at_least=2, whole=True)
    check_number(random_state, "random_state", at_least=0, at_most=2**32 - 1, whole=True)
    data = Dataset.of(X, y, groups=groups, recordings=recordings)
    clips, y = data.clips, data.target
    people = _check_observers(observers)
    chosen = gather_methods(methods, importance=importance, weights=weights, device=device)
    if people and OBSERVERS in chosen:
        raise InputError(f"{OBSERVERS!r} is the observers' row; call that method something else.")

    for method in chosen.values():
        for network in networks_of(method.estimator):
            network.check_weights()  # so that a fault shows now, and not after hours of other work
    athletes = np.full(len(y), "") if groups is None else np.ravel(groups).astype(str)
    kept = data.distinct(data.summaries(None, n_jobs))
    plan = plan_folds(data, kept, athletes, across_athletes, cv, random_state)
    chosen = _feasible(chosen, plan, data.labels)
    estimators = {name: _seeded(method.estimator, random_state) for name, method in chosen.items()}
    folder = (folds_folder() if resume else None) if isinstance(resume, bool) else resume
    store, lines = FoldStore(folder, estimators, clips, y, resume is not True), list(plan.notes)
    done: dict[Any, Any] = {(n, fold): store.load(n, fold) for n in chosen for fold in plan.folds}
    tasks = [task for task, outcome in done.items() if outcome is None]
    if slow := [name for name in chosen if name in SLOW]:
        lines.append(f"{', '.join(slow)} can be very slow without a GPU.")
    if len(tasks) < len(done):
        lines.append(f"Resuming: {len(done) - len(tasks)} of {len(done)} folds are already done.")
    if verbose and lines:
        caller().note("\n".join(lines))

    def side(indices: np.ndarray) -> tuple[Any, np.ndarray]:
        return _take(X, clips, indices), y[indices]

    results = Parallel(n_jobs, return_as="generator_unordered", batch_size=1)(
        delayed(_attempt)(i, name, estimators[name], side(fold.train), side(fold.test), fold.groups)
        for i, (name, fold) in enumerate(tasks)
    )
    for index, outcome in progress(results, "Comparing", len(tasks)):
        name, fold = tasks[index]
        store.save(name, fold, outcome)
        done[name, fold] = outcome
    outcomes = {name: [done[name, fold] for fold in plan.folds] for name in chosen}
    return make_scoreboard(chosen, outcomes, plan, y, people)


def _feasible(methods: dict[str, Method], plan: Plan, labels: np.ndarray) -> dict[str, Method]:
    """Return the methods that have enough clips to train on, and note the others in the plan."""
    if all(can_split(labels[fold.train]) for fold in plan.folds):
        return methods
    if hungry := [name for name, method in methods.items() if method.needs_repetitions]:
        problem = f"{', '.join(hungry)}: some folds have too few clips of each label to train on."
        if len(hungry) == len(methods):
            raise InputError(f"{problem} Add more clips.")
        plan.notes.append(f"Left out {problem}")
    return {name: method for name, method in methods.items() if name not in hungry}


def _attempt(index: int, name: str, *trial: Any) -> tuple[int, Outcome]:
    try:
        return index, run_trial(*trial)
    except Exception as error:
        error.add_note(f"It came from the method {name}.")
        raise


def _take(X: Any, clips: list[Clip], indices: np.ndarray) -> Any:
    """Return some of the clips in the form that they came in, which an estimator may expect."""
    if isinstance(X, pd.DataFrame | pd.Series):
        return X.iloc[indices]
    if isinstance(X, np.ndarray):
        return X[indices]
    return [(X if isinstance(X, Sequence) else clips)[index] for index in indices]


def _seeded(estimator: Any, seed: int) -> Any:
    parameters = estimator.get_params().items()
    unseeded = [
        name for name, value in parameters if name.endswith("random_state") and value is None
    ]
    (fresh := clone(estimator)).set_params(**dict.fromkeys(unseeded, seed))
    return fresh


def _check_observers(observers: Any) -> dict[str, float]:
    if isinstance(observers, Mapping | pd.Series):
        scores = {str(name): score for name, score in observers.items()}
    else:
        given = () if observers is None else np.ravel(observers).tolist()
        scores = {f"observer {number}": score for number, score in enumerate(given, start=1)}
    for name, score in scores.items():
        check_number(score, f"The accuracy of {name}", at_least=0, at_most=1)
    return {name: float(score) for name, score in scores.items()}
