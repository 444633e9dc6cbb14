"""The max-statistic permutation test of the whole motion, and of every place and moment."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from .._base.parallel import map_clips
from ..classifier.ensemble import Designs, Ensemble
from ..classifier.outcome import Outcome
from ..classifier.ridge import Ridges, evidence_of
from ..classifier.scan import log_bayes_factors
from ..features.moments import STEPS
from ..validation.labels import within
from .statistics import either, tail

SUPPORTED = 0.2  # a member's share of the scores


class PermutationTest(NamedTuple):
    """The log Bayes factors of the true labels, set against those of their shuffles."""

    until: np.ndarray  #: (21,) p-values for the better of the whole motion and the scan, so far
    cells: dict[Any, list[np.ndarray]]  #: for each design and moment, that of each cell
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
    design: Any, targets: np.ndarray, freedom: int, n_jobs: int | None
) -> tuple[np.ndarray, list[np.ndarray]]:
    """Return each shuffle's log Bayes factors: of all motion so far, (21, B), and of each cell."""
    whole = np.full((len(STEPS), targets.shape[1]), -np.inf)
    if design.is_body:
        whole[:] = [evidence_of(k.ridges, targets, freedom).max(0) for k in design.kernels_until()]
    elif design.whole:  # the pixels' descriptor is of the whole window alone
        whole[-1] = evidence_of(design.whole.ridges, targets, freedom).max(axis=0)

    def scan(stack: Any) -> np.ndarray:
        return log_bayes_factors(stack, Ridges.of(stack.cells(), stack.penalty), targets, freedom)

    return whole, map_clips(scan, design.stacks, n_jobs, "Shuffling labels")


def permutation_test(
    designs: Designs,
    ensemble: Ensemble,
    shuffles: np.ndarray,
    known: np.ndarray,
    n_jobs: int | None,
) -> PermutationTest:
    """Test the first row of `shuffles`, the true labels, against the others.

    Only what the labels hold within the `known` strata (n,) counts. Each shuffle gets the best of
    the pixels and the body. Only a member that has a share of the scores says when and where.
    """
    shares: dict[Any, float] = dict(
        zip(designs, (1 - ensemble.body_share, ensemble.body_share), strict=True)
    )
    factors = {}
    for design in [one for one in shares if one]:
        targets = shuffled_targets(ensemble.outcome, shuffles[:, design.clips])
        targets = within(targets, known[design.clips])
        factors[design] = _factors(design, targets, ensemble.outcome.freedom, n_jobs)
    supported = [design for design in factors if shares[design] >= SUPPORTED]

    def statistics(among: Iterable[Any]) -> tuple[np.ndarray, np.ndarray]:
        """Return the best of the whole motion, and of the cells so far, each (21, B)."""
        wholes, cells = zip(*(factors[design] for design in among), strict=True)
        scanned = np.max([[each.max(axis=0) for each in own] for own in cells], axis=0)
        return np.max(wholes, axis=0).clip(-1e9), np.maximum.accumulate(scanned)

    whole, so_far = statistics(factors)
    until = np.array([*map(either, *statistics(supported))])
    until[-1] = either(whole[-1], so_far[-1])
    cells = {d: [each[:, 0] for each in factors[d][1]] for d in supported}
    best = np.max([[each.max() for each in moments] for moments in cells.values()], axis=0)
    every = np.concatenate([each for design in cells for each in factors[design][1]])
    alone = np.mean(every >= every[:, :1], axis=1) <= max(0.01, 1 / len(shuffles))
    median = float(np.median(so_far[-1, 1:]))
    return PermutationTest(until, cells, best, tail(best, so_far[-1]), median, alone.mean())
