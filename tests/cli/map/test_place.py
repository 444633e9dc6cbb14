"""Placing a new attempt on a map."""

import shutil

from school import SCRIPT, attempt, groups_in, run_map, run_place

from sktwmhi import Clip, FormMap, save_model
from sktwmhi.output.forms.class_map import ClassMap
from sktwmhi.workflows.place import place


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
    own = Clip(attempt(school), 1.4, before=0.7)
    assert (
        str(form_map.difference(own, form_map.predict([own])[0], typical=True))
        in placed.attempt.difference["text"]
    )


def test_place_replaces_its_own_page_and_no_other(school, tmp_path, capsys):
    (tmp_path / "notes.html").write_text("mine")
    for name, status in (("a.html", 0), ("b.html", 0), ("a.html", 0), ("notes.html", 1)):
        assert run_place(school / "first", attempt(school), "--out", tmp_path / name) == status
    assert "notes.html would be replaced" in capsys.readouterr().err
    assert (tmp_path / "notes.html").read_text() == "mine" and (tmp_path / "b.html").exists()


def test_place_says_what_is_in_the_wrong_place(school, capsys):
    for words, message in [
        ((attempt(school), school / "first"), "The map comes first"),
        ((school / "class", attempt(school)), "holds no map.sktwmhi"),
        ((school / "first", school / "class"), "holds 16 clips. Give one video"),
    ]:
        assert run_place(*words) == 1
        assert message in capsys.readouterr().err


def test_a_typical_clip_does_not_differ_from_itself(school, page, tmp_path, capsys):
    page.goto((school / "first/map.html").as_uri())
    page.locator(".member", has_text="typical").first.click()
    name = page.inner_text("#chosen")
    assert page.inner_text("#difference") == "This is the group's most typical clip."
    assert name not in page.inner_text("#typical-caption") and page.is_hidden("#show-difference")
    assert run_place(school / "first", school / "class" / name, "--out", tmp_path / "a.html") == 0
    assert "difference" not in capsys.readouterr().out
