"""The frame differences of the athlete alone, in which a tell is looked for."""

from typing import Any

import cv2
import numpy as np

from .._base.errors import InputError
from .._base.parallel import map_clips
from ..video import check_clips
from .masks import FrameDifference, Masker
from .record import LAST_STEP, motion_of


class AthleteDifference(FrameDifference):
    """D(x, y, t) as the motion of the athlete and what they hold, without other people or a ball.

    The athlete is the tracked person where an estimator uses the body, and otherwise whoever moves
    most. :func:`find_tell` uses this mask, and so does the model that it returns. With it, each
    moment of that model's scan ends at its step. No later frame may reach a moment, so without a
    body the scan leaves out only what `avoid` says.

    Parameters
    ----------
    threshold, interval, stabilize
        As for :class:`FrameDifference`.
    avoid : bool ndarray of shape (n_moments, rows, columns), optional
        Parts of the picture to leave out, whoever moves there, at evenly spaced moments from the
        window's start to its end. A ball that passes over the athlete is left out in this way.

    Examples
    --------
    >>> from sktwmhi import AthleteDifference, make_swings
    >>> AthleteDifference().transform(make_swings(2, random_state=0).clips)[0].shape
    (41, 128, 128)
    """

    _is_for_tells = True

    def __init__(
        self,
        threshold: float | str = "auto",
        interval: float = 1 / 30,
        stabilize: bool = True,
        avoid: np.ndarray | None = None,
    ) -> None:
        super().__init__(threshold, interval, stabilize)
        self.avoid = avoid

    def _check(self) -> None:
        super()._check()
        if self.avoid is not None and (np.ndim(self.avoid) != 3 or not np.size(self.avoid)):
            raise InputError(
                f"avoid must have shape (n_moments, rows, columns), got {np.shape(self.avoid)}."
            )

    def _whole(self) -> Masker:
        return FrameDifference(self.threshold, self.interval, self.stabilize)

    def _kept(self, cells: np.ndarray, steps: np.ndarray) -> np.ndarray:
        if self.avoid is None:
            return cells
        avoid, size = np.asarray(self.avoid, np.uint8), cells.shape[:0:-1]
        zones = np.array(
            [cv2.resize(a, size, interpolation=cv2.INTER_NEAREST_EXACT) for a in avoid]
        )
        return cells & (zones == 0)[np.rint(steps * (len(avoid) - 1) / LAST_STEP).astype(int)]

    def transform(self, X: Any) -> list[np.ndarray]:
        """Return a list with each clip's masks, bool (T, H, W), of at most 480 pixels a side."""
        return map_clips(lambda c: motion_of(c, self).masks, check_clips(X), None, "Finding motion")
