"""A project's model and map, as settings change and as commands run beside the app."""

import shutil

import pytest
from clip_folders import put_videos
from films import arm, encode, strokes
from projects import edit_map, entry

from sktwmhi import ClipError, load_clips
from sktwmhi.app.session import Session
from sktwmhi.cli import main
from sktwmhi.output.edits import EditError
from sktwmhi.output.forms.class_map import ClassMap
from sktwmhi.workflows import map as mapping
from sktwmhi.workflows import place, predict
from sktwmhi.workflows.project.finding import find
from sktwmhi.workflows.project.folder import Project
from sktwmhi.workflows.results import trying
from sktwmhi.workflows.results.groups import ProjectMap, make_map
from sktwmhi.workflows.results.report import make_report


def stroke(path, size):
    """Film one stroke, at 1.2 s, and a long rest that says nothing of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return encode(path, arm(0.5 + size * (strokes([1.2], 3) - 0.5)))


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A project with a folder for each class, and a report and a map of the lead-up."""
    project = Project(tmp_path_factory.mktemp("made"))
    for number in range(12):
        kind, size = [("long", 1), ("short", 0.6)][number % 2]
        stroke(project.folder / f"videos/{kind}/take {number}.mp4", size + number / 100)
    find(project)
    project.edit({"settings": {"before": 0.5}})
    make_report(project)
    make_map(project, 2)
    return project.folder


@pytest.fixture
def project(made, tmp_path):
    return Project(shutil.copytree(made, tmp_path / "project"))


@pytest.fixture
def judged(monkeypatch):
    """Note the clip that the model and the map were each last given."""
    clips = {}

    def noting(kind, ask, one):
        def noted(model, given, *more, **options):
            clips[kind] = one(given)
            return ask(model, given, *more, **options)

        return noted

    asked = noting("label", predict.answers_for, lambda c: c[0])
    monkeypatch.setattr(predict, "answers_for", asked)
    monkeypatch.setattr(place, "place_page", noting("group", place.place_page, lambda c: c))
    return clips


def answer(project):
    trying.try_new_clips(project)
    (one,) = trying.answers_of(project, project.new.read()).values()
    return one


def advise(project, text):
    saved = ProjectMap.of(project).saved
    edits = {f"group:{key}": {"advice": text, "written": True} for key in saved.keys}
    edit_map(project, saved.lineage, edits)


def advice_of(project):
    return {one["advice"] for one in ProjectMap.of(project).records().values() if "advice" in one}


@pytest.mark.parametrize("setting", [{"whole": True}, {"before": 1.0}])
def test_a_model_and_a_map_keep_their_window_when_the_projects_changes(project, judged, setting):
    advise(project, "Reach.")
    project.edit({"settings": setting})
    stroke(project.folder / "new-clips/new.mp4", 0.66)
    found = answer(project)
    assert (found["label"]["text"], found["group"]["advice"]) == ("short", "Reach.")
    for kind in ("label", "group"):
        assert (judged[kind].event, judged[kind].before) == pytest.approx((1.2, 0.5), abs=0.05)


def test_a_map_of_whole_clips_and_a_model_of_the_lead_up_each_get_their_own(project, judged):
    project.edit({"settings": {"whole": True}})
    find(project)
    make_map(project, 2)
    stroke(project.folder / "new-clips/new.mp4", 1.05)
    assert answer(project)["label"]["text"] == "long"
    assert (judged["label"].event, judged["label"].before) == pytest.approx((1.2, 0.5), abs=0.05)
    assert (judged["group"].event, judged["group"].before) == (None, None)


def test_the_end_of_a_trimmed_clip_is_not_taken_for_its_event(project, judged):
    project.edit({"settings": {"whole": True}})
    stroke(project.folder / "new-clips/new.mp4", 1.05)
    (new := project.new).edit({"settings": {"whole": True}})
    find(new)
    new.edit({f"event:{id_}": {"start": 0.2} for id_ in new.read().rows})
    with pytest.raises(ClipError, match="is a whole motion"):
        predict.predict(project.folder / "results", [new.table])
    assert answer(project)["label"]["text"] == "long"
    assert judged["label"].event == pytest.approx(1.2, abs=0.05)


def test_an_attempt_that_cannot_be_judged_gets_its_fault_and_no_notes(project, capsys):
    stroke(project.folder / "new-clips/new.mp4", 0.66)
    assert answer(project)["label"]["text"] == "short"
    assert "as the file" not in capsys.readouterr().err
    project.new.edit({f"event:{id_}": {"crop": "0,0,900,900"} for id_ in project.new.read().rows})
    found = answer(project)
    for kind in ("label", "group"):
        assert found[kind]["fault"].startswith(str(project.folder / "new-clips/new.mp4"))


def test_a_corrected_label_is_no_evidence_of_the_order_of_filming(project):
    id_ = list(project.read().rows)[2]
    project.edit({f"event:{id_}": {"label": "short"}})
    make_report(project)
    assert load_clips(project.table).order is None
    assert "confounded by the order" not in (project.folder / "results/report.html").read_text()


def test_uploads_get_no_order_of_filming_from_their_names_or_their_arrival(tmp_path):
    project, content = Project(tmp_path), put_videos(tmp_path / ".camera", "a.mp4")[0].read_bytes()
    for number, name in enumerate(["x/1.mp4", "x/1.mp4", "x/2.mp4", "y/3.mp4", "y/4.mp4"]):
        project.receive(name, [content + bytes(number)])
    project.edit({"settings": {"whole": True}})
    find(project)
    assert len((data := load_clips(project.table)).clips) == 5 and data.order is None


def run_map(project, *options):
    return main(["map", str(project.table), "--out", str(project.folder / "map"), *options])


def during(monkeypatch, name, *actions):
    """Do an action at each of the map's first calls of a function."""
    waiting, function = list(actions), getattr(mapping, name)

    def call(*arguments, **options):
        if waiting:
            waiting.pop(0)()
        return function(*arguments, **options)

    monkeypatch.setattr(mapping, name, call)


@pytest.mark.parametrize("step", ["load_usable_clips", "previews_of"])
def test_work_that_is_saved_while_the_command_runs_is_kept(project, monkeypatch, step):
    saved, id_ = ProjectMap.of(project).saved, next(iter(project.read().rows))
    clip = saved.ids[0]
    (other,) = set(saved.keys) - {saved.work.clips[clip].group}

    def work():
        advise(project, "Reach.")
        edit_map(project, saved.lineage, {f"clip:{clip}": {"group": other, "sure": True}})
        project.edit({f"event:{id_}": {"label": "lob"}})

    during(monkeypatch, step, work)
    (project.folder / "videos/long/take 10.mp4").unlink()
    assert run_map(project, "--ignore-labels", "--skip-bad") == 0
    after = ClassMap.load(project.folder / "map")
    assert len(after.ids) == 11 and {group.advice for group in after.groups} == {"Reach."}
    assert advice_of(project) == {"Reach."} and after.work.clips[clip].group == other
    assert project.read().rows[id_].label == "lob"


def test_an_edit_that_has_to_wait_for_the_command_is_not_called_saved(project, monkeypatch):
    session, saved, done = Session(project.folder, 1), ProjectMap.of(project).saved, []
    key = f"group:{saved.keys[0]}"

    def send():
        done.append(
            session.save([entry({key: {"name": "Late"}}, f"map-{saved.lineage}", "1")])["done"]
        )

    during(monkeypatch, "previews_of", lambda: advise(project, "Reach."), send)
    assert run_map(project, "--ignore-labels") == 0
    send()
    assert done == [[], ["1"]] and advice_of(project) == {"Reach."}
    assert ProjectMap.of(project).records()[key]["name"] == "Late"


def test_starting_afresh_drops_no_work_that_came_after_it_began(project, monkeypatch, capsys):
    during(monkeypatch, "previews_of", lambda: advise(project, "Reach."))
    assert run_map(project, "--fresh") == 1
    assert "edited meanwhile" in capsys.readouterr().err and advice_of(project) == {"Reach."}


def test_an_edit_to_what_a_command_has_replaced_is_refused_and_not_ignored(project):
    lineage = ProjectMap.of(project).saved.lineage
    for record in ("event:gone", "video:gone.mp4"):
        with pytest.raises(EditError, match="no longer"):
            project.edit({record: {"label": "lob"}})
    with pytest.raises(EditError, match="no longer"):
        edit_map(project, lineage, {"group:gone": {"advice": "Reach."}})


def test_a_map_stays_anonymous_until_someone_says_otherwise(project, capsys):
    out = project.folder / "map"

    def is_named():
        return "take 3" in (out / "map.html").read_text()

    assert is_named() and run_map(project, "--anonymous") == 0
    for again in (
        lambda: run_map(project),
        lambda: run_map(project, "--fresh"),
        lambda: make_map(project),
        lambda: mapping.map(project.table, out),
        lambda: (out / "map.sktwmhi").unlink() or run_map(project),
    ):
        again()
        assert ClassMap.load(out).anonymous and not is_named()
    assert "stays anonymous. --no-anonymous" in capsys.readouterr().err
    assert run_map(project, "--no-anonymous") == 0 and is_named()
    assert run_map(project) == 0 and is_named()


def test_a_map_that_becomes_anonymous_while_another_run_is_at_work_stays_so(project, monkeypatch):
    during(monkeypatch, "previews_of", lambda: make_map(project, anonymous=True))
    assert run_map(project) == 0
    assert ClassMap.load(project.folder / "map").anonymous
