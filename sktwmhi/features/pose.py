"""The joints' motion as a vector that is the same from every side."""

import itertools
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .._base.docs import fill_doc
from ..importance import even_windows
from ..motion.posture import MAIN, bones, facing, resample, standard_body, turn
from ..motion.record import ALL_STEPS, LAST_STEP
from ..observation import ClipEstimator, Needs, Observation, training_clips
from ..tracks.skeleton import BONES, JOINTS
from ..tracks.track import Track
from ..video.window import Window

ATHLETE = Needs(roles=(None,))  #: whoever a clip follows, or else does the action
WINDOWS = 6
STILL = 0.02  # metres; a joint that varies less than this is the tracker's noise
LENGTH = 3  # of a typical row, which suits the default penalties of scikit-learn's linear models

_JOINTS = [JOINTS[joint] for joint in MAIN]
_PAIRS = [f"{one} to {other}" for one, other in itertools.combinations(_JOINTS, 2)]
_MOMENTS = [f"{clock} {i + 1}/{WINDOWS}" for clock in ("time", "progress") for i in range(WINDOWS)]
_AXES = ("left", "up", "forward")
_BOTH_AXES = [f"{axis}{of}" for of in ("", " of the pelvis") for axis in _AXES]
#: The names along each block's axes: moments, parts and channels.
POSE_BLOCKS: dict[str, tuple[Sequence[str], ...]] = {
    "position": (_MOMENTS, _JOINTS, _BOTH_AXES),
    "direction": (_MOMENTS, list(BONES), _BOTH_AXES),
    "speed": (_MOMENTS, _JOINTS, (*_AXES, "right", "down", "backward")),
    "distance": (_MOMENTS, _PAIRS, [""]),
    "spread": (["throughout"], _JOINTS, _BOTH_AXES),
}
POSE_SIZES = [int(np.prod([len(axis) for axis in axes])) for axes in POSE_BLOCKS.values()]


def body_by_step(track: Track) -> np.ndarray:
    """Return the body at a standard size at steps 0 to 40, shape (41, 33, 3)."""
    return resample(track.times, standard_body(track), ALL_STEPS * (track.times[-1] / LAST_STEP))


def pose_vector(world: np.ndarray) -> np.ndarray:
    """Return the `POSE_BLOCKS` of a :func:`body_by_step`, end to end and unscaled."""
    left = facing(world)
    # The clip's mean facing keeps the turn of the whole body; each frame's shows the limbs alone.
    views = turn(world, left.mean()), turn(world, left)
    position = np.concatenate([view[:, MAIN] for view in views], axis=-1)
    lengths = np.linalg.norm(bones(world), axis=-1, keepdims=True) + 1e-9
    direction = np.concatenate([bones(view) / lengths for view in views], axis=-1)
    velocity = np.gradient(views[0][:, MAIN], axis=0)
    speed = np.linalg.norm(velocity, axis=-1, keepdims=True) + 1e-9
    # The root lets a slow part count beside a fast one, and a way and its opposite don't cancel.
    ways = np.maximum(np.concatenate([velocity, -velocity], axis=-1), 0) / np.sqrt(speed)
    one, other = (world[:, MAIN][:, ends] for ends in np.triu_indices(len(MAIN), 1))
    distance = np.linalg.norm(one - other, axis=-1)

    travel = speed.sum(axis=(1, 2))
    progress = LAST_STEP * (travel.cumsum() - travel / 2) / travel.sum()
    weights = np.array([k(steps) for steps in (ALL_STEPS, progress) for k in even_windows(WINDOWS)])
    weights /= weights.sum(axis=1, keepdims=True)
    blocks = [np.tensordot(weights, series, 1) for series in (position, direction, ways, distance)]
    blocks.append(np.log(position.std(axis=0) + STILL))
    return np.concatenate([block.ravel() for block in blocks], dtype=np.float32)


def learn_balance(vectors: np.ndarray, sizes: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean (d,) and the factors (d,) that make blocks of these sizes vary alike.

    The rows of ``(vectors - mean) * factors`` have a mean squared length of 1.
    """
    variances = np.add.reduceat(vectors.var(axis=0), np.cumsum(sizes) - sizes)
    factors = (np.maximum(variances, 1e-4) * len(sizes)) ** -0.5
    return vectors.mean(axis=0), np.repeat(factors, sizes).astype(np.float32)


@fill_doc
class PoseFeatures(TransformerMixin, ClipEstimator):
    """Describe the motion of the athlete's joints as one vector, for any scikit-learn estimator.

    The body is tracked in three dimensions, scaled to one size and turned about the vertical to
    face forward. So a vector doesn't depend on the side from which a clip was filmed, the
    athlete's size or the frame rate, as far as the tracker is right. Lean is kept.

    The positions of 13 joints, their speeds and distances from each other, and the directions of
    16 bones are averaged in six overlapping windows: once by the clock, and once by the share of
    the motion done, which evens out tempo. Each joint's spread follows. `fit` learns,
    without labels, to centre these five blocks and make them vary alike.

    Parameters
    ----------
    {n_jobs}

    Attributes
    ----------
    mean_, factors_ : ndarray of shape (4038,)
    {window_}

    Examples
    --------
    >>> from sktwmhi import PoseFeatures
    >>> PoseFeatures().fit_transform(["serve.mp4", "smash.mp4"]).shape  # doctest: +SKIP
    (2, 4038)
    """

    def __init__(self, n_jobs: int | None = None) -> None:
        self.n_jobs = n_jobs

    def _needs(self) -> Needs:
        return ATHLETE

    def _describe(self, observation: Observation) -> np.ndarray:
        return pose_vector(body_by_step(observation.athletes[0]))

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the window and the scales of a sequence of clips. `y` is ignored."""
        clips = training_clips(X)
        vectors = np.array(self._map_training(self._describe, clips, "Tracking"))
        self.mean_, self.factors_ = learn_balance(vectors, POSE_SIZES)
        self.window_ = Window.of(clips)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return the vectors, float32 of shape (n, 4038), of a sequence of n clips."""
        vectors = np.array(self._map(self._describe, X, "Tracking"))
        return LENGTH * (vectors - self.mean_) * self.factors_

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return each feature's part, moment and channel: ``"left wrist, time 3/6, speed up"``.

        Left and forward go by the clip's mean facing, or by each frame's where the name says
        "of the pelvis". `input_features` is ignored.
        """
        check_is_fitted(self)
        names = [
            f"{part}, {moment}, {block} {channel}".strip()
            for block, axes in POSE_BLOCKS.items()
            for moment, part, channel in itertools.product(*axes)
        ]
        return np.array(names, object)
