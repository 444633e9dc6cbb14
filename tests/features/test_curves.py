"""The joints at each moment. The people are synthetic."""

from dataclasses import replace

import numpy as np
import pytest
from joint_files import make_track
from stick_people import lose, stick_track

from sktwmhi.classifier.procrustes import superimpose
from sktwmhi.features.curves import joint_curves
from sktwmhi.features.moments import STEPS
from sktwmhi.tracks.skeleton import joints


@pytest.mark.parametrize("fps", [4, 30, 72])
@pytest.mark.parametrize("lost", [[], [0, 1], [2, 3]])
def test_nothing_after_its_step_reaches_a_moment(fps, lost):
    track, usual = lose(stick_track(fps=fps, noise=0.02), lost), joint_curves(stick_track())[0]

    def values(track):
        return superimpose(joint_curves(track), usual)

    other = stick_track("leg", yaw=170, size=2, fps=fps).world
    for moment in (0, 3, 10, 17):
        later = 40 * track.times > STEPS[moment] + 1e-6
        changed = replace(track, world=np.where(later[:, None, None], other, track.world))
        for future in (changed, lose(track, later))[: 1 + track.found[~later].any()]:
            np.testing.assert_array_equal(*(values(t)[:, : moment + 1] for t in (future, track)))
        assert not np.allclose(values(changed), values(track), equal_nan=True)


def test_a_velocity_is_the_slope_of_the_place_in_the_athletes_own_axes():
    world, (knee,) = stick_track(reach=0, yaw=70).world, joints("left knee")
    world[:, knee, 1] -= 0.3 * np.linspace(0, 1, 31)
    places, velocities = joint_curves(replace(stick_track(), world=world))[:, :, knee]
    assert velocities[10] == pytest.approx((places[15] - places[5]) / 0.5, abs=0.005)
    assert velocities[10, 1] > 0.15 and np.abs(velocities[10, ::2]).max() < 1e-3


@pytest.mark.parametrize("flat", [False, True])
def test_the_unit_the_place_and_a_joint_that_comes_and_goes_move_no_other_joint(flat):
    track = make_track(flat=flat)
    points = 3 * track.joints + 500
    points[[0, 1, 2, 14, 15], 0] = np.nan
    usual = joint_curves(track)[0]
    found = superimpose(joint_curves(replace(track, joints=points)), usual)[0]
    assert np.isnan(found[0, 0]).all() and np.abs(found - usual)[:, 1:].max() < 0.01


def test_the_travel_of_the_whole_body_comes_last():
    track = make_track(reach=0, flat=True)
    moved = replace(track, joints=track.joints + np.outer(track.times, [0, -200])[:, None])
    still, rising = (joint_curves(one)[0] for one in (track, moved))
    assert rising[:, :-1] == pytest.approx(still[:, :-1], abs=1e-5)
    assert np.all(np.diff(rising[:, -1, 1]) > 0) and not still[:, -1].any()
