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


class Teacher:
    """Corrects the map in a folder, with the edits that the app sends."""

    def __init__(self, folder):
        self.saved = ClassMap.load(folder)
        self.work = self.saved.latest_work(folder)

    def edit(self, group, **fields):
        key = self.work.groups[group].key if isinstance(group, int) else group
        members = [id_ for id_, clip in self.work.clips.items() if clip.group == key]
        loose = {f"clip:{id_}": {"group": None} for id_ in members if fields.get("removed")}
        self.work = self.work.edited({f"group:{key}": fields} | loose)
        return self

    def move(self, name, group, sure=True):
        id_ = self.saved.ids[self.saved.names.index(name)]
        key = next(one.key for one in self.work.groups if one.name == group)
        self.work = self.work.edited({f"clip:{id_}": {"group": key, "sure": sure, "unlike": False}})
        return self

    def save(self, path):
        path.write_text(self.work.to_json())
        return path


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
