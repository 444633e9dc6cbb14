"""Write the synthetic files of this folder. It needs the code of commit f53920e, and `tests`."""

import json
import re
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest
from mock_athletes import AthleteNetworks, film, stroke, write_lossless
from output.test_version_2 import FPS, MODELS, PLAIN, QUESTIONS, answer_of, unpack
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sktwmhi.workflows.project.results import ProjectMap, make_map, make_report

import sktwmhi
from sktwmhi._base.files import OutputFolder
from sktwmhi.workflows.project.finding import find
from sktwmhi.workflows.project.folder import Project

HERE = Path(__file__).parent.resolve()
LABELS = ["cross", "line", "line", "cross"] * 3 + ["line", "line"]
PRACTICE, SPARE = "videos/practice.mp4", "videos/spare.mp4"


def write_models():
    kicks = np.tile([0, 0.5], 4)
    alone = [sktwmhi.Clip(film(stroke(n, kick)), fps=FPS) for n, kick in enumerate(kicks)]
    templates = sktwmhi.TemplateBank(2, mask=sktwmhi.BodyMask("front"))
    for name, steps in {
        "pose.sktwmhi": [sktwmhi.PoseFeatures()],
        "figures.sktwmhi": [templates, sktwmhi.TemplateFeatures()],
    }.items():
        model = make_pipeline(*steps, LogisticRegression()).fit(alone, kicks > 0)
        sktwmhi.save_model(model, HERE / name)

    pairs = [
        sktwmhi.Clip(film(stroke(n, x=45), stroke(n + 10, kick, x=115), pan=3), fps=FPS)
        for n, kick in enumerate(kicks)
    ]
    model = sktwmhi.MotionRegressor().fit(pairs, 60 + 40 * kicks + np.arange(8) / 2)
    assert model.body_.roles == ("left", "right") and model.ensemble_.pixels is None
    sktwmhi.save_model(model, HERE / "pair.sktwmhi")


def write_project(folder):
    """Do what a coach, and then a teacher, does in the app."""
    strokes = [stroke(n, 0.5 * (label == "line")) for n, label in enumerate(LABELS)]
    stances = []
    for one, following in zip(strokes, strokes[1:] + strokes[:1], strict=True):
        stances += [*one, *np.linspace(one[-1], following[0], 7)[1:-1]]
    write_lossless(folder / PRACTICE, film(stances, tones=PLAIN), FPS)
    write_lossless(folder / SPARE, film(stroke(30), tones=PLAIN), FPS)
    project = Project(folder)
    project.edit(
        {
            "settings": {"before": 0.9, "labels": ["line", "cross"], "suggest": False},
            f"video:{PRACTICE}": {"athlete": "Synthetic", "many": True},
            f"video:{SPARE}": {"athlete": "Synthetic", "mirror": True, "fps": 40},
        }
    )
    find(project)
    rows = project.read().rows_of(PRACTICE)
    ids = list(rows)
    project.edit({f"event:{k}": {"label": text} for k, text in zip(ids, LABELS, strict=True)})
    project.edit(
        {
            f"event:{ids[2]}": {"event": rows[ids[2]].event - 1 / FPS, "confidence": None},
            f"event:{ids[-2]}": {"dropped": True},
            f"event:{ids[-1]}": {"label": ""},
            f"video:{SPARE}": {"left_out": True},
        }
    )
    make_report(project)

    make_map(project, 2)
    first = ProjectMap.of(project)
    (one, other), clips = first.saved.keys, first.saved.work.clips
    moved = next(id_ for id_, clip in clips.items() if clip.group == one)
    edits = {
        f"group:{one}": {"name": "Élan", "advice": "Keep the foot down.", "written": True},
        f"clip:{moved}": {"group": other, "sure": True},
    }
    first.edit(first.saved.lineage, edits)
    make_map(project)
    # This work is only in corrections.json, since the map is not made again.
    second = ProjectMap.of(project)
    edits = {f"group:{other}": {"name": "Steady", "advice": "Reach higher.", "written": True}}
    second.edit(second.saved.lineage, edits)


def drop_pictures(folder, kind):
    """Empty a page's pictures, which take megabytes, and have the folder note its new digest."""
    output = OutputFolder(folder, kind)
    with output.writing() as stage:
        for name, _ in json.loads(output.record.read_bytes()):
            content = (folder / name).read_bytes()
            if name.endswith(".html"):
                content = re.sub(rb"(;base64,)[A-Za-z0-9+/=]+", rb"\1", content)
            (stage / name).parent.mkdir(exist_ok=True)
            (stage / name).write_bytes(content)


patches = pytest.MonkeyPatch()
AthleteNetworks(patches)
with patches.context() as writing, tempfile.TemporaryDirectory() as scratch, chdir(scratch):
    writing.setattr("sktwmhi.body.use.shows_person", lambda clips: True)  # or they are drawings
    write_models()
    write_project(Path("project"))
    drop_pictures(Path("project/results"), "report")
    drop_pictures(Path("project/map"), "map")
    shutil.make_archive(HERE / "project", "zip", "project")

expected = {name: answer_of(sktwmhi.load_model(HERE / name)) for name in MODELS}
for question in QUESTIONS:
    with tempfile.TemporaryDirectory() as scratch:
        expected[question.__name__] = question(unpack(Path(scratch)))
(HERE / "expected.json").write_text(json.dumps(expected, indent=1, ensure_ascii=False) + "\n")
