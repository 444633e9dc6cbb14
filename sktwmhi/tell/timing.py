"""Whether the classes are one motion, which merely runs earlier in some than in others."""

from typing import Any, NamedTuple

import cv2
import numpy as np

from ..features.curves import seen_mean
from ..features.moments import STEPS


class Lags(NamedTuple):
    """The clips of a design, set against their mean motion."""

    steps: np.ndarray  #: (n,) how far each clip runs ahead of the mean
    share: float  #: of the difference that goes with the targets, what such a shift explains


def _on_grid(picture: np.ndarray, own: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Return a picture of one moment's grid, sampled on another's."""
    scale = other[2] / own[2]
    x, y = (other[:2] - own[:2]) / own[2] + (scale - 1) / 2
    to_own = np.array([[scale, 0, x], [0, scale, y]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture, to_own, (int(other[3]), int(other[4])), None, flags)


def lags_of(design: Any, targets: np.ndarray) -> Lags:
    """Fit each clip as the mean motion plus a multiple of its rate of change.

    `targets` (n, C) are centred. The first moments are left out, since the start of the window
    shapes them more than the motion does.
    """
    stacks = design.stacks
    if design.is_body:
        places = design.curves[:, :, 0]
        values = list(
            np.moveaxis(
                np.nan_to_num(np.where(places == places, places, seen_mean(places, 0))), 2, 0
            )
        )
    else:
        values = [np.float32(stack.pictures) for stack in stacks]
    means = [one.mean(axis=0) for one in values]
    along, norm, excess = np.zeros(len(targets)), 1e-12, 1e-12
    for moment in range(3, len(stacks)):
        ends = moment - 1, min(moment + 1, len(stacks) - 1)
        before, after = (means[end] for end in ends)
        if not design.is_body:
            grid = stacks[moment].registration.grid
            before, after = (_on_grid(means[e], stacks[e].registration.grid, grid) for e in ends)
        centred = (values[moment] - means[moment]).reshape(len(targets), -1)
        spread = centred.std(axis=0)
        spread += 1e-6 if design.is_body else np.sqrt(np.square(spread).mean()) + 1e-6
        change = (after - before).ravel() / np.ptp(STEPS[list(ends)]) / spread
        centred /= spread
        along, norm = along + centred @ change, norm + change @ change
        luck = np.square(targets).sum() * np.square(centred).sum() / (len(targets) - 1)
        excess += np.square(targets.T @ centred).sum() - luck
    explained = (np.square(targets.T @ along).sum() - np.square(targets).sum() * along.var()) / norm
    return Lags(along / norm, float(explained / excess) if excess > 0 else 0.0)
