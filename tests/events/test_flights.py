import cv2
import numpy as np
import pytest
from films import arm, knocks
from players import Court, swings

from sktwmhi import Clip, align_clips, find_repetitions
from sktwmhi.events.synthetic import make_practice

FASTEST = 1.5
HAND = np.array([135, 75])  # about where the tracked wrist is then
GRASS, BALL = (90, 150, 70), (140, 140, 0)  # equally bright


@pytest.fixture
def court(monkeypatch):
    return Court(monkeypatch)


def rally(impact, inward=(-300, 40), outward=(420, -90), at=HAND):
    """Return 3 s in which a ball comes and goes at the given pixels a second, if it is seen."""
    frames = np.full((90, 180, 360, 3), GRASS, np.uint8)
    for since, frame in zip(np.arange(90) / 30 - impact, frames, strict=True):
        if velocity := inward if since < 0 else outward:
            centre = np.rint(at + since * np.array(velocity)).astype(int)
            cv2.circle(frame, centre.tolist(), 3, BALL, -1)
    return frames


def aligned(court, folder, frames, **options):
    video = court.film(folder, swings([FASTEST], 3), frames=frames)
    return align_clips([Clip(video, **options)])[0]


def test_without_sound_or_a_body_the_balls_turn_is_the_event(tmp_path):
    video = tmp_path / "a.mp4"
    impacts = make_practice(video, 3, fps=30, delay=None, peak_offset=0.06, random_state=1)
    found = find_repetitions(video)
    assert found.events == pytest.approx(impacts, abs=0.01)
    assert {clip.found_by for clip in found} == {"ball"}


def test_the_racket_that_runs_into_the_ball_is_not_its_flight_in(tmp_path):
    video = tmp_path / "a.mp4"
    impacts = make_practice(video, 3, fps=60, delay=0, peak_offset=-0.05, random_state=4)
    assert find_repetitions(video).events == pytest.approx(impacts, abs=0.005)


@pytest.mark.parametrize(
    ("impact", "roi"), [(1.21, None), (1.88, None), (1.21, (60, 20, 300, 160))]
)
def test_a_turn_at_the_hand_replaces_the_top_speed(court, tmp_path, impact, roi):
    clip = aligned(court, tmp_path, rally(impact), roi=roi)
    assert (clip.found_by, clip.confidence) == ("ball", 1)
    assert clip.event == pytest.approx(impact, abs=0.01)


@pytest.mark.parametrize("unseen", ["inward", "outward"])
def test_a_ball_seen_one_way_only_makes_an_event_earlier_and_never_later(court, tmp_path, unseen):
    early, late = (aligned(court, tmp_path, rally(time, **{unseen: None})) for time in (1.21, 1.88))
    assert (early.found_by, late.found_by) == ("ball", "limbs")
    assert 1.21 - 0.15 < early.event < 1.21 and late.event < FASTEST
    assert max(early.confidence, late.confidence) < 0.8


@pytest.mark.parametrize(
    "ball",
    [
        {"impact": 1.21, "at": np.array([260, 40]), "inward": (-80, 90), "outward": (150, -60)},
        {"impact": 1.21, "inward": (200, 200), "outward": (160, -150)},
        {"impact": 0.8, "inward": None, "outward": (0, -150)},
    ],
    ids=["the opponent's hit", "a bounce", "a toss"],
)
def test_other_flights_confirm_nothing(court, tmp_path, ball):
    assert aligned(court, tmp_path, rally(**ball)).confidence < 0.8


def test_a_clip_that_hides_the_ball_errs_early_where_others_show_it(court, tmp_path):
    films = rally(1.4), rally(1.4, None, None)
    videos = [court.film(tmp_path, swings([FASTEST], 3), frames=frames) for frames in films]
    assert align_clips(videos)[1].event == pytest.approx(FASTEST - 0.2, abs=0.05)


def test_a_lone_sound_is_taken_early_and_doubted(court, tmp_path):
    video = court.film(tmp_path, swings([FASTEST], 3), sound=knocks([1.6], 3))
    found = find_repetitions(video)
    assert (found.delay_cue, found.doubtful.tolist()) == ("guess", [True])
    assert found.events == pytest.approx([1.5], abs=0.01)


def placed(centre, last_still):
    """Return 4 s in which a ball leaves its rest."""
    frames = arm(np.zeros(120)).repeat(2, 1).repeat(2, 2)
    for frame in frames[: last_still + 1]:
        cv2.circle(frame, centre, 6, 250, -1)
    return frames


def test_the_limbs_that_strike_a_ball_count_though_the_others_are_busier(court, tmp_path):
    takes = swings([0.9, 3.3], 4), swings([2.1], 4, "leg"), swings([], 4)
    athlete = [arms + 0.6 * (leg - still) for arms, leg, still in zip(*takes, strict=True)]
    assert len(find_repetitions(court.film(tmp_path, athlete))) == 2
    (clip,) = find_repetitions(court.film(tmp_path, athlete, frames=placed((150, 135), 62)))
    assert (clip.found_by, clip.event) == ("ball", pytest.approx(62 / 30))


@pytest.mark.parametrize("centre", [(107, 133), (215, 135), (120, 50)], ids=["shoe", "far", "high"])
def test_what_vanishes_elsewhere_than_before_the_feet_is_no_ball(court, tmp_path, centre):
    video = court.film(tmp_path, swings([2.1], 4, "leg"), frames=placed(centre, 62))
    assert align_clips([video])[0].found_by == "limbs"
