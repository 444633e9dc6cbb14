"""Noticing a motion that is unlike any class, which probabilities that add up to 1 can't show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.metrics import euclidean_distances
from sklearn.preprocessing import normalize

from ..features.body import BODY_SIZES
from .inputs import BodyFeatures, ClipFeatures, PixelFeatures

USUAL = 0.95  # the share of held-out clips that lie within the limit
# One athlete's clips don't show how far off another's may be, so a limit is never under these.
# Between two vectors of length 1, they are about how far a new person is from an action's mean.
LEAST_LIMIT = {PixelFeatures: 0.45, BodyFeatures: 0.4}


def _vector(features: PixelFeatures | BodyFeatures) -> np.ndarray:
    """Return the whole motion's descriptor at length 1, so that distances compare across sets."""
    if isinstance(features, PixelFeatures):
        return normalize(features.descriptor.reshape(1, -1).astype(np.float32))[0]
    blocks = np.hsplit(features.descriptors, np.cumsum(BODY_SIZES)[:-1])
    return normalize(np.hstack(list(map(normalize, blocks))).reshape(1, -1))[0]


def _nearest(squares: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return the least of squared distances (..., C) from the means of so many clips, as a root."""
    return np.sqrt(np.min(np.maximum(squares, 0) / (1 + 1 / sizes), axis=-1))  # a mean errs too


@dataclass(frozen=True, eq=False)
class Centres:
    """Each class's mean motion, in the pixels or the body, and how far off a member can be."""

    means: np.ndarray  #: float16 (C, d)
    sizes: np.ndarray  #: (C,)
    limit: float

    @classmethod
    def fit(
        cls,
        features: Sequence[PixelFeatures | BodyFeatures],
        labels: np.ndarray,
        groups: np.ndarray,
    ) -> Self:
        """Learn the limit from each clip's distance to the means of the other groups' clips."""
        vectors = np.array(list(map(_vector, features)))
        members, gram = np.unique(labels)[:, None] == labels, vectors @ vectors.T
        is_shared = np.array([np.ptp(groups[member]) > 0 for member in members]) @ members
        # Of a class that one group alone has, single clips are held out.
        units = np.where(is_shared, groups, -1 - np.arange(len(labels)))
        products = members @ gram  # of each class's sum with each clip
        distances: list[float] = []
        for unit in np.unique(units):
            held = np.flatnonzero(units == unit)
            left = members & (units != unit)
            if not left[members[:, held].argmax(axis=0)].any():
                continue  # it is its class's only clip
            sizes = left.sum(axis=1)[has_clips := left.any(axis=1)]
            dots = (products - members[:, held] @ gram[held])[has_clips] / sizes[:, None]
            lengths = np.sum(dots * left[has_clips], axis=1) / sizes
            distances.extend(_nearest(1 - 2 * dots[:, held].T + lengths, sizes))
        usual = float(np.quantile(distances, USUAL, method="higher")) if distances else 0
        means = np.array([vectors[member].mean(axis=0) for member in members], np.float16)
        return cls(means, members.sum(axis=1), max(usual, LEAST_LIMIT[type(features[0])]))

    def ratio(self, features: PixelFeatures | BodyFeatures) -> float:
        """Return one clip's distance from the nearest class, as a multiple of the limit."""
        means = self.means.astype(np.float32)
        squares = euclidean_distances(_vector(features)[None], means, squared=True)[0]
        return float(_nearest(squares, self.sizes)) / self.limit


@dataclass(frozen=True, eq=False)
class Novelty:
    """The `Centres` of each member of an ensemble. A model without either flags nothing."""

    pixels: Centres | None = None
    body: Centres | None = None

    def is_unlike(self, features: ClipFeatures, body_share: float) -> bool:
        """Tell whether a clip is past the limit, with the members mixed as their scores are."""
        body = self.body.ratio(features.body) if self.body and features.body else 0
        if not (self.pixels and features.pixels):
            return body > 1
        return body_share * body + (1 - body_share) * self.pixels.ratio(features.pixels) > 1
