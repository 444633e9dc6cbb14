from itertools import product

import pytest

from sktwmhi.events.delay import tried


@pytest.mark.parametrize("share", [1 / 4, 1 / 2])
def test_trials_stop_early_only_where_the_rest_could_not_matter(share):
    for answers in product([None, "ball"], repeat=8):
        seen = list(filter(None, answers))
        assert tried(answers.__getitem__, 8, share) == (seen if len(seen) >= 8 * share else [])
    looked = []
    assert tried(looked.append, 100, share) == [] and len(looked) == 8 * (1 - share) + 1
