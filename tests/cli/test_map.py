"""The teacher's whole loop: map, correct on the page, map again, and place a new attempt."""

import json
import re
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from clip_folders import moving_square
from gestures import middle, swipe
from playwright.sync_api import expect
from scipy.spatial.distance import pdist

from sktwmhi import Clip, FormMap, make_hip_circles, make_swings, read_clip, save_model
from sktwmhi.cli import main
from sktwmhi.output.forms.class_map import ClassMap
from sktwmhi.video import write_video
from sktwmhi.workflows.place import place

MARKUP = "<a href='x'>&amp; %{x}"
SCRIPT = "</script><img src=x onerror=oops()>"


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    """Make a folder with a class of 16, a new attempt, a stranger, advice and a first map."""
    folder = tmp_path_factory.mktemp("school")
    data = make_hip_circles(17, n_frames=(50, 60), size=128, random_state=2)
    for index, (frames, label) in enumerate(zip(data.clips, data.target, strict=True)):
        place = "class" if index < 16 else "new"
        write_video(folder / place / f"pupil{index:02d} {label}.mp4", frames, 30)
    swing = read_clip(make_swings(2, random_state=0).clips[0])
    write_video(folder / "stranger.mp4", swing.frames, 30)
    (folder / "advice.csv").write_text(f"group,instruction\n1,Chin in\n2,{SCRIPT}\n")
    assert run_map(folder, folder / "first", "--groups", 2, "--advice", folder / "advice.csv") == 0
    return folder


@pytest.fixture
def page(page):
    page.emulate_media(reduced_motion="reduce")  # the page then starts paused, which is quicker
    return page


def run_map(school, out, *options, clips=None):
    arguments = ["map", clips or school / "class", "--out", out, "--jobs", 1, *options]
    return main(list(map(str, arguments)))


def run_place(*arguments):
    return main(["place", *map(str, arguments)])


def attempt(school):
    return next((school / "new").iterdir())


def groups_in(folder):
    saved = ClassMap.load(folder)
    groups = {group.name: [] for group in saved.groups}
    for name, label in zip(saved.names, saved.form_map.labels_, strict=True):
        groups[saved.group_of(label).name].append(name)
    return {name: sorted(members) for name, members in groups.items()}


def save(page, path):
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(path)
    return path


def move(page, name, group):
    page.locator(".member", has_text=name).click()
    page.select_option("#move", label=group)


def points(page):
    boxes = [point.bounding_box() for point in page.locator(".point").all()]
    return np.array([[box["x"] + box["width"] / 2, box["y"] + box["height"] / 2] for box in boxes])


def found_in(folder, *words):
    """Return each of the words that any byte under a folder spells, in any encoding."""
    contents = [file.name.encode() + file.read_bytes() for file in folder.rglob("*")]
    with zipfile.ZipFile(folder / "map.sktwmhi") as archive:
        contents += [archive.read(member) for member in archive.namelist()]
    whole = b"".join(contents).lower()
    return [w for w in words for code in ("utf-8", "utf-32-le") if w.lower().encode(code) in whole]


def sort_into(folder, school, **kinds):
    """Copy the pupils whose names hold a word to a subfolder, for each subfolder and word."""
    for name, word in kinds.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        for file in (school / "class").glob(f"*{word}*"):
            shutil.copy(file, folder / name)
    return folder


def listed(capsys):
    """Return the files of each group, as `map` last printed them."""
    lines = [line.partition(": ") for line in capsys.readouterr().out.splitlines()]
    return {
        group: set(re.findall(r"(?:pupil|swing)\d+", files))
        for group, _, files in lines
        if ".mp4" in files
    }


def picture(page, canvas):
    return page.evaluate("id => document.getElementById(id).toDataURL()", canvas)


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


def test_corrections_teach_another_grouping_and_names_and_advice_stay(school, page, tmp_path):
    first = groups_in(school / "first")
    assert {len({name.split()[-1] for name in names}) for names in first.values()} == {1}
    page.goto((school / "first/map.html").as_uri())
    for name in [name for name in first["Group 1"] if "warp" in name][:2]:
        move(page, name, "Group 2")
    for name in [name for name in first["Group 2"] if "suspension" in name][:2]:
        move(page, name, "Group 1")
    page.locator(".name").nth(0).fill("Pullers")
    page.locator(".name").nth(1).fill(MARKUP)
    page.locator(".advice").nth(0).fill("Kick higher")
    assert page.locator("#legend > span").all_text_contents()[:2] == ["Pullers", MARKUP]
    corrections = save(page, tmp_path / "corrections.json")
    content = corrections.read_bytes()

    options = "--corrections", corrections, "--advice", school / "advice.csv"
    assert run_map(school, tmp_path, *options) == 0
    second = groups_in(tmp_path)
    assert {name.split()[1] for name in second["Pullers"]} == {"suspension"}
    assert {name.split()[1] for name in second[MARKUP]} == {"warp"}
    assert [group.advice for group in ClassMap.load(tmp_path).groups] == ["Kick higher", SCRIPT]
    assert corrections.read_bytes() == content

    page.goto((tmp_path / "map.html").as_uri())
    again = save(page, tmp_path / "again.json")
    assert sum(clip["sure"] for clip in json.loads(again.read_text())["clips"]) == 4
    assert run_map(school, tmp_path / "third", "--corrections", again) == 0
    assert groups_in(tmp_path / "third") == second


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


def test_an_anonymous_map_in_3d_has_no_names_or_footage_and_takes_corrections(
    school, page, tmp_path, capsys
):
    for file in (school / "class").iterdir():
        folder = tmp_path / "clips" / f"pupils who {file.stem.split()[-1]}"
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, folder)
    out, options = tmp_path / "out", ("--anonymous", "--dimensions", 3)
    assert run_map(school, out, *options, clips=tmp_path / "clips") == 0
    printed = capsys.readouterr()
    assert "Clip 1 = pupil" in printed.out and "come from the subfolders" in printed.err
    page.goto((out / "map.html").as_uri())
    flat = points(page)
    page.fill("#turn", "60")
    assert not np.allclose(points(page), flat, atol=5)
    assert page.evaluate("data.clips.every(clip => clip.media.footage === null)")
    name = groups_in(out)["Group 1"][-1]
    page.get_by_text(name, exact=True).last.click()
    page.select_option("#move", label="Group 2")
    corrections = save(page, out / "corrections.json")

    assert run_map(school, out, *options, "--corrections", corrections) == 0
    assert name in groups_in(out)["Group 2"]
    assert run_place(out, attempt(school)) == 0
    assert found_in(out, "pupil", str(tmp_path), '"footage":"', '"footage": "') == []


def test_place_shows_the_group_and_its_advice_and_leaves_the_map(school, page, tmp_path, capsys):
    shutil.copy(school / "first/map.sktwmhi", tmp_path)
    before = (tmp_path / "map.sktwmhi").read_bytes()
    outcome = attempt(school).name.split()[-1]
    group = next(g for g, names in groups_in(tmp_path).items() if names[0].endswith(outcome))
    advice = {"Group 1": "Chin in", "Group 2": SCRIPT}[group]
    assert run_place(tmp_path / "map.sktwmhi", attempt(school)) == 0
    assert f"belongs with {group}\nAdvice: {advice}" in capsys.readouterr().out
    assert (tmp_path / "map.sktwmhi").read_bytes() == before
    page.goto(next(tmp_path.glob("attempt-*.html")).as_uri())
    assert page.inner_text("#advice") == advice
    assert page.inner_text("#difference").startswith(f"Largest difference from {group}")
    assert (page.locator(".point").count(), page.locator(".ring").count()) == (16 + 1, 2 + 1)

    model, out = next((school / "class").iterdir()), tmp_path / "model.html"
    assert run_place(tmp_path, attempt(school), "--model", model, "--out", out) == 0
    page.goto(out.as_uri())
    assert page.inner_text("#typical-caption").startswith("Model")
    assert page.is_visible("#difference")
    assert run_place(tmp_path, attempt(school), "--group", 2) == 0
    assert "difference from Group 2" in capsys.readouterr().out


def test_a_stranger_gets_no_advice(school, tmp_path, capsys):
    assert run_place(school / "first", school / "stranger.mp4", "--out", tmp_path / "p.html") == 0
    printed = capsys.readouterr().out
    assert printed.startswith("Unlike any group")
    assert "Advice" not in printed


def test_a_map_saved_from_python_can_be_used(school, page, tmp_path):
    save_model(FormMap(2).fit(sorted((school / "class").iterdir())), tmp_path / "forms")
    assert run_place(tmp_path / "forms", attempt(school), "--out", tmp_path / "p.html") == 0
    page.goto((tmp_path / "p.html").as_uri())
    assert page.inner_text("h1").startswith("This attempt belongs with Group")


def test_place_uses_the_maps_window(school, tmp_path, capsys):
    files = sorted((school / "class").iterdir())[:3]
    (tmp_path / "t.csv").write_text("\n".join(["file", *map(str, files)]))
    assert run_map(school, tmp_path, "--event", 1.4, "--before", 0.7, clips=tmp_path / "t.csv") == 0
    assert run_place(tmp_path, files[0]) == 1
    assert "Give --event" in capsys.readouterr().err
    assert run_place(tmp_path, files[0], "--event", 1.4, "--model", files[1]) == 0
    assert f"Most alike: {files[0].name}" in capsys.readouterr().out
    placed, form_map = place(tmp_path, attempt(school), event=1.4), ClassMap.load(tmp_path).form_map
    (own,) = form_map.place([Clip(attempt(school), 1.4, before=0.7)])
    assert str(own.difference) in placed.attempt.difference["text"]


def test_place_replaces_its_own_page_and_no_other(school, tmp_path, capsys):
    (tmp_path / "notes.html").write_text("mine")
    for name, status in (("a.html", 0), ("b.html", 0), ("a.html", 0), ("notes.html", 1)):
        assert run_place(school / "first", attempt(school), "--out", tmp_path / name) == status
    assert "notes.html would be replaced" in capsys.readouterr().err
    assert (tmp_path / "notes.html").read_text() == "mine" and (tmp_path / "b.html").exists()


def test_mistakes_are_explained_and_nothing_is_written(school, tmp_path, capsys):
    foreign = tmp_path / "foreign.json"
    group = {"key": "a", "name": "a", "advice": "", "written": False}
    clip = {"id": "0", "group": "a", "mapped": "a", "sure": True}
    foreign.write_text(
        json.dumps({"format": "sktwmhi-corrections-1", "groups": [group], "clips": [clip]})
    )
    for options, message in [
        (("--corrections", foreign), "a map of other clips"),
        (("--corrections", school / "advice.csv"), "Save it again from the page"),
        (("--groups", 17), "16 clips cannot form 17 groups"),
    ]:
        assert run_map(school, tmp_path / "out", *options) == 1
        assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
    (tmp_path / "map.html").write_text("the teacher's own")
    assert run_map(school, tmp_path) == 1
    assert (tmp_path / "map.html").read_text() == "the teacher's own"
    for options, message in [(("--out", foreign), "end in .html"), (("--group", 9), "They are")]:
        assert run_place(school / "first", attempt(school), *options) == 1
        assert message in capsys.readouterr().err


def test_place_says_what_is_in_the_wrong_place(school, capsys):
    for words, message in [
        ((attempt(school), school / "first"), "The map comes first"),
        ((school / "class", attempt(school)), "holds no map.sktwmhi"),
        ((school / "first", school / "class"), "holds 16 clips. Give one video"),
    ]:
        assert run_place(*words) == 1
        assert message in capsys.readouterr().err


def test_names_and_advice_are_kept_unless_asked_to_start_afresh(school, page, tmp_path, capsys):
    out = shutil.copytree(school / "first", tmp_path / "out")
    page.goto((out / "map.html").as_uri())
    page.locator(".name").nth(0).fill("Pullers")
    assert run_map(school, out, "--corrections", save(page, tmp_path / "c.json")) == 0
    named = groups_in(out)
    assert run_place(out, attempt(school)) == 0
    assert capsys.readouterr().err == ""
    assert run_map(school, out) == 0
    assert "names and advice are kept" in capsys.readouterr().err and groups_in(out) == named
    page.reload()
    assert page.locator(".name").nth(0).input_value() == "Pullers"
    assert page.locator(".advice").nth(0).input_value() == "Chin in"

    others = tmp_path / "others"
    for number in range(2):
        write_video(others / f"{number}.mp4", read_clip(attempt(school)).frames[number:], 30)
    assert run_map(school, out, clips=others) == run_map(school, out, "--groups", 1) == 1
    assert capsys.readouterr().err.count("--fresh") >= 2 and groups_in(out) == named

    assert run_map(school, out, "--fresh", "--groups", 2, "--anonymous") == 0
    assert "attempt-pupil16" in capsys.readouterr().err
    page.reload()
    assert page.locator(".name").nth(0).input_value() == "Group 1"
    assert page.locator(".advice").nth(0).input_value() == ""


def test_a_table_of_advice_does_not_fix_the_number_of_groups(school, tmp_path):
    out = shutil.copytree(school / "first", tmp_path / "out")
    assert run_map(school, out, "--groups", 1, "--advice", school / "advice.csv") == 0
    assert [group.advice for group in ClassMap.load(out).groups] == ["Chin in"]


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


def test_corrections_take_no_folder_name_into_an_anonymous_map(school, page, tmp_path):
    kinds = {"Zelda Quist": "warp success", "Ümit": "suspension success", "Wenzel": "failure"}
    clips, out = sort_into(tmp_path / "clips", school, **kinds), tmp_path / "out"
    assert run_map(school, tmp_path / "named", clips=clips) == 0
    page.goto((tmp_path / "named/map.html").as_uri())
    page.locator(".name").nth(1).fill("Pullers")
    page.locator(".advice").nth(1).fill("Chin in")
    page.on("dialog", lambda dialog: dialog.accept())
    page.locator(".remove").nth(2).click()
    options = "--anonymous", "--corrections", save(page, tmp_path / "c.json")
    assert run_map(school, out, *options, clips=clips) == run_place(out, attempt(school)) == 0
    page.goto((out / "map.html").as_uri())
    save(page, out / "corrections.json")
    assert found_in(out, "Zelda", "Ümit", r"\u00dcmit", "Wenzel", "pupil0", "pupil1") == []
    groups = [(group.name, group.advice) for group in ClassMap.load(out).groups]
    assert groups == [("Group 1", ""), ("Pullers", "Chin in")]

    rows = [f"{file.relative_to(clips)},{file.parent.name}" for file in clips.glob("*/*")]
    (clips / "labels.csv").write_text("\n".join(["file,label", *rows]), "utf-8")
    assert run_map(school, out, "--anonymous", "--fresh", clips=clips) == 0
    assert found_in(out, "Zelda", "Wenzel") == []


@pytest.mark.parametrize("kept", [0, 1])
def test_a_name_stays_with_its_pupils_when_the_other_group_is_removed(school, page, tmp_path, kept):
    page.goto((school / "first/map.html").as_uri())
    page.locator(".name").nth(kept).fill("Kept")
    page.locator(".name").nth(1 - kept).fill("Removed")
    page.on("dialog", lambda dialog: dialog.accept())
    page.locator(".remove").nth(1 - kept).click()
    options = "--corrections", save(page, tmp_path / "c.json"), "--advice", school / "advice.csv"
    assert run_map(school, tmp_path, "--groups", 2, *options) == 0
    first = list(groups_in(school / "first").values())
    assert groups_in(tmp_path) == {"Kept": first[kept], "Group 3": first[1 - kept]}
    assert ClassMap.load(tmp_path).groups[1].advice == ""


def test_a_new_first_subfolder_of_an_anonymous_map_is_a_new_group(school, page, tmp_path, capsys):
    clips = sort_into(tmp_path / "clips", school, m="warp success", z="failure")
    out = tmp_path / "out"
    assert run_map(school, out, "--anonymous", clips=clips) == 0
    before = listed(capsys)
    page.goto((out / "map.html").as_uri())
    page.locator(".name").nth(1).fill("Failing")
    corrections = save(page, tmp_path / "c.json")
    sort_into(clips, school, a="suspension success")
    shutil.copy(attempt(school), clips / "z")
    assert run_map(school, out, "--anonymous", "--corrections", corrections, clips=clips) == 0
    assert listed(capsys) == {
        "Group 1": before["Group 1"],
        "Failing": before["Group 2"] | {"pupil16"},
        "Group 3": {file.name.split()[0] for file in (clips / "a").iterdir()},
    }


@pytest.mark.parametrize(("options", "home"), [((), "Group 3"), (("--groups", 2), None)])
def test_a_new_exercise_gets_no_old_groups_advice(school, page, tmp_path, capsys, options, home):
    clips, out = shutil.copytree(school / "class", tmp_path / "clips"), tmp_path / "out"
    for number, clip in enumerate(make_swings(3, random_state=0).clips):
        write_video(clips / f"swing{number}.mp4", read_clip(clip).frames, 30)
    page.goto((school / "first/map.html").as_uri())
    for _ in range(2):  # the second round must not take them for members either
        corrections = save(page, tmp_path / "c.json")
        assert run_map(school, out, "--corrections", corrections, *options, clips=clips) == 0
        assert listed(capsys)[home or "Unlike any group"] == {"swing0", "swing1", "swing2"}
        page.goto((out / "map.html").as_uri())
        card = page.locator(".group", has=page.locator(".member", has_text="swing"))
        assert card.locator(".member").count() == 3 and "Chin in" not in card.text_content()


def test_an_odd_clip_that_is_no_longer_sure_keeps_its_group_to_itself(school, page, tmp_path):
    clips, out = shutil.copytree(school / "class", tmp_path / "clips"), tmp_path / "out"
    write_video(clips / "stranger.mp4", moving_square(), 30)
    assert run_map(school, out, "--groups", 2, clips=clips) == 0
    first = {k: [n for n in names if "pupil" in n] for k, names in groups_in(out).items()}
    page.goto((out / "map.html").as_uri())
    expect(page.locator("#unlike")).to_contain_text("stranger")
    page.click("#add-group")
    move(page, "stranger", "Group 3")
    page.uncheck("#sure")
    assert run_map(school, out, "--corrections", save(page, tmp_path / "c.json"), clips=clips) == 0
    assert groups_in(out) == first | {"Group 3": ["stranger.mp4"]}


def test_a_move_outlasts_a_round_without_its_clip(school, page, tmp_path):
    clips, out = shutil.copytree(school / "class", tmp_path / "clips"), tmp_path / "out"
    name = groups_in(school / "first")["Group 1"][0]
    page.goto((school / "first/map.html").as_uri())
    move(page, name, "Group 2")
    (clips / name).unlink()
    assert run_map(school, out, "--corrections", save(page, tmp_path / "1.json"), clips=clips) == 0
    page.goto((out / "map.html").as_uri())
    assert run_map(school, out, "--corrections", save(page, tmp_path / "2.json")) == 0
    assert name in groups_in(out)["Group 2"]


def test_a_map_and_corrections_of_the_first_release_are_carried_on(school, tmp_path):
    saved = ClassMap.load(Path(__file__).parents[1] / "output/version_1/class.sktwmhi")
    assert [group.advice for group in saved.groups] == ["Chin in.", "Kick up."]
    assert saved.work.has_work() and list(saved.work.clips) == saved.ids

    first = ClassMap.load(school / "first")
    groups = [{"key": key, "name": "Same", "advice": "", "written": False} for key in first.keys]
    clips = [
        {"id": id_, "name": "", "mapped": clip.group, "group": clip.group, "sure": False}
        for id_, clip in first.work.clips.items()
    ]
    old = {"format": "sktwmhi-corrections-1", "groups": groups, "clips": clips}
    (tmp_path / "c.json").write_text(json.dumps(old))
    assert run_map(school, tmp_path, "--corrections", tmp_path / "c.json") == 0
    members = groups_in(school / "first").values()
    assert groups_in(tmp_path) == dict(zip(("Same", "Same (2)"), members, strict=True))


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


def test_a_typical_clip_does_not_differ_from_itself(school, page, tmp_path, capsys):
    page.goto((school / "first/map.html").as_uri())
    page.locator(".member", has_text="typical").first.click()
    name = page.inner_text("#chosen")
    assert page.inner_text("#difference") == "This is the group's most typical clip."
    assert name not in page.inner_text("#typical-caption") and page.is_hidden("#show-difference")
    assert run_place(school / "first", school / "class" / name, "--out", tmp_path / "a.html") == 0
    assert "difference" not in capsys.readouterr().out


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
