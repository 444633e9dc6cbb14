from dataclasses import replace

import numpy as np
import pytest
import sklearn
from blocks import figure, figures
from sklearn.model_selection import GroupKFold, LeaveOneGroupOut, cross_val_score

from sktwmhi import InputError, MotionClassifier, load_clips, make_swings
from sktwmhi.classifier.calibration import calibrate
from sktwmhi.validation import dataset


def test_one_clip_of_each_class_is_enough():
    rng = np.random.default_rng(0)

    def actions():
        return [figure(rng), figure(rng)[::-1], figure(rng)[:, :, ::-1]]

    model = MotionClassifier().fit(actions(), ["down", "up", "left"])
    assert model.predict(actions()).tolist() == ["down", "up", "left"]
    assert not model.calibrated_ and model.ensemble_.pixels.scan is None


def test_a_class_of_one_clip_beside_a_large_one_is_recognised():
    rng = np.random.default_rng(0)
    clips = [figure(rng) for _ in range(8)] + [figure(rng)[::-1]]
    model = MotionClassifier().fit(clips, ["down"] * 8 + ["up"])
    assert model.predict([figure(rng), figure(rng)[::-1]]).tolist() == ["down", "up"]
    assert not model.calibrated_


def test_the_scan_finds_a_subtle_tell_that_the_whole_motion_hides():
    swings = make_swings(60, tell=14, strength=14, position=0.04, size=96, random_state=0)
    X, y = swings.clips, swings.target
    model = MotionClassifier().fit(X[:36], y[:36])
    assert model.calibrated_ and model.ensemble_.pixels.scan_share > 0.5
    with_scan = model.score(X[36:], y[36:])
    model.ensemble_ = replace(model.ensemble_, pixels=replace(model.ensemble_.pixels, scan=None))
    assert with_scan >= 0.9 and with_scan > model.score(X[36:], y[36:])


def test_the_whole_picture_is_used_when_the_crop_is_on_the_wrong_player():
    rng, labels = np.random.default_rng(0), np.tile(["down", "up"], 10)

    def scene(label):
        athlete = figure(rng)[:: 1 if label == "down" else -1]
        other = figure(rng)[:: rng.choice([1, -1])].repeat(2, axis=1).repeat(2, axis=2)
        frames = np.full((41, 128, 300), 60, np.uint8)
        frames[:, 32:96, :96], frames[:, :, 100:292] = athlete, other
        return frames

    clips = [scene(label) for label in labels]
    model = MotionClassifier().fit(clips[:8], labels[:8])  # too few for the scan
    assert model.ensemble_.pixels.scan is None
    assert model.score(clips[8:], labels[8:]) == 1


def test_with_nothing_to_learn_the_probabilities_are_the_shares_of_the_classes():
    clips, _ = figures(48, seed=1)
    model = MotionClassifier().fit(clips[:36], [1, 1, 1, 7] * 9)
    probabilities = model.predict_proba(clips[36:])
    assert model.classes_.tolist() == [1, 7]
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert np.abs(probabilities[:, 0] - 0.75).mean() < 0.12


def test_calibration_recovers_the_true_sharpness():
    rng = np.random.default_rng(0)
    scores = rng.normal(0, 0.3, (4000, 3))
    labels = (5 * scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
    assert calibrate(scores, labels, np.full(3, 1 / 3)) == pytest.approx(5, rel=0.08)


@pytest.mark.parametrize("routing", [False, True])
def test_groups_reach_the_calibration(routing, monkeypatch):
    seen, make = [], dataset.make_folds
    monkeypatch.setattr(
        dataset, "make_folds", lambda y, g, *rest: seen.append(g["athletes"]) or make(y, g, *rest)
    )
    clips, labels = figures(12, finish=14)
    groups = np.repeat([0, 1, 2], 4)
    given = {"params": {"groups": groups}} | ({} if routing else {"groups": groups})
    with sklearn.config_context(enable_metadata_routing=routing):
        cross_val_score(MotionClassifier(), clips, labels, cv=GroupKFold(3), **given)
    assert [units.tolist() for units in seen] == [[0] * 4 + [1] * 4] * 3


@pytest.mark.parametrize(
    ("labels", "message"), [(["a", "a"], "two classes"), (["a", None], "missing"), (None, "none")]
)
def test_bad_labels_are_named(labels, message):
    with pytest.raises(InputError, match=message):
        MotionClassifier().fit(figures(2)[0], labels)


@pytest.mark.parametrize(("name", "least"), [("gestures", 1), ("utd-mhad", 0.92)])
def test_real_actions_of_an_unseen_person(shared, name, least):
    data = load_clips(shared / "clips" / name)
    scores = cross_val_score(
        MotionClassifier(body=False),
        data.clips,
        data.target,
        groups=data.groups,
        cv=LeaveOneGroupOut(),
    )
    assert scores.mean() >= least
