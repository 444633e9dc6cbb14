"""When and where the classes differ, once it is known that they do."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from ..body import PARTS
from ..classifier.scan import CELL, TEMPERATURE, Stack
from ..features.moments import CANVAS, STEPS
from ..motion.record import LAST_STEP

SMOOTHING = 2.5  # steps
DIP = 0.15  # two tells are separate if the curve between them falls by this share of the lower
APART = 9  # and if they lie this many steps apart
REACH = 4  # steps either side of a peak that belong to it
PART_WIDTH = 0.06  # of a part's spot on the heat map, as a share of the body's length


def strength_curve(factors: np.ndarray, floor: float) -> np.ndarray:
    """Return each moment's best log Bayes factor above `floor`, smoothed over steps 0 to 40."""
    excess = np.interp(np.arange(LAST_STEP + 1), STEPS, (factors - floor).clip(0))
    return gaussian_filter1d(excess, SMOOTHING, mode="mirror")


def find_tells(curve: np.ndarray, significant: np.ndarray) -> list[float]:
    """Return the steps of the curve's separate peaks that are significant, strongest first."""
    places, shapes = find_peaks(np.pad(curve, 1), prominence=0, distance=APART)
    tops = [
        place - 1
        for place, prominence in zip(places, shapes["prominences"], strict=True)
        if prominence >= DIP * curve[place - 1]
        and significant[np.abs(STEPS - (place - 1)) <= REACH].any()
    ]
    dips = [left + curve[left:right].argmin() for left, right in pairwise(tops)]
    peaks = []
    for top, (first, last) in zip(tops, pairwise([0, *dips, LAST_STEP]), strict=False):
        # A limb that darts out and back shows as it goes and as it returns, and least at the
        # turn, where it is furthest out. So a tell is placed at its middle, not at its top.
        steps = np.arange(max(first, top - APART), min(last, top + APART) + 1)
        middle = np.average(steps, weights=np.sqrt((curve[steps] - curve[top] / 5).clip(0)))
        peaks.append((curve[top], float(round(middle))))
    return [step for _, step in sorted(peaks, reverse=True)]


def _separation(pictures: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return how far apart the classes lie in each bin, against how much each class varies."""
    pictures = pictures.astype(np.float32)
    classes, labels = np.unique(labels, return_inverse=True)
    means = np.array([pictures[labels == label].mean(axis=0) for label in range(len(classes))])
    between = np.square(means[labels] - pictures.mean(axis=0)).mean(axis=0)
    within = np.square(pictures - means[labels]).mean(axis=0)
    return (between / (within + 4 * within.mean() + 1)).sum(axis=2)


def near(peak: float) -> list[int]:
    """Return the moments that belong to a peak."""
    return np.flatnonzero(np.abs(STEPS - peak) <= REACH).tolist()


def body_heat_map(
    factors: Sequence[np.ndarray], freedom: int, peak: float, joints: np.ndarray, shape: tuple
) -> np.ndarray:
    """Return which parts differ near `peak`, from 0 to 1, on the people's `joints` (p, 33, 2)."""
    best = np.max([factors[moment] for moment in near(peak)], axis=0)
    weights = np.exp((best - best.max()) / (TEMPERATURE * freedom) / 2).reshape(len(joints), -1)
    heat, rows, columns = np.zeros(shape, np.float32), *map(np.arange, shape)
    for person, own in zip(joints, weights, strict=True):
        width = PART_WIDTH * np.ptp(person, axis=0).max()
        for part, weight in zip(PARTS.values(), own, strict=True):
            x, y = np.clip(person[list(part)].mean(axis=0), 0, shape[::-1])
            down, across = (np.exp(-0.5 * (d / width) ** 2) for d in (rows - y, columns - x))
            np.maximum(heat, weight * np.outer(down, across), out=heat)
    return heat / heat.max()


def heat_map(
    stacks: Sequence[Stack],
    factors: Sequence[np.ndarray],
    labels: np.ndarray,
    peak: float,
    clip: int,
    shape: tuple[int, int],
) -> np.ndarray:
    """Return where the classes differ near `peak`, from 0 to 1, over one clip's frame."""
    moments = near(peak)
    best, heat = max(factors[m].max() for m in moments), np.zeros((CANVAS, CANVAS), np.float32)
    for moment in moments:
        stack = stacks[moment]
        weights = np.exp((factors[moment] - best) / (TEMPERATURE * max(labels.max(), 1)) / 2)
        trust = np.zeros(stack.pictures.shape[1:3], np.float32)
        for (row, column), weight in zip(stack.corners, weights, strict=True):
            cell = trust[row : row + CELL, column : column + CELL]
            np.maximum(cell, weight, out=cell)
        left, top, step = stack.registration.grid[:3]
        x, y = (left, top) + stack.shifts[clip] + step / 2 - 0.5
        placed = cv2.warpAffine(
            trust * _separation(stack.pictures, labels),
            np.array([[step, 0, x], [0, step, y]]),
            (CANVAS, CANVAS),
        )
        heat += cv2.GaussianBlur(placed, (0, 0), step / 2)
    heat = cv2.resize(heat, (max(shape),) * 2)[: shape[0], : shape[1]]
    return heat / max(heat.max(), 1e-12)


def typical_clips(
    rows: np.ndarray, labels: np.ndarray, scores: np.ndarray, preferred: np.ndarray
) -> list[int]:
    """Return, for each class, the most ordinary clip among the half that show it most clearly."""
    chosen = []
    for label in range(labels.max() + 1):
        members = np.flatnonzero(labels == label)
        members = members[preferred[members] == preferred[members].max()]
        clear = members[scores[members, label] >= np.median(scores[members, label])]
        distance = np.linalg.norm(rows[clear] - rows[members].mean(axis=0), axis=1)
        chosen.append(int(clear[distance.argmin()]))
    return chosen
