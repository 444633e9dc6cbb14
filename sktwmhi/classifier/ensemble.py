"""The ensemble inside `MotionClassifier`, on clips that are already read.

Its members are ridge classifiers on the whole motion, and the scan over places and moments. Each
is weighted by its marginal likelihood.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, softmax

from .._base.parallel import map_clips
from ..features.moments import Moments, moments_of
from ..features.motion import descriptor_of, learn_whitening, whiten
from ..motion.masks import Masker
from ..motion.summary import Summary, summary_of
from ..video import Clip
from .ridge import Ridges, compress, indicators
from .scan import TEMPERATURE, Scan, Stack, stack_moments

PENALTIES = (0.1, 1, 10)
# A difference of the whole motion carries over to new days and people better than one of a few
# cells, so its log Bayes factor counts this many times.
HANDICAP = 2.5
SURE, PLENTY = 0.95, 60  # if it predicts so many left-out clips this well, the scan is not needed
CROWDED = 0.1  # share of the motion outside the crop, from which the whole picture is tried too
FEWEST_TO_SCAN = 5  # clips in the average class


class ClipFeatures(NamedTuple):
    """All that the ensemble takes from one clip."""

    descriptor: np.ndarray
    moments: Moments
    summary: Summary
    scene: Callable[[], np.ndarray]  #: the whole picture's descriptor, which few sets need


def features_of(clip: Clip, mask: Masker | None) -> ClipFeatures:
    """Return one clip's features."""
    scene = cache(partial(descriptor_of, clip, mask, cropped=False))
    return ClipFeatures(
        descriptor_of(clip, mask), moments_of(clip, mask), summary_of(clip, mask), scene
    )


def read_features(
    clips: Sequence[Clip], mask: Masker | None, n_jobs: int | None
) -> list[ClipFeatures]:
    """Return each clip's features."""
    read = partial(features_of, mask=mask)
    features = map_clips(read, clips, n_jobs, "Reading clips")
    if _is_crowded(features):
        map_clips(lambda one: one.scene(), features, n_jobs, "Reading scenes")
    return features


def _is_crowded(features: Sequence[ClipFeatures]) -> bool:
    return bool(np.mean([one.summary.elsewhere for one in features]) >= CROWDED)


def _descriptors(features: Sequence[ClipFeatures], with_scene: bool) -> np.ndarray:
    if with_scene:
        return np.array([np.concatenate([r.descriptor, r.scene()]) for r in features])
    return np.array([one.descriptor for one in features])


class Candidate(NamedTuple):
    """One ridge classifier on the whole motion."""

    mix: tuple[float, ...]  #: how much of the athlete it sees, and how much of the scene
    features: np.ndarray
    to_dual: np.ndarray
    ridge: Ridges


class Design:
    """All that is learned from a set of clips before their labels are seen."""

    def __init__(self, features: Sequence[ClipFeatures]) -> None:
        self.features = features
        # Where others move too, the crop may be on the wrong one, so the scene is tried too.
        mixes = ((1, 0), (0.5, 0.5), (0, 1)) if _is_crowded(features) else ((1,),)
        descriptors = _descriptors(features, with_scene=len(mixes) > 1)
        self.mean, self.whitening = learn_whitening(descriptors)
        self.rows = whiten(descriptors, self.mean, self.whitening)
        self.centre = self.rows.mean(axis=0)
        self.rows -= self.centre
        grams = [view @ view.T for view in np.hsplit(self.rows, len(mixes[0]))]
        self.candidates = []
        for mix in mixes:
            compressed, to_dual = compress(np.tensordot(mix, grams, 1))
            for penalty in PENALTIES:
                ridge = Ridges.of(compressed[None], penalty)
                self.candidates.append(Candidate(mix, compressed, to_dual, ridge))
        self._stacks: list[Stack] = []

    @property
    def stacks(self) -> list[Stack]:
        """The clips' moments, registered."""
        self._stacks = self._stacks or list(stack_moments([one.moments for one in self.features]))
        return self._stacks


@dataclass(frozen=True, eq=False)
class Ensemble:
    """The fitted members of a :class:`MotionClassifier`.

    Attributes
    ----------
    priors : ndarray of shape (n_classes,)
    mean, whitening : ndarray
        As in :class:`MotionFeatures`.
    weights, bias : ndarray of shape (d, n_classes) and (n_classes,)
        The ridge classifier on the whole motion.
    scan : Scan or None
    scan_share : float
        The scan's share of the scores.
    """

    priors: np.ndarray
    mean: np.ndarray
    whitening: np.ndarray
    weights: np.ndarray
    bias: np.ndarray
    scan: Scan | None
    scan_share: float

    @classmethod
    def fit(
        cls, design: Design, labels: np.ndarray, n_classes: int, always_scan: bool = False
    ) -> Self:
        """Fit the members to labels from 0 to `n_classes` - 1."""
        targets, candidates = indicators(labels, n_classes), design.candidates
        freedom = n_classes - 1
        # A fold may lack a rare class, whose prior must still have a logarithm.
        priors = np.maximum(np.bincount(labels, minlength=n_classes), 1e-3) / len(labels)
        factors = np.ravel([r.log_bayes_factor(targets[:, None], freedom) for *_, r in candidates])
        each = [np.multiply.outer(m, to @ r.weights(targets)[0]) for m, _, to, r in candidates]
        duals = np.tensordot(softmax(factors / (TEMPERATURE * freedom)), each, 1).astype(np.float32)
        views = np.hsplit(design.rows, len(duals))
        weights = np.concatenate([view.T @ dual for view, dual in zip(views, duals, strict=True)])

        left_out = candidates[factors.argmax()].ridge.left_out(targets)[0] + priors
        is_sure = len(labels) >= PLENTY and np.mean(left_out.argmax(axis=1) == labels) >= SURE
        needs_scan = not is_sure and len(labels) >= FEWEST_TO_SCAN * n_classes
        scan, share = Scan.fit(design.stacks, targets) if needs_scan or always_scan else None, 0.0
        if scan and needs_scan:
            lead = scan.log_bayes_factor - max(factors.max(), HANDICAP * factors.max())
            share = float(expit(lead / (TEMPERATURE * freedom)))
        bias = -design.centre @ weights
        return cls(priors, design.mean, design.whitening, weights, bias, scan, share)

    def scores(self, features: Sequence[ClipFeatures]) -> tuple[np.ndarray, np.ndarray | None]:
        """Return the centred class scores (n, C), and each moment's (21, n, C) if it scanned."""
        descriptors = _descriptors(features, len(self.mean) > len(features[0].descriptor))
        rows = whiten(descriptors, self.mean, self.whitening)
        scores = np.array([row @ self.weights for row in rows], float) + self.bias
        if self.scan is None:
            return scores, None
        moments = self.scan.scores([one.moments for one in features])
        return (1 - self.scan_share) * scores + self.scan_share * self.scan.pool(moments), moments
