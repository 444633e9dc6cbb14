"""A time is what a player shows at that time."""

from fractions import Fraction

import av
import numpy as np
import pandas as pd
import pytest
from clocks import copy, fields, film, heard, numbers, played
from films import arm, strokes

from sktwmhi import Clip, ClipError, InputError, find_repetitions, load_clips, read_clip
from sktwmhi.video import frame_times, iter_frames, probe
from sktwmhi.workflows.split import split

TAG = "com.android.capture.fps"


def check(path, times, shown, rate=None):
    """Compare every way of reading with the times at which the numbers are shown."""
    times, shown = np.array(times), list(shown)
    info = probe(path)
    assert info.start == pytest.approx(times[0], abs=0.002)
    assert info.duration == pytest.approx(times[-1] + 1 / info.fps, abs=0.002)
    assert info.fps == pytest.approx(rate or info.fps, rel=0.03)
    for last in [*range(4, len(times), 7), len(times) - 1]:
        clip = Clip(path, times[last] + 0.0008, times[last] - times[last - 3] + 0.001)
        assert numbers(read_clip(clip).frames) == shown[last - 3 : last + 1]
    whole = read_clip(path)
    assert numbers(whole.frames) == shown
    assert whole.start + whole.times == pytest.approx(times, abs=0.002)
    assert [time for time, _ in iter_frames(path)] == pytest.approx(times, abs=0.002)
    assert frame_times(path) == pytest.approx(times, abs=0.002)


def from_table(path, **cells):
    table = path.with_name("table.csv")
    values = ",".join(map(str, cells.values()))
    table.write_text(f"file,label,{','.join(cells)}\n{path.name},a,{values}\n")
    return numbers(read_clip(load_clips(table).clips[0]).frames)


@pytest.mark.parametrize(
    ("name", "codec", "rate", "n_frames"),
    [
        ("a.mp4", "libx264", 30, 40),
        ("long.mp4", "libx264", 60, 150),
        ("a.mov", "libx265", 25, 40),
        ("long.mkv", "libx264", 50, 150),
        ("a.mkv", "mpeg4", 30, 40),
    ],
)
def test_a_picture_that_starts_after_the_sound(tmp_path, name, codec, rate, n_frames):
    pts = rate + np.arange(n_frames)
    path = film(tmp_path / name, range(n_frames), rate, codec, pts, clicks=[1.5])
    times, shown = played(path)
    assert times[0] == pytest.approx(1, abs=0.03)
    check(path, times, shown, rate)
    assert heard(path) == pytest.approx([times[0] + 0.5], abs=0.005)
    assert from_table(path, event_frame=20)[-1] == 20
    assert from_table(path, event_seconds=times[20])[-1] == 20
    short = read_clip(Clip(path, times[5], before=0.5))
    n_held = round(short.held[0] * short.fps)
    assert n_held + 5 == pytest.approx(0.5 * short.fps, abs=0.6)
    assert numbers(short.frames) == shown[:1] * n_held + shown[:6]
    with pytest.raises(ClipError, match=r"before the picture starts, at 1\.0"):
        from_table(path, event_seconds=0.9)


def test_a_stream_counts_from_its_earliest_track(tmp_path):
    path = film(tmp_path / "a.ts", pts=330 + np.arange(60), clicks=[11.5], sound_start=10)
    check(path, 1.01 + np.arange(60) / 30, range(60), 30)  # the sound's coder adds 10 ms before it
    assert heard(path) == pytest.approx([1.51], abs=0.005)


def test_sound_that_starts_late_leaves_the_picture_alone(tmp_path):
    path = film(tmp_path / "a.mkv", clicks=[1.5], sound_start=1)
    check(path, np.arange(60) / 30, range(60), 30)
    assert heard(path) == pytest.approx([1.5], abs=0.005)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
@pytest.mark.parametrize(
    ("codec", "options"),
    [
        ("libx264", {}),
        ("libx264", {"x264-params": "scenecut=0:b-adapt=0:open-gop=1"}),
        ("libx265", {}),
        ("mpeg2video", {"bf": "2", "g": "15"}),
    ],
)
def test_a_cut_between_key_frames_starts_at_the_next(tmp_path, name, codec, options):
    whole = film(tmp_path / f"whole-{name}", codec=codec, options=options, clicks=[1.5])
    path = copy(whole, tmp_path / name, skip=5)
    (click,) = heard(path)
    first = numbers(read_clip(path).frames)[0]
    assert 12 <= first <= 15
    assert click == pytest.approx(1.5, abs=0.07)
    check(path, click + (np.arange(first, 60) - 45) / 30, range(first, 60), 30)


@pytest.mark.parametrize(("name", "rate", "filmed"), [("a.mp4", 30, 120), ("a.mkv", 24, 240)])
def test_a_capture_rate_tag_gives_real_seconds(tmp_path, name, rate, filmed):
    tagged = {"tags": {TAG: f"{filmed:f}"}, "muxer": {"movflags": "use_metadata_tags"}}
    path = film(tmp_path / name, rate=rate, **tagged)
    assert (probe(path).fps, probe(path).slowdown) == (filmed, filmed / rate)
    assert numbers(read_clip(Clip(path, 48 / filmed, 12 / filmed)).frames) == [*range(36, 49)]
    for cells in ({}, {"fps": filmed}, {"fps": rate}):  # a table's times are always a player's
        cells["before_seconds"] = 12 / rate
        assert from_table(path, event_seconds=48 / rate, **cells) == [*range(36, 49)]
        assert from_table(path, event_frame=48, **cells) == [*range(36, 49)]
    assert probe(Clip(path, fps=rate)).slowdown == 1
    with pytest.raises(InputError, match="'kick_seconds' would not be read"):
        from_table(path, kick_seconds=48 / rate)  # past the end in real seconds only


@pytest.mark.parametrize(
    ("tag", "rate", "steps", "slowdown"),
    [
        ("120", 120, [1], 1),
        ("30", 30, [2], 1),
        ("60", 60, [1, 3, 3], 1),
        ("2", 30, [1], 1 / 15),
        *[(text, 30, [1], 1) for text in ("0", "nan", "inf", "fast")],
    ],
)
def test_a_tag_changes_no_true_timestamps(tmp_path, tag, rate, steps, slowdown):
    pts = np.cumsum(np.resize(steps, 20))
    path = film(tmp_path / "a.mkv", range(20), rate, pts=pts, tags={TAG: tag})
    assert probe(path).slowdown == pytest.approx(slowdown)


def joined(folder, name, starts, n_frames=30, sizes=(), **settings):
    parts = []
    for part, start in enumerate(starts):
        shown, pts = range(part * n_frames, (part + 1) * n_frames), start + np.arange(n_frames)
        size = {"size": sizes[part]} if sizes else {}
        sound = {"clicks": [start / 30 + 0.5], "sound_start": start / 30}
        parts.append(film(folder / name, shown, pts=pts, **sound, **size, **settings).read_bytes())
    (folder / name).write_bytes(b"".join(parts))
    return folder / name


@pytest.mark.parametrize("starts", [(30, 30), (30, 30, 30), (9000, 30), (30, 9000, 45)])
@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mts", "libx264"), ("a.ts", "libx265"), ("a.ts", "mpeg2video"), ("a.mpg", "mpeg2video")],
)
def test_joined_streams_run_on(tmp_path, name, codec, starts):
    path = joined(tmp_path, name, starts, codec=codec)
    count = 30 * len(starts)
    check(path, 0.01 + np.arange(count) / 30, range(count), 30)
    assert heard(path) == pytest.approx(0.51 + np.arange(len(starts)), abs=0.005)


def test_a_hole_in_a_joined_stream_is_refused(tmp_path):
    path = joined(tmp_path, "a.ts", (30, 30))
    with av.open(str(path)) as container:
        places = [packet.pos for packet in container.demux(video=0)]
    data = path.read_bytes()
    path.write_bytes(data[: places[45]] + data[places[54] :])
    assert numbers(read_clip(Clip(path, 1.11, 0.2)).frames) == [*range(27, 34)]
    with pytest.raises(ClipError, match=r"damaged near 1\.[345]"):
        read_clip(path)


@pytest.mark.parametrize("name", ["a.ts", "a.mkv"])
@pytest.mark.parametrize("options", [{}, {"flags": "+ildct"}])
def test_a_turned_picture_is_never_squashed(tmp_path, name, options):
    path = joined(tmp_path, "turned.ts", (30, 60), sizes=[(160, 96), (96, 160)], options=options)
    with av.open(str(path)) as old, av.open(str(path := tmp_path / name), "w") as new:
        stream = new.add_stream_from_template(old.streams.video[0])
        for packet in old.demux(video=0):
            if packet.size:
                (packet := rewrapped(packet)).stream = stream
                new.mux(packet)
    assert read_clip(Clip(path, 29 / 30, 0.5)).frames.shape == (16, 96, 160)
    later = Clip(path, 1.5, 0.5, roi=(0, 0, 96, 150))
    assert numbers(read_clip(later).frames) == [*range(30, 46)]
    assert (probe(later).width, probe(later).height) == (96, 160)
    for read in (read_clip, lambda clip: list(iter_frames(clip))):
        with pytest.raises(ClipError, match=r"changes shape at 1\.00 s"):
            read(Clip(path, 1.3, 0.6))


def rewrapped(old):
    """Return a packet without the flag that a join gave it."""
    new = av.Packet(bytes(old))
    new.time_base, new.is_keyframe = old.time_base, old.is_keyframe
    new.pts, new.dts = old.pts, old.dts
    return new


def test_a_picture_that_only_grows_keeps_its_size(tmp_path):
    path = joined(tmp_path, "a.ts", (30, 30), sizes=[(160, 96), (320, 192)])
    assert read_clip(path).frames.shape == (60, 96, 160)


@pytest.mark.parametrize(
    ("name", "codec", "settings"),
    [
        ("a.mkv", "libx264", {"muxer": {"live": "1"}}),
        ("a.mkv", "libx264", {}),
        ("a.webm", "libvpx-vp9", {"pixels": "yuva420p", "muxer": {"live": "1"}}),
        ("a.webm", "libvpx", {"pixels": "yuva420p", "options": {"auto-alt-ref": "0"}}),
        ("a.mp4", "libx264", {"muxer": {"movflags": "frag_keyframe+empty_moov"}}),
    ],
)
def test_a_browsers_recording_has_the_rate_of_its_timestamps(tmp_path, name, codec, settings):
    pts = np.cumsum(np.random.default_rng(0).choice([18, 25, 30, 35, 70], 120))
    path = film(tmp_path / name, range(120), 1000, codec, pts - pts[0], **settings)
    check(path, (pts - pts[0]) / 1000, range(120), 119_000 / (pts[-1] - pts[0]))


@pytest.mark.parametrize("codec", ["libx264", "mpeg4", "mjpeg"])
@pytest.mark.parametrize(("chunks", "n_frames"), [(2, 40), (3, 130)])
def test_empty_chunks_of_an_avi_are_no_frames(tmp_path, codec, chunks, n_frames):
    settings = {"pixels": "yuvj420p"} if codec == "mjpeg" else {}
    pts = chunks * np.arange(n_frames)
    path = film(tmp_path / "a.avi", range(n_frames), 25 * chunks, codec, pts, **settings)
    check(path, np.arange(n_frames) / 25, range(n_frames), 25)


@pytest.mark.parametrize("options", [{}, {"bf": "0"}])
def test_an_avi_that_lost_its_first_frame_is_no_cut(tmp_path, options):
    path = film(tmp_path / "a.avi", options=options)
    check(path, np.arange(60) / 30, range(60), 30)
    data = path.read_bytes()
    first = data.index(b"movi") + 4
    path.write_bytes(data[:first] + bytes(200) + data[first + 200 :])
    with pytest.raises(ClipError, match="damaged"):
        read_clip(path)


@pytest.mark.parametrize("name", ["a.mts", "a.mp4", "a.mkv", "a.h264", "a.avi"])
@pytest.mark.parametrize("n_frames", [30, 70])
def test_two_fields_are_one_frame(tmp_path, name, n_frames):
    path = copy(fields(tmp_path / "camera.ts", n_frames), tmp_path / name)
    check(path, np.arange(n_frames) / 25, range(n_frames), 25)
    assert from_table(path, event_frame=20)[-1] == 20


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_the_default_sound_track_is_heard(tmp_path, name):
    path = film(tmp_path / name, clicks=[None, 1.0, None])
    assert heard(path) == pytest.approx([probe(path).start + 1], abs=0.005)


@pytest.mark.parametrize(
    ("rate", "size", "pixels"),
    [(Fraction(30000, 1001), (720, 480), "yuv411p"), (25, (720, 576), "yuv420p")],
)
def test_raw_dv_has_its_own_rate(tmp_path, rate, size, pixels):
    path = film(tmp_path / "a.dv", range(40), rate, "dvvideo", size=size, pixels=pixels)
    assert probe(path).fps == pytest.approx(float(rate))
    assert frame_times(path) == pytest.approx(np.arange(40) / float(rate))
    window = read_clip(Clip(path, event=float(30 / rate), before=float(3 / rate)))
    assert (len(window.frames), window.start) == (4, pytest.approx(float(27 / rate)))
    assert np.array_equal(window.frames, read_clip(path).frames[27:31])


def test_a_file_that_is_replaced_is_measured_again(tmp_path):
    assert probe(film(tmp_path / "a.mp4", range(30))).duration == 1
    assert probe(film(tmp_path / "a.mp4", range(60))).duration == 2


@pytest.mark.parametrize(
    ("name", "settings", "event", "fps", "first"),
    [
        ("late.mp4", {"pts": 30 + np.arange(90), "clicks": [1.5]}, 2.5, "", 45),
        ("late.mp4", {"pts": 30 + np.arange(90), "clicks": [1.5]}, 2.5, 60, 15),
        ("tagged.mkv", {"tags": {TAG: "60"}}, 2.5, "", 45),
        ("tagged.mkv", {"tags": {TAG: "60"}}, 2.5, 60, 15),
        ("chunks.avi", {"pts": 2 * np.arange(90), "rate": 60}, 1.25, "", 15),
        ("in-order.avi", {"options": {"bf": "0"}}, 76 / 30, "", 45),
    ],
)
def test_a_table_of_the_first_release_keeps_its_frames(tmp_path, name, settings, event, fps, first):
    path = film(tmp_path / name, range(90), **settings)
    cells = {"event_seconds": event, "fps": fps, "found_by": "motion", "full_path": path}
    assert from_table(path, **cells) == [*range(first, 76)]


def test_split_writes_a_players_times_and_reads_them_back(tmp_path):
    frames, pts = arm(strokes([1.5, 4], 6)), 30 + np.arange(180)
    path = film(tmp_path / "late.mp4", frames, pts=pts, clicks=[None], size=(120, 90))
    found = find_repetitions(path)
    assert [clip.event for clip in found] == pytest.approx([2.5, 5], abs=0.15)
    split([path], tmp_path)
    table = pd.read_csv(tmp_path / "repetitions.csv").assign(label="a")
    table.to_csv(tmp_path / "labelled.csv", index=False)
    read = load_clips(tmp_path / "labelled.csv").clips
    assert [c.event for c in read] == pytest.approx([c.event for c in found], abs=1e-3)
