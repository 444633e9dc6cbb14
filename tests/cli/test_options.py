import importlib
import inspect

import pytest
from clip_folders import put, put_videos

from sktwmhi import InputError, load_clips
from sktwmhi.cli import build_parser, main, printing
from sktwmhi.cli.commands import COMMANDS
from sktwmhi.workflows import analyze
from sktwmhi.workflows.loading import ClipOptions, load_usable_clips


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
    assert err.startswith("Left out 1 clip without a label.\nSkipped 1 clip") and "gone" in err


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
    workflow = getattr(importlib.import_module(f"sktwmhi.workflows.{command}"), command)
    taken = set(inspect.signature(workflow).parameters)
    taken |= set(ClipOptions.__annotations__) if "options" in taken else set()
    parser = build_parser()._subparsers._group_actions[0].choices[command]
    assert {action.dest for action in parser._actions} - {"help", "format"} <= taken
