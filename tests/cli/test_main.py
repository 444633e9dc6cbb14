import os
import signal
import subprocess
import sys
import warnings

import pytest

from sktwmhi import cli
from sktwmhi.cli import build_parser, main
from sktwmhi.workflows import demo


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "sktwmhi", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "analyze" in done.stdout and "argparse" in imported
    assert not {"numpy", "torch", "matplotlib", "skimage", "cv2", "av"} & imported


def test_split_imports_neither_maps_nor_pages():
    script = "import sys, sktwmhi.cli, sktwmhi.workflows.split; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"sktwmhi.forms", "sktwmhi.tell", "torch", "matplotlib", "jinja2"} & set(imported)


@pytest.mark.parametrize("words", ["", "analyse", "analyze", "analyze x --seed -1", "predict x"])
def test_a_mistyped_command_gets_one_line(words, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(words.split())
    assert capsys.readouterr().err.count("\n") == 1


@pytest.mark.filterwarnings("always")
def test_a_warning_is_one_line_and_comes_once(capsys, monkeypatch):
    monkeypatch.setattr(cli, "_run", lambda **_: [warnings.warn("a\nb", None, 1) for _ in "12"])
    assert main(["demo"]) == 0
    assert capsys.readouterr().err == "Warning: a b\n"


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    script = (
        "import sys; from sktwmhi import cli; "
        "cli._run = lambda **_: print('text'); sys.exit(cli.main(['demo']))"
    )
    done = subprocess.run([sys.executable, "-c", script], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("analyze x --accross-athletes", "Try --across-athletes. See `sktwmhi analyze --help`"),
        ("analyse x --befor_=1", "Try --before."),
        ("map x --zzz", "there is no option --zzz. See `sktwmhi map --help`"),
        ("map class 4b", "'4b' is one word too many. Put quotes"),
    ],
)
def test_an_unknown_word_gets_what_was_probably_meant(words, message, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(words.split())
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("command", ["analyze", "compare", "split", "map"])
def test_no_command_needs_out(command):
    assert build_parser().parse_args([command, "x"]).out


def test_ctrl_c_gets_one_line(capsys, monkeypatch):
    # A job that a shell starts in the background ignores the signal, so its handler is called.
    monkeypatch.setattr(demo, "demo", lambda **_: signal.default_int_handler(signal.SIGINT, None))
    assert main(["demo"]) == 130
    assert capsys.readouterr().err == "sktwmhi: stopped.\n"
