from functools import partial

import numpy as np
import pytest
from blocks import figures
from matplotlib.figure import Figure

from sktwmhi import BagOfVideoWords, InputError, make_hip_circles
from sktwmhi.forms import experiment as forms
from sktwmhi.plotting.forms import plot_form_comparison


def test_each_method_is_judged_on_people_that_it_has_not_seen(monkeypatch):
    data = make_hip_circles(16, n_frames=40, size=64, random_state=0)
    people, seen = np.arange(16) // 8, []

    class SmallBag(BagOfVideoWords):
        def fit(self, X, y=None):
            seen.append([id(clip.source) for clip in X])
            return super(SmallBag, self.set_params(n_words=12)).fit(X)

    monkeypatch.setattr(forms, "BagOfVideoWords", SmallBag)
    monkeypatch.setattr(forms, "_MHI_SIDE", 12)
    result = forms.compare_form_features(data.clips, data.success, people)
    assert seen == [list(map(id, data.clips[8:])), list(map(id, data.clips[:8]))]
    assert [matrix.sum(axis=1).tolist() for matrix in result.matrices.values()] == [[8, 8]] * 5
    assert result.accuracy["MotionClassifier"] > 0.85

    figure = plot_form_comparison(result, Figure())
    assert [ax.get_title().split(":")[0] for ax in figure.axes] == list(result.matrices)
    for ax in figure.axes:
        np.testing.assert_allclose(ax.images[0].get_array().sum(axis=1), 1)


@pytest.mark.parametrize("groups", [None, np.arange(12)])
def test_a_copy_is_never_judged_by_its_original(groups, monkeypatch):
    clips, labels = figures(6)
    splits = []
    monkeypatch.setattr(forms, "BagOfVideoWords", partial(BagOfVideoWords, n_words=2, n_cuboids=4))
    monkeypatch.setattr(forms, "_predict", lambda _, y, *split: splits.append(split) or y[split[1]])
    forms.compare_form_features(clips * 2, np.tile(labels, 2), groups)
    assert splits and not any(set(train % 6) & set(test % 6) for train, test in splits)


def test_a_missing_label_is_no_form():
    with pytest.raises(InputError, match="missing"):
        forms.compare_form_features(figures(4)[0], ["a", "b", "a", np.nan])
