import json
from pathlib import Path

import numpy as np
import pytest
from stick_films import Studio, swing
from toy_clips import sliding_bars

from sktwmhi import MotionClassifier, MotionRegressor, load_model, make_swings, save_model
from sktwmhi.classifier.novelty import Centres
from sktwmhi.cli import main
from sktwmhi.video import write_video

SWINGS = make_swings(14, size=64, random_state=0)
BARS = sliding_bars(2)[0]


@pytest.mark.parametrize(
    ("model", "y", "words"),
    [
        (MotionClassifier(), SWINGS.target[:8], "unlike any class"),
        (MotionRegressor(), np.arange(8) + 0.5, "unlike the model's clips"),
    ],
)
def test_an_unrelated_motion_is_called_so(model, y, words, tmp_path, capsys):
    save_model(model.fit(SWINGS.clips[:8], y), file := tmp_path / "model.sktwmhi")
    assert not model.is_unlike(SWINGS.clips[8:]).any()
    videos = [str(tmp_path / name) for name in ("swing.mp4", "bar.mp4")]
    write_video(videos[0], SWINGS.clips[-1].source, 120)
    write_video(videos[1], BARS[0], 30)

    def printed(format):
        assert main(["predict", str(file), *videos, "--format", format]) == 0
        return capsys.readouterr().out

    assert [words in line for line in printed("text").splitlines()] == [False, True]
    assert [words in line for line in printed("csv").splitlines()] == [False, False, True]
    assert [row["unlike"] for row in json.loads(printed("json"))] == [False, True]


def test_the_body_judges_it_from_any_side(monkeypatch):
    studio, rng = Studio(monkeypatch), np.random.default_rng(11)
    clips = [
        studio.film(rng, swing(rng, limb, yaw=120 * (i >= 4)), pan=6)
        for i, limb in enumerate(["arm"] * 5 + ["leg"])
    ]
    model = MotionClassifier().fit(clips[:4], list("abab"))
    assert model.is_unlike(clips[4:]).tolist() == [False, True]


def test_the_limit_comes_from_refitting_without_each_group():
    rng, labels, groups = np.random.default_rng(0), np.arange(12) % 2, np.arange(12) // 4
    features = rng.normal(size=(12, 30))
    distances = []
    for one, group in zip(features, groups, strict=True):
        others = np.flatnonzero(groups != group)
        centres = Centres.fit(features[others], labels[others], groups[others], 0)
        distances.append(centres.ratio(one[None]) * centres.limit)
    assert Centres.fit(features, labels, groups, 0).limit == pytest.approx(max(distances), rel=1e-3)


def test_a_version_1_model_flags_nothing():
    model = load_model(Path(__file__).parents[1] / "output" / "version_1" / "scan.sktwmhi")
    assert not model.is_unlike(BARS).any()
