from dataclasses import replace

import numpy as np
import pytest
from stick_people import lose, stick_track

from sktwmhi.body import SWAP
from sktwmhi.motion.posture import facing, parts_of, steady_body, turn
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
