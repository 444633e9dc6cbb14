import numpy as np
import pytest
from players import Court, rally, swings

from sktwmhi import Clip, align_clips, find_repetitions
from sktwmhi.video.source import FrameSource

FASTEST = 1.5
TIMES = 1.5 + 3 * np.arange(6)
CONTACTS = TIMES + np.array([-5, 3, -4, 0, -5, 2]) / 30


@pytest.fixture
def court(monkeypatch):
    return Court(monkeypatch)


def aligned(court, folder, frames, **options):
    video = court.film(folder, swings([FASTEST], 3), frames=frames)
    return align_clips([Clip(video, **options)])[0]


def recording(court, folder, **ways):
    """Film six strokes. Each of the `ways` gives every stroke's value for `rally`."""
    own = [{name: way[index] for name, way in ways.items()} for index in range(6)]
    frames = [rally(time % 3, **way) for time, way in zip(CONTACTS, own, strict=True)]
    return court.film(folder, swings(TIMES, 18), frames=np.concatenate(frames))


@pytest.mark.parametrize(
    ("contact", "roi"), [(1.21, None), (1.88, None), (1.21, (60, 20, 300, 160))]
)
def test_a_turn_at_the_hand_replaces_the_top_speed(court, tmp_path, contact, roi):
    clip = aligned(court, tmp_path, rally(contact), roi=roi)
    assert (clip.found_by, clip.doubtful) == ("ball", False)
    assert contact - 0.07 < clip.event <= contact


@pytest.mark.parametrize("unseen", ["inward", "outward"])
def test_a_ball_seen_one_way_makes_an_event_earlier_and_not_later(court, tmp_path, unseen):
    early, late = (aligned(court, tmp_path, rally(time, **{unseen: None})) for time in (1.21, 1.88))
    assert early.found_by == "ball" and 1.21 - 0.15 < early.event <= 1.21
    assert late.event < FASTEST and late.doubtful


@pytest.mark.parametrize(
    "ball",
    [
        {"contact": 1.21, "at": (260, 40), "inward": (-80, 90), "outward": (150, -60)},
        {"contact": 1.21, "inward": (40, 200), "outward": None},
        {"contact": 0.9, "inward": None, "outward": (0, -150)},
    ],
    ids=["the opponent's hit", "a bounce", "a toss"],
)
def test_other_flights_confirm_nothing(court, tmp_path, ball):
    assert aligned(court, tmp_path, rally(**ball)).doubtful


def test_a_spot_that_stays_with_the_athlete_is_no_ball_that_arrives(court, tmp_path):
    frames = rally(1.21, inward=(-60, 0))
    frames[:31] = rally(1.21, is_seen=False)[:31]
    assert aligned(court, tmp_path, frames).doubtful


@pytest.mark.parametrize(("lead", "kept"), [(0, 0), (0.1, 0.1), (-2 / 30, 0)])
def test_marks_stay_and_keep_their_lead_but_make_nothing_late(court, tmp_path, lead, kept):
    marks = CONTACTS[:3] - lead
    found = find_repetitions(recording(court, tmp_path), examples=marks)
    assert found.events[:3].tolist() == marks.tolist() and not found.doubtful.any()
    assert found.events[3:] == pytest.approx(CONTACTS[3:] - kept, abs=0.034)  # one frame
    assert np.all(found.events[3:] < CONTACTS[3:] + 1e-3)


@pytest.mark.parametrize("lag", [-0.4, 0.3])
def test_marks_of_another_moment_are_not_drawn_to_the_ball(court, tmp_path, lag):
    found = find_repetitions(recording(court, tmp_path), examples=TIMES[:3] + lag)
    assert found.events == pytest.approx(TIMES + lag, abs=0.07)


@pytest.mark.parametrize("n_marks", [0, 2])
@pytest.mark.parametrize("n_seen", [5, 2])
def test_a_stroke_that_hides_its_ball_is_doubtful_and_earlier(court, tmp_path, n_marks, n_seen):
    seen = [index < n_seen for index in range(6)]
    video = recording(court, tmp_path, is_seen=seen)
    found = find_repetitions(video, examples=CONTACTS[:n_marks])
    assert len(found) == 6 and found.doubtful[-1]
    assert found.events[-1] < TIMES[-1] - 0.05


def test_only_frames_near_strokes_are_read_and_a_mark_reads_none(court, tmp_path, monkeypatch):
    video, stream, read = recording(court, tmp_path), FrameSource.stream, []

    def watched(source, sampling):
        frames = list(stream(source, sampling))
        read.extend(time for time, _ in frames)
        return iter(frames)

    monkeypatch.setattr(FrameSource, "stream", watched)
    assert find_repetitions(video).events == pytest.approx(CONTACTS - 0.015, abs=0.025)
    assert len(set(read)) == len(read) and abs(TIMES[:, None] - read).min(axis=0).max() < 0.7
    read.clear()
    assert find_repetitions(video, examples=CONTACTS[:2])[-1].found_by == "ball" and not read
