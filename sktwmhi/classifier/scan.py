"""The scan: a small ridge classifier for each part of the picture, or body, at each moment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import logsumexp, softmax

from ..features.body_moments import AS_AT_THE_START
from ..features.moments import CHANNELS, filled
from ..tracks.skeleton import PARTS
from .inputs import BodyFeatures, PixelFeatures
from .registration import Registration, find_shifts, pictures, register
from .ridge import Ridges, Weights, mean_of

CELL = 4  # bins a side: a quarter of the athlete, or about a forearm
STRIDE = 2
MOST_CELLS = 96  # the busiest ones at each moment
QUIET = 2  # a cell whose mean level, out of 255, stays below this holds no motion
STILL = 0.01  # metres, or metres a second; a part that varies less is the tracker's noise


def _filmed(features: Sequence[PixelFeatures | BodyFeatures]) -> np.ndarray:
    """Return which clips have each moment, (21, n). One that lacks it favours no class there."""
    return np.transpose([one.filmed for one in features])


class Stack(NamedTuple):
    """One moment of a set of clips, registered, before any label is seen."""

    registration: Registration
    shifts: np.ndarray  #: (n, 2)
    pictures: np.ndarray  #: (n, rows, columns, 4) from 0 to 255
    corners: np.ndarray  #: (p, 2) row and column of each cell that holds motion
    penalty: float = 0.1

    def cells(self) -> np.ndarray:
        """Return each cell's centred features, shape (p, n, 64)."""
        centred = self.pictures - self.pictures.mean(axis=0, dtype=np.float32)
        cells = [
            centred[:, row : row + CELL, column : column + CELL] for row, column in self.corners
        ]
        return np.reshape(cells, (len(cells), len(centred), -1))


class PartStack(NamedTuple):
    """One moment of a set of tracked bodies. Each part of a body is a cell."""

    values: np.ndarray  #: (n, p, 9)
    penalty: float = 1.0

    @property
    def scale(self) -> np.ndarray:
        """The spread (p, 9) of each value, which puts places and speeds on one footing."""
        return self.values.std(axis=0) + np.float32(STILL)

    def cells(self) -> np.ndarray:
        """Return each part's standardised features, shape (p, n, 9)."""
        return ((self.values - self.values.mean(axis=0)) / self.scale).swapaxes(0, 1)


class Cells(NamedTuple):
    """A ridge classifier for each cell of each moment, weighted by its marginal likelihood."""

    weights: list[np.ndarray]  #: for each moment, (p, d, C), times each cell's share
    log_weights: np.ndarray  #: (21,) of the moments
    log_bayes_factor: np.ndarray  #: of the scan as a whole
    best: Ridges  #: the cell with the highest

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
            factors.append(ridges.log_bayes_factor(targets[:, None], freedom)[:, 0])
            # These are not tempered, or thousands of idle cells would outvote the one that tells.
            logs = factors[-1] / freedom
            weights.append(ridges.weights(targets) * softmax(logs)[:, None, None])
            log_weights.append(logsumexp(logs))
        moment = int(np.argmax([each.max() for each in factors]))
        cell = stacks[moment].cells()[[factors[moment].argmax()]]
        overall = np.array(logsumexp(every := np.concatenate(factors)) - np.log(len(every)))
        best = Ridges.of(cell, stacks[moment].penalty, sample_weight)
        return cls(weights, np.array(log_weights), overall, best)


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
        clips, filmed = [one.moments for one in features], _filmed(features)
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
            biases.append(-mean_of(stack.pictures, cells.best.sample_weight).ravel() @ filters[-1])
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
        return np.array(scores) * _filmed(features)[..., None]


@dataclass(frozen=True, eq=False)
class PartScan:
    """The same over the parts of the body, which need no lining up."""

    filters: np.ndarray  #: (21, p, 9, C)
    biases: np.ndarray  #: (21, C)
    log_weights: np.ndarray  #: (21,)

    @staticmethod
    def stack(features: Sequence[BodyFeatures]) -> Iterator[PartStack]:
        """Yield each moment of the clips."""
        values, filmed = np.stack([one.values for one in features], axis=1), _filmed(features)
        if not filmed[0].all():  # then the clips' first frames are of different times
            values[:, :, : len(PARTS) * len(features[0].descriptors), AS_AT_THE_START] = 0
        return map(PartStack, map(filled, values, filmed))

    @classmethod
    def of(cls, stacks: Sequence[PartStack], cells: Cells) -> Self:
        """Merge the cells that were fitted to the stacks."""
        filters = np.array(cells.weights) / np.array([stack.scale for stack in stacks])[..., None]
        means = np.array([mean_of(stack.values, cells.best.sample_weight) for stack in stacks])
        return cls(filters, -np.einsum("mpd,mpdc->mc", means, filters), cells.log_weights)

    def scores(self, features: Sequence[BodyFeatures]) -> np.ndarray:
        """Return each moment's centred class scores, shape (21, n, C)."""
        values = np.array([one.values for one in features], float)
        scores = np.einsum("nmpd,mpdc->mnc", values, self.filters) + self.biases[:, None]
        return scores * _filmed(features)[..., None]
