"""Every explanation of a result other than a tell, tried in turn."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import linalg
from scipy.stats import rankdata

from ..classifier.ensemble import Designs
from ..classifier.held_out import HeldOut
from ..classifier.member import Design
from ..motion.summary import Summary
from ..validation.dataset import Dataset
from ..validation.folds import CLIPS
from ..validation.labels import combine
from .clues import Clue, Trials, build_of, clues_of
from .confounds import Confound, judge, of_the_order, of_the_picture, recording_confound
from .drift import drifts
from .looks import Looks
from .permutation import PermutationTest
from .scoring import Scorer
from .timing import lags_of

EVERYWHERE = 0.3  # two people differ in at least this share of the places and moments
SHIFTED = 0.3  # a shift in time explains a difference if it makes this share of it, and is broad
STYLE = 0.05  # and by at most this share of the motion's energy, whereas two actions differ by more


def _contrast(design: Design, targets: np.ndarray) -> float:
    """Return the energy of what goes with the targets (n, C), over that of the mean motion."""
    basis, between, shared = linalg.orth(np.float64(targets), 1e-5).T, 0.0, 1e-12
    for stack in design.stacks:
        pictures = np.float32(stack.pictures.reshape(len(targets), -1))
        luck = len(basis) * pictures.var(axis=0).sum()
        between += (np.square(basis @ pictures).sum() - luck) / len(targets)
        shared += np.square(pictures.mean(axis=0)).sum()
    return float(between / shared)


def other_explanations(
    data: Dataset,
    summaries: Sequence[Summary],
    looks: Sequence[Looks],
    trials: Trials,
    held: HeldOut,
    held_out: str,
    designs: Designs,
    test: PermutationTest | None,
) -> tuple[list[Confound], np.ndarray | None]:
    """Return the confounds and, if timing is one, the steps (n,) by which each clip runs ahead.

    `test` is None if the motion showed no difference.
    """
    scorer = Scorer(data)

    def tried(name: str, clue: Clue) -> Confound:
        return judge(name, clue, trials, scorer, held.labels)

    clues = clues_of(summaries, looks, designs.body is not None)
    confounds = of_the_picture({name: tried(name, clue) for name, clue in clues.items()})

    is_known = data.order is not None
    listed = np.arange(len(data.clips)) if data.order is None else data.order
    order, drift = tried("order", Clue(rankdata(listed), width=0.2)), is_known
    if not data.measured:
        blocks, n_shuffles = combine(data.labels, data.strata), len(trials.shuffles) - 1
        drift = drifts(listed, blocks, held.scores, designs.main, n_shuffles, trials.rng)
    # A measurement has no blocks within which to look, so any trend in it may be a drift.
    confounds.append(
        of_the_order(order, drift and (order.confounds or not data.measured), is_known)
    )
    if data.recordings is not None and not data.measured:
        confounds.append(recording_confound(data.labels, data.strata, held_out != CLIPS))

    if test is None:
        return confounds, None
    design = max(test.cells, key=lambda one: max(cells.max() for cells in test.cells[one]))
    targets = trials.outcome.targets(data.values[design.clips])
    lags = lags_of(design, targets)
    if lags.share >= SHIFTED and test.breadth >= EVERYWHERE / 2:
        steps = np.zeros(len(data.clips))
        steps[design.clips] = lags.steps
        timing = replace(tried("timing", Clue(steps)), confounds=True, motion_adds=False)
        return [*confounds, timing], steps
    # Without a body, a stance can't be told from a build. One motion that differs a little
    # everywhere, and before it starts, may come from two people unless the athletes are named.
    is_unknown = designs.body is None and data.groups is None
    if is_unknown and test.breadth >= EVERYWHERE and _contrast(design, targets) <= STYLE:
        person = tried("person", build_of(looks))
        if person.p_value is not None and person.p_value <= trials.alpha:
            confounds.append(replace(person, confounds=True, motion_adds=False))
    return confounds, None
