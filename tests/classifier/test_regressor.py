import json

import numpy as np
import pandas as pd
import pytest
from stick_films import Studio
from stick_people import stick_track

from sktwmhi import (
    InputError,
    MotionClassifier,
    MotionRegressor,
    load_clips,
    load_model,
    make_swings,
    read_clip,
    save_model,
)
from sktwmhi.classifier.base import fit_to_features
from sktwmhi.classifier.inputs import read_features
from sktwmhi.cli import main
from sktwmhi.observation import BodyUse
from sktwmhi.validation.dataset import Dataset
from sktwmhi.video import write_video


@pytest.fixture(scope="module")
def swings():
    return make_swings(40, measured=True, size=96, random_state=0)


@pytest.fixture(scope="module")
def model(swings):
    return MotionRegressor().fit(swings.clips[:28], swings.target[:28])


def test_it_reads_a_speed_and_knows_its_error(swings, model):
    errors = model.predict(swings.clips[28:]) - swings.target[28:]
    assert model.score(swings.clips[28:], swings.target[28:]) > 0.6
    assert model.error_ == pytest.approx(np.sqrt(np.mean(errors**2)), rel=0.5)


def test_the_unit_does_not_matter(swings, model):
    other = MotionRegressor().fit(swings.clips[:28], 1e6 + swings.target[:28] / 1000)
    expected = model.predict(swings.clips[28:31])
    assert (other.predict(swings.clips[28:31]) - 1e6) * 1000 == pytest.approx(expected, abs=0.01)


def test_held_out_values_follow_the_outcome_from_the_moment_of_the_tell(swings):
    data = Dataset.of(swings.clips, swings.target, measured=None)
    features = read_features(data.clips, None, BodyUse(), None)
    held, _ = fit_to_features(
        MotionRegressor(), data, BodyUse(), features, [data.folds()[0]], "clips", True, None
    )

    def explained(values):
        return 1 - np.mean((values[:, 0] - swings.target) ** 2, axis=-1) / swings.target.var()

    assert min(explained(held.judged), explained(held.around[5]), explained(held.until[-1])) > 0.6
    assert max(explained(held.around[16]), explained(held.until[0])) < 0.2


def test_the_body_and_the_pixels_are_mixed_for_a_measurement(monkeypatch):
    studio, rng = Studio(monkeypatch), np.random.default_rng(21)
    reaches = rng.uniform(0.8, 2.2, 20)
    clips = [studio.film(rng, stick_track("arm", reach, fps=10)) for reach in reaches]
    model = MotionRegressor().fit(clips[:16], reaches[:16], sample_weight=rng.uniform(1, 2, 16))
    assert 0 < model.ensemble_.body_share <= 1 and model.ensemble_.pixels is not None
    assert model.predict(clips[16:]) == pytest.approx(reaches[16:], abs=0.2)


def test_each_estimator_names_the_other(swings):
    with pytest.raises(InputError, match=r"measured outcome.*MotionRegressor"):
        MotionClassifier().fit(swings.clips, swings.target.round().astype(int))
    with pytest.raises(InputError, match=r"'fast' at clip 0\. MotionClassifier"):
        MotionRegressor().fit(swings.clips[:2], ["fast", "slow"])


def test_a_table_of_speeds_through_the_commands(swings, tmp_path, capsys):
    names = [f"{i}.mp4" for i in range(8)]
    for name, clip in zip(names, swings.clips, strict=False):
        write_video(tmp_path / name, read_clip(clip).frames, 120)
    table, file = tmp_path / "speeds.csv", tmp_path / "speed.sktwmhi"
    frame = pd.DataFrame({"file": names, "Ball speed (km/h)": swings.target[:8]})
    frame.to_csv(table, index=False, sep=";", decimal=",")
    data = load_clips(table)
    assert data.target.tolist() == swings.target[:8].tolist()
    save_model(model := MotionRegressor(body=False).fit(data.clips, data.target), file)
    expected = model.predict(data.clips)
    assert np.array_equal(load_model(file).predict(data.clips), expected)

    assert main(["predict", str(file), str(table), "--format", "json"]) == 0
    assert [row["value"] for row in json.loads(capsys.readouterr().out)] == pytest.approx(expected)
    assert main(["predict", str(file), str(tmp_path / "0.mp4")]) == 0
    assert f"{expected[0]:.1f}  (typical error {model.error_:.1f})" in capsys.readouterr().out
    assert main(["compare", str(table), "--out", str(tmp_path / "c")]) != 0
    assert "measured outcome" in capsys.readouterr().err
    assert main(["map", str(table), "--no-body", "--out", str(tmp_path / "m")]) == 0
    assert "measured outcome" in "".join(capsys.readouterr())


def test_a_brief_difference_is_not_drowned_by_the_whole_motion():
    swings = make_swings(60, measured=True, random_state=5)
    model = MotionRegressor(body=False).fit(swings.clips[:45], swings.target[:45])
    assert model.score(swings.clips[45:], swings.target[45:]) > 0.65
