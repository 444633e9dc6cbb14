import numpy as np
import pytest
from films import encode, indices, numbered

from sktwmhi import Clip, ClipError, InputError, read_clip
from sktwmhi.video import iter_frames, probe

FORMATS = {
    "plain.mp4": {},
    "open-gop.mp4": {"options": {"x264-params": "open-gop=1:b-adapt=0"}},
    "fragments.mp4": {"muxer": {"movflags": "frag_keyframe+empty_moov"}},
    "hevc.mov": {"codec": "libx265", "options": {"x265-params": "log-level=none:pools=none"}},
    "ten-bit.mp4": {"pixels": "yuv420p10le"},
    "plain.mkv": {},
    "late.mts": {"pts": np.arange(40) + 18000},
    "reordered.avi": {},
    "mjpeg.avi": {"codec": "mjpeg", "pixels": "yuvj422p"},
    "bare.h264": {},
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_window_holds_the_right_frames(tmp_path, name):
    path = encode(tmp_path / name, numbered(40), **FORMATS[name])
    assert indices(read_clip(path).frames) == list(range(40))
    assert indices(read_clip(Clip(path, before=0.1)).frames) == [36, 37, 38, 39]
    assert probe(path).duration == pytest.approx(40 / 30, abs=0.002)
    for last in range(5, 40, 2):
        window = read_clip(Clip(path, event=last / 30, before=5 / 30))
        assert indices(window.frames) == list(range(last - 5, last + 1))
        assert window.start == pytest.approx((last - 5) / 30, abs=0.001)


@pytest.mark.parametrize(("codec", "pixels"), [("libx264", "yuv420p"), ("qtrle", "rgb24")])
def test_drawing_on_a_frame_changes_no_other(tmp_path, codec, pixels):
    path = encode(tmp_path / "clip.mov", numbered(12), codec=codec, pixels=pixels)
    expected = read_clip(path, color=True).frames
    for (_, frame), own in zip(iter_frames(path, color=True), expected, strict=True):
        np.testing.assert_array_equal(frame, own)
        frame[:] = 7


def test_cropped_frames_take_only_their_own_memory(tmp_path):
    path = encode(tmp_path / "clip.mp4", numbered(12))
    frames = iter_frames(Clip(path, roi=(0, 8, 64, 16)), color=True)
    assert [frame.flags.owndata for _, frame in frames] == [True] * 12


@pytest.mark.parametrize("event", [1.0, 1.002, 1.007])
def test_the_papers_window_is_41_frames_and_never_passes_the_event(event):
    window = read_clip(Clip(numbered(240), event=event, before=40 / 120, fps=120))
    assert len(window.frames) == 41
    assert window.start + window.times[-1] == pytest.approx(1)


def test_after_extends_the_window():
    window = read_clip(Clip(numbered(), event=0.5, before=0.1, after=0.1))
    assert indices(window.frames) == list(range(12, 19))


def test_the_default_window_shrinks_to_what_is_there():
    assert indices(read_clip(Clip(numbered(), event=0.2)).frames) == list(range(7))
    assert len(read_clip(Clip(numbered(), before=1)).frames) == 30
    assert indices(read_clip(Clip(numbered(), event=1, before=0.1)).frames)[-1] == 29


@pytest.mark.parametrize("read", [read_clip, probe])
@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"event": 1.2}, "event is past the end"),
        ({"event": 0.9, "after": 0.3}, "`after=0.3` reaches past the end"),
        ({"event": 0.2, "before": 0.5}, "needs 0.5 s before the event"),
        ({"before": 2}, "needs 2 s before the end"),
        ({"roi": (40, 0, 30, 10)}, "outside the 64x48 picture"),
    ],
)
def test_a_window_that_the_source_lacks_is_refused(read, settings, cause):
    with pytest.raises(ClipError, match=cause):
        read(Clip(numbered(), **settings))


@pytest.mark.parametrize("clip", [numbered(1), Clip(numbered(), 0), Clip(numbered(), 0.5, 0.001)])
def test_one_frame_is_refused(clip):
    with pytest.raises(ClipError, match="cannot show motion"):
        read_clip(clip)


def test_fps_turns_slow_motion_into_real_seconds(tmp_path):
    path = encode(tmp_path / "slow.mp4", numbered(40))
    window = read_clip(Clip(path, event=0.25, before=0.05, fps=120))
    assert indices(window.frames) == list(range(24, 31))
    assert window.times[-1] == pytest.approx(0.05)
    assert probe(Clip(path, fps=120)).slowdown == 4


@pytest.mark.parametrize("name", ["varying.mp4", "varying.mkv"])
def test_a_variable_rate_keeps_its_times(tmp_path, name):
    pts = np.r_[np.arange(20), 20 + 4 * np.arange(10)]
    window = read_clip(encode(tmp_path / name, numbered(), fps=60, pts=pts))
    assert window.times == pytest.approx(pts / 60, abs=0.001)


def test_an_edit_list_hides_the_frames_before_the_cut(tmp_path):
    path = encode(tmp_path / "cut.mp4", numbered(), pts=np.arange(30) - 6)
    assert indices(read_clip(path).frames) == list(range(6, 30))


def test_max_rate_keeps_both_ends_and_even_steps():
    window = read_clip(Clip(numbered(33), fps=240), max_rate=60)
    assert indices(window.frames) == list(range(0, 33, 4))
    assert window.fps == 60
    assert indices(read_clip(Clip(numbered(8), fps=120), max_rate=60).frames)[::4] == [0, 7]
    assert len(read_clip(Clip(numbered(), fps=60.1), max_rate=60).frames) == 30
    with pytest.raises(InputError, match="max_side"):
        read_clip(numbered(), max_side=0)


def test_streaming_gives_the_same_frames(tmp_path):
    clip = Clip(encode(tmp_path / "a.mp4", numbered()), event=0.8, before=0.4)
    times, frames = zip(*iter_frames(clip, color=True), strict=True)
    window = read_clip(clip, color=True)
    assert np.array_equal(frames, window.frames)
    assert times == pytest.approx(window.start + window.times)


@pytest.mark.parametrize(
    ("shape", "cause"),
    [((2, 8, 20000), "past the limit"), ((20000, 8, 8), "600 s"), ((200, 4320, 7680), "GiB")],
)
def test_input_past_a_limit_is_refused(shape, cause):
    with pytest.raises(ClipError, match=cause):
        read_clip(np.broadcast_to(np.uint8(0), shape))


def test_8k_is_within_the_limits():
    film = np.broadcast_to(np.uint8(0), (2, 4320, 7680))
    assert read_clip(film, max_side=640).frames.shape == (2, 270, 480)


@pytest.mark.parametrize(("stride", "kept"), [(3, [0, 3, 6]), (4, [0, 4, 6]), (9, [0, 6])])
def test_a_stride_keeps_the_first_and_the_last_frame(stride, kept):
    frames = np.full((7, 8, 8), 100, np.uint8) + np.arange(7, dtype=np.uint8)[:, None, None]
    seen = [(time, frame[0, 0]) for time, frame in iter_frames(Clip(frames, fps=1), stride=stride)]
    assert seen == [(index, 100 + index) for index in kept]
