from dataclasses import replace

import cv2
import numpy as np
import pytest
from stick_people import stick_track

from sktwmhi import Clip
from sktwmhi.body import PARTS
from sktwmhi.features.flicks import flicks, part_paths
from sktwmhi.features.moments import STEPS

KNEE = list(PARTS).index("left knee")


def test_the_flow_shows_a_lift_that_the_track_misses_under_a_panning_camera():
    track = stick_track(reach=0)
    scene = cv2.resize(np.random.default_rng(0).integers(0, 256, (32, 64), np.uint8), (256, 128))
    y, x = np.indices((128, 128), np.float32)
    knee, lift = track.joints[0, 25], 3 * np.exp(-0.5 * ((np.arange(31) - 15) / 1.5) ** 2)
    pull = np.exp(-0.5 * ((x - knee[0]) ** 2 + (y - knee[1]) ** 2) / 7**2)
    frames = [cv2.remap(scene, x + t, np.float32(y + up * pull), 1) for t, up in enumerate(lift)]
    paths = part_paths(Clip(np.array(frames)), replace(track))
    assert paths[:, KNEE, 1].argmin() == 15 and np.abs(paths[..., 0]).max() < 0.03
    upward = -flicks(track.times, paths)[..., 1::3]
    moment, part, _ = np.unravel_index(upward.argmax(), upward.shape)
    assert part == KNEE and 20 <= STEPS[moment] <= 24


@pytest.mark.parametrize("n_frames", [5, 31, 61])
def test_nothing_after_its_step_reaches_a_flick(n_frames):
    times, paths = np.linspace(0, 1, n_frames), np.random.default_rng(0).random((n_frames, 12, 2))
    changed = paths + (40 * times > 22.001)[:, None, None]
    one, other = flicks(times, paths), flicks(times, changed)
    assert np.array_equal(one[:12], other[:12]) and not np.array_equal(one, other)
