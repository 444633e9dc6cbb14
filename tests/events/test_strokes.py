import cv2
import numpy as np
import pytest
from films import arm, knocks
from players import Court, filmed, lifts, posed, swings

from sktwmhi import Clip, align_clips, find_repetitions

TIMES = np.array([1.5, 3.4, 5.0, 7.6, 9.5, 11.2])


@pytest.fixture
def court(monkeypatch):
    return Court(monkeypatch)


@pytest.mark.parametrize("limb", ["arm", "leg"])
def test_strokes_are_found_in_a_runner_who_never_rests(court, tmp_path, limb):
    found = find_repetitions(court.film(tmp_path, swings(TIMES, 13, limb, run=4)))
    assert found.events == pytest.approx(TIMES, abs=0.2)
    assert {clip.found_by for clip in found} == {"limbs"} and found.doubtful.sum() <= 1
    assert np.all(found.starts < found.events) and np.all(found.ends[:-1] <= found.starts[1:])


def test_cycles_without_a_rest_are_counted_as_they_slow_down(court, tmp_path):
    durations = [1, 1, 1.2, 1.5, 2, 3]
    found = find_repetitions(court.film(tmp_path, lifts((("arm", 1), 2, durations))), whole=True)
    assert [clip.event for clip in found] == pytest.approx(np.cumsum(durations), abs=0.45)


def test_someone_who_stands_still_has_no_repetition_and_a_doubtful_event(court, tmp_path):
    video = court.film(tmp_path, filmed(posed(40, {})))
    assert len(find_repetitions(video)) == 0
    assert align_clips([video])[0].doubtful


def test_whoever_replaces_the_athlete_is_doubtful_unless_a_point_was_given(court, tmp_path):
    athlete = swings(TIMES[:4], 13)
    for array in athlete:
        array[87:] = np.nan
    video = court.film(tmp_path, athlete, right=swings(TIMES[-1:], 13))
    assert find_repetitions(video).doubtful.tolist() == [False] * 4 + [True]
    assert len(find_repetitions(Clip(video, follow=(100, 90)))) == 4


def test_each_of_two_equal_players_has_their_own_strokes(court, tmp_path):
    video, court.roles = (
        court.film(tmp_path, swings([1, 4], 6), swings([2.5], 6)),
        ("left", "right"),
    )
    with pytest.warns(UserWarning, match="Two people"):
        assert [clip.follow for clip in find_repetitions(video)] == ["left", "right", "left"]


def test_a_stroke_that_a_clip_cuts_off_is_doubtful(court, tmp_path):
    clips = align_clips([court.film(tmp_path, swings([time], 3)) for time in (1.2, 1.7, 1, 2.95)])
    assert [clip.event for clip in clips[:2]] == pytest.approx([1.05, 1.55], abs=0.06)
    assert [clip.doubtful for clip in clips] == [False, False, False, True]


def test_loud_impacts_are_told_from_the_steps_in_other_swings(court, tmp_path):
    times = 1.5 + 2.5 * np.arange(12)
    struck = np.arange(12) % 2 == 0
    steps = np.random.default_rng(0).uniform(0, 31, 60)
    sound = knocks([*times[struck] + 0.1, *steps], 32, [0.8] * 6 + [0.07] * 60)
    found = find_repetitions(court.film(tmp_path, swings(times, 32, "leg"), sound=sound))
    assert found.heard.tolist() == struck.tolist()
    assert found.events[struck] == pytest.approx(times[struck], abs=0.1)


def test_a_bounce_as_loud_as_the_hit_is_no_impact(court, tmp_path):
    times, levels = 1.5 + 2.5 * np.arange(10), np.random.default_rng(0).uniform(0.3, 0.5, 20)
    sound = knocks([*times + 0.1, *times - 0.25], 27, levels)
    found = find_repetitions(court.film(tmp_path, swings(times, 27), sound=sound))
    assert found.heard.all() and found.events == pytest.approx(times, abs=0.01)


def test_a_breath_that_keeps_time_with_an_exercise_is_no_impact(court, tmp_path):
    athlete, sound = lifts((("arm", 1), 2, [2] * 8)), knocks(0.7 + 2 * np.arange(8), 16)
    found = find_repetitions(court.film(tmp_path, athlete, sound=sound))
    assert (len(found), found.heard.any(), found.delay) == (8, False, None)


def test_a_lone_sound_is_taken_early_and_doubted(court, tmp_path):
    video = court.film(tmp_path, swings([1.5], 3), sound=knocks([1.6], 3))
    found = find_repetitions(video)
    assert (found.delay_cue, found.doubtful.tolist()) == ("guess", [True])
    assert found.events == pytest.approx([1.5], abs=0.01)


def placed(centre, last_still):
    """Return 4 s in which a ball leaves its rest."""
    frames = arm(np.zeros(120)).repeat(2, 1).repeat(2, 2)
    for frame in frames[: last_still + 1]:
        cv2.circle(frame, centre, 6, 250, -1)
    return frames


@pytest.mark.parametrize(
    "centre", [(150, 135), (107, 133), (215, 135), (120, 50)], ids=["ball", "shoe", "far", "high"]
)
def test_only_what_vanishes_before_the_feet_is_a_ball(court, tmp_path, centre):
    video = court.film(tmp_path, swings([2.1], 4, "leg"), frames=placed(centre, 62))
    assert align_clips([video])[0].found_by == ("ball" if centre == (150, 135) else "limbs")
