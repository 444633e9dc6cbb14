"""Where clips lie on a map of forms."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.manifold import TSNE
from sklearn.preprocessing import normalize

from .difference import Difference

N_NEIGHBORS = 5


@dataclass(frozen=True, eq=False)
class Placement:
    """A clip on a fitted map.

    Attributes
    ----------
    position : ndarray of shape (n_components,)
    group : label or None
        None if the clip is unlike any group.
    nearest_group : label
        Always the group of at least one of the `neighbors`.
    neighbors : ndarray of shape (5,)
        The indices of the most similar mapped clips, nearest first.
    difference : Difference
        The moment and place where it differs most from what it was compared with.
    """

    position: np.ndarray
    group: Any
    nearest_group: Any
    neighbors: np.ndarray
    difference: Difference


def lay_out(points: np.ndarray, n_components: int, seed: int) -> np.ndarray:
    """Return the map, within the unit ball: t-SNE, or principal axes where clips are few."""
    centred = np.pad(points - points.mean(axis=0), ((0, 0), (0, n_components)))
    layout = centred @ np.linalg.svd(centred, full_matrices=False)[2][:n_components].T
    layout = np.pad(layout, ((0, 0), (0, n_components - layout.shape[1])))
    if len(points) >= 10 and layout.any():
        start = 1e-4 * layout / layout[:, 0].std()
        perplexity = min(30, (len(points) - 1) / 2.5)
        rate = max(len(points) / 12, 4)  # the default throws a few dozen clips about
        tsne = TSNE(n_components, perplexity=perplexity, learning_rate=rate, init=start)
        layout = tsne.set_params(max_iter=500, random_state=seed).fit_transform(centred)
    layout = layout.astype(float) - layout.mean(axis=0)
    return layout / (np.linalg.norm(layout, axis=1).max() or 1)


def position_among(layout: np.ndarray, distances: np.ndarray, unlike: bool) -> np.ndarray:
    """Return a place among the nearest of some mapped clips or, if `unlike`, off the map's edge."""
    nearest = np.argsort(distances, kind="stable")[:N_NEIGHBORS]
    weights = ((distances[nearest[0]] + 1e-12) / (distances[nearest] + 1e-12)) ** 6
    position = np.average(layout[nearest], axis=0, weights=weights)
    return 1.4 * normalize(position[None] + 1e-9)[0] if unlike else position
