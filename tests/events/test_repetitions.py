import tracemalloc

import numpy as np
import pytest
from films import arm, knocks, strokes
from scipy.special import ndtr

from sktwmhi import Clip, find_repetitions, read_clip
from sktwmhi.events.onsets import find_onsets
from sktwmhi.events.synthetic import make_practice
from sktwmhi.video import write_video

TIMES = np.array([1.2, 3.4, 6.5, 8.6, 11.3])


def film(tmp_path, angles, sound, fps=30):
    write_video(tmp_path / "practice.mp4", arm(angles), fps, sound)
    return tmp_path / "practice.mp4"


@pytest.mark.parametrize(
    ("n_examples", "peak_offset", "within"), [(0, 0, 0.025), (2, -0.05, 0.003)]
)
def test_impacts_are_placed_among_other_sounds(tmp_path, n_examples, peak_offset, within):
    settings = {"fps": 30, "delay": 0.08, "peak_offset": peak_offset, "random_state": 2}
    impacts = make_practice(tmp_path / "a.mp4", 5, **settings)
    found = find_repetitions(tmp_path / "a.mp4", examples=impacts[:n_examples], before=0.5)
    assert found.events == pytest.approx(impacts, abs=within)
    assert found.heard[n_examples:].all() and not found.doubtful.any()
    assert found.delay_cue == ("example" if n_examples else "speed")
    assert found.delay == pytest.approx(0.08, abs=within)
    assert [(clip.event, clip.before, clip.after) for clip in found] == [
        (event, 0.5, 0) for event in found.events
    ]


def test_without_sound_the_event_is_the_fastest_moment():
    found = find_repetitions(arm(strokes(TIMES, 13)))
    assert found.events == pytest.approx(TIMES, abs=0.02)
    assert not found.heard.any() and found.delay is None


@pytest.mark.parametrize("seed", range(3))
def test_sounds_that_keep_no_time_are_not_impacts(tmp_path, seed):
    noise = knocks(np.random.default_rng(seed).uniform(0, 13, 30), 13)
    found = find_repetitions(film(tmp_path, strokes(TIMES, 13), noise))
    assert not found.heard.any()
    assert found.events == pytest.approx(TIMES, abs=0.02)


def test_one_example_puts_the_impact_where_a_stroke_stops_dead(tmp_path):
    since = np.arange(0, 13, 1 / 60)[:, None] - TIMES
    angles = 0.5 + 2 * (np.clip(since / 0.4 + 1, 0, 1) ** 2 - ndtr((since - 0.7) / 0.2)).sum(1)
    video = film(tmp_path, angles, knocks(TIMES + 0.06, 13), fps=60)
    assert np.all(find_repetitions(video).events < TIMES - 0.03)
    found = find_repetitions(video, examples=TIMES[2:3])
    assert found.events == pytest.approx(TIMES, abs=0.005)
    assert (found.delay_cue, found.delay) == ("example", pytest.approx(0.06, abs=0.005))


def test_among_impacts_a_silent_stroke_stays_and_slow_motion_goes(tmp_path):
    angles = strokes(TIMES, 17) + np.exp(-((np.arange(0, 17, 1 / 30) - 15) ** 2) / 0.3)
    assert len(find_repetitions(arm(angles))) == 6
    found = find_repetitions(film(tmp_path, angles, knocks(TIMES[1:] + 0.05, 17)))
    assert found.heard.tolist() == [False, True, True, True, True]
    assert found.events == pytest.approx(TIMES, abs=0.02)


def test_slow_motion_gives_real_seconds(tmp_path):
    path = film(tmp_path, strokes(TIMES, 13, fps=60), knocks(2 * (TIMES + 0.05), 26))
    found = find_repetitions(Clip(path, fps=60))
    assert found.events == pytest.approx(TIMES, abs=0.02)
    assert found.delay == pytest.approx(0.05, abs=0.02)


def test_a_hold_longer_than_a_pause_does_not_cut_a_repetition():
    starts = np.array([1, 4.3, 9, 13.5])
    since = np.arange(0, 17, 1 / 30)[:, None] - starts
    lifted = (np.clip(since / 0.7, 0, 1) - np.clip((since - 1.8) / 0.7, 0, 1)).sum(1)
    found = find_repetitions(arm(0.5 + 2 * lifted), whole=True)
    assert found.starts == pytest.approx(starts, abs=0.15)
    assert found.ends == pytest.approx(starts + 2.5, abs=0.15)
    assert read_clip(found[1]).times[-1] == pytest.approx(2.5, abs=0.25)


def test_motion_that_never_rests_is_cut_into_cycles():
    cycles = 1 - np.cos(2 * np.pi * np.clip(np.arange(0, 14, 1 / 30) - 1, 0, 12) / 2)
    found = find_repetitions(arm(0.5 + cycles))
    assert found.starts == pytest.approx([1, 3, 5, 7, 9, 11], abs=0.3)


def test_cuts_exposure_noise_and_shake_are_no_repetitions():
    rng = np.random.default_rng(0)
    frames = np.concatenate([arm(strokes([1.2], 4)), arm(strokes([3.5], 6), seed=1)]).astype(float)
    frames[160:] *= 0.8
    frames = np.array([np.roll(frame, rng.integers(2), axis=1) for frame in frames])
    frames += rng.normal(0, 4, frames.shape)
    assert find_repetitions(frames).events == pytest.approx([1.2, 7.5], abs=0.06)
    assert len(find_repetitions(frames[90:200])) == 0


def test_roi_leaves_another_athlete_out():
    frames = np.concatenate([arm(strokes([1.2], 6)), arm(strokes([4], 6))], axis=2)
    assert len(find_repetitions(frames)) == 2
    (clip,) = find_repetitions(Clip(frames, roi=(120, 0, 120, 90), mirror=True))
    assert (clip.event, clip.roi, clip.mirror) == (
        pytest.approx(4, abs=0.02),
        (120, 0, 120, 90),
        True,
    )


def test_onsets_are_found_across_blocks_and_gaps():
    times = np.array([0.5, 9.59, 9.63, 9.8, 19.21, 23.0])
    sound = knocks(times, 24)
    pieces = [(i / 16000, sound[i : i + 400]) for i in range(0, len(sound), 400)]
    del pieces[800:840]
    assert find_onsets(pieces)[:, 0] == pytest.approx(times, abs=0.004)


@pytest.mark.parametrize("n_samples", [0, 10, 1000])
def test_a_scrap_of_sound_has_no_onset(n_samples):
    assert find_onsets([(0, np.ones(n_samples))]).shape == (0, 4)


def test_frames_and_sound_are_not_held_in_memory(tmp_path):
    peaks = []
    for seconds in (24, 72):
        path = tmp_path / f"{seconds}.mp4"
        write_video(path, arm(strokes([2], seconds, fps=30)), 30, knocks([], seconds))
        tracemalloc.start()
        assert len(find_repetitions(path)) == 1
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 3e6  # the added frames hold 15.6 MB, and the sound 3.1 MB
