"""What the kernel compares two bodies by, and the scale on which it does so."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..features.curves import seen_mean
from ..features.moments import STEPS
from ..features.pose import TRACKED
from ..tracks.skeleton import Skeleton
from .procrustes import seen_median

FAR = 2  # standard deviations; a joint that lies further off is more likely the tracker's slip
STILL = 0.001  # metres, below which no joint is measured
TOUCHING = 0.02  # metres; parts that are nearer have no direction from each other
HAND = 0.2  # metres within a part that count as much as a direction's whole length
POSE = 2  # the pose vector's weight against the moments'; from few clips it carries over better
PAIRED = 14  # the most parts between which directions are taken, since those grow as the square


def part_middles(joints: np.ndarray, skeleton: Skeleton) -> np.ndarray:
    """Return the middle (..., P, 3) of the joints (..., J + 1, 3) that are seen in each part."""
    parts = [seen_mean(joints[..., list(own), :], -2) for own in skeleton.parts.values()]
    return np.concatenate(parts, axis=-2)


def measures_of(places: np.ndarray, poses: np.ndarray, skeleton: Skeleton) -> np.ndarray:
    """Return (n, n_people, d), given places (n, n_people, 21, J + 1, 3) and any pose vectors.

    For each moment in turn, they hold the places and then the body's shape: the direction from each
    part to each other, and each joint's place within its part, as in a hand that opens. The pose
    vector, which is of the whole window, comes last.
    """
    parts = part_middles(places, skeleton)
    groups = [(part, list(own)) for part, own in enumerate(skeleton.parts.values()) if own[1:]]
    inner = [
        (places[..., own, :] - parts[..., [part], :]) / np.float32(HAND) for part, own in groups
    ]
    one, other = np.triu_indices(min(parts.shape[-2], PAIRED), 1)
    lines = parts[..., one, :] - parts[..., other, :]
    lines /= np.sqrt(np.einsum("...i,...i", lines, lines))[..., None] + np.float32(TOUCHING)
    moments = np.concatenate([places, lines, *inner], axis=-2).reshape(*places.shape[:2], -1)
    return np.concatenate([moments, poses], axis=-1)


@dataclass(frozen=True, eq=False)
class Usual:
    """Each measure's median (n_people, d), its spread, and how much it counts."""

    median: np.ndarray
    spread: np.ndarray
    weights: np.ndarray
    width: int  #: the number of measures of one moment

    @classmethod
    def fit(cls, measures: np.ndarray, n_places: int, has_pose: bool) -> Self:
        """Learn from `measures_of` some clips, which have `n_places` values of places to a moment.

        A measure counts by the root of its spread: a large motion then counts for more than a small
        one, but doesn't drown it. At each moment the shape counts as much as the places, and
        the blocks of the pose vector together count `POSE` times as much as all of the moments.
        """
        median, blocks = seen_median(measures), TRACKED.sizes * has_pose
        spread = np.nan_to_num(1.25 * seen_mean(np.abs(measures - median), 0)[0])
        squares, end = spread.copy(), measures.shape[-1] - sum(blocks)

        def balance(block: np.ndarray, total: np.ndarray) -> None:
            block *= total / (block.sum(axis=-1, keepdims=True) + 1e-9)

        for own in squares:
            moments = own[:end].reshape(len(STEPS), -1)
            balance(moments[:, n_places:], moments[:, :n_places].sum(axis=1, keepdims=True))
            for block in np.split(own[end:], np.cumsum(blocks[:-1])) if blocks else ():
                block *= block  # its features are on one scale already
                balance(block, POSE * moments.sum() / len(blocks))
        return cls(median, spread + np.float32(STILL), np.sqrt(squares), end // len(STEPS))

    def rows(self, measures: np.ndarray, usual: np.ndarray | None = None) -> np.ndarray:
        """Return how far measures lie from the median, or from other `usual` ones: (n, n_views, d).

        There is a view of each person and, of two, one of their sum, for a stroke that either may
        have made. What a clip lacks is NaN.
        """
        off = (measures - (self.median if usual is None else usual)) / self.spread
        rows = off.clip(-FAR, FAR) * self.weights
        return np.hstack([rows, rows.sum(axis=1, keepdims=True)]) if len(self.median) > 1 else rows

    def moments(self, rows: np.ndarray) -> list[np.ndarray]:
        """Divide rows into their 21 moments. The last also has what is of the whole window."""
        return np.split(rows, self.width * np.arange(1, len(STEPS)), axis=-1)
