"""The scan: a small ridge classifier for each part of the picture at each moment."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import logsumexp, softmax

from ..features.moments import CHANNELS, Moments
from .registration import View, find_shifts, learn_views, pictures
from .ridge import Ridges

CELL = 4  # bins a side: a quarter of the athlete, or about a forearm
STRIDE = 2
MOST_CELLS = 96  # the busiest ones at each moment
QUIET = 2  # a cell whose mean level, out of 255, stays below this holds no motion
PENALTY = 0.1
TEMPERATURE = 3  # flattens the evidence, so that the runners-up vote too


class Sight(NamedTuple):
    """One moment of a set of clips, before any label is seen."""

    view: View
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


def look(clips: Sequence[Moments]) -> Iterator[Sight]:
    """Yield each moment of the clips, lined up and divided into cells."""
    for moment, (view, shifts) in enumerate(learn_views(clips)):
        seen = pictures(clips, moment, view.grid, shifts)
        windows = sliding_window_view(seen.mean(axis=0).max(axis=2), (CELL, CELL))
        level = windows[::STRIDE, ::STRIDE].mean(axis=(2, 3))
        busiest = np.argsort(-level, axis=None, kind="stable")[:MOST_CELLS]
        busiest = busiest[: max(1, np.count_nonzero(level > QUIET))]
        yield Sight(view, shifts, seen, STRIDE * np.c_[np.unravel_index(busiest, level.shape)])


def fit_scan(sights: Sequence[Sight], targets: np.ndarray) -> dict[str, np.ndarray]:
    """Fit every cell to centred targets (n, C), and merge each moment's cells into one filter.

    The result holds, for each of the 21 moments, the `references` and `grids` of its view, its
    `filters` laid end to end, its `biases` and its `votes`, which are log weights; and the
    `evidence` of the scan as a whole.
    """
    filters, biases, votes, evidences = [], [], [], []
    for sight in sights:
        ridges = Ridges.of(sight.cells(), PENALTY)
        evidence = ridges.evidence(targets[:, None], targets.shape[1] - 1)[:, 0]
        vote = evidence / (TEMPERATURE * (targets.shape[1] - 1))
        merged = np.zeros((*sight.pictures.shape[1:], targets.shape[1]), np.float32)
        weights = ridges.weights(targets) * softmax(vote)[:, None, None]
        for (row, column), cell in zip(sight.corners, weights, strict=True):
            merged[row : row + CELL, column : column + CELL] += cell.reshape(
                CELL, CELL, CHANNELS, -1
            )
        filters.append(merged.reshape(-1, targets.shape[1]))
        biases.append(-sight.pictures.mean(axis=0).ravel() @ filters[-1])
        votes.append(logsumexp(vote))
        evidences.append(evidence)
    return {
        "references": np.array([sight.view.reference for sight in sights]),
        "grids": np.array([sight.view.grid for sight in sights]),
        "filters": np.concatenate(filters),
        "biases": np.array(biases),
        "votes": np.array(votes),
        "evidence": np.array(logsumexp(every := np.concatenate(evidences)) - np.log(len(every))),
    }


def moment_scores(scan: dict[str, np.ndarray], clips: Sequence[Moments]) -> np.ndarray:
    """Return each moment's centred class scores, shape (21, n, C)."""
    scores, start = [], 0
    for moment, shifts in enumerate(find_shifts(clips, scan["references"])):
        seen = pictures(clips, moment, scan["grids"][moment], shifts).reshape(len(clips), -1)
        weights = scan["filters"][start : start + seen.shape[1]].astype(float)
        scores.append(seen @ weights + scan["biases"][moment])
        start += seen.shape[1]
    return np.array(scores)


def pooled_scores(
    scan: dict[str, np.ndarray], scores: np.ndarray, moments: slice = slice(None)
) -> np.ndarray:
    """Merge the scores (21, n, C) of some moments by their votes, into shape (n, C)."""
    return np.tensordot(softmax(scan["votes"][moments]), scores[moments], 1)
