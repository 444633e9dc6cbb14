import numpy as np
import pytest
from films import encode
from observed import motion_of
from scenes import correlation, court, filmed, moved, shaken, stepped, still, swing

from sktwmhi import MHI, BadClipsError, ClipError, NoMotionError, read_clip

PROGRESS = np.linspace(0, 1, 16)


def test_the_odd_still_video_is_named(shared):
    with pytest.raises(NoMotionError, match=r"still\.mp4: nothing moves"):
        motion_of(shared / "odd-videos" / "still.mp4")


@pytest.mark.parametrize("background", ["textured", "lines"])
def test_a_still_clip_is_refused_however_it_was_filmed(background):
    frames = still(background)
    for faulty, noise in (
        (frames, 0),
        (frames, 10),
        (shaken(frames, 2, 0.3), 2),
        (stepped(frames, 1.3), 2),
    ):
        with pytest.raises(NoMotionError, match="nothing moves"):
            motion_of(filmed(faulty, noise))


@pytest.mark.parametrize("crf", ["30", "38"])
def test_the_pumping_of_key_frames_is_not_motion(tmp_path, crf):
    options = {"crf": crf, "preset": "veryfast", "threads": "1"}
    path = encode(tmp_path / "poor.mp4", filmed(still(n_frames=31), 6).source, options=options)
    with pytest.raises(NoMotionError, match=r"poor\.mp4: nothing moves"):
        motion_of(path)


def test_one_quick_move_in_a_long_rest_is_motion():
    clip = filmed(swing(phases=np.repeat([0.3, 0.5], 20)))
    assert np.diff(motion_of(clip).offsets).argmax() == 20
    assert MHI().fit_transform([clip]).any()  # which asks for no pixel's change


@pytest.mark.parametrize("background", ["textured", "lines"])
def test_a_long_pan_and_a_cut_are_refused(background):
    frames = swing(background=background)
    other = swing(background=court()[::-1].copy(), x=100)
    with pytest.raises(ClipError, match=r"array of shape.*the whole picture moves"):
        motion_of(filmed(moved(frames, 150 * PROGRESS)))
    with pytest.raises(ClipError, match=r"array of shape.*at 0\.27 s, as at a cut"):
        motion_of(filmed(np.r_[frames[:8], other[8:]]))


def test_a_cut_from_a_plain_scene_is_refused():
    plain = swing(background=np.full((180, 320), 110, np.uint8))
    other = swing(background=(court() > 110) * np.uint8(220))
    with pytest.raises(ClipError, match="as at a cut"):
        motion_of(filmed(np.r_[plain[:8], other[8:]]))


@pytest.mark.parametrize("background", ["textured", "lines"])
def test_a_short_pan_is_undone_and_named_and_so_is_a_zoom_named(background):
    frames = swing(background=background)
    with pytest.warns(UserWarning, match="array of shape.*whole picture moves by 17%"):
        templates = MHI().fit_transform([filmed(moved(frames, 30 * PROGRESS)), filmed(frames)])
    assert correlation(*templates) >= 0.9
    with pytest.warns(UserWarning, match="whole picture moves by"):
        motion_of(filmed(moved(frames, zoom=1 + 0.8 * PROGRESS)))


def test_all_bad_clips_are_named_at_once():
    with pytest.raises(BadClipsError) as error:
        MHI().fit_transform([still(), swing(), "absent.mp4"])
    assert ["nothing moves" in problem for problem in error.value.problems] == [True, False]


def test_a_cut_that_changes_only_fine_detail_is_refused_with_its_time():
    grains = np.random.default_rng(0).integers(90, 150, (2, 180, 320), np.uint8)
    one, other = (swing(background=grain) for grain in grains)
    clip = filmed(np.r_[one[:8], other[8:]])
    assert read_clip(clip).cut is None
    with pytest.raises(ClipError, match=r"most at 0\.27 s, as in a pan, a zoom or a cut"):
        motion_of(clip)


def test_a_refused_clip_is_decoded_once_and_named_as_each_caller_names_it(tmp_path, monkeypatch):
    path = encode(tmp_path / "still.mp4", still())
    with pytest.raises(NoMotionError) as first:
        motion_of(path)
    monkeypatch.setattr("sktwmhi.video.source.decode", None)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(NoMotionError, match=r"^still\.mp4: nothing moves") as second:
        motion_of("still.mp4")
    assert str(first.value) == str(tmp_path / str(second.value))
