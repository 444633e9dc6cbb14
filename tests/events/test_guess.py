import numpy as np
import pytest
from films import arm, strokes
from players import RATE, as_track, filmed, posed
from scipy.special import ndtr

from sktwmhi import Clip, find_repetitions
from sktwmhi.events.search import Marked, find_events


def elbows(left, right=None, hips=0):
    turns = {("left", "arm", 1): left, ("right", "arm", 1): left if right is None else right}
    turns |= {(side, "leg", 0): hips + 0 * left for side in ("left", "right")}
    return as_track(filmed(posed(len(left), turns)))


def test_cycles_at_the_pace_of_rope_skipping_are_counted():
    time = np.arange(0, 14 / 2.1, 1 / RATE)
    assert len(find_repetitions(elbows(1 - 0.6 * np.cos(2 * np.pi * 2.1 * time)))) == 14


def test_alternating_arms_are_counted():
    turn = np.cos(2 * np.pi * np.arange(0, 10.1, 1 / RATE) / 2.5)
    assert len(find_repetitions(elbows(1.2 - turn, 1.2 + turn))) == 4


def test_a_few_large_rests_are_not_the_repetitions():
    cycle, rest = np.sin(np.linspace(0, np.pi, 14, endpoint=False)) ** 2, np.zeros(40)
    pike = np.interp(np.arange(40), [0, 8, 32, 39], [0, 2.4, 2.4, 0])
    bends = np.concatenate([*[cycle] * 6, rest] * 4)
    hips = np.concatenate([*[0 * cycle] * 6, pike] * 4)
    assert len(find_repetitions(elbows(0.2 + bends, hips=hips))) == 24


def test_all_recordings_take_the_same_half_of_the_cycle():
    def chapter(rise):
        cycle = np.interp(np.arange(16), [0, rise, 16], [0, 1, 0])
        return np.tile(0.3 + 2 * np.sin(np.pi / 2 * cycle) ** 2, 6)

    def halves(results):
        pairs = zip(results, bends, strict=True)
        at = [np.gradient(bend)[np.rint(one.events * RATE).astype(int)] for one, bend in pairs]
        return set(np.sign(np.concatenate(at)))

    bends = [chapter(5), chapter(10)]
    marked = [Marked(Clip(elbows(bend))) for bend in bends]
    assert halves([find_events([one])[0] for one in marked]) == {-1, 1}
    assert len(halves(find_events(marked))) == 1


def test_pixels_keep_to_one_of_two_equally_fast_halves():
    rng, starts = np.random.default_rng(0), 1 + 3 * np.arange(8)
    since, (up, down) = np.arange(0, 25, 1 / 30)[:, None] - starts, rng.uniform(0.12, 0.16, (2, 8))
    found = find_repetitions(arm(0.5 + 2 * (ndtr(since / up) - ndtr((since - 0.9) / down)).sum(1)))
    assert len(found) == 8 and np.ptp(found.events - starts) < 0.2


def test_a_change_of_the_pixels_that_never_recurs_is_doubtful():
    frames = arm(strokes([1.2, 3.4, 9], 11))
    for index in range(195, 210):  # a caption slides in, and stays
        frames[index:, 70:, : 4 * (index - 194)] = 250
    found = find_repetitions(frames)
    assert found.events == pytest.approx([1.2, 3.4, 6.7, 9], abs=0.25)
    assert found.doubtful.tolist() == [False, False, True, False]
