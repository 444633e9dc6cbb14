"""Finding whether, when and where an athlete gives the outcome away."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import confusion_matrix
from sklearn.utils import check_random_state

from .._base.checks import check_number
from .._base.errors import InputError
from ..classifier.ensemble import Training, fit_model
from ..classifier.estimator import MotionClassifier
from ..features.moments import STEPS
from ..importance import InterpolatedImportance
from ..motion.masks import FrameDifference, check_mask
from ..motion.record import LAST_STEP
from ..video import Clip, probe
from . import locate
from .confounds import check_confounds, drifts, recording_confound
from .dataset import Sample, combine, read_sample
from .held_out import HeldOut, hold_out
from .permutation import Evidence, weigh_evidence
from .result import Curve, Tell
from .statistics import balanced_accuracy, detectable, wilson
from .time_axis import Clock


def check_settings(reaction: float, n_permutations: int, alpha: float, cv: int) -> None:
    """Refuse numbers that `find_tell` can't work with."""
    check_number(reaction, "reaction", at_least=0)
    check_number(alpha, "alpha", above=0, at_most=0.5)
    check_number(n_permutations, "n_permutations", at_least=round(1 / alpha) - 1, whole=True)
    check_number(cv, "cv", at_least=2, whole=True)


def _curve(steps: np.ndarray, right: np.ndarray, p_values: np.ndarray) -> Curve:
    accuracy = right.mean(axis=1)
    low, high = wilson(accuracy, right.shape[1])
    return Curve(steps.astype(float), accuracy, low, high, p_values)


def _frame_shape(clip: Clip) -> tuple[int, int]:
    info = probe(clip)
    left, top, width, height = clip.roi or (0, 0, info.width, info.height)
    return min(height, info.height - top), min(width, info.width - left)


def _how_accurate(sample: Sample, held: HeldOut, alpha: float) -> dict[str, Any]:
    """Return the fields of a `Tell` that the held-out predictions decide."""
    labels = sample.labels
    accuracy = float(np.mean(held.labels == labels))
    majority = float(np.bincount(labels).max() / len(labels))
    return {
        "accuracy": accuracy,
        "balanced_accuracy": balanced_accuracy(labels, held.labels),
        "interval": tuple(wilson(accuracy, len(labels)).tolist()),
        "majority": majority,
        "detectable": detectable(sample.n_independent, majority, alpha),
        "target": sample.classes[labels],
        "predictions": sample.classes[held.labels],
        "fold": held.fold,
        "confusion": confusion_matrix(labels, held.labels),
    }


def _when_and_where(
    sample: Sample, held: HeldOut, training: Training, evidence: Evidence, shown: np.ndarray
) -> dict[str, Any]:
    """Return the fields that place the tell, given the moments (21,) at which one is `shown`."""
    labels = sample.labels
    curve = locate.strength_curve(evidence.best, evidence.luck)
    peaks = locate.find_tells(curve, shown)
    typical = locate.typical_clips(training.rows, labels, held.scores)
    importance, heatmap = InterpolatedImportance(), None
    if peaks:
        weights = (curve / curve.max()).tolist()
        importance = InterpolatedImportance(list(range(LAST_STEP + 1)), weights)
        clip, shape = typical[0], _frame_shape(sample.clips[typical[0]])
        heatmap = locate.heat_map(training.sights, evidence.cells, labels, peaks[0], clip, shape)
    return {
        "when": _curve(STEPS, held.around == labels, evidence.p_values),
        "peaks": peaks,
        "importance": importance,
        "heatmap": heatmap,
        "typical": typical,
    }


def _how_early(
    sample: Sample, held: HeldOut, evidence: Evidence, shown: np.ndarray
) -> dict[str, Any]:
    """Return the fields that say how soon the class can be read."""
    horizons = np.max([reading.moments.horizons for reading in sample.readings], axis=0)
    last = np.flatnonzero(np.diff(horizons, append=np.inf) > 0)  # moments that end together are one
    p_values, guesses = np.minimum.accumulate(evidence.p_values)[last], held.until[last]
    balanced = np.array([balanced_accuracy(sample.labels, row) for row in guesses])
    is_read = np.logical_or.accumulate(shown)[last] & (balanced > 1 / len(sample.classes))
    return {
        "early": _curve(horizons[last], guesses == sample.labels, p_values),
        "earliest": float(horizons[last][is_read][0]) if is_read.any() else None,
    }


def find_tell(
    X: Any,
    y: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    recordings: ArrayLike | None = None,
    order: ArrayLike | None = None,
    names: Sequence[str] | None = None,
    reaction: float = 0.2,
    n_permutations: int = 999,
    alpha: float = 0.05,
    cv: int = 5,
    mask: FrameDifference | None = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> Tell:
    """Find whether the class can be read from the motion, when, how early and where.

    :class:`MotionClassifier` is cross-validated, with every choice made inside each fold. A
    permutation test on the strongest of all moments and places says whether the result could be
    luck. Other clues, such as the still picture, are tried too. Of copies of a clip, one is used,
    or none if their labels differ.

    Parameters
    ----------
    X : sequence of n clips
    y : array-like of shape (n,)
        Two classes or more.
    groups : array-like of shape (n,), optional
        Each clip's athlete. Whole athletes are then held out, which asks whether they share a
        tell. For each athlete's own, use :func:`analyze`.
    recordings : array-like of shape (n,), optional
        Each clip's day or take. Whole recordings are held out, and labels are shuffled only
        within one.
    order : array-like of shape (n,), optional
        When each clip was filmed, as ranks or times. Without it, drift is looked for along the
        order of `X`.
    names : sequence of n str, optional
        What the result calls the clips.
    reaction : float, default=0.2
        The seconds that an opponent needs in order to react.
    n_permutations : int, default=999
    alpha : float, default=0.05
        How often an athlete with no tell may be given one.
    cv : int, default=5
        The number of folds. Few clips mean fewer. Up to twice as many athletes or recordings, if
        each has every class, are held out one at a time.
    mask : FrameDifference, optional
        Background subtraction is refused: its background would let later frames reach earlier
        moments.
    random_state : int, RandomState or None, default=0
    n_jobs : int, optional
        The number of threads. -1 uses every core.

    Returns
    -------
    Tell

    Examples
    --------
    >>> from sktwmhi import find_tell, make_swings
    >>> swings = make_swings(30, tell=10, random_state=0)
    >>> tell = find_tell(swings.clips, swings.target)
    >>> tell.found, abs(tell.peak - 10) <= 3
    (True, True)
    """
    check_settings(reaction, n_permutations, alpha, cv)
    if not isinstance(check_mask(mask), FrameDifference):
        raise InputError(
            "mask must be a FrameDifference: a background is made from later frames too, which "
            "would make a tell seem earlier than it is."
        )
    rng = check_random_state(random_state)
    sample = read_sample(X, y, groups, recordings, order, names, mask, n_jobs)
    clips, classes, labels, summaries = (
        sample.clips,
        sample.classes,
        sample.labels,
        sample.summaries,
    )

    folds, held_out = sample.folds(cv, int(rng.randint(2**31)))
    held, training = hold_out(sample.readings, labels, folds, n_jobs)
    shuffles = sample.shuffles(n_permutations, rng)
    evidence = weigh_evidence(training, shuffles, n_jobs)
    beats_chance = balanced_accuracy(labels, held.labels) > 1 / len(classes)
    significant = bool(evidence.p_value <= alpha and beats_chance)
    shown = (evidence.p_values <= alpha) & significant

    ranks, blocks = sample.order, combine(labels, sample.strata)
    listed = np.arange(len(clips)) if ranks is None else ranks
    drift = drifts(listed, blocks, held.scores, training, n_permutations, rng)
    confounds = check_confounds(summaries, shuffles, folds, held.labels, ranks, drift, alpha, rng)
    if recordings is not None:
        confounds.append(recording_confound(labels, sample.strata, held_out != "clips"))

    model = fit_model(training, labels, len(classes))
    return Tell(
        significant=significant,
        p_value=evidence.p_value,
        **_how_accurate(sample, held, alpha),
        **_when_and_where(sample, held, training, evidence, shown),
        **_how_early(sample, held, evidence, shown),
        confounds=confounds,
        clock=Clock.of(clips, summaries),
        classes=classes,
        clips=clips,
        names=sample.names,
        copies=sample.copies,
        classifier=MotionClassifier(mask)._adopt(model, clips, classes, labels, folds, held.scores),
        settings={
            "reaction": float(reaction),
            "alpha": float(alpha),
            "n_permutations": int(n_permutations),
            "folds": len(folds),
            "held_out": held_out,
            "order_known": ranks is not None,
            "mask": repr(check_mask(mask)),
        },
    )
