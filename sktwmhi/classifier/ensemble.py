"""The ensemble inside the estimators: a member for the pixels, and one for the body."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import logsumexp

from ..features.moments import STEPS
from .body import BodyDesign, BodyMember
from .inputs import BodyFeatures, ClipFeatures
from .outcome import Outcome
from .pixels import Design, Member
from .ridge import Weights
from .scan import FEWEST_TO_SCAN, Cells, share_of
from .version_2 import DescribedBody

# The body carries over to a new scene and the pixels don't, so it starts ahead by this log factor.
LEAD = 3


class Designs(NamedTuple):
    """The design of the pixels and of the body, where they are used."""

    pixels: Design | None
    body: BodyDesign | None

    @classmethod
    def of(cls, features: Sequence[ClipFeatures], sample_weight: Weights = None) -> Self:
        """Return the designs. Pixels are left out if the camera moves in most clips."""
        pixels, bodies = [one.pixels for one in features], [one.body for one in features]
        has_pixels = 2 * sum(one is not None for one in pixels) > len(features)
        return cls(
            Design(pixels, sample_weight) if has_pixels else None,
            BodyDesign(bodies, sample_weight) if bodies[0] else None,
        )

    @property
    def main(self) -> Design | BodyDesign:
        """The one that holds every clip."""
        design = self.body or self.pixels
        assert design is not None
        return design


@dataclass(frozen=True, eq=False)
class Ensemble:
    """The fitted members of a :class:`MotionClassifier` or :class:`MotionRegressor`.

    Attributes
    ----------
    outcome : object
        The classes' ``priors``, or the measurement's ``mean`` and ``scale``.
    pixels, body : object or None
        The two members.
    body_share : float
        The body's share of the scores. It is all of them for a clip whose camera moves.
    """

    outcome: Any
    pixels: Member | None
    body: BodyMember | Member | None
    body_share: float

    @classmethod
    def fit(
        cls, designs: Designs, values: np.ndarray, outcome: Outcome, always_scan: bool = False
    ) -> tuple[Self, Callable[[Sequence[ClipFeatures]], np.ndarray]]:
        """Fit to values of the kind of `outcome`, and mix the members by their evidence.

        Also return the function that scores clips up to each moment, (21, n, C), which needs
        `always_scan`. What it takes is too large to be kept.
        """
        outcome = outcome.fitted_to(values, designs.main.sample_weight)
        spans, freedom = [slice(moment + 1) for moment in range(len(STEPS))], outcome.freedom
        if (bodies := designs.body) is None:
            assert designs.pixels is not None
            alone = cls(
                outcome, Member.fit(designs.pixels, values, outcome, always_scan), None, 0.0
            )
            return alone, lambda features: alone.scores(features, spans)[1:]

        body, cells, evidence = BodyMember.fit(bodies, values, outcome, always_scan)
        pixels, rival = None, np.full(len(STEPS), -np.inf)
        if (design := designs.pixels) and len(design.clips) >= FEWEST_TO_SCAN * (freedom + 1):
            targets = outcome.targets(values[design.clips])
            scanned = Cells.fit(design.stacks, targets, freedom, design.sample_weight)
            pixels, rival = Member.of_scan(design, scanned), scanned.log_bayes_factor - LEAD
        ensemble = cls(outcome, pixels, body, float(share_of(evidence, rival[-1], freedom)))

        def until(features: Sequence[ClipFeatures]) -> np.ndarray:
            assert cells is not None
            fitted = bodies, cells, outcome.targets(values), freedom
            scores, so_far = body.scores_until([one.body for one in features], *fitted)
            return ensemble._with_pixels(scores, features, spans, share_of(so_far, rival, freedom))

        return ensemble, until

    @property
    def uses_recordings(self) -> bool:
        """Whether it has learned how a clip differs from its recording's usual pose."""
        return isinstance(self.body, BodyMember) and len(self.body.kernels) > 1

    @property
    def body_kind(self) -> Any:
        """The kind of features that the body's member takes."""
        return DescribedBody if isinstance(self.body, Member) else BodyFeatures

    def _share_within(self, span: slice) -> float:
        """Return the body's share by the evidence of a span's own moments.

        `body_share` is learned from the whole window, so later frames would reach the span by it.
        """
        if not (self.body and self.pixels):
            return self.body_share
        body, pixels = (logsumexp(one.scan.log_weights[span]) for one in (self.body, self.pixels))
        return float(share_of(body + LEAD, pixels, 1))

    def _with_pixels(
        self,
        scores: np.ndarray,
        features: Sequence[ClipFeatures],
        spans: Sequence[slice],
        shares: Any,
    ) -> np.ndarray:
        """Mix the pixels' last `scores` into as many of the body's, where a clip has any."""
        if self.pixels and (steady := [i for i, one in enumerate(features) if one.pixels]):
            pixels = self.pixels.scores([features[i].pixels for i in steady], spans)[-len(scores) :]
            shares = np.reshape(shares, (-1, 1, 1))
            scores[:, steady] = shares * scores[:, steady] + (1 - shares) * pixels
        return scores

    def scores(
        self,
        features: Sequence[ClipFeatures],
        spans: Sequence[slice] = (),
        causal: Sequence[slice] = (),
    ) -> np.ndarray:
        """Return the mix of the members' `scores`, shape (1 + len(spans) + len(causal), n, C).

        The `causal` spans are mixed by their own evidence, and the rest by `body_share`.
        """
        scores = np.zeros((1 + len(spans) + len(causal), len(features), self.outcome.width))
        if self.body:
            scores += self.body.scores([one.body for one in features], [*spans, *causal])
        shares = [self.body_share] * (1 + len(spans)) + list(map(self._share_within, causal))
        return self._with_pixels(scores, features, [*spans, *causal], shares)
