"""Which way is up in a file's own axes, and how large the body is in its own unit."""

import numpy as np

from .skeleton import Skeleton

IMAGE = "-y"
#: For each way up, the axes and their signs that give x right, y down and z away, by a rotation.
TURNS = {
    IMAGE: ([0, 1, 2], [1, 1, 1]),
    "+y": ([0, 1, 2], [1, -1, -1]),
    "+z": ([0, 2, 1], [1, -1, 1]),
    "-z": ([0, 2, 1], [1, 1, -1]),
    "+x": ([1, 0, 2], [1, -1, 1]),
    "-x": ([1, 0, 2], [-1, 1, 1]),
}
_WAYS = np.array([-signs[1] * np.eye(3)[axes[1]] for axes, signs in TURNS.values()])
_CUSTOM = np.array([0.1, 0.15, 0.2, 0, -0.2, -0.2])  # how usual each way is
# Bones as shares of a person's height.
_SHARES = {"upper arm": 0.18, "forearm": 0.15, "thigh": 0.245, "shin": 0.245, "spine": 0.29}
# A standing body's levels, from the ground up.
_LEVELS = (
    ("ankle",),
    ("knee",),
    ("hip", "mid hip"),
    ("shoulder", "neck"),
    ("head", "nose", "ear"),
)
_MOST_FRAMES = 200


def _sampled(array: np.ndarray) -> np.ndarray:
    return array[:: max(len(array) // _MOST_FRAMES, 1)]


def _mean(points: np.ndarray, axis: int) -> np.ndarray:
    """Return the mean of the numbers along an axis, which is NaN where there are none."""
    with np.errstate(invalid="ignore"):
        return np.nansum(points, axis) / (~np.isnan(points)).sum(axis)


def stature(joints: np.ndarray, skeleton: Skeleton) -> float:
    """Return the height of a person with these bones, or NaN if none is known."""
    joints = _sampled(joints)
    heights = [
        _mean(np.linalg.norm(joints[:, ends[0]] - joints[:, ends[1]], axis=-1), 0) / share
        for bone, ends in skeleton.bones.items()
        for kind, share in _SHARES.items()
        if bone.endswith(kind)
    ]
    return float(_mean(np.array(heights), 0))


def find_up(times: np.ndarray, joints: np.ndarray, skeleton: Skeleton) -> str:
    """Return the key of `TURNS` that best suits joints of shape (T, J, 2 or 3)."""
    joints = _sampled(joints).astype(float)
    levels = np.stack([_mean(joints[:, skeleton.joints(*level)], 1) for level in _LEVELS], 1)
    rises = np.diff(levels, axis=1)
    rise = np.nansum(rises, axis=1)[~np.isnan(rises).all(axis=(1, 2))]
    rise /= np.linalg.norm(rise, axis=1, keepdims=True) + 1e-12
    if joints.shape[-1] == 2:
        return "+y" if len(rise) and np.mean(rise[:, 1] > 0) > 0.9 else IMAGE
    scores = _CUSTOM + (_WAYS @ rise.mean(axis=0) if len(rise) else 0)
    return list(TURNS)[int(scores.argmax())]
