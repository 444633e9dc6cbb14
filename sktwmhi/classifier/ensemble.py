"""The model inside `MotionClassifier`, on clips that are already read.

It has two judges: a ridge classifier on the whole motion, and the scan over places and moments.
Their evidence decides how much each is heard.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, softmax

from .._base.parallel import map_clips
from ..features.moments import Moments, moments_of
from ..features.motion import descriptor_of, learn_whitening, whiten
from ..motion.masks import Masker
from ..motion.summary import Summary, summary_of
from ..video import Clip
from .ridge import Ridges, compress, indicators
from .scan import TEMPERATURE, Sight, fit_scan, look, moment_scores, pooled_scores

PENALTIES = (0.1, 1, 10)
# A difference of the whole motion carries over to new days and people better than one of a few
# cells, so its evidence counts this many times.
HANDICAP = 2.5
SURE, PLENTY = 0.95, 60  # if it judges so many left-out clips this well, the scan is not needed
CROWDED = 0.1  # share of the motion outside the crop, from which the whole picture is tried too
FEWEST_TO_SCAN = 5  # clips in the average class

Model = dict[str, Any]


class Reading(NamedTuple):
    """All that the model takes from one clip."""

    descriptor: np.ndarray
    moments: Moments
    summary: Summary
    scene: Callable[[], np.ndarray]  #: the whole picture's descriptor, which few sets need


def read_clip_for_model(clip: Clip, mask: Masker | None) -> Reading:
    """Return one clip's reading."""
    scene = cache(partial(descriptor_of, clip, mask, cropped=False))
    return Reading(descriptor_of(clip, mask), moments_of(clip, mask), summary_of(clip, mask), scene)


def read_clips(clips: Sequence[Clip], mask: Masker | None, n_jobs: int | None) -> list[Reading]:
    """Return each clip's reading."""
    read = partial(read_clip_for_model, mask=mask)
    readings = map_clips(read, clips, n_jobs, "Reading clips")
    if _is_crowded(readings):
        map_clips(lambda reading: reading.scene(), readings, n_jobs, "Reading scenes")
    return readings


def _is_crowded(readings: Sequence[Reading]) -> bool:
    return bool(np.mean([reading.summary.elsewhere for reading in readings]) >= CROWDED)


def _descriptors(readings: Sequence[Reading], with_scene: bool) -> np.ndarray:
    if with_scene:
        return np.array([np.concatenate([r.descriptor, r.scene()]) for r in readings])
    return np.array([reading.descriptor for reading in readings])


class Candidate(NamedTuple):
    """One ridge classifier on the whole motion."""

    mix: tuple[float, ...]  #: how much of the athlete it sees, and how much of the scene
    features: np.ndarray
    to_dual: np.ndarray
    ridge: Ridges


class Training:
    """All that is learned from a set of clips before their labels are seen."""

    def __init__(self, readings: Sequence[Reading]) -> None:
        self.readings = readings
        # Where others move too, the crop may be on the wrong one, so the scene gets a hearing.
        mixes = ((1, 0), (0.5, 0.5), (0, 1)) if _is_crowded(readings) else ((1,),)
        descriptors = _descriptors(readings, with_scene=len(mixes) > 1)
        self.mean, self.whitening = learn_whitening(descriptors)
        self.rows = whiten(descriptors, self.mean, self.whitening)
        self.centre = self.rows.mean(axis=0)
        self.rows -= self.centre
        grams = [view @ view.T for view in np.hsplit(self.rows, len(mixes[0]))]
        self.candidates = []
        for mix in mixes:
            features, to_dual = compress(np.tensordot(mix, grams, 1))
            for penalty in PENALTIES:
                ridge = Ridges.of(features[None], penalty)
                self.candidates.append(Candidate(mix, features, to_dual, ridge))
        self._sights: list[Sight] = []

    @property
    def sights(self) -> list[Sight]:
        """The clips' moments, lined up."""
        self._sights = self._sights or list(look([reading.moments for reading in self.readings]))
        return self._sights


def fit_model(
    training: Training, labels: np.ndarray, n_classes: int, always_scan: bool = False
) -> Model:
    """Fit both judges to labels from 0 to `n_classes` - 1, and return arrays that describe them."""
    targets, candidates = indicators(labels, n_classes), training.candidates
    # A fold may lack a rare class, whose prior must still have a logarithm.
    priors = np.maximum(np.bincount(labels, minlength=n_classes), 1e-3) / len(labels)
    evidence = np.ravel([c.ridge.evidence(targets[:, None], n_classes - 1) for c in candidates])
    votes = softmax(evidence / (TEMPERATURE * (n_classes - 1)))
    each = [np.multiply.outer(c.mix, c.to_dual @ c.ridge.weights(targets)[0]) for c in candidates]
    duals = np.tensordot(votes, each, 1).astype(np.float32)
    views = np.hsplit(training.rows, len(duals))
    weights = np.concatenate([view.T @ dual for view, dual in zip(views, duals, strict=True)])
    model: Model = {
        "priors": priors,
        "mean": training.mean,
        "whitening": training.whitening,
        "weights": weights,
        "bias": -training.centre @ weights,
        "scan": None,
        "scan_share": 0.0,
    }
    left_out = candidates[evidence.argmax()].ridge.left_out(targets)[0] + priors
    is_sure = len(labels) >= PLENTY and np.mean(left_out.argmax(axis=1) == labels) >= SURE
    needs_scan = not is_sure and len(labels) >= FEWEST_TO_SCAN * n_classes
    if needs_scan or always_scan:
        model["scan"] = fit_scan(training.sights, targets)
    if needs_scan:
        lead = model["scan"]["evidence"] - max(evidence.max(), HANDICAP * evidence.max())
        model["scan_share"] = float(expit(lead / (TEMPERATURE * (n_classes - 1))))
    return model


def model_scores(model: Model, readings: Sequence[Reading]) -> tuple[np.ndarray, np.ndarray | None]:
    """Return the centred class scores (n, C), and those of each moment (21, n, C) if it scanned."""
    descriptors = _descriptors(readings, len(model["mean"]) > len(readings[0].descriptor))
    rows = whiten(descriptors, model["mean"], model["whitening"])
    scores = np.array([row @ model["weights"] for row in rows], float) + model["bias"]
    if model["scan"] is None:
        return scores, None
    by_moment = moment_scores(model["scan"], [reading.moments for reading in readings])
    share = model["scan_share"]
    return (1 - share) * scores + share * pooled_scores(model["scan"], by_moment), by_moment
