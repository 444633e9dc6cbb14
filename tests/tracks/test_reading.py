import json
import warnings

import c3d
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from joint_files import make_track

from sktwmhi import ClipError, read_track
from sktwmhi.tracks import recorded
from sktwmhi.tracks.reading import is_joint_file

JOINTS = [[[1.5, 2], [3, 4]], [[5, 6], [np.nan, np.nan]], [[9, 10], [11, 1200.5]]]
ROWS = "1.5,2,3,4", "5,6,,", "9,10,11,1200.5"
PLAIN = "time,a_x,a_y,b_x,b_y\n0,1.5,2,3,4\n0.1,5,6,0,0\n0.2,9,10,11,1200.5\n"
TRC = """PathFileType\t4\t(X/Y/Z)\tfile.trc
DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits
10\t10\t3\t2\tmm
Frame#\tTime\ta\t\t\tb\t\t
\t\tX1\tY1\tZ1\tX2\tY2\tZ2

1\t0\t1.5\t2\t0\t3\t4\t0
2\t0.1\t5\t6\t0
3\t0.2\t9\t10\t0\t11\t1200.5\t0
"""


def timed(header, *times):
    return "\n".join([header, *(f"{t},{row}" for t, row in zip(times, ROWS, strict=True))])


def saved(folder, text, name="joints.csv"):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name


TABLES = {
    "plain": PLAIN,
    "decimal commas": PLAIN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
    "tabs in utf-16": PLAIN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "spaces": PLAIN.replace(",", "  "),
    "title and notes": f"Séance 3\n\n{PLAIN},,,,\nExported by Ann,,,,\n".encode("cp1252"),
    "ms": timed("Time (ms),a X,a Y,b X,b Y", 0, 100, 200),
    "timestamps": timed("timestamp,aX,aY,bX,bY", *(1700000000000 + n for n in (0, 100, 200))),
    "clock": timed("time,x_a,y_a,x_b,y_b", "0:59.9", "1:00.0", "1:00.1"),
    "dates": timed("time,a.x,a.y,b.x,b.y", *(f"2024-01-02 10:00:00.{n}" for n in range(3))),
    "a stated rate": timed("fps: 10\nframe,a_x,a_y,b_x,b_y", 0, 1, 2),
    "a column of rates": timed("fps,a_x,a_y,b_x,b_y", 10, 10, 10),
    "y first": "t,a_y,a_x,shot,b_y,b_x\n0,2,1.5,u,4,3\n.1,6,5,u,NA,nan\n.2,10,9,v,1200.5,11",
    "sorted by name": "frame,t,a_x,a_y,b_x,b_y\n10,1,5,6,,\n11,1.1,9,10,11,1200.5\n9,.9,1.5,2,3,4",
    "a repeated row": PLAIN + "0.2,9,10,11,1200.5\n",
    "a row for each joint": "time,landmark,x,y\n0,a,1.5,2\n0,b,3,4\n.1,a,5,6\n.2,a,9,10\n"
    ".2,b,11,1200.5",
    "a row for each person": "time,id,person,a_x,a_y,b_x,b_y\n0,0,7,1,1,2,2\n0,1,3,1.5,2,3,4\n"
    ".1,2,3,5,6,,\n.1,3,7,1,1,2,2\n.2,4,3,9,10,11,1200.5",
    "vicon": timed("Trajectories\n10\n,a,,b,\nFrame,X,Y,X,Y\n,mm,mm,mm,mm", 1, 2, 3),
    "trc": TRC,
    "trc without its tabs": TRC.replace("\t\t\tb\t\t\n\t\t", "\tb\n"),
}


@pytest.mark.parametrize("kind", TABLES)
def test_a_table_reads_the_same_however_it_is_saved(tmp_path, kind):
    track = read_track(path := saved(tmp_path, TABLES[kind]))
    assert track.names == ("a", "b") and is_joint_file(path)
    np.testing.assert_array_equal(track.joints, JOINTS)
    np.testing.assert_allclose(track.times, [0, 0.1, 0.2], atol=1e-6)


def test_a_workbook(tmp_path):
    pd.read_csv(saved(tmp_path, PLAIN)).to_excel(tmp_path / "joints.xlsx")
    np.testing.assert_array_equal(read_track(tmp_path / "joints.xlsx").joints, JOINTS)


def test_deeplabcuts_largest_animal(tmp_path):
    parts = [(who, part) for who in ("small", "large") for part in ("snout", "Paw L")]
    columns = pd.MultiIndex.from_tuples(
        [("net", *part, axis) for part in parts for axis in ("x", "y", "likelihood")],
        names=["scorer", "individuals", "bodyparts", "coords"],
    )
    row = [1, 1, 1, 2, 2, 1, 30, 30, 0.5, 90, 80, 0.25]
    pd.DataFrame([row, row], [4, 6], columns).to_csv(tmp_path / "mice.csv")
    track = read_track(tmp_path / "mice.csv", fps=20)
    assert (track.names, track.unit, track.start) == (("snout", "Paw L"), "pixels", 0.2)
    assert track.joints[1].tolist() == [[30, 30], [90, 80]]
    assert track.confidence[0].tolist() == [0.5, 0.25] and track.times[1] == pytest.approx(0.1)


@pytest.mark.parametrize("header", ["frame", "time", "Time (frames)", "take"])
def test_a_rate_is_asked_for_and_never_guessed(tmp_path, header):
    path = saved(tmp_path, timed(f"{header},a_x,a_y,b_x,b_y", 0, 1, 2))
    with pytest.raises(ClipError, match=r"joints\.csv: .*`fps=30`") as refusal:
        read_track(path)
    assert refusal.value.parameter == "fps"
    assert read_track(path, fps=4).times.tolist() == [0, 0.25, 0.5]


def test_times_stay_uneven_unless_a_rate_overrules_them(tmp_path):
    path = saved(tmp_path, "time,a_x,a_y\n" + "".join(f"{t},1,2\n" for t in (2, 2.1, 2.2, 2.4)))
    own, given = read_track(path), read_track(path, fps=100)
    np.testing.assert_allclose([own.start, *own.times], [2, 0, 0.1, 0.2, 0.4])
    np.testing.assert_allclose([given.start, *given.times], [0.2, 0, 0.01, 0.02, 0.04])


def test_an_empty_row_of_an_untimed_table_is_a_frame(tmp_path):
    path = saved(tmp_path, "a_x,a_y\n1,2\n,\n3,4\n,\n")
    assert read_track(path, fps=1).found.tolist() == [True, False, True]


@pytest.mark.parametrize(("scale", "unit"), [(1, "mm"), (1e-3, "")])
def test_a_unit_must_suit_the_body(tmp_path, scale, unit):
    track = make_track()
    columns = [f"{name} {axis} [mm]" for name in track.names for axis in "xyz"]
    table = pd.DataFrame(scale * track.joints.reshape(len(track.times), -1), columns=columns)
    read = read_track(saved(tmp_path, table.to_csv()), fps=30)
    assert (read.unit, read.up) == (unit, "+z")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header"),
        (b"\x00\xff\xfe" * 999, "no header"),
        ("time,a_x,a_y\n", "no rows"),
        ("time,a_x,a_y\n0,0,0\n.1,,\n", "no joint has a place"),
        (PLAIN.replace("5,6", "5,six"), "row 3, column 3: expected a number, got 'six'"),
        (PLAIN.replace("5,6", "5,5,6"), "row 3 has 6 cells"),
        (PLAIN.replace("0.1,5,6,0,0", "0.1,5,6,7"), "row 3 is cut short"),
        (PLAIN[:-14], "cut short"),
        (TRC.replace("\t3\t2\t", "\t30\t2\t"), "3 of the 30 frames"),
        (PLAIN.replace("0.1,", ","), "has no time"),
        (PLAIN + PLAIN, "must rise"),
        (PLAIN.replace("b_", "a_"), "same axis of 'a'"),
        (PLAIN.replace("5,6", '5,"6"x'), "quotation"),
        (PLAIN.replace("a_", "é_").encode("cp1252"), "not UTF-8"),
    ],
)
def test_a_bad_table_is_refused_by_name(tmp_path, text, message):
    with pytest.raises(ClipError, match=rf"joints\.csv: .*{message}"):
        read_track(saved(tmp_path, text))


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_JOINTS", "MAX_POINTS"])
def test_a_file_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(recorded, limit, 1)
    with pytest.raises(ClipError, match="Export"):
        read_track(saved(tmp_path, PLAIN))


@pytest.mark.parametrize(
    "text",
    [
        "file,label,event_seconds\na.csv,x,1\n",
        "file,label,ball_x,ball_y\na.mp4,u,1,2\n",
        "file,a_x,a_y,b_x,b_y,c_x,c_y\na.mp4,1,2,3,4,5,6\nb.mp4,1,2,3,4,5,6\n",
        "time,outcome,start_x,start_y,end_x,end_y\n3,goal,1,2,3,4\n",
    ],
)
def test_a_table_of_clips_is_no_joint_file(tmp_path, text):
    assert not is_joint_file(saved(tmp_path, text)) and not is_joint_file(tmp_path)


def write_c3d(path, labels, points):
    writer = c3d.Writer(point_rate=100, point_units="mm")
    five = np.zeros((*points.shape[:2], 5), np.float32)
    five[..., :3], five[..., 3] = np.nan_to_num(points, nan=7), -1 * np.isnan(points[..., 0])
    writer.add_frames([(frame, np.zeros((0, 0))) for frame in five])
    writer.set_point_labels(labels)
    with path.open("wb") as file, warnings.catch_warnings(action="ignore"):
        writer.write(file)
    return path


def test_c3d_gives_the_main_subjects_labelled_markers(tmp_path):
    track = make_track(spelling="short")
    body = track.joints.copy()
    body[3, 2] = np.nan
    names = [f"Ann:{name}" for name in track.names]
    labels = [*(f"Bo:{name}" for name in track.names), *names, "Bat:tip", "*40"]
    path = write_c3d(tmp_path / "a.c3d", labels, np.hstack([body / 2, body, body[:, :2]]))
    read = read_track(path)
    assert (read.names, read.unit, read.up) == ((*names, "Bat:tip"), "mm", "+z")
    np.testing.assert_allclose(read.joints[:, :-1], body, rtol=1e-6)
    assert read.times[1] == 0.01 and read_track(path, fps=50).times[1] == 0.02
    whole = path.read_bytes()
    for size in 0, 600, len(whole) // 2:
        with pytest.raises(ClipError, match=r"cut\.c3d: .*cut short"):
            read_track(saved(tmp_path, whole[:size], "cut.c3d"))


def write_openpose(folder, frames, **lists):
    for number, people in frames.items():
        entries = [{"pose_keypoints_2d": np.ravel(pose).tolist()} | lists for pose in people]
        saved(folder, json.dumps({"people": entries}), f"kick_{number:012}_keypoints.json")
    return folder


def pose(x, size, count=25):
    return np.c_[x + np.arange(count) % 3, np.linspace(50, 50 + size, count), np.full(count, 0.5)]


def test_openposes_main_person_is_followed_past_another(tmp_path):
    frames = {n: [pose(100 + 20 * n, 300), pose(300, 220)][:: (-1) ** n] for n in range(5, 25)}
    frames[6] = []
    frames[20] = [pose(300, 220)]
    frames[22].append(pose(1500, 900))
    del frames[8]
    track = read_track(write_openpose(tmp_path, frames), fps=10)
    expected = [np.nan if n in (6, 20) else 100 + 20 * n for n in frames]
    np.testing.assert_array_equal(track.joints[:, 0, 0], expected)
    np.testing.assert_allclose(track.start + track.times, np.array([*frames]) / 10)
    assert is_joint_file(tmp_path) and track.skeleton.canonical[8] == "mid hip"
    with pytest.raises(ClipError, match="fps"):
        read_track(tmp_path)


def test_openposes_other_bodies_and_hands(tmp_path):
    hand = pose(90, 20, 21).ravel().tolist()
    write_openpose(tmp_path, {0: [pose(100, 300, 18)]}, hand_right_keypoints_2d=hand)
    skeleton = read_track(tmp_path, fps=30).skeleton
    assert skeleton.canonical[8] == "right hip"
    assert skeleton.parts["right hand"] == (4, *range(18, 39))


@pytest.mark.parametrize(
    "text", ['{"people": [{"pose_k', "[" * 10**5, '{"people": [{"pose_keypoints_2d": [1]}]}', "3"]
)
def test_a_bad_frame_of_openposes_is_named(tmp_path, text):
    saved(write_openpose(tmp_path, {0: [pose(9, 9)]}), text, "kick_1_keypoints.json")
    with pytest.raises(ClipError, match=r"kick_1_keypoints\.json is cut short"):
        read_track(tmp_path, fps=30)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.sampled_from([text for text in TABLES.values() if isinstance(text, str)]),
    st.lists(
        st.tuples(st.integers(0, 200), st.integers(0, 9), st.text('0-e9.,;\t\n"xX', max_size=3))
    ),
)
def test_a_damaged_table_gives_a_track_or_a_clip_error(tmp_path_factory, text, edits):
    for at, length, new in edits:
        text = text[:at] + new + text[at + length :]
    path = saved(tmp_path_factory.getbasetemp(), text)
    is_joint_file(path)
    try:
        track = read_track(path)
    except ClipError as error:
        assert str(error).startswith(str(path))
    else:
        assert track.times[0] == 0 and track.found.any()


@pytest.mark.parametrize(
    ("name", "fps", "shape", "unit", "up", "n_found"),
    [
        ("opencap-walk.trc", None, (222, 63, 3), "m", "+y", 222),
        ("pose2sim-balance.trc", None, (100, 21, 3), "m", "+y", 100),
        ("sports2d-pixels.trc", None, (28, 22, 2), "pixels", "-y", 28),
        ("pitch.c3d", None, (580, 45, 3), "m", "+z", 580),
        ("openpose-kick", 30, (90, 25, 2), "pixels", "-y", 72),
        ("deeplabcut-mouse.csv", 30, (150, 6, 2), "pixels", "-y", 150),
        ("movenet-forehand.csv", 30, (30, 13, 2), "", "-y", 30),
    ],
)
def test_real_files(shared, name, fps, shape, unit, up, n_found):
    track = read_track(shared / "tracks/formats" / name, fps)
    assert (track.joints.shape, track.unit, track.up) == (shape, unit, up)
    assert track.found.sum() == n_found
