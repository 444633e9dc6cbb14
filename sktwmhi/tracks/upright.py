"""Which way is up in a file's own axes, and how large the body is in its own unit."""

import numpy as np

from .skeleton import SIDES, Skeleton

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
# In a person's heights: how near the floor a hand or foot touches it, how far it may seem to sink
# in, how far the hips stay above it, and how far the shoulders when the arms bear them.
_CONTACT, _SUNK, _CLEAR, _PROPPED = 0.09, 0.04, 0.08, 0.16
_GRAVITY = 9.81 / 1.7  # in heights per second squared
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


def _rise(joints: np.ndarray, skeleton: Skeleton) -> np.ndarray:
    """Return the direction from the feet to the head, in each frame that shows two levels."""
    levels = np.stack([_mean(joints[:, skeleton.joints(*level)], 1) for level in _LEVELS], 1)
    levels = levels[:, ~np.isnan(levels).all(axis=(0, 2))]
    rises = np.diff(levels, axis=1)
    rise = np.nansum(rises, axis=1)[~np.isnan(rises).all(axis=(1, 2))]
    return rise / (np.linalg.norm(rise, axis=1, keepdims=True) + 1e-12)


def _on_floor(heights: np.ndarray, lean: np.ndarray, skeleton: Skeleton) -> np.ndarray:
    """Return how plainly the body rests on a floor at 0, for each way up of heights (T, J, 6).

    Any plane may happen to touch the feet, or the hands. So only a push-up and a handstand, where
    the arms bear weight, count for more than the `lean` of the head above the feet.
    """

    def lowest(*parts: str) -> np.ndarray:
        own = [joint for part in parts for joint in skeleton.parts.get(part, ())]
        low = np.fmin.reduce(heights[:, own], axis=1, initial=np.inf)
        return np.sort(low, axis=0)[len(low) // 4]

    feet, hands = (
        np.mean([lowest(f"{side} {part}") < _CONTACT for side in SIDES], axis=0)
        for part in ("foot", "hand")
    )
    is_propped = (hands == 1) & (_level(heights, skeleton, "shoulder") > _PROPPED)
    is_clear = _level(heights, skeleton, "hip", "mid hip") > _CLEAR
    is_clear &= lowest(*skeleton.parts) > -_SUNK
    return is_clear * (0.8 * np.sqrt(feet) + is_propped * (1.7 * (feet == 1) + 2.5 * (lean < -0.7)))


def _level(heights: np.ndarray, skeleton: Skeleton, *names: str) -> np.ndarray:
    return _mean(heights[:, skeleton.joints(*names)].reshape(-1, len(_WAYS)), 0)


def _falling(times: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """Tell for each way up whether the body falls freely throughout, as in a somersault."""
    middle = _mean(heights, 1)
    seen = ~np.isnan(middle[:, 0])
    if seen.sum() < 5 or np.ptp(times[seen]) < 0.3:
        return np.zeros(len(_WAYS), bool)
    curve = np.polynomial.polynomial.polyfit(times[seen] - times[0], middle[seen], 2)[2]
    return np.abs(-2 * curve / _GRAVITY - 1) < 0.35


def find_up(times: np.ndarray, joints: np.ndarray, skeleton: Skeleton) -> str:
    """Return the key of `TURNS` that best suits joints of shape (T, J, 2 or 3).

    Heads are mostly above feet. That fails for a push-up or a somersault, so in 3-D a floor at 0
    and a free fall count for more. A picture's y points down unless the body plainly says not.
    """
    if not len(times):
        return IMAGE
    times, joints = _sampled(times), _sampled(joints).astype(float)
    rise = _rise(joints, skeleton)
    if joints.shape[-1] == 2:
        return "+y" if len(rise) and np.mean(rise[:, 1] > 0.5) > 0.8 else IMAGE
    lean, heights = _WAYS @ rise.sum(axis=0) / max(len(rise), 1), joints @ _WAYS.T
    scores = _CUSTOM + lean + 0.25 * (np.fmin.reduce(heights, axis=(0, 1)) > 0)
    if (size := stature(joints, skeleton)) > 0:
        heights /= size
        scores += _on_floor(heights, lean, skeleton) + 2 * _falling(times, heights)
        if not len(rise):  # an arm alone starts at a shoulder's height, and tends to hang
            shoulder, elbow = (_level(heights, skeleton, name) for name in ("shoulder", "elbow"))
            scores += 0.5 * (np.abs(shoulder - 0.75) < 0.25) + 2 * np.nan_to_num(shoulder - elbow)
    return list(TURNS)[int(scores.argmax())]
