"""A tell on a tracked body. The people are synthetic."""

import json
from dataclasses import replace

import numpy as np
import pytest
from stick_films import Studio, swing

from sktwmhi import Report, analyze, find_tell, load_model
from sktwmhi.body import JOINTS

LABELS, KNEE = np.tile(["a", "b"], 12), JOINTS.index("left knee")


def with_tell(track, size):
    """Return the track with the left knee lifted briefly at step 12."""
    world = track.world.copy()
    world[:, KNEE, 1] -= size * np.exp(-0.5 * ((40 * track.times - 12) / 2) ** 2)
    return replace(track, world=world)


@pytest.mark.parametrize("n_steady", [0, 16, 24])
def test_a_tell_of_the_body_is_placed_however_the_camera_moves(n_steady, monkeypatch, tmp_path):
    studio, rng = Studio(monkeypatch), np.random.default_rng(0)
    clips = [
        studio.film(rng, with_tell(swing(rng), 0.08 * (label == "b")), pan=6 * (i >= n_steady))
        for i, label in enumerate(LABELS)
    ]
    tell = find_tell(clips, LABELS, n_permutations=99)
    assert tell.found and tell.accuracy >= 0.9 and abs(tell.peak - 12) <= 3
    assert 6 <= tell.earliest <= 15 and tell.early.accuracy[:2].max() < 0.8
    hottest = np.unravel_index(tell.heatmap.argmax(), tell.heatmap.shape)[::-1]
    assert np.linalg.norm(studio.track(tell.heatmap_clip).joints[6, KNEE] - hottest) < 3
    page = Report(tell).save(tmp_path).read_text()
    assert "Tracked." in page and "turned to face you" in page
    assert json.loads((tmp_path / "results.json").read_text())["body"]["roles"] == [None]


def test_without_a_tell_none_is_found(monkeypatch):
    studio, rng = Studio(monkeypatch), np.random.default_rng(1)
    clips = [studio.film(rng, swing(rng), pan=6 * (i % 5 == 0)) for i in range(24)]
    assert not find_tell(clips, LABELS, n_permutations=99).significant


def test_the_page_and_the_model_say_that_the_body_model_was_missing(monkeypatch, tmp_path):
    studio, rng = Studio(monkeypatch), np.random.default_rng(0)
    clips = [studio.film(rng, swing(rng)) for _ in range(6)]
    studio.lose_the_model()
    with pytest.warns(UserWarning):
        analysis = analyze({"clips": clips, "target": LABELS[:6]}, n_permutations=19)
    page = Report(analysis).save(tmp_path).read_text()
    assert "only pixels were used" in page and "someone" not in page
    assert "only pixels were used" in load_model(tmp_path).body_.note
