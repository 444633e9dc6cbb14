import numpy as np
import pytest
from clocks import copy, heard, numbers

from sktwmhi import Clip, ClipError, find_repetitions, load_clips, read_clip
from sktwmhi.video import probe


@pytest.fixture
def videos(shared):
    return shared / "odd-files" / "videos"


def from_row(folder, path, header, value, **options):
    (folder / "table.csv").write_text(f"file,label,{header}\n{path},a,{value}\n")
    return load_clips(folder / "table.csv", **options).clips[0]


@pytest.mark.parametrize("name", ["late-picture.mp4", "no-key.mp4"])
def test_a_cut_keeps_the_players_clock(videos, tmp_path, name):
    for clip in (Clip(videos / name, 3), from_row(tmp_path, videos / name, "event_seconds", 3)):
        assert numbers(read_clip(clip).frames) == [*range(84, 115)]
    assert numbers(read_clip(videos / name).frames)[0] == 60


def test_android_slow_motion(videos, tmp_path):
    clip = from_row(tmp_path, videos / "android-slow.mp4", "event_seconds", 8, before=0.5)
    assert numbers(read_clip(clip).frames) == [*range(180, 241)]


def test_joined_streams(videos):
    assert probe(videos / "joined.mts").duration == 6
    assert numbers(read_clip(videos / "joined.mts").frames) == [*range(180)]
    assert numbers(read_clip(Clip(videos / "joined.mts", 5)).frames) == [*range(120, 151)]


def test_a_turned_picture(videos):
    assert read_clip(Clip(videos / "turned.mkv", 2.9)).frames.shape[1:] == (96, 160)
    assert read_clip(Clip(videos / "turned.mkv", 4)).frames.shape[1:] == (160, 96)
    with pytest.raises(ClipError, match=r"changes shape at 3\.00 s"):
        read_clip(Clip(videos / "turned.mkv", 3.5))


def test_a_browsers_recordings(videos):
    assert probe(videos / "browser-h264.webm").fps == pytest.approx(30, abs=1)
    assert len(find_repetitions(videos / "browser-h264.webm")) == 2
    assert len(read_clip(videos / "browser-vp9.webm").frames) == 228


def test_an_avi_with_empty_chunks(videos):
    info = probe(videos / "b-frames.avi")
    assert (info.fps, info.duration) == (30, 4)
    assert read_clip(videos / "b-frames.avi").times == pytest.approx(np.arange(120) / 30)


def test_a_packet_for_each_field(videos, tmp_path):
    for path in (videos / "fields.mts", copy(videos / "fields.mts", tmp_path / "fields.mp4")):
        assert from_row(tmp_path, path, "event_frame", 60).event == pytest.approx(2.4)
        assert (probe(path).fps, probe(path).duration) == (25, 4)
        assert len(read_clip(path).frames) == 100


def test_the_default_sound_track(videos):
    assert len(heard(videos / "second-sound-track.mp4")) == 1
