from dataclasses import replace

import numpy as np
import pytest
from joint_files import ARM, BODY, make_track
from stick_people import lose, stick_track

from sktwmhi.body import SWAP
from sktwmhi.motion.posture import bones, facing, mended, parts_of, standard_body, steady_body, turn
from sktwmhi.tracks.skeleton import PARTS, joints


@pytest.mark.parametrize("depth", [1, -1], ids=["left and right", "front and back"])
@pytest.mark.parametrize("frames", [[0], [9], [12, 13, 14], [30]])
def test_flipped_frames_are_repaired(frames, depth):
    track = stick_track(yaw=20)
    world = track.world.copy()
    world[frames] = world[frames][:, list(SWAP)] * [1, 1, depth]
    assert steady_body(replace(track, world=world)) == pytest.approx(steady_body(track))


def test_a_real_pirouette_is_not_taken_for_flips():
    world = np.array([stick_track(yaw=24 * t, fps=1).world[0] for t in range(31)])
    turned = np.unwrap(np.angle(facing(steady_body(replace(stick_track(), world=world)))))
    assert np.abs(turned[-3] - turned[2]) == pytest.approx(np.radians(24 * 26), rel=0.05)


def test_gaps_are_bridged_and_jitter_is_smoothed():
    true, noisy = stick_track(), stick_track(noise=0.02)
    assert steady_body(lose(true, [0, 10, 11, 12, 30])) == pytest.approx(true.world, abs=0.04)
    assert np.std(steady_body(noisy) - true.world) < 0.6 * np.std(noisy.world - true.world)


def test_the_axes_are_the_athletes_left_up_and_forward():
    world = stick_track(yaw=130).world[:1]
    toe, nose = turn(world, facing(world))[0, joints("left toe", "nose")]
    assert toe == pytest.approx([0.13, -0.8, 0.12], abs=1e-6)
    assert nose == pytest.approx([0, 0.65, 0.1], abs=1e-6)


@pytest.mark.parametrize(("pitch", "roll"), [(90, 0), (-90, 0), (180, 0), (0, 90), (0, -80)])
def test_a_lying_or_inverted_body_has_a_steady_facing_and_keeps_its_lean(pitch, roll):
    world = steady_body(stick_track(pitch=pitch, roll=roll, yaw=50, noise=0.01))
    left = facing(world)
    assert np.abs(np.angle(left / left.mean())).max() < 0.2
    assert turn(world, left)[..., 1] == pytest.approx(-world[..., 1])


def test_parts_are_measured_from_the_hips_and_are_no_surer_than_those():
    track, names = stick_track(), list(PARTS)
    confidence = np.ones_like(track.confidence)
    confidence[:, joints("hip")], confidence[:, joints("ankle")] = 0.6, 0.2
    parts = parts_of(replace(track, confidence=confidence), from_hips=True)
    knee, hip, ankle = (track.joints[:, joints(n)].mean(1) for n in ("left knee", "hip", "ankle"))
    shown = [names.index("left knee"), names.index("hips")]
    assert parts.pixels[:, shown] == pytest.approx(np.stack([knee - hip, hip - ankle], 1), abs=1e-3)
    assert parts.confidence[0, shown] == pytest.approx([0.6, 0.2])


def _without(track, frames, *names):
    points = track.joints.copy()
    points[np.ix_(np.arange(len(points))[frames], track.skeleton.joints(*names))] = np.nan
    return replace(track, joints=points, confidence=None)


@pytest.mark.parametrize("flat", [True, False])
def test_any_unit_and_place_give_the_standard_body(flat):
    track = make_track(flat=flat)
    moved = replace(track, joints=track.joints / 37 + 5 * track.times[:, None, None])
    assert standard_body(moved) == pytest.approx(standard_body(track), abs=1e-6)
    true = stick_track().world[:, joints(*BODY)] * [1, 1, not flat]
    assert mended(track).world == pytest.approx(true, abs=0.06)


def test_a_missing_joint_travels_with_the_body_and_has_no_confidence():
    track = make_track()
    track = replace(track, joints=track.joints + 5000 * track.times[:, None, None] ** 2)
    body = mended(_without(_without(track, np.s_[5:], "left wrist"), np.s_[:], "left knee"))
    wrist, knee, twin = track.skeleton.joints("left wrist", "left knee", "right knee")
    assert body.joints[:, wrist] == pytest.approx(track.joints[:, wrist])
    assert body.world[:, knee] == pytest.approx(body.world[:, twin])
    assert body.confidence[:, [wrist, knee]].sum(axis=0).tolist() == [5, 0]


@pytest.mark.parametrize("kept", [BODY, ARM, ("shoulder", "elbow"), ("right wrist",)])
@pytest.mark.parametrize("spelling", ["short", "unknown"])
@pytest.mark.parametrize("flat", [True, False])
def test_any_skeleton_has_parts_that_move(kept, spelling, flat):
    track = make_track(kept=kept, spelling=spelling, flat=flat)
    track = _without(track, [0, 9], track.names[0])
    parts = parts_of(track, standard=True, from_hips=True)
    places = turn(parts.world, facing(parts.body.world, track.skeleton))
    assert 0.2 < np.ptp(places, axis=0).max() < 3
    assert parts.confidence[-1].min() == 1
    assert bones(parts.body.world, track.skeleton).shape == (31, len(track.skeleton.bones), 3)


@pytest.mark.parametrize("kept", [BODY, ("shoulder", "elbow", "wrist")])
def test_a_body_in_space_is_turned_and_a_flat_one_is_not(kept):
    def left(**options):
        track = make_track(reach=0, kept=kept, yaw=130, **options)
        return np.degrees(np.angle(facing(standard_body(track), track.skeleton)))

    assert abs(left()) == pytest.approx(130, abs=1)
    assert not left(flat=True).any()
