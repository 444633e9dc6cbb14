import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from stick_people import film, lose, stand_in, stick_track
from toy_clips import sliding_bars

from sktwmhi import BodyMask, FormMap, MotionClassifier, PoseFeatures, load_model, save_model
from sktwmhi.features.pose import BODY_SIZES, body_descriptor, learn_balance

CHANGES = [{"yaw": 160}, {"size": 0.6}, {"pan": 300}, {"fps": 15}, {"fps": 120}]


@pytest.mark.parametrize("pitch", [0, 90], ids=["standing", "lying"])
@pytest.mark.parametrize("change", CHANGES, ids=str)
def test_viewpoint_size_and_frame_rate_do_not_matter(change, pitch, monkeypatch):
    tracks = [stick_track(pitch=pitch, **kw) for kw in ({}, {"limb": "leg"}, change)]
    clips = film(monkeypatch, tracks)
    arm, leg, changed = PoseFeatures().fit(clips[:2]).transform(clips)
    limit = 0.1 if "fps" in change else 0.005
    assert np.linalg.norm(arm - changed) < limit * np.linalg.norm(arm - leg)
    arm, leg, changed = map(body_descriptor, tracks)
    assert np.linalg.norm(arm - changed) < 0.25 * np.linalg.norm(arm - leg)


def test_names_say_what_differs(monkeypatch):
    clips = film(monkeypatch, [stick_track(reach=2), stick_track(reach=1)])
    table = PoseFeatures().set_output(transform="pandas").fit_transform(clips)
    assert table.columns.is_unique
    difference = table.iloc[0] - table.iloc[1]
    assert difference["right wrist, time 6/6, position up"] > 0.3
    assert difference["right wrist, time 4/6, speed up"] > 0.1
    assert difference["right forearm, time 6/6, direction up"] > 0.3
    assert difference["right wrist to right ankle, time 6/6, distance"] > 0.1
    assert difference["right wrist, throughout, spread up"] > 0.3
    assert difference.filter(regex="^left knee,").abs().max() < 0.01


def test_a_default_linear_model_learns_from_few_clips(monkeypatch):
    y = ["arm", "leg"] * 5
    tracks = [stick_track(limb, 1 + i / 20, 35 * i, noise=0.02) for i, limb in enumerate(y)]
    clips = film(monkeypatch, tracks)
    model = make_pipeline(PoseFeatures(), LogisticRegression()).fit(clips[:4], y[:4])
    assert model.predict_proba(clips[4:])[range(6), [0, 1] * 3].min() > 0.7


@pytest.mark.parametrize(
    "model",
    [FormMap(n_groups=2, features=PoseFeatures()), MotionClassifier(mask=BodyMask("side"))],
    ids=str,
)
def test_a_model_file_holds_the_features_and_the_mask(model, monkeypatch, tmp_path):
    stand_in(monkeypatch, lambda clip: stick_track(reach=clip.source.std() % 2))
    X, y = sliding_bars(8)
    save_model(model.fit(X, y), tmp_path / "model.sktwmhi")
    loaded = load_model(tmp_path / "model.sktwmhi")
    assert repr(loaded) == repr(model)
    assert np.array_equal(loaded.predict(X), model.predict(X))


def test_balanced_blocks_vary_alike_even_with_gaps_and_a_body_at_rest():
    tracks = [stick_track(reach=0), lose(stick_track(), np.r_[:3, 10:20]), stick_track("leg")]
    vectors = np.array([body_descriptor(track) for track in tracks])
    assert vectors.dtype == np.float32
    mean, factors = learn_balance(vectors, BODY_SIZES)
    blocks = np.split((vectors - mean) * factors, np.cumsum(BODY_SIZES)[:-1], axis=1)
    assert [np.sum(block**2) / 3 for block in blocks] == pytest.approx([1 / 7] * 7, rel=1e-3)
