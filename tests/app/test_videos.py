"""Adding, copying, replacing and removing videos."""

import shutil
import threading
from dataclasses import replace

import pytest
from films import arm, encode, strokes
from joint_files import write_classes
from playwright.sync_api import expect
from projects import Finder, put_rally
from screens import loaded, saved, type_label

from sktwmhi import load_clips
from sktwmhi._base.parallel import progress
from sktwmhi.app.session import WORK
from sktwmhi.cli import main
from sktwmhi.datasets.windows import content_of
from sktwmhi.workflows.project.finding import find


@pytest.fixture
def video(server, monkeypatch):
    """A recording of five strokes, of which the first is labelled."""
    Finder(monkeypatch)
    path = put_rally(server.project.folder / "videos", "a.mp4")
    find(server.project)
    server.project.edit({f"event:{next(iter(server.project.read().rows))}": {"label": "x"}})
    return path


def labels(server):
    return "".join(row.label or "-" for row in server.project.read().kept.values())


def test_what_work_is_tied_to_stays_the_same_across_releases(tmp_path):
    (tmp_path / "a.mp4").write_bytes(bytes(range(256)) * 100_000)
    assert content_of(tmp_path / "a.mp4") == "91d54a9e9b4fc4b6"


def test_a_video_is_removed_and_its_work_returns_with_it(server, video, tabs):
    (tab := tabs(server.address)).click(".remove")
    expect(tab.locator(".video")).to_have_count(0)
    assert not video.exists() and labels(server) == "" and not tab.inner_text("#problems")
    tab.set_input_files("#files", server.project.folder / "removed-videos/a.mp4")
    tab.click("#find")
    expect(tab.locator("#progress")).to_have_text("1 labelled, 0 dropped, 4 to go")


def test_a_copy_is_named_and_counts_once(server, video, tabs, tmp_path):
    (tab := tabs(server.address)).set_input_files("#files", shutil.copy(video, tmp_path / "b.mp4"))
    expect(tab.locator("#message")).to_contain_text("b.mp4: this video is here already, as a.mp4")
    shutil.copy(video, video.with_name("0.mp4"))
    expect(tab.locator(".trouble").first).to_have_text(
        "This is a copy of a.mp4, so it is left out."
    )
    find(server.project)
    assert labels(server) == "x----"


def test_a_new_file_under_an_old_name_inherits_nothing(server, video, tabs):
    video.unlink()
    put_rally(video.parent, video.name, "another day")
    expect((tab := tabs(server.address)).locator("#problems")).to_contain_text("is not the video")
    tab.click("#find")
    expect(tab.locator("#progress")).to_have_text("0 labelled, 0 dropped, 5 to go")
    assert load_clips(server.project.table, keep_unlabelled=True).target is None


def test_a_clip_that_was_skipped_is_not_called_ready(server, tabs):
    for number, size in enumerate((1, 0.8, 0.6, 0)):
        encode(server.project.folder / f"{number}.mp4", arm(size * strokes([0.6], 1.6)))
    server.project.edit({"settings": {"whole": True}})
    find(project := server.project)
    facts = (tab := tabs(server.address)).locator(".facts")
    expect(facts).to_contain_text(["ready"] * 3 + ["needs a look"])
    with project.changing() as state:  # as if only the groups had met the fault
        state.choices["3.mp4"] = replace(state.choices["3.mp4"], fault="")
    expect(facts.last).to_contain_text("ready")
    assert (
        main(["map", str(project.table), "--out", str(project.folder / "map"), "--skip-bad"]) == 0
    )
    expect(tab.locator(".trouble").last).to_have_text("The groups could not use it.")
    expect(facts).to_contain_text(["ready"] * 3 + ["needs a look"])


def test_a_double_click_starts_one_job_whose_progress_goes_when_the_app_stops(
    server, video, tabs, monkeypatch
):
    started = []

    def slow(project, n_jobs):
        started.append(True)
        for _ in progress(range(10_000), "Tracking"):
            threading.Event().wait(0.02)

    monkeypatch.setitem(WORK, "find", (slow, {}))
    put_rally(video.parent, "b.mp4")
    (tab := tabs(server.address)).on(
        "request", lambda r: "start/" in r.url and started.append(r.url)
    )
    tab.evaluate("() => { $('find').click(); $('find').click(); }")
    expect(tab.locator("#job")).to_contain_text("of 10000")
    assert len(started) == 2 and tab.is_hidden("#message")  # one request, and one job
    server.stop()
    expect(tab.locator("#fault")).to_contain_text("The app has stopped")
    assert tab.is_hidden("#job")


def test_the_folder_of_split_is_labelled_in_the_app(server, practice, tabs):
    assert main(["split", str(practice), "--out", str(server.project.folder)]) == 0
    loaded(tab := tabs(server.address + "review"))
    expect(tab.locator("#still + svg circle")).to_have_count(1)
    type_label(tab, "long")
    assert saved(tab, server.project).label.tolist() == ["long"] + [""] * 5
    assert load_clips(server.project.table).clips[0].path.samefile(practice)


def test_joint_files_are_added_watched_and_grouped(server, tabs, practice, tmp_path):
    write_classes(tmp_path / "tracks", 6, timed=False)  # so the page asks for their rate
    (tab := tabs(server.address)).set_input_files("#folder", tmp_path / "tracks")
    expect(tab.locator(".video")).to_have_count(6)
    tab.set_input_files("#files", practice)
    expect(tab.locator("#message")).to_contain_text("videos or joint files, and not both")
    tab.get_by_text("The whole movement").click()
    tab.click("#find")
    expect(tab.locator("#progress")).to_contain_text("6 labelled")
    loaded(tab)
    tab.get_by_text("Group by form").click()
    tab.click("#regroup")
    expect(tab.locator(".member")).to_have_count(6)
