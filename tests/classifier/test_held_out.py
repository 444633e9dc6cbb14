"""Held-out labels and their probabilities. The clips are synthetic."""

import numpy as np
import pytest
from blocks import figures

from sktwmhi import find_tell
from sktwmhi.classifier.held_out import calibrated
from sktwmhi.classifier.outcome import Classes


def test_a_held_out_label_is_the_most_probable_class_and_is_what_the_accuracy_counts():
    labels = np.random.default_rng(0).permutation(["right"] * 14 + ["left"] * 6 + ["centre"] * 4)
    tell = find_tell(figures(24)[0], labels, n_permutations=19)
    likeliest = tell.classes[tell.probabilities.argmax(axis=1)]
    assert tell.predictions.tolist() == likeliest.tolist()
    assert tell.accuracy == np.mean(likeliest == tell.target)
    for row in tell.to_dict()["clips"]:
        assert row["probability"] == max(row["probabilities"].values())


def test_the_labels_of_a_fold_take_no_part_in_its_probabilities():
    rng, values, every = np.random.default_rng(0), np.arange(30) % 2, np.arange(30)
    folds = [(np.setdiff1d(every, test), test) for test in np.split(every, 3)]
    scores = (values + rng.normal(-0.5, 0.4, 30))[:, None] * [-1, 1]
    one, other = (
        calibrated(scores, np.ones(30, bool), y, Classes(np.ones(2)), folds, None)
        for y in (values, np.where(every < 10, 1, values))
    )
    assert one[:10] == pytest.approx(other[:10]) and one[10:] != pytest.approx(other[10:])
