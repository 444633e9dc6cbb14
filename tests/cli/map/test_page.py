"""Watching and editing on the map's page."""

import json
import shutil

import numpy as np
from gestures import middle, swipe
from playwright.sync_api import expect
from school import (
    SCRIPT,
    attempt,
    groups_in,
    move,
    picture,
    points,
    run_map,
    save,
    sort_into,
)
from scipy.spatial.distance import pdist

from sktwmhi.output.forms.class_map import ClassMap


def test_a_click_plays_the_clip_in_step_beside_the_typical_one(school, page):
    saved = ClassMap.load(school / "first")
    page.emulate_media(reduced_motion="no-preference")
    page.goto((school / "first/map.html").as_uri())
    typical = saved.form_map.typical_[1]
    members = np.flatnonzero(saved.form_map.labels_ == 1).tolist()
    index = next(member for member in members if member != typical)
    page.locator(".point").nth(index).click()
    page.locator("#own-caption", has_text=saved.names[index]).wait_for()
    assert page.inner_text("#typical-caption").startswith(saved.names[typical])
    assert page.locator(".advice").nth(1).input_value() == SCRIPT

    playing = page.input_value("#step")
    page.wait_for_timeout(400)
    assert page.input_value("#step") != playing
    canvases = "own", "typical", "overlay"
    page.fill("#step", "5")
    early = [picture(page, canvas) for canvas in canvases]
    page.fill("#step", "25")
    assert len({*early, *(picture(page, canvas) for canvas in canvases)}) == 6
    assert page.locator("a[href]").count() == 0
    page.set_viewport_size({"width": 360, "height": 700})
    page.wait_for_timeout(400)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_groups_can_be_added_by_dragging_and_removed(school, page, tmp_path):
    first = groups_in(school / "first")
    page.set_viewport_size({"width": 1200, "height": 1800})
    page.goto((school / "first/map.html").as_uri())
    page.click("#add-group")
    name = first["Group 2"][0]
    page.locator(".member", has_text=name).drag_to(page.locator("#groups .members").nth(2))
    page.on("dialog", lambda dialog: dialog.accept())
    page.locator(".remove").nth(1).click()
    assert run_map(school, tmp_path, "--corrections", save(page, tmp_path / "c.json")) == 0
    assert groups_in(tmp_path) == {"Group 1": first["Group 1"], "Group 3": first["Group 2"]}


def test_work_outlasts_a_reload_and_a_second_tab(school, page, tmp_path):
    address, first = (school / "first/map.html").as_uri(), groups_in(school / "first")
    page.goto(address)
    other = page.context.new_page()
    other.goto(address)
    move(page, first["Group 1"][0], "Group 2")
    page.locator(".name").nth(0).fill("Pullers")
    other.locator(".advice").nth(1).fill("Kick up")
    expect(page.locator(".advice").nth(1)).to_have_value("Kick up")
    save(page, tmp_path / "1.json")
    earlier = page.inner_text("#saved-name")
    page.reload()
    move(page, first["Group 1"][1], "Group 2")
    assert page.is_hidden("#saved") and page.is_visible("#unsaved")
    saved = json.loads(save(page, tmp_path / "2.json").read_text())
    assert page.inner_text("#saved-name") not in ("", earlier)
    assert [(g["name"], g["advice"]) for g in saved["groups"]] == [
        ("Pullers", "Chin in"),
        ("Group 2", "Kick up"),
    ]
    assert {clip["name"] for clip in saved["clips"] if clip["sure"]} == set(first["Group 1"][:2])


def test_unsaved_work_on_a_replaced_page_is_offered_as_a_file(school, page, tmp_path):
    out = shutil.copytree(school / "first", tmp_path / "out")
    page.goto((out / "map.html").as_uri())
    page.locator(".name").nth(0).fill("Pullers")
    assert run_map(school, out, "--groups", 3) == 0
    page.reload()
    with page.expect_download() as download:
        page.click("#save-stranded")
    assert json.loads(download.value.path().read_text())["groups"][0]["name"] == "Pullers"
    assert page.is_hidden("#stranded")


def test_no_point_hides_another(school, page, tmp_path):
    clips = sort_into(tmp_path, school, clips="0 ") / "clips"
    for number in range(4):
        shutil.copy(attempt(school), clips / f"{number}.mp4")
    assert run_map(school, tmp_path, "--groups", 2, clips=clips) == 0
    page.goto((tmp_path / "map.html").as_uri())
    width = page.locator(".point").first.bounding_box()["width"]
    assert pdist(points(page)).min() > width
    for point, name in zip(points(page), ClassMap.load(tmp_path).names, strict=True):
        page.mouse.click(*point)
        assert page.inner_text("#chosen").startswith(name)


def test_a_finger_drags_a_clip_and_does_not_zoom_the_map(school, browser):
    with browser.new_context(has_touch=True, viewport={"width": 820, "height": 2400}) as tablet:
        page = tablet.new_page()
        page.goto((school / "first/map.html").as_uri())
        before, name = points(page), groups_in(school / "first")["Group 1"][0]
        swipe(page, before.mean(axis=0) - 60, before.mean(axis=0) + 60)
        np.testing.assert_allclose(points(page) - points(page)[0], before - before[0], atol=1)
        target = page.locator("#groups .members").nth(1)
        swipe(page, middle(page.locator(".member", has_text=name).locator("img")), middle(target))
        expect(target).to_contain_text(name)


def test_names_are_distinct_and_a_long_one_moves_no_control(school, page, tmp_path):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((school / "first/map.html").as_uri())
    page.locator(".name").nth(0).fill("W" * 80)
    page.locator(".name").nth(1).fill(" " + "w" * 79)
    page.locator(".name").nth(1).fill("w" * 80)
    expect(page.get_by_role("alert")).to_contain_text("Another group has this name")
    groups = json.loads(save(page, tmp_path / "c.json").read_text())["groups"]
    assert [group["name"] for group in groups] == ["W" * 80, "Group 2"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    for control in page.locator("select, #sure, .remove").all():
        assert (box := control.bounding_box())["x"] + box["width"] <= 390
