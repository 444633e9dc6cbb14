"""The space in which forms are compared, and the classifier that assigns a new one."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.linalg import eigh
from sklearn.preprocessing import normalize

from .groups import INTERCEPT, RIDGE, within_group_whitening
from .rounding import Rounded


@dataclass(frozen=True, eq=False)
class FormSpace:
    """The principal components of n clips' vectors of length d, of which r are kept."""

    centre: np.ndarray  #: (d,)
    vectors: np.ndarray | Rounded  #: (n, d) centred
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

    def rounded(self) -> Self:
        """Return the space in less room, if it is large."""
        if (vectors := Rounded.if_large(self.vectors)) is self.vectors:
            return self
        basis, metric, points = (a.astype("f4") for a in (self.basis, self.metric, self.points))
        return replace(self, vectors=vectors, basis=basis, metric=metric, points=points)

    def components(self, vector: np.ndarray) -> np.ndarray:
        """Return the components of a vector."""
        return (np.asarray(self.vectors) @ (vector - self.centre)) @ self.basis

    def is_clip(self, vector: np.ndarray, index: int) -> bool:
        """Tell whether a vector is that of one of the n clips."""
        vector = vector - self.centre
        gap = vector - np.asarray(self.vectors)[index]
        if isinstance(self.vectors, Rounded):
            gap = (np.abs(gap) - self.vectors.step / 2).clip(0)
        return bool(np.linalg.norm(gap) <= 1e-3 * np.linalg.norm(vector))

    def classify(self, components: np.ndarray, among: np.ndarray | bool = True) -> np.ndarray:
        """Return the index of the group of each row of components, `among` those marked true."""
        scores = normalize(components) @ self.weights + self.offsets
        return np.where(among, scores, -np.inf).argmax(axis=1)
