"""The joints at each of the 21 moments, from the frames up to that moment alone."""

import numpy as np

from ..motion.posture import SPREAD, facing, pose_so_far, turn
from ..motion.record import LAST_STEP
from ..tracks.track import Track
from .moments import LAG, STEPS, WIDTH


def seen_mean(values: np.ndarray, axis: int | tuple[int, ...]) -> np.ndarray:
    """Return the mean of the values that aren't NaN, or NaN, with the axes kept."""
    is_seen = values == values
    with np.errstate(invalid="ignore"):
        total = np.where(is_seen, values, 0).sum(axis, keepdims=True)
        return total / is_seen.sum(axis, keepdims=True, dtype=values.dtype)


def _weights(times: np.ndarray) -> np.ndarray:
    """Return each frame's weight (21, T) in moments that end at their steps."""
    steps = times * (LAST_STEP / times[-1])
    is_past = steps <= STEPS[:, None] + 0.01  # a table's times are rounded
    distance = np.abs(steps - np.maximum(STEPS - LAG, 0)[:, None]) / WIDTH
    # The tails are longer than a Gaussian's, so that the last frames before a gap stand in for it.
    return np.exp(-np.minimum(distance**2 / 2, 4 + distance)) * is_past


def joint_curves(track: Track) -> np.ndarray:
    """Return float32 (2, 21, J + 1, 3): each joint's place, and then its velocity, at each moment.

    They are in the metres of a standard body, and to the athlete's left, up and forward as they
    faced when first seen. Places are from the middle of the joints, and that middle's own travel
    since the start comes last. A joint is NaN until it is first seen.
    """
    pose, times = pose_so_far(track), track.times
    # The joints that two frames share give the travel, so one that comes and goes doesn't move it.
    travel = np.nan_to_num(seen_mean(np.diff(pose, axis=0, prepend=pose[:1]), 1)).cumsum(axis=0)
    points = np.concatenate([pose - travel, travel], axis=1)

    # A weighted straight line through each joint's last few frames gives its place and velocity.
    weights, is_seen = _weights(times), ~np.isnan(points[..., :1])
    columns = np.dstack([np.where(is_seen, points, 0), is_seen * times[:, None, None], is_seen])
    sums = np.tensordot([weights, weights * times], columns, 1)
    with np.errstate(invalid="ignore"):
        means, by_time = sums[..., :4] / sums[0, ..., 4:]
    places, middle = means[..., :3], means[..., 3:]
    velocities = (by_time[..., :3] - middle * places) / (by_time[..., 3:] - middle**2 + 1e-6)
    places[:, :-1] -= seen_mean(places[:, :-1], 1)

    first = np.nan_to_num(places[np.isfinite(places[:, :-1, 0]).any(axis=1).argmax(), None, :-1])
    size = np.sqrt(np.square(first).sum(axis=-1).mean()) / SPREAD or 1
    left = facing(first, track.skeleton)
    return np.array([turn(one / size, left) for one in (places, velocities)], np.float32)
