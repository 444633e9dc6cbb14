"""Cross-validating the ensemble, as a whole and moment by moment."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._base.parallel import map_clips
from ..features.moments import STEPS
from ..validation.folds import Folds
from .calibration import most_probable
from .ensemble import ClipFeatures, Design, Ensemble


class HeldOut(NamedTuple):
    """Each clip as predicted by the ensemble of the fold that tests it."""

    scores: np.ndarray  #: (n, C)
    labels: np.ndarray  #: (n,)
    around: np.ndarray  #: (21, n) from each moment and its two neighbours, if asked for
    until: np.ndarray  #: (21, n) from each moment and all before it, if asked for
    fold: np.ndarray  #: (n,)
    is_fair: np.ndarray  #: (n,) whether the fold had learned the clip's class


def cross_validate(
    features: Sequence[ClipFeatures],
    labels: np.ndarray,
    folds: Folds,
    by_moment: bool,
    n_jobs: int | None,
) -> tuple[HeldOut, Design]:
    """Return the held-out predictions, and the design of all clips, which shares their threads."""
    n, n_classes = len(labels), labels.max() + 1
    predicted, fold = np.zeros((2, n), int)
    around, until = np.zeros((2, len(STEPS), n), int)
    held = HeldOut(np.zeros((n, n_classes)), predicted, around, until, fold, np.zeros(n, bool))

    def run(number: int) -> Design | None:
        if number < 0:
            design = Design(features)
            _ = by_moment and design.stacks
            return design
        train, test = folds[number]
        design = Design([features[i] for i in train])
        ensemble = Ensemble.fit(design, labels[train], n_classes, always_scan=by_moment)
        held.scores[test], moments = ensemble.scores([features[i] for i in test])
        predicted[test] = most_probable(held.scores[test], ensemble.priors)
        fold[test], held.is_fair[test] = number, np.isin(labels[test], labels[train])
        if by_moment and ensemble.scan and moments is not None:
            for last in range(len(STEPS)):
                spans = slice(max(last - 1, 0), last + 2), slice(last + 1)
                pooled = np.array([ensemble.scan.pool(moments, span) for span in spans])
                around[last, test], until[last, test] = most_probable(pooled, ensemble.priors)
        return None

    design = map_clips(run, range(-1, len(folds)), n_jobs, "Testing on unseen clips")[0]
    assert design is not None
    return held, design
