"""One clue, such as the still picture, tried alone on the motion's own folds and shuffles."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter, gaussian_gradient_magnitude
from scipy.spatial.distance import pdist, squareform

from ..classifier.body import BodyDesign
from ..classifier.outcome import Outcome
from ..classifier.ridge import KernelRidge
from ..features.curves import seen_mean
from ..features.summary import Summary
from ..motion.posture import bones
from ..observation.appearance import FIRST
from ..validation.folds import Folds
from .looks import Looks
from .permutation import shuffled_targets
from .scoring import Scorer
from .statistics import either

MATERIAL = 0.5  # a clue matters if it gets this share of the motion's lead over chance
N_CHECKS = 5  # the level of the test is shared between this many clues, as some go together
# The weights of the trunk's colour, and of the limbs', whose shade changes with their pose.
CLOTHES = np.repeat([1, 1 / 3], [3, 9])
STEADY_BONES = "shoulders", "hips", "spine", "side", "thigh", "shin"
BACKGROUND = 0.15  # the least share of the picture that can stand for the scene


class Clue(NamedTuple):
    """Each clip's values, and how they are compared."""

    values: np.ndarray  #: (n, ...)
    #: A difference too small to matter. Without it a real tell, which nudges everything, would be
    #: taken for its own confound wherever the filming is very exact.
    slight: Any = 0
    width: float = 0.6  #: of the kernel, as a share of the usual distance between clips
    penalty: float = 0.5
    #: Whether it measures the thing itself. Other clues only hint at a day, a file or a person,
    #: which the motion may show more clearly than they do.
    exact: bool = False
    #: The share of the motion's lead over chance from which the clue may explain it.
    material: float = MATERIAL


class Tried(NamedTuple):
    """What a clue gave."""

    judged: np.ndarray  #: (n, C) on held-out clips
    p_value: float
    stands_out: bool


def _aside(first: np.ndarray, stirs: np.ndarray) -> np.ndarray:
    """Return how far right the athlete stands, (n,), by the edges in the first frames alone."""
    edges = np.array([gaussian_gradient_magnitude(picture, 1) for picture in first]) * stirs
    columns, x = edges.sum(axis=1), (np.arange(FIRST) + 0.5) / FIRST
    return columns @ x / (columns.sum(axis=1) + 1e-9)


def clues_of(
    summaries: Sequence[Summary], looks: Sequence[Looks], tracked: bool
) -> dict[str, Clue]:
    """Return the clues that each clip holds apart from its motion."""
    place, length, rate, is_steady = (
        np.array([getattr(summary, field) for summary in summaries], float)
        for field in ("place", "duration", "rate", "is_steady")
    )
    slight = np.median(place[:, 2]) * np.array([0.03, 0.03, 0.1])
    exact = {
        "length": Clue(np.log(length), 0.02, exact=True),
        "rate": Clue(np.log(rate), 0.01, exact=True),
    }
    if not looks[0].first.size:  # joints alone
        return {"place": Clue(place, slight, exact=True), **exact}
    first, grain, quantiser, stirred, clothes = (
        np.array([getattr(one, field) for one in looks], float)
        for field in ("first", "grain", "quantiser", "stirred", "clothes")
    )
    # The same tiles are taken in every clip, so that the choice says nothing of a clip's motion.
    stirs = stirred.mean(axis=0)
    quiet = stirs <= max(0.05, np.quantile(stirs, BACKGROUND))
    around = np.kron(quiet, np.ones((FIRST // len(quiet),) * 2))
    grain = np.log(grain[..., quiet].mean(axis=-1) + 0.02)
    grain[is_steady == 0] = np.median(grain[is_steady > 0], axis=0) if is_steady.any() else 0
    # Without a body the summary's place comes from the motion, which a clue must owe nothing to.
    clues = {
        "scene": Clue(first * around, 3, 1),
        "still": Clue(first, 3, 1),
        "place": Clue(place, slight, exact=True)
        if tracked
        else Clue(_aside(first, 1 - around), slight[0] / 2),
        # Clothes stand for the person, whom the motion shows far better, so less is asked of them.
        "clothes": Clue(clothes * np.resize(CLOTHES, clothes.shape[1]), 6, 0.4, material=0.25),
        "grain": Clue(np.c_[grain, quantiser / 30], 0.05),
        **exact,
    }
    return {name: clue for name, clue in clues.items() if tracked or name != "clothes"}


def build_of(looks: Sequence[Looks]) -> Clue:
    """Return the first frames as a clue in which the athlete's place counts for little.

    In a blurred picture a small step aside is a linear change, which a light penalty sees past.
    """
    first = np.array([one.first for one in looks], float)
    return Clue(gaussian_filter(first, 3, axes=(1, 2))[:, ::2, ::2], 0.2, 3, 0.003)


def proportions_of(design: BodyDesign) -> Clue:
    """Return the proportions of the bones as each clip starts, which differ between people.

    In 2-D, the arms are left out: how they are held changes how long they seem, and may be a tell.
    """
    places = design.curves[:, 0, 0, :, :-1]
    first = places[np.arange(len(places)), np.isnan(places[..., 0]).all(axis=2).argmin(axis=1)]
    kinds = STEADY_BONES + ("upper arm", "forearm") * bool(np.nan_to_num(first[..., 2]).any())
    used = [bone.endswith(kinds) for bone in design.skeleton.bones]
    lengths = np.log(np.linalg.norm(bones(first, design.skeleton), axis=-1)[:, used] + 1e-6)
    lengths = np.nan_to_num(lengths - seen_mean(lengths, 0))
    return Clue(lengths - seen_mean(lengths, 1), 0.02)


def _smooth_ridge(values: np.ndarray, width: float, penalty: float) -> KernelRidge:
    """Return a ridge regression with a Gaussian kernel, `width` times the usual distance wide."""
    distances = pdist(values.reshape(len(values), -1), "sqeuclidean")
    kernel = np.exp(-squareform(distances) / (2 * width**2 * max(np.median(distances), 1e-12)))
    return KernelRidge.of(kernel, penalty)


@dataclass(frozen=True)
class Trials:
    """The folds and the shuffled values (1 + B, n) of the clips. The first row is the true one."""

    outcome: Outcome
    shuffles: np.ndarray
    folds: Folds
    alpha: float
    rng: np.random.RandomState

    @cached_property
    def targets(self) -> np.ndarray:
        """The true targets, shape (n, C)."""
        return self.outcome.targets(self.shuffles[0])

    @cached_property
    def scorer(self) -> Scorer:
        """What scores held-out judgements against the same shuffles."""
        return Scorer(self.shuffles)

    @cached_property
    def _shuffled(self) -> np.ndarray:
        return shuffled_targets(self.outcome, self.shuffles)

    def run(self, clue: Clue) -> Tried | None:
        """Try a clue, unless it is the same in all clips."""
        if np.all(np.ptp(clue.values, axis=0) <= clue.slight):
            return None
        # The noise hides what is slight, and must not itself make a clue stand out.
        noisy = self.rng.normal(clue.values, clue.slight)
        ridges = [_smooth_ridge(v, clue.width, clue.penalty) for v in (noisy, clue.values)]
        scores = ridges[0].held_out(self.targets, [test for _, test in self.folds])
        factors = (ridge.log_bayes_factor(self._shuffled, self.outcome.freedom) for ridge in ridges)
        p_value = max(either(each) for each in factors)
        level = max(self.alpha / N_CHECKS, 1 / len(self.shuffles))
        return Tried(self.outcome.judge(scores), p_value, p_value <= level)
