import importlib
import shutil

import numpy as np
import pytest
from filelock import FileLock, Timeout
from films import arm, encode, strokes
from players import Court, rally, swings
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from sktwmhi import (
    MHI,
    Clip,
    TemplateFeatures,
    align_clips,
    load_clips,
    read_clip,
    save_model,
)
from sktwmhi._base import files
from sktwmhi.app.session import Session
from sktwmhi.cli import main
from sktwmhi.datasets.tables import read_table, write_table
from sktwmhi.workflows.loading import load_usable_clips
from sktwmhi.workflows.predict import predict
from sktwmhi.workflows.project.folder import Project
from sktwmhi.workflows.project.table import TABLE

predicting = importlib.import_module("sktwmhi.workflows.predict")
TIMES = [1.2, 3.4, 6.0]


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    """A recording in a codec that browsers don't play, under a name that could run."""
    path = tmp_path_factory.mktemp("camera") / "=day <b>1, é.avi"
    return encode(path, arm(strokes(TIMES, 8)), codec="mpeg4")


def split(video, out, *options):
    return main(["split", str(video), "--out", str(out), *options])


def events(table):
    return [clip.event for clip in load_clips(table, keep_unlabelled=True).clips]


def test_the_table_has_the_events_and_no_labels(video, tmp_path, capsys):
    shutil.copy(video, tmp_path)
    assert split(tmp_path / video.name, tmp_path) == 0
    assert "3 repetitions" in capsys.readouterr().out
    table = tmp_path / "repetitions.csv"
    assert read_table(table).label.tolist() == [""] * 3
    assert read_table(table).file.tolist() == [video.name] * 3
    assert table.read_text("utf-8-sig").count("\"'=day") == 3
    assert events(table) == pytest.approx(TIMES, abs=0.02)


def test_the_table_carries_the_window_crop_and_rate(video, tmp_path):
    assert split(video, tmp_path, "--whole", "--fps", "40", "--roi", "10,0,100,90") == 0
    clip = load_clips(tmp_path / "repetitions.csv", keep_unlabelled=True).clips[1]
    window = read_clip(clip)
    assert (clip.fps, clip.roi) == (40, (10, 0, 100, 90))
    assert [window.start, clip.event] == pytest.approx(np.array([3.2, 4.5]) * 0.75, abs=0.12)


def test_only_an_untouched_table_is_replaced(video, tmp_path, capsys):
    assert split(video, tmp_path) == split(video, tmp_path, "--whole") == 0
    table = tmp_path / "repetitions.csv"
    table.write_bytes(table.read_bytes().replace(b",,", b",cross,", 1))
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    assert split(video, tmp_path) == 1
    assert "may hold your labels" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_a_still_or_missing_recording_writes_nothing(tmp_path, capsys):
    assert split(encode(tmp_path / "still.mp4", arm(np.zeros(60))), tmp_path / "out") == 1
    assert split(tmp_path / "absent.mp4", tmp_path / "out") == 1
    *_, first, second = capsys.readouterr().err.splitlines()
    assert "still.mp4: found no repetition" in first and "absent.mp4: no such file" in second
    assert not (tmp_path / "out").exists()


def test_no_label_can_be_saved_between_the_last_check_and_the_swap(video, tmp_path, monkeypatch):
    move_all, swaps = files._move_all, []

    def swap(moves):
        with pytest.raises(Timeout):
            FileLock(tmp_path / ".sktwmhi-project.lock").acquire(blocking=False)
        swaps.append(move_all(moves))

    monkeypatch.setattr(files, "_move_all", swap)
    assert split(video, tmp_path, "--no-body") == 0
    assert len(swaps) == 1


def test_the_app_opens_the_folder_and_its_work_is_not_replaced(video, tmp_path, capsys):
    out = tmp_path / "out"
    assert split(video, out, "--labels", "cross,line,", "drop shot") == 0
    assert f"sktwmhi app {out}" in capsys.readouterr().out
    state = Session(out, 1).project.read()
    assert (state.labels, state.pending(), state.problems) == (
        ["cross", "line", "drop shot"],
        [],
        {},
    )
    assert [row.event for row in state.kept.values()] == pytest.approx(TIMES, abs=0.02)
    assert split(video, out) == 0  # looking is no work
    Project(out).edit({f"event:{id_}": {"label": "lob"} for id_ in Project(out).read().rows})
    assert split(video, out) == 1 and load_clips(out).target.tolist() == ["lob"] * 3


def test_a_saved_table_is_taken_up_once_its_video_is_added(video, tmp_path):
    """The rows are as the page of 0.2.0 saved them, in another folder."""
    header = "file,event_seconds,label,found_by,confidence,dropped,phases,timed_by,full_path,row_id"
    rows = [
        f'"../{video.name}",{t},a,motion,0.9,,{t - 1} {t} {t + 1},player,"{video}",r{n}'
        for n, t in enumerate(TIMES)
    ]
    (tmp_path / TABLE).write_text("\n".join([header, *rows]), "utf-8")
    project = Project(tmp_path)
    assert "Add its video" in str(project.read().problems)
    project.receive("mine.avi", [video.read_bytes()])
    state = project.settle()
    assert [(r.video, r.event, r.label) for r in state.kept.values()] == [
        ("videos/mine.avi", time, "a") for time in TIMES
    ]
    assert (state.pending(), state.problems) == ([], {})


def test_doubtful_events_are_listed_until_a_person_checks_them(tmp_path, monkeypatch, capsys):
    athlete = swings([1.5, 3.5, 5.5], 12)
    for array in athlete:
        array[70:] = np.nan  # and someone else plays the last two strokes
    video = Court(monkeypatch).film(tmp_path, athlete, right=swings([8.3, 10.3], 12))
    assert split(video, tmp_path / "out") == 0
    assert "Doubtful events: 2 of 5" in capsys.readouterr().out
    rows = read_table(table := tmp_path / "out" / "repetitions.csv")
    assert rows.review.tolist() == ["", "", "", "doubtful", "doubtful"]

    def doubts(path):
        return [clip.doubtful for clip in load_clips(path, keep_unlabelled=True).clips]

    assert doubts(table) == [False, False, False, True, True]
    write_table(rows.assign(event_seconds=[*rows.event_seconds[:4], "10.6"]), table)
    assert doubts(table) == [False, False, False, True, False]


def test_the_table_says_whom_to_follow(tmp_path, monkeypatch):
    court = Court(monkeypatch)
    video = court.film(tmp_path, swings([2, 4], 6, run=1), right=swings([3], 6))
    for who, followed in (("right", ["right"]), ("100,90", [(200, 90), (300, 90)])):
        assert split(video, tmp_path, "--follow", who) == 0
        clips = load_clips(tmp_path / "repetitions.csv", keep_unlabelled=True).clips
        assert [clip.follow for clip in clips] == [pytest.approx(f, abs=8) for f in followed]
    assert split(video, tmp_path, "--no-body") == 1  # the picture itself is still


def test_align_follows_no_body(tmp_path, monkeypatch):
    frames, limb = rally(1), arm(strokes([2], 3))
    frames[:, : limb.shape[1], -limb.shape[2] :] = limb[..., None]
    video = Court(monkeypatch).film(tmp_path, swings([1], 3), frames=frames)
    for body, event in (("auto", 1), (False, 2)):
        (clip,) = load_usable_clips([video], repr, body=body, align=True).clips
        assert clip.event == pytest.approx(event, abs=0.04)


def test_a_saved_pipeline_finds_events_as_align_clips_does(tmp_path, monkeypatch):
    video = Court(monkeypatch).film(tmp_path, swings([1], 3), frames=arm(strokes([2], 3)))
    pipe = make_pipeline(MHI(), TemplateFeatures(), LogisticRegression())
    save_model(pipe.fit([Clip(video, t, 0.9) for t in (1.9, 2.4)], [0, 1]), tmp_path / "model")
    events = []
    monkeypatch.setattr(
        predicting, "answers_for", lambda _, clips, own: events.extend(own) or [None]
    )
    predict(tmp_path / "model", [video], align=True)
    assert events == [align_clips([video])[0].event]


def labelled(video, out, *options, labels=("a", "b", "")):
    assert split(video, out, *options) == 0
    table = out / "repetitions.csv"
    write_table(read_table(table).assign(label=list(labels)), table)
    return str(table)


def test_a_table_left_unlabelled_points_to_the_app(video, tmp_path, capsys):
    assert split(video, tmp_path) == 0
    assert main(["analyze", str(tmp_path), "--out", str(tmp_path / "results")]) == 1
    assert "label the rows in `sktwmhi app`" in capsys.readouterr().err


def test_a_window_longer_than_the_start_of_the_recording(video, tmp_path, capsys):
    table = labelled(video, tmp_path, "--before", "2")
    assert [clip.before for clip in load_clips(table).clips] == pytest.approx([1.2, 2], abs=0.02)
    assert [clip.before for clip in load_clips(table, before=0.4).clips] == [0.4, 0.4]
    clips = load_clips(table, before=2, after=5).clips
    held = np.array([read_clip(clip, max_side=64).held for clip in clips])
    assert held == pytest.approx(np.array([[0.8, 0], [0, 0.4]]), abs=0.04)
    assert {clip.before for clip in load_usable_clips(table).clips} == {2}
    assert main(["analyze", table, "--before", "2", "--out", str(tmp_path / "results")]) == 0
    assert main(["predict", str(tmp_path / "results"), table]) == 0
    assert "Skipped" not in capsys.readouterr().err


def test_a_window_stops_at_a_cut_and_a_row_that_cannot_be_used_is_skipped(tmp_path):
    frames = np.concatenate([arm(strokes([1.2], 4)), arm(strokes([0.6], 4), seed=1)])
    frames[120:, 30:] = 255 - frames[120:, 30:]
    frames[120:, :30], frames[120:, :, 90:] = 250, 10
    table = labelled(encode(tmp_path / "cut.mp4", frames), tmp_path, labels=["a", "b"])
    held = read_clip(load_usable_clips(table).clips[1]).held
    assert held == pytest.approx((0.43, 0), abs=0.04)
    write_table(read_table(table).assign(event_seconds=["1.2", "7.8"]), table)
    assert "nothing moves" in load_usable_clips(table).skipped[0].lower()


def test_a_model_takes_its_own_kind_of_window_from_any_table(video, tmp_path, capsys):
    tables = labelled(video, tmp_path / "0"), labelled(video, tmp_path / "1", "--whole")
    with pytest.warns(UserWarning, match="lists whole motions.*last 0.5 s"):
        load_clips(tables[1], before=0.5)
    out, bare = tmp_path / "results", tmp_path / "bare.csv"
    for own, other, advice in ((*tables, "without --whole"), (*tables[::-1], "with --whole")):
        assert main(["analyze", own, "--out", str(out)]) == 0
        assert "2 clips: a (1), b (1)\n" in capsys.readouterr().out
        assert predict(out, [other]).predictions == predict(out, [own]).predictions
        write_table(read_table(other).drop(columns=["phases", "confidence", "review"]), bare)
        assert main(["predict", str(out), str(bare)]) == 1
        assert advice in capsys.readouterr().err


def test_a_folder_of_recordings(video, tmp_path):
    assert split(video.parent, tmp_path) == 0
    assert events(tmp_path / "repetitions.csv") == pytest.approx(TIMES, abs=0.02)
