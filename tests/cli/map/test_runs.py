"""Running `map`, and running it again with a teacher's corrections."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from clip_folders import moving_square
from playwright.sync_api import expect
from school import (
    MARKUP,
    SCRIPT,
    Teacher,
    attempt,
    found_in,
    groups_in,
    listed,
    points,
    run_map,
    run_place,
    sort_into,
)

from sktwmhi import make_swings, read_clip
from sktwmhi.output.forms.class_map import ClassMap
from sktwmhi.video import write_video


def test_corrections_teach_another_grouping_and_names_and_advice_stay(school, tmp_path):
    first = groups_in(school / "first")
    assert {len({name.split()[-1] for name in names}) for names in first.values()} == {1}
    teacher = Teacher(school / "first")
    for name in [name for name in first["Group 1"] if "warp" in name][:3]:
        teacher.move(name, "Group 2")
    for name in [name for name in first["Group 2"] if "suspension" in name][:3]:
        teacher.move(name, "Group 1")
    teacher.edit(0, name="Pullers", advice="Kick higher", written=True).edit(1, name=MARKUP)
    corrections = teacher.save(tmp_path / "corrections.json")
    content = corrections.read_bytes()

    options = "--corrections", corrections, "--advice", school / "advice.csv"
    assert run_map(school, tmp_path, *options) == 0
    second = groups_in(tmp_path)
    assert {name.split()[1] for name in second["Pullers"]} == {"suspension"}
    assert {name.split()[1] for name in second[MARKUP]} == {"warp"}
    assert [group.advice for group in ClassMap.load(tmp_path).groups] == ["Kick higher", SCRIPT]
    assert corrections.read_bytes() == content

    again = Teacher(tmp_path).save(tmp_path / "again.json")
    assert sum(clip["sure"] for clip in json.loads(again.read_text())["clips"]) == 6
    assert run_map(school, tmp_path / "third", "--corrections", again) == 0
    assert groups_in(tmp_path / "third") == second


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
    corrections = Teacher(out).move(name, "Group 2").save(out / "corrections.json")

    assert run_map(school, out, *options, "--corrections", corrections) == 0
    assert name in groups_in(out)["Group 2"]
    assert run_place(out, attempt(school)) == 0
    assert found_in(out, "pupil", str(tmp_path), '"footage":"', '"footage": "') == []


def test_mistakes_are_explained_and_nothing_is_written(school, tmp_path, capsys):
    foreign = tmp_path / "foreign.json"
    group = {"key": "a", "name": "a", "advice": "", "written": False}
    clip = {"id": "0", "group": "a", "mapped": "a", "sure": True}
    foreign.write_text(
        json.dumps({"format": "sktwmhi-corrections-1", "groups": [group], "clips": [clip]})
    )
    for options, message in [
        (("--corrections", foreign), "a map of other clips"),
        (("--corrections", school / "advice.csv"), "not a map's corrections file"),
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


def test_names_and_advice_are_kept_unless_asked_to_start_afresh(school, page, tmp_path, capsys):
    out = shutil.copytree(school / "first", tmp_path / "out")
    Teacher(out).edit(0, name="Pullers").save(out / "corrections.json")
    assert run_map(school, out) == 0
    named, _ = groups_in(out), capsys.readouterr()
    assert run_place(out, attempt(school)) == 0
    assert all("only pixels were used" in line for line in capsys.readouterr().err.splitlines())
    for written in out.glob("*.html"):  # the map's page, and the attempt's
        page.goto(written.as_uri())
        expect(page.get_by_text("only pixels were used")).to_be_visible()
    page.goto((out / "map.html").as_uri())
    assert run_map(school, out) == 0
    assert "names and advice are kept" in capsys.readouterr().err and groups_in(out) == named
    page.reload()
    assert (page.inner_text(".title-of"), page.inner_text(".advice-of")) == ("Pullers", "Chin in")

    others = tmp_path / "others"
    for number in range(2):
        write_video(others / f"{number}.mp4", read_clip(attempt(school)).frames[number:], 30)
    assert run_map(school, out, clips=others) == run_map(school, out, "--groups", 1) == 1
    assert capsys.readouterr().err.count("--fresh") >= 2 and groups_in(out) == named

    assert run_map(school, out, "--fresh", "--groups", 2, "--anonymous") == 0
    assert "attempt-pupil16" in capsys.readouterr().err
    page.reload()
    assert (page.inner_text(".title-of"), page.inner_text(".advice-of")) == ("Group 1", "")
    assert not (out / "repetitions.csv").exists()  # which named the files


def test_a_table_of_advice_does_not_fix_the_number_of_groups(school, tmp_path):
    out = shutil.copytree(school / "first", tmp_path / "out")
    assert run_map(school, out, "--groups", 1, "--advice", school / "advice.csv") == 0
    assert [group.advice for group in ClassMap.load(out).groups] == ["Chin in"]


def test_corrections_take_no_folder_name_into_an_anonymous_map(school, tmp_path):
    kinds = {"Zelda Quist": "warp success", "Ümit": "suspension success", "Wenzel": "failure"}
    clips, out = sort_into(tmp_path / "clips", school, **kinds), tmp_path / "out"
    assert run_map(school, tmp_path / "named", clips=clips) == 0
    teacher = Teacher(tmp_path / "named").edit(1, name="Pullers", advice="Chin in", written=True)
    teacher.edit(2, removed=True)
    options = "--anonymous", "--corrections", teacher.save(tmp_path / "c.json")
    assert run_map(school, out, *options, clips=clips) == run_place(out, attempt(school)) == 0
    Teacher(out).save(out / "corrections.json")
    assert found_in(out, "Zelda", "Ümit", r"\u00dcmit", "Wenzel", "pupil0", "pupil1") == []
    groups = [(group.name, group.advice) for group in ClassMap.load(out).groups]
    assert groups == [("Group 1", ""), ("Pullers", "Chin in")]

    rows = [f"{file.relative_to(clips)},{file.parent.name}" for file in clips.glob("*/*")]
    (clips / "labels.csv").write_text("\n".join(["file,label", *rows]), "utf-8")
    assert run_map(school, out, "--anonymous", "--fresh", clips=clips) == 0
    assert found_in(out, "Zelda", "Wenzel") == []


@pytest.mark.parametrize("kept", [0, 1])
def test_a_name_stays_with_its_pupils_when_the_other_group_is_removed(school, tmp_path, kept):
    teacher = Teacher(school / "first").edit(kept, name="Kept").edit(1 - kept, name="Removed")
    teacher.edit(1 - kept, removed=True)
    options = "--corrections", teacher.save(tmp_path / "c.json"), "--advice", school / "advice.csv"
    assert run_map(school, tmp_path, "--groups", 2, *options) == 0
    first = list(groups_in(school / "first").values())
    assert groups_in(tmp_path) == {"Kept": first[kept], "Group 3": first[1 - kept]}
    assert ClassMap.load(tmp_path).groups[1].advice == ""


def test_a_new_first_subfolder_of_an_anonymous_map_is_a_new_group(school, tmp_path, capsys):
    clips = sort_into(tmp_path / "clips", school, m="warp success", z="failure")
    out = tmp_path / "out"
    assert run_map(school, out, "--anonymous", clips=clips) == 0
    before = listed(capsys)
    teacher = Teacher(out).edit(1, name="Failing")
    corrections = teacher.save(tmp_path / "c.json")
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
    for folder in (school / "first", out):  # the second round must not take them for members
        teacher = Teacher(folder)
        corrections = teacher.save(tmp_path / "c.json")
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
    teacher = Teacher(out).edit("group 3", style=2).move("stranger.mp4", "Group 3", sure=False)
    assert (
        run_map(school, out, "--corrections", teacher.save(tmp_path / "c.json"), clips=clips) == 0
    )
    assert groups_in(out) == first | {"Group 3": ["stranger.mp4"]}


def test_a_move_outlasts_a_round_without_its_clip(school, tmp_path):
    clips, out = shutil.copytree(school / "class", tmp_path / "clips"), tmp_path / "out"
    name = groups_in(school / "first")["Group 1"][0]
    teacher = Teacher(school / "first").move(name, "Group 2")
    (clips / name).unlink()
    assert (
        run_map(school, out, "--corrections", teacher.save(tmp_path / "1.json"), clips=clips) == 0
    )
    assert run_map(school, out, "--corrections", Teacher(out).save(tmp_path / "2.json")) == 0
    assert name in groups_in(out)["Group 2"]


def test_a_map_and_corrections_of_the_first_release_are_carried_on(school, tmp_path):
    saved = ClassMap.load(Path(__file__).parents[2] / "output/version_1/class.sktwmhi")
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


def test_subfolders_that_were_ignored_stay_so_while_there_is_work(school, tmp_path, capsys):
    clips, out = tmp_path / "class", tmp_path / "out"
    for number, file in enumerate(sorted((school / "class").iterdir())):
        (folder := clips / ("monday", "friday")[number // 8]).mkdir(parents=True, exist_ok=True)
        shutil.copy(file, folder)
    assert run_map(school, out, "--ignore-labels", "--groups", 2, clips=clips) == 0
    teacher = Teacher(out).move(groups_in(out)["Group 1"][0], "Group 2")
    file = teacher.save(tmp_path / "corrections.json")
    assert run_map(school, out, "--corrections", file, clips=clips) == 0
    assert list(taught := groups_in(out)) == ["Group 1", "Group 2"] and all(taught.values())
    assert run_map(school, out, clips=clips) == 0
    assert groups_in(out) == taught and "ignored, as before" in capsys.readouterr().err
    assert run_map(school, out, "--fresh", clips=clips) == 0
    assert set(groups_in(out)) == {"monday", "friday"}
