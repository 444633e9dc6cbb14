"""The templates that compete, and the rule by which one takes MHI's place."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from sklearn.preprocessing import normalize

from ..classifier.outcome import Classes
from ..features.gradients import gradient_histograms
from ..motion.record import ALL_STEPS
from ..templates import MHI, TWMHI, TemplateBank
from ..templates.base import Template
from .coarse import histories
from .probes import Probes, Task
from .regions import RegionTWMHI

N_WINDOWS = 6  # that together cover the motion
MOST_PEAKS = 3
PENALTY = 0.1  # about that of the default logistic regression
# Each departure from MHI must pay for itself twice: some candidates gain by luck, and part of a
# real gain doesn't carry over to new people.
ODDS, HANDICAP = 20, 1.1


class Candidate(NamedTuple):
    """An unfitted template, and how well a ridge on it predicts held-out clips."""

    name: str
    template: Template
    merit: float  #: the log-likelihood, after paying for the departures from MHI
    skill: float  #: the accuracy, or R²

    @classmethod
    def of(
        cls, name: str, template: Template, departures: int, scores: np.ndarray, task: Task
    ) -> "Candidate":
        """Judge the scores (m, C) of the clips that the folds test."""
        outcome, values = task.outcome, task.values[task.tested]
        likelihood = outcome.log_likelihood(scores, values)
        # Repeated folds test a clip several times, which is no more evidence.
        likelihood *= len(set(task.tested)) / len(values)
        departures += template.crop != "auto"
        if isinstance(outcome, Classes):  # that of a measurement has no natural zero
            likelihood *= HANDICAP**departures
        merit = likelihood - departures * np.log(ODDS)
        return cls(f"{name}, {template.crop} crop", template, merit, outcome.skill(scores, values))

    @property
    def is_single(self) -> bool:
        """Whether a template is one picture, without channels."""
        return self.template._weights(ALL_STEPS).ndim == 1


def choose(candidates: Iterable[Candidate]) -> Candidate:
    """Return the candidate of the highest merit."""
    return max(candidates, key=lambda candidate: candidate.merit)


def _whole(
    name: str, template: Template, departures: int, masks: np.ndarray, task: Task
) -> Candidate:
    """Judge a template of the whole crop, by the smooth gradients of its coarse version."""
    channels = [
        np.sqrt(gradient_histograms(histories(masks, weights)))
        for weights in np.atleast_2d(template._weights(ALL_STEPS))
    ]
    rows = normalize(np.stack(channels, axis=1).reshape(len(task.values), -1))
    rows = np.linalg.qr(rows.T).R.T  # the same inner products, in at most n columns
    scores = np.concatenate([task.fit(rows[None], PENALTY, *fold).scores for fold in task.folds])
    return Candidate.of(name, template, departures, scores, task)


def fixed(masks: Mapping[str, np.ndarray], task: Task) -> Iterator[Candidate]:
    """Yield the candidates that need no probe, MHI with its default crop first."""
    for crop, seen in masks.items():
        yield _whole("MHI", MHI(crop=crop), 0, seen, task)
        yield _whole("Even windows", TemplateBank(N_WINDOWS, crop=crop), 1, seen, task)


def weighted(importance: Any, probes: Probes) -> Candidate:
    """Return the TW-MHI under a k(t) from A(t). The folds that judge it also shaped it."""
    return _whole("k(t)", TWMHI(importance, crop=probes.crop), 6, probes.masks, probes.task)


def focused(probes: Probes) -> Iterator[Candidate]:
    """Yield the best probe in its region. With neighbours, also yield the best few together."""
    peaks = probes.strongest(probes.on_all, MOST_PEAKS if probes.neighbours else 1)
    for count in range(1, len(peaks) + 1):
        chosen = peaks[:count]
        channels = [(k, probes.region(p)) for p in chosen for k in probes.windows(probes.peaks[p])]
        template = RegionTWMHI(*map(list, zip(*channels, strict=True)), crop=probes.crop)
        name = " and ".join(f"{peak:g}" for peak in probes.peaks[chosen])
        name = f"Region at step {name}" + " with neighbours" * probes.neighbours
        # A lone window can't show where a limb is going, so it is seldom the better of the two.
        departures = count if probes.neighbours else 2
        yield Candidate.of(name, template, departures, probes.held_out(count), probes.task)
