"""Bodies laid over the usual one of a set, so that what is left is how each moved differently.

Nothing here sees a label, and each moment is made from itself and the earlier ones.
"""

import numpy as np

from ..features.curves import seen_mean


def seen_median(values: np.ndarray) -> np.ndarray:
    """Return the median along the first axis of the values that aren't NaN, or NaN."""
    ranked, count = np.sort(values, axis=0), np.sum(values == values, axis=0, keepdims=True)
    low, high = (np.take_along_axis(ranked, i // 2, 0)[0] for i in ((count - 1).clip(0), count))
    return (low + high) / 2


def superimpose(curves: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Shift, scale and turn `joint_curves` (..., 2, 21, J + 1, 3) onto usual places (21, J + 1, 3).

    This is Procrustes superimposition, with the turn about the vertical alone. Each moment's scale
    and turn are those that fit best up to it.
    """
    curves = curves.copy()
    own, target = curves[..., 0, :, :-1, :], usual[..., :-1, :] + 0 * curves[..., 0, :, :-1, :]
    own += (middle := np.nan_to_num(seen_mean(target, -2))) - seen_mean(own + 0 * target, -2)
    one, other = (np.nan_to_num(places - middle) for places in (own + 0 * target, target))
    level = (one[..., 0] + 1j * one[..., 2]) * (other[..., 0] - 1j * other[..., 2])
    sizes = [np.square(places).sum(axis=(-2, -1)).cumsum(axis=-1) + 1e-9 for places in (one, other)]
    curves *= np.sqrt(sizes[1] / sizes[0])[..., None, :, None, None]
    if curves[..., 2].any(where=curves[..., 2] == curves[..., 2]):  # a 2-D body can't be turned
        back = np.exp(-1j * np.angle(level.sum(axis=-1).cumsum(axis=-1)))[..., None, :, None]
        turned = (curves[..., 0] + 1j * curves[..., 2]) * back
        curves[..., 0], curves[..., 2] = turned.real, turned.imag
    # A clip that starts late has travelled the usual way by then.
    travel = curves[..., 0, :, -1, :]
    first = np.isnan(travel[..., :1]).argmin(axis=-2)[..., None]
    travel -= np.nan_to_num(np.take_along_axis(travel - usual[..., -1, :], first, -2)) * (first > 0)
    return curves


def usual_places(curves: np.ndarray) -> np.ndarray:
    """Return the median places (n_people, 21, J + 1, 3) of n clips' curves, once superimposed."""
    # Clips that start later were turned by a later facing, so the earliest give the first guess.
    starts = np.isnan(curves[:, 0, 0, :, -1, 0]).argmin(axis=1)
    earliest = curves[starts <= np.quantile(starts, 0.25, method="higher"), :, 0]
    guess = np.where(np.isnan(guess := seen_median(earliest)), seen_median(curves[:, :, 0]), guess)
    return seen_median(superimpose(curves, guess)[:, :, 0])
