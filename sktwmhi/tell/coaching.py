"""What to tell the athlete, once a difference is known to be real: where, how much, and a rule."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..classifier.body import BodyDesign
from ..observation import Observation
from ..validation.dataset import Dataset
from ..validation.labels import combine, within
from .clues import Trials
from .cue import Cue, index_of, with_height
from .locate import Evidence, locate
from .parts import other_parts
from .permutation import PermutationTest
from .rule import Rule, find_rule
from .scale import measure_bodies
from .statistics import classes_of


class Coaching(NamedTuple):
    """The fields of a `Tell` that say what to look at."""

    cue: Cue | None = None
    heatmap: np.ndarray | None = None
    other_parts: Sequence[str] = ()
    rule: Rule | None = None


def coaching_of(
    data: Dataset,
    observations: list[Observation],
    body: BodyDesign | None,
    test: PermutationTest,
    trials: Trials,
    known: np.ndarray,
    peak: float | None,
    in_time: np.ndarray,
    shown: int,
) -> Coaching:
    """Return what differs within the `known` strata (n,), at the peak or another step `in_time`.

    The heat map is of the clip `shown`.
    """
    courses, _, height = measure_bodies(observations) if body else (np.zeros(0), None, None)
    labels, strata = classes_of(data), combine(data.strata, known)
    evidence = Evidence(observations, courses, labels, strata, test.cells, test.null_median)
    cue, heatmap = locate(evidence, body, peak, shown, in_time)
    if not (cue and body):
        return Coaching(cue, heatmap)
    others = other_parts(body, cue, within(trials.targets, known), trials.outcome.freedom)
    rule = None
    if cue.share is not None and cue.step is not None:
        index = index_of(cue, body.skeleton)
        rule = find_rule(courses, cue, index, labels, body.recordings, trials.folds, trials.alpha)
    return Coaching(with_height(cue, height), heatmap, others, rule)
