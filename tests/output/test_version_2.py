"""What commit f53920e stored, from synthetic athletes, opens whole and gives the same answers.

`version_2/write.py` put the same questions to that code, and kept its answers.
"""

import io
import json
import shutil
import threading
from contextlib import closing, contextmanager, redirect_stdout
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest
from mock_athletes import AthleteNetworks, film, stroke, write_lossless
from projects import entry

from sktwmhi import Clip, MotionRegressor, load_clips, load_model, save_model
from sktwmhi.app.server import Server
from sktwmhi.cli import main

VERSION_2 = Path(__file__).parent / "version_2"
MODELS = "pose.sktwmhi", "figures.sktwmhi", "pair.sktwmhi"
FPS, PLAIN = 20, (50, 51)  # a wall of one tone keeps the stored video small
KICKS = 0, 0.2, 0.3, 0.5  # the classes had 0 and 0.5, so the middle ones are in doubt


@pytest.fixture(autouse=True)
def _networks(monkeypatch):
    AthleteNetworks(monkeypatch)


@pytest.fixture(scope="module")
def expected():
    return json.loads((VERSION_2 / "expected.json").read_bytes())


@pytest.fixture
def project(tmp_path):
    return unpack(tmp_path)


def unpack(folder):
    shutil.unpack_archive(VERSION_2 / "project.zip", folder / "project")
    return folder / "project"


def assert_holds(found, stored, slack=0.01, where=""):
    """Assert that all that was stored is there. A later release may add keys."""
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert_holds(found[key], value, slack, f"{where}/{key}")
    elif isinstance(stored, list):
        assert len(found) == len(stored), where
        for index, value in enumerate(stored):
            assert_holds(found[index], value, slack, f"{where}/{index}")
    else:
        assert found == (pytest.approx(stored, abs=slack) if type(stored) is float else stored), (
            where
        )


def run(*arguments):
    with redirect_stdout(io.StringIO()) as printed:
        assert main(list(map(str, arguments))) == 0
    return printed.getvalue()


def attempt(project, seed, kick, **options):
    frames = film(stroke(seed, kick, **options), tones=PLAIN)
    return write_lossless(project.parent / f"later/{seed}.mp4", frames, FPS)


@contextmanager
def app(project):
    """Yield a function that gets a screen of the app, or posts JSON to it as a page does."""
    server = Server(project, port=0, n_jobs=1)
    address, thread = urlsplit(server.address), threading.Thread(target=server.run)

    def ask(path, **body):
        with closing(HTTPConnection(address.netloc, timeout=120)) as connection:
            method, content = ("POST", json.dumps(body)) if body else ("GET", None)
            connection.request(method, address.path + path, content)
            response = connection.getresponse()
            assert response.status == 200
            return json.load(response) if body else response.read().decode()

    thread.start()
    try:
        yield ask
    finally:
        server.stop()
        thread.join()


def groups_in(ask, project):
    lineage = load_model(project / "map/map.sktwmhi").notes_["lineage"]
    return ask("sync", scope=f"map-{lineage}")["records"]


def answer_of(model):
    if isinstance(model, MotionRegressor):  # of two athletes, filmed by hand
        people = [(stroke(n, x=45), stroke(n + 9, k, x=115)) for n, k in enumerate(KICKS, 50)]
        return model.predict([Clip(film(*pair, pan=3), fps=FPS) for pair in people]).tolist()
    clips = [Clip(film(stroke(n, kick)), fps=FPS) for n, kick in enumerate(KICKS, 50)]
    return model.predict_proba(clips).tolist()


def predictions(project):
    """Label new clips with the report's model, of pixels, joints and flicks."""
    videos = [attempt(project, seed, kick) for seed, kick in enumerate(KICKS, 50)]
    videos.append(attempt(project, 60, 0, reach=0.5, bow=1.2))  # another action
    by_hand = film(stroke(61, 0.25), pan=3)  # only the body counts
    videos.append(write_lossless(project.parent / "later/61.mp4", by_hand, FPS))
    rows = json.loads(run("predict", project / "results", *videos, "--event=1", "--format=json"))
    return [{key: row[key] for key in ("label", "probabilities", "unlike")} for row in rows]


def placements(project):
    """Read the map's groups, and place new clips on it."""
    form_map = load_model(project / "map/map.sktwmhi")
    clips = [Clip(attempt(project, 50 + n, k), event=1) for n, k in enumerate((0, 0.5, 0.8))]
    return {
        "labels": form_map.labels_.tolist(),
        "embedding": form_map.embedding_.round(4).tolist(),
        "placed": [
            {
                "group": placed.group and str(placed.group),
                "position": placed.position.tolist(),
                "nearest": int(placed.neighbors[0]),
                "part": placed.difference.body_part,
                "time": placed.difference.time,
                "size": placed.difference.size,
            }
            for placed in form_map.place(clips)
        ],
    }


def rows(project):
    """Read the table as the commands do."""
    data = load_clips(project / "repetitions.csv")
    return [
        [clip.path.name, clip.event, clip.before, clip.mirror, str(label), str(athlete)]
        for clip, label, athlete in zip(data.clips, data.target, data.groups, strict=True)
    ]


def records(project):
    """Open the project in the app, and return all that its pages edit."""
    with app(project) as ask:
        found = ask("sync", scope="clips")["records"] | groups_in(ask, project)
    # These say only whether a file or a search is still the same.
    passing = "stamp", "searched"
    return {name: {k: v for k, v in one.items() if k not in passing} for name, one in found.items()}


def remaining(project):
    """Return the share of the report's tell that is left when the kick is half as high."""
    labels = ["cross", "line"] * 4
    videos = [attempt(project, n, 0.25 * (text == "line")) for n, text in enumerate(labels, 70)]
    table, out = project.parent / "later/labels.csv", project.parent / "again"
    pd.DataFrame({"file": videos, "label": labels, "event_seconds": 1}).to_csv(table, index=False)
    run("analyze", table, "--since", project / "results", "--out", out, "--permutations=99")
    return json.loads((out / "results.json").read_bytes())["since"]["remaining"]


def remaining_by_the_filter(project):
    """Return the same for a tell that had no size on the body, which the model's scan measures."""
    results = json.loads((file := project / "results/results.json").read_bytes())
    results["cue"] |= dict.fromkeys(("size", "error", "interval"))
    file.write_text(json.dumps(results))
    return remaining(project)


QUESTIONS = predictions, placements, rows, records, remaining, remaining_by_the_filter


@pytest.mark.parametrize("name", MODELS)
def test_models_predict_as_they_did_also_when_saved_again(name, expected, tmp_path):
    save_model(load_model(VERSION_2 / name), tmp_path / name)
    for folder in (VERSION_2, tmp_path):
        np.testing.assert_allclose(answer_of(load_model(folder / name)), expected[name], atol=0.01)


@pytest.mark.parametrize("question", QUESTIONS)
def test_the_project_answers_as_it_did(question, project, expected):
    assert_holds(question(project), expected[question.__name__])


@pytest.mark.parametrize(
    ("question", "file"), [(predictions, "results/model.sktwmhi"), (placements, "map/map.sktwmhi")]
)
def test_its_model_and_map_have_a_body_and_can_be_saved_again(question, file, project, expected):
    model = load_model(project / file)
    assert model.body_ and model.window_.before == pytest.approx(0.9)
    save_model(model, project / file)
    assert_holds(question(project), expected[question.__name__])


def test_place_gives_the_teachers_name_and_advice(project):
    printed = run("place", project / "map", attempt(project, 51, 0.5), "--event=1")
    assert "Élan" in printed and "Keep the foot down." in printed


def test_the_app_shows_each_screen_and_an_edit_changes_nothing_else(project, expected):
    stored, table = expected["records"], project / "repetitions.csv"
    before = pd.read_csv(table)
    edit = entry({f"event:{before.row_id[0]}": {"label": "lob"}}, token="1")
    with app(project) as ask:
        assert all(before.row_id[0] in ask(name) for name in ("videos", "review"))
        assert "files/results/report.html" in ask("report") and "Reach higher." in ask("groups")
        assert not any("changed since" in ask(name) for name in ("report", "groups"))
        assert ask("sync", scope="clips", entries=[edit])["done"] == ["1"]
        assert "changed since" in ask("report")
    before.loc[0, "label"] = "lob"
    pd.testing.assert_frame_equal(pd.read_csv(table)[before.columns], before)
    name = f"event:{before.row_id[0]}"
    settings = stored["settings"] | {"labels": ["line", "cross", "lob"]}  # it gets the next key
    edited = {name: stored[name] | {"label": "lob"}, "settings": settings}
    assert_holds(records(project), stored | edited)


def test_the_report_and_the_map_are_made_again_in_place_with_the_teachers_work(project, expected):
    table = project / "repetitions.csv"
    run("analyze", table, "--out", project / "results", "--permutations=99")
    assert json.loads((project / "results/results.json").read_bytes())["n_clips"] == 12
    run("map", table, "--out", project / "map")
    with app(project) as ask:
        found = groups_in(ask, project)
    work = {
        name: {key: one[key] for key in ("name", "advice", "group", "sure") if key in one}
        for name, one in expected["records"].items()
        if name.startswith("group:") or one.get("sure")
    }
    assert len(work) == 3 and found.keys() <= expected["records"].keys()
    assert_holds(found, work)
