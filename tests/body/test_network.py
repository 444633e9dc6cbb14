"""The real networks."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import av
import cv2
import numpy as np
import pytest
from mock_people import hips

from sktwmhi import Clip, NoAthleteError, find_repetitions, read_clip, track_athlete
from sktwmhi.body import choose_athletes, network, shows_person

pytestmark = pytest.mark.usefixtures("body_model")


@pytest.fixture(scope="module")
def stroke(shared):
    clip = Clip(shared / "clips/tennis/forehand_volley/02.mp4", event=1.2, before=0.4)
    return read_clip(clip, color=True, max_side=480).frames


def test_an_empty_scene_is_refused():
    with pytest.raises(NoAthleteError, match="nobody can be found"):
        track_athlete(np.full((4, 90, 90), 120, np.uint8))


def test_the_networks_print_nothing():
    script = (
        "import numpy as np; from sktwmhi.body import network as n; f = np.zeros((9, 9, 3), 'u1');"
        "n.detect(f, 0j, 9); n.estimate(f, n.Circle(0j, 9j)); import os; os.write(2, b'still open')"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, env=os.environ)
    assert (run.stdout, run.stderr) == (b"", b"still open")


def test_threads_get_their_own_answers():
    pictures = list(np.random.default_rng(0).random((6, 256, 256, 3), np.float32))

    def points(picture):
        return network._run(network.LANDMARKS, picture)[0]

    with ThreadPoolExecutor(3) as pool:
        np.testing.assert_array_equal(list(pool.map(points, pictures)), list(map(points, pictures)))


@pytest.mark.parametrize(
    ("name", "event", "x"),
    [
        ("clips/tennis/backhand/08.mp4", 1.0, 530),  # beside someone who stands still
        ("clips/penalties/kick11.mp4", 1.0, None),  # at night
        ("clips/push-ups/wrong/10.mp4", 1.0, 380),
        ("recordings/pull-ups.mp4", 10.0, 170),
    ],
)
def test_real_athletes(shared, name, event, x):
    track = track_athlete(Clip(shared / name, event=event, before=0.4))
    assert track.found.all()
    assert x is None or abs(np.median(hips(track)) - x) < 80
    # Metres and pixels agree on the way that the trunk points, upright or lying.
    metres, pixels = (
        (points[:, 11:13, :2] - points[:, 23:25, :2]).mean(axis=1) @ [1, 1j]
        for points in (track.world, track.joints)
    )
    assert np.median(abs(np.angle(metres / pixels))) < 0.25
    assert 0.3 < np.median(abs(metres)) < 0.65
    back = cv2.invertAffineTransform(track.transforms[0])
    column, row = back @ [*track.joints[0, [11, 12, 23, 24]].mean(axis=0), 1]
    assert track.silhouettes[0, round(row), round(column)]


def test_two_small_players_in_720p(stroke):
    small = np.array([cv2.resize(f, None, fx=0.65, fy=0.65) for f in stroke])
    scene = np.full((len(small), 720, 1280, 3), 110, np.uint8)
    height, width = small.shape[1:3]
    scene[:, 300 : 300 + height, :width] = small
    scene[:, 300 : 300 + height, -width:] = small[::-1, :, ::-1]
    assert choose_athletes([scene]) == ("left", "right")
    track = track_athlete(Clip(scene, follow="right"))
    assert track.found.all()
    assert hips(track).min() > 1280 - width
    assert np.ptp(track.joints[..., 1], axis=1).mean() < 720 / 6


def test_no_spectator_stands_in_until_the_athlete_enters(shared):
    track = track_athlete(shared / "odd-footage/late-entry.mp4")
    assert not track.found[track.times < 2].any()
    assert track.found[track.times > 2.3].all()
    assert np.nanmax(hips(track)) < 500


def test_a_mirror_doubles_no_repetition(shared):
    assert choose_athletes([video := shared / "odd-footage/mirror-raises.mp4"]) == (None,)
    assert len(find_repetitions(video)) == 4
    assert hips(track_athlete(Clip(video, event=2, before=0.4))).max() < 360


def test_two_takes_of_one_exercise_side_by_side_are_two_people(shared):
    paths = (shared / f"clips/gestures/arms_sideways/p3_t{take}.avi" for take in (1, 2))
    one, other = (read_clip(p, color=True, max_side=360, max_rate=30).frames for p in paths)
    count = min(len(one), len(other))
    scene = np.concatenate([one[:count], other[:count, :, ::-1]], axis=2)
    assert choose_athletes([scene]) == ("left", "right")


def test_an_athlete_is_tracked_through_a_dark_fence_and_a_white_net(shared):
    plain = Clip(shared / "clips/tennis/forehand/04.mp4", event=27 / 30, before=23 / 30)
    netted = read_clip(plain, color=True, max_side=852).frames.copy()
    netted[:, np.arange(480) % 20 < 2] = netted[:, :, np.arange(852) % 20 < 2] = 255
    truth = track_athlete(plain).joints
    for clip in (shared / "odd-footage/fence.mp4", netted):
        assert np.median(abs(track_athlete(clip).joints - truth)) < 8
        assert shows_person([clip])


def test_later_frames_move_no_earlier_joint_of_a_shot(shared):
    paths = (shared / f"clips/shots/shot{number}.mp4" for number in ("30", "07"))
    frames, other = (read_clip(path, color=True, max_side=1280).frames[:60] for path in paths)
    whole = track_athlete(frames)  # he runs in after a third of a second
    assert whole.found[15:].all()
    for first in (27, 39):
        changed = track_athlete(np.concatenate([frames[:first], other[first:]]))
        np.testing.assert_array_equal(changed.joints[:first], whole.joints[:first])


def test_a_turned_file_is_tracked_as_a_player_shows_it(stroke, tmp_path):
    with av.open(tmp_path / "turned.mp4", "w") as file:
        stream = file.add_stream("libx264", 30, {"crf": "12"})
        stream.codec_context.width, stream.codec_context.height = stroke.shape[1:3]
        stream.set_display_rotation(90)
        for frame in np.rot90(stroke, -1, axes=(1, 2)):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(frame.copy(), "rgb24")))
        file.mux(stream.encode())
    turned, upright = track_athlete(tmp_path / "turned.mp4"), track_athlete(stroke)
    assert np.median(abs(turned.joints - upright.joints)) < 3


@pytest.mark.parametrize("name", [network.DETECTOR, network.LANDMARKS])
def test_the_free_cores_change_no_answer(name, monkeypatch):
    side = network.TILE if name == network.DETECTOR else network.CUT
    picture, answers = np.random.default_rng(0).random((side, side, 3), np.float32), []
    for n_cores in (1, 3):
        monkeypatch.setattr(network, "free_cores", lambda n=n_cores: n)
        answers.append(network._run(name, picture))
    np.testing.assert_equal(*answers)
