import numpy as np
import pytest

from sktwmhi import Clip, ClipError, Window, read_clip
from sktwmhi.video import write_video

FILM = np.zeros((90, 16, 16), np.uint8)


@pytest.fixture
def window():
    clips = [Clip(FILM, event, 0.5, 0.1, (0, 0, 8, 8), 60, True) for event in (0.6, 1)]
    return Window.of(clips)


def test_a_new_event_gets_the_training_window(window):
    clip = window.apply(Clip(FILM, event=2))
    assert (clip.event, clip.before, clip.after) == (2, 0.5, 0.1)


def test_a_clips_own_window_stands(window):
    own = Clip(FILM, event=2, before=1)
    assert window.apply(own) is own


def test_a_bare_trimmed_clip_gets_every_setting(window):
    clip = window.apply(FILM[:42])
    assert (clip.roi, clip.fps, clip.mirror) == ((0, 0, 8, 8), 60, True)
    assert read_clip(clip).frames.shape == (37, 8, 8)


def test_an_untrimmed_clip_is_refused_by_name(window, tmp_path):
    write_video(tmp_path / "whole.mp4", FILM, 30)
    with pytest.raises(ClipError, match=r"whole\.mp4: .* lasts 3\.00 s and has no event"):
        window.apply(tmp_path / "whole.mp4")


def test_a_file_keeps_its_own_rate_after_training_on_arrays(window, tmp_path):
    write_video(tmp_path / "cut.mp4", FILM[:19], 30)
    assert read_clip(window.apply(tmp_path / "cut.mp4")).fps == 30


def test_without_events_a_clip_is_taken_as_the_training_clips_were():
    assert Window.of([Clip(FILM[:9])]).apply(FILM).before is None
    assert Window.of([Clip(FILM, before=0.4)]).apply(FILM).before == 0.4


def test_a_training_clip_with_the_default_window_keeps_it_and_its_place_in_the_cache():
    default = Clip(FILM, event=2)
    window = Window.of([default, Clip(FILM, 2, before=1.8), Clip(FILM, 2, before=1.9)])
    assert window.apply(default).identity() == default.identity()


def test_a_window_changes_none_of_the_clips_that_it_was_learned_from():
    clips = [Clip(FILM, 2), Clip(FILM, 2, after=0.2), Clip(FILM, 2, after=0.2)]
    assert [Window.of(clips).apply(c).identity() for c in clips] == [c.identity() for c in clips]


@pytest.mark.parametrize("kinds", [("sound", "end of motion"), ("end of motion", "motion")])
def test_whole_motions_and_impacts_do_not_stand_for_each_other(kinds):
    learned, other = (Clip(FILM, 2, 0.5, found_by=kind) for kind in kinds)
    assert Window.of([learned]).apply(learned) is learned
    with pytest.raises(ClipError, match="is a whole motion"):
        Window.of([learned]).apply(other)


def test_whole_clips_leave_their_usual_length():
    assert Window.of([Clip(FILM[:n]) for n in (30, 60, 90)]).duration == 2


def test_a_shared_follow_goes_to_new_clips_without_their_own():
    window = Window.of([Clip(FILM, follow="near"), Clip(FILM[:9], follow="near")])
    assert window.apply(FILM).follow == window.apply(Clip(FILM, 2, before=1)).follow == "near"
    assert window.apply(Clip(FILM, follow="far")).follow == "far"
    assert Window.of([Clip(FILM, follow="near"), Clip(FILM)]).apply(FILM).follow is None
