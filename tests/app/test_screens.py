"""The app as a coach and a teacher use it."""

import shutil
import signal
import subprocess
import sys
import threading
from urllib.parse import urlsplit

import numpy as np
import pytest
from films import arm, encode, indices, numbered, strokes
from full_disk import full_disk
from gestures import middle, swipe
from mock_people import GREEN, MockNetworks, film, person
from PIL import Image
from playwright.sync_api import expect
from screens import loaded, press, saved, type_label

from sktwmhi import load_clips, make_hip_circles, read_clip
from sktwmhi._base.parallel import progress
from sktwmhi.app.session import WORK
from sktwmhi.cli import main
from sktwmhi.datasets.tables import read_table
from sktwmhi.output.forms.class_map import ClassMap
from sktwmhi.video import write_video
from sktwmhi.workflows.project.finding import find
from sktwmhi.workflows.project.folder import Project

SCRIPT = "=</script><img src=x onerror=oops()>"


def test_from_a_recording_to_a_report_and_a_new_clip(server, tabs, practice, tmp_path):
    original, tab = practice.read_bytes(), tabs(server.address)
    tab.set_input_files("#files", practice)
    tab.click("#find")
    tab.wait_for_url("**/review")
    loaded(tab)
    tab.select_option("#sport", "0.5")
    type_label(tab, "long")
    type_label(tab, SCRIPT)
    press(tab, "1 2")
    expect(tab.locator("#rows .suggested")).to_have_count(2)
    assert saved(tab, server.project).label.tolist() == ["long", SCRIPT] * 2 + ["", ""]
    press(tab, "y")
    tab.click("#accept")
    tab.get_by_text("On to the report").click()
    tab.wait_for_url("**/report")  # the link waits for the edits to be on disk
    data = load_clips(server.project.table)
    assert data.target.tolist() == ["long", SCRIPT] * 3
    assert {clip.before for clip in data.clips} == {0.5}

    tab.click("#analyze")
    expect(tab.frame_locator("iframe").locator("#verdict")).to_be_visible()
    tab.get_by_text("Try a new clip").click()
    tab.set_input_files("#files", encode(tmp_path / "new.mp4", arm(strokes([1.2], 3))))
    expect(tab.locator(".answer h4")).to_have_text("long")
    tab.get_by_text("Check the moment").click()
    loaded(tab)
    press(tab, ".")
    tab.get_by_text("Back to the answers").click()
    expect(tab.locator(".answer")).to_contain_text("out of date")

    tab.goto(server.address + "review")
    press(tab, "x")
    tab.get_by_role("link", name="Report", exact=True).click()
    expect(tab.locator("main")).to_contain_text("have changed since the report")
    (copy,) = (server.project.folder / "videos").iterdir()
    assert practice.read_bytes() == copy.read_bytes() == original


def test_from_a_folder_to_advice_for_a_new_attempt(server, tabs, tmp_path):
    data = make_hip_circles(7, n_frames=30, size=64, random_state=2)
    for number, frames in enumerate(data.clips):
        write_video(tmp_path / ("class" if number else "new") / f"pupil{number}.mp4", frames, 30)
    (tmp_path / "class" / "notes.txt").write_text("no video")
    tab = tabs(server.address)
    tab.set_input_files("#folder", tmp_path / "class")
    expect(tab.locator(".video")).to_have_count(6)
    tab.get_by_text("The whole movement").click()
    tab.click("#find")
    tab.wait_for_url("**/review")
    assert [
        clip.event for clip in load_clips(server.project.table, keep_unlabelled=True).clips
    ] == [None] * 6
    tab.get_by_text("Group by form").click()
    tab.select_option("#n-groups", "2")
    tab.click("#regroup")
    tab.wait_for_selector(".member")
    other = tabs(tab.url)
    for number in range(2):
        tab.locator(".name").nth(number).fill(f"Team {number}")
        other.locator(".advice").nth(number).fill(SCRIPT)
    name = tab.inner_text("#chosen")
    tab.select_option("#move", index=1 - tab.evaluate("move.selectedIndex"))
    group = tab.locator("#move :checked").inner_text()
    for page in (tab, other):
        saved(page, server.project)
    other.close()
    tab.evaluate("localStorage.clear()")
    tab.reload()
    assert tab.locator(".advice").nth(1).input_value() == SCRIPT

    tab.get_by_text("Try a new attempt").click()
    tab.set_input_files("#files", tmp_path / "new" / "pupil0.mp4")
    expect(tab.locator(".answer h4")).to_contain_text("belongs with Team")
    assert tab.inner_text(".answer .callout") == SCRIPT
    tab.get_by_text("Watch it beside the group").click()
    expect(tab.frame_locator("iframe").locator("#advice")).to_have_text(SCRIPT)
    assert (
        main(["map", str(server.project.table), "--out", str(server.project.folder / "map")]) == 0
    )
    made = ClassMap.load(server.project.folder / "map")
    assert made.group_of(made.form_map.labels_[made.names.index(name)]).name == group


def test_events_are_added_dragged_and_stepped(reviewing, server, monkeypatch):
    monkeypatch.setattr("sktwmhi.app.session.improve", lambda *_: 0)  # so the others stay
    tab, before = reviewing, read_table(server.project.table).event_seconds.astype(float).tolist()
    press(tab, "Shift+> , ArrowRight")
    lane = tab.locator("#timeline").bounding_box()
    swipe(
        tab,
        middle(tab.locator("#timeline .current")),
        (lane["x"] + 0.96 * lane["width"], lane["y"] + 35),
    )
    tab.focus("#timeline")
    tab.mouse.click(lane["x"] + 0.3 * lane["width"], lane["y"] + 5)
    press(tab, "ArrowRight a")
    times = saved(tab, server.project).event_seconds.astype(float).tolist()
    assert times[0] == pytest.approx(before[0] + 9 / 30, abs=1e-3)
    assert times[1:] == pytest.approx([4.14, *before[2:], 13.56], abs=0.1)
    press(tab, "u u u u")
    assert saved(tab, server.project).event_seconds.astype(float).tolist() == pytest.approx(before)


def test_the_window_is_chosen_by_watching_it(reviewing, server):
    reviewing.fill("#length", "0.4")
    watch = """async () => {
        const times = [];
        while (times.length < 90) {
            await new Promise(requestAnimationFrame);
            times.push(film.currentTime);
        }
        return times;
    }"""
    times = reviewing.evaluate(watch)
    assert (min(times), np.median(sorted(times)[-10:])) == pytest.approx((0.8, 1.2), abs=0.1)
    assert set(saved(reviewing, server.project).before_seconds) == {"0.4000"}


def test_the_still_is_the_frame_that_is_analysed_in_an_uneven_video(server, tabs):
    stamps = np.cumsum([0, *np.tile([1, 3, 2], 33)])
    encode(server.project.folder / "uneven.mkv", numbered(100), fps=60, pts=stamps)
    loaded(tab := tabs(server.address + "review"))
    press(tab, "Shift+J " * 10 + "a" + " Shift+>" * 7 + " .")
    saved(tab, server.project)
    loaded(tab)
    shown = tab.evaluate(
        """() => {
            const context = new OffscreenCanvas(64, 48).getContext("2d");
            context.drawImage(still, 0, 0, 64, 48);
            return [...context.getImageData(0, 0, 64, 48).data].filter((_, i) => i % 4 == 1);
        }"""
    )
    (clip,) = load_clips(server.project.table, keep_unlabelled=True).clips
    assert indices(np.reshape(shown, (1, 48, 64))) == indices(read_clip(clip).frames[-1:])
    assert clip.event == pytest.approx(stamps[72] / 60, abs=1e-3)


def test_each_cut_clip_shows_its_own_film_however_fast_one_goes(server, tabs):
    for number in range(3):
        encode(server.project.folder / f"{number}.mp4", numbered(20, width=64 + 8 * number))
    server.project.edit({"settings": {"whole": True}})
    find(server.project)
    loaded(tab := tabs(server.address + "review"))
    for keys, width in (("ArrowRight ArrowRight", 80), ("ArrowLeft ArrowRight ArrowLeft", 72)):
        press(tab, keys)
        loaded(tab)
        assert tab.evaluate("[film.videoWidth, still.videoWidth]") == [width, width]
    press(tab, "w w w ,")
    saved(tab, server.project)
    trimmed = load_clips(server.project.table, keep_unlabelled=True).clips[1]
    assert indices(read_clip(trimmed).frames) == list(range(3, 19))


def test_work_outlasts_a_second_tab_a_reload_and_a_full_disk(reviewing, server, tabs):
    tab, other = reviewing, tabs(reviewing.url)
    type_label(tab, "a")
    saved(tab, server.project)
    other.evaluate("store.sync()")
    press(other, "ArrowRight")
    type_label(other, "b")
    expect(tab.locator("#progress")).to_contain_text("2 labelled")
    saved(other, server.project)
    before = server.project.table.read_bytes()
    with full_disk(200):
        press(tab, "ArrowRight 1")
        expect(tab.locator("#fault")).to_contain_text("The disk is full")
        tab.reload()
        expect(tab.locator("#sync")).to_have_text("Not saved")
        expect(tab.locator("#progress")).to_contain_text("3 labelled")
        assert server.project.table.read_bytes() == before
    assert saved(tab, server.project).label.tolist() == ["a", "b", "a", "", "", ""]


def test_work_outlasts_a_killed_server(searched, tabs, tmp_path):
    project = Project(shutil.copytree(searched, tmp_path / "project"))

    def start(port):
        words = (
            sys.executable,
            "-m",
            "sktwmhi",
            "app",
            project.folder,
            "--no-browser",
            "--port",
            port,
        )
        process = subprocess.Popen(list(map(str, words)), stdout=subprocess.PIPE, text=True)
        return process, process.stdout.readline().strip()

    process, address = start(0)
    with process:
        try:
            type_label(tab := tabs(address + "review"), "a")
            saved(tab, project)
        finally:
            process.kill()
    type_label(tab, "b")
    expect(tab.locator("#fault")).to_contain_text("The app has stopped")
    tab.close()
    assert read_table(project.table).label.tolist()[:2] == ["a", ""]
    process, address = start(urlsplit(address).port)
    with process:
        try:
            assert saved(tabs(address), project).label.tolist()[:2] == ["a", "b"]
        finally:
            process.send_signal(signal.SIGINT)
        assert "Go on with: sktwmhi app" in process.stdout.read()
    assert process.returncode == 0


def test_long_work_shows_its_progress_in_any_tab_and_is_cancelled(
    server, tabs, practice, monkeypatch
):
    def slow(project, n_jobs):
        for _ in progress(range(10_000), "Tracking"):
            threading.Event().wait(0.02)

    monkeypatch.setitem(WORK, "find", (slow, {}))
    shutil.copy(practice, server.project.folder)
    (tab := tabs(server.address)).click("#find")
    expect((other := tabs(server.address + "groups")).locator("#job")).to_contain_text("of 10000")
    expect(tab.locator("#find")).to_be_disabled()
    other.click("#cancel")
    expect(tab.locator("#find")).to_be_enabled()
    assert server.session.job.state == "cancelled"


def test_the_athlete_is_picked_by_a_click_a_key_or_a_box(server, tabs, monkeypatch):
    MockNetworks(monkeypatch)
    monkeypatch.setattr("sktwmhi.workflows.project.people.shows_person", lambda clips: True)
    (folder := server.project.folder / "take").mkdir()
    for number, frame in enumerate(film(person(80), person(240, clothes=GREEN, swing=0.3))):
        Image.fromarray(frame).save(folder / f"{number}.png")
    tab = tabs(server.address)

    def opened():
        tab.click(".pick")
        expect(tab.locator(".person")).to_have_count(2)
        return tab.locator("#scene").bounding_box()

    def chosen():
        expect(tab.locator("#picker")).to_be_hidden()
        expect(tab.locator("#sync")).to_have_text("✓ Saved")
        return server.project.read().video("take").clip

    scene = opened()
    tab.mouse.click(scene["x"] + 0.75 * scene["width"], scene["y"] + 0.5 * scene["height"])
    assert chosen().follow == pytest.approx((240, 100), abs=3)
    opened()
    tab.get_by_label("on the left").press("Enter")
    assert chosen().follow == pytest.approx((80, 100), abs=3)
    corner, size = np.array([scene["x"], scene["y"]]), np.array([scene["width"], scene["height"]])
    opened()
    swipe(tab, corner + 0.1 * size, corner + [0.5, 0.9] * size)
    assert (chosen().follow, chosen().roi) == (None, pytest.approx((32, 18, 128, 144), abs=2))


def test_a_table_in_an_older_encoding_is_read_as_the_person_says(reviewing, server):
    text = read_table(server.project.table).assign(label="coupé").to_csv(index=False)
    server.project.table.write_bytes(text.encode("windows-1252"))
    expect(reviewing.locator("#fault")).to_contain_text("reload this page")
    reviewing.reload()
    reviewing.get_by_role("button", name="coupé").first.click()
    expect(reviewing.locator(".video")).to_contain_text("6 repetitions")
    assert load_clips(server.project.table).target.tolist() == ["coupé"] * 6


def test_a_height_is_typed_beside_the_athlete(reviewing, server):
    reviewing.goto(server.address)
    reviewing.click(".toggle")
    reviewing.get_by_label("Height").fill("1,42")
    press(reviewing, "Tab")
    expect(reviewing.get_by_label("Height")).to_have_value("142 cm")
    assert {c.height for c in load_clips(server.project.table, keep_unlabelled=True).clips} == {
        1.42
    }
