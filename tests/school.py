"""Running `map` and `place` on a class, and working on their pages."""

import re
import shutil
import zipfile

import numpy as np

from sktwmhi.cli import main
from sktwmhi.output.forms.class_map import ClassMap

MARKUP = "<a href='x'>&amp; %{x}"
SCRIPT = "</script><img src=x onerror=oops()>"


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
