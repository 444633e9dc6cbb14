"""Finding copies of one clip, which would sit on both sides of a split."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import euclidean_distances

from ..motion.summary import Summary

SUSPECTS = 4  # each clip is compared frame by frame with this many that look most like it
MOST_COPIES = 20  # and with more, up to a quarter of the set, while they all might be copies
COMPARED = 256  # frames of the shorter clip, at most, so that memory grows only with length
IDENTICAL, DIFFERENT = 0.02, 0.2  # mismatches that settle the question
CLOSER = 0.5  # between those, a copy is this much closer than real repetitions are


def _mismatch(one: np.ndarray, other: np.ndarray) -> float:
    """Return how badly two clips' centred frames (T, d) match, as a share of how they vary.

    The shorter clip is slid along the longer, and also stretched over it.
    """
    short, long = sorted((one, other), key=len)
    origin = short.mean(axis=0)
    short, long = short - origin, long - origin
    frames = np.unique(np.linspace(0, len(short) - 1, COMPARED).round().astype(int))
    paths = frames + np.arange(len(long) - len(short) + 1)[:, None]
    stretched = frames * len(long) // len(short)
    squares = (short[frames] ** 2).sum(axis=1)
    distances = squares[:, None] + (long**2).sum(axis=1) - 2 * short[frames] @ long.T
    best = distances[np.arange(len(frames)), np.vstack([paths, stretched])].mean(axis=1).min()
    return float(np.sqrt(max(best, 0) / max(squares.mean(), 1e-9)))


def group_copies(summaries: Sequence[Summary]) -> np.ndarray:
    """Return a number for each clip, shape (n,), that is equal for copies.

    A copy may have been renamed, encoded again, scaled or trimmed.
    """

    def frames(index: int) -> np.ndarray:
        flat = summaries[index].thumbnails.reshape(-1, summaries[index].still.size)
        return flat - flat.mean(axis=1, keepdims=True, dtype=np.float32)

    n = len(summaries)
    if n == 1:
        return np.zeros(1, int)
    looks = [np.r_[(one := frames(i)).mean(axis=0), one.std(axis=0)] for i in range(n)]
    most = min(n - 1, max(SUSPECTS, min(n // 4, MOST_COPIES)))
    links = np.zeros((n, n), bool)
    for clip, distances in enumerate(euclidean_distances(looks) + np.diag(np.full(n, np.inf))):
        suspects, mismatches, own = np.argsort(distances, kind="stable")[:most], [], frames(clip)
        for suspect in suspects:
            mismatches.append(_mismatch(own, frames(suspect)))
            if len(mismatches) >= SUSPECTS and max(mismatches) > DIFFERENT:
                break
        # An athlete who repeats a motion very exactly must not be taken for a copy.
        limit = np.clip(CLOSER * max(mismatches), IDENTICAL, DIFFERENT)
        links[clip, suspects[: len(mismatches)]] = np.array(mismatches) <= limit
    return connected_components(links, directed=False)[1]
