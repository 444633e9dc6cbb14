"""Could it be something else? Whether anything but the motion gives the class away."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.ndimage import binary_dilation
from scipy.spatial.distance import pdist, squareform
from scipy.stats import binom, rankdata
from sklearn.metrics import balanced_accuracy_score

from ..classifier.calibration import most_probable
from ..classifier.member import Design
from ..classifier.ridge import Ridges, indicators
from ..motion.summary import Summary
from ..validation.folds import Folds
from .statistics import either, shuffle_within

N_CHECKS = 5  # the level of the test is shared between them
MATERIAL = 0.5  # a confound matters if it gets this share of the motion's lead over chance
# A drift counts at this p-value if it makes this share of the gap between the classes.
DRIFT = ((0.02, 0.25), (0.1, 0.5))
DESCRIPTIONS = {
    "still": "the still picture",
    "place": "where the athlete stands",
    "length": "the clip's length",
    "rate": "the frame rate",
    "order": "the order of filming",
    "recording": "the recording that a clip comes from",
}


@dataclass(frozen=True)
class Confound:
    """One thing other than the motion, tried as the only clue to the class.

    Attributes
    ----------
    name : {"still", "place", "length", "rate", "order", "recording"}
    description : str
        The name in plain words.
    accuracy : float or None
        On held-out clips, from this clue alone. None for a clue that is the same in all
        clips, and for an unknown order without any drift.
    p_value : float or None
        By the same shuffles as the motion's.
    confounds : bool
        Whether it predicts the class well enough to pass for the tell.
    motion_adds : bool
        Whether the motion says more than this clue does.
    drift : bool
        For the order: whether the motion changes steadily within the classes, too.
    posture : bool
        For the still picture: whether the athlete's own posture is all that differs in it.
    """

    name: str
    description: str
    accuracy: float | None
    p_value: float | None
    confounds: bool
    motion_adds: bool
    drift: bool = False
    posture: bool = False


def _smooth_ridge(values: np.ndarray, width: float) -> Ridges:
    """Return a ridge regression with a Gaussian kernel, `width` times the usual distance wide."""
    distances = pdist(values.reshape(len(values), -1), "sqeuclidean")
    kernel = np.exp(-squareform(distances) / (2 * width**2 * max(np.median(distances), 1e-12)))
    kernel -= kernel.mean(axis=0)
    kernel -= kernel.mean(axis=1, keepdims=True)
    variance, axes = np.linalg.eigh(kernel)
    return Ridges.of((axes * np.sqrt(variance.clip(0)))[None].astype(np.float32), 0.5)


def _clues(summaries: Sequence[Summary]) -> dict[str, tuple[np.ndarray, Any]]:
    """Return each clue's values, and the size of a difference that is too small to matter.

    Without that size a real tell, which nudges the median picture and the centre of the motion,
    would be taken for its own confound wherever the filming is very exact.
    """
    still, place, length, rate = (
        np.array([getattr(summary, field) for summary in summaries], float)
        for field in ("still", "place", "duration", "rate")
    )
    stirs = np.mean([summary.thumbnails.std(axis=0) > 2 for summary in summaries], axis=0) > 0.05
    around = ~binary_dilation(stirs, iterations=2)
    return {
        # With too little around the athlete, the scene can't be told from the posture.
        "scene": (still * around if around.mean() >= 1 / 3 else still, 3),
        "still": (still, 3),
        "place": (place, np.median(place[:, 2]) * np.array([0.03, 0.03, 0.1])),
        "length": (np.log(length), 0.02),
        "rate": (np.log(rate), 0.01),
    }


def _carried(
    values: np.ndarray, cells: np.ndarray, within: np.ndarray, between: np.ndarray
) -> float:
    """Return the share of the gap between the cells that their inner trend, carried on, makes."""
    means = np.array([values[cells == cell].mean(axis=0) for cell in range(cells.max() + 1)])
    noise = np.square(values - means[cells]).sum() * (len(means) - 1) / (len(cells) - len(means))
    gaps = means[cells] - values.mean(axis=0)
    slope = within @ values / (within @ within)
    return float(
        abs(between @ gaps @ slope) / max(np.square(gaps).sum() - noise, noise / 10, 1e-12)
    )


def drifts(
    order: np.ndarray,
    cells: np.ndarray,
    scores: np.ndarray,
    design: Design,
    n_shuffles: int,
    rng: np.random.RandomState,
) -> bool:
    """Tell whether the motion changes along `order` within the cells, each of a single class.

    Only a change that could make the difference between the classes counts. Such a drift moves
    the held-out class `scores` within each block as well.
    """
    time = rankdata(order) - (len(order) + 1) / 2
    between = (np.bincount(cells, time) / np.bincount(cells))[cells]
    within = (time - between).astype(np.float32)
    if not within.any():
        return False
    times = within[shuffle_within(cells, n_shuffles, rng)]
    whole = design.candidates[1]  # the athlete alone, under the middle penalty
    trend = np.square(times @ scores).sum(axis=1)
    factors = whole.ridge.log_bayes_factor(times.T[..., None], 1)[0]
    p_value = either(trend / max(trend.mean(), 1e-12), factors)
    carried = max(_carried(v, cells, within, between) for v in (scores, whole.features))
    return any(p_value <= max(level, 1 / len(times)) and carried >= share for level, share in DRIFT)


def check_confounds(
    summaries: Sequence[Summary],
    shuffles: np.ndarray,
    folds: Folds,
    motion: np.ndarray,
    order: np.ndarray | None,
    drift: bool,
    alpha: float,
    rng: np.random.RandomState,
) -> list[Confound]:
    """Try each clue alone, and set it beside `motion`, the held-out predictions from the motion.

    The first row of `shuffles` is the true labels. An unknown `order` is taken to be the order of
    the clips, but then only `drift` can show that it is real.
    """
    labels, n_classes = shuffles[0], shuffles.max() + 1
    targets = indicators(shuffles, n_classes).transpose(1, 0, 2)
    priors, chance = np.bincount(labels) / len(labels), 1 / n_classes
    lead = max(balanced_accuracy_score(labels, motion) - chance, 0.1)
    clues = _clues(summaries)
    clues["order"] = (np.arange(len(labels)) if order is None else rankdata(order), 0)
    results = {}
    for name, (values, slight) in clues.items():
        description = DESCRIPTIONS.get(name, name)
        if np.all(np.ptp(values, axis=0) <= slight):
            results[name] = Confound(name, description, None, None, False, True)
            continue
        ridge = _smooth_ridge(
            rng.normal(values, slight), {"scene": 1, "still": 1, "order": 0.2}.get(name, 0.6)
        )
        scores = ridge.held_out(targets[:, 0], [test for _, test in folds])
        guesses = most_probable(scores, priors)
        p_value = either(ridge.log_bayes_factor(targets, n_classes - 1)[0])
        # Motion that only echoes the clue would fail on the same clips.
        missed = guesses != labels
        luck = np.bincount(motion, minlength=n_classes)[labels[missed]].sum() / len(labels)
        rescued = np.count_nonzero(motion[missed] == labels[missed])
        adds = missed.any() and binom.sf(rescued - 1, missed.sum(), luck / missed.sum()) <= alpha
        confounds = bool(
            p_value <= max(alpha / N_CHECKS, 1 / len(shuffles))
            and balanced_accuracy_score(labels, guesses) - chance >= MATERIAL * lead
        )
        accuracy = float(1 - missed.mean())
        results[name] = Confound(name, description, accuracy, p_value, confounds, bool(adds))
    # If only the athlete's own posture gives the still picture away, it is no rival to the motion:
    # the paper's first example of a tell is a stance.
    if not (results.pop("scene").confounds or results["place"].confounds):
        results["still"] = replace(results["still"], motion_adds=True, posture=True)
    # Motion that is steady within each block and changes between them is more than drift.
    blocks = results["order"]
    blocks = replace(blocks, drift=drift, motion_adds=blocks.motion_adds or not drift)
    if order is None and not drift:
        blocks = replace(blocks, accuracy=None, p_value=None, confounds=False)
    return list((results | {"order": blocks}).values())


def recording_confound(labels: np.ndarray, recordings: np.ndarray, held_out: bool) -> Confound:
    """Judge each clip by its recording's commonest class.

    That is no threat if whole recordings were `held_out`, or if the recordings mix the classes.
    """
    counts = np.zeros((recordings.max() + 1, labels.max() + 1))
    np.add.at(counts, (recordings, labels), 1)
    guesses = counts.argmax(axis=1)[recordings]
    is_mixed = np.count_nonzero(counts, axis=1)[recordings] > 1
    confounds = bool(not held_out and is_mixed.mean() < 0.5)
    accuracy = float(np.mean(guesses == labels))
    return Confound(
        "recording", DESCRIPTIONS["recording"], accuracy, None, confounds, not confounds
    )
