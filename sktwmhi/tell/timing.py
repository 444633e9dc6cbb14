"""Whether the classes are one motion, which merely runs earlier in some than in others."""

from collections.abc import Iterable, Iterator, Sequence

import cv2
import numpy as np

from ..classifier.body import BodyDesign
from ..classifier.pixels import Design
from ..classifier.procrustes import superimpose
from ..features.curves import joint_curves, seen_mean
from ..features.moments import STEPS
from ..motion.record import LAST_STEP
from ..observation import Observation
from ..tracks.track import Track
from .lag import FIRST

ENOUGH = 60  # clips, to show what a shift does to the mean body

#: One moment: how each clip differs from the mean (n, parts, ...), and the mean's change in a step
#: (parts, ...). A part is a joint, or the whole picture.
Moment = tuple[np.ndarray, np.ndarray]


def _on_grid(picture: np.ndarray, own: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Return a picture of one moment's grid, sampled on another's."""
    scale = other[2] / own[2]
    x, y = (other[:2] - own[:2]) / own[2] + (scale - 1) / 2
    to_own = np.array([[scale, 0, x], [0, scale, y]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture, to_own, (int(other[3]), int(other[4])), None, flags)


def pixel_moments(design: Design) -> Iterator[Moment]:
    """Yield the moments of the moving pixels, from `FIRST`."""
    means = [np.float32(stack.pictures).mean(axis=0) for stack in design.stacks]
    grids = [stack.registration.grid for stack in design.stacks]
    for moment in range(FIRST, len(STEPS)):
        ends = [moment - 1, min(moment + 1, len(STEPS) - 1)]
        before, after = (_on_grid(means[end], grids[end], grids[moment]) for end in ends)
        centred = np.float32(design.stacks[moment].pictures) - means[moment]
        yield centred[:, None], (after - before)[None] / np.ptp(STEPS[ends])


def _change(tracks: Sequence[Track], usual: np.ndarray) -> np.ndarray:
    """Return how the places (n_people, 21, J + 1, 3) change as the window moves on by a step.

    That is not their velocity, since the size, the facing and the travel count from its start.
    """
    ends = [(0, -2), (1, -1)] if len(tracks[0].times) > 2 else [(0, -1)] * 2
    both = [[joint_curves(t.between(t.times[i], t.times[j])) for t in tracks] for i, j in ends]
    earlier, later = superimpose(np.array(both), usual)[:, :, 0]
    return (later - earlier) * (len(tracks[0].times) - 1) / LAST_STEP


def body_moments(design: BodyDesign, seen: Sequence[Observation]) -> Iterator[Moment]:
    """Yield the moments of the joints, from `FIRST`, given the clips' observations."""
    places, some = design.curves[:, :, 0], slice(None, None, -(-len(seen) // ENOUGH))
    changes = np.array([_change(one.athletes, design.usual) for one in seen[some]])
    change = np.nan_to_num(seen_mean(changes + 0 * places[some], 0)[0])
    centred = np.nan_to_num(places - seen_mean(places, 0))
    for moment in range(FIRST, len(STEPS)):
        yield centred[:, :, moment].reshape(len(places), -1, 3), change[:, moment].reshape(-1, 3)


def lags_of(moments: Iterable[Moment], targets: np.ndarray) -> tuple[np.ndarray, float]:
    """Fit each clip as the mean motion plus a multiple of its change, and return those steps (n,).

    Also return the share that they explain of the difference that goes with the centred `targets`.
    """
    along, norm, excess = np.zeros(len(targets)), 1e-12, np.zeros(1)
    for centred, change in moments:
        n_parts, spread = len(change), centred.std(axis=0)
        spread += np.sqrt(np.square(spread).mean()) + 1e-6  # or what is seldom seen would decide
        centred, change = (centred / spread).reshape(len(targets), -1), (change / spread).ravel()
        along, norm = along + centred @ change, norm + change @ change
        luck = np.square(targets).sum() * np.square(centred).sum(axis=0) / (len(targets) - 1)
        beyond_luck = np.square(targets.T @ centred).sum(axis=0) - luck
        excess = excess + beyond_luck.reshape(n_parts, -1).sum(axis=1)
    # A joint that varies by day, with the classes even in each day, differs less than by luck.
    # That must not cancel what another joint shows.
    whole = excess.clip(0).sum()
    explained = (np.square(targets.T @ along).sum() - np.square(targets).sum() * along.var()) / norm
    return along / norm, float(explained / whole) if whole > 0 else 0.0
