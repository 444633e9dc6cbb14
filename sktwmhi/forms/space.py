"""The space in which forms are compared, and the classifier that assigns a new one."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.linalg import eigh
from sklearn.preprocessing import normalize

from .groups import INTERCEPT, RIDGE, within_group_whitening


@dataclass(frozen=True, eq=False)
class FormSpace:
    """The principal components of n clips' vectors of length d, of which r are kept."""

    centre: np.ndarray  #: (d,)
    vectors: np.ndarray  #: (n, d) centred
    basis: np.ndarray  #: (n, r) from inner products with `vectors` to components
    metric: np.ndarray  #: (r, r) from components to the learned similarity
    points: np.ndarray  #: (n, r) the clips under `metric`
    weights: np.ndarray  #: (r, n_groups) of a ridge classifier on unit components
    offsets: np.ndarray  #: (n_groups,)

    @classmethod
    def of(cls, vectors: np.ndarray) -> Self:
        """Return the space of vectors that have no groups yet. They are centred in place."""
        centre = vectors.mean(axis=0)
        vectors -= centre
        variances, axes = eigh((vectors @ vectors.T).astype(float))
        kept = variances >= 1e-6 * variances[-1]
        axes, lengths = axes[:, kept], np.sqrt(variances[kept]) + 1e-12
        metric, unset = np.eye(kept.sum()), np.zeros(0)
        return cls(centre, vectors, axes / lengths, metric, axes * lengths, unset, unset)

    def with_groups(self, members: np.ndarray, groups: np.ndarray, learn_metric: bool) -> Self:
        """Return the space with a classifier of the `members`' groups."""
        unit = normalize(self.points[members])
        gram = unit @ unit.T + INTERCEPT + RIDGE * np.eye(len(unit))
        dual = np.linalg.solve(gram, np.eye(groups.max() + 1)[groups])
        space = replace(self, weights=unit.T @ dual, offsets=INTERCEPT * dual.sum(axis=0))
        if not learn_metric:
            return space
        metric = within_group_whitening(self.points[members], groups)
        return replace(space, metric=metric, points=self.points @ metric)

    def classify(self, components: np.ndarray, among: np.ndarray | bool = True) -> np.ndarray:
        """Return the index of the group of each row of components, `among` those marked true."""
        scores = normalize(components) @ self.weights + self.offsets
        return np.where(among, scores, -np.inf).argmax(axis=1)
