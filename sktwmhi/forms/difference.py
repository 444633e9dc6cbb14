"""Bringing clips into step, and finding whether, when and where one differs from others."""

import itertools
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from scipy import ndimage
from sklearn.metrics.pairwise import euclidean_distances

from ..motion.record import Motion
from .rounding import Rounded

N_PHASES, N_CELLS, N_HEADINGS = 20, 16, 4
UNLIKE_RATIO = 1.75  # times the usual distance
# Phase maps have length 1. The radii are for groups of copies, and for groups of one clip.
_LEAST_RADIUS, _TYPICAL_RADIUS = 0.15, 0.4
_FRAMING = 1.2  # the square is this much larger than the athlete's box


@dataclass(frozen=True)
class Difference:
    """Where a clip differs most from a group or a model performance.

    Attributes
    ----------
    time : float
        Seconds from the first frame of the clip's window.
    phase : float
        The share of the motion that is done by then, from 0 to 1.
    x, y : float
        The place, in pixels of the clip as :func:`~sktwmhi.read_clip` gives it.
    across, down : float
        The same place, from 0 to 1 in the square around the athlete.
    more : bool
        Whether the clip moves more there than the other does, or less.
    size : float
        How large the difference is. It is 0 between a clip and itself.
    body_part : str or None
        Such as ``"left knee"``, ``"hips"`` or, where both differ alike, ``"elbows"``. Left and
        right are the athlete's own. The place is on this part. None without the body.
    description : str or None
        Such as ``"hips lower at the bottom of the movement"``. None without the body.
    part_index : int or None
        The part at the place, among ``sktwmhi.body.PARTS`` as the clip is read, counting on
        through a second person's.
    other_phase : float or None
        The other's phase at the matching posture. None without the body, where it is `phase`.
    figures : dict or None
        The two postures that the description compares, from the ``view`` that shows it: ``own``
        and ``other`` have each part's metres across and up, and ``part`` names the one meant.
    """

    time: float
    phase: float
    x: float
    y: float
    across: float
    down: float
    more: bool
    size: float
    body_part: str | None = None
    description: str | None = None
    part_index: int | None = None
    other_phase: float | None = None
    figures: dict[str, Any] | None = field(default=None, repr=False, compare=False)

    def __str__(self) -> str:
        if self.description:
            return f"{self.description} ({self.time:.1f} s into the clip)"
        row = ("top", "middle", "bottom")[int(3 * self.down)]
        column = (" left", "", " right")[int(3 * self.across)]
        return (
            f"{'more' if self.more else 'less'} movement at the {row}{column} of the picture, "
            f"{self.time:.1f} s into the clip ({self.phase:.0%} of the motion)"
        )


def square_of(motion: Motion) -> tuple[float, float, float]:
    """Return the left, top and side of a square around the athlete, in working pixels."""
    left, top, width, height = motion.box.tolist()
    side = _FRAMING * max(width, height)
    return left + (width - side) / 2, top + (height - side) / 2, side


def _places(motion: Motion) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the moving pixels' down and across in the square, and which lie inside it."""
    left, top, side = square_of(motion)
    y, x = np.divmod(motion.pixel, motion.shape[1])
    down, across = (y + 0.5 - top) / side, (x + 0.5 - left) / side
    return down, across, (np.minimum(down, across) >= 0) & (np.maximum(down, across) < 1)


def phases_of(motion: Motion) -> np.ndarray:
    """Return the share of the motion that is done at each frame, rising from 0 to 1.

    Clips at equal phases are in step, whatever their start times and tempos.
    """
    moving = np.bincount(motion.frame[_places(motion)[2]], minlength=len(motion.times))
    effort = np.sqrt(np.maximum(moving - 0.03 * moving.max(), 0)) + 1e-6  # specks don't count
    done = np.cumsum(effort * np.diff(motion.times, prepend=0))
    return done / done[-1]


def phase_maps(motion: Motion) -> np.ndarray:
    """Return how much moves, by phase, row, column and heading, of shape (20, 16, 16, 4)."""
    down, across, inside = _places(motion)
    phases = phases_of(motion)
    heading = (motion.heading + 128 / N_HEADINGS) % 256 / 256
    samples = np.column_stack([phases[motion.frame], down, across, heading])[inside]
    shape = N_PHASES, N_CELLS, N_CELLS, N_HEADINGS
    cells = np.minimum(samples * shape, np.subtract(shape, 1)).astype(int)
    counts = np.bincount(np.ravel_multi_index(tuple(cells.T), shape), minlength=np.prod(shape))
    maps = ndimage.gaussian_filter(counts.reshape(shape).astype(np.float32), (0.7, 0.8, 0.8, 0))
    return np.sqrt(maps / max(maps.sum(), 1))


def outliers(maps: np.ndarray) -> tuple[np.ndarray, float]:
    """Return which clips' `phase_maps` are far from all the others, and how far that is."""
    if len(maps) < 5:
        return np.zeros(len(maps), bool), np.inf
    distances = np.sort(euclidean_distances(maps.reshape(len(maps), -1)), axis=1)
    # The nearest few may be the same person's other attempts, so they don't set the scale.
    usual = float(np.median(distances[:, min(len(maps) // 4, 5)]))
    far = UNLIKE_RATIO * max(usual, 2**0.5 * _LEAST_RADIUS)
    return distances[:, 1] > far, far


@dataclass(frozen=True, eq=False)
class Profiles:
    """The `phase_maps`, or the `Postures.maps`, of the mapped clips and of their groups."""

    maps: np.ndarray | Rounded  #: (n, 20, ...)
    far: float  #: the distance from every clip at which one is an outlier
    means: np.ndarray  #: (n_groups, 20, ...)
    spread: np.ndarray  #: (20, ...) of the members about their mean
    limits: np.ndarray  #: (n_groups,) a multiple of a new member's usual distance from the mean

    @classmethod
    def of(cls, maps: np.ndarray, groups: np.ndarray, far: float) -> Self:
        """Summarise the groups."""
        sizes = np.bincount(groups)
        means = np.array([maps[groups == group].mean(axis=0) for group in range(len(sizes))])
        squares, lengths = np.zeros_like(means[0]), []
        for one, group in zip(maps, groups, strict=True):  # all at once would take thrice the room
            squares += (square := (one - means[group]) ** 2)
            lengths.append(np.sqrt(square.sum()))
        spread = np.sqrt(squares / max(1, len(maps) - len(sizes)))
        has_mates = sizes[groups] > 1
        distances = np.array(lengths)[has_mates]
        distances *= np.sqrt(sizes / np.maximum(sizes - 1, 1))[groups[has_mates]]
        usual = np.median(distances) if has_mates.any() else _TYPICAL_RADIUS
        # A small group's own distances are few, so it borrows from the others.
        radii = [
            np.median([*distances[groups[has_mates] == g], *[usual] * 3]) for g in range(len(sizes))
        ]
        limits = UNLIKE_RATIO * np.maximum(radii, _LEAST_RADIUS) * np.sqrt(1 + 1 / sizes)
        return cls(maps, far, means, spread, limits)

    def is_unlike(self, maps: np.ndarray) -> bool:
        """Tell whether one clip's maps lie beyond every group, or far from every clip."""
        # A group that joins several forms has a wide limit, so the single clips are asked too.
        return any(
            (euclidean_distances(maps.reshape(1, -1), them.reshape(len(them), -1)) > limit).all()
            for them, limit in ((self.means, self.limits), (np.asarray(self.maps), self.far))
        )


def _shifted(maps: np.ndarray, down: float, across: float) -> np.ndarray:
    """Return phase maps moved by less than a cell each way."""
    for axis, step in ((1, down), (2, across)):
        beside = maps.take(np.arange(N_CELLS) - int(np.sign(step)), axis, mode="clip")
        maps = maps + abs(step) * (beside - maps)
    return maps


def largest_difference(motion: Motion, reference: np.ndarray, spread: np.ndarray) -> Difference:
    """Compare a clip with the `phase_maps` of a reference, in units of the usual `spread`."""
    maps = phase_maps(motion)
    # Two crops never agree exactly, and a shift of the whole body is no difference of form.
    nudges = itertools.product((0, -0.4, 0.4, -0.8, 0.8), repeat=2)
    gap = min((maps - _shifted(reference, *nudge) for nudge in nudges), key=np.linalg.norm)
    cost = gap**2 / (spread**2 + np.mean(spread**2) + 1e-8)
    # The blur in time joins a limb's way out and its way back into one moment.
    gaps, excess = (
        ndimage.gaussian_filter(values.sum(axis=-1), (2, 1, 1), mode="constant")
        for values in (cost, cost * np.sign(gap))
    )
    cell = np.unravel_index(gaps.argmax(), gaps.shape)
    phase, down, across = ((np.array(cell) + 0.5) / gaps.shape).tolist()
    left, top, side = square_of(motion)
    y, x = np.clip([top + down * side, left + across * side], 0, motion.shape) / motion.scale
    time = float(np.interp(phase, phases_of(motion), (motion.times + motion.since) / 2))
    more, size = bool(excess[cell] > 0), float(np.sqrt(gaps[cell]))
    return Difference(time, phase, float(x), float(y), across, down, more, size)
