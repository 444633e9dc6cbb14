"""Everything that makes folds treats copies alike."""

from functools import partial

import numpy as np
import pytest
from blocks import figures
from sklearn.dummy import DummyClassifier

import sktwmhi
from sktwmhi.validation import dataset

USERS = {
    "classifier": sktwmhi.MotionClassifier().fit,
    "search": sktwmhi.AutoImportanceSearch(step=40, size=16).fit,
    "find_tell": partial(sktwmhi.find_tell, n_permutations=19),
    "compare": partial(sktwmhi.compare, methods=DummyClassifier(), resume=False),
    "forms": sktwmhi.compare_form_features,
}


class Folded(Exception):
    pass


@pytest.mark.parametrize("name", USERS)
def test_one_copy_is_used_or_none_if_the_labels_differ(name, monkeypatch):
    def stop(labels, groupings, cv, seed, among):
        raise Folded((labels if among is None else labels[among]).tolist())

    monkeypatch.setattr(dataset, "make_folds", stop)
    clips, labels = figures(8, seed=6)
    with pytest.raises(Folded) as caught:
        USERS[name]([*clips, clips[0], clips[1]], [*labels, "b", "b"])
    assert caught.value.args[0] == [1, 0, 1, 0, 1, 0, 1]


@pytest.mark.parametrize("name", USERS)
def test_a_class_of_nothing_but_copies_is_refused(name):
    clips, labels = figures(6, seed=6)
    with pytest.raises(sktwmhi.InputError, match="clip 6 is a copy of clip 0 under another label"):
        USERS[name]([*clips, clips[0]], np.r_[labels, ["c"]])
