"""Finding whether, when and where an athlete gives the outcome away."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import balanced_accuracy_score, confusion_matrix
from sklearn.utils import check_random_state

from .._base.checks import check_number
from .._base.docs import fill_doc
from .._base.errors import InputError
from ..body import BodyUse, Roles, track_athletes
from ..classifier.ensemble import Designs
from ..classifier.estimator import MotionClassifier
from ..classifier.held_out import HeldOut
from ..classifier.inputs import ClipFeatures, read_features
from ..features.moments import STEPS
from ..importance import InterpolatedImportance
from ..motion.masks import FrameDifference, check_mask
from ..motion.near_body import joints_at
from ..motion.record import LAST_STEP
from ..motion.summary import picture_size
from ..validation.dataset import Dataset
from ..validation.folds import CLIPS
from ..validation.labels import combine
from . import locate
from .confounds import check_confounds, drifts, recording_confound
from .measurements import Curve
from .permutation import PermutationTest, permutation_test
from .result import Tell
from .statistics import detectable, exchangeable, n_independent, shuffle_labels, wilson
from .time_axis import TimeAxis
from .verdict import caution


def check_settings(reaction: float, n_permutations: int, alpha: float, cv: int) -> None:
    """Refuse numbers that `find_tell` can't work with."""
    check_number(reaction, "reaction", at_least=0)
    check_number(alpha, "alpha", above=0, at_most=0.5)
    check_number(n_permutations, "n_permutations", at_least=round(1 / alpha) - 1, whole=True)
    check_number(cv, "cv", at_least=2, whole=True)


def _curve(steps: np.ndarray, right: np.ndarray, p_values: np.ndarray) -> Curve:
    low, high = np.transpose([wilson(row) for row in right])
    return Curve(steps.astype(float), right.mean(axis=1), low, high, p_values)


def _how_accurate(data: Dataset, held: HeldOut, alpha: float) -> dict[str, Any]:
    """Return the fields of a `Tell` that the held-out predictions decide."""
    labels = data.labels
    accuracy = float(np.mean(held.labels == labels))
    majority = float(np.bincount(labels).max() / len(labels))
    return {
        "accuracy": accuracy,
        "balanced_accuracy": balanced_accuracy_score(labels, held.labels),
        "interval": wilson(held.labels == labels),
        "majority": majority,
        "detectable": detectable(n_independent(data), majority, alpha),
        "target": data.target,
        "predictions": data.classes[held.labels],
        "fold": held.fold,
        "confusion": confusion_matrix(labels, held.labels),
    }


def _heat_map(
    data: Dataset, roles: Roles, test: PermutationTest, peak: float, index: int
) -> np.ndarray | None:
    """Return the heat map over one clip, from the member with the best cell near the peak."""
    clip, shape = data.clips[index], tuple(picture_size(data.clips[index])[::-1].tolist())
    if not (designs := [design for design in test.cells if index in design.clips]):
        return None
    design = max(designs, key=lambda d: max(test.cells[d][m].max() for m in locate.near(peak)))
    if design.is_body:
        tracks = track_athletes(clip, roles)
        time = np.array([tracks[0].times[-1] * peak / LAST_STEP])
        joints = np.concatenate([joints_at(track, time, clip) for track in tracks])
        return locate.body_heat_map(test.cells[design], len(data.classes) - 1, peak, joints, shape)
    labels, row = data.labels[design.clips], int(np.searchsorted(design.clips, index))
    return locate.heat_map(design.stacks, test.cells[design], labels, peak, row, shape)


def _when_and_where(
    data: Dataset,
    roles: Roles,
    held: HeldOut,
    designs: Designs,
    test: PermutationTest,
    shown: np.ndarray,
) -> dict[str, Any]:
    """Return the fields that place the tell, given the moments (21,) at which one is `shown`."""
    labels = data.labels
    curve = locate.strength_curve(test.best, test.null_median)
    peaks = locate.find_tells(curve, shown)
    is_steady = np.isin(range(len(labels)), (designs.pixels or designs.main).clips)
    typical = locate.typical_clips(designs.main.rows, labels, held.scores, is_steady)
    importance, heatmap = InterpolatedImportance(), None
    if peaks:
        weights = (curve / curve.max()).tolist()
        importance = InterpolatedImportance(list(range(LAST_STEP + 1)), weights)
        heatmap = _heat_map(data, roles, test, peaks[0], typical[0])
    return {
        "when": _curve(STEPS, held.around == labels, test.p_values),
        "peaks": peaks,
        "importance": importance,
        "heatmap": heatmap,
        "typical": typical,
    }


def _how_early(
    data: Dataset,
    features: Sequence[ClipFeatures],
    held: HeldOut,
    test: PermutationTest,
    shown: np.ndarray,
) -> dict[str, Any]:
    """Return the fields that say how soon the class can be read."""
    seen = [one.pixels.moments.horizons for one in features if one.pixels]
    horizons = np.max(seen + [one.body.horizons for one in features if one.body], axis=0)
    last = np.flatnonzero(np.diff(horizons, append=np.inf) > 0)  # moments that end together are one
    p_values, guesses = np.minimum.accumulate(test.p_values)[last], held.until[last]
    balanced = np.array([balanced_accuracy_score(data.labels, row) for row in guesses])
    is_read = np.logical_or.accumulate(shown)[last] & (balanced > 1 / len(data.classes))
    return {
        "early": _curve(horizons[last], guesses == data.labels, p_values),
        "earliest": float(horizons[last][is_read][0]) if is_read.any() else None,
    }


@fill_doc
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
    body: Any = "auto",
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> Tell:
    """Find whether the class can be read from the motion, when, how early and where.

    :class:`MotionClassifier` is cross-validated, with every choice made inside each fold. A
    max-statistic permutation test [1]_ over all moments and places says whether the result could be
    luck. Other clues, such as the still picture, are tried too. Of copies of a clip, one is used,
    or none if their labels differ. Intervals are Wilson's [2]_.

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
    {body}
    random_state : int, RandomState or None, default=0
    n_jobs : int, optional
        The number of threads. -1 uses every core.

    Returns
    -------
    Tell

    References
    ----------
    .. [1] T. E. Nichols and A. P. Holmes, "Nonparametric permutation tests for functional
       neuroimaging: a primer with examples", Human Brain Mapping 15(1), 2002.
    .. [2] E. B. Wilson, "Probable inference, the law of succession, and statistical inference",
       Journal of the American Statistical Association 22, 1927.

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
    given = Dataset.of(X, y, names, groups=groups, recordings=recordings, order=order)
    use = BodyUse.of(given.clips, body, n_jobs)
    features = read_features(given.clips, mask, use.roles, n_jobs)
    kept = given.distinct([one.summary for one in features])
    data, features = given.take(kept), [features[i] for i in kept]
    labels, ranks, summaries = data.labels, data.order, [one.summary for one in features]

    folds, held_out = data.folds(cv, int(rng.randint(2**31)))
    if data.groups is not None and np.ptp(data.groups) and held_out != "athletes":
        raise InputError(
            "Athletes can't be held out, because too many classes come from one athlete alone."
        )
    classifier = MotionClassifier(mask, body="auto" if body is use else body)
    held, designs = classifier._fit_folds(data, use, features, folds, held_out, True, n_jobs)
    shuffles = shuffle_labels(labels, *exchangeable(data), n_permutations, rng)
    test = permutation_test(designs, classifier.ensemble_.body_share, shuffles, n_jobs)
    beats_chance = balanced_accuracy_score(labels, held.labels) > 1 / len(data.classes)
    significant = bool(test.p_value <= alpha and beats_chance)
    shown = (test.p_values <= alpha) & significant

    listed = np.arange(len(labels)) if ranks is None else ranks
    blocks = combine(labels, data.strata)
    drift = drifts(listed, blocks, held.scores, designs.main, n_permutations, rng)
    confounds = check_confounds(summaries, shuffles, folds, held.labels, ranks, drift, alpha, rng)
    if recordings is not None:
        confounds.append(recording_confound(labels, data.strata, held_out != CLIPS))

    tell = Tell(
        significant=significant,
        p_value=test.p_value,
        **_how_accurate(data, held, alpha),
        **_when_and_where(data, use.roles, held, designs, test, shown),
        **_how_early(data, features, held, test, shown),
        confounds=confounds,
        clock=TimeAxis.of(data.clips, summaries),
        classes=data.classes,
        clips=data.clips,
        names=data.names,
        copies=np.delete(given.names, kept).tolist(),
        classifier=classifier,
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
    return replace(tell, classifier=classifier.with_caution(caution(tell)))
