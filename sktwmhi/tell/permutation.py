"""The max-statistic permutation test of the whole motion, and of every place and moment."""

from typing import NamedTuple

import numpy as np

from .._base.parallel import map_clips
from ..classifier.ensemble import Designs, Ensemble
from ..classifier.member import Design
from ..classifier.outcome import Outcome
from ..classifier.ridge import Ridges
from .statistics import either, tail

SUPPORTED = 0.2  # a member's share of the scores


class PermutationTest(NamedTuple):
    """The log Bayes factors of the true labels, set against those of their shuffles."""

    p_value: float  #: for the better of the whole motion and the scan
    cells: dict[Design, list[np.ndarray]]  #: for each design and moment, that of each cell
    best: np.ndarray  #: (21,) that of each moment's best cell
    p_values: np.ndarray  #: (21,) of `best`, against each shuffle's best of all moments
    null_median: float  #: the best of all moments in the median shuffle
    breadth: float  #: the share of all cells that stand out by themselves


def shuffled_targets(outcome: Outcome, shuffles: np.ndarray) -> np.ndarray:
    """Return the targets, shape (n, B, C), of B rows of values."""
    # The last indicator of two is minus the first, and adds nothing.
    targets = outcome.targets(shuffles)[..., : 1 if outcome.freedom == 1 else None]
    return np.ascontiguousarray(targets.transpose(1, 0, 2))


def _factors(
    design: Design, outcome: Outcome, shuffles: np.ndarray, n_jobs: int | None
) -> tuple[np.ndarray, list[np.ndarray]]:
    """Return each shuffle's log Bayes factor of the whole motion, and of each moment's cells."""
    freedom, targets = outcome.freedom, shuffled_targets(outcome, shuffles[:, design.clips])
    whole = np.max([r.log_bayes_factor(targets, freedom)[0] for *_, r in design.candidates], 0)
    cells = map_clips(
        lambda stack: Ridges.of(stack.cells(), stack.penalty).log_bayes_factor(targets, freedom),
        design.stacks,
        n_jobs,
        "Shuffling labels",
    )
    return whole, cells


def permutation_test(
    designs: Designs, ensemble: Ensemble, shuffles: np.ndarray, n_jobs: int | None
) -> PermutationTest:
    """Test the first row of `shuffles`, the true labels, against the others.

    Each shuffle gets the best of the pixels and the body. Only a member that held-out groups
    support says when and where, since the other may know the scene and nothing else.
    """
    shares = dict(zip(designs, (1 - ensemble.body_share, ensemble.body_share), strict=True))
    factors = {
        design: _factors(design, ensemble.outcome, shuffles, n_jobs) for design in designs if design
    }
    whole = np.max([whole for whole, _ in factors.values()], axis=0)
    strongest = np.max([each.max(axis=0) for _, cells in factors.values() for each in cells], 0)
    cells = {d: [each[:, 0] for each in factors[d][1]] for d in factors if shares[d] >= SUPPORTED}
    best = np.max([[each.max() for each in moments] for moments in cells.values()], axis=0)
    every = np.concatenate([each for design in cells for each in factors[design][1]])
    alone = np.mean(every >= every[:, :1], axis=1) <= max(0.01, 1 / len(shuffles))
    p_values, median = tail(best, strongest), np.median(strongest[1:])
    return PermutationTest(either(whole, strongest), cells, best, p_values, median, alone.mean())
