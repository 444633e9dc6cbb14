"""A linear model of a tracked body's whole action, which needs very few clips.

The kernel compares bodies moment by moment, so it needs many clips of actions that are out of step.
A descriptor has broad windows and evens out tempo, but misses much of a slight tell.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize

from ..features.pose import BODY_SIZES, learn_balance
from .inputs import BodyFeatures
from .kernel import MIXES
from .pixels import Member
from .ridge import LinearRidges, Weights, mean_of

# What it shows carries over to new scenes better than what the kernel does, so its evidence counts
# as if so many more clips had agreed.
AGREEING = 30


@dataclass(frozen=True, eq=False)
class Balance:
    """The scaling of a `Member` that sees each person's `body_descriptor`."""

    mean: np.ndarray  #: (n_people, d)
    factors: np.ndarray  #: (n_people, d)

    def rows(self, features: Sequence[Any]) -> np.ndarray:
        """Return the rows, shape (n, d). Two people come with their sum."""
        views = (np.array([one.descriptors for one in features]) - self.mean) * self.factors
        if len(self.mean) > 1:
            views = np.concatenate([views, views.sum(axis=1, keepdims=True) * 0.5**0.5], axis=1)
        return views.reshape(len(features), -1)

    def vectors(self, features: Sequence[Any]) -> np.ndarray:
        """Return the descriptors (n, d) with each block at length 1."""
        blocks = (np.hsplit(one.descriptors, np.cumsum(BODY_SIZES)[:-1]) for one in features)
        return np.array([np.hstack(list(map(normalize, own))).ravel() for own in blocks])


def fit_actions(
    features: Sequence[BodyFeatures], targets: np.ndarray, freedom: int, sample_weight: Weights
) -> tuple[Member, float]:
    """Return the model, and its log Bayes factor as it counts against the kernel's."""
    people = np.array([one.descriptors for one in features]).swapaxes(0, 1)
    scaling = Balance(*np.swapaxes([learn_balance(one, BODY_SIZES) for one in people], 0, 1))
    rows, mixes = scaling.rows(features), MIXES[2 * len(people) - 1]
    centre = mean_of(rows, sample_weight)
    ridges = LinearRidges(np.hsplit(rows - centre, mixes.shape[1]), mixes, sample_weight)
    weights, factors = ridges.fit(targets, freedom)
    member = Member(scaling, weights, -centre @ weights, None, 0.0)
    return member, float(factors.max()) * (1 + AGREEING / len(rows))
