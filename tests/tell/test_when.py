"""The words agree with the curves, whatever the held-out predictions are."""

import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from tells import clear_tell

from sktwmhi.features.moments import STEPS
from sktwmhi.tell.scoring import Scorer
from sktwmhi.tell.when import find_times


def scorer_of(values, measured=False):
    return Scorer(SimpleNamespace(values=values, measured=measured, classes=np.unique(values)))


def random_times(rng):
    """Return the times of noisy results with up to two hills of evidence."""
    labels = np.arange(rng.integers(12, 80)) % 2
    hills = [
        rng.random() * np.exp(-0.5 * ((STEPS - rng.uniform(0, 40)) / rng.uniform(2, 9)) ** 2)
        for _ in range(2)
    ]
    strength = np.max(hills, axis=0)

    def guesses(strength):
        return labels ^ (rng.random((21, len(labels))) < (1 - strength[:, None]) / 2)

    held = SimpleNamespace(around=guesses(strength), until=guesses(np.maximum.accumulate(strength)))
    best = 12 * strength + rng.normal(0, 1, 21)
    test = SimpleNamespace(best=best, p_values=np.exp(-best.clip(0)), null_median=0.7)
    return find_times(scorer_of(labels), held, test, 2, 0.05, True)


def test_times_and_words_agree_with_the_curves():
    rng, n_peaks = np.random.default_rng(0), 0
    for _ in range(150):
        when, early, earliest, peaks, _ = times = random_times(rng)
        clock = replace(
            clear_tell().clock, duration=rng.uniform(0.3, 2), fps=rng.choice([15, 30, 120])
        )
        tell = replace(clear_tell(), **times._asdict(), clock=clock)
        marked = when.steps[when.p_values <= 0.05]
        assert np.all(when.low[when.p_values <= 0.05] > 0.5)
        if earliest is None:
            assert not peaks and not len(marked) and not tell.usable
            continue
        assert np.all(marked >= earliest) and np.all(early.low[early.steps >= earliest] > 0.5)
        assert not tell.usable or tell.early_accuracy > 0.5
        if not peaks:
            continue
        n_peaks += 1
        assert min(peaks) >= earliest
        assert np.interp(peaks[0], when.steps, when.accuracy) >= when.accuracy.max() - 0.08
        said = [
            float(time)
            for time in re.findall(
                r"(\d\.\d+) s before the event", tell.verdict.split("less than")[0]
            )
        ]
        if "nothing shows until" in tell.verdict:
            assert max(said, default=0) < 0.2
        if first := re.search(r"first shows (\d\.\d+) s", tell.verdict):
            assert float(first[1]) == max(said) >= 0.2
    assert n_peaks > 60


def test_the_interval_is_the_one_in_the_manual():
    labels = np.arange(20) % 2
    score = scorer_of(labels).score(labels ^ (np.arange(20) < 4))
    assert score[:3] == pytest.approx((0.8, 0.584, 0.919), abs=1e-3)


def test_55_percent_of_60_does_not_beat_guessing():
    labels = np.arange(60) % 2
    assert scorer_of(labels).score(labels ^ (np.arange(60) < 27)).p_value > 0.4


def test_a_measurement_is_scored_by_its_pairs_and_keeps_its_level():
    scorer, rng = scorer_of(np.arange(30.0), True), np.random.default_rng(0)
    assert scorer.accuracy(np.r_[1, 0, 2:30]) == pytest.approx(1 - 1 / 435)
    assert 0.01 < np.mean([scorer.score(rng.random(30)).p_value <= 0.05 for _ in range(400)]) < 0.05
