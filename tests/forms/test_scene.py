from types import SimpleNamespace

import numpy as np
import pytest

from sktwmhi.forms.scene import follows_scene


def filmed_in(rooms):
    """Return still pictures in which someone stands at a different place each time."""
    stills = [np.full((32, 32), 8 + 32 * room, np.uint8) for room in rooms]
    for index, still in enumerate(stills):
        still[8:, index % 28 : index % 28 + 2] = 255
    return [SimpleNamespace(still=still) for still in stills]


@pytest.mark.parametrize(
    ("rooms", "groups", "expected"),
    [
        ([0] * 20, [0] * 10 + [1] * 10, False),
        ([0] * 10 + [1] * 10, [0] * 9 + [1] * 11, True),
        ([0] * 10 + [1] * 10, [0, 1] * 10, False),
        ([0] * 10 + [1] * 10, [0] * 20, False),
        (np.repeat(range(8), 3), np.repeat([0, 1] * 4, 3), True),  # several scenes to a group
        ([0, 0, 1, 2, 3, 4, 5, 6], [0] * 4 + [1] * 4, False),  # one pair proves nothing
        (range(8), [0] * 4 + [1] * 4, False),
    ],
)
def test_groups_follow_the_scene_only_beyond_luck(rooms, groups, expected):
    assert follows_scene(filmed_in(rooms), np.array(groups), 0) is expected
