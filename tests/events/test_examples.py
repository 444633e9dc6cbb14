import numpy as np
import pandas as pd
import pytest
from films import arm, knocks, strokes
from joint_files import ARM, BODY, write_track
from players import Court, as_track, lifts, mixed, swings

from sktwmhi import Clip, ClipError, Track, align_clips, find_repetitions, read_clip
from sktwmhi.events.search import Marked, find_events
from sktwmhi.tracks.skeleton import JOINTS, joints
from sktwmhi.video import write_video
from sktwmhi.workflows.loading import load_usable_clips

ARMS = 1.5 + 5 * np.arange(8)
LEGS = ARMS + 2.5


@pytest.fixture(scope="module")
def drill():
    return mixed(ARMS, LEGS, 42)


@pytest.mark.parametrize("times", [ARMS, LEGS], ids=["arm", "leg"])
@pytest.mark.parametrize("shift", [-0.2, 0, 0.6])
def test_examples_choose_the_motion_and_its_moment(drill, times, shift):
    found = find_repetitions(drill, examples=times[[6, 1, 4]] + shift)
    assert found.events == pytest.approx(times + shift, abs=0.11)
    assert not found.doubtful.any()
    assert np.all((found.starts <= found.events) & (found.events <= found.ends))


def test_examples_are_never_moved_merged_or_doubted(drill):
    marks = [0, 6.4321, 6.5, 6.5, 19.987654, 41.9]
    clips = [clip for clip in find_repetitions(drill, examples=marks) if clip.found_by == "example"]
    assert [(clip.event, clip.confidence) for clip in clips] == [(t, 1) for t in sorted({*marks})]


def test_one_example_keeps_the_other_strokes_that_the_guess_found():
    right, left = as_track(swings(ARMS, 42)), as_track(swings(LEGS, 42)).mirrored(100)
    is_left = np.array([name.startswith("left") for name in JOINTS])[:, None]
    track = Track(right.times, np.where(is_left, left.joints, right.joints))
    found = find_repetitions(track, examples=[ARMS[3]])
    assert found.events == pytest.approx(np.sort([*ARMS, *LEGS]), abs=0.31)


def test_nothing_is_added_where_every_repetition_is_marked():
    assert len(find_repetitions(as_track(swings([3, 10], 40)), examples=[3, 10])) == 2


def test_examples_in_one_recording_teach_another_and_a_bad_one_stops_neither(drill):
    other = mixed([4, 9.3, 13], [1.5, 6.5], 16)
    marked = [Marked(Clip(other)), Marked(Clip("absent.csv")), Marked(Clip(drill), ARMS[:3])]
    taught, bad, own = find_events(marked)
    assert taught.events == pytest.approx([4, 9.3, 13], abs=0.11) and len(own) == 8
    assert isinstance(bad, ClipError) and "absent.csv" in str(bad)


def test_dropped_events_take_their_like_with_them(drill):
    examples = [*ARMS[:2], LEGS[5]]  # of which the last is a slip
    before, after = (find_events([Marked(Clip(drill), examples, no)])[0] for no in ((), LEGS[:2]))
    assert len(before) > 12
    assert after.events == pytest.approx(np.sort([*ARMS, LEGS[5]]), abs=0.11)


def test_a_dropped_event_spares_its_neighbours():
    track = as_track(lifts((("arm", 1), 2, [1.2] * 10)))
    events = find_repetitions(track).events
    (found,) = find_events([Marked(Clip(track), dropped=[events[4]])])
    assert len(events) == 10 and found.events == pytest.approx(np.delete(events, 4), abs=0.05)


@pytest.mark.parametrize("kind", ["flat", "3-D", "arm", "unnamed", "one point", "late clock"])
def test_any_joints_serve_with_uneven_times_and_gaps(kind, tmp_path):
    rng, (world, pixels) = np.random.default_rng(0), swings(ARMS, 42)
    chosen = joints(*{"arm": ARM, "one point": ["right wrist"]}.get(kind, BODY))
    names = [f"p{j}" if kind == "unnamed" else JOINTS[j] for j in chosen]
    points = (1000 * world if kind == "3-D" else pixels)[:, chosen]
    points[rng.random(points.shape[:2]) < 0.05] = np.nan
    rows = np.flatnonzero(rng.random(len(points)) < 0.9)
    start = 86_400 * (kind == "late clock")
    track = Track(rows / 10, points[rows], names=tuple(names), start=start)
    found = find_repetitions(write_track(tmp_path / "a.csv", track), examples=start + ARMS[:3])
    assert found.events - start == pytest.approx(ARMS, abs=0.21)  # where frames are missing
    assert np.median(abs(found.events - start - ARMS)) < 0.01


@pytest.mark.parametrize("is_cut_out", [False, True])
def test_an_event_where_the_athlete_is_not_seen_is_never_confident(is_cut_out):
    track = as_track(swings(ARMS, 42))
    lost = abs(track.times - ARMS[5] + 0.1) < 0.35
    points = np.where(lost[:, None, None], np.nan, track.joints)
    rows = ~lost if is_cut_out else slice(None)
    found = find_repetitions(Track(track.times[rows], points[rows]), examples=ARMS[:3])
    assert found.events[~found.doubtful] == pytest.approx(np.delete(ARMS, 5), abs=0.11)


def test_a_cut_is_no_motion():
    world, pixels = swings(ARMS, 42)
    for start in 90, 190, 290:  # the camera is elsewhere, and the arm is raised
        for array in world, pixels:
            array[start : start + 12] = array[round(10 * ARMS[0]) + 3]
        pixels[start : start + 12, :, 0] += 150
    assert find_repetitions(as_track((world, pixels))).events == pytest.approx(ARMS, abs=0.2)


def test_an_edit_may_bring_two_strokes_close_together():
    edited = [np.delete(one, slice(198, 241), axis=0) for one in swings(ARMS + 3, 45)]
    edited[1][198:, :, 0] += 150
    times = ARMS + 3 - 4.3 * (ARMS > 20)
    found = find_repetitions(as_track(edited), examples=times[:4])
    assert found.events == pytest.approx(times, abs=0.2)


def test_pixels_learn_from_examples_too():
    times = np.array([1.2, 3.4, 6.5, 8.6, 11.3])
    found = find_repetitions(arm(strokes(times, 13)), examples=times[:2] + 0.7)
    assert found.events == pytest.approx(times + 0.7, abs=0.04)


def test_the_clips_that_have_an_event_are_the_examples():
    times = [1.2, 2.3, 1.8, 3.1, 1.5]
    tracks = [mixed([time], [time + 2], 6) for time in times]
    for shift in -0.1, 2.3:
        given = [Clip(track, event=t + shift) for track, t in zip(tracks[:2], times, strict=False)]
        clips = align_clips([*given, *tracks[2:]])
        assert clips[:2] == given
        assert [clip.event - shift for clip in clips] == pytest.approx(times, abs=0.11)


def test_a_tables_rows_that_have_an_event_are_the_examples(tmp_path):
    times = np.array([1.2, 2.3, 1.8, 3.1])
    files = [write_track(tmp_path / f"{t}.csv", mixed([t], [t + 2], 6)) for t in times]
    rows = pd.DataFrame(
        {"file": files, "event_seconds": [None, 2.9, None, 3.7], "before_seconds": 0.5}
    )
    rows.to_csv(table := tmp_path / "events.csv", index=False)
    for clips in align_clips(rows), load_usable_clips(table, align=True).clips:
        assert [clip.event for clip in clips] == pytest.approx(times + 0.6, abs=0.11)
        assert {clip.before for clip in clips} == {0.5}
    with pytest.raises(ClipError, match="the event cell is empty"):
        load_usable_clips(table)


def test_an_event_at_the_start_of_a_slow_track_has_a_window():
    tracks = [mixed([time], [], 2) for time in (0.8, 1.1, 0.5)]  # at ten frames a second
    *_, clip = align_clips([Clip(tracks[0], event=0.3), Clip(tracks[1], event=0.6), tracks[2]])
    assert clip.event < 0.4 and len(read_clip(clip).times) >= 2


def test_a_track_in_which_nothing_moves_gets_a_doubtful_event():
    still = Track(np.arange(40) / 30, np.ones((40, 33, 2)))
    assert align_clips([still])[0].doubtful and not find_repetitions(still)


def test_an_example_clip_that_cannot_be_read_is_kept_and_stops_nothing():
    given = Clip("absent.mp4", event=1)
    kept, clip = align_clips([given, arm(strokes([1.2], 3))])
    assert kept is given and clip.event == pytest.approx(1.2, abs=0.02)


def test_examples_say_whose_repetitions_are_wanted(monkeypatch, tmp_path):
    court = Court(monkeypatch)
    video = court.film(tmp_path, swings(ARMS[:5], 26), swings(LEGS[:5], 26))
    court.roles = "left", "right"
    with pytest.warns(UserWarning, match="Two people"):
        found = find_repetitions(video, examples=LEGS[:2])
    assert [clip.follow for clip in found] == ["right"] * 5
    assert found.events == pytest.approx(LEGS[:5], abs=0.07)


def test_the_sound_times_only_examples_that_mark_the_impact(tmp_path):
    times = np.array([1.2, 3.4, 6.5, 8.6, 11.3])
    late = np.array([0.05, 0.05, 0.07, 0.03, 0.06])  # the impacts, after the top speed
    write_video(video := tmp_path / "a.mp4", arm(strokes(times, 13)), 30, knocks(times + late, 13))
    impacts = find_repetitions(video, examples=(times + late - 0.04)[:2])
    assert impacts.events == pytest.approx(times + late - 0.04, abs=0.004)
    assert not find_repetitions(video, examples=times[:2] - 0.185).heard.any()


def test_each_recording_has_its_own_sound(tmp_path):
    times, marked = np.array([1.2, 3.4, 6.5, 8.6, 11.3]), []
    for delay, level in (0.02, 0.8), (0.12, 0.1), (0, 0):
        video = tmp_path / f"{delay}.mp4"
        write_video(video, arm(strokes(times, 13)), 30, knocks(times + delay, 13, level))
        marked.append(Marked(Clip(video)))
    found = find_events(marked)
    assert [one.delay for one in found] == pytest.approx([0.02, 0.12, None], abs=0.01)
    assert not any(one.doubtful.any() for one in found)


def test_another_search_measures_nothing_again(tmp_path, monkeypatch):
    times = np.array([1.2, 3.4, 6.5, 8.6])
    write_video(video := tmp_path / "a.mp4", arm(strokes(times, 10)), 30, knocks(times + 0.05, 10))
    find_repetitions(video)
    for name in "stream", "_decode", "sound":
        monkeypatch.setattr(f"sktwmhi.video.source.FrameSource.{name}", None)
    (found,) = find_events([Marked(Clip(video), times[:2], times[3:])])
    assert found.events == pytest.approx(times[:3])


@pytest.mark.parametrize("examples", [[-1], [43], [np.nan], ["1.5"], "1.5", [[1, 2]]])
def test_a_bad_example_is_named(drill, examples):
    with pytest.raises(ClipError, match=r"track of shape.*example must be a time from 0 to 42\.00"):
        find_repetitions(drill, examples=examples)
