import tracemalloc

import cv2
import numpy as np
import pytest
from mock_people import GREEN, WRIST, film, hips, person
from numpy.testing import assert_allclose, assert_array_equal

from sktwmhi import Clip, read_clip, track_athlete
from sktwmhi.body import BONES, JOINTS, PARTS, SWAP, frames, iter_track

pytestmark = pytest.mark.usefixtures("networks")
FILM = film(person(100))


def outline(track):
    square = track.silhouettes[0].astype(np.uint8)
    rows, columns = np.nonzero(cv2.warpAffine(square, track.transforms[0], (320, 180)))
    return columns.mean(), rows.min(), rows.max()


def test_shapes_and_times():
    track = track_athlete(Clip(FILM, event=0.9, before=0.5))
    assert_allclose(track.times, np.arange(16) / 30, atol=1e-9)
    assert track.start == pytest.approx(0.4)
    assert track.joints.shape == (16, 33, 2)
    assert track.world.shape == (16, 33, 3)
    assert track.confidence.shape == (16, 33)


@pytest.mark.parametrize("max_side", [1920, 100])
@pytest.mark.parametrize("roi", [None, (40, 20, 160, 140)])
def test_joints_and_silhouettes_are_in_pixels_of_the_whole_picture(roi, max_side, monkeypatch):
    monkeypatch.setattr(frames, "MAX_SIDE", max_side)
    track = track_athlete(Clip(film(person(100, radius=48)), roi=roi))
    assert_allclose(track.joints[0, 23:25].mean(axis=0), (100, 100), atol=2.1)
    assert_allclose(outline(track), (100, 52, 148), atol=4)


def test_only_the_roi_is_searched():
    scene = film(person(250), person(60, clothes=GREEN, swing=0))
    assert_allclose(hips(track_athlete(Clip(scene, roi=(0, 0, 160, 180)))), 60, atol=1e-3)


def test_a_mirrored_track_lies_on_the_mirrored_frames_with_its_sides_changed():
    clip = Clip(FILM, roi=(40, 20, 160, 140), mirror=True)
    plain, track = track_athlete(Clip(FILM, roi=clip.roi)), track_athlete(clip)
    x = 40 + np.nonzero(read_clip(clip, color=True).frames[0, ..., 2])[1].mean()
    assert_allclose([hips(track)[0], outline(track)[0]], x, atol=0.6)
    left = JOINTS.index("left wrist")
    assert_array_equal(track.joints[:, left, 1], plain.joints[:, WRIST, 1])
    assert_array_equal(track.world[:, left], plain.world[:, WRIST] * (-1, 1, 1))
    assert_array_equal(track.confidence[:, left], plain.confidence[:, WRIST])


def test_follow_and_mirror_reuse_the_networks_work(networks):
    scene = film(person(70), person(250, clothes=GREEN, swing=0.5))
    track_athlete(scene)
    calls = networks.calls
    track_athlete(Clip(scene, follow="left", mirror=True))
    track_athlete(Clip(scene, follow=(70, 100)))
    assert networks.calls == calls
    track_athlete(Clip(scene, follow="right"))
    assert networks.calls == calls + 31


@pytest.mark.parametrize(
    ("n_frames", "fps", "n_tracked"), [(123, 120, 32), (41, 120, 15), (241, 15, 121)]
)
def test_the_rate_is_bounded_and_the_last_frame_is_kept(n_frames, fps, n_tracked):
    track = track_athlete(Clip(film(person(100), n_frames=n_frames), fps=fps))
    assert len(track.times) == n_tracked
    assert track.times[-1] == pytest.approx((n_frames - 1) / fps)


def test_the_stream_gives_the_cached_track():
    clip = Clip(film(person(lambda s: 100 + 120 * s), pillar=(150, 170)), mirror=True)
    parts, track = list(iter_track(clip)), track_athlete(clip)
    for name in ("times", "joints", "world", "packed", "transforms"):
        assert_array_equal(np.concatenate([getattr(p, name) for p in parts]), getattr(track, name))


def test_a_long_absence_is_streamed_in_constant_memory():
    scene = film(person(lambda s: 100 if s > 0.7 else -99), n_frames=400)
    clip = Clip(scene, fps=15, roi=(0, 0, 300, 180))
    tracemalloc.start()
    found = [frame.found[0] for frame in iter_track(clip)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == [False] * 280 + [True] * 120
    assert peak < 60 * scene[0].nbytes


def test_the_skeleton_is_whole_and_symmetric():
    assert len(set(JOINTS)) == 33
    assert sorted(joint for part in PARTS.values() for joint in part) == list(range(33))
    assert [SWAP[joint] for joint in SWAP] == list(range(33))
    assert BONES["left forearm"] == (13, 15)
    assert [SWAP[joint] for joint in BONES["left foot"]] == [28, 32]
