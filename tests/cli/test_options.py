import inspect
import io
import sys

import pytest
from clip_folders import put, put_videos

from sktwmhi import InputError, load_clips
from sktwmhi.cli import build_parser, main, printing, workflow_of
from sktwmhi.cli.commands import COMMANDS
from sktwmhi.workflows import analyze
from sktwmhi.workflows.loading import ClipOptions, load_usable_clips
from sktwmhi.workflows.predict import Predicted, Prediction


@pytest.fixture
def load(monkeypatch):
    """Run `analyze` as far as its clips."""
    loaded = []
    monkeypatch.setattr(printing, "print_analyze", loaded.append)
    monkeypatch.setattr(
        analyze, "analyze", lambda clips, out, **o: load_usable_clips(clips, labelled=True, **o)
    )
    return lambda *words: main(["analyze", *map(str, words)]) or loaded[0]


def test_options_reach_the_clips(load, tmp_path):
    put_videos(tmp_path / "films", "a.mp4", "b.mp4")
    table = put(tmp_path, "t.csv", "file,Course,athlete\na,x,ana\nb,y,ben\n")
    words = "--before 40/120 --after 0.1 --event 45 --event-unit frames --roi 0,0,60,40 --fps 60"
    words += " --mirror ben --column label=Course --jobs 1 --root"
    data = load(table, *words.split(), tmp_path / "films")
    clip = data.clips[1]
    assert (clip.before, clip.after, clip.event, clip.fps) == pytest.approx((1 / 3, 0.1, 0.75, 60))
    assert (clip.roi, data.target.tolist()) == ((0, 0, 60, 40), ["x", "y"])
    assert [clip.mirror for clip in data.clips] == [False, True]


def test_a_bare_mirror_takes_every_clip(load, tmp_path):
    put_videos(tmp_path, "x/a.mp4", "y/b.mp4")
    assert [clip.mirror for clip in load(tmp_path, "--mirror").clips] == [True, True]


def test_what_is_left_out_is_said_on_standard_error(load, tmp_path, capsys):
    put_videos(tmp_path, "a.mp4", "b.mp4")
    load(put(tmp_path, "t.csv", "file,label\na,x\nb,\ngone,x\n"), "--skip-bad")
    out, err = capsys.readouterr()
    assert out == ""
    read, left_out, skipped, why = err.splitlines()
    assert read == "t.csv: read 'file' as the file, 'label' as the label."
    assert left_out == "Left out 1 clip without a label."
    assert skipped.startswith("Skipped 1 clip") and "gone" in why


def test_a_table_of_one_video(load, tmp_path, capsys):
    (video,) = put_videos(tmp_path / "films", "a.mp4")
    table = put(tmp_path, "t.csv", "label,start,end,toss_frame,Zeit\nx,0.5,1.5,20,0.7\n")
    assert load(table, "--video", video) == 1
    assert "leave it out with --ignore-column HEADER" in capsys.readouterr().err
    data = load(table, "--video", video, "--ignore-column", "toss_frame", "--ignore-column", "Zeit")
    assert [(clip.path, clip.event, clip.before) for clip in data.clips] == [(video, 1.5, 1)]


def test_printed_csv_is_utf_8_whatever_the_code_page(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    printing.print_predict(
        Predicted([Prediction("é.mp4", None, "順", 1, {}, True, False)], []), "csv"
    )
    sys.stdout.flush()
    assert "é.mp4,順" in sys.stdout.buffer.getvalue().decode()


def test_a_command_names_flags_where_the_library_names_parameters(load, tmp_path, capsys):
    table = put(tmp_path, "t.csv", "file,Course\na,x\n")
    assert load(table) == 1
    assert capsys.readouterr().err.endswith("name it with --column label=HEADER.\n")
    with pytest.raises(InputError, match=r"name it with `columns={'label': 'HEADER'}`"):
        load_clips(table)
    assert main(["map", str(table), "--groups", "0", "--out", str(tmp_path)]) == 1
    assert "--groups must be a whole number" in capsys.readouterr().err


@pytest.mark.parametrize("words", ["--roi 1,2,3", "--before soon", "--jobs 0", "--column label"])
def test_a_malformed_option_is_named(words, capsys):
    with pytest.raises(SystemExit):
        main(["analyze", "clips", *words.split()])
    error = capsys.readouterr().err
    assert f"argument {words.split()[0]}: " in error and "invalid" not in error


@pytest.mark.parametrize("command", COMMANDS)
def test_each_option_is_a_parameter_of_its_workflow(command):
    workflow = workflow_of(command)
    taken = set(inspect.signature(workflow).parameters)
    taken |= set(ClipOptions.__annotations__) if "options" in taken else set()
    parser = build_parser()._subparsers._group_actions[0].choices[command]
    assert {action.dest for action in parser._actions} - {"help", "format"} <= taken


def test_the_app_without_a_folder_takes_the_default_one():
    default = inspect.signature(workflow_of("app")).parameters["folder"].default
    assert build_parser().parse_args(["app"]).folder == default
    assert str(default) == "sktwmhi-project"
