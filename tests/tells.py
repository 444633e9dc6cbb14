"""Results on synthetic athletes, computed once for all tests of the report."""

import functools
from dataclasses import replace

from sktwmhi import find_tell, make_swings
from sktwmhi.tell.confounds import Confound
from sktwmhi.tell.verdict import caution


@functools.cache
def swings():
    return make_swings(20, tell=8, strength=45, size=96, random_state=0)


@functools.cache
def clear_tell():
    tell = find_tell(swings().clips, swings().target, order=range(20), n_permutations=99)
    assert tell.found and tell.usable and not tell.confounded
    return tell


@functools.cache
def no_tell():
    data = make_swings(12, tell=None, size=64, random_state=1)
    tell = find_tell(data.clips, data.target, n_permutations=99)
    assert not tell.significant and not tell.confounded
    return tell


def confounded_tell(**changes):
    clue = Confound(
        "still", "the still picture", 0.9, 0.01, confounds=True, motion_adds=False, auc=0.9
    )
    tell = replace(clear_tell(), confounds=[replace(clue, **changes)])
    return replace(tell, classifier=tell.classifier.with_caution(caution(tell)))
