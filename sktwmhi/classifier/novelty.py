"""Noticing a motion that is unlike any class, which probabilities that add up to 1 can't show."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.metrics import euclidean_distances
from sklearn.preprocessing import normalize

from .ensemble import Designs, Ensemble
from .inputs import ClipFeatures

USUAL = 0.95  # the share of held-out clips that lie within the limit
# One athlete's clips don't show how far off another's may be, so a limit is never under these.
# Between two vectors of length 1, they are about how far a new person is from an action's mean.
LEAST_FOR_PIXELS, LEAST_FOR_A_BODY = 0.45, 0.28
ANOTHER_DAY = 1.35  # how much further off a body lies under another camera than under the same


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
        vectors: np.ndarray,
        labels: np.ndarray,
        groups: np.ndarray,
        least: float,
        room: float = 1,
    ) -> Self:
        """Learn the limit from each clip's distance to the means of the other groups' clips."""
        vectors = normalize(vectors)  # so that distances compare across sets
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
        return cls(means, members.sum(axis=1), max(room * usual, least))

    def ratio(self, vectors: np.ndarray) -> float:
        """Return a vector's (1, d) distance from the nearest class, as a multiple of the limit."""
        means = self.means.astype(np.float32)
        squares = euclidean_distances(normalize(vectors), means, squared=True)[0]
        return float(_nearest(squares, self.sizes)) / self.limit


@dataclass(frozen=True, eq=False)
class Novelty:
    """The `Centres` of the members of an ensemble. A model without either flags nothing."""

    pixels: Centres | None = None
    body: Centres | None = None

    @classmethod
    def fit(
        cls,
        ensemble: Ensemble,
        designs: Designs,
        labels: np.ndarray,
        groups: np.ndarray,
        is_one_day: bool,
    ) -> Self:
        """Learn from the body alone if there is one, since the pixels change with the camera.

        Clips of `is_one_day` can't show how another day's differ, so a body gets room for that.
        """
        member, features = ensemble.body or ensemble.pixels, designs.main.features
        assert member is not None
        least = LEAST_FOR_A_BODY if ensemble.body else LEAST_FOR_PIXELS
        room = ANOTHER_DAY if ensemble.body and is_one_day else 1
        centres = Centres.fit(member.vectors(features), labels, groups, least, room)
        return cls(body=centres) if ensemble.body else cls(pixels=centres)

    def is_unlike(self, features: ClipFeatures, ensemble: Ensemble) -> bool:
        """Tell whether a clip is past the limit. Two members are mixed as their scores are."""
        body, share = 0.0, ensemble.body_share
        if self.body and ensemble.body:
            body = self.body.ratio(ensemble.body.vectors([features.body]))
        if not (self.pixels and ensemble.pixels and features.pixels):
            return body > 1
        pixels = self.pixels.ratio(ensemble.pixels.vectors([features.pixels]))
        return share * body + (1 - share) * pixels > 1
