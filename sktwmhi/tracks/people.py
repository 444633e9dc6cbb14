"""Who the athlete is in a file of several people, and which pose is whose."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

# How far a person moves, in their own sizes: at once, and for each frame that they were away.
_NEAR, _DRIFT, _FARTHEST = 0.5, 0.05, 3.0
_MEMORY = 5  # frames, for each one in which a person was seen
_KNOWN = 30  # frames after which a person is as well known as any
_MOST_CANDIDATES = 64  # of the people who were seen last


def _placed(points: np.ndarray) -> np.ndarray:
    """Return the x and y of points (..., J, 2 or more), with NaN in place of zeros."""
    points = points[..., :2]
    return np.where((np.abs(points).sum(axis=-1, keepdims=True) > 0), points, np.nan)


def _sizes(points: np.ndarray) -> np.ndarray:
    spans = np.fmax.reduce(points, axis=-2) - np.fmin.reduce(points, axis=-2)
    return np.nan_to_num(np.linalg.norm(spans, axis=-1))


def main_person(people: Sequence[np.ndarray]) -> int:
    """Return who is seen largest for longest, of each person's points (T, J, 2 or more)."""
    if len(people) == 1:
        return 0
    return int(np.argmax([_sizes(_placed(points)).sum() for points in people]))


def _distances(poses: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return how far each pose is from each other one, and the share of joints that both have."""
    apart = np.linalg.norm(poses[:, None] - others, axis=-1)
    shared = np.isfinite(apart).sum(axis=-1)
    (low, other_low), (high, other_high) = (
        [edge.reduce(own, 1) for own in (poses, others)] for edge in (np.fmin, np.fmax)
    )
    gaps = np.maximum(low[:, None] - other_high, other_low - high[:, None]).clip(0)
    between = np.linalg.norm(gaps, axis=-1)  # their boxes, if no joint is in both
    distances = np.where(shared, np.nansum(apart, axis=-1) / shared.clip(1), between)
    return distances, shared / poses.shape[1]


def identities(frames: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Return a lasting number for each pose, where each frame has poses (n, J, 2 or more)."""
    from scipy.optimize import linear_sum_assignment

    known: dict[int, tuple[int, np.ndarray, float]] = {}  # when last seen, where, and how large
    n_seen: Counter[int] = Counter()
    found = []
    for time, poses in enumerate(map(_placed, frames)):
        ids, sizes = np.full(len(poses), -1), _sizes(poses)
        if known and len(poses):
            seen, last, usual = map(np.array, zip(*known.values(), strict=True))
            apart, shared = _distances(poses, last)
            apart /= np.maximum.outer(sizes, usual) + 1e-9
            is_near = apart < np.minimum(_NEAR + _DRIFT * (time - seen), _FARTHEST)
            # Of equally near ones, the fuller pose and the person seen later or longer are meant.
            standing = np.log([min(n_seen[id_], _KNOWN) for id_ in known] / (time - seen))
            costs = apart - _NEAR * shared - _DRIFT * standing
            for row, column in np.transpose(
                linear_sum_assignment(np.where(is_near, costs, _FARTHEST))
            ):
                if is_near[row, column]:
                    ids[row] = list(known)[column]
                    sizes[row] = max(sizes[row], 0.9 * usual[column])  # a part may be hidden
        for row, pose in enumerate(poses):
            if ids[row] < 0:
                ids[row] = len(n_seen)
            n_seen[ids[row]] += 1
            known.pop(ids[row], None)
            known[ids[row]] = time, pose, sizes[row]
        # Someone who was barely seen, such as half of a person, is soon forgotten.
        kept = [id_ for id_ in known if time - known[id_][0] < _MEMORY * n_seen[id_]]
        known = {id_: known[id_] for id_ in kept[-_MOST_CANDIDATES:]}
        found.append(ids)
    return found
