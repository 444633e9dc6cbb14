from dataclasses import replace

import numpy as np
import pytest
from stick_people import film, stick_track

from sktwmhi import Clip, InputError, mirror_left_handers


def people(left, limb="arm", reach=1.5):
    tracks = [stick_track(limb, reach + i / 99, 40 * i, noise=0.01) for i in range(len(left))]
    return [
        track.mirrored() if is_left else track for track, is_left in zip(tracks, left, strict=True)
    ]


def mirrored(*args):
    return [clip.mirror for clip in mirror_left_handers(*args)]


@pytest.mark.parametrize("limb", ["arm", "leg"])
@pytest.mark.parametrize("left", [[0], [1], [0, 1], [1, 1, 1], [0, 0, 1, 0, 0, 1, 0]], ids=str)
def test_left_handers_are_mirrored_once(left, limb, monkeypatch):
    clips = mirror_left_handers(film(monkeypatch, people(left, limb)))
    assert [clip.mirror for clip in clips] == left
    assert mirrored(clips) == left


def test_an_athletes_clips_are_judged_together(monkeypatch):
    clips = film(monkeypatch, people([0, 0, 0, 0, 1, 1, 1, 1, 0]))
    assert mirrored(clips, list("aabbccccc")) == [False] * 4 + [True] * 5


def test_an_even_motion_is_left_alone_and_a_wrong_mirror_is_undone(monkeypatch):
    tracks = [stick_track(reach=1 + i / 9) for i in range(6)]
    both_arms = [replace(t, world=(t.world + t.mirrored().world) / 2) for t in tracks]
    assert not any(mirrored(film(monkeypatch, both_arms)))
    assert mirrored([Clip(film(monkeypatch, people([0]))[0], mirror=True)]) == [False]


@pytest.mark.parametrize("groups", [["a"], ["a", None], ["a", np.nan]])
def test_groups_must_name_every_clip(groups):
    with pytest.raises(InputError, match="each of the 2 clips"):
        mirror_left_handers([np.zeros((5, 16, 16), np.uint8)] * 2, groups)
