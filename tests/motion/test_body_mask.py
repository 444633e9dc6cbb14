import numpy as np
import pytest
from observed import motion_of, summary_of
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from stick_people import film, lose, stick_track

import sktwmhi
from sktwmhi import BodyMask, Clip, ClipError, InputError, TemplateBank, TemplateFeatures
from sktwmhi.motion.figures import Figure


def body_masks(track, view):
    return Figure(view).draw(track)[0]


def overlap(one, other):
    return (one & other).sum() / (one | other).sum()


@pytest.mark.parametrize("view", ["front", "side"])
def test_a_turned_view_is_the_same_from_every_side_and_at_every_size(view):
    masks = body_masks(stick_track(), view)
    assert overlap(masks, body_masks(stick_track(yaw=140, size=0.7), view)) > 0.95
    assert overlap(masks, body_masks(stick_track("leg"), view)) < 0.8


def test_the_right_hand_rises_on_the_pictures_left_and_forward_is_to_its_right():
    front, side = (body_masks(stick_track(yaw=200), view)[-1] for view in ("front", "side"))
    assert np.nonzero(front[:45])[1].min() < 40 < np.nonzero(front[:45])[1].max() < 80
    assert 50 < np.nonzero(side[:45])[1].min() < 85 < np.nonzero(side[:45])[1].max()


def test_the_camera_view_follows_the_athlete_and_keeps_the_viewpoint():
    masks = body_masks(stick_track(), "camera")
    assert overlap(masks[3:-3], body_masks(stick_track(pan=200), "camera")[3:-3]) > 0.95
    assert overlap(masks, body_masks(stick_track(yaw=90), "camera")) < 0.5


@pytest.mark.parametrize("view", ["camera", "front"])
def test_only_a_long_gap_is_left_empty(view):
    masks = body_masks(lose(stick_track(), np.r_[0, 3:6, 12:24, 30]), view)
    assert np.flatnonzero(~masks.any(axis=(1, 2))).tolist() == list(range(12, 24))


@pytest.mark.parametrize("view", ["camera", "front", "side"])
@pytest.mark.parametrize(
    "name", ["MHI", "TWMHI", "TemplateBank", "MotionEnergyImage", "DynamicImage", "MotionFeatures"]
)
def test_every_template_takes_the_mask(name, view, monkeypatch):
    clips = film(monkeypatch, [stick_track(), stick_track(), stick_track("leg")])
    arm, again, leg = getattr(sktwmhi, name)(mask=BodyMask(view)).fit_transform(clips)
    assert arm == pytest.approx(again)
    assert np.abs(arm - leg).max() > 0.1 * np.abs(arm).max()


def test_a_pan_is_not_refused_and_the_summary_shows_the_real_picture(monkeypatch):
    (frames,) = film(monkeypatch, [track := stick_track()])
    with pytest.raises(ClipError, match="whole picture moves"):
        motion_of(Clip(frames))
    assert not summary_of(Clip(frames)).is_steady
    thumbnails = summary_of(Clip(frames), BodyMask("front")).thumbnails
    assert thumbnails.mean(axis=(1, 2)) == pytest.approx(frames.mean(axis=(1, 2)), abs=1)
    assert np.array_equal(BodyMask("side").transform([frames])[0], body_masks(track, "side"))


def test_new_viewpoints_are_recognised_also_by_the_search(monkeypatch):
    y = ["arm", "leg"] * 6
    clips = film(monkeypatch, [stick_track(limb, 1 + i / 20, 25 * i) for i, limb in enumerate(y)])
    mask = BodyMask("front")
    bank = make_pipeline(TemplateBank(6, mask=mask), TemplateFeatures(), RidgeClassifier())
    for model in (bank, sktwmhi.AutoImportanceSearch(mask=mask, step=20, cv=2)):
        assert model.fit(clips[:8], y[:8]).score(clips[8:], y[8:]) == 1


def test_an_unknown_view_is_refused():
    with pytest.raises(InputError, match="view"):
        BodyMask("top").fit()


def test_a_real_serve_reaches_above_the_head(shared, body_model):
    clip = Clip(shared / "clips/tennis/serve/09.mp4", event=0.9, before=0.8)
    for view in ("camera", "front"):
        (masks,) = BodyMask(view).transform([clip])
        tops = masks.any(axis=2).argmax(axis=1)
        assert tops[-1] < tops[0] - 10
        assert 0.02 < masks.mean() < 0.2
