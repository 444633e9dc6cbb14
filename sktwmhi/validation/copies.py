"""Finding copies of one clip, so that they never sit on both sides of a split."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import euclidean_distances

from .._base.parallel import map_clips
from ..motion.masks import Masker
from ..motion.summary import Summary, summary_of
from ..video import Clip

SUSPECTS = 4  # each clip is compared frame by frame with this many that look most like it
MOST_COPIES = 20  # and with more, up to a quarter of the set, while they all might be copies
IDENTICAL, DIFFERENT = 0.02, 0.2  # mismatches that settle the question
CLOSER = 0.5  # between those, a copy is this much closer than real repetitions are


def _mismatch(one: np.ndarray, other: np.ndarray) -> float:
    """Return how badly two clips' centred frames (T, d) match, as a share of how they vary.

    The shorter clip is slid along the longer, and also stretched over it.
    """
    short, long = sorted((one, other), key=len)
    origin = short.mean(axis=0)
    short, long = short - origin, long - origin
    squares = (short**2).sum(axis=1)
    distances = squares[:, None] + (long**2).sum(axis=1) - 2 * short @ long.T
    frames = np.arange(len(short))
    paths = frames + np.arange(len(long) - len(short) + 1)[:, None]
    stretched = np.minimum(frames * len(long) // len(short), len(long) - 1)
    best = distances[frames, np.vstack([paths, stretched])].mean(axis=1).min()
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


def copy_groups(
    clips: Sequence[Clip], n_jobs: int | None = None, mask: Masker | None = None
) -> np.ndarray:
    """Read the clips, and return `group_copies` of them."""
    return group_copies(map_clips(lambda c: summary_of(c, mask), clips, n_jobs, "Reading clips"))
