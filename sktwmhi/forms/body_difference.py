"""Finding the part of the body and the moment at which a clip differs most, and naming them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..motion.posture import facing, resample, turn
from ..tracks.skeleton import SIDES
from .difference import Difference
from .postures import PHASES, Postures, metres_per_unit

LEFT, UP, FORWARD = range(3)
_TRUNK = "hips", "left shoulder", "right shoulder"
_WAYS = {
    LEFT: ("further right", "further left"),
    UP: ("lower", "higher"),
    FORWARD: ("further back", "further forward"),
}
_IN_PICTURE = "further left in the picture", "further right in the picture"
_FINE = np.linspace(PHASES[0], PHASES[-1], 2 * len(PHASES) - 1)
_SLACK = 0.2  # of the motion, by which two clips may be out of step
_DEPTH = 0.5  # what a gap along the line of sight counts for, since one camera only guesses it
_NOISE = 0.02  # metres; the tracker's, which even copies of one form would differ by
_ALIKE = 0.6  # of the largest gap, from which the other side, or another moment, shares in it
_RISE = 0.12  # metres that the trunk must rise or fall for a movement to have a top or a bottom


def _paired(own: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices of the postures that match, by dynamic time warping (Sakoe and Chiba)."""
    n = len(own)
    cost = np.linalg.norm((own[:, None] - other).reshape(n, n, -1), axis=-1)
    cost[np.abs(_FINE[:, None] - _FINE) > _SLACK] = np.inf
    total = np.full((n + 1, n + 1), np.inf)
    total[0, 0] = 0
    for i, j in np.argwhere(np.isfinite(cost)).tolist():
        total[i + 1, j + 1] = cost[i, j] + min(total[i, j], total[i, j + 1], total[i + 1, j])
    path = [(n, n)]
    while path[-1] != (1, 1):
        i, j = path[-1]
        path.append(min([(i - 1, j - 1), (i - 1, j), (i, j - 1)], key=total.__getitem__))
    mine, theirs = np.array(path[::-1]).T - 1
    return mine, theirs


def _gaps(postures: Postures, own: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Return each part's offset in metres, (n, P, N, 3), between n pairs of postures."""
    if not postures.is_filmed:
        return own - other
    # The tracker only guesses which way each faces, so they are turned to agree best.
    mine, theirs = (places[..., LEFT] + 1j * places[..., FORWARD] for places in (own, other))
    twist = np.angle((mine * theirs.conj()).sum(axis=(0, 2), keepdims=True))
    level = mine - theirs * np.exp(1j * twist.round(6))
    gaps = np.stack([level.real, (own - other)[..., UP], level.imag], axis=-1)
    # Places are level offsets from the hips, so hips that are off would seem to move all else.
    gaps[..., ::2] -= np.median(gaps[..., ::2], axis=2, keepdims=True)
    away = np.array([[[0.0, 0.0, 1.0]]])
    sight = np.concatenate([turn(away, facing(world).mean()) for world in postures.worlds])
    return gaps - (1 - _DEPTH) * (gaps * sight).sum(axis=-1, keepdims=True) * sight


def _other_side(name: str) -> str:
    return name.replace("left", "right") if "left" in name else name.replace("right", "left")


def _what(
    gaps: np.ndarray, names: list[str], part: int, axis: int, is_flat: bool
) -> tuple[str, str]:
    """Return the part, or the pair of them, and the way it is off, given the gaps (N, 3)."""
    name, is_more = names[part], bool(gaps[part, axis] > 0)
    side, _, kind = name.partition(" ")
    if side in SIDES and (twin := _other_side(name)) in names:
        share = gaps[names.index(twin), axis] / gaps[part, axis]
        both = "feet" if kind == "foot" else f"{kind}s"
        if share > _ALIKE:
            name = both
        elif share < -_ALIKE and axis == LEFT and not is_flat:
            return both, "wider apart" if is_more == (side == "left") else "closer together"
    return name, (_IN_PICTURE if is_flat and axis == LEFT else _WAYS[axis])[is_more]


def _when(heights: np.ndarray, step: int, shares: np.ndarray) -> str:
    """Return a step in words, given the trunk's heights and the gap's share of its largest."""
    if shares.min() > _ALIKE:
        return " throughout"
    ends = heights[[0, -1]]
    for word, extreme in (("bottom", heights.min()), ("top", heights.max())):
        travel = np.abs(ends - extreme).max()
        if np.abs(ends - extreme).min() > _RISE and abs(heights[step] - extreme) < travel / 4:
            return f" at the {word} of the movement"
    tenth = round(10 * _FINE[step])
    return {0: " at the start", 10: " at the end"}.get(tenth, f", {tenth}0% of the way through")


def _figures(
    own: np.ndarray, gaps: np.ndarray, names: list[str], part: int, axis: int
) -> dict[str, Any]:
    """Return a posture (N, 3) and the one that it has these gaps from, seen across the axis."""
    if axis == UP:
        axis = LEFT if np.ptp(own[:, LEFT]) >= np.ptp(own[:, FORWARD]) else FORWARD
    both = np.array([own, own - gaps], float)[..., [axis, UP]].round(3).tolist()
    mine, theirs = (dict(zip(names, places, strict=True)) for places in both)
    view = "front" if axis == LEFT else "side"
    return {"view": view, "part": names[part], "own": mine, "other": theirs}


def body_difference(
    postures: Postures, reference: np.ndarray, spread: np.ndarray, possessives: Sequence[str]
) -> Difference:
    """Compare a clip with the `Postures.maps` of a reference, in units of the usual `spread`.

    The `possessives` are those of a `BodyUse`.
    """
    own, other, spread = (
        resample(PHASES, maps * metres_per_unit(maps), _FINE)
        for maps in (postures.maps, reference, spread)
    )
    mine, theirs = _paired(own, other)
    gaps = gaussian_filter1d(_gaps(postures, own[mine], other[theirs]), 1.5, axis=0)
    variance = (spread**2).sum(axis=-1)[theirs]
    frames = postures.frames_at(_FINE)[mine]
    cost = (gaps**2).sum(axis=-1) / (variance + variance.mean() + _NOISE**2)
    cost *= np.maximum(postures.confidence[frames], 0.01)  # a hidden part's place is a guess
    pair, person, part = map(int, np.unravel_index(cost.argmax(), cost.shape))
    step, frame = int(mine[pair]), frames[pair]

    name, words, figures, names = None, None, None, list(postures.skeleton.parts)
    if cost.max() > 0:
        axis = int(np.abs(gaps[pair, person, part]).argmax())
        course = gaps[:, person, part, axis]
        is_flat = not postures.worlds[..., 2].any()
        name, way = _what(gaps[pair, person], names, part, axis, is_flat)
        if postures.clip.mirror:  # the words are for the athlete, who wasn't mirrored
            name, way = _other_side(name), _other_side(way)
        trunk = [names.index(one) for one in _TRUNK if one in names] or slice(None)
        heights = own[:, person][:, trunk, UP].mean(axis=1)
        whose = possessives[person] and f"the {possessives[person]}"
        words = f"{whose}{name} {way}{_when(heights, step, course / course[pair])}"
        figures = _figures(own[step, person], gaps[pair, person], names, part, axis)

    def travel(places: np.ndarray, at: int) -> float:
        return float(np.linalg.norm(np.ptp(places[max(0, at - 4) : at + 5, person, part], axis=0)))

    x, y = postures.pixels[frame, person, part].clip(0, postures.size).tolist()
    across, down = postures.in_square(frames[[pair]])[0, person, part].tolist()
    more, size = travel(own, step) > travel(other, theirs[pair]), float(np.sqrt(cost.max()))
    time, phase = float(postures.times[frame]), float(_FINE[step])
    index = person * len(names) + part
    of_body = name, words, index, float(_FINE[theirs[pair]]), figures
    return Difference(time, phase, x, y, across, down, more, size, *of_body)
