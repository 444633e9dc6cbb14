from collections import defaultdict

import numpy as np
import pytest
import scenes
from mock_people import film, person

from sktwmhi import BodyUnavailableError, Clip, make_hip_circles, make_swings, read_clip
from sktwmhi.body import network, shows_person


@pytest.fixture
def no_model(monkeypatch, tmp_path):
    monkeypatch.setenv("SKTWMHI_MODELS", str(tmp_path))
    monkeypatch.setattr(network, "_idle", defaultdict(list))


def filmed(frames, shaded=True):
    """Give a mock scene a background of many colours, and its people shading."""
    rows, columns = np.indices(frames.shape[1:3])
    ramps = np.stack([rows * 1.3, columns * 0.7], axis=-1).astype(np.uint8)
    is_changed = (frames[..., 2] == 0) | shaded
    frames[..., :2] = np.where(is_changed[..., None], ramps, frames[..., :2])
    return frames


@pytest.mark.usefixtures("no_model")
def test_drawings_need_no_model():
    swings = make_swings(4, size=192, random_state=0).clips
    scale = np.array([[20, 30, 80], [60, 130, 180], [230, 170, 120], [255, 255, 240]])
    palette = np.array([np.interp(range(256), [0, 110, 180, 255], c) for c in scale.T], np.uint8).T
    assert not shows_person(swings)
    assert not shows_person([Clip(palette[clip.source], fps=120) for clip in swings])
    assert not shows_person(make_swings(4, noise=8, random_state=0).clips)
    assert not shows_person(make_hip_circles(3, n_frames=40, random_state=0).clips)
    assert not shows_person([scenes.swing(background=kind) for kind in ("textured", "plain")])
    assert not shows_person([np.zeros((2, 1, 1), np.uint8), "missing.mp4"])


@pytest.mark.usefixtures("no_model")
@pytest.mark.parametrize("noise", [5, 8, 12])
def test_noise_makes_no_drawing_look_shaded(noise):
    for seed in range(8):
        assert not shows_person(make_swings(2, noise=noise, random_state=seed).clips[:1])


@pytest.mark.usefixtures("no_model")
def test_footage_without_the_model_is_an_error_for_the_caller():
    with pytest.raises(BodyUnavailableError):
        shows_person([filmed(film(person(99)))])


@pytest.mark.usefixtures("networks")
def test_most_clips_must_show_a_shaded_body():
    someone, nobody = filmed(film(person(100, radius=60))), filmed(film())
    assert shows_person([someone, nobody, someone, "missing.mp4"])
    assert not shows_person([nobody, someone, nobody])
    assert not shows_person([filmed(film(person(100, radius=60)), shaded=False)])


@pytest.mark.usefixtures("no_model")
def test_depth_maps_need_no_model(shared):
    assert not shows_person(sorted(shared.glob("clips/utd-mhad/*/*.mp4")))


@pytest.mark.usefixtures("body_model")
@pytest.mark.parametrize("name", ["tennis", "gestures", "push-ups", "penalties"])
def test_real_footage_in_colour_and_in_grey(shared, name):
    paths = sorted(p for p in (shared / "clips" / name).rglob("*.*") if p.suffix != ".csv")
    assert shows_person(paths)
    windows = [read_clip(path, max_rate=10) for path in paths[:: len(paths) // 3][:3]]
    assert shows_person([Clip(window.frames, fps=window.fps) for window in windows])
