"""The member of the ensemble that sees the moving pixels.

It joins ridge classifiers on the whole motion with a scan over places and moments, and weights them
by their marginal likelihoods.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import linalg

from ..features.motion import CLOCKS, learn_whitening, whiten
from .inputs import PixelFeatures, is_crowded
from .outcome import Outcome
from .ridge import LinearRidges, Weights, mean_of, take
from .scan import FEWEST_TO_SCAN, Cells, PartScan, Scan, Stack, over_spans, scan_share_of

SURE = 0.95  # if it predicts so many left-out clips this well, the scan is not needed
CLIPS_TO_A_PATTERN = 10  # each pattern of lacking moments costs what one clip teaches


def _descriptors(features: Sequence[PixelFeatures], with_scene: bool) -> np.ndarray:
    if with_scene:
        return np.array([np.concatenate([one.descriptor, one.scene()]) for one in features])
    return np.array([one.descriptor for one in features])


@dataclass(frozen=True, eq=False)
class Whitening:
    """From descriptors to rows: of the crop and, where others move too, of the whole picture."""

    mean: np.ndarray
    whitening: np.ndarray

    @classmethod
    def fit(cls, features: Sequence[PixelFeatures]) -> Self:
        """Learn as :class:`MotionFeatures` does."""
        return cls(*learn_whitening(_descriptors(features, is_crowded(features))))

    @property
    def mixes(self) -> tuple[tuple[float, ...], ...]:
        """The views' weights in each classifier: the crop; and both; and the whole picture."""
        return ((1, 0), (0.5, 0.5), (0, 1)) if len(self.mean) > len(CLOCKS) else ((1,),)

    def rows(self, features: Sequence[PixelFeatures]) -> np.ndarray:
        """Return the rows, shape (n, d)."""
        return whiten(_descriptors(features, len(self.mixes) > 1), self.mean, self.whitening)

    def vectors(self, features: Sequence[PixelFeatures]) -> np.ndarray:
        """Return the crop's descriptors, shape (n, d)."""
        return np.array([one.descriptor.ravel() for one in features], np.float32)


def _blind_to_shortness(views: Sequence[np.ndarray], filmed: np.ndarray) -> None:
    """Take out of centred views (n, d) the directions in which they follow `filmed` (n, 21).

    A descriptor of the whole motion shows how much of it a clip lacks. Weights that are fitted to
    the rest lie across those directions, so they ignore them in a new clip as well.
    """
    patterns = linalg.orth(filmed - filmed.mean(axis=0))[:, : len(filmed) // CLIPS_TO_A_PATTERN]
    for view in views if patterns.size else ():
        directions = linalg.orth(view.T @ patterns.astype(np.float32), 1e-4)
        view -= view @ directions @ directions.T


class Design:
    """All that is learned from the pixels of clips before their labels are seen.

    Of `features`, those that are None are left out, and `clips` holds the indices of the others.
    """

    is_body = False

    def __init__(self, features: Sequence[Any], sample_weight: Weights = None) -> None:
        self.clips = np.flatnonzero([one is not None for one in features])
        self.features = [one for one in features if one is not None]
        self.sample_weight = take(sample_weight, self.clips)
        self.whole: LinearRidges | None = None
        self._stacks: list[Stack] = []
        if self.features[0].descriptor.size:  # beside a body there is none
            self._describe()

    def _describe(self) -> None:
        self.scaling = Whitening.fit(self.features)
        self.rows = self.scaling.rows(self.features)
        self.centre = mean_of(self.rows, self.sample_weight)
        self.rows -= self.centre
        views = np.hsplit(self.rows, len(self.scaling.mixes[0]))
        _blind_to_shortness(views, np.array([one.filmed for one in self.features]))
        self.whole = LinearRidges(views, self.scaling.mixes, self.sample_weight)

    @property  # a cached_property would let only one thread at a time make any design's
    def stacks(self) -> list[Stack]:
        """The clips at each moment, divided into cells."""
        self._stacks = self._stacks or list(Scan.stack(self.features))
        return self._stacks


@dataclass(frozen=True, eq=False)
class Member:
    """The fitted model of the pixels in an :class:`Ensemble`, or a linear one of the body.

    Attributes
    ----------
    scaling : object or None
        What was learned of the descriptors without labels. None if the member only scans.
    weights, bias : ndarray of shape (d, C) and (C,)
        The ridge regression on the whole motion.
    scan : object or None
        A linear filter for each moment, if they were fitted.
    scan_share : float
        The scan's share of the scores.
    """

    scaling: Any
    weights: np.ndarray
    bias: np.ndarray
    scan: Any
    scan_share: float

    @classmethod
    def of_scan(cls, design: Design, cells: Cells) -> Self:
        """Return a member that only scans."""
        return cls(None, np.zeros(0), np.zeros(0), Scan.of(design.stacks, cells), 1.0)

    @classmethod
    def fit(cls, design: Design, values: np.ndarray, outcome: Outcome, always_scan: bool) -> Self:
        """Fit to the design's values."""
        targets, freedom = outcome.targets(values), outcome.freedom
        assert design.whole is not None
        weights, factors = design.whole.fit(targets, freedom)
        if needs_scan := len(values) >= FEWEST_TO_SCAN * (freedom + 1):
            best, each_alone = design.whole.ridges[factors.argmax()], np.c_[range(len(values))]
            needs_scan = outcome.skill(best.held_out(targets, each_alone), values) < SURE
        scan, share = None, 0.0
        if needs_scan or always_scan:
            cells = Cells.fit(design.stacks, targets, freedom, design.sample_weight)
            scan = Scan.of(design.stacks, cells)
        if needs_scan:
            share = float(scan_share_of(cells.log_bayes_factor[-1], factors.max(), freedom))
        return cls(design.scaling, weights, -design.centre @ weights, scan, share)

    def scores(self, features: Sequence[Any], spans: Sequence[slice] = ()) -> np.ndarray:
        """Return centred class scores (1 + len(spans), n, C): in all, then by spans of moments."""
        whole = np.zeros(())
        if self.scaling is not None:
            rows = self.scaling.rows(features)
            whole = np.array([row @ self.weights for row in rows], float) + self.bias
        if self.scan is None:
            return whole[None]
        is_body = isinstance(self.scan, PartScan)  # of version 2
        moments = self.scan.scores(np.array([f.values for f in features]) if is_body else features)
        moments *= np.transpose([one.filmed for one in features])[..., None]
        scores = over_spans(moments, self.scan.log_weights, [slice(None), *spans])
        scores[0] = (1 - self.scan_share) * whole + self.scan_share * scores[0]
        return scores

    def vectors(self, features: Sequence[Any]) -> np.ndarray:
        """Return the whole motion of each clip, (n, d), for `Novelty`."""
        return self.scaling.vectors(features)
