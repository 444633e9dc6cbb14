"""The classifier with a tracked body. The people are synthetic."""

from dataclasses import replace

import numpy as np
import pytest
from stick_films import Studio, swing

from sktwmhi import (
    BodyUnavailableError,
    ClipError,
    InputError,
    MotionClassifier,
    clear_cache,
    find_tell,
    load_model,
    make_swings,
    save_model,
)

LABELS = np.tile(["arm", "leg"], 10)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def studio(monkeypatch):
    return Studio(monkeypatch)


def test_a_moving_camera_and_another_side_are_no_obstacle(studio, rng, tmp_path):
    clips = [
        studio.film(rng, swing(rng, limb, yaw=rng.uniform(-30, 30) + 120 * (i >= 12)), pan=6)
        for i, limb in enumerate(LABELS)
    ]
    with pytest.raises(ClipError, match="whole picture moves"):
        MotionClassifier(body=False).fit(clips, LABELS)
    model = MotionClassifier().fit(clips[:12], LABELS[:12])
    assert model.body_ and model.ensemble_.pixels is None and model.ensemble_.body_share == 1
    assert model.score(clips[12:], LABELS[12:]) == 1
    save_model(model, tmp_path / "model")
    assert (load_model(tmp_path / "model").predict_proba(clips) == model.predict_proba(clips)).all()


def test_the_linear_ridge_leads_from_two_clips_of_each_action_but_not_for_a_tell(studio, rng):
    clips = [studio.film(rng, swing(rng, y, yaw=rng.uniform(0, 360)), pan=6) for y in LABELS[:10]]
    model = MotionClassifier().fit(clips[:4], LABELS[:4])
    assert model.ensemble_.body.actions_share > 0.9 and model.score(clips[4:], LABELS[4:10]) == 1
    tell = find_tell(clips, LABELS[:10], n_permutations=19)
    assert tell.classifier.ensemble_.body.actions is None


def test_a_clip_that_lacks_a_part_of_the_window_is_judged_by_its_moments(studio, rng):
    clips = [replace(studio.film(rng, swing(rng, y), pan=6), event=1, before=1) for y in LABELS[:8]]
    model = MotionClassifier().fit(clips[:6], LABELS[:6])
    short = replace(clips[7], event=0.9)
    assert model.ensemble_.body.actions is not None
    together = model.predict_proba([clips[6], short])
    assert together[1] == pytest.approx(model.predict_proba([short])[0], abs=1e-4)
    assert model.classes_[together.argmax(axis=1)].tolist() == ["arm", "leg"]


def test_pixels_lead_where_the_body_says_nothing(studio, rng):
    clips = [studio.film(rng, swing(rng)) for _ in LABELS]
    for clip in clips[1::2]:  # something in the hand, which has no joints
        for t in range(8, 14):
            clip.source[t, 40 + 3 * t : 48 + 3 * t, 112:124] = 250
    model = MotionClassifier().fit(clips[:14], LABELS[:14])
    assert model.ensemble_.body_share < 0.5
    assert model.score(clips[14:], LABELS[14:]) == 1
    assert model.predict_proba([studio.film(rng, swing(rng), pan=6)]).shape == (1, 2)


def test_the_body_leads_where_it_tells_the_classes_apart(studio, rng):
    clips = [studio.film(rng, swing(rng, limb, yaw=rng.uniform(0, 360))) for limb in LABELS]
    assert MotionClassifier().fit(clips, LABELS).ensemble_.body_share > 0.5


def test_two_equally_likely_people_are_both_used_until_one_is_chosen(monkeypatch, rng):
    studio = Studio(monkeypatch, ("left", "right"))
    clips = [studio.film(rng, swing(rng), swing(rng, limb)) for limb in LABELS]
    with pytest.warns(UserWarning, match="both are used.*follow='left'.*follow='right'"):
        model = MotionClassifier().fit(clips[:10], LABELS[:10])
    assert model.score(clips[10:], LABELS[10:]) == 1

    studio.roles = (None,)
    scores = {}
    for side in ("left", "right"):
        model = MotionClassifier().fit([replace(c, follow=side) for c in clips[:10]], LABELS[:10])
        scores[side] = model.score(clips[10:], LABELS[10:])
    assert scores["right"] == 1 and scores["left"] <= 0.7  # nor do the other's pixels count


def test_a_drawing_uses_pixels_and_notes_it_without_a_warning(recwarn):
    data = make_swings(4, size=64, random_state=0)
    model = MotionClassifier().fit(data.clips, data.target)
    assert not model.body_ and "only pixels" in model.body_.note and not recwarn.list


def test_without_the_files_auto_says_so_and_true_refuses(studio, rng, tmp_path):
    clips = [studio.film(rng, swing(rng, limb)) for limb in LABELS[:4]]
    with_body = MotionClassifier().fit(clips, LABELS[:4])
    studio.lose_the_model()
    clear_cache()
    with pytest.warns(UserWarning) as caught:
        save_model(MotionClassifier().fit(clips, LABELS[:4]), tmp_path / "model")
    body = load_model(tmp_path / "model").body_
    assert not body and "only pixels" in body.note and "someone" not in body.note
    assert body.note in [str(warning.message) for warning in caught]
    with pytest.raises(BodyUnavailableError):
        MotionClassifier(body=True).fit(clips, LABELS[:4])
    with pytest.raises(BodyUnavailableError):
        MotionClassifier().fit([replace(clip, follow="near") for clip in clips], LABELS[:4])
    with pytest.raises(BodyUnavailableError):
        with_body.predict(clips)


@pytest.mark.parametrize(("body", "message"), [(False, "body is not used"), ("yes", "one of")])
def test_a_body_that_makes_no_sense_is_named(studio, rng, body, message):
    clips = [replace(studio.film(rng, swing(rng)), follow="left") for _ in range(2)]
    with pytest.raises(InputError, match=message):
        MotionClassifier(body=body).fit(clips, LABELS[:2])
