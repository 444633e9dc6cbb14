"""Differences between the classes that are no tell. All clips here are synthetic."""

from dataclasses import replace
from unittest import mock

import av
import cv2
import numpy as np
import pytest
from blocks import figure, figures

from sktwmhi import Clip, find_tell, load_clips, load_model, make_swings, save_model
from sktwmhi.datasets import swings
from sktwmhi.tell.elsewhere import to_avoid
from sktwmhi.video.writing import _encode

QUICK = {"n_permutations": 199, "cv": 3}


def wave(frame, step, is_b):
    x = 84 + round(4 * is_b * np.exp(-0.5 * ((step - 28) / 3) ** 2) + 2 * np.sin(step / 3))
    frame[18:46, x : x + 5] = 170


def throw(frame, step, is_b):
    cv2.circle(frame, (94 - 2 * step, 20 + round(step * (0.2 + 0.3 * is_b))), 2, 255, -1)


def with_other(add, **options):
    clips, labels = figures(24, seed=1, **options)
    for clip, label in zip(clips, labels, strict=True):
        for step, frame in enumerate(clip):
            add(frame, step, label == "b")
    return find_tell(clips, labels, **QUICK)


@pytest.mark.parametrize("add", [wave, throw])
def test_a_bystander_or_a_ball_that_crosses_the_athlete_is_reported_as_that(add):
    tell = with_other(add)
    assert not tell.found and not tell.confounded and tell.elsewhere.accuracy > 0.8
    assert "something other than the athlete" in tell.verdict
    assert add is throw or (tell.elsewhere.place, abs(tell.elsewhere.step - 28) <= 6) == (
        "right",
        True,
    )


def test_a_true_tell_is_found_beside_a_telling_bystander(tmp_path):
    tell = with_other(wave, twitch=[12])
    assert tell.found and tell.elsewhere and tell.peaks == [pytest.approx(12, abs=3)]
    save_model(tell.classifier, tmp_path / "model")
    clips = tell.clips[:2]
    assert tell.classifier.mask.avoid.any()
    np.testing.assert_array_equal(
        load_model(tmp_path / "model").predict_proba(clips), tell.classifier.predict_proba(clips)
    )


def test_compression_is_a_confound(tmp_path):
    data = make_swings(20, tell=None, size=96, noise=1, random_state=0)
    for index, (clip, shot) in enumerate(zip(data.clips, data.target, strict=True)):
        with av.open(tmp_path / f"{index}.mp4", "w") as file:
            _encode(file, clip.source, 120, {"crf": "16" if shot == "cross" else "23"})
    tell = find_tell([tmp_path / f"{i}.mp4" for i in range(20)], data.target, **QUICK)
    assert not tell.found and "compression" in tell.verdict and "same settings" in tell.verdict


def test_later_events_are_a_difference_only_in_timing():
    data = make_swings(24, tell=None, size=64, random_state=0)
    late = [2 * (shot == "cross") for shot in data.target]
    clips = [
        replace(c, event=(38 + n) / 120, before=38 / 120)
        for c, n in zip(data.clips, late, strict=True)
    ]
    tell = find_tell(clips, data.target, **QUICK)
    assert tell.significant and not tell.found and "marking" in tell.verdict
    assert 'only in timing, with "cross" about 2 frames further on' in tell.verdict


@pytest.mark.parametrize(
    ("name", "before", "late"), [("pitches", None, 1 / 12), ("reaches", 0.3, -0.07)]
)
def test_real_joints_that_are_marked_later_differ_only_in_timing(shared, name, before, late):
    data = load_clips(shared / "tracks" / name / "labels.csv")
    sets = data.groups if data.recordings is None else data.recordings
    own = np.array(data.clips)[sets == np.unique(sets)[2]][:40]
    labels = np.arange(len(own)) % 2
    clips = [
        replace(clip, event=clip.event + late * label, before=before or clip.before)
        for clip, label in zip(own, labels, strict=True)
    ]
    tell = find_tell(clips, labels, **QUICK)
    assert tell.significant and not tell.found
    assert np.diff(tell.lags) * tell.clock.duration / 40 == pytest.approx([late], rel=0.6)


@pytest.mark.parametrize("cut", [False, True], ids=["in one recording", "cut apart"])
def test_overlapping_windows_of_one_stroke_count_once(cut):
    data = make_swings(10, tell=None, size=64, random_state=0)
    clips = [
        Clip(clip.source[first : first + 37], fps=120)
        if cut
        else replace(clip, event=(36 + first) / 120, before=0.3)
        for clip in data.clips
        for first in (0, 2, 4)
    ]
    tell = find_tell(clips, data.target.repeat(3), **QUICK)
    assert tell.names == [f"clip {3 * i}" for i in range(10)] and not tell.found


def test_two_people_who_look_alike_are_no_tell_unless_named_as_one():
    with mock.patch.object(swings, "_court", return_value=np.full((64, 64), 100, np.uint8)):
        sets = [make_swings(14, tell=None, size=64, position=0.005, random_state=s) for s in (1, 2)]
    clips = [clip for pair in zip(*(one.clips for one in sets), strict=True) for clip in pair]
    tell = find_tell(clips, ["a", "b"] * 14, random_state=1, **QUICK)
    assert not tell.found and "athlete column" in tell.verdict
    assert find_tell(clips, ["a", "b"] * 14, groups=["one"] * 28, random_state=1, **QUICK).found


def test_the_place_of_the_motion_is_not_where_the_athlete_stands():
    rng, labels = np.random.default_rng(0), ["a", "b"] * 10
    clips = [figure(rng, finish=25 * (label == "b")) for label in labels]
    tell = find_tell(clips, labels, **QUICK)
    assert tell.found and not tell.confounded


def test_real_gestures_are_not_confounded(shared):
    data = load_clips(shared / "clips" / "gestures")
    tell = find_tell(data.clips, data.target, groups=data.groups, body=False, **QUICK)
    assert tell.found and not tell.confounded


def test_a_ball_is_avoided_while_and_after_it_is_lost_in_the_athlete():
    rng, labels = np.random.default_rng(0), np.arange(40) % 2
    own, others = np.zeros((2, 40, 21, 32, 32), np.float32)
    own[:, :, 4:28, 10:20] = rng.uniform(0, 1, (40, 21, 24, 10))
    for moment in [*range(8), *range(10, 21)]:  # from the right, and then taken for the athlete's
        place = (own if moment > 7 else others)[:, moment, :, 28 - moment]
        place[labels == 1, 8] += 3
    avoid = to_avoid(own, others, (labels - 0.5)[:, None])
    assert avoid[np.arange(21), 8, 28 - np.arange(21)].all() and not avoid[:, 20:, 10:20].any()
