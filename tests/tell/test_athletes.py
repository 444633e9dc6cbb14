from dataclasses import replace

import numpy as np
import pytest
from sklearn.utils import Bunch
from tells import clear_tell, swings

from sktwmhi import InputError, analyze
from sktwmhi.tell import athletes as study


def some(*plan, **fields):
    """Return clips for (athlete, number of cross, number of straight) triples."""
    pools = [iter(np.flatnonzero(swings().target == shot)) for shot in ("cross", "straight")]
    rows = [
        (athlete, next(pool))
        for athlete, *counts in plan
        for pool, count in zip(pools, counts, strict=True)
        for _ in range(count)
    ]
    athletes, indices = map(list, zip(*rows, strict=True))
    clips = [swings().clips[index] for index in indices]
    return Bunch(clips=clips, target=swings().target[indices], groups=athletes, **fields)


def test_each_athlete_is_scored_alone_or_named_with_the_reason():
    data = some(("ann", 3, 3), ("bo", 2, 1), ("cy", 1, 1), ("di", 2, 0), skipped=["x.mp4: bad"])
    analysis = analyze(data, n_permutations=19)
    ann, bo, cy, di = analysis.findings
    assert (len(ann.tell.clips), ann.tell.settings["folds"], bo.tell.settings["folds"]) == (6, 3, 2)
    assert analysis.accuracy == pytest.approx((ann.tell.accuracy + bo.tell.accuracy) / 2)
    assert cy.tell is None and "only one clip" in cy.reason
    assert cy.classifier.predict(data.clips[9:11]).tolist() == ["cross", "straight"]
    assert di.classifier is None and "Every clip is 'cross'" in di.reason
    assert "2 could not be scored" in analysis.verdict
    assert analysis.to_dict()["skipped"] == ["x.mp4: bad"]


def test_across_athletes_holds_each_out():
    data = some(("ann", 2, 2), ("bo", 2, 2))
    (finding,) = analyze(data, across_athletes=True, n_permutations=19).findings
    assert finding.tell.fold.tolist() == [0] * 4 + [1] * 4


def test_each_athletes_recordings_order_and_names_are_passed_on(monkeypatch):
    calls = []
    monkeypatch.setattr(study, "find_tell", lambda X, y, **k: calls.append(k) or clear_tell())
    fields = {"names": list("abcdef"), "recordings": list("uvwxyz"), "order": [5, 4, 3, 1, 2, 0]}
    analyze(some(("ann", 2, 1), ("bo", 2, 1), **fields), reaction=0.3)
    last = calls[1]
    assert (last["names"], last["recordings"].tolist()) == (list("def"), list("xyz"))
    assert (last["order"].tolist(), last["reaction"]) == ([1, 2, 0], 0.3)
    assert set(last["groups"]) == {"bo"}


def test_many_athletes_are_corrected_for(monkeypatch):
    tells = iter(replace(clear_tell(), p_value=p, significant=p < 0.05) for p in (0.3, 0.001, 0.03))
    monkeypatch.setattr(study, "find_tell", lambda X, y, **_: next(tells))
    analysis = analyze(some(("a", 2, 1), ("b", 2, 1), ("c", 2, 1)))
    assert [f.corrected_p_value for f in analysis.findings] == pytest.approx([0.3, 0.003, 0.06])
    assert [f.confirmed for f in analysis.findings] == [False, True, False]
    assert analysis.false_alarm == pytest.approx(1 - 0.95**3)
    assert "1 of 3 athletes; 1 may have one, or may be a false alarm" in analysis.verdict


@pytest.mark.parametrize(
    ("plan", "options", "message"),
    [
        ([("a", 3, 0)], {}, "Every clip is 'cross'"),
        ([("a", 2, 0), ("b", 0, 2)], {}, "only one class"),
        ([("a", 2, 2)], {"across_athletes": True}, "at least two"),
        ([("a", 2, 2), ("b", 2, 2)], {"n_permutations": 3}, "n_permutations"),
    ],
)
def test_what_cannot_be_analysed_is_refused(plan, options, message):
    with pytest.raises(InputError, match=message):
        analyze(some(*plan), **options)
