"""Could it be something else? Whether anything but the motion gives the class away."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import binom, norm
from sklearn.metrics.cluster import contingency_matrix

from ..validation.labels import has_one_class
from .clues import Clue, Trials

DESCRIPTIONS = {
    "still": "the still picture",
    "place": "where the athlete stands",
    "clothes": "the athlete's clothes",
    "grain": "the video's compression or noise",
    "length": "the clip's length",
    "rate": "the frame rate",
    "order": "the order of filming",
    "recording": "the recording that a clip comes from",
    "timing": "the timing of the event",
    "person": "the athlete's build and style",
}


@dataclass(frozen=True)
class Confound:
    """One thing other than the motion, tried as the only clue to the class.

    Attributes
    ----------
    name : str
        "still", "place", "clothes", "grain", "length", "rate" or "order"; "recording" where
        recordings are given; and "timing" or "person" where either explains the motion.
    description : str
        The name in plain words.
    accuracy : float or None
        On held-out clips, from this clue alone. None for a clue that is the same in all
        clips, and for an unknown order of filming.
    p_value : float or None
        By the same shuffles as the motion's.
    confounds : bool
        Whether it predicts the class well enough to pass for the tell.
    motion_adds : bool
        Whether the motion says something that this clue can't explain.
    drift : bool
        For the order: whether the motion changes steadily within the classes, too.
    posture : bool
        For the still picture: whether the athlete's own posture is all that differs in it.
    auc : float or None
        As `accuracy`, and what the clue is judged by. None too for the recording.
    """

    name: str
    description: str
    accuracy: float | None
    p_value: float | None
    confounds: bool
    motion_adds: bool
    drift: bool = False
    posture: bool = False
    auc: float | None = None


def cleared(name: str) -> Confound:
    """Return a clue that can't be tried, and so is blamed for nothing."""
    return Confound(name, DESCRIPTIONS.get(name, name), None, None, False, True)


def _rescues(motion: np.ndarray, guesses: np.ndarray, labels: np.ndarray, alpha: float) -> bool:
    """Tell whether the motion beats chance where a clue is wrong, as an echo of it would not."""
    missed = guesses != labels
    if not missed.any():
        return False
    luck = np.mean(motion[:, None] == labels[missed])
    rescued = np.count_nonzero(motion[missed] == labels[missed])
    return bool(binom.sf(rescued - 1, missed.sum(), luck) <= alpha)


def _lead(auc: float) -> float:
    """Return the accuracy's lead over guessing that an AUC means, for two even classes."""
    return float(norm.cdf(norm.ppf(auc) / 2**0.5)) - 0.5


def judge(name: str, clue: Clue, trials: Trials, motion: np.ndarray) -> Confound:
    """Try a clue alone, and set it beside `motion`, the held-out judgements from the motion."""
    if (tried := trials.run(clue)) is None:
        return cleared(name)
    scorer = trials.scorer
    score, lead = scorer.score(tried.judged), _lead(scorer.auc(motion))
    confounds = tried.stands_out and _lead(score.auc) >= clue.material * max(lead, 0.1)
    guesses = scorer.predictions(motion), scorer.predictions(tried.judged)
    adds = not confounds or (
        clue.exact and not scorer.measured and _rescues(*guesses, scorer.values, trials.alpha)
    )
    return replace(
        cleared(name),
        accuracy=score.accuracy,
        auc=score.auc,
        p_value=tried.p_value,
        confounds=bool(confounds),
        motion_adds=bool(adds),
    )


def of_the_picture(found: dict[str, Confound]) -> list[Confound]:
    """Return the judged `clues_of` the clips, and say whether the first frame shows a posture."""
    if "scene" not in (found := dict(found)):
        return list(found.values())
    scene, still = found.pop("scene"), found["still"]
    # If only the athlete's own posture gives the first frame away, it is no rival to the motion:
    # the paper's first example of a tell is a stance.
    if not any(c.confounds for c in (scene, found["place"], found.get("clothes", scene))):
        found["still"] = replace(still, motion_adds=True, posture=True)
    return list(found.values())


def recording_confound(labels: np.ndarray, recordings: np.ndarray, held_out: bool) -> Confound:
    """Judge each clip by its recording's commonest class.

    That is no threat if whole recordings were `held_out`, or if the recordings mix the classes.
    """
    confounds = bool(not held_out and has_one_class(recordings, labels).mean() > 0.5)
    accuracy = float(contingency_matrix(recordings, labels).max(axis=1).sum() / len(labels))
    return replace(
        cleared("recording"), accuracy=accuracy, confounds=confounds, motion_adds=not confounds
    )
