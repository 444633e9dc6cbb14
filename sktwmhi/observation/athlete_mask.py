"""The frame differences of the athlete alone, in which a tell is looked for."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._base.errors import InputError
from ..datasets.inputs import check_clips
from ..motion.masks import Differences
from ..motion.record import Motion
from .gate import map_observed
from .masks import FrameDifference, whole_motion
from .observation import Observation
from .ownership import divide


@dataclass(repr=False, eq=False)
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

    avoid: np.ndarray | None = None

    def _recipe(self) -> Differences:
        if self.avoid is not None and (np.ndim(self.avoid) != 3 or not np.size(self.avoid)):
            raise InputError(
                f"avoid must have shape (n_moments, rows, columns), got {np.shape(self.avoid)}."
            )
        return super()._recipe()

    def _motion(self, observation: Observation) -> Motion:
        return divide(observation, whole_motion(observation), self.avoid)[0]

    def transform(self, X: Any) -> list[np.ndarray]:
        """Return a list with each clip's masks, bool (T, H, W), of at most 480 pixels a side."""
        clips, needs = check_clips(X), self._needs()
        return map_observed(lambda o: self._motion(o).masks, clips, needs, None, "Finding motion")
