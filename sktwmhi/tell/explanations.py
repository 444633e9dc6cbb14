"""Every explanation of a result other than a tell, tried in turn."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import linalg
from scipy.stats import rankdata

from ..classifier.ensemble import Designs
from ..classifier.held_out import HeldOut
from ..classifier.pixels import Design
from ..features.summary import Summary
from ..observation import Observation
from ..validation.dataset import Dataset
from ..validation.folds import CLIPS
from .clues import Clue, Trials, build_of, clues_of, proportions_of
from .confounds import Confound, cleared, judge, of_the_picture, recording_confound
from .drift import drifts
from .looks import Looks
from .permutation import PermutationTest
from .time_axis import TimeAxis
from .timing import body_moments, lags_of, pixel_moments

SHIFTED = 0.3  # a shift in time explains a difference if it makes this share of it
# Shares of the places and moments: those in which a shift shows, at least; those in which two
# people differ; and the same where the first frames don't show that they are two.
BROAD, TWO_PEOPLE, EVERYWHERE = 0.15, 0.3, 0.6
# Two people differ by at most this share of the motion's energy, and two actions by more. Clips of
# uneven length are out of step, which blurs their means and halves both figures.
STYLE = 0.1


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
    seen: Sequence[Observation],
) -> tuple[list[Confound], np.ndarray | None]:
    """Return the confounds and, if timing is one, the steps (n,) by which each clip runs ahead.

    `test` is None if the motion showed no difference. Otherwise `seen` holds any athletes' tracks.
    """
    tried = partial(judge, trials=trials, motion=held.judged)
    clues = clues_of(summaries, looks, designs.body is not None)
    if designs.body and data.clips[0].is_track and data.groups is None:  # a track has no clothes
        clues["person"] = proportions_of(designs.body)
    confounds = of_the_picture({name: tried(name, clue) for name, clue in clues.items()})

    if data.order is None:  # the order of the list is no evidence: it often follows the label
        confounds.append(cleared("order"))
    else:
        order = tried("order", Clue(rankdata(data.order), width=0.2, exact=True))
        # A measurement has no blocks within which to look, so any trend in it may be a drift.
        drift = order.confounds
        if not data.measured:
            drift = test is not None and drifts(data.order, data.labels, held.scores)
        # Motion that is steady within each block and changes between them is more than drift.
        confounds.append(replace(order, drift=drift, motion_adds=order.motion_adds or not drift))
    if data.recordings is not None and not data.measured:
        confounds.append(recording_confound(data.labels, data.strata, held_out != CLIPS))

    if test is None:
        return confounds, None
    targets = trials.outcome.targets(data.values[(design := designs.main).clips])
    # Joints move smoothly, so a shift shows better in them than in the pixels.
    moments = pixel_moments(design) if isinstance(design, Design) else body_moments(design, seen)
    lags, share = lags_of(moments, targets)
    if share >= SHIFTED and test.breadth >= BROAD:
        steps = np.zeros(len(data.clips))
        steps[design.clips] = lags
        timing = replace(tried("timing", Clue(steps)), confounds=True, motion_adds=False)
        return [*confounds, timing], steps
    # Without a body, a stance can't be told from a build. One motion that differs a little
    # everywhere may come from two people, unless the athletes are named.
    if isinstance(design, Design) and data.groups is None and test.breadth >= TWO_PEOPLE:
        style = STYLE if TimeAxis.of(data.clips, summaries).even else STYLE / 2
        contrast, person = _contrast(design, targets), tried("person", build_of(looks))
        is_seen = person.p_value is not None and person.p_value <= trials.alpha
        is_slight_everywhere = contrast <= style / 2 and test.breadth >= EVERYWHERE
        if is_slight_everywhere or (is_seen and contrast <= style):
            confounds.append(replace(person, confounds=True, motion_adds=False))
    return confounds, None
