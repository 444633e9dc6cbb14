"""Work that was done from pixels alone: it is said, and is offered again with the body model."""

import numpy as np
import pytest
from mock_athletes import AthleteNetworks, film, stroke, write_lossless
from playwright.sync_api import expect
from projects import edit_map

from sktwmhi import load_clips, load_model
from sktwmhi.body import BodyUnavailableError
from sktwmhi.cli import main
from sktwmhi.output.forms.class_map import ClassMap
from sktwmhi.workflows.project.finding import find
from sktwmhi.workflows.project.folder import Project
from sktwmhi.workflows.results.groups import ProjectMap, make_map

pytestmark = pytest.mark.filterwarnings("ignore:.*(body model|only pixels)")


@pytest.fixture
def model(monkeypatch):
    """Stand in for the body model, whose files are missing until they are added to this list."""
    files = []

    def model_files(wait=True):
        if not files:
            raise BodyUnavailableError("The body model is not available.")

    AthleteNetworks(monkeypatch)
    monkeypatch.setattr("sktwmhi.observation.use.shows_person", lambda clips: True)
    for module in ("observation.use", "workflows.project.people"):
        monkeypatch.setattr(f"sktwmhi.{module}.model_files", model_files)
    return files


def put_attempts(folder, count):
    for number in range(count):
        frames = film(stroke(number, 0.5 * (number % 2)))
        write_lossless(folder / f"{'xy'[number % 2]}/{number}.mp4", frames, 20)


def test_a_short_clips_reason_is_a_word_and_its_ring_follows_the_hips(model, tmp_path):
    put_attempts(tmp_path, 1)
    find(project := Project(tmp_path))
    assert project.read().records()["video:x/0.mp4"]["pixels"] == "no model"  # as app.js has it

    model.append("files")
    find(project)
    (mark,) = project.marks(project.read().video("x/0.mp4"))
    times, x, _ = np.transpose(mark["points"])
    assert times[-1] > project.read().video("x/0.mp4").span.last - 0.25
    assert x == pytest.approx(80, abs=8)


def test_a_recording_is_searched_again_with_the_model_and_keeps_the_work(model, tmp_path):
    strokes = [[*(one := stroke(0)), *[one[-1]] * 15] for _ in range(3)]
    write_lossless(tmp_path / "a.mp4", film([s for one in strokes for s in one]), 20)
    (project := Project(tmp_path)).edit({"video:a.mp4": {"many": True}})
    find(project)
    first, second, third = rows = project.read().rows
    moved = rows[second].event - 0.1
    project.edit(
        {
            f"event:{first}": {"label": "x"},
            f"event:{second}": {"label": "y", "event": moved, "confidence": None},
            f"event:{third}": {"dropped": True},
        }
    )
    # The moving pixels may be a racket's, far from the hips.
    far = {"follow": "", "crop": "", "points": [[0, 150, 10], [9, 150, 10]]}
    project.add_marks(video := project.read().video("a.mp4"), [far])
    find(project)
    assert project.read().without_model() == ["a.mp4"] and project.marks(video) == [far]

    model.append("files")
    find(project)
    state = project.read()
    assert state.without_model() == [] and state.choices["a.mp4"].pixels == ""
    assert np.median(project.marks(video)[0]["points"], axis=0)[1] == pytest.approx(80, abs=8)
    assert [(state.rows[k].label, state.rows[k].dropped) for k in (first, second, third)] == [
        ("x", False),
        ("y", False),
        ("", True),
    ]
    assert len(state.rows) == 3
    assert state.rows[second].event == pytest.approx(moved, abs=1e-3)


def test_each_screen_says_so_and_offers_its_work_again(model, server, tabs):
    put_attempts((project := server.project).folder, 6)
    project.edit({"settings": {"whole": True}})
    find(project)
    assert main(["analyze", str(project.table), "--out", str(project.folder / "results")]) == 0
    make_map(project, 2)
    saved = ProjectMap.of(project).saved
    edit_map(project, saved.lineage, {f"group:{saved.keys[0]}": {"name": "Mine"}})

    tab = tabs(server.address + "try")
    tab.set_input_files("#files", project.folder / "x/0.mp4")
    expect(tab.locator(".answer").get_by_text("only pixels were used")).to_have_count(2)
    for screen in ("try", "report", "groups", "review", "videos"):
        tab.goto(server.address + screen)
        expect(tab.locator("#without-model .lacking")).to_be_visible()
        expect(tab.locator("#without-model button")).to_be_hidden()
    expect(tab.locator(".facts").first).to_contain_text("from pixels alone")

    model.append("files")
    tab.click("#without-model button")
    tab.wait_for_url("**/review")
    expect(tab.locator("#without-model")).to_be_hidden()
    for screen in ("report", "groups", "try"):
        tab.goto(server.address + screen)
        with tab.expect_navigation():
            tab.click("#without-model button")
        expect(tab.locator("#without-model")).to_be_hidden()
    assert "pixels" not in tab.inner_text(".video")
    assert load_clips(project.table).target.tolist() == list("xxxyyy")
    after = ClassMap.load(project.folder / "map")
    assert load_model(project.folder / "results").body_ and after.form_map.body_
    assert after.groups[0].name == "Mine"


def test_where_nobody_is_made_out_it_is_said_and_nothing_is_offered(
    model, server, tabs, monkeypatch
):
    model.append("files")
    monkeypatch.setattr("sktwmhi.observation.use.shows_person", lambda clips: False)
    put_attempts(server.project.folder, 1)
    find(server.project)
    expect((tab := tabs(server.address)).locator(".facts")).to_contain_text("from pixels alone")
    tab.goto(server.address + "review")
    expect(tab.locator("#nobody")).to_be_visible()
    expect(tab.locator("#without-model")).to_be_hidden()
