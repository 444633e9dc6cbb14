import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from sktwmhi import InputError, Track

KINDS = "ankle", "knee", "hip", "shoulder", "elbow", "wrist"
NAMES = tuple(f"{side} {kind}" for side in ("left", "right") for kind in KINDS)
TIMES = np.arange(20) / 30
# How far forward and how high each kind of joint is, in metres.
POSES = {
    "standing": [(0, 0.08), (0, 0.5), (0, 0.92), (0, 1.42), (0, 1.12), (0, 0.86)],
    "squat": [(0, 0.08), (0.25, 0.42), (-0.15, 0.35), (0.2, 0.72), (0.5, 0.72), (0.75, 0.72)],
    "push-up": [(-0.9, 0.12), (-0.5, 0.2), (-0.1, 0.33), (0.4, 0.5), (0.3, 0.27), (0.4, 0.04)],
    "sprint start": [(-0.6, 0.12), (-0.25, 0.38), (-0.3, 0.8), (0.2, 0.6), (0.2, 0.3), (0.2, 0.05)],
    "handstand": [(0, 1.95), (0, 1.53), (0, 1.1), (0, 0.6), (0, 0.3), (0, 0.04)],
}
# From a room with z up to the axes of a file. Each is a rotation.
AXES = {
    "+z": np.eye(3),
    "+y": [[1, 0, 0], [0, 0, 1], [0, -1, 0]],
    "-y": [[1, 0, 0], [0, 0, -1], [0, 1, 0]],
    "+x": [[0, 0, 1], [1, 0, 0], [0, 1, 0]],
}


def in_room(pose):
    """Return joints (T, J, 3) with x forward, y to the left and z up."""
    if pose == "somersault":
        tucked = in_room("squat")[0] - (0.1, 0, 0.5)
        turned = [Rotation.from_euler("y", a).apply(tucked) for a in np.linspace(1.5, 4.8, 20)]
        return turned + np.outer(1.6 - 4.9 * (TIMES - 0.3) ** 2, (0, 0, 1))[:, None]
    points = [(x, y, z) for y in (0.15, -0.15) for x, z in POSES[pose]]
    return np.tile(points, (len(TIMES), 1, 1))


@pytest.mark.parametrize("pose", [*POSES, "somersault"])
@pytest.mark.parametrize("up", AXES)
def test_a_labs_files_agree_on_the_way_up(pose, up):
    for heading, place in itertools.product((0, 90, 180, 235), ((0, 0), (0.9, 0.2), (-3, 1))):
        turn = Rotation.from_euler("z", heading, degrees=True).as_matrix()
        room = in_room(pose) @ turn.T + (*place, 0)
        track = Track(TIMES, 1000 * room @ np.transpose(AXES[up]), names=NAMES, unit="mm")
        assert track.up == up, (heading, place)
        np.testing.assert_allclose(track.upright[..., 1], -1000 * room[..., 2])
        # The volume of four joints keeps its sign only under a rotation.
        edges = [points[0, [1, 3, 6]] - points[0, 0] for points in (track.upright, 1000 * room)]
        assert np.linalg.det(edges[0]) == pytest.approx(np.linalg.det(edges[1]), abs=1e-3)


def test_without_a_floor_the_head_is_up():
    for place in (0, 0, -0.92), (0.05, 0.2, -0.92), (2.5, 0, -1.2):
        joints = (in_room("standing") + place) @ np.transpose(AXES["-y"])
        assert Track(TIMES, joints, names=NAMES, unit="m").up == "-y"


@pytest.mark.parametrize("up", ["+z", "+y"])
@pytest.mark.parametrize("pose", ["standing", "squat"])
def test_an_arm_alone_is_as_high_as_a_shoulder(up, pose):
    arm = (in_room(pose)[:, 9:] + (0, 0, 1.42 - POSES[pose][3][1])) @ np.transpose(AXES[up])
    assert Track(TIMES, arm, names=NAMES[9:], unit="m").up == up


def test_two_dimensions_are_a_picture_unless_the_body_says_not():
    flat = in_room("standing")[..., ::2]
    assert Track(TIMES, flat, names=NAMES).up == "-y"
    graph = Track(TIMES, flat, names=NAMES, unit="m")
    assert (
        graph.up == "+y" and (graph.upright == np.dstack([flat * (1, -1), 0 * flat[..., 0]])).all()
    )


@pytest.mark.parametrize("up", AXES)
def test_cutting_and_mirroring_keep_the_way_up(up):
    joints = in_room("push-up") @ np.transpose(AXES[up]) + 5  # which hides the floor
    track = Track(TIMES, joints, names=NAMES, start=2, up=up)
    cut = track.between(0.1, 0.2)
    assert (cut.start, len(cut.times), cut.times[0]) == (pytest.approx(2.1), 4, 0)
    for other in cut, track.until(0.1), track.mirrored(), replace(track, start=0):
        assert other.up == up
    swapped = np.roll(track.upright, 6, axis=1)
    np.testing.assert_allclose(track.mirrored().upright, swapped * (-1, 1, 1))


def test_lists_will_do():
    track = Track([0, 1], [[[1, 2]], [[3, None]]], names=["ball"])
    assert track.names == ("ball",) and track.found.tolist() == [True, False]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"joints": [[[1, 2]], [[3]]]}, "array of numbers"),
        ({"joints": np.ones((2, 1, 4))}, "2 or 3"),
        ({"joints": np.full((2, 1, 2), np.inf)}, "finite"),
        ({"times": [1, 0]}, "rising"),
        ({"times": [0, np.nan]}, "rising"),
        ({"names": "ball"}, "different text"),
        ({"names": ("a", "a")}, "different text"),
        ({"confidence": np.ones(2)}, "confidence of shape"),
        ({"up": "+z"}, "up must be"),
    ],
)
def test_a_bad_track_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        Track(**{"times": [0, 1], "joints": np.ones((2, 1, 2)), "names": ("ball",)} | change)
