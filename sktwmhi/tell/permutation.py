"""The max-statistic permutation test of the whole motion, and of every place and moment."""

from typing import NamedTuple

import numpy as np

from .._base.parallel import map_clips
from ..classifier.ensemble import Design
from ..classifier.ridge import Ridges, indicators
from ..classifier.scan import PENALTY
from .statistics import either, tail


class PermutationTest(NamedTuple):
    """The log Bayes factors of the true labels, set against those of their shuffles."""

    p_value: float  #: for the better of the whole motion and the scan
    cells: list[np.ndarray]  #: for each moment, that of each cell
    best: np.ndarray  #: (21,) that of each moment's best cell
    p_values: np.ndarray  #: (21,) of `best`, against each shuffle's best of all moments
    null_median: float  #: the best of all moments in the median shuffle


def permutation_test(design: Design, shuffles: np.ndarray, n_jobs: int | None) -> PermutationTest:
    """Test the first row of `shuffles`, the true labels, against the others."""
    freedom = int(shuffles.max())
    # The last indicator of two is minus the first, and adds nothing.
    targets = indicators(shuffles, freedom + 1)[..., : 1 if freedom == 1 else None]
    targets = np.ascontiguousarray(targets.transpose(1, 0, 2))
    whole = np.max([r.log_bayes_factor(targets, freedom)[0] for *_, r in design.candidates], 0)
    cells = map_clips(
        lambda stack: Ridges.of(stack.cells(), PENALTY).log_bayes_factor(targets, freedom),
        design.stacks,
        n_jobs,
        "Shuffling labels",
    )
    by_moment = np.array([factors.max(axis=0) for factors in cells])
    strongest = by_moment.max(axis=0)
    return PermutationTest(
        p_value=either(whole, strongest),
        cells=[factors[:, 0] for factors in cells],
        best=by_moment[:, 0],
        p_values=tail(by_moment[:, 0], strongest),
        null_median=np.median(strongest[1:]),
    )
