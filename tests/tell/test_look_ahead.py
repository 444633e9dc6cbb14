"""From the clip to the verdict, later frames change no earlier moment. The people are synthetic."""

from dataclasses import replace

import numpy as np
import pytest
from blocks import figure, figures
from observed import features_of
from stick_films import Studio, swing
from stick_people import lose

from sktwmhi import AthleteDifference, find_tell
from sktwmhi.body import JOINTS, SWAP
from sktwmhi.features.moments import CANVAS, STEPS

LABELS, KNEE = np.tile(["a", "b"], 10), JOINTS.index("left knee")
LAST = 16  # the last step that two versions of a clip share
EARLIER = STEPS <= LAST


def spliced(track, future):
    """Return a track that goes on as `future` does after the `LAST` step."""
    n = np.count_nonzero(40 * track.times <= LAST + 1e-6)
    names = "joints", "world", "confidence", "packed"
    return replace(
        track, **{k: np.r_[getattr(track, k)[:n], getattr(future, k)[n:]] for k in names}
    )


def swapped(track):
    return replace(track, joints=track.joints[:, list(SWAP)], world=track.world[:, list(SWAP)])


def on_canvas(moments):
    maps, (x, y) = np.zeros((len(STEPS), CANVAS, CANVAS, 4)), moments.corner
    maps[:, y : y + moments.maps.shape[1], x : x + moments.maps.shape[2]] = moments.maps
    return maps


FUTURES = {
    "the sides are swapped": lambda track: swapped(swing(np.random.default_rng(3))),
    "another limb swings": lambda track: swing(np.random.default_rng(5), "leg", size=1.2),
    "the athlete is lost, and found aside": lambda track: lose(
        replace(track, joints=track.joints + np.array([45, 0])), [9, 10]
    ),
}


@pytest.mark.parametrize("lost", [[], [7, 8], range(9)], ids=["seen", "gap", "found late"])
@pytest.mark.parametrize("future", FUTURES)
def test_later_frames_change_no_earlier_feature(future, lost, monkeypatch):
    studio, track, found = Studio(monkeypatch), swing(np.random.default_rng(0)), []
    for values in (track.joints, track.world):  # only later frames can show that this is a slip
        values[7:9] = values[7:9, list(SWAP)]
    for one in (track, spliced(track, FUTURES[future](track))):
        clip = studio.film(np.random.default_rng(len(lost)), one)  # or the cache would answer
        studio.people[id(clip.source)] = [lose(studio.track(clip), list(lost))]
        found.append(features_of(clip, AthleteDifference(), (None,)))
    curves = [np.moveaxis(f.body.curves, 2, 0) for f in found]
    for values in (
        curves,
        [f.body.flicks for f in found],
        [on_canvas(f.pixels.moments) for f in found],
    ):
        np.testing.assert_array_equal(values[0][EARLIER], values[1][EARLIER])
    assert not np.array_equal(*curves, equal_nan=True)


def assert_alike_until_the_last_step(tell, other):
    for curve in ("when", "early"):
        one, two = (getattr(t, curve).auc for t in (tell, other))
        assert one[EARLIER].tolist() == two[EARLIER].tolist()
    assert tell.when.auc[~EARLIER].tolist() != other.when.auc[~EARLIER].tolist()
    assert tell.earliest == other.earliest


def test_later_frames_change_no_earlier_verdict_on_a_body(monkeypatch):
    studio, rng = Studio(monkeypatch), np.random.default_rng(0)
    tracks = [swing(rng) for _ in LABELS]
    for track in tracks[1::2]:
        track.world[:, KNEE, 1] -= 0.1 * np.exp(-0.5 * ((40 * track.times - 10) / 2) ** 2)

    def tell_of(tracks, flag):
        clips = [studio.film(np.random.default_rng(i), one) for i, one in enumerate(tracks)]
        for clip in clips[1::2] * flag:  # which only the pixels see, so that they gain weight
            clip.source[12::2, 70:90, 85:110] = 0
        return find_tell(clips, LABELS, n_permutations=99)

    later = [spliced(t, swapped(t)) if i % 2 else t for i, t in enumerate(tracks)]
    tell, other = tell_of(tracks, False), tell_of(later, True)
    assert_alike_until_the_last_step(tell, other)
    assert 6 <= tell.earliest <= 12


def test_later_frames_change_no_earlier_verdict_on_pixels():
    clips, labels = figures(24, seed=2, twitch=[8])
    changed, rng = [clip.copy() for clip in clips], np.random.default_rng(1)
    for clip in changed[::2]:
        clip[LAST + 1 :] = figure(rng, twitch=[30], finish=12)[LAST + 1 :]
    tell, other = (find_tell(one, labels, n_permutations=99) for one in (clips, changed))
    assert_alike_until_the_last_step(tell, other)
    assert 4 <= tell.earliest <= 10
