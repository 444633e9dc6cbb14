"""The same motion gives nearly the same template, however it was filmed."""

import json

import numpy as np
import pytest
from films import encode
from observed import motion_of
from scenes import banded, correlation, court, exposed, filmed, moved, shaken, stepped, swing

from sktwmhi import MHI, TWMHI, make_hip_circles
from sktwmhi.motion.alignment import CameraTracker
from sktwmhi.motion.camera import stabilize

SKY = court()
SKY[:50] = np.linspace(190, 300, SKY.shape[1]).clip(0, 255)
FLICKER = 1 + 0.1 * (-1) ** np.arange(31)
COURTS = {"textured": "textured", "lines": "lines", "burnt sky": SKY}
FAULTS = {
    "sub-pixel shake": lambda frames: shaken(frames, 0.4),
    "shake": lambda frames: shaken(frames, 3),
    "hard shake": lambda frames: shaken(frames, 8),
    "turning": lambda frames: shaken(frames, degrees=0.3),
    "shake and turning": lambda frames: shaken(frames, 2, 1),
    "step down": lambda frames: stepped(frames, 0.6),
    "step up": lambda frames: stepped(frames, 1.5),
    "flicker": lambda frames: exposed(frames, FLICKER[:16]),
    "rolling bands": lambda frames: banded(frames, 0.15),
}


def likeness(clip, reference):
    return min(correlation(*kind().fit_transform([clip, reference])) for kind in (MHI, TWMHI))


def test_every_odd_video_gives_the_references_template(shared):
    folder = shared / "odd-videos"
    entries = json.loads((folder / "manifest.json").read_text())
    names = [entry["file"] for entry in entries if entry["expect"] == "same-scene"]
    scores = {name: likeness(folder / name, folder / "reference.mp4") for name in names}
    assert len(scores) > 30 and min(scores.values()) >= 0.9, scores


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("background", COURTS)
def test_what_the_camera_did_is_undone(background, fault):
    frames = swing(background=COURTS[background])
    assert likeness(filmed(FAULTS[fault](frames)), filmed(frames)) >= 0.9


def test_shake_is_undone_before_a_wall_with_one_floor_line():
    frames = swing(background="wall")
    assert likeness(filmed(shaken(frames, 1)), filmed(frames)) >= 0.9


@pytest.mark.parametrize("pixels", [3, 8])
def test_what_has_left_a_shaken_view_does_not_flicker(pixels):
    frames = swing()
    assert likeness(filmed(exposed(shaken(frames, pixels), FLICKER[:16])), filmed(frames)) >= 0.9


def test_upright_bands_are_undone():
    frames = swing()
    upright = banded(frames.swapaxes(1, 2), 0.15).swapaxes(1, 2)
    assert likeness(filmed(upright), filmed(frames)) >= 0.9


@pytest.mark.parametrize("noise", [0, 2])
def test_bands_are_undone_between_the_black_bars_of_an_upright_picture(noise):
    frames = filmed(banded(swing(x=900), 0.05), noise).source
    frames[..., :105] = frames[..., 215:] = 0
    filmed_rows, rows = (f[..., 105:215].mean(axis=2) for f in (frames, stabilize(frames)[0]))
    assert rows.std(axis=0).mean() < filmed_rows.std(axis=0).mean() / 3


def test_an_added_brightness_is_undone_where_no_gain_would_match_it():
    frames = swing(background=np.where(court() > 110, 180, 40).astype(np.uint8))
    brighter = frames + 30.0 * (np.arange(16) > 7)[:, None, None]
    assert likeness(filmed(brighter), filmed(frames)) >= 0.9


def test_flicker_is_undone_after_the_light_has_drifted_unevenly():
    frames = swing(phases=(phases := np.linspace(0, 1, 31)))
    drifting = frames * (1 + phases[:, None, None] * np.linspace(-0.8, 0.8, frames.shape[2]))
    assert likeness(filmed(exposed(drifting, FLICKER)), filmed(frames)) >= 0.9


@pytest.mark.parametrize(("fps", "least"), [(24, 0.85), (50, 0.9), (60, 0.9), (240, 0.9)])
def test_the_frame_rate_does_not_matter(fps, least):
    # At 24 fps this sharply drawn arm jumps over twice its own width, to other places than at 30.
    assert likeness(filmed(swing(fps), fps=fps), filmed(swing())) >= least


def test_repeated_frames_do_not_matter():
    assert likeness(filmed(swing().repeat(4, axis=0), fps=120), filmed(swing())) >= 0.9


def test_a_variable_rate_does_not_matter(tmp_path):
    ticks = np.r_[0:28, 28:61:4]
    path = encode(tmp_path / "variable.mp4", swing(phases=ticks / 60), 120, pts=ticks)
    assert likeness(path, filmed(swing(background=court()))) >= 0.9


def test_the_pose_is_found_to_a_tenth_of_a_pixel():
    frames = filmed(moved(swing()[:3], [0, 1.3, -4.6], [0, -0.7, 2.2])).source
    tracker = CameraTracker(frames[0])
    for frame, shift in zip(frames[1:], [(1.3, -0.7), (-4.6, 2.2)], strict=True):
        tracker.follow(frame)
        assert tracker.pose @ (160, 90, 1) - (160, 90) == pytest.approx(shift, abs=0.1)


@pytest.mark.parametrize("background", ["textured", "lines", "wall"])
@pytest.mark.parametrize("noise", [0, 8])
def test_a_fixed_camera_leaves_the_frames_as_they_are(background, noise):
    frames = filmed(swing(background=background, tall=150, feet=172), noise).source
    assert np.array_equal(stabilize(frames)[0], frames)


def test_an_athlete_before_a_plain_wall_is_not_taken_for_the_camera():
    assert [motion_of(c).camera for c in make_hip_circles(4, random_state=3).clips] == [0] * 4


@pytest.mark.parametrize("step", [2, 3, 5])
def test_an_athlete_with_more_edges_than_the_room_is_not_taken_for_a_zoom(step):
    frames = np.full((10, 120, 160), 48, np.uint8)
    frames[:, :100, :140] = 83
    for t, frame in enumerate(frames):
        frame[30:80, 15 + step * t : 35 + step * t] = 255
    assert not stabilize(frames)[1].any()
