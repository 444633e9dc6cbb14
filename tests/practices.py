"""Synthetic practices, in which big and small swings take turns, and models of them."""

import numpy as np
from films import arm, strokes
from mock_athletes import HIDDEN, Stance, film

from sktwmhi import Clip, Track
from sktwmhi.body import JOINTS

TIMES = np.array([1.6, 4.0, 6.2, 8.7, 11.0, 13.3])
LABELS = ["big", "small"] * 3
SECONDS = 15


def drawn():
    """Return grey frames of a swinging arm, in which nobody can be tracked."""
    return arm(strokes(TIMES[::2], SECONDS) + 0.6 * (strokes(TIMES[1::2], SECONDS) - 0.5))


def stances(away=(0, 0), seed=0):
    """Return an athlete who lifts a leg 0.5 s before each big swing, and is hidden while `away`."""
    rng, since = np.random.default_rng(seed), np.arange(0, SECONDS, 1 / 30)[:, None] - TIMES
    swings = np.where(since < 0, np.exp(-((since / 0.14) ** 2)), np.exp(-((since / 0.3) ** 2)))
    arms = swings @ np.resize([2.2, 1.7], len(TIMES))
    legs = np.exp(-(((since + 0.5) / 0.15) ** 2)) @ np.resize([0.5, 0.1], len(TIMES))
    return [
        Stance(arm=a + rng.normal(0, 0.01), leg=b + rng.normal(0, 0.01), state=state)
        for index, (a, b) in enumerate(zip(arms, legs, strict=True))
        for state in [HIDDEN if away[0] <= index / 30 < away[1] else 1]
    ]


def filmed(**options):
    """Return RGB frames of that athlete, whom `AthleteNetworks` can track."""
    return film(stances(**options))


def tracked(**options):
    """Return that athlete's joints in space."""
    joints = np.array([one.body()[0] for one in stances(**options)])
    return Track(np.arange(len(joints)) / 30, joints, names=JOINTS, unit="m", up="-y")


def windows(source, lag=-0.1, **window):
    return [Clip(source, event=time + lag, **window) for time in TIMES]


def timed(frames):
    return ((index / 30, frame) for index, frame in enumerate(frames))
