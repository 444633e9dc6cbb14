"""From the clips' coordinates to groups, with no labels, a few, or earlier groups to correct.

Groups are numbered from 0, and -1 marks a clip without one.
"""

import numpy as np
from scipy.linalg import eigh
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from .graph import REACH, cluster, graph_of, ranks_of, spectral_groups, spread

RIDGE = 0.1  # for clips of length 1
INTERCEPT = 10.0  # added to the kernel
_LABEL_WEIGHT = 3.0
_INERTIA = 3.0  # the corrections that an earlier group's untouched clips are worth together
# Scores run from about 0, for a clip that is foreign to a group, to 1.
_SWITCH_COST = 0.35  # what a clip must gain to leave its earlier group
_LEVELLING = 0.1  # the most by which a small group is favoured, or a large one held back
_SOFTNESS = 0.06


def _members(groups: np.ndarray, n_groups: int) -> np.ndarray:
    """Return one-hot rows (n, k), with zeros for -1."""
    return np.eye(n_groups + 1)[groups, :-1]


def within_group_whitening(points: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return the map (d, d) that shrinks the directions in which members of one group differ."""
    members = _members(groups, groups.max() + 1)
    residuals = points - members @ (normalize(members.T, "l1") @ points)
    variances, directions = eigh(residuals.T @ residuals)
    return directions / np.sqrt(1 + variances.clip(0) / (variances.mean() + 1e-12))


class _LeaveOutRidge:
    """Predicts each clip by a ridge classifier that is trained on the groups of the others."""

    def __init__(self, points: np.ndarray, labels: np.ndarray, n_groups: int) -> None:
        unit = normalize(points)
        self.labels, self.n_groups = labels, n_groups
        ranks = ranks_of(unit)
        self.nearest = ranks.argsort(axis=1)
        self.precision = np.linalg.inv(unit @ unit.T + INTERCEPT + RIDGE * np.eye(len(unit)))
        closeness = np.exp(-(ranks + ranks.T) / min(3, 0.2 * len(unit) / n_groups))
        np.fill_diagonal(closeness, 0.3)
        self.closeness = normalize(closeness, "l1")

    def _influence(self, groups: np.ndarray) -> np.ndarray:
        """Return the weights (n, n) of the other clips' groups in each clip's scores.

        A clip's closest neighbours are left out with it. They are often the same person's other
        attempts, which would only confirm whatever group they have.
        """
        influence = np.zeros_like(self.precision)
        for clip, size in enumerate(np.bincount(groups)[groups]):
            out = self.nearest[clip, : np.clip(size // 3, 1, 6)]
            rows = self.precision[out]
            influence[clip] = -np.linalg.solve(rows[:, out], rows)[0]
            influence[clip, out] = 0
        return influence

    def agreement(self, groups: np.ndarray) -> float:
        """Return how well the groups can be predicted, less a little if one swallows others."""
        members = _members(groups, self.n_groups)
        own = (self._influence(groups) @ members * members).sum(axis=1)
        # Nothing else keeps a group that has no label from dwindling.
        weight = 0.2 if self.labels.max() + 1 == self.n_groups else 1.5
        return float(own.mean() + weight * np.log1p(members.sum(axis=0)).mean())

    def refine(self, groups: np.ndarray, cost: np.ndarray | float = 0) -> np.ndarray:
        """Return the groups after moving each unlabelled clip to where the others put it."""
        influence, shares = self._influence(groups), _members(groups, self.n_groups)
        is_sure, sure = (self.labels >= 0)[:, None], _members(self.labels, self.n_groups)
        bonus = np.reshape(cost, (-1, 1)) * shares
        for _ in range(12):
            votes = np.where(is_sure, _LABEL_WEIGHT * sure, influence @ shares)
            scores = self.closeness @ votes + bonus
            # Doubtful clips go to the smaller groups, or a large one would swallow its neighbours.
            favour = np.zeros(self.n_groups)
            for _ in range(10):
                soft = np.where(is_sure, sure, softmax((scores + favour) / _SOFTNESS, axis=1))
                favour -= _SOFTNESS * np.log(soft.mean(axis=0) * self.n_groups + 1e-12)
                favour = favour.clip(-_LEVELLING, _LEVELLING)
            shares = (shares + soft) / 2
        refined = shares.argmax(axis=1)
        while lost := set(groups) - set(refined):  # a group that would vanish keeps its members
            refined = np.where(np.isin(groups, list(lost)), groups, refined)
        return refined


def _spread_labels(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Give each clip without a label the one that reaches it most."""
    n_groups = labels.max() + 1
    graph = graph_of(ranks_of(normalize(points)), min(6, REACH * len(points) / n_groups))
    reach = spread(graph, normalize(_members(labels, n_groups), "l1", axis=0), 0.02)
    return np.where(labels < 0, reach.argmax(axis=1), labels)


def _name_clusters(clusters: np.ndarray, labels: np.ndarray, n_groups: int) -> np.ndarray:
    """Give each cluster the label that it fits best, and each labelled clip its own."""
    overlap = _members(clusters, n_groups).T @ _members(labels, n_groups)
    return np.where(labels < 0, linear_sum_assignment(-overlap)[1][clusters], labels)


def _extrapolate(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return the groups that a linear rule gives, which also reaches kinds that have no label."""
    unit, is_sure = normalize(points), labels >= 0
    rule = Ridge(RIDGE).fit(unit[is_sure], _members(labels[is_sure], labels.max() + 1))
    return np.where(is_sure, labels, rule.predict(unit).argmax(axis=1))


def _learn_from_labels(points: np.ndarray, ridge: _LeaveOutRidge, seed: int) -> np.ndarray:
    """Refine several guesses, and return the one that is predicted best."""
    labels, n_groups, sure = ridge.labels, ridge.n_groups, np.flatnonzero(ridge.labels >= 0)
    guesses = [ridge.refine(_extrapolate(points, labels))] if labels.max() + 1 == n_groups else []
    space = points
    for _ in range(3):
        graph = graph_of(ranks_of(normalize(space)), REACH * len(points) / n_groups)
        graph[np.ix_(sure, sure)] = _LABEL_WEIGHT * (labels[sure, None] == labels[sure]) + 1e-9
        clusters = spectral_groups(graph, n_groups, seed, n_init=3)
        guesses.append(ridge.refine(_name_clusters(clusters, labels, n_groups)))
        guesses = [max(guesses, key=ridge.agreement)]
        space = points @ within_group_whitening(points, guesses[0])
    return guesses[0]


def _follow(points: np.ndarray, labels: np.ndarray, previous: np.ndarray, k: int) -> np.ndarray:
    """Let the members of each earlier group follow those of them that were moved."""
    groups = np.where(labels < 0, previous, labels)
    for group in np.unique(previous[(previous >= 0) & (groups != previous)]):
        mates = np.flatnonzero(previous == group)
        if (is_free := labels[mates] < 0).any():
            sources = _members(labels[mates], k)
            sources[is_free, group] = _INERTIA / is_free.sum()
            graph = graph_of(ranks_of(normalize(points[mates])), 0.05 * len(mates))
            groups[mates[is_free]] = spread(graph, sources, 0.1).argmax(axis=1)[is_free]
    return groups


def _correct(
    points: np.ndarray, ridge: _LeaveOutRidge, previous: np.ndarray, seed: int
) -> np.ndarray:
    """Return the earlier groups after the corrections, with newcomers and any further groups."""
    labels = ridge.labels
    groups = _spread_labels(points, _follow(points, labels, previous, ridge.n_groups))
    for new in range(max(labels.max(), previous.max()) + 1, ridge.n_groups):
        largest = np.bincount(groups[labels < 0], minlength=1).argmax()
        if len(free := np.flatnonzero((groups == largest) & (labels < 0))) > 1:
            halves = cluster(points[free], 2, seed)
            # The label stays with the clips that had it, and not with those that just came.
            claims = np.bincount(halves, 1 + len(free) * (previous[free] == largest))
            groups[free[halves != claims.argmax()]] = new
    is_corrected = ((labels >= 0) & (labels != previous)).any()
    return ridge.refine(groups, (previous >= 0) * (_SWITCH_COST if is_corrected else 1e3))


def find_groups(
    points: np.ndarray, n_groups: int, labels: np.ndarray, previous: np.ndarray, seed: int
) -> np.ndarray:
    """Return the group of each clip, given their centred coordinates (n, d).

    `labels` (n,) are groups that are certain, and are kept. `previous` (n,) are those of an earlier
    map, which stay as they are unless a label differs from them.
    """
    if (labels >= 0).all() or n_groups == 1:
        return labels.clip(0)
    ridge = _LeaveOutRidge(points, labels, n_groups)
    if (previous >= 0).any():
        return _correct(points, ridge, previous, seed)
    if (labels >= 0).any():
        return _learn_from_labels(points, ridge, seed)
    return ridge.refine(cluster(points, n_groups, seed))
