from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from joint_files import make_track, write_classes, write_track
from stick_people import lose, stand_in, stick_track

from sktwmhi import NoAthleteError, load_clips, read_track
from sktwmhi.cli import main
from sktwmhi.video import write_video


def run(*words):
    return main(["track", *map(str, words)])


def assert_same(one, other):
    assert (one.names, one.unit, one.up) == (other.names, other.unit, other.up)
    np.testing.assert_allclose(one.start + one.times, other.start + other.times, atol=1e-9)
    for field in "joints", "world", "confidence":
        np.testing.assert_array_equal(getattr(one, field), getattr(other, field))


def test_videos_become_tables_with_the_same_labels_and_events(tmp_path, monkeypatch, capsys):
    track = replace(lose(stick_track("arm", 2), [4]), start=0.5)

    def tracker(clip):
        if "empty" in clip.name:
            raise NoAthleteError(f"{clip.name}: nobody is there.")
        assert not clip.mirror and clip.follow == "left"
        return track

    stand_in(monkeypatch, tracker)
    for name in "labels", "empty", "b":
        write_video(tmp_path / f"{name}.mp4", np.full((60, 32, 32), 128, np.uint8), 30)
    (tmp_path / "clips.csv").write_text(
        "file,label,player,event_frame,mirror,height,count\nlabels.mp4,=1+1,Ann,45,yes,170 cm,0-2\n"
        "empty.mp4,u,Bo,45,,,\nabsent.mp4,u,Bo,45,,,\nb.mp4,v,Bo,42,,,@home\n"
    )
    assert run(tmp_path / "clips.csv", "--out", tmp_path / "out", "--follow", "left") == 0
    said = capsys.readouterr().err
    assert "nobody is there" in said and "absent.mp4" in said
    assert_same(read_track(tmp_path / "out/b.csv"), track)
    text = (tmp_path / "out/labels.csv").read_text()
    assert "'=1+1" in text and "'@home" in text
    data = load_clips(tmp_path / "out/labels.csv")
    assert (data.target.tolist(), data.groups.tolist()) == (["=1+1", "v"], ["Ann", "Bo"])
    facts = [(clip.path.name, clip.event, clip.mirror, clip.height) for clip in data.clips]
    assert facts == [("labels-2.csv", 1.5, True, 1.7), ("b.csv", 1.4, False, None)]
    assert data.other_cells == [{"count": "0-2"}, {"count": "@home"}]


def test_joint_files_read_back_with_their_rate_and_way_up(tmp_path):
    source = write_classes(tmp_path / "in", 4, timed=False)
    assert run(source, "--out", tmp_path / "out") == 1 and not any((tmp_path / "out").glob("*"))
    assert run(source, "--out", tmp_path / "out", "--fps", 50) == 0
    old, new = load_clips(source, fps=50), load_clips(tmp_path / "out")
    assert new.target.tolist() == old.target.tolist()
    for one, other in zip(old.clips, new.clips, strict=True):
        assert_same(read_track(one.path, 50), read_track(other.path))


def test_nothing_is_replaced_unsaid(tmp_path, capsys):
    first, second = (write_track(tmp_path / f"{name}.csv", make_track()) for name in "ab")
    out = tmp_path / "out"
    assert run(first, "--out", tmp_path) == 1 and "is read" in capsys.readouterr().err
    assert run(first, "--out", out) == run(second, "--out", out) == 0
    assert sorted(path.name for path in out.glob("*.csv")) == ["a.csv", "b.csv"]
    assert run(first, "--out", out) == 0 and "are replaced" in capsys.readouterr().err
    (out / "a.csv").write_text("mine")
    assert run(first, "--out", out) == 1 and (out / "a.csv").read_text() == "mine"


def test_a_recordings_events_share_its_table(tmp_path):
    write_track(tmp_path / "long.csv", make_track())
    (tmp_path / "t.csv").write_text(
        "file,class,speed,event\nlong.csv,u,1.5,0.5\nlong.csv,v,2.25,0.9\n"
    )
    assert run(tmp_path / "t.csv", "--out", tmp_path / "out", "--column", "label=speed") == 0
    table = pd.read_csv(tmp_path / "out/labels.csv")
    assert table["file"].tolist() == ["long.csv"] * 2 and table["other class"].tolist() == [
        "u",
        "v",
    ]
    assert table["label"].tolist() == [1.5, 2.25]


@pytest.mark.usefixtures("body_model")
def test_a_real_video_at_a_chosen_rate(shared, tmp_path):
    video = shared / "clips/shots/shot01.mp4"
    assert run(video, "--out", tmp_path, "--rate", 15, "--event", 0.8, "--before", 0.4) == 0
    track = read_track(tmp_path / "shot01.csv")
    np.testing.assert_allclose(track.start + track.times, np.arange(6, 13) / 15, atol=1e-6)
    assert track.world.shape == (7, 33, 3) and track.found.all()
