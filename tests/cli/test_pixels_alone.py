"""Every command says once, and on its page, why it used pixels alone."""

import pytest
from films import arm, encode, strokes
from toy_clips import sliding_bars

from sktwmhi import load_model
from sktwmhi.cli import main
from sktwmhi.observation.use import NO_MODEL, NOBODY, NOT_ASKED
from sktwmhi.video import write_video

pytestmark = pytest.mark.usefixtures("body_model")


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bars")
    for index, (frames, label) in enumerate(zip(*sliding_bars(8), strict=True)):
        write_video(folder / str(label) / f"{index}.mp4", frames, 30)
    return folder


@pytest.fixture(params=[NOT_ASKED, NOBODY, NO_MODEL], ids=["--no-body", "nobody", "no model"])
def note(request, monkeypatch, tmp_path):
    if request.param == NO_MODEL:
        monkeypatch.setenv("SKTWMHI_MODELS", str(tmp_path / "empty"))
    return request.param


@pytest.fixture
def says(note, capsys):
    def run(command, *arguments, page=None):
        is_chosen = note == NOT_ASKED
        options = ["--no-body"] * (is_chosen and command not in ("predict", "place"))
        assert main([command, *map(str, arguments), *options]) == 0
        lines = "".join(capsys.readouterr()).splitlines()
        (line,) = (line for line in lines if "only pixels were used" in line)
        assert line.endswith(note) and line.startswith("Warning") != is_chosen
        assert page is None or note.split(". ")[0] in page.read_text("utf-8")

    return run


@pytest.mark.parametrize("options", [(), ("--align",)])
def test_analyze_and_predict(says, note, clips, tmp_path, options):
    says("analyze", clips, "--out", tmp_path, *options, page=tmp_path / "report.html")
    assert load_model(tmp_path).body_.note == note
    says("predict", tmp_path, min(clips.glob("*/*.mp4")), *options)


def test_map_and_place(says, note, clips, tmp_path):
    says("map", clips, "--out", tmp_path, page=tmp_path / "map.html")
    assert load_model(tmp_path / "map.sktwmhi").body_.note == note
    page = tmp_path / "attempt.html"
    says("place", tmp_path, min(clips.glob("*/*.mp4")), "--out", page, page=page)


@pytest.mark.parametrize("note", [NOBODY, NO_MODEL], ids=["nobody", "no model"], indirect=True)
def test_compare(says, clips, tmp_path):
    page = tmp_path / "comparison.html"
    says("compare", clips, "--out", tmp_path, "--methods", "motion", page=page)


def test_split(says, tmp_path):
    videos = [encode(tmp_path / f"{name}.mp4", arm(strokes([1.2], 3))) for name in "ab"]
    says("split", *videos, "--out", tmp_path / "out")
