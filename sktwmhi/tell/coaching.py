"""What to tell the athlete, once a difference is known to be real: where, how much, and a rule."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..classifier.body import BodyDesign
from ..classifier.kernel import Kernels, distances
from ..classifier.ridge import evidence_of
from ..features.moments import STEPS
from ..observation import Observation
from ..validation.dataset import Dataset
from ..validation.labels import combine, within
from .clues import Trials
from .cue import Cue, points_of, with_height
from .locate import Evidence, locate, near
from .permutation import PermutationTest
from .rule import Rule, find_rule
from .scale import measure_bodies
from .statistics import classes_of

MOST = 2  # further parts
ADDS = 3  # the log Bayes factor by which a part must improve on those before it


class Coaching(NamedTuple):
    """The fields of a `Tell` that say what to look at."""

    cue: Cue | None = None
    heatmap: np.ndarray | None = None
    other_parts: Sequence[str] = ()
    rule: Rule | None = None


def _other_parts(design: BodyDesign, cue: Cue, targets: np.ndarray, freedom: int) -> list[str]:
    """Return the parts that add to the cue's, by forward selection on their curves so far.

    A part must show the outcome by itself too, or it might only help to cancel the first's noise.
    """
    skeleton, last = design.skeleton, len(STEPS) if cue.step is None else near(cue.step)[-1] + 1
    moments, size = design.scale.moments(design.views[-1][:, [cue.person]]), design.usual[0, 0].size
    rows = np.stack([moment[..., :size] for moment in moments[:last]], axis=2)
    rows = rows.reshape(*rows.shape[:3], -1, 3)
    squares = [distances(rows[..., list(own), :]) for own in skeleton.parts.values()]

    def evidence(*parts: int) -> float:
        kernels = Kernels.of(np.sum([squares[part] for part in parts], axis=0))
        return float(evidence_of(kernels.ridges, targets[:, None], freedom).max())

    chosen = [points_of(skeleton)[str(cue.part)].part]
    telling = [part for part in range(len(squares)) if evidence(part) > ADDS + np.log(len(squares))]
    while len(chosen) <= MOST and (left := [part for part in telling if part not in chosen]):
        found = [evidence(*chosen, part) for part in left]
        if max(found) < evidence(*chosen) + ADDS:
            break
        chosen.append(left[np.argmax(found)])
    return [list(skeleton.parts)[part] for part in chosen[1:]]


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
    others = _other_parts(body, cue, within(trials.targets, known), trials.outcome.freedom)
    rule = None
    if cue.share is not None and cue.step is not None:
        rule = find_rule(courses, cue, body, labels, trials)
    return Coaching(with_height(cue, height), heatmap, others, rule)
