import numpy as np
import pytest
from toy_clips import sliding_bars

from sktwmhi import TWMHI, InputError, WindowImportance
from sktwmhi.search import RegionTWMHI


def test_a_region_is_that_part_of_a_larger_template():
    clips, early, late = sliding_bars(2)[0], WindowImportance(10, 4), WindowImportance(30, 4)
    both = RegionTWMHI([early, late], [(0, 0.5, 0.5), (0, 0, 1)], size=16).fit_transform(clips)
    assert both[:, 0].any()
    assert np.array_equal(both[:, 0], TWMHI(early, size=32).fit_transform(clips)[:, 16:, :16])
    assert np.array_equal(both[:, 1], TWMHI(late, size=16).fit_transform(clips))


@pytest.mark.parametrize("regions", [[(0.6, 0, 0.5)], [(0, -0.1, 1)], [(0, 0, 0)], [], [(0, 0)]])
def test_a_region_lies_within_the_template(regions):
    with pytest.raises(InputError, match="regions must hold"):
        RegionTWMHI(regions=regions).fit(sliding_bars(2)[0])


def test_the_names_give_each_channels_region():
    template = RegionTWMHI([[1], [1]], [(0.5, 0, 0.25), (0, 0.5, 0.5)], size=8)
    names = template.fit([np.zeros((2, 8, 8))]).get_feature_names_out()
    assert names[0].endswith("RegionTWMHI 1 of x 50% to 75% and y 0% to 25%")
    assert names[-1].endswith("RegionTWMHI 2 of x 0% to 50% and y 50% to 100%")
