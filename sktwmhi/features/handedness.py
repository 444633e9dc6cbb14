"""Mirroring the athletes who lead with the left."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import euclidean_distances

from .._base.errors import InputError
from ..observation import ATHLETE, check_clips, map_observed
from ..tracks.skeleton import SIDES, Skeleton
from ..tracks.track import Track
from ..video.clip import Clip
from ..video.joints import with_joints
from ..video.window import in_one_skeleton
from .pose import body_by_step, layout_of, learn_balance, pose_vector

NEIGHBOURS = 3
CLOSER = 0.03  # the log of the ratio by which a mirror image must be nearer to the others
FASTER = 0.2  # and by which the left limb must be faster, since most people lead with the right


def _right_lead(world: np.ndarray, skeleton: Skeleton) -> float:
    """Return the log of how much faster the right wrist or ankle is than the left, at its best."""
    ends = skeleton.joints(*(f"{side} {end}" for end in ("wrist", "ankle") for side in SIDES))
    speeds = np.linalg.norm(np.diff(world[:, ends], axis=0), axis=-1)
    left, right = np.linalg.norm(speeds.reshape(-1, 2), 4, axis=0) + 1e-9
    return float(np.log(right / left))


def _lopsided(skeleton: Skeleton) -> int:
    """Return 1 if most joints with a side are left ones without a right, and -1 if right ones."""
    sides = np.array([("", *SIDES).index(side) for side in skeleton.sides])
    is_alone = np.array(skeleton.mirrored()[1]) == np.arange(len(sides))
    left, right = (int(np.sum(is_alone & (sides == side))) for side in (1, 2))
    return np.sign(left - right) if 2 * abs(left - right) > np.count_nonzero(sides) else 0


def _symmetric(track: Track) -> Track:
    """Return a track without the joints that a mirror would rename."""
    names = zip(track.names, track.skeleton.mirrored()[0].names, strict=True)
    if not (kept := tuple(name for name, other in names if name == other)):
        raise InputError("Left-handers can't be told in tracks that have no joint on both sides.")
    return with_joints(track, kept, "")


def leads_left(tracks: Sequence[Track], athletes: np.ndarray) -> np.ndarray:
    """Return whether each track's athlete, numbered from 0 in `athletes` (n,), leads left."""
    layout = layout_of((tracks := [*map(_symmetric, tracks)])[0])
    bodies = [body_by_step(one) for track in tracks for one in (track, track.mirrored())]
    vectors = np.array([pose_vector(body, layout) for body in bodies])
    mean, factors = learn_balance(vectors, layout.sizes)
    n, counts = len(tracks), np.bincount(athletes)
    distances = euclidean_distances((vectors - mean) * factors).reshape(n, 2, n, 2) + 1e-3
    distances += np.where(athletes[:, None] == athletes, np.inf, 0)[:, None, :, None]
    neighbours, left = min(NEIGHBOURS, n - counts.max()), np.zeros(n, bool)
    # The athlete whose mirror image is most clearly more like the others is mirrored, and so on.
    for _ in range(len(counts) if neighbours else 0):
        nearest = np.sort(distances[:, :, np.arange(n), left.astype(int)])[..., :neighbours]
        as_filmed, mirrored = np.log(nearest.mean(axis=-1)).T
        gains = np.bincount(athletes, np.where(left, -1, 1) * (as_filmed - mirrored)) / counts
        if gains.max() <= CLOSER:
            break
        left ^= athletes == gains.argmax()
    # Now all move alike, and the faster limb says on which side.
    leads = np.where(left, -1, 1) * [_right_lead(body, layout.skeleton) for body in bodies[::2]]
    return left ^ (leads.mean() < -FASTER)


def mirror_left_handers(X: Any, groups: Any = None, n_jobs: int | None = None) -> list[Clip]:
    """Mirror the clips of those who lead with the left hand or foot.

    The clips are judged together, without labels. First, an athlete is mirrored if that makes
    their motion more like the other athletes'. Then all are mirrored if, on the whole, the left
    wrist or ankle is the faster. Speed alone is a poor guide to a single clip, and to a stroke
    with both hands, so give one call all the clips, and `groups` if you have them. Don't use
    this where the side is what you want to recognise. Tracks of one arm or leg alone are mirrored
    if that is the left one.

    Parameters
    ----------
    X : sequence of length n
        Paths, clips or arrays. A clip that is mirrored already is judged as it then looks.
    groups : array-like of shape (n,), optional
        Each clip's athlete, whose clips are then all mirrored or all left alone.
    n_jobs : int, optional
        The number of clips to read at once.

    Returns
    -------
    list of Clip, of length n

    Examples
    --------
    >>> from sktwmhi import mirror_left_handers
    >>> clips = mirror_left_handers(["ann.mp4", "bo.mp4", "cy.mp4"])  # doctest: +SKIP
    >>> [clip.mirror for clip in clips]  # doctest: +SKIP
    [False, True, False]
    """
    clips = check_clips(X)
    names = np.arange(len(clips)) if groups is None else np.asarray(groups, object)
    if names.shape != (len(clips),) or pd.isna(names).any():
        raise InputError(f"groups must name an athlete for each of the {len(clips)} clips.")

    def read(clips: list[Clip]) -> list[Track]:
        return map_observed(lambda seen: seen.athletes[0], clips, ATHLETE, n_jobs, "Tracking")

    sides = np.array(
        [_lopsided(track.skeleton) for track in read([c for c in clips if c.is_track])]
    )
    if len(sides) == len(clips) and sides.all():  # one arm or leg was recorded: the leading one
        return [
            replace(clip, mirror=not clip.mirror, joints=None) if side > 0 else clip
            for clip, side in zip(clips, sides, strict=True)
        ]
    left = leads_left(read(in_one_skeleton(clips)), pd.factorize(names)[0])
    return [replace(c, mirror=c.mirror != bool(flip)) for c, flip in zip(clips, left, strict=True)]
