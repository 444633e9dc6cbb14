"""What moves besides the athlete: whether it goes with the class, and how to keep it out."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, ndimage, stats

from ..features.moments import STEPS
from .clues import Clue, Trials
from .scoring import Scorer

DIFFERS = 0.001  # the p-value from which one place at one moment goes with the class
NOISE = 0.003  # the variance below which a place's motion is not trusted
FOREIGN = 0.05  # of a region's places; if so many are others' too, all of it may be theirs
OFTEN = 0.15  # of the clips
GAP = 3, 4, 4  # moments and places that a region bridges, as where a ball is lost in a body
BODY_SIZED = 60  # places of the 32 by 32; a region that is larger at most moments is no ball or arm


@dataclass(frozen=True)
class Elsewhere:
    """A difference between the classes in the motion of something other than the athlete.

    Attributes
    ----------
    accuracy : float
        On held-out clips, from that motion alone.
    p_value : float
    step : float
        When it differs most.
    x, y : float
        Where, as shares of the picture's width and height.
    auc : float

    Examples
    --------
    >>> from sktwmhi import Elsewhere
    >>> Elsewhere(accuracy=0.9, p_value=0.001, step=20, x=0.9, y=0.1).place
    'top right'
    """

    accuracy: float
    p_value: float
    step: float
    x: float
    y: float
    auc: float | None = None

    @property
    def place(self) -> str:
        """The part of the picture in words, such as "top left"."""
        row, column = ("top", "", "bottom")[int(3 * self.y)], ("left", "", "right")[int(3 * self.x)]
        return f"{row} {column}".strip() or "middle"


def find_elsewhere(others: np.ndarray, trials: Trials, scorer: Scorer) -> Elsewhere | None:
    """Try the motion of others, shape (n, 21, 32, 32), as the only clue to the class."""
    halved = others.reshape(*others.shape[:2], 16, 2, 16, 2).mean(axis=(3, 5))
    maps = ndimage.gaussian_filter(np.sqrt(halved), 0.5, axes=(1, 2, 3))
    strength = np.square(np.tensordot(trials.targets.T, maps, 1)).sum(axis=0)
    tried = trials.run(Clue(maps[:, maps.any(axis=0)], width=1))
    if not (tried and tried.stands_out):
        return None
    if (score := scorer.score(tried.judged)).p_value > trials.alpha / 2:
        return None
    moment, row, column = np.unravel_index(strength.argmax(), strength.shape)
    x, y = float(column + 0.5) / 16, float(row + 0.5) / 16
    return Elsewhere(score.accuracy, tried.p_value, float(STEPS[moment]), x, y, score.auc)


def _telling(own: np.ndarray, others: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return the places and moments that show another's difference between the classes.

    No clip alone can tell a ball from the limb that it covers. So the places that go with the
    `targets` (n, C) are joined into regions in space and time, and a region counts as a whole if it
    reaches into the motion of `others`.
    """
    n, basis = len(targets), linalg.orth(np.float64(targets), 1e-5)
    moving = np.sqrt(own + others)
    moving -= moving.mean(axis=0)
    explained = np.square(np.tensordot(np.float32(basis.T), moving, 1)).sum(axis=0)
    freedom = basis.shape[1], max(n - 1 - basis.shape[1], 1)
    noise = (np.square(moving).sum(axis=0) - explained) / freedom[1] + NOISE
    differs = explained / freedom[0] / noise >= stats.f.isf(DIFFERS, *freedom)
    is_theirs = others.mean(axis=0) >= 0.2 * own.mean(axis=0)
    is_foreign = differs & is_theirs
    regions = ndimage.label(ndimage.maximum_filter(differs, GAP), np.ones((3, 3, 3)))[0]
    telling = is_foreign.copy()
    for places in ndimage.value_indices(regions * differs, ignore_value=0).values():
        sizes = np.unique(places[0], return_counts=True)[1]
        if is_foreign[places].mean() >= FOREIGN and np.median(sizes) <= BODY_SIZED:
            telling[places] = True
    return ndimage.maximum_filter(telling, 5)  # as far as a fast ball flies between two frames


def to_avoid(own: np.ndarray, others: np.ndarray, targets: np.ndarray | None) -> np.ndarray | None:
    """Return the places and moments, bool (21, 32, 32), to leave out of every clip, if any.

    They are those where `others` often move and the athlete seldom does, and with `targets` those
    that show the others' difference. A hole in only some clips would itself give the class away.
    """
    often = ndimage.maximum_filter(np.mean(others > 0.02, axis=0) >= OFTEN, 3)
    avoid = often & (ndimage.maximum_filter(others.mean(axis=0), 3) > own.mean(axis=0))
    if targets is not None:
        avoid |= _telling(own, others, targets)
    is_left = own[:, ~avoid].sum(axis=1) > 0.1 * own.sum(axis=(1, 2, 3))
    return avoid if avoid.any() and is_left[own.any(axis=(1, 2, 3))].all() else None
