"""The teacher's whole loop: map, correct on the page, map again, and place a new attempt."""

import json
import shutil
import zipfile

import numpy as np
import pytest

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


def picture(page, canvas):
    return page.evaluate("id => document.getElementById(id).toDataURL()", canvas)


def test_a_click_plays_the_clip_in_step_beside_the_typical_one(school, page):
    saved = ClassMap.load(school / "first")
    page.emulate_media(reduced_motion="no-preference")
    page.goto((school / "first/map.html").as_uri())
    typical = saved.form_map.typical_[1]
    members = np.flatnonzero(saved.form_map.labels_ == 1).tolist()
    index = next(member for member in members if member != typical)
    point = page.locator(".scatterlayer .trace").nth(1).locator(".point").nth(members.index(index))
    point.hover(force=True)
    page.wait_for_selector(".hovertext")
    point.click(force=True)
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
    assert page.locator(".modebar, a[href]").count() == 0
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
    assert page.locator(".legendtext").all_text_contents()[:2] == ["Pullers", MARKUP]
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
    page.locator(".member", has_text=name).drag_to(page.locator(".members").nth(2))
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
    page.wait_for_selector(".gl-container canvas")
    assert "WebGL" not in page.inner_text("#map")
    assert page.evaluate("data.clips.every(clip => clip.media.footage === null)")
    name = groups_in(out)["Group 1"][-1]
    page.get_by_text(name, exact=True).last.click()
    page.select_option("#move", label="Group 2")
    corrections = save(page, out / "corrections.json")

    assert run_map(school, out, *options, "--corrections", corrections) == 0
    assert name in groups_in(out)["Group 2"]
    assert run_place(out, attempt(school)) == 0
    with zipfile.ZipFile(out / "map.sktwmhi") as archive:
        contents = [archive.read(member) for member in archive.namelist()]
    for content in contents + [f.name.encode() + f.read_bytes() for f in out.glob("*.[hj]*")]:
        assert b"pupil" not in content
        assert str(tmp_path).encode() not in content
        assert b'"footage": "' not in content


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
    assert page.locator(".point").count() == 16 + 1 + 2 + 1  # with two rings and a frame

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
    placed, form_map = place(tmp_path, files[0], event=1.4), ClassMap.load(tmp_path).form_map
    (own,) = form_map.place([Clip(files[0], 1.4, before=0.7)])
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


def test_a_second_map_names_lost_corrections_and_pages_with_footage(school, page, tmp_path, capsys):
    for file in sorted((school / "class").iterdir())[:4]:
        shutil.copy(file, tmp_path)
    out = tmp_path / "out"
    assert run_map(school, out, clips=tmp_path) == run_map(school, out, clips=tmp_path) == 0
    page.goto((out / "map.html").as_uri())
    page.locator(".name").nth(0).fill("Pullers")
    assert run_map(school, out, "--corrections", save(page, out / "c.json"), clips=tmp_path) == 0
    assert run_place(out, attempt(school)) == 0
    assert capsys.readouterr().err == ""
    assert run_map(school, out, "--anonymous", clips=tmp_path) == 0
    lost, left = capsys.readouterr().err.splitlines()
    assert "starts afresh" in lost and "attempt-pupil16" in left
