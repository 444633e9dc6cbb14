"""The scan: a small ridge classifier for each part of the picture, or body, at each moment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import expit, softmax

from ..features.moments import CHANNELS, filled
from .inputs import PixelFeatures
from .registration import Registration, find_shifts, pictures, register
from .ridge import TEMPERATURE, Ridges, Weights, mean_of

CELL = 4  # bins a side: a quarter of the athlete, or about a forearm
STRIDE = 2
MOST_CELLS = 96  # the busiest ones at each moment
QUIET = 2  # a cell whose mean level, out of 255, stays below this holds no motion
# A difference of the whole motion carries over to new days and people better than one of a few
# cells, so its log Bayes factor counts this many times.
HANDICAP = 2.5
FAVOUR = 5  # the most that this adds against a scan of the same features
FEWEST_TO_SCAN = 5  # clips in the average class


class Stack(NamedTuple):
    """One moment of a set of clips, registered, before any label is seen."""

    registration: Registration
    shifts: np.ndarray  #: (n, 2)
    pictures: np.ndarray  #: (n, rows, columns, 4) from 0 to 255
    corners: np.ndarray  #: (p, 2) row and column of each cell that holds motion
    log_prior: float = 0.0
    penalty: float = 0.1

    def cells(self) -> np.ndarray:
        """Return each cell's centred features, shape (p, n, 64)."""
        centred = self.pictures - self.pictures.mean(axis=0, dtype=np.float32)
        cells = [
            centred[:, row : row + CELL, column : column + CELL] for row, column in self.corners
        ]
        return np.reshape(cells, (len(cells), len(centred), -1))


class PartStack(NamedTuple):
    """One moment of a set of bodies, whose cells are ready."""

    values: np.ndarray  #: (n, p, 9) centred and scaled
    log_prior: np.ndarray  #: (p,) how much likelier than a part each cell is to tell, in advance
    penalty: float = 1.0

    def cells(self) -> np.ndarray:
        """Return each cell's features, shape (p, n, 9)."""
        return self.values.swapaxes(0, 1)


def log_bayes_factors(
    stack: Stack | PartStack, ridges: Ridges, targets: np.ndarray, freedom: int
) -> np.ndarray:
    """Return each cell's, (p, B), with its prior, for B sets of centred targets (n, B, C)."""
    return ridges.log_bayes_factor(targets, freedom) + np.reshape(stack.log_prior, (-1, 1))


class Cells(NamedTuple):
    """A ridge classifier for each cell of each moment, weighted by its marginal likelihood."""

    weights: list[np.ndarray]  #: for each moment, (p, d, C), times each cell's share
    log_weights: np.ndarray  #: (21,) of the moments
    log_bayes_factor: np.ndarray  #: (21,) of the scan as a whole, up to each moment
    sample_weight: Weights

    @classmethod
    def fit(
        cls,
        stacks: Sequence[Stack | PartStack],
        targets: np.ndarray,
        freedom: int,
        sample_weight: Weights = None,
    ) -> Self:
        """Fit every cell to centred targets (n, C), of which `freedom` columns are independent."""
        weights, log_weights, factors = [], [], []
        for stack in stacks:
            ridges = Ridges.of(stack.cells(), stack.penalty, sample_weight)
            factors.append(log_bayes_factors(stack, ridges, targets[:, None], freedom)[:, 0])
            # These are not tempered, or thousands of idle cells would outvote the one that tells.
            logs = factors[-1] / freedom
            weights.append(ridges.weights(targets) * softmax(logs)[:, None, None])
            log_weights.append(np.logaddexp.reduce(logs))
        sums = np.logaddexp.accumulate([np.logaddexp.reduce(each) for each in factors])
        overall = sums - np.log(np.cumsum([len(each) for each in factors]))
        return cls(weights, np.array(log_weights), overall, sample_weight)


@dataclass(frozen=True, eq=False)
class Scan:
    """For each of the 21 moments, its cells' classifiers merged into one linear filter."""

    references: np.ndarray  #: (21, 64, 64) of each moment's registration
    grids: np.ndarray  #: (21, 5) the same
    filters: np.ndarray  #: (d, C) laid end to end
    biases: np.ndarray  #: (21, C)
    log_weights: np.ndarray  #: (21,)

    @staticmethod
    def stack(features: Sequence[PixelFeatures]) -> Iterator[Stack]:
        """Yield each moment of the clips, lined up and divided into cells."""
        clips, filmed = [one.moments for one in features], np.array([f.filmed for f in features]).T
        for moment, (found, shifts) in enumerate(register(clips)):
            seen = filled(pictures(clips, moment, found.grid, shifts), filmed[moment])
            windows = sliding_window_view(seen.mean(axis=0).max(axis=2), (CELL, CELL))
            level = windows[::STRIDE, ::STRIDE].mean(axis=(2, 3))
            busiest = np.argsort(-level, axis=None, kind="stable")[:MOST_CELLS]
            busiest = busiest[: max(1, np.count_nonzero(level > QUIET))]
            yield Stack(found, shifts, seen, STRIDE * np.c_[np.unravel_index(busiest, level.shape)])

    @classmethod
    def of(cls, stacks: Sequence[Stack], cells: Cells) -> Self:
        """Merge the cells that were fitted to the stacks."""
        filters, biases = [], []
        for stack, weights in zip(stacks, cells.weights, strict=True):
            merged = np.zeros((*stack.pictures.shape[1:], weights.shape[-1]), np.float32)
            blocks = weights.reshape(len(weights), CELL, CELL, CHANNELS, -1)
            for (row, column), block in zip(stack.corners, blocks, strict=True):
                merged[row : row + CELL, column : column + CELL] += block
            filters.append(merged.reshape(-1, weights.shape[-1]))
            biases.append(-mean_of(stack.pictures, cells.sample_weight).ravel() @ filters[-1])
        references, grids = map(np.array, zip(*(s.registration for s in stacks), strict=True))
        return cls(references, grids, np.concatenate(filters), np.array(biases), cells.log_weights)

    def scores(self, features: Sequence[PixelFeatures]) -> np.ndarray:
        """Return each moment's centred class scores, shape (21, n, C)."""
        clips, scores, start = [one.moments for one in features], [], 0
        for moment, shifts in enumerate(find_shifts(clips, self.references)):
            seen = pictures(clips, moment, self.grids[moment], shifts).reshape(len(clips), -1)
            weights = self.filters[start : start + seen.shape[1]].astype(float)
            scores.append(seen @ weights + self.biases[moment])
            start += seen.shape[1]
        return np.array(scores)


@dataclass(frozen=True, eq=False)
class PartScan:
    """The same over the parts of the body, which need no lining up."""

    filters: np.ndarray  #: (21, p, 9, C)
    biases: np.ndarray  #: (21, C)
    log_weights: np.ndarray  #: (21,)

    @classmethod
    def of(cls, stacks: Sequence[PartStack], cells: Cells) -> Self:
        """Merge the cells that were fitted to the stacks."""
        filters = np.array(cells.weights)
        means = np.array([mean_of(stack.values, cells.sample_weight) for stack in stacks])
        return cls(filters, -np.einsum("mpd,mpdc->mc", means, filters), cells.log_weights)

    def scores(self, values: np.ndarray) -> np.ndarray:
        """Return each moment's centred class scores (21, n, C), given values (n, 21, p, 9)."""
        return (
            np.einsum("nmpd,mpdc->mnc", values.astype(float), self.filters) + self.biases[:, None]
        )


def over_spans(moments: np.ndarray, log_weights: np.ndarray, spans: Sequence[slice]) -> np.ndarray:
    """Return the weighted mean (len(spans), n, C) of the moments' scores (21, n, C) in each."""
    return np.array([np.tensordot(softmax(log_weights[span]), moments[span], 1) for span in spans])


def handicapped(whole: np.ndarray) -> np.ndarray:
    """Return the whole motion's log Bayes factor as it counts against a scan's."""
    return np.maximum(whole, HANDICAP * whole)


def share_of(one: np.ndarray | float, other: np.ndarray | float, freedom: int) -> np.ndarray:
    """Return one model's share of the scores, given its log Bayes factor and the other's."""
    return expit((one - other) / (TEMPERATURE * freedom))


def scan_share_of(cells: np.ndarray, whole: np.ndarray, freedom: int) -> np.ndarray:
    """Return a scan's share beside the whole motion. Strong evidence is taken as it is."""
    return share_of(cells, np.minimum(handicapped(whole), whole + FAVOUR), freedom)
