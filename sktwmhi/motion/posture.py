"""A tracked body without the tracker's slips, and turned to face the viewer."""

import functools
from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter
from scipy.spatial import KDTree

from .._base.errors import InputError
from ..tracks.skeleton import BLAZEPOSE, JOINTS, SIDES, SWAP, Skeleton, joints
from ..tracks.track import Track

MAIN = joints("nose", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
TRUNK = "hip", "mid hip", "shoulder", "neck"  # the first that a skeleton has is its middle
JITTER = 1 / 30  # seconds; the standard deviation of the smoothing
DOUBT = 1.0  # metres a second of the joints' mean travel that calling frames flipped must save
BONE = 0.27  # metres; the mean length of an adult's bones
#: Metres, of the bones by which any other skeleton is brought to that size.
#: The widths of the shoulders and the hips are left out, since they vanish in a view from the side.
LENGTHS = {"side": 0.47, "spine": 0.47, "upper arm": 0.25, "forearm": 0.23}
LENGTHS |= {"thigh": 0.38, "shin": 0.36}
SPREAD = 0.4  # metres from their middle, of joints that make none of those bones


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

    world: np.ndarray  #: (T, J, 3), from the hips, in the metres of a standard body
    joints: np.ndarray  #: (T, J, 2) or (T, J, 3), in the track's own unit
    confidence: np.ndarray  #: (T, J), zero in a gap


def is_tracked(track: Track) -> bool:
    """Tell whether a track is the tracker's, of which a frame has all 33 joints or none."""
    if track.world is None or track.names != JOINTS:
        return False
    return not np.isnan(track.world[track.found]).any()


def _bridged(times: np.ndarray, values: np.ndarray, is_seen: np.ndarray) -> np.ndarray:
    """Return joints (T, J, d) on straight lines where they aren't seen, and 0 if they never are."""
    values = np.where(is_seen[..., None], values, 0.0)
    for joint in np.flatnonzero(is_seen.any(axis=0) & ~is_seen.all(axis=0)):
        own = is_seen[:, joint]
        values[~own, joint] = resample(times[own], values[own, joint], times[~own])
    return values


def _whole(
    times: np.ndarray, values: np.ndarray, is_seen: np.ndarray, skeleton: Skeleton
) -> tuple[np.ndarray, np.ndarray]:
    """Return every joint's place (T, J, d) from the body's middle, and that middle (T, 1, d).

    A missing joint travels with the middle. One that is never seen hides behind its counterpart.
    """
    ever = is_seen.sum(axis=0) > 0
    trunk = ([j for j in skeleton.joints(name) if ever[j]] for name in TRUNK)
    middle = _bridged(times, values, is_seen)
    if own := next(filter(None, trunk), None):
        middle = middle[:, own].mean(axis=1, keepdims=True)
    else:  # a few points have little shape, so it is their travel that counts
        middle = middle[: None if ever.sum() > 3 else 1, ever].mean(axis=1, keepdims=True)
    values = _bridged(times, values - middle, is_seen)
    values[:, ~ever] = values[:, np.array(skeleton.mirrored()[1])[~ever]]
    return values, middle


def _metres_per_unit(world: np.ndarray, is_seen: np.ndarray, skeleton: Skeleton) -> float:
    """Return the factor that brings a body (T, J, 3) to the standard size."""
    standard = measured = 0.0
    for bone, (one, other) in skeleton.bones.items():
        kind = bone.partition(" ")[2] if bone.startswith(SIDES) else bone
        if kind in LENGTHS and (both := is_seen[:, one] & is_seen[:, other]).any():
            standard += LENGTHS[kind]
            measured += np.linalg.norm(world[both, one] - world[both, other], axis=-1).mean()
    if not measured:
        standard, measured = SPREAD, np.sqrt((world[is_seen] ** 2).sum(axis=-1).mean())
    return standard / measured if measured else 1.0


def _mended_joints(track: Track) -> Mended:
    """Mend a track from another tool, each joint by itself. No flips are looked for."""
    times, skeleton, upright = track.times, track.skeleton, track.upright
    is_seen = np.isfinite(upright).all(axis=-1) & np.isfinite(track.joints).all(axis=-1)
    if not is_seen.any():
        raise InputError("The track holds no joint in any frame.")
    world, _ = _whole(times, upright, is_seen, skeleton)
    places, middle = _whole(times, track.joints, is_seen, skeleton)
    world *= _metres_per_unit(world, is_seen, skeleton)
    return Mended(world, places + middle, np.nan_to_num(track.confidence) * is_seen)


def world_of(track: Track) -> np.ndarray:
    """Return the pose in space, (T, J, 3), of the frames in which the athlete is found."""
    world = track.upright if is_tracked(track) else _mended_joints(track).world
    return world[track.found].astype(float)


def mended(track: Track) -> Mended:
    """Mend a track. A later frame may change an earlier one, unless it is cut off by `until`."""
    if not is_tracked(track):
        return _mended_joints(track)
    times, found = track.times, track.found
    world, is_flipped = _unflipped(world_of(track), np.ptp(times[found]) / found.sum())
    seen = np.dstack([track.joints[found], track.confidence[found]])
    seen[is_flipped] = seen[is_flipped][:, list(SWAP)]
    world, seen = (resample(times[found], values, times) for values in (world, seen))
    return Mended(world, seen[..., :2], seen[..., 2] * found[:, None])


def joints_so_far(track: Track) -> np.ndarray:
    """Return the `joints` (T, J, 2), with flips repaired from each frame and earlier ones alone.

    They are NaN where the athlete is lost, since bridging a gap takes a later frame.
    """
    found, result = np.flatnonzero(track.found), track.joints.astype(float)
    if not is_tracked(track):
        return result
    period = np.ptp(track.times) / len(track.times)
    flipped = found[_unflipped(world_of(track), period, causal=True)[1]]
    result[flipped] = result[flipped][:, list(SWAP)]
    return result


def pose_so_far(track: Track) -> np.ndarray:
    """Return the `upright` pose (T, J, 3) in the same way, with NaN where a joint is missing."""
    pose, found = track.upright.astype(float), track.found
    if is_tracked(track):
        pose[found] = _unflipped(pose[found], np.ptp(track.times) / len(pose), causal=True)[0]
    return pose


def steady_body(track: Track) -> np.ndarray:
    """Return the :func:`mended` `world` with its jitter smoothed."""
    return smooth(track.times, mended(track).world, JITTER)


def _checked(world: np.ndarray, skeleton: Skeleton) -> Skeleton:
    if world.shape[1] != len(skeleton.names):
        raise ValueError(f"Expected the skeleton of these {world.shape[1]} joints.")
    return skeleton


@functools.lru_cache(maxsize=64)
def _pairs(skeleton: Skeleton) -> np.ndarray:
    """Return the left and the right joint of each pair, of shape (2, n)."""
    swap = skeleton.mirrored()[1]
    lefts = [j for j, side in enumerate(skeleton.sides) if side == "left" and swap[j] != j]
    return np.array([lefts, [swap[j] for j in lefts]], int)


def facing(world: np.ndarray, skeleton: Skeleton = BLAZEPOSE) -> np.ndarray:
    """Return the level direction of the pelvis's left in each frame, as x + iz of shape (T,).

    The line through the hips gives it whether the body stands, lies, hangs or is upside down.
    As far as that line is upright, in a body on its side, the way that the chest faces gives it.
    Without two hips it is the line through all other pairs of joints. A body that has none, or is
    2-D, has a facing of 1, which turns nothing.
    """
    pairs = _pairs(_checked(world, skeleton))
    hips, shoulders = (skeleton.joints(name) for name in ("hip", "shoulder"))
    left = (world[:, pairs[0]] - world[:, pairs[1]]).sum(axis=1)
    if len(hips) == 2 and (line := world[:, hips[0]] - world[:, hips[1]]).any():
        left = line
    if not (left.any() and world[..., 2].any()):
        return np.ones(len(world), complex)
    spine = np.zeros_like(left)
    if hips and shoulders:
        spine = world[:, hips].mean(axis=1) - world[:, shoulders].mean(axis=1)
    back = np.cross(left, 2 * spine)
    left, back = (v / (np.linalg.norm(v, axis=1, keepdims=True) + 1e-9) for v in (left, back))
    return left[:, 0] + 1j * left[:, 2] + left[:, 1] ** 2 * (back[:, 2] - 1j * back[:, 0])


def turn(vectors: np.ndarray, left: np.ndarray | complex) -> np.ndarray:
    """Turn vectors (T, n, 3) about the vertical, to the athlete's left, up and forward.

    `left` is a :func:`facing` for each frame, or one for all. Lean and pitch are kept.
    """
    level = (vectors[..., 0] + 1j * vectors[..., 2]) * np.exp(-1j * np.angle(left)).reshape(-1, 1)
    return np.stack([level.real, -vectors[..., 1], -level.imag], axis=-1)


def bones(world: np.ndarray, skeleton: Skeleton = BLAZEPOSE) -> np.ndarray:
    """Return the vector along each of a skeleton's B bones, shape (T, B, 3). B may be 0."""
    ends = np.array(list(_checked(world, skeleton).bones.values()), int).reshape(-1, 2)
    return world[:, ends[:, 1]] - world[:, ends[:, 0]]


def standard_body(track: Track) -> np.ndarray:
    """Return the :func:`steady_body` at an adult's size."""
    world = steady_body(track)
    if not is_tracked(track):  # which is mended to that size
        return world
    return world * (BONE / np.linalg.norm(bones(world), axis=-1).mean())


def middles(*groups: list[int], count: int = len(JOINTS)) -> np.ndarray:
    """Return the (P, count) matrix that takes joints to the middles of P groups, or else to 0."""
    return np.array([np.bincount(np.array(g, int), None, count) / (len(g) or 1) for g in groups])


class Parts(NamedTuple):
    """The paths of the P parts of a track's skeleton."""

    world: np.ndarray  #: (T, P, 3)
    pixels: np.ndarray  #: (T, P, 2) or (T, P, 3), as the `joints` are
    confidence: np.ndarray  #: (T, P)
    body: Mended  #: the joints that they are made from


def parts_of(
    track: Track, means: np.ndarray | None = None, standard: bool = False, from_hips: bool = False
) -> Parts:
    """Return the paths of a :func:`mended` track's parts, or of its :func:`standard_body`'s.

    `means` (P, J) takes the joints to the parts; by default each is the middle of all its joints.
    With `from_hips`, they are measured from the hips, and the hips from between the ankles, as far
    as the skeleton has those.
    """
    body, skeleton = mended(track), track.skeleton
    body = body._replace(world=standard_body(track)) if standard else body
    means = skeleton.part_means if means is None else means
    confidence = body.confidence @ means.T
    if from_hips:
        trunk = next(filter(None, map(skeleton.joints, TRUNK)), [])
        hips, ankles = middles(trunk, skeleton.joints("ankle") or trunk, count=means.shape[1])
        origins = np.array([ankles if np.array_equal(own, hips) else hips for own in means])
        # A place is no surer than the joints that it is measured from.
        if trunk:
            confidence = np.minimum(confidence, body.confidence @ origins.T)
        means = means - origins
    return Parts(means @ body.world, means @ body.joints, confidence, body)
