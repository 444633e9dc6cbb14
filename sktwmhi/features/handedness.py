"""Mirroring the athletes who lead with the left."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import euclidean_distances

from .._base.errors import InputError
from ..observation import check_clips, map_observed
from ..tracks.skeleton import joints
from ..tracks.track import Track
from ..video.clip import Clip
from .pose import ATHLETE, POSE_SIZES, body_by_step, learn_balance, pose_vector

NEIGHBOURS = 3
CLOSER = 0.03  # the log of the ratio by which a mirror image must be nearer to the others
FASTER = 0.2  # and by which the left limb must be faster, since most people lead with the right


def _right_lead(world: np.ndarray) -> float:
    """Return the log of how much faster the right wrist or ankle is than the left, at its best."""
    speeds = np.linalg.norm(np.diff(world[:, joints("wrist", "ankle")], axis=0), axis=-1)
    left, right = np.linalg.norm(speeds.reshape(-1, 2), 4, axis=0) + 1e-9
    return float(np.log(right / left))


def leads_left(tracks: Sequence[Track], athletes: np.ndarray) -> np.ndarray:
    """Return whether each track's athlete, numbered from 0 in `athletes` (n,), leads left."""
    bodies = [body_by_step(one) for track in tracks for one in (track, track.mirrored())]
    vectors = np.array([pose_vector(body) for body in bodies])
    mean, factors = learn_balance(vectors, POSE_SIZES)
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
    leads = np.where(left, -1, 1) * [_right_lead(body) for body in bodies[::2]]
    return left ^ (leads.mean() < -FASTER)


def mirror_left_handers(X: Any, groups: Any = None, n_jobs: int | None = None) -> list[Clip]:
    """Mirror the clips of those who lead with the left hand or foot.

    The clips are judged together, without labels. First, an athlete is mirrored if that makes
    their motion more like the other athletes'. Then all are mirrored if, on the whole, the left
    wrist or ankle is the faster. Speed alone is a poor guide to a single clip, and to a stroke
    with both hands, so give one call all the clips, and `groups` if you have them. Don't use
    this where the side is what you want to recognise.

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
    tracks = map_observed(lambda seen: seen.athletes[0], clips, ATHLETE, n_jobs, "Tracking")
    left = leads_left(tracks, pd.factorize(names)[0])
    return [replace(c, mirror=c.mirror != bool(flip)) for c, flip in zip(clips, left, strict=True)]
