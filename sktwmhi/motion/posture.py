"""A tracked body without the tracker's slips, and turned to face the viewer."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter
from scipy.spatial import KDTree

from .._base.errors import InputError
from ..tracks.skeleton import BONES, JOINTS, SWAP, joints
from ..tracks.track import Track

MAIN = joints("nose", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
ENDS = np.array(list(BONES.values()))
JITTER = 1 / 30  # seconds; the standard deviation of the smoothing
DOUBT = 1.0  # metres a second of the joints' mean travel that calling frames flipped must save
BONE = 0.27  # metres; the mean length of an adult's bones


def _unflipped(
    world: np.ndarray, period: float, causal: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Undo flips by the Viterbi path on which the joints travel least, and say which were undone.

    Each frame is as it seems, or has left and right confused, or front and back as well. Frames
    are `period` seconds apart. With `causal`, each is read as on the best path that ends with it.
    """
    swapped = world[:, list(SWAP)]
    readings = np.stack([world, swapped, swapped * [1, 1, -1]], axis=1)
    main = readings[:, :, MAIN]
    travel = np.linalg.norm(main[1:, :, None] - main[:-1, None], axis=-1).mean(axis=-1)
    doubt = np.array([0, DOUBT, DOUBT]) * period
    cost, origins, ends = doubt, [], [doubt.argmin()]
    for step in travel:
        origins.append((step + cost).argmin(axis=1))
        cost = (step + cost).min(axis=1) + doubt
        ends.append(cost.argmin())
    path = np.array(ends)
    for t in reversed(range(0 if causal else len(origins))):
        path[t] = origins[t][path[t + 1]]
    return readings[np.arange(len(world)), path], path > 0


def resample(times: np.ndarray, values: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Return values (T, ...) at other times, on straight lines, and level beyond the ends."""
    place = np.interp(at, times, np.arange(len(times)))
    low = place.astype(int)
    share = (place - low).reshape(-1, *[1] * (values.ndim - 1))
    return (1 - share) * values[low] + share * values[np.minimum(low + 1, len(times) - 1)]


def smooth(times: np.ndarray, values: np.ndarray, seconds: float) -> np.ndarray:
    """Return values (T, ...) without single stray frames, under a Gaussian of some seconds."""
    values = median_filter(values, 3, mode="mirror", axes=0)
    places = KDTree(times[:, None] / seconds)
    weights = places.sparse_distance_matrix(places, 5, output_type="coo_matrix")
    weights.data = np.exp(-0.5 * weights.data**2)
    flat = weights @ values.reshape(len(times), -1) / (weights @ np.ones((len(times), 1)))
    return flat.reshape(values.shape)


class Mended(NamedTuple):
    """The arrays of a :class:`Track`, with flips repaired and gaps bridged."""

    world: np.ndarray  #: (T, 33, 3)
    joints: np.ndarray  #: (T, 33, 2)
    confidence: np.ndarray  #: (T, 33), zero in a gap


def world_of(track: Track) -> np.ndarray:
    """Return the pose in space, (T, 33, 3), of the frames in which the athlete is found."""
    if track.world is None or track.names != JOINTS:
        raise InputError("The body's features need the 33 joints in space that the tracker gives.")
    return track.world[track.found].astype(float)


def mended(track: Track) -> Mended:
    """Mend a track. A later frame may change an earlier one, unless it is cut off by `until`."""
    times, found = track.times, track.found
    world, is_flipped = _unflipped(world_of(track), np.ptp(times[found]) / found.sum())
    seen = np.dstack([track.joints[found], track.confidence[found]])
    seen[is_flipped] = seen[is_flipped][:, list(SWAP)]
    world, seen = (resample(times[found], values, times) for values in (world, seen))
    return Mended(world, seen[..., :2], seen[..., 2] * found[:, None])


def joints_so_far(track: Track) -> np.ndarray:
    """Return the `joints` (T, 33, 2), with flips repaired from each frame and earlier ones alone.

    They are NaN where the athlete is lost, since bridging a gap takes a later frame.
    """
    found, result = np.flatnonzero(track.found), track.joints.astype(float)
    period = np.ptp(track.times) / len(track.times)
    flipped = found[_unflipped(world_of(track), period, causal=True)[1]]
    result[flipped] = result[flipped][:, list(SWAP)]
    return result


def steady_body(track: Track) -> np.ndarray:
    """Return the :func:`mended` `world` with its jitter smoothed."""
    return smooth(track.times, mended(track).world, JITTER)


def facing(world: np.ndarray) -> np.ndarray:
    """Return the level direction of the pelvis's left in each frame, as x + iz of shape (T,).

    The line through the hips gives it whether the body stands, lies, hangs or is upside down.
    As far as that line is upright, in a body on its side, the way that the chest faces gives it.
    """
    shoulders, hips = world[:, joints("shoulder")], world[:, joints("hip")]
    left = hips[:, 0] - hips[:, 1]
    back = np.cross(left, (hips - shoulders).sum(axis=1))
    left, back = (v / (np.linalg.norm(v, axis=1, keepdims=True) + 1e-9) for v in (left, back))
    return left[:, 0] + 1j * left[:, 2] + left[:, 1] ** 2 * (back[:, 2] - 1j * back[:, 0])


def turn(vectors: np.ndarray, left: np.ndarray | complex) -> np.ndarray:
    """Turn vectors (T, n, 3) about the vertical, to the athlete's left, up and forward.

    `left` is a :func:`facing` for each frame, or one for all. Lean and pitch are kept.
    """
    level = (vectors[..., 0] + 1j * vectors[..., 2]) * np.exp(-1j * np.angle(left)).reshape(-1, 1)
    return np.stack([level.real, -vectors[..., 1], -level.imag], axis=-1)


def bones(world: np.ndarray) -> np.ndarray:
    """Return the vector along each of the `BONES`, shape (T, 16, 3)."""
    return world[:, ENDS[:, 1]] - world[:, ENDS[:, 0]]


def standard_body(track: Track) -> np.ndarray:
    """Return the :func:`steady_body` at an adult's size."""
    world = steady_body(track)
    return world * (BONE / np.linalg.norm(bones(world), axis=-1).mean())


def middles(*groups: list[int]) -> np.ndarray:
    """Return the (P, 33) matrix that takes the joints to the middles of P groups of them."""
    return np.array([np.bincount(own, None, len(JOINTS)) / len(own) for own in groups])


class Parts(NamedTuple):
    """The paths of the P parts of a track's skeleton."""

    world: np.ndarray  #: (T, P, 3)
    pixels: np.ndarray  #: (T, P, 2)
    confidence: np.ndarray  #: (T, P)
    body: Mended  #: the joints that they are made from


def parts_of(
    track: Track, means: np.ndarray | None = None, standard: bool = False, from_hips: bool = False
) -> Parts:
    """Return the paths of a :func:`mended` track's parts, or of its :func:`standard_body`'s.

    `means` (P, J) takes the joints to the parts; by default each is the middle of all its joints.
    With `from_hips`, they are measured from the hips, and the hips from between the ankles.
    """
    body, skeleton = mended(track), track.skeleton
    body = body._replace(world=standard_body(track)) if standard else body
    means = skeleton.part_means if means is None else means
    confidence = body.confidence @ means.T
    if from_hips:
        hips, ankles = middles(skeleton.joints("hip"), skeleton.joints("ankle"))
        origins = np.array([ankles if part == "hips" else hips for part in skeleton.parts])
        # A place is no surer than the joints that it is measured from.
        means, confidence = means - origins, np.minimum(confidence, body.confidence @ origins.T)
    return Parts(means @ body.world, means @ body.joints, confidence, body)
