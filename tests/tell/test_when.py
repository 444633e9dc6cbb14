"""The words agree with the curves, whatever the held-out predictions are."""

import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from tells import clear_tell

from sktwmhi.features.moments import STEPS
from sktwmhi.tell.scoring import Scorer
from sktwmhi.tell.when import find_times


def scorer_of(values):
    rng = np.random.default_rng(0)
    return Scorer(np.array([values, *(rng.permutation(values) for _ in range(199))]))


def random_times(rng, clock):
    """Return the times of noisy results with up to two hills of evidence."""
    labels = np.arange(rng.integers(12, 80)) % 2
    hills = [
        rng.random() * np.exp(-0.5 * ((STEPS - rng.uniform(0, 40)) / rng.uniform(2, 9)) ** 2)
        for _ in range(2)
    ]
    strength = np.max(hills, axis=0)

    def guesses(strength):
        scores = rng.normal(3 * strength[:, None] * (labels - 0.5))
        return np.stack([-scores, scores], axis=-1)

    held = SimpleNamespace(around=guesses(strength), until=guesses(np.maximum.accumulate(strength)))
    best = 12 * strength + rng.normal(0, 1, 21)
    p_values = np.exp(-best.clip(0))
    until = np.minimum.accumulate(p_values)
    test = SimpleNamespace(best=best, p_values=p_values, until=until, null_median=0.7)
    return find_times(scorer_of(labels), held, test, 2, 0.05, clock.in_time(STEPS))


def test_times_and_words_agree_with_the_curves():
    rng, n_peaks = np.random.default_rng(0), 0
    for _ in range(60):
        clock = replace(
            clear_tell().clock, duration=rng.uniform(0.3, 2), fps=rng.choice([15, 30, 120])
        )
        when, early, earliest, peaks, _ = times = random_times(rng, clock)
        tell = replace(clear_tell(), **times._asdict(), clock=clock)
        marked = when.steps[when.p_values <= 0.05]
        if earliest is None:
            assert not peaks and not len(marked) and not tell.usable
            continue
        assert np.all(marked >= earliest) and np.all(early.auc[early.steps >= earliest] > 0.5)
        assert (early.p_values <= 0.05).tolist() == (early.steps >= earliest).tolist()
        assert min(peaks, default=40) >= earliest
        n_peaks += bool(peaks)
        said = [float(time) for time in re.findall(r"(\d\.\d+) s before the event", tell.verdict)]
        marks = [clock.mark(step) for step in (earliest, *peaks[:1])]
        assert said == pytest.approx([mark for mark in dict.fromkeys(marks) if mark])
        assert ("too late" in tell.verdict) == (max(marks) < 0.2) != tell.usable
        assert "to watch" not in tell.verdict or min(marks) >= 0.2
    assert n_peaks > 30


def test_the_moment_to_coach_leaves_time_though_the_stroke_itself_is_clearer():
    labels, clock = np.arange(80) % 2, replace(clear_tell().clock, duration=1)
    strength = np.interp(STEPS, [20, 28, 40], [0, 2, 4])
    scores = np.random.default_rng(0).normal(strength[:, None] * (labels - 0.5))
    judged, p_values = np.stack([-scores, scores], axis=-1), np.exp(-5 * strength)
    test = SimpleNamespace(best=5 * strength, p_values=p_values, until=p_values, null_median=0.7)
    held = SimpleNamespace(around=judged, until=judged)
    for in_time, first, last in ((clock.in_time(STEPS), 26, 32), (STEPS < 0, 33, 40)):
        assert first <= find_times(scorer_of(labels), held, test, 2, 0.05, in_time).peaks[0] <= last


def test_the_interval_is_the_one_in_the_manual():
    labels = np.arange(20) % 2
    score = scorer_of(labels).score(np.eye(2)[labels ^ (np.arange(20) < 4)])
    assert score[:3] == pytest.approx((0.8, 0.584, 0.919), abs=1e-3)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_auc_is_scikit_learns(n_classes):
    rng = np.random.default_rng(0)
    labels = rng.permutation(np.arange(50) ** 2 % 7 % n_classes * (np.arange(50) > 9))
    labels[:n_classes] = range(n_classes)
    judged = rng.multinomial(8, np.ones(n_classes) / n_classes, 50) / 8  # with ties
    expected = roc_auc_score(labels, judged[:, 1] if n_classes == 2 else judged, multi_class="ovr")
    assert scorer_of(labels).auc(judged) == pytest.approx(expected)


def test_a_rare_class_that_is_ranked_well_counts_though_the_accuracy_is_guessings():
    labels = (np.arange(41) >= 9).astype(int)
    sure = np.random.default_rng(0).uniform(0.55, 0.8, 41) + 0.15 * labels
    score = scorer_of(labels).score(np.c_[1 - sure, sure])
    assert score.accuracy == 32 / 41 and score.p_value <= 0.01


def test_a_measurement_is_scored_by_its_pairs_and_keeps_its_level():
    scorer, rng = scorer_of(np.arange(30.0)), np.random.default_rng(0)
    assert scorer.auc(np.r_[1, 0, 2:30][:, None]) == pytest.approx(1 - 1 / 435)
    p_values = [scorer.score(rng.random((30, 1))).p_value for _ in range(400)]
    assert 0.02 < np.mean(np.less_equal(p_values, 0.05)) < 0.08
