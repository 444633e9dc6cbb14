"""Cross-validating the model, as a whole and moment by moment."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._base.parallel import map_clips
from ..classifier.calibration import log_probabilities, usual_sharpness
from ..classifier.ensemble import Reading, Training, fit_model, model_scores
from ..classifier.scan import pooled_scores
from ..features.moments import STEPS
from ..validation.folds import Folds


class HeldOut(NamedTuple):
    """Each clip as judged by the models of the fold that tests it."""

    scores: np.ndarray  #: (n, C)
    labels: np.ndarray  #: (n,)
    around: np.ndarray  #: (21, n) from each moment and its two neighbours
    until: np.ndarray  #: (21, n) from each moment and all before it
    fold: np.ndarray  #: (n,)


def hold_out(
    readings: Sequence[Reading], labels: np.ndarray, folds: Folds, n_jobs: int | None
) -> tuple[HeldOut, Training]:
    """Fit a model in each fold, and judge the fold's test clips by it.

    Preparing all the clips for training is as much work as a fold, so it shares their threads.
    """
    n_classes, moments = labels.max() + 1, range(len(STEPS))

    def run(fold: int) -> HeldOut:
        train, test = folds[fold]
        training = Training([readings[i] for i in train])
        model = fit_model(training, labels[train], n_classes, always_scan=True)
        scores, by_moment = model_scores(model, [readings[i] for i in test])
        assert by_moment is not None

        def judge(scores: Any) -> np.ndarray:
            sharpness = usual_sharpness(n_classes)
            return log_probabilities(np.array(scores), model["priors"], sharpness).argmax(axis=-1)

        def pooled(first: int, last: int) -> np.ndarray:
            return pooled_scores(model["scan"], by_moment, slice(max(first, 0), last + 1))

        around, until = [pooled(m - 1, m + 1) for m in moments], [pooled(0, m) for m in moments]
        return HeldOut(scores, judge(scores), judge(around), judge(until), np.full(len(test), fold))

    def prepare() -> Training:
        training = Training(readings)
        _ = training.sights
        return training

    jobs: list[Any] = [prepare, *(partial(run, fold) for fold in range(len(folds)))]
    everything, *parts = map_clips(lambda job: job(), jobs, n_jobs, "Testing on unseen clips")
    back = np.argsort(np.concatenate([test for _, test in folds]))
    joined = (
        np.concatenate(arrays, axis).take(back, axis)
        for arrays, axis in zip(zip(*parts, strict=True), (0, 0, 1, 1, 0), strict=True)
    )
    return HeldOut(*joined), everything
