"""The scan: a small ridge classifier for each part of the picture at each moment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import logsumexp, softmax

from ..features.moments import CHANNELS, Moments
from .registration import Registration, find_shifts, pictures, register
from .ridge import Ridges

CELL = 4  # bins a side: a quarter of the athlete, or about a forearm
STRIDE = 2
MOST_CELLS = 96  # the busiest ones at each moment
QUIET = 2  # a cell whose mean level, out of 255, stays below this holds no motion
PENALTY = 0.1
TEMPERATURE = 3  # tempers the Bayes factors, so that the runners-up count too


class Stack(NamedTuple):
    """One moment of a set of clips, registered, before any label is seen."""

    registration: Registration
    shifts: np.ndarray  #: (n, 2)
    pictures: np.ndarray  #: uint8 (n, rows, columns, 4)
    corners: np.ndarray  #: (p, 2) row and column of each cell that holds motion

    def cells(self) -> np.ndarray:
        """Return each cell's centred features, shape (p, n, 64)."""
        centred = self.pictures - self.pictures.mean(axis=0, dtype=np.float32)
        cells = [
            centred[:, row : row + CELL, column : column + CELL] for row, column in self.corners
        ]
        return np.reshape(cells, (len(cells), len(centred), -1))


def stack_moments(clips: Sequence[Moments]) -> Iterator[Stack]:
    """Yield each moment of the clips, lined up and divided into cells."""
    for moment, (found, shifts) in enumerate(register(clips)):
        seen = pictures(clips, moment, found.grid, shifts)
        windows = sliding_window_view(seen.mean(axis=0).max(axis=2), (CELL, CELL))
        level = windows[::STRIDE, ::STRIDE].mean(axis=(2, 3))
        busiest = np.argsort(-level, axis=None, kind="stable")[:MOST_CELLS]
        busiest = busiest[: max(1, np.count_nonzero(level > QUIET))]
        yield Stack(found, shifts, seen, STRIDE * np.c_[np.unravel_index(busiest, level.shape)])


@dataclass(frozen=True, eq=False)
class Scan:
    """For each of the 21 moments, its cells' classifiers averaged into one linear filter."""

    references: np.ndarray  #: (21, 64, 64) of each moment's registration
    grids: np.ndarray  #: (21, 5) the same
    filters: np.ndarray  #: (d, C) laid end to end
    biases: np.ndarray  #: (21, C)
    log_weights: np.ndarray  #: (21,)
    log_bayes_factor: np.ndarray  #: of the scan as a whole

    @classmethod
    def fit(cls, stacks: Sequence[Stack], targets: np.ndarray) -> Self:
        """Fit every cell to centred targets (n, C), and weigh it by its marginal likelihood."""
        n_classes = targets.shape[1]
        filters, biases, log_weights, factors = [], [], [], []
        for stack in stacks:
            ridges = Ridges.of(stack.cells(), PENALTY)
            factors.append(ridges.log_bayes_factor(targets[:, None], n_classes - 1)[:, 0])
            tempered = factors[-1] / (TEMPERATURE * (n_classes - 1))
            merged = np.zeros((*stack.pictures.shape[1:], n_classes), np.float32)
            weights = ridges.weights(targets) * softmax(tempered)[:, None, None]
            cells = weights.reshape(-1, CELL, CELL, CHANNELS, n_classes)
            for (row, column), cell in zip(stack.corners, cells, strict=True):
                merged[row : row + CELL, column : column + CELL] += cell
            filters.append(merged.reshape(-1, n_classes))
            biases.append(-stack.pictures.mean(axis=0).ravel() @ filters[-1])
            log_weights.append(logsumexp(tempered))
        references, grids = map(np.array, zip(*(s.registration for s in stacks), strict=True))
        overall = np.array(logsumexp(every := np.concatenate(factors)) - np.log(len(every)))
        merged = np.concatenate(filters)
        return cls(references, grids, merged, np.array(biases), np.array(log_weights), overall)

    def scores(self, clips: Sequence[Moments]) -> np.ndarray:
        """Return each moment's centred class scores, shape (21, n, C)."""
        scores, start = [], 0
        for moment, shifts in enumerate(find_shifts(clips, self.references)):
            seen = pictures(clips, moment, self.grids[moment], shifts).reshape(len(clips), -1)
            weights = self.filters[start : start + seen.shape[1]].astype(float)
            scores.append(seen @ weights + self.biases[moment])
            start += seen.shape[1]
        return np.array(scores)

    def pool(self, scores: np.ndarray, moments: slice = slice(None)) -> np.ndarray:
        """Average the scores (21, n, C) of some moments by their weights, into shape (n, C)."""
        return np.tensordot(softmax(self.log_weights[moments]), scores[moments], 1)
