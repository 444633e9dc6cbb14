"""From the clips' descriptors of the whole motion to rows for a ridge classifier, without labels.

A row may hold several views side by side, such as two players. Each of the `mixes` is a weight for
every view, and gives a classifier of its own.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..features.body import BODY_SIZES
from ..features.motion import CLOCKS, learn_whitening, whiten
from ..features.pose import learn_balance
from .inputs import BodyFeatures, PixelFeatures, is_crowded

Mixes = tuple[tuple[float, ...], ...]


def _descriptors(features: Sequence[PixelFeatures], with_scene: bool) -> np.ndarray:
    if with_scene:
        return np.array([np.concatenate([one.descriptor, one.scene()]) for one in features])
    return np.array([one.descriptor for one in features])


@dataclass(frozen=True, eq=False)
class Whitening:
    """The pixels' rows: the crop and, where others move too, the whole picture."""

    mean: np.ndarray
    whitening: np.ndarray

    @classmethod
    def fit(cls, features: Sequence[PixelFeatures]) -> Self:
        """Learn as :class:`MotionFeatures` does."""
        return cls(*learn_whitening(_descriptors(features, is_crowded(features))))

    @property
    def mixes(self) -> Mixes:
        """The crop; and both; and the whole picture."""
        return ((1, 0), (0.5, 0.5), (0, 1)) if len(self.mean) > len(CLOCKS) else ((1,),)

    def rows(self, features: Sequence[PixelFeatures]) -> np.ndarray:
        """Return the rows, shape (n, d)."""
        return whiten(_descriptors(features, len(self.mixes) > 1), self.mean, self.whitening)


@dataclass(frozen=True, eq=False)
class Balance:
    """The bodies' rows. Two people come with their sum, for a stroke that either may have made."""

    mean: np.ndarray  #: (n_people, d)
    factors: np.ndarray  #: (n_people, d)

    @classmethod
    def fit(cls, features: Sequence[BodyFeatures]) -> Self:
        """Learn as :class:`PoseFeatures` does, for each person."""
        people = np.stack([one.descriptors for one in features], axis=1)
        return cls(*np.swapaxes([learn_balance(person, BODY_SIZES) for person in people], 0, 1))

    @property
    def mixes(self) -> Mixes:
        """The first person; and both; the second; and their sum."""
        return ((1, 0, 0), (0.5, 0.5, 0), (0, 1, 0), (0, 0, 1)) if len(self.mean) > 1 else ((1,),)

    def rows(self, features: Sequence[BodyFeatures]) -> np.ndarray:
        """Return the rows, shape (n, d)."""
        views = (np.array([one.descriptors for one in features]) - self.mean) * self.factors
        if len(self.mean) > 1:
            views = np.concatenate([views, views.sum(axis=1, keepdims=True) * 0.5**0.5], axis=1)
        return views.reshape(len(features), -1)
