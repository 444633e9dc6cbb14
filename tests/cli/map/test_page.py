"""Watching the groups on the map's page."""

import shutil

import numpy as np
from school import SCRIPT, attempt, picture, points, run_map, sort_into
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
    assert page.locator(".advice-of").nth(1).inner_text() == SCRIPT

    playing = page.input_value("#step")
    page.wait_for_timeout(400)
    assert page.input_value("#step") != playing
    canvases = "own", "typical", "overlay"
    page.fill("#step", "5")
    early = [picture(page, canvas) for canvas in canvases]
    page.fill("#step", "25")
    assert len({*early, *(picture(page, canvas) for canvas in canvases)}) == 6
    assert page.locator("a[href], textarea, #move").count() == 0
    page.set_viewport_size({"width": 360, "height": 700})
    page.wait_for_timeout(400)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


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
