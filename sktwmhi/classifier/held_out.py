"""Cross-validating the ensemble, as a whole and moment by moment."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._base.parallel import map_clips
from ..features.moments import STEPS
from ..validation.folds import Folds
from .calibration import FEWEST_TO_CALIBRATE, calibrate, log_probabilities, usual_sharpness
from .ensemble import Designs, Ensemble
from .inputs import ClipFeatures, in_recordings
from .outcome import Classes, Outcome
from .ridge import Weights, take


class HeldOut(NamedTuple):
    """Each clip as judged by the ensembles of the folds that test it, averaged over the repeats.

    A *judgement* has a probability for each class, or one column with a measurement.
    """

    scores: np.ndarray  #: (n, C) centred
    judged: np.ndarray  #: (n, C)
    alone: np.ndarray  #: (n, C) the judgements without the usual pose of each clip's recording
    around: np.ndarray  #: (21, n, C) those from each moment and the one before it, if asked for
    until: np.ndarray  #: (21, n, C) those from each moment and all before it, if asked for
    around_scores: np.ndarray  #: (21, n, C) centred, with the members mixed as for the whole window
    fold: np.ndarray  #: (n,) in the first repeat
    is_fair: np.ndarray  #: (n,) for classes: whether the folds had learned the clip's


def span_of(moment: int) -> slice:
    """Return the moments that are judged together as the motion at one of them."""
    return slice(max(moment - 1, 0), moment + 1)


def calibrated(
    scores: np.ndarray,
    is_fair: np.ndarray,
    values: np.ndarray,
    outcome: Classes,
    folds: Folds,
    sample_weight: Weights = None,
) -> np.ndarray:
    """Return the probabilities (n, C). Each fold's are calibrated on its training clips alone."""
    result = np.zeros_like(scores)
    for train, test in folds:
        priors = outcome.fitted_to(values[train], take(sample_weight, train)).priors
        sharpness, fair = usual_sharpness(outcome.width), train[is_fair[train]]
        if len(set(values[fair])) > 1 and np.median(np.bincount(values)) >= FEWEST_TO_CALIBRATE:
            weights = take(sample_weight, fair)
            sharpness = calibrate(scores[fair], values[fair], priors, weights)
        result[test] = np.exp(log_probabilities(scores[test], priors, sharpness))
    return result


def cross_validate(
    features: Sequence[ClipFeatures],
    values: np.ndarray,
    outcome: Outcome,
    repeats: Sequence[Folds],
    by_moment: bool,
    n_jobs: int | None,
    sample_weight: Weights = None,
) -> tuple[HeldOut, Designs]:
    """Return the held-out judgements, and the designs of all clips, which share the threads."""
    n, fold, is_fair = len(values), np.zeros(len(values), int), np.ones(len(values), bool)
    scores, judged = np.zeros((2, len(repeats), 2, n, outcome.width))
    moments = np.zeros((len(repeats), 3, len(STEPS) * by_moment, n, outcome.width))
    spans = list(map(span_of, range(len(STEPS)))) if by_moment else []

    def run(task: tuple[int, int] | None) -> Any:
        if task is None:
            designs = Designs.of(features, sample_weight)
            _ = by_moment and [design.stacks for design in designs if design]
            return designs
        (train, test), repeat = repeats[task[0]][task[1]], task[0]
        designs = Designs.of([features[i] for i in train], take(sample_weight, train))
        ensemble, until = Ensemble.fit(designs, values[train], outcome, by_moment)
        tested = [features[i] for i in test]
        found = ensemble.scores(tested, spans, spans)
        alone = ensemble.scores(in_recordings(tested, -1)) if ensemble.uses_recordings else found
        both = found[0], alone[0]
        scores[repeat][:, test] = both
        judged[repeat][:, test] = ensemble.outcome.judge(np.array(both))
        is_fair[test] &= np.isin(values[test], values[train])
        if not repeat:
            fold[test] = task[1]
        if by_moment:
            mixed, causal = np.split(found[1:], 2)
            moments[repeat][:, :, test] = (
                *map(ensemble.outcome.judge, (causal, until(tested))),
                mixed,
            )
        return None

    tasks = [(repeat, number) for repeat, own in enumerate(repeats) for number in range(len(own))]
    designs = map_clips(run, [None, *tasks], n_jobs, "Testing on unseen clips")[0]
    if isinstance(outcome, Classes):
        for repeat, folds in enumerate(repeats):
            kinds = scores[repeat][: 1 + (not np.array_equal(*scores[repeat]))]
            judged[repeat] = [
                calibrated(s, is_fair, values, outcome, folds, sample_weight) for s in kinds
            ]
    (overall, alone), (around, until, mixed) = judged.mean(axis=0), moments.mean(axis=0)
    until[len(STEPS) - 1 :] = overall  # by the last moment, the whole window has been seen
    return HeldOut(
        scores[:, 0].mean(0), overall, alone, around, until, mixed, fold, is_fair
    ), designs
