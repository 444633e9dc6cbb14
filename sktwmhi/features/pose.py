"""The joints' motion as a vector that is the same from every side."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .._base.docs import fill_doc
from ..importance import even_windows
from ..motion.figures import draw_figures
from ..motion.posture import MAIN, bones, facing, resample, standard_body, turn
from ..motion.record import ALL_STEPS, LAST_STEP
from ..observation import ATHLETE, ClipEstimator, Needs, Observation, training_clips
from ..templates.formulas import listed_history
from ..tracks.skeleton import JOINTS, Skeleton
from ..tracks.track import Track
from ..video.joints import is_flat
from ..video.window import Window
from .gradients import DIRECTIONS, GRID, gradient_histograms

WINDOWS = 6
STILL = 0.02  # metres; a joint that varies less than this is the tracker's noise
LENGTH = 3  # of a typical row, which suits the default penalties of scikit-learn's linear models
MOST_PAIRED = 40  # joints between which distances are taken, since those grow as the square
SIDE, VIEWS = 64, ("front", "side")  # of the figure in a `body_descriptor`

_MOMENTS = [f"{clock} {i + 1}/{WINDOWS}" for clock in ("time", "progress") for i in range(WINDOWS)]


class PoseLayout(NamedTuple):
    """What a pose vector holds, for one skeleton in 2-D or 3-D."""

    skeleton: Skeleton
    flat: bool
    main: list[int]  #: the joints that are described
    pairs: np.ndarray  #: (2, n) of the joints whose distances are
    #: The names along each block's axes: moments, parts and channels.
    blocks: dict[str, tuple[Sequence[str], ...]]

    @property
    def sizes(self) -> list[int]:
        """The length of each block."""
        return [int(np.prod([len(axis) for axis in axes])) for axes in self.blocks.values()]


@functools.lru_cache(maxsize=64)
def pose_layout(names: tuple[str, ...] | None = None, flat: bool = False) -> PoseLayout:
    """Return the layout for joints of these names, which by default are the tracker's."""
    skeleton = Skeleton(names or JOINTS)
    names, face = skeleton.canonical, skeleton.joints("eye", "ear") * ("nose" in skeleton.canonical)
    main = MAIN if names == JOINTS else [j for j in range(len(names)) if j not in face]
    known = [joint for joint in main if names[joint] in JOINTS]
    others = [joint for joint in main if joint not in known]
    paired = known + others[:: -(-len(others) // (MOST_PAIRED - len(known))) or 1]
    pairs = np.array(list(itertools.combinations(paired, 2)), int).reshape(-1, 2)
    axes, opposites = ("left", "up", "forward"), ("right", "down", "backward")
    views = [f"{axis}{of}" for of in ("", " of the pelvis") for axis in axes]
    ways = [*axes, *opposites]
    if flat:
        views, ways = ["right in the picture", "up"], ["rightward", "up", "leftward", "down"]
    parts = [names[joint] for joint in main]
    blocks: dict[str, tuple[Sequence[str], ...]] = {
        "position": (_MOMENTS, parts, views),
        "direction": (_MOMENTS, list(skeleton.bones), views),
        "speed": (_MOMENTS, parts, ways),
        "distance": (_MOMENTS, [f"{names[one]} to {names[other]}" for one, other in pairs], [""]),
        "spread": (["throughout"], parts, views),
    }
    return PoseLayout(skeleton, flat, main, pairs.T, {k: v for k, v in blocks.items() if v[1]})


def layout_of(track: Track) -> PoseLayout:
    """Return the layout of a track's pose vector."""
    return pose_layout(track.names, is_flat(track))


TRACKED = pose_layout()
BODY_SIZES = [*TRACKED.sizes, *[WINDOWS * DIRECTIONS * GRID**2] * len(VIEWS)]


def body_by_step(track: Track) -> np.ndarray:
    """Return the body at a standard size at steps 0 to 40, shape (41, J, 3)."""
    return resample(track.times, standard_body(track), ALL_STEPS * (track.times[-1] / LAST_STEP))


def pose_vector(
    world: np.ndarray, layout: PoseLayout = TRACKED, lacking: Sequence[int] = ()
) -> np.ndarray:
    """Return the blocks of a :func:`body_by_step`, end to end and unscaled.

    Whatever rests on the joints that are `lacking` is NaN.
    """
    skeleton, main = layout.skeleton, layout.main
    left, world = facing(world, skeleton), world.copy()
    world[:, lacking] = np.nan
    # The clip's mean facing keeps the turn of the whole body; each frame's shows the limbs alone.
    views = [turn(world, left.mean()), turn(world, left)]
    views = [views[0][..., :2]] if layout.flat else views
    position = np.concatenate([view[:, main] for view in views], axis=-1)
    lengths = np.linalg.norm(bones(world, skeleton), axis=-1, keepdims=True) + 1e-9
    direction = np.concatenate([bones(view, skeleton) / lengths for view in views], axis=-1)
    velocity = np.gradient(views[0][:, main], axis=0)
    speed = np.linalg.norm(velocity, axis=-1, keepdims=True) + 1e-9
    # The root lets a slow part count beside a fast one, and a way and its opposite don't cancel.
    ways = np.maximum(np.concatenate([velocity, -velocity], axis=-1), 0) / np.sqrt(speed)
    one, other = (world[:, ends] for ends in layout.pairs)
    distance = np.linalg.norm(one - other, axis=-1)

    travel = np.nansum(speed, axis=(1, 2))
    progress = LAST_STEP * (travel.cumsum() - travel / 2) / travel.sum()
    weights = np.array([k(steps) for steps in (ALL_STEPS, progress) for k in even_windows(WINDOWS)])
    weights /= weights.sum(axis=1, keepdims=True)
    blocks = [np.tensordot(weights, series, 1) for series in (position, direction, ways, distance)]
    blocks.append(np.log(position.std(axis=0) + STILL))
    return np.concatenate([block.ravel() for block in blocks], dtype=np.float32)


def body_descriptor(track: Track) -> np.ndarray:
    """Return the blocks of `BODY_SIZES`: a pose vector, and TW-MHIs of the turned figure."""
    world = body_by_step(track)
    blocks, windows = [pose_vector(world)], even_windows(WINDOWS)
    for view in VIEWS:
        pixels = [np.flatnonzero(figure) for figure in draw_figures(world, view, SIDE)]
        histories = [listed_history(pixels, k(ALL_STEPS), (SIDE, SIDE)) for k in windows]
        blocks.append(np.sqrt(gradient_histograms(np.array(histories))).ravel())
    return np.concatenate(blocks, dtype=np.float32)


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

    Of tracks, all the joints that the training clips share are described, in 2-D or 3-D, so the
    vector has another length. A joint that a clip never shows takes the training clips' mean.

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
        (track,) = observation.athletes
        lacking = np.flatnonzero(np.isnan(track.joints).any(axis=-1).all(axis=0)).tolist()
        return pose_vector(body_by_step(track), layout_of(track), lacking)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the window and the scales of a sequence of clips. `y` is ignored."""
        clips = training_clips(X)
        vectors = np.array(self._map_training(self._describe, clips, "Tracking"))
        window, is_known = Window.of(clips), ~np.isnan(vectors)
        usual = np.nansum(vectors, axis=0) / is_known.sum(axis=0, dtype=np.float32).clip(1)
        sizes = pose_layout(window.joints, window.flat).sizes
        self.mean_, self.factors_ = learn_balance(np.where(is_known, vectors, usual), sizes)
        self.factors_[~is_known.any(axis=0)] = 0
        self.window_ = window
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return the vectors, float32 of shape (n, 4038) for videos, of a sequence of n clips."""
        vectors = np.array(self._map(self._describe, X, "Tracking"))
        return LENGTH * np.nan_to_num(vectors - self.mean_) * self.factors_

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return each feature's part, moment and channel: ``"left wrist, time 3/6, speed up"``.

        Left and forward go by the clip's mean facing, or by each frame's where the name says
        "of the pelvis". `input_features` is ignored.
        """
        check_is_fitted(self)
        names = [
            f"{part}, {moment}, {block} {channel}".strip()
            for block, axes in pose_layout(self.window_.joints, self.window_.flat).blocks.items()
            for moment, part, channel in itertools.product(*axes)
        ]
        return np.array(names, object)
