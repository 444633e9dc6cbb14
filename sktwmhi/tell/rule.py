"""A rule that a person can use: one joint, one moment and one dividing line."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import fisher_exact

from ..classifier.body import BodyDesign
from ..classifier.procrustes import seen_median
from .clues import Trials
from .cue import Cue, gap, index_of, is_seen, readings

CLOSE = 1.5  # of the measures whose t falls short of the best by at most this, the largest counts


@dataclass(frozen=True)
class Rule:
    """The cue of a :class:`Tell` as a question with a yes or a no, and how often that is right.

    Attributes
    ----------
    label : int
        The index of the class that a yes points to.
    sign : int
        1 if a yes is a place further along the cue's axis than usual, and else -1.
    margin : float
        By how much at least, as a share of the athlete's height. What is usual is the median, of
        each recording if there are several.
    yes, no : (int, int)
        Of the held-out clips with that answer: how many were of the class, and how many there were.

    Examples
    --------
    >>> from sktwmhi import Rule
    >>> Rule(label=1, sign=-1, margin=0.02, yes=(23, 24), no=(9, 17)).yes
    (23, 24)
    """

    label: int
    sign: int
    margin: float
    yes: tuple[int, int]
    no: tuple[int, int]


def _line(values: np.ndarray, inside: np.ndarray) -> float:
    """Return the value that best parts the clips `inside`, above it, from the rest (Youden's J)."""
    order = np.argsort(values)
    gains = np.cumsum(np.where(inside, -1 / inside.sum(), 1 / np.sum(~inside))[order])
    best = int(gains[:-1].argmax())
    return float(values[order[best : best + 2]].mean())


def find_rule(
    courses: np.ndarray, cue: Cue, body: BodyDesign, labels: np.ndarray, trials: Trials
) -> Rule | None:
    """Return the rule for a cue with a size, given the courses (n, 41, p, 7), if it holds.

    For the counts, each fold chooses its own joint, axis, line and step, up to the cue's.
    """
    assert cue.step is not None
    inside, steps = labels == cue.label, range(round(cue.step), -1, -2)
    tries = [(step, cue.brief) for step in steps]
    values = np.stack([readings(courses[..., :-1], *one) for one in tries], axis=1)
    for own in np.unique(body.recordings)[:, None] == body.recordings:
        values[own] -= seen_median(values[own])
    values *= np.array([is_seen(courses, labels, *one) for one in tries])[..., None]
    flat, says = values.reshape(len(values), -1), np.zeros(len(values), bool)
    for train, test in trials.folds:
        if not np.ptp(inside[train].astype(int)):
            return None
        gaps = gap(flat[train], inside[train], np.zeros(len(train), int))
        sureness = np.abs(gaps.size) / gaps.error
        best = np.argmax(np.abs(gaps.size) * (sureness >= sureness.max() - CLOSE))
        own = flat[:, best] * np.sign(gaps.size[best])
        says[test] = own[test] > _line(own[train], inside[train])
    table = [[int(np.sum((says == a) & (inside == b))) for b in (1, 0)] for a in (1, 0)]
    if fisher_exact(table, "greater").pvalue > trials.alpha:
        return None
    margin = _line(cue.sign * values[:, 0, *index_of(cue, body.skeleton)], inside)
    # A yes is the unusual side. Of two classes, it points to the one that is commoner there.
    label, sign = cue.label, cue.sign
    if margin < 0:
        table, sign = table[::-1], -sign
        if labels.max() == 1:
            label, table = 1 - label, [row[::-1] for row in table]
    yes, no = ((row[0], sum(row)) for row in table)
    return Rule(label, sign, abs(margin), yes, no)
