"""Only whole, local video is read."""

import os

import av
import pytest
from films import encode, indices, numbered

from sktwmhi import (
    MHI,
    Clip,
    ClipError,
    InputError,
    load_clips,
    load_model,
    read_clip,
    track_athlete,
)
from sktwmhi.video import frame_times, probe

FORMATS = {
    "a.mp4": {"muxer": {"movflags": "faststart"}},
    "fragments.mp4": {"muxer": {"movflags": "frag_keyframe+empty_moov"}},
    "a.mov": {},
    "a.mkv": {"muxer": {"cluster_time_limit": "300"}},
    "a.avi": {"codec": "mpeg4"},
    "reordered.avi": {},
    "a.ts": {},
    "a.wmv": {"codec": "wmv2"},
}


@pytest.mark.parametrize("name", FORMATS)
def test_a_cut_file_is_refused_even_for_a_window_that_it_holds(tmp_path, name):
    path = encode(tmp_path / name, numbered(40), **FORMATS[name])
    data = path.read_bytes()
    for share in (0.5, 0.7, 0.9):
        path.write_bytes(data[: int(len(data) * share) | 1])
        with pytest.raises(ClipError, match=f"{name}.*cut short"):
            read_clip(Clip(path, event=0.1))


@pytest.mark.parametrize("name", FORMATS)
def test_a_hole_in_the_middle_is_refused(tmp_path, name):
    path = encode(tmp_path / name, numbered(40), **FORMATS[name])
    with av.open(str(path)) as container:
        packets = list(container.demux())
        first, last = packets[18].pos, packets[23].pos
    data = path.read_bytes()
    path.write_bytes(data[:first] + bytes(last - first) + data[last:])
    for clip in (path, Clip(path, event=0.9, before=0.5)):
        with pytest.raises(ClipError, match=f"{name}.*damaged"):
            read_clip(clip)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("These are my notes.", "not a video"),
        ("ffconcat version 1.0\nfile real.mp4\n", "not a video"),
        ("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nreal.mp4\n#EXT-X-ENDLIST\n", "not a video"),
    ],
)
@pytest.mark.parametrize("name", ["fake.mp4", "fake.m3u8"])
def test_what_is_no_video_is_refused(tmp_path, name, content, cause):
    encode(tmp_path / "real.mp4", numbered(3))
    (tmp_path / name).write_text(content)
    with pytest.raises(ClipError, match=f"{name}: .*{cause}"):
        probe(tmp_path / name)


def test_a_name_is_never_a_protocol(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    encode(tmp_path / "12:30 Straße 网球.mp4", numbered(3))
    encode(tmp_path / "real.mp4", numbered(3))
    assert indices(read_clip("12:30 Straße 网球.mp4").frames) == [0, 1, 2]
    for name in ("concat:real.mp4|real.mp4", "file:real.mp4"):
        with pytest.raises(ClipError, match="no such file"):
            read_clip(name)


@pytest.mark.parametrize(
    "read",
    [
        read_clip,
        frame_times,
        track_athlete,
        load_clips,
        load_model,
        lambda path: load_clips([path, path]),
        lambda path: MHI().fit_transform([path]),
    ],
)
@pytest.mark.parametrize("name", ["x" * 300, "x" * 300 + ".mp4", "loop.mp4"], ids=len)
def test_a_path_that_the_system_refuses_is_bad_input(tmp_path, read, name):
    (tmp_path / "loop.mp4").symlink_to("loop.mp4")
    with pytest.raises(InputError, match=name):
        read(tmp_path / name)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="The system has no named pipes.")
def test_a_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "pipe.mp4")
    with pytest.raises(ClipError, match="not an ordinary file"):
        read_clip(tmp_path / "pipe.mp4")


def test_a_cover_picture_is_passed_over(tmp_path):
    with av.open(str(tmp_path / "covered.mkv"), "w") as container:
        cover = container.add_stream("mjpeg", rate=30, width=16, height=16, pix_fmt="yuvj420p")
        film = container.add_stream("libx264", rate=30, width=64, height=48)
        film.disposition = av.stream.Disposition.default
        for stream, pictures in ((cover, numbered(1, 16, 16)), (film, numbered(5))):
            for picture in pictures:
                container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "gray")))
            container.mux(stream.encode())
    assert read_clip(tmp_path / "covered.mkv").frames.shape == (5, 48, 64)


def test_a_file_of_huge_frames_is_refused(tmp_path):
    path = encode(tmp_path / "huge.avi", numbered(2, 16, 20000), codec="mjpeg", pixels="yuvj420p")
    with pytest.raises(ClipError, match="20000x16 are past the limit"):
        probe(path)
