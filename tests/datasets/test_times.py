"""Intervals, units, tables of one video, and times that would go unread."""

import datetime
import re
import zipfile

import numpy as np
import openpyxl
import pytest
from clip_folders import put, put_videos

from sktwmhi import BadClipsError, InputError, load_clips, read_clip
from sktwmhi.datasets.cells import parse_event
from sktwmhi.video import write_video

INSTANCES = (
    "<file><ALL_INSTANCES><instance><ID>1</ID><start>0</start><end>1</end><code>Zoë</code><label>"
    "<group>Outcome</group><text>in</text></label><label><text>lob</text></label></instance>"
    "</ALL_INSTANCES><ROWS><row><code>Zoë</code></row></ROWS></file>"
)


@pytest.fixture
def load(tmp_path):
    """Return a function that loads a.csv, beside a.mp4 and b.mp4, each 2 s at 30 fps."""
    put_videos(tmp_path, "a.mp4", "b.mp4")

    def load(content, name="a.csv", **options):
        if not isinstance(content, list):
            return load_clips(put(tmp_path, name, content), **options)
        book = openpyxl.Workbook()
        for row in content:
            book.active.append(row)
        book.save(tmp_path / "a.xlsx")
        return load_clips(tmp_path / "a.xlsx", **options)

    return load


def windows(data):
    return [(clip.event, clip.before) for clip in data.clips]


@pytest.mark.parametrize(
    "text",
    [
        "video,label,start,end\na,x,0.5,1.5",
        "Start,End,Name\n0.500,1.500,x",
        "start,end,event\n0.5,1.5,x",
        "label,startFrame,endFrame\nx,15,45",
        "label,frame_start,frame_end\nx,15,45",
        "label,starttime,endtime\nx,0:00.5,0:01.5",
        "label,start_ms,duration_ms\nx,500,1000",
        "label;onset;duration\nx;0,5;1",
        "label,In,Out,Duration\nx,00:00:00:15,00:00:01:15,00:00:01:00",
        "Name,Position,Duration\nx,0:00.500,0:01.000",
        "label,start_ms,duration_ms\nx,5E+02,1.0E+03\nTotal,500,1000",
        "label,start,impact\nx,0.5,1.5",
        "Begin Time - hh:mm:ss.ms\tBegin Time - ss.msec\tBegin Time - msec\tEnd Time - hh:mm:ss.ms"
        "\tEnd Time - ss.msec\tDuration - ss.msec\tlabel\n"
        "00:00:00.5\t0.5\t500\t00:00:01.5\t1.5\t1\tx",
        "Behavior,Behavior type,Start (s),Stop (s),Duration (s),Time offset (s),Media file name\n"
        "x,STATE,0.500,1.500,1.000,0,C:/v/a.mp4",
        "time,label,type\n0.5,x,State start\n1.5,x,State stop",
        "Time,Behavior,Status\n0.500,x,START\n1.500,x,STOP",
        "# Exported\nid,file_list,temporal_segment_start,temporal_segment_end,label\n"
        '1,"[""a.mp4""]",0.5,1.5,x',
    ],
)
def test_each_way_to_write_an_interval(load, text):
    data = load(text)
    assert windows(data) == [pytest.approx((1.5, 1))]
    assert (data.names, data.target.tolist()) == (["a.mp4"], ["x"])


def test_an_intervals_edges(load):
    text = "label,start,end\nx,0,0.5\ny,1.2,1.2\nz,1,2\n"
    assert windows(load(text)) == [(0.5, 0.5), (1.2, None), (2, 1)]
    assert len(read_clip(load(text).clips[0]).frames) == 16
    assert windows(load(text, before=0.25))[2] == (2, 0.25)
    assert windows(load(text, fps=120))[2] == pytest.approx((0.5, 0.25))
    assert windows(load("Name,Position,Duration\nx,500,700", event_unit="milliseconds")) == [
        (1.2, 0.7)
    ]


def test_starts_and_stops_may_overlap(load):
    text = "time,label,kind\n0.2,x,START\n0.4,y,START\n0.5,z,POINT\n1.2,x,STOP\n1.9,y,STOP\n"
    assert windows(load(text)) == [(1.2, 1), (1.9, 1.5), (0.5, None)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("label,start,end\nx,1.5,1", "after its end"),
        ("label,start,end\nx,0.5,1\ny,1.2,", "end cell is empty"),
        ("label,start,end\nx,0.5,1\ny,,1.2", "start cell is empty"),
        ("file,label,start,end\na,x,0m1s,0m2s", "must be seconds.*got '0m"),
        ("label,start,end\nx,0,1", "could be seconds or a frame"),
        ("label,start_frame,duration_s\nx,3,1", "both in frames"),
        ("label,start,impact,end\nx,0.5,1,1.5", "each set the window"),
        ("time,label,kind\n0.2,x,START\n0.4,x,START\n1.2,x,STOP", "row 2: .*START has no partner"),
        ("time,label,kind\n0.2,x,STOP\n0.4,x,STOP", "row 2: .*STOP has no partner"),
        ("label,time (mm.ss)\nx,0.01", "with a colon"),
        ("label,time\nx,00:00:01:45", "more frames than the video's 30"),
        ("label,time\nx,01:02:00", "Excel takes a typed 1:02 for hours"),
        ("file,label,frames,seconds\na,x,60,2.0", "each clip's length"),
        ("file,label,time,Media duration\nb,x,1.5,2.0;2.0", "run on"),
        ("file,label,time,Total length\na,x,1.5,4.0\nb,x,1.5,4.0", "run on"),
        ("a.mp4,x\nb.mp4,y", "no header"),
        ("a.mp4 0\nb.mp4 1", "no header"),
        ("0.5\t1.0\thit\n1.2\t1.5\tstart", "no header"),
    ],
)
def test_a_doubtful_time_is_refused(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("kick_frame", "45"),
        ("kickTime", "1.5"),
        ("Abschuss (s)", "1.5"),
        ("Zeit", "1.5"),
        ("swing_start", "1.5"),
        ("t0", "1.5"),
        ("minutes", "0.02"),
        ("start", "1.5"),
        ("end", "1.5"),
        ("kick", "0:01.5"),
        ("time range", "0.5-1.5"),
        ("kick_frame", "#REF!"),
        ("ranges", '"[{""start"": 15, ""end"": 45}]"'),
    ],
)
def test_times_that_would_go_unread_stop_the_run(load, header, cell):
    text = f"file,label,{header}\na,x,{cell}\n"
    with pytest.raises(InputError, match=f"{re.escape(header)}' would not be read.*ignore_columns"):
        load(text, skip_bad=True)
    assert windows(load(text, ignore_columns=header)) == [(None, None)]


def test_a_folders_table_of_notes_gets_a_warning(load, tmp_path):
    with pytest.raises(InputError, match="would not be read"):
        load("file,kick_frame\na,45\n", keep_unlabelled=True)
    with pytest.warns(UserWarning, match="would not be read"):
        assert len(load_clips(tmp_path, keep_unlabelled=True).clips) == 2


def test_a_time_and_a_duration_may_be_an_interval(load):
    text = "label,time,duration\nx,0.5,1\n"
    with pytest.raises(InputError, match="'duration' would not be read"):
        load(text)
    assert windows(load(text, columns={"start": "time"})) == [(1.5, 1)]


@pytest.mark.parametrize("event", ["", "1.5"])
def test_other_numbers_do_no_harm(load, event):
    others = {
        "speed (m/s)": "1.2",
        "release_speed_ms": "1.2",
        "score": "0:01",
        "trial": "2",
        "start date": "2024-05-01",
        "start": "standing",
        "start_time": "14:32:05",
        "filmed": "14:32",
        "end time": "2:35 PM",
        "finish": "3rd",
        "time of day": "0:01",
        "duration": "1.1",
        "n_frames": "60",
        "sprint_time": "12.3",
        "position": "9",
        "in": "1",
        "out": "0",
        "end_x": "12",
        "flight_time": "0.6",
        "angle at impact": "1.2",
        "ball_contact": "1",
        "name": "Ana",
    }
    text = f"file,label,event_seconds,{','.join(others)}\na,x,{event},{','.join(others.values())}"
    assert windows(load(text)) == [(float(event) if event else None, None)]


@pytest.fixture(scope="module")
def lengths(tmp_path_factory):
    """Return a folder with 0.mp4 to 7.mp4, which last from 1 to 4.5 s at 30 fps."""
    folder = tmp_path_factory.mktemp("lengths")
    for index in range(8):
        write_video(folder / f"{index}.mp4", np.zeros((30 + 15 * index, 16, 16), np.uint8), 30)
    return folder


@pytest.mark.parametrize(
    ("files", "cells", "is_time"),
    [
        ("777", "0.9 2.2 3.9", True),
        ("777", "27 66 117", True),
        ("01234567", "0.8 1.2 1.9 2.1 2.8 3.3 3.7 4.2", True),
        ("01234567", "24 36 57 63 84 99 111 126", True),
        ("4567", "1.233 0.967 2.1 1.567", True),
        ("01234567", "88 104 97 91 112 85 99 101", False),
        ("01234567", "24.1 28.9 22.3 27.5 26.2 25.8 29.4 23.7", False),
        ("01234567", "0.41 0.52 0.38 0.47 0.55 0.44 0.36 0.49", False),
        ("01234567", "1 2 3 4 5 6 7 8", False),
        ("4567", "1.233 0.958 2.1 1.567", False),
    ],
)
def test_plain_numbers_stop_the_run_if_they_behave_like_times(lengths, files, cells, is_time):
    rows = "".join(f"{n}.mp4,x,{cell}\n" for n, cell in zip(files, cells.split(), strict=True))
    table = put(lengths, "kicks.csv", f"file,label,kick\n{rows}")
    if is_time:
        with pytest.raises(InputError, match=r"'kick' would not be read.*ignore_columns"):
            load_clips(table, skip_bad=True)
        unit = "seconds" if "." in cells else "frames"
        assert load_clips(table, columns={"event": "kick"}, event_unit=unit).clips[0].event
        table = put(lengths, "kicks.csv", f"file,label,flight\n{rows}")
    assert "Not read" in load_clips(table, skip_bad=True).columns_note


def test_a_header_states_its_unit(load):
    for header, cell in {"time (min)": 0.025, "Time (µs)": 1500000, "time - ss.msec": 1.5}.items():
        assert load(f"label,{header}\nx,{cell}").clips[0].event == pytest.approx(1.5)
    assert load("label,event_frame,event_seconds\nx,45,1.5").clips[0].event == 1.5
    with pytest.raises(InputError, match="'event_frame' would not be read"):
        load("label,event_frame,event_seconds\nx,15,1.5")


def test_timecodes_count_frames_at_the_videos_rate():
    ntsc = 30000 / 1001
    assert parse_event("00:01:02:15", rate=25)[0] == 62.6
    assert parse_event("00:10:00:00", rate=ntsc)[0] * ntsc == pytest.approx(18000)
    assert parse_event("00:10:00;00", rate=ntsc)[0] * ntsc == pytest.approx(17982)
    assert parse_event("00:01:00;02", rate=ntsc)[0] * ntsc == pytest.approx(1800)


def test_a_table_without_files_has_one_video(load, tmp_path):
    text = "Name,Time,Speed\nx,1.5,3\n"
    assert load_clips(put(tmp_path, "b.mp4.csv", text).parent).names == ["b.mp4"]
    data = load(text, "marks.csv", video=tmp_path / "b.mp4")
    assert (data.names, data.columns) == (["b.mp4"], {"label": "Name", "event": "Time"})
    assert "'Time' as the event in seconds" in data.columns_note
    assert data.columns_note.endswith("b.mp4. Not read: 'Speed'.")
    assert load("Datei,label\nb.mp4,x\n").names == ["b.mp4"]
    with pytest.raises(InputError, match=r"no file column.*`video`"):
        load(text, "marks.csv")
    with pytest.raises(InputError, match="'file' names the videos"):
        load("file,label\na,x\n", video="b.mp4")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
def test_sportscode(load, encoding):
    content = f'<?xml version="1.0" encoding="{encoding}"?>{INSTANCES}'.encode(encoding)
    data = load(content, "a.xml")
    assert (windows(data), data.target.tolist()) == ([(1, 1)], ["Zoë"])
    assert load(content, "a.xml", columns={"label": "Outcome"}).target.tolist() == ["in"]


@pytest.mark.parametrize(
    "content", [INSTANCES[:-3], "<file/>", f'<!DOCTYPE file [<!ENTITY a "b">]>{INSTANCES}']
)
def test_other_xml_is_refused(load, content):
    with pytest.raises(InputError, match=r"a\.xml: (this XML|found no <instance>)"):
        load(content, "a.xml")


def test_a_workbooks_hours_and_formulas(load, tmp_path):
    with pytest.raises(InputError, match="for hours"):
        load([["label", "time"], ["x", datetime.time(0, 1)]])
    with pytest.raises(BadClipsError, match="label cell is a formula with no saved value"):
        load([["label", "time", "unused"], ["=C2", 1, "=1"]])
    with pytest.raises(BadClipsError, match="event cell is a formula with no saved value"):
        load([["label", "time"], ["x", "=3/2"]])
    with zipfile.ZipFile(tmp_path / "a.xlsx") as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}

    def saved(value):
        with zipfile.ZipFile(tmp_path / "b.xlsx", "w") as archive:
            for name, part in parts.items():
                archive.writestr(name, re.sub(rb"<v ?/>|<v></v>", b"<v>%b</v>" % value, part))
        return load_clips(tmp_path / "b.xlsx")

    assert saved(b"1.5").clips[0].event == 1.5
    with pytest.raises(BadClipsError, match="no saved value"):
        saved(b"0")


def test_a_spreadsheets_error_is_no_class(load):
    errors = [
        "#SPILL!",
        "#ERROR!",
        "#NV",
        "#N/D",
        "#¿NOMBRE?",
        "#Н/Д",
        "#スピル!",
        "Err:502",
        "####",
    ]
    labels = ["#1", "#lob", "#A"]
    rows = "".join(f"{label},1.{n:02}\n" for n, label in enumerate(errors + labels))
    data = load("label,time\n" + rows, skip_bad=True)
    assert data.target.tolist() == labels
    assert ["spreadsheet error" in problem for problem in data.skipped] == [True] * len(errors)


def test_a_dropped_row_is_left_out_with_its_label(load):
    data = load("label,time,Dropped\nx,1,\ny,1.5,yes\n")
    assert windows(data) == [(1, None)] and "dropped: 1" in data.columns_note


def test_a_flood_of_bad_rows_is_summarised(load):
    with pytest.raises(BadClipsError) as caught:
        load("file,label,time\n" + "".join(f"gone{n},x,1\n" for n in range(500)) + "a,x,9\n")
    lines = str(caught.value).splitlines()
    assert (len(caught.value.problems), len(lines)) == (501, 6)
    assert "497 more" in lines[4] and "past the clip's end" in lines[5]


@pytest.mark.parametrize(
    ("name", "right"),
    [
        ("start-end.csv", [(3.1, 1.1), (12.2, 1.2), (16.5, 1)]),
        ("start-end-per-file.csv", [(2.5, 1.5), (4, 1)]),
        ("practice.csv", [(3.1, 1.1), (7.2, 1.2), (12, 1)]),
        ("practice.xlsx", [(2.5, None), (6.1, None)]),
        ("practice.xml", [(3.1, 1.1), (7.2, 1.2)]),
        ("boris-start-stop.csv", [(3, 1), (7.2, 1.2)]),
        ("boris-two-videos.csv", "run on from one into the next"),
        ("elan.txt", [(3.1, 1.1), (7.25, 1.25)]),
        ("unknown-time-header.csv", "'kick_frame' would not be read"),
        ("durations.csv", "each clip's length"),
        ("minutes.csv", [(90, None), (135, None)]),
        ("minutes-dot-seconds.csv", "with a colon"),
        ("timecode.csv", [(62.5, None), (80.1, None)]),
        ("excel-hours.xlsx", "Excel takes a typed 1:02 for hours"),
        ("formulas.xlsx", "no saved value"),
        ("list.txt", "no header"),
        ("no-header.csv", "no header"),
        ("dropped.csv", [(2.5, None), (9, None)]),
    ],
)
def test_the_odd_tables(shared, name, right):
    table = shared / "odd-files/tables" / name
    if isinstance(right, str):
        with pytest.raises(InputError, match=right):
            load_clips(table)
    else:
        data = load_clips(table, columns={"label": "shot"} if name == "elan.txt" else None)
        assert windows(data) == right and data.target[0] == "cross"


def test_the_ways_out_of_the_odd_tables(shared):
    folder = shared / "odd-files/tables"
    data = load_clips(folder / "unknown-time-header.csv", columns={"event": "kick_frame"})
    assert windows(data) == [pytest.approx((1.5, None)), pytest.approx((3, None))]
    data = load_clips(folder / "durations.csv", columns={"event": None})
    assert windows(data) == [(None, None)] * 2
