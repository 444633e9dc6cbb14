"""The graph that links each clip to its like, and the groups that it falls into unaided."""

from collections.abc import Callable
from itertools import takewhile

import numpy as np
from scipy.linalg import eigh
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.metrics import silhouette_score
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.preprocessing import normalize

REACH = 0.4  # of a clip's links, in ranks, as a share of the mean group size
_CLEARLY = 1.35  # how much more distinct Ward's groups must be to be preferred
_RESOLUTION = 0.6  # of the modularity; 1 splits a large, uniform group


def ranks_of(points: np.ndarray) -> np.ndarray:
    """Return each clip's rank (n, n) among each other's neighbours, with itself at 0."""
    distances = euclidean_distances(points) - np.eye(len(points))
    return distances.argsort(axis=1, kind="stable").argsort(axis=1)


def graph_of(ranks: np.ndarray, reach: float) -> np.ndarray:
    """Return link weights that fall with rank, so that tight and loose groups count alike."""
    weights = np.exp(-(ranks + ranks.T) / (2 * max(reach, 1))) + 1e-9
    np.fill_diagonal(weights, 0)
    return weights


def spread(graph: np.ndarray, sources: np.ndarray, leak: float) -> np.ndarray:
    """Return how much of each group's sources (n, k) reaches each clip along the links."""
    return np.linalg.solve(np.diag((1 + leak) * graph.sum(axis=1)) - graph, sources)


def spectral_groups(graph: np.ndarray, n_groups: int, seed: int, n_init: int = 10) -> np.ndarray:
    """Cut the graph where its links are weakest (Ng, Jordan and Weiss 2001)."""
    scale, n = graph.sum(axis=1) ** -0.5, len(graph)
    leading = eigh(graph * scale * scale[:, None], subset_by_index=[n - n_groups, n - 1])[1]
    return KMeans(n_groups, n_init=n_init, random_state=seed).fit_predict(normalize(leading))


def silhouette(points: np.ndarray, groups: np.ndarray) -> float:
    """Return how distinct the groups are, from about 0 for arbitrary ones to 1."""
    return float(silhouette_score(points, groups)) if 1 < len(set(groups)) < len(groups) else 0.0


def cluster(points: np.ndarray, n_groups: int, seed: int, n_init: int = 10) -> np.ndarray:
    """Return groups found without labels.

    A spectral cut follows a form across people, but favours groups of one size. Ward's method
    finds the three pupils who differ from the other twenty-five.
    """
    graph = graph_of(ranks_of(normalize(points)), REACH * len(points) / n_groups)
    spectral = spectral_groups(graph, n_groups, seed, n_init)
    ward = AgglomerativeClustering(n_groups).fit_predict(points)
    return ward if silhouette(points, ward) > _CLEARLY * silhouette(points, spectral) else spectral


def count_distinct(points: np.ndarray) -> int:
    """Return how many clips there are if exact copies count once."""
    return len(np.unique(points.round(3), axis=0))


def choose_n_groups(
    points: np.ndarray, seed: int, is_spurious: Callable[[int], bool] = lambda _: False
) -> int:
    """Return the number of groups, from 2 to √(2n), whose modularity is highest.

    It stays below the first number whose groups are spurious, unless that is 2.
    """
    n = len(points)
    graph = graph_of(ranks_of(points), np.sqrt(n) / 3)
    most = min(int(np.sqrt(2 * n)), n // 2, count_distinct(points))
    groups = {number: cluster(points, number, seed, n_init=2) for number in range(2, most + 1)}

    def modularity(n_groups: int) -> float:
        members = np.eye(n_groups)[groups[n_groups]]
        links = members.T @ graph @ members / graph.sum()
        return float(links.trace() - _RESOLUTION * (links.sum(axis=1) ** 2).sum())

    sound = list(takewhile(lambda number: not is_spurious(number), groups))
    return max(sound or groups, key=modularity, default=1)
