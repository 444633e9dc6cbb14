"""The report, trying a clip, and the groups."""

import re
import shutil
from datetime import date

import pytest
from films import arm, encode, strokes
from gestures import middle, swipe
from playwright.sync_api import expect
from projects import put_videos
from screens import BROKEN_WORDS, loaded, press, saved, type_label

from sktwmhi.cli import main
from sktwmhi.output.page import data_of
from sktwmhi.workflows.project.finding import find
from sktwmhi.workflows.project.folder import Project
from sktwmhi.workflows.results.groups import ProjectMap, make_map
from sktwmhi.workflows.results.report import make_report


def stroke(path, size):
    path.parent.mkdir(parents=True, exist_ok=True)
    return encode(path, arm(0.5 + size * (strokes([0.8], 2) - 0.5), seed=round(100 * size)))


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A report and two groups of long and short strokes. One has the wrong label."""
    project = Project(tmp_path_factory.mktemp("made"))
    for number in range(10):
        size = (1, 0.6)[number % 2] + number / 100
        kind = "long" if size > 0.9 or number == 9 else "short"
        stroke(project.folder / f"videos/{kind}/Wilhelmina_{number}.mp4", size)
    find(project)
    project.edit({"settings": {"before": 0.5, "suggest": False}})
    make_report(project)
    make_map(project, 2)
    return project.folder


@pytest.fixture
def project(made, server):
    shutil.copytree(made, server.project.folder, dirs_exist_ok=True)
    return server.project


@pytest.fixture
def groups(project, server, tabs):
    (tab := tabs("about:blank")).emulate_media(reduced_motion="reduce")  # it then starts paused
    tab.goto(server.address + "groups")
    return tab


def run(command, project, *options):
    out = project.folder / {"analyze": "results", "map": "map"}[command]
    assert main([command, str(project.table), "--out", str(out), *options]) == 0


def redone(tab, button):
    with tab.expect_navigation():
        tab.click(button)


def members(tab):
    return [
        card.locator(".member span").all_inner_texts()
        for card in tab.locator("#groups .group").all()
    ]


def test_athletes_who_turn_out_to_be_one_are_not_pooled(project, server, tabs):
    names = list(project.read().footage)
    project.edit({f"video:{name}": {"athlete": "Ana"} for name in names})
    with project.changing() as state:  # as after a report on two names
        state.made["report"] = {"across_athletes": True}
    redone(tab := tabs(server.address + "report"), "#analyze")
    expect(tab.frame_locator("iframe").locator("#verdict")).to_be_visible()
    assert server.session.job.state == "done" and tab.locator("#across").count() == 0


def test_a_stale_report_is_flagged_wherever_it_is_used_whoever_made_it(project, server, tabs):
    open_tabs = [tabs(server.address + screen) for screen in ("report", "try")]
    id_ = next(iter(project.read().rows))
    for label in ("short", "long"):
        for tab in open_tabs:
            expect(tab.locator("[data-result=report]")).to_be_hidden()
        project.edit({f"event:{id_}": {"label": label}})
        for tab in open_tabs:
            expect(tab.locator("[data-result=report]")).to_contain_text("have changed since")
        if label == "short":
            run("analyze", project, "--permutations=19")


def test_the_report_leads_to_review_has_a_date_and_speaks_to_a_coach(project, server, tabs):
    redone(tab := tabs(server.address + "report"), "#analyze")
    text = tab.frame_locator("iframe").locator("main").text_content()
    assert not re.search(r"--[a-z]|\broi\b|`|read 'file'", text)
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Download").click()
    assert re.fullmatch(r"project report \d{4}-\d\d-\d\d\.html", download.value.suggested_filename)
    tab.click("#checks summary")
    tab.get_by_role("link", name="Wilhelmina_9").click()
    expect(tab.locator("#video-name")).to_have_text("long/Wilhelmina_9.mp4")


def test_with_too_few_clips_the_report_says_what_to_film(server, tabs):
    put_videos(server.project.folder, "a.mp4", "b.mp4")
    server.project.edit({"settings": {"whole": True}})
    find(server.project)
    for labels, advice in (("xx", "Film and label a second one"), ("xy", "Film more of each")):
        pairs = zip(server.project.read().rows, labels, strict=True)
        server.project.edit({f"event:{id_}": {"label": label} for id_, label in pairs})
        expect(tabs(server.address + "report").locator(".empty")).to_contain_text(advice)


def test_attempts_come_newest_first_despite_a_bad_one_and_move_no_pupil(groups, project, tmp_path):
    tab = groups
    tab.select_option("#move", index=1 - tab.evaluate("move.selectedIndex"))
    saved(tab, project)
    before = {path: path.read_bytes() for path in (project.folder / "map").iterdir()}
    tab.get_by_text("Try a new attempt").click()
    (bad := tmp_path / "a bad one.mp4").write_text("words")
    tab.set_input_files("#files", [bad, stroke(tmp_path / "b.mp4", 1.03)])
    expect(tab.locator(".answer")).to_have_count(1)
    expect(tab.locator("#message")).to_contain_text("a bad one.mp4: not a video")
    tab.set_input_files("#files", stroke(tmp_path / "c.mp4", 0.64))
    expect(tab.locator(".answer")).to_have_count(2)
    expect(tab.locator(".video h3")).to_have_text(["c.mp4", "b.mp4"])
    tab.locator(".remove").first.click()
    expect(tab.locator(".video h3")).to_have_text(["b.mp4"])
    assert {path: path.read_bytes() for path in before} == before


def test_a_new_clips_event_is_the_moment_that_was_marked(project, server, tabs, tmp_path):
    rows = list(project.read().rows.items())[:4]
    times = {id_: round(30 * row.event - 6) / 30 for id_, row in rows}
    project.edit({f"event:{k}": {"event": t, "confidence": None} for k, t in times.items()})
    tab = tabs(server.address + "try")
    tab.set_input_files("#files", stroke(tmp_path / "new.mp4", 1.03))
    expect(tab.locator(".answer")).to_have_count(1)
    (row,) = project.new.read().rows.values()
    assert row.event == pytest.approx(0.6, abs=0.05)  # its fastest moment is at 0.8 s


def test_an_update_shows_who_is_new_and_who_moved_and_its_notes(groups, project):
    tab, saved_map = groups, ProjectMap.of(project).saved
    stroke(project.folder / "videos/long/Newcomer.mp4", 1.11)
    find(project)
    moved = members(tab)[0][0]
    tab.locator(".member", has_text=moved).click()
    tab.select_option("#move", index=1)
    tab.uncheck("#sure")
    tab.locator(".advice").last.fill("Reach.")
    tab.set_viewport_size({"width": 800, "height": 500})
    with tab.expect_navigation():
        tab.evaluate("() => { $('regroup').click(); scrollTo(0, 2000); }")
    expect(tab.locator("#notes")).to_be_in_viewport()
    expect(tab.locator("#news")).to_contain_text("New at the last update: Newcomer.mp4 (Group")
    assert ProjectMap.of(project).saved.lineage == saved_map.lineage
    tab.locator(".remove").first.click()
    leaving = tab.locator("#loose .member span").all_inner_texts()
    redone(tab, "#regroup")
    assert tab.locator(".member.news span").all_inner_texts() == leaving != []
    expect(tab.locator("#news")).to_contain_text(f"Moved at the last update: {leaving[0]}")


def test_a_removed_group_stays_away(groups):
    groups.locator(".remove").last.click()
    for _ in range(2):
        redone(groups, "#regroup")
        assert list(map(len, members(groups))) == [10]


def test_a_finger_scrolls_from_a_clip_and_moves_it_once_held(groups):
    tab, before = groups, members(groups)
    start, end = (
        middle(tab.locator("#groups .members").nth(n).locator("img").first) for n in (0, 1)
    )
    swipe(tab, start, end)
    tab.wait_for_timeout(100)
    assert members(tab) == before and tab.is_disabled("#undo")
    assert (
        tab.evaluate("getComputedStyle(document.querySelector('.member img')).touchAction")
        == "auto"
    )
    swipe(tab, start, end, hold=".carried")
    expect(tab.locator("#groups .members").nth(1)).to_contain_text(before[0][0])
    tab.locator(".member", has_text=before[0][0]).drag_to(tab.locator("#groups .members").first)
    assert members(tab) == before


def test_undo_takes_back_typing_before_its_group_and_redo_returns_both(groups, project):
    tab = groups
    tab.click("#add-group")
    tab.locator(".advice").last.press_sequentially("Chin in")
    tab.click("#undo")
    expect(tab.locator(".advice").nth(2)).to_have_value("")
    tab.click("#undo")
    expect(tab.locator(".advice")).to_have_count(2)
    tab.dblclick("#redo")
    expect(tab.locator(".advice").nth(2)).to_have_value("Chin in")
    assert ProjectMap.of(project).records()["group:group 3"]["advice"] == "Chin in"


def test_a_damaged_table_is_named_on_the_groups_screen_which_then_rests(groups, project):
    project.table.write_text("mine,all mine\n1,2\n")
    groups.reload()
    assert (
        groups.evaluate("async () => { await store.sync(); return hear(store.answer); }") is False
    )
    expect(groups.locator("main")).to_contain_text("The project can't be read")


def test_two_groups_cannot_have_one_name(groups, project):
    for number, name in enumerate(("Pullers", " pullers")):
        groups.locator(".name").nth(number).fill(name)
    expect(groups.locator("#groups").get_by_role("alert")).to_contain_text("Another group has")
    saved(groups, project)
    work = (found := ProjectMap.of(project)).saved.latest_work(found.folder)
    assert [group.name for group in work.groups] == ["Pullers", "Group 2"]


def test_share_gives_a_current_page_that_is_anonymous_unless_asked(groups, tabs, tmp_path):
    tab = groups
    tab.check("#use-labels")  # so that the groups are called after the folders
    redone(tab, "#afresh")
    tab.locator(".name").first.fill("Swingers")
    tab.select_option("#move", index=1 - tab.evaluate("move.selectedIndex"))
    tab.locator(".advice").first.fill("Chin in")
    pages = {}
    for is_named in (False, True):
        tab.click("#share")
        if is_named:
            tab.check("#named")
        with tab.expect_download() as download:
            tab.click("#save-page")
        assert download.value.suggested_filename.endswith(f"{date.today()}.html")
        pages[is_named] = download.value.path().read_text("utf-8")
    assert "Wilhelmina" in pages[True] and "Wilhelmina" in tab.inner_text("#groups")
    assert not re.search("Wilhelmina|short|image/webp", str(data_of(pages[False])))
    (shared := tabs("about:blank")).set_content(pages[False])
    expect(shared.locator(".title-of")).to_have_text(["Swingers", "Group 2"])
    assert shared.inner_text(".advice-of") == "Chin in"
    assert list(map(len, members(shared))) == list(map(len, members(tab))) != [6, 4]


@pytest.mark.parametrize("option", ["--no-anonymous", "--anonymous"])
def test_the_folder_of_map_is_corrected_in_the_app(made, server, tabs, capsys, option):
    out = server.project.folder
    command = ["map", str(made / "videos"), "--out", str(out), "--ignore-labels", option]
    assert main([*command, "--groups=2"]) == 0 and f"sktwmhi app {out}" in capsys.readouterr().out
    tab = tabs(server.address + "groups")
    assert tab.is_hidden("[data-result=map]")
    tab.locator(".name").first.fill("Swingers")
    tab.select_option("#move", index=1 - tab.evaluate("move.selectedIndex"))
    name = tab.inner_text("#chosen")
    (home,) = (n for n, names in enumerate(members(tab)) if name in names)
    expect(tab.locator("#sync")).to_have_text("✓ Saved")
    if option == "--anonymous":  # its folder names no clip
        expect(tab.locator("main")).to_contain_text("run the same sktwmhi map command again")
        with tab.expect_navigation():
            assert main(command) == 0
    else:
        redone(tab, "#regroup")
    assert tab.input_value(".name") == "Swingers" and name in members(tab)[home]
    assert tab.locator(".member.news", has_text="new").count() == 0


def test_a_phone_shows_whole_words_and_each_control_has_a_name(project, server, tabs):
    project.edit({"settings": {"suggest": True}})
    loaded(tab := tabs(server.address + "review"))
    type_label(tab, "W" * 80)
    press(tab, "x")
    saved(tab, project)
    tab.set_viewport_size({"width": 820, "height": 800})  # a tablet hides no screen's link either
    assert tab.locator(".top nav").evaluate("nav => nav.scrollWidth <= nav.clientWidth")
    tab.set_viewport_size({"width": 360, "height": 800})
    nameless = """[...document.querySelectorAll("button, input, select, a")].filter(node =>
        node.offsetParent && !(node.textContent || node.ariaLabel || node.labels?.length)).length"""
    for screen in ("videos", "review", "report", "groups", "try", "files/results/report.html"):
        tab.goto(server.address + screen)
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360, screen
        for links in tab.locator(".top nav").all():
            assert links.evaluate("nav => nav.scrollWidth <= nav.clientWidth")
        assert (tab.evaluate(nameless), tab.evaluate(BROKEN_WORDS)) == (0, []), screen
