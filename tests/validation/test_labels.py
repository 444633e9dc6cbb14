import numpy as np
import pandas as pd
import pytest

from sktwmhi import InputError
from sktwmhi.validation.labels import encode_classes


@pytest.mark.parametrize("form", [list, np.array, pd.Series, pd.Categorical])
@pytest.mark.parametrize("y", [["b", "a", "b"], [7, -1, 7], [True, False, True]])
def test_labels_come_back_as_they_were_given(form, y):
    classes, labels = encode_classes(form(y), 3)
    assert classes[labels].tolist() == y and labels.tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (None, "got none"),
        (["a", "b"], "each of 3 clips"),
        (["a", "b", None], "missing"),
        (["a", "b", np.nan], "missing"),
        (pd.Series(["a", "b", pd.NA], dtype="string"), "missing"),
        (pd.Series(["a", "b", 1]), "mixes text and numbers"),
        (["a"] * 3, "every clip is 'a'"),
    ],
)
def test_bad_labels_are_named(y, message):
    with pytest.raises(InputError, match=message):
        encode_classes(y, 3)
