"""The permutation test of the whole motion, and of every place and moment."""

from typing import NamedTuple

import numpy as np

from .._base.parallel import map_clips
from ..classifier.ensemble import Training
from ..classifier.ridge import Ridges, indicators
from ..classifier.scan import PENALTY
from .statistics import either, tail


class Evidence(NamedTuple):
    """The evidence for the true labels, set against that for their shuffles."""

    p_value: float  #: for the better of the whole motion and the scan
    cells: list[np.ndarray]  #: for each moment, the evidence of each cell
    best: np.ndarray  #: (21,) the evidence of each moment's best cell
    p_values: np.ndarray  #: (21,) of `best`, against each shuffle's best of all moments
    luck: float  #: the best of all moments in the median shuffle


def weigh_evidence(training: Training, shuffles: np.ndarray, n_jobs: int | None) -> Evidence:
    """Test the first row of `shuffles`, the true labels, against the others."""
    freedom = int(shuffles.max())
    # The last indicator of two is minus the first, and adds nothing.
    targets = indicators(shuffles, freedom + 1)[..., : 1 if freedom == 1 else None]
    targets = np.ascontiguousarray(targets.transpose(1, 0, 2))
    whole = np.max([c.ridge.evidence(targets, freedom)[0] for c in training.candidates], axis=0)
    cells = map_clips(
        lambda sight: Ridges.of(sight.cells(), PENALTY).evidence(targets, freedom),
        training.sights,
        n_jobs,
        "Shuffling labels",
    )
    by_moment = np.array([evidence.max(axis=0) for evidence in cells])
    strongest = by_moment.max(axis=0)
    return Evidence(
        p_value=either(whole, strongest),
        cells=[evidence[:, 0] for evidence in cells],
        best=by_moment[:, 0],
        p_values=tail(by_moment[:, 0], strongest),
        luck=np.median(strongest[1:]),
    )
