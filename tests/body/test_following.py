import numpy as np
import pytest
from mock_people import GREEN, RED, film, hips, person

from sktwmhi import Clip, NoAthleteError, track_athlete
from sktwmhi.body import network, shows_person

pytestmark = pytest.mark.usefixtures("networks")
SHARES = np.linspace(0, 1, 31)


def assert_follows(track, path, least):
    assert track.found.sum() >= least
    assert abs(hips(track) - path)[track.found].max() < 4


@pytest.mark.parametrize("x", [12, 100, 160, 215, 308])
@pytest.mark.parametrize("y", [18, 90, 160])
def test_someone_a_sixth_of_the_height_is_found_anywhere(x, y):
    assert_follows(track_athlete(film(person(x, y, radius=15), n_frames=8)), x, 8)


def test_a_pan_with_a_zoom():
    frames = film(person(lambda s: 40 + 240 * s, radius=lambda s: 25 + 45 * s))
    assert_follows(track_athlete(frames), 40 + 240 * SHARES, 31)


@pytest.mark.parametrize("clothes", [GREEN, RED], ids=["unlike", "alike"])
def test_two_who_cross_stay_themselves(clothes):
    frames = film(person(lambda s: 90 + 140 * s), person(lambda s: 230 - 140 * s, clothes=clothes))
    assert_follows(track_athlete(Clip(frames, follow=(90, 100))), 90 + 140 * SHARES, 26)
    assert_follows(track_athlete(Clip(frames, follow=(230, 100))), 230 - 140 * SHARES, 29)


def test_an_occlusion_is_nan_and_the_athlete_is_found_again():
    track = track_athlete(film(person(lambda s: 100 + 120 * s), pillar=(150, 170)))
    assert_follows(track, 100 + 120 * SHARES, 23)
    for values in (track.joints, track.world, track.confidence, track.transforms):
        assert np.isnan(values[15]).all()
    assert not track.silhouettes[15].any()


@pytest.mark.parametrize("clothes", [GREEN, RED], ids=["unlike", "alike"])
def test_an_athlete_who_leaves_is_not_replaced_by_the_one_who_stays(clothes):
    frames = film(person(lambda s: 235 + 130 * s), person(300, 40, clothes=clothes, swing=0))
    track = track_athlete(frames)
    assert_follows(track, 235 + 130 * SHARES, 18)
    assert not track.found[-8:].any()


def test_someone_who_takes_the_athletes_place_is_not_followed():
    frames = film(person(160))
    frames[22:] = film(person(160, clothes=GREEN, swing=0))[22:]
    assert track_athlete(frames).found.tolist() == [True] * 22 + [False] * 9


def test_an_athlete_who_comes_late_is_traced_back_to_the_edge():
    track = track_athlete(film(person(lambda s: -40 + 180 * s)))
    assert track.found.tolist() == [False] * 8 + [True] * 23


def test_a_spectator_who_is_made_out_at_first_is_not_the_athlete_who_enters_after_half_time():
    spectator = person(lambda s: 240 if s < 0.3 else -99, 60, 24, (200, 76), swing=0)
    athlete = person(lambda s: 120 if s > 0.55 else -99, radius=50)
    track = track_athlete(film(spectator, athlete, n_frames=91))
    assert track.found.tolist() == [False] * 50 + [True] * 41


def test_a_short_window_is_searched_in_five_different_frames(networks, monkeypatch):
    def seldom(*tile):  # as with someone who runs in at night, and is seen from behind
        return [found for found in networks.detect(*tile) if abs(found[1].centre.real - 172) < 5]

    monkeypatch.setattr(network, "detect", seldom)
    assert track_athlete(film(person(lambda s: 100 + 100 * s), n_frames=26)).found.all()


def test_an_athlete_who_enters_at_the_very_end_is_refused():
    with pytest.raises(NoAthleteError, match="lost in 23 of 31"):
        track_athlete(film(person(lambda s: 160 if s > 0.75 else -99)))


@pytest.mark.parametrize("entry", [0, 10])
def test_later_frames_change_no_earlier_joint(networks, monkeypatch, entry):
    def as_cut(frame, circle, silhouette):
        """Give joints that depend on the cut, as real ones do, and are clearer in a better one."""
        if pose := networks.estimate(frame, circle):
            miss = circle.centre - pose.circle.centre
            return pose._replace(joints=pose.joints + miss / 50, clarity=0.55 - abs(miss) / 1000)
        return None

    monkeypatch.setattr(network, "estimate", as_cut)
    monkeypatch.setattr(  # the detector needs a face, which shows only at first
        network, "detect", lambda f, *tile: networks.detect(f, *tile) if f[0, 0, 1] == 91 else []
    )
    athlete = person(lambda s: 60 + 150 * s + 10 * np.sin(20 * s))
    frames = film(person(290, clothes=GREEN, swing=0), athlete, n_frames=61, pillar=(172, 180))
    frames[:entry] = film(person(290, clothes=GREEN, swing=0), n_frames=61)[:entry]
    frames[: 3 * entry + 1, 0, 0, 1] = 91
    whole = track_athlete(frames)
    assert 35 < whole.found.sum() < 61
    for first in range(entry + 9, 60, 6):
        changed = np.concatenate([frames[:first], np.roll(frames[first:], 4, axis=2)])
        changed[:, 0, :5] = frames[:, 0, :5]
        np.testing.assert_array_equal(track_athlete(changed).joints[:first], whole.joints[:first])


def test_an_athlete_is_tracked_through_thin_wires_and_a_dense_fence_is_named():
    thin, dense = film(person(100)), film(person(100))
    thin[:, ::10] = dense[:, (np.arange(180) % 30) < 4] = 0
    assert_follows(track_athlete(thin), 100, 31)
    with pytest.raises(NoAthleteError, match="net or fence"):
        track_athlete(dense)


def test_an_empty_clip_is_searched_no_more_for_being_long(networks):
    assert not shows_person([film(n_frames=61)])
    calls, networks.calls = networks.calls, 0
    assert not shows_person([film(n_frames=151)])
    assert networks.calls == calls


def test_an_athlete_who_comes_back_elsewhere_is_known_by_their_clothes():
    other = person(160, 40, clothes=GREEN, swing=0)
    frames = film(other, person(lambda s: 60 if s < 0.4 else -99 if s < 0.6 else 260), n_frames=121)
    track = track_athlete(frames)
    assert_follows(track, np.where(track.times < 2, 60, 260), 85)
    assert track.found[track.times >= 2.9].all()  # within half a second of coming back


def test_in_a_long_video_the_athlete_is_traced_back_to_their_return():
    frames = film(person(lambda s: 100 if s < 0.4 else -99 if s < 0.62 else 130), n_frames=181)
    track = track_athlete(frames)
    assert track.found.tolist() == ((track.times < 2.39) | (track.times > 3.72)).tolist()


def test_an_unclear_skeleton_is_nobody(networks, monkeypatch):
    def unclear(frame, circle, silhouette):
        pose = networks.estimate(frame, circle)
        return pose._replace(clarity=0.4) if pose and pose.circle.radius > 40 else pose

    monkeypatch.setattr(network, "estimate", unclear)
    frames = film(person(160, radius=60), person(40, clothes=GREEN, swing=0.2))
    assert_follows(track_athlete(frames), 40, 31)


@pytest.mark.parametrize(("clarity", "is_taken"), [(0.8, True), (0.445, False)])
def test_after_a_loss_a_faint_pose_must_fit_well(clarity, is_taken, networks, monkeypatch):
    def estimate(frame, *cut):
        pose = networks.estimate(frame, *cut)
        return pose._replace(clarity=clarity) if pose and frame[90, 160, 0] < RED[0] else pose

    monkeypatch.setattr(network, "estimate", estimate)
    frames = film(person(160, swing=0))
    frames[22:] = film()[22:]
    frames[25:] = film(person(160, clothes=(160, 30), swing=0))[25:]
    assert track_athlete(frames).found[25:].tolist() == [is_taken] * 6


def test_nobody_and_mostly_lost_are_refused_by_name():
    with pytest.raises(NoAthleteError, match=r"^array of shape .*nobody can be found"):
        track_athlete(film())
    with pytest.raises(NoAthleteError, match=r"^array of shape .*lost in 20 of 31 frames"):
        track_athlete(film(person(lambda s: 160 if s < 0.35 else -99)))
