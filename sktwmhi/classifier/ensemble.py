"""The ensemble inside `MotionClassifier`: a member for the pixels, and one for the body."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import softmax

from .calibration import calibrate, log_probabilities
from .inputs import ClipFeatures
from .member import Design, Member
from .ridge import Ridges, indicators

SHARES = np.linspace(0, 1, 5)  # of the body, among which the held-out groups choose
# The body carries over to a new scene and the pixels don't, so it is preferred when in doubt.
SHARE_PRIOR = 2 * SHARES


class Designs(NamedTuple):
    """The `Design` of the pixels and of the body, where they are used."""

    pixels: Design | None
    body: Design | None

    @classmethod
    def of(cls, features: Sequence[ClipFeatures]) -> Self:
        """Return the designs. Pixels are left out if the camera moves in most clips."""
        pixels, bodies = [one.pixels for one in features], [one.body for one in features]
        has_pixels = 2 * sum(one is not None for one in pixels) > len(features)
        return cls(Design(pixels) if has_pixels else None, Design(bodies) if bodies[0] else None)

    @property
    def main(self) -> Design:
        """The one that holds every clip."""
        design = self.body or self.pixels
        assert design is not None
        return design


def _held_out(
    ridges: list[tuple[float, Ridges]], labels: np.ndarray, n_classes: int, groups: np.ndarray
) -> np.ndarray:
    """Return a member's scores (n, C) for each group, by its best ridges fitted to the others."""
    tests = [np.flatnonzero(groups == group) for group in np.unique(groups)]
    targets = indicators(labels, n_classes)
    return np.sum([share * ridge.held_out(targets, tests) for share, ridge in ridges], axis=0)


def _body_share(
    pixels: np.ndarray, body: np.ndarray, labels: np.ndarray, priors: np.ndarray
) -> float:
    """Return the posterior mean of the body's share, given both members' held-out scores."""
    log_likelihoods = []
    for share in SHARES:
        scores = share * body + (1 - share) * pixels
        logs = log_probabilities(scores, priors, calibrate(scores, labels, priors))
        log_likelihoods.append(logs[np.arange(len(labels)), labels].sum())
    return float(softmax(np.array(log_likelihoods) + SHARE_PRIOR) @ SHARES)


@dataclass(frozen=True, eq=False)
class Ensemble:
    """The fitted members of a :class:`MotionClassifier`.

    Attributes
    ----------
    priors : ndarray of shape (n_classes,)
    pixels, body : Member or None
    body_share : float
        The body's share of the scores. It is all of them for a clip whose camera moves.
    """

    priors: np.ndarray
    pixels: Member | None
    body: Member | None
    body_share: float

    @classmethod
    def fit(
        cls,
        designs: Designs,
        labels: np.ndarray,
        n_classes: int,
        groups: np.ndarray,
        always_scan: bool = False,
    ) -> Self:
        """Fit to labels from 0 to `n_classes` - 1, and mix the members on held-out `groups`."""
        # A fold may lack a rare class, whose prior must still have a logarithm.
        priors = np.maximum(np.bincount(labels, minlength=n_classes), 1e-3) / len(labels)
        (pixels, pixel_ridges), (body, body_ridges) = (
            Member.fit(design, labels[design.clips], n_classes, always_scan)
            if design
            else (None, [])
            for design in designs
        )
        share = float(body is not None)
        if body and designs.pixels and np.ptp(groups[steady := designs.pixels.clips]):
            share = _body_share(
                _held_out(pixel_ridges, labels[steady], n_classes, groups[steady]),
                _held_out(body_ridges, labels, n_classes, groups)[steady],
                labels[steady],
                priors,
            )
        return cls(priors, pixels, body, share)

    def scores(self, features: Sequence[ClipFeatures], spans: Sequence[slice] = ()) -> np.ndarray:
        """Return the mix of the members' `scores`, shape (1 + len(spans), n, C)."""
        scores = np.zeros((1 + len(spans), len(features), len(self.priors)))
        if self.body:
            scores += self.body.scores([one.body for one in features], spans)
        if self.pixels and (steady := [i for i, one in enumerate(features) if one.pixels]):
            pixels = self.pixels.scores([features[i].pixels for i in steady], spans)
            scores[:, steady] = self.body_share * scores[:, steady] + (1 - self.body_share) * pixels
        return scores
