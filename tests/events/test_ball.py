import cv2
import numpy as np
import pytest
from films import arm, knocks, strokes

from sktwmhi import Clip, align_clips, read_clip
from sktwmhi.events.ball import ball_departure
from sktwmhi.events.signals import signals_of
from sktwmhi.observation import BodyUse
from sktwmhi.video import write_video

FPS = 60


def kick(last_still, hidden=(), shake=0):
    """Return frames of a ball that leaves its rest 70 ms before the limb's top speed."""
    frames = arm(strokes([last_still / FPS + 0.07], 3, FPS)).repeat(2, 1).repeat(2, 2)
    rng = np.random.default_rng(last_still)
    for index, frame in enumerate(frames):
        if index not in hidden:
            cv2.circle(frame, (190 + 9 * max(0, index - last_still), 160), 6, 250, -1)
        frame[:] = np.roll(frame, rng.integers(shake + 1, size=2), (0, 1))
    return frames


def departure(frames):
    (signals,) = signals_of(Clip(frames, fps=FPS), BodyUse(), single=True)
    return ball_departure(signals, 1.5, 0.35)


def last_frames(clips):
    return [round((w := read_clip(clip)).start * FPS) + len(w.times) - 1 for clip in clips]


@pytest.mark.parametrize("how", [{}, {"shake": 2}, {"hidden": range(78, 85)}])
def test_the_last_frame_at_rest_is_found(how):
    contact = departure(kick(90, **how))
    assert contact == (pytest.approx(90 / FPS), True)


def test_a_ball_that_is_covered_before_it_is_struck_gives_an_early_and_doubtful_event():
    frames = kick(90)
    for index in range(80, 91):
        frames[index, 150:171, 183 : 184 + 2 * (index - 79)] = frames[-1, 150:171, 183:][
            :, : 1 + 2 * (index - 79)
        ]
    (clip,) = align_clips([Clip(frames, fps=FPS)], body=False)
    assert clip.found_by == "ball" and clip.doubtful and 78 <= last_frames([clip])[0] < 90


def test_a_ball_that_stays_or_arrives_has_not_been_struck():
    for frames in (kick(179), kick(90)[::-1]):
        assert departure(frames) is None


def test_a_silent_window_ends_on_the_last_frame_at_rest():
    clips = align_clips([Clip(kick(frame), fps=FPS) for frame in (70, 95)], body=False)
    assert last_frames(clips) == [70, 95] and {clip.found_by for clip in clips} == {"ball"}


def test_the_ball_gives_the_sounds_delay_for_kicks_that_hide_it(tmp_path):
    stills = [70, 83, 95, 101]
    paths = [tmp_path / f"{still}.mp4" for still in stills]
    for path, still in zip(paths, stills, strict=True):
        frames = kick(still, hidden=range(180) if still == 83 else ())
        write_video(path, frames, FPS, knocks([still / FPS + 0.11], 3))
    clips = align_clips(paths, body=False)
    assert set(np.subtract(last_frames(clips), stills)) <= {-1, 0}
    assert {clip.found_by for clip in clips} == {"sound"}


def test_what_leaves_as_a_silent_clip_starts_was_not_seen_at_rest():
    (clip,) = align_clips([Clip(kick(20), fps=FPS)], body=False)
    assert clip.found_by == "motion"
