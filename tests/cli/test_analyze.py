import json

import numpy as np
import pytest
from tells import swings

from sktwmhi.cli import main
from sktwmhi.video import write_video
from sktwmhi.workflows import demo


def run(*arguments):
    return main(list(map(str, arguments)))


def test_results_inside_the_clips_folder_and_a_second_run(tmp_path, capsys):
    for index, (clip, shot) in enumerate(zip(swings().clips[:8], swings().target, strict=False)):
        write_video(tmp_path / shot / f"{index}.mp4", clip.source, 120)
    (tmp_path / "cross" / "broken.mp4").write_text("no video")
    out = tmp_path / "results"
    command = ("analyze", tmp_path, "--out", out, "--permutations", 19, "--reaction", "1/10")
    assert run(*command) == 1
    assert "broken.mp4" in capsys.readouterr().err and not out.exists()

    assert run(*command, "--skip-bad") == 0
    first = (out / "results.json").read_text()
    results, printed = json.loads(first), capsys.readouterr().out
    assert results["verdict"] in printed
    assert f"{results['accuracy']:.1%} (chance {results['majority']:.1%})" in printed
    assert (results["settings"]["reaction"], results["settings"]["n_permutations"]) == (0.1, 19)
    assert "broken.mp4" in (out / "report.html").read_text()
    assert run(*command, "--skip-bad") == 0
    assert (out / "results.json").read_text() == first


def test_one_clip_of_each_class_gives_a_model_and_no_score(tmp_path, capsys):
    for name, clip in zip("ab", swings().clips, strict=False):
        write_video(tmp_path / "clips" / name / "1.mp4", clip.source, 120)
    assert run("analyze", tmp_path / "clips", "--out", tmp_path / "out") == 0
    assert "could not be scored" in capsys.readouterr().out
    assert run("predict", tmp_path / "out", tmp_path / "clips" / "b" / "1.mp4") == 0
    printed = capsys.readouterr()
    assert printed.out.split()[1] == "b"
    assert printed.err.startswith("Warning: the model had too few clips to calibrate")
    assert printed.err.count("\n") == 1


@pytest.mark.parametrize("command", [("analyze", "no such folder"), ("demo",)])
def test_a_bad_out_is_found_first(command, tmp_path, capsys):
    (tmp_path / "report.html").write_text("mine")
    assert run(*command, "--out", tmp_path) == 1
    assert "report.html would be replaced" in capsys.readouterr().err
    assert run(*command, "--out", tmp_path / "report.html") == 1
    assert "cannot write there" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_the_demo_finds_what_it_planted_and_keeps_an_edited_table(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(demo, "SIZE", 96)
    monkeypatch.setattr(demo, "N_CLIPS", 30)
    assert run("demo", "--out", tmp_path) == 0
    results = json.loads((tmp_path / "results.json").read_text())
    assert results["found"] and results["usable"] and abs(results["peak"] - demo.TELL_STEP) <= 3
    assert results["settings"]["order_known"] and "synthetic" in results["note"]
    assert "synthetic" in capsys.readouterr().out
    (tmp_path / "labels.csv").write_text("mine")
    assert run("demo", "--out", tmp_path) == 1
    assert (tmp_path / "labels.csv").read_text() == "mine"


@pytest.mark.parametrize("command", ["analyze", "compare"])
def test_clips_without_labels_are_sent_to_split_or_map(command, tmp_path, capsys):
    for name in "ab":  # nothing moves, which only decoding would find
        write_video(tmp_path / f"{name}.mp4", np.zeros((9, 32, 32), np.uint8), 30)
    for clips, advice in ((tmp_path, "`sktwmhi map`"), (tmp_path / "a.mp4", "`sktwmhi split`")):
        assert run(command, clips, "--out", tmp_path / "out") == 1
        assert advice in capsys.readouterr().err
