"""Scoring several methods on the same folds, to see which one to trust."""

import os
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.parallel import Parallel, delayed

from .._base.cache import cache_folder
from .._base.checks import check_number
from .._base.errors import InputError
from .._base.parallel import progress
from ..validation.copies import copy_groups
from ..validation.labels import per_clip
from ..video import Clip, check_clips
from .design import Fold, Plan, can_split, plan_folds
from .methods import Method, gather_methods, network_of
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

    Parameters
    ----------
    X : sequence of n clips
        In any form that :func:`check_clips` takes.
    y : array-like of shape (n,)
        The labels.
    methods : list or dict, optional
        Names such as ``"twmhi-vgg"``, and classifiers of clips; in a dict, under your own labels.
        The default is the seven quick methods. :doc:`/comparing` lists them all.
    groups : array-like of shape (n,), optional
        The athletes. Each is scored alone and the scores are averaged, as in the TW-MHI paper.
    recordings : array-like of shape (n,), optional
        An athlete's clips from one recording stay on one side of each fold. So do copies.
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
        Print notes, and an estimate for each slow network, on standard error before starting.

    Returns
    -------
    DataFrame
        A row for each method, best first, and one for any observers:

        - ``accuracy``, ``std``: the mean and standard deviation over folds;
        - ``balanced_accuracy``: with every label counting equally;
        - ``seconds``: spent fitting and predicting, over all folds;
        - ``behind``, ``p_value``: the gap to the best method, and its paired test, corrected
          for overlapping folds and for the number of rivals;
        - ``p_chance``: the same test, one-sided, against always guessing the commonest label;
        - ``weights``, ``description``: what the method started from, and what it is.

        Its ``attrs`` hold ``design``, ``n_clips``, ``chance``, ``notes``, ``observers``, the test
        of all ``pairs``, the ``folds``, and each method's ``scores`` on them.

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
    clips = check_clips(X)
    y = per_clip(y, len(clips), "y")
    check_classification_targets(y)
    if groups is not None:
        groups = per_clip(groups, len(clips), "groups")
    if recordings is not None:
        recordings = per_clip(recordings, len(clips), "recordings")
    people = _check_observers(observers)
    chosen = gather_methods(methods, importance=importance, weights=weights, device=device)
    if people and OBSERVERS in chosen:
        raise InputError(f"{OBSERVERS!r} is the observers' row; call that method something else.")

    copies = copy_groups(clips, n_jobs=n_jobs)
    plan = plan_folds(y, groups, recordings, copies, across_athletes, cv, random_state)
    chosen = _feasible(chosen, plan, y)
    folder = (cache_folder() / "folds" if resume else None) if isinstance(resume, bool) else resume
    lines, stores, done = list(plan.notes), {}, {}
    estimators = {name: _seeded(method.estimator, random_state) for name, method in chosen.items()}
    for name, estimator in estimators.items():
        stores[name] = store = FoldStore(folder, estimator, clips, y, resume is not True)
        done[name] = {fold: outcome for fold in plan.folds if (outcome := store.load(fold))}
        if left := [fold for fold in plan.folds if fold not in done[name]]:
            lines += _estimate(name, chosen[name], left)
    tasks = [(name, fold) for name in chosen for fold in plan.folds if fold not in done[name]]
    if n_kept := (n_all := len(chosen) * len(plan.folds)) - len(tasks):
        lines.append(f"Resuming: {n_kept} of {n_all} folds are already done.")
    if verbose and lines:
        print(*lines, sep="\n", file=sys.stderr, flush=True)

    def side(indices: np.ndarray) -> tuple[Any, np.ndarray]:
        return _take(X, clips, indices), y[indices]

    results = Parallel(n_jobs, return_as="generator_unordered", batch_size=1)(
        delayed(_attempt)(i, name, estimators[name], side(fold.train), side(fold.test), fold.groups)
        for i, (name, fold) in enumerate(tasks)
    )
    for index, outcome in progress(results, "Comparing", len(tasks)):
        name, fold = tasks[index]
        stores[name].save(fold, outcome)
        done[name][fold] = outcome
    outcomes = {name: [done[name][fold] for fold in plan.folds] for name in chosen}
    return make_scoreboard(chosen, outcomes, plan, y, people)


def _feasible(methods: dict[str, Method], plan: Plan, y: np.ndarray) -> dict[str, Method]:
    """Return the methods that have enough clips to train on, and note the others in the plan."""
    if all(can_split(y[fold.train], fold.groups) for fold in plan.folds):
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


def _estimate(name: str, method: Method, folds: list[Fold]) -> list[str]:
    """Load the method's weights, and return a line on its time if it is a slow one."""
    if (network := network_of(method.estimator)) is None:
        return []
    from ..nets.cost import estimate_seconds

    sizes = [len(fold.train) for fold in folds]
    n_clips = len({index for fold in folds for index in (*fold.train, *fold.test)})
    seconds = estimate_seconds(
        network, sizes * method.n_trainings, n_clips + sum(sizes) * method.n_probes
    )
    if not (network.fine_tune or hasattr(network, "frames") or method.n_trainings > 1):
        return []
    units = (("days", 86400), ("hours", 3600), ("minutes", 60))
    length = next((f"about {seconds / s:.0f} {unit}" for unit, s in units if seconds >= 2 * s), "")
    return [f"Estimate for {name}: {length or 'under 2 minutes'} for {len(folds)} folds."]
