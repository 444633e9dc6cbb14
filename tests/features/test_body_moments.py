from dataclasses import replace

import numpy as np
import pytest
from stick_people import lose, stick_track

from sktwmhi.body import PARTS
from sktwmhi.features.body_moments import CHANNELS, body_moments
from sktwmhi.features.moments import STEPS
from sktwmhi.tracks.skeleton import joints


@pytest.mark.parametrize("fps", [4, 30, 72])
@pytest.mark.parametrize("lost", [[], [0, 1], [2, 3]])
def test_nothing_after_its_step_reaches_a_moment(fps, lost):
    track = lose(stick_track(fps=fps, noise=0.02), lost)
    values = body_moments(track)
    assert values.shape == (21, len(PARTS), len(CHANNELS))
    other = stick_track("leg", yaw=170, size=2, fps=fps).world
    for moment in (0, 3, 10, 17):
        later = 40 * track.times > STEPS[moment] + 1e-6
        changed = replace(track, world=np.where(later[:, None, None], other, track.world))
        for future in (changed, lose(track, later)):
            assert np.array_equal(body_moments(future)[: moment + 1], values[: moment + 1])
        assert not np.allclose(body_moments(changed), values)


def test_values_are_metres_and_metres_a_second_from_any_side():
    world = stick_track(reach=0, yaw=70).world
    world[:, joints("left knee"), 1] -= 0.3 * np.linspace(0, 1, 31)[:, None]
    moment = body_moments(replace(stick_track(), world=world))[10]
    moment = dict(zip(PARTS, moment, strict=True))
    expected = [0.11, -0.23, 0.03, 0, 0.3, 0, 0.3, 0.11, 0.03]
    assert moment["left knee"] == pytest.approx(expected, abs=0.02)
    assert moment["hips"][CHANNELS.index("up")] == pytest.approx(0.75, abs=1e-3)
