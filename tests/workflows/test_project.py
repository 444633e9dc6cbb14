"""A project's files, as the commands, a spreadsheet and a second search leave them."""

import json
import shutil

import numpy as np
import pytest
from clip_folders import put
from films import arm, encode, strokes
from joint_files import write_classes
from projects import Finder, edit_map, put_rally, put_videos

from sktwmhi import InputError, load_clips
from sktwmhi.cli import main
from sktwmhi.datasets.tables import read_table, write_table
from sktwmhi.output.edits import EditError, digest
from sktwmhi.workflows.project.finding import find
from sktwmhi.workflows.project.folder import FORMAT, Project
from sktwmhi.workflows.results.groups import ProjectMap, make_map

LEFT, RIGHT = "0,0,120,90", "120,0,120,90"


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    """Two athletes side by side, who strike at the same times."""
    frames = np.concatenate([arm(strokes([1.2, 3.4], 5), seed) for seed in (0, 1)], axis=2)
    return encode(tmp_path_factory.mktemp("camera") / "pair.mp4", frames)


def search(project, name, **choices):
    project.edit({f"video:{name}": choices})
    find(project)
    assert project.read().pending() == []


def label(project, *labels):
    ids = sorted(kept := project.read().kept, key=lambda k: (kept[k].video, kept[k].event))
    project.edit({f"event:{k}": {"label": text} for k, text in zip(ids, labels, strict=True)})


def labelled(project):
    data = load_clips(project.table)
    return [
        (text, clip.roi and clip.roi[0]) for text, clip in zip(data.target, data.clips, strict=True)
    ]


def test_labels_stay_with_their_repetition_and_athlete_through_new_searches(pair, tmp_path):
    project = Project(tmp_path)
    shutil.copy(pair, tmp_path)
    search(project, "pair.mp4", many=True, crop=LEFT)
    label(project, "a", "b")
    search(project, "pair.mp4", crop="6,0,110,88", fps=24)
    assert labelled(project) == [("a", 6), ("b", 6)]
    search(project, "pair.mp4", crop=RIGHT, fps=None)
    label(project, "c", "")
    assert labelled(project) == [("c", 120)]
    search(project, "pair.mp4", crop=LEFT)
    assert labelled(project) == [("a", 0), ("b", 0)]

    events = [clip.event for clip in load_clips(project.table).clips]
    project.edit({"settings": {"whole": True}})
    assert load_clips(project.table).whole and labelled(project) == [("a", 0), ("b", 0)]
    project.edit({"settings": {"whole": False}})
    assert [clip.event for clip in load_clips(project.table).clips] == events


def test_a_folder_from_split_opens_and_a_spreadsheets_edits_are_kept(pair, tmp_path):
    project, video = Project(tmp_path), shutil.copy(pair, tmp_path)
    assert main(["split", video, "--out", str(tmp_path), "--roi", LEFT, "--before", "0.5"]) == 0
    table = read_table(project.table).assign(label=["a", ""], wind=["calm", "=gusts"])
    table.loc[3, "event_seconds"] = "0:03.5"
    table.loc[4] = table.loc[2].replace({"pair.mp4": "gone.mp4"})
    write_table(table, project.table)
    state = project.read()
    assert (state.pending(), state.before, list(state.problems)) == ([], 0.5, ["gone.mp4"])
    label(project, "a", "b")
    kept = read_table(project.table)
    assert kept.wind.tolist() == ["calm", "=gusts", "calm"] and kept.file[4] == "gone.mp4"
    clip = load_clips(project.table, skip_bad=True).clips[1]
    assert (clip.event, clip.before, clip.confidence) == (3.5, 0.5, None)


def test_a_table_of_the_first_release_keeps_its_events(pair, tmp_path):
    project, video = Project(tmp_path), shutil.copy(pair, tmp_path)
    header = "file,event_seconds,label,before_seconds,found_by,dropped,full_path"
    rows = [f"pair.mp4,{time},,1.1,end of motion,,{video}" for time in (2.2, 4.4)]
    put(tmp_path, "repetitions.csv", "\n".join([header, *rows]))
    label(project, "a", "b")
    assert [(c.event, c.before) for c in load_clips(project.table).clips] == [
        (2.2, 1.1),
        (4.4, 1.1),
    ]


@pytest.mark.parametrize("left_out", [False, True])
def test_a_project_without_track_ids_keeps_its_two_athletes_apart(tmp_path, monkeypatch, left_out):
    """The files are as 0.2.0 left them after a click on the left player, and then on "right"."""
    Finder(monkeypatch)
    put_rally(tmp_path, "a.mp4")
    aside, shown = "set aside,yes", "set aside,yes" if left_out else ","
    rows = [(1.2, "x", '"13,30"', aside), (3.4, "y", '"12,31"', aside), (4.5, "z", "right", shown)]
    lines = [
        f"a.mp4,{t},{text},{who},limbs,0.9,{state},{t - 0.5:.1f} {t} {t + 0.5:.1f},player,r{text}"
        for t, text, who, state in rows
    ]
    header = "file,event_seconds,label,follow,found_by,confidence,review,dropped,phases,timed_by"
    put(tmp_path, "repetitions.csv", "\n".join([f"{header},row_id", *lines]))
    videos = {"a.mp4": {"follow": "right", "left_out": left_out, "searched": "earlier"}}
    put(tmp_path, "project.json", json.dumps({"format": FORMAT, "made": {}, "videos": videos}))
    paths = {"12,30": [[0, 12, 30]], "right": [[0, 52, 30]]}
    marks = [{"follow": who, "crop": "", "points": points} for who, points in paths.items()]
    put(tmp_path, f".sktwmhi-marks/{digest('a.mp4')}.json", json.dumps(marks))

    Project(tmp_path).edit({"video:a.mp4": {"left_out": False}})
    project = Project(tmp_path)
    assert list(project.read().kept) == ["rz"]
    for who, labels in (("near", ["x", "y"]), ("far", ["z"])):
        search(project, "a.mp4", follow=who)
        assert load_clips(project.table).target.tolist() == labels


def test_a_clip_moved_to_another_folder_takes_its_label_unless_one_was_typed(tmp_path):
    paths = put_videos(tmp_path, "x/1.mp4", "x/2.mp4", "x/3.mp4", "y/4.mp4")
    (project := Project(tmp_path)).edit({"settings": {"whole": True}})
    find(project)
    label(project, "x", "typed", "x", "y")
    for path in paths[:2]:
        path.rename(tmp_path / "y" / path.name)
    find(project)
    assert load_clips(project.table).target.tolist() == ["x", "y", "typed", "y"]


def test_folders_give_labels_and_athletes_and_a_video_can_be_left_out(tmp_path):
    names = [f"{who}/{kind}/{n}.mp4" for who in ("ana", "ben") for kind in "xy" for n in (1, 2)]
    put_videos(tmp_path, *names)
    project = Project(tmp_path)
    project.edit({"settings": {"whole": True}})
    find(project)
    project.edit({"video:ana/x/1.mp4": {"left_out": True}, "video:ana/x/2.mp4": {"athlete": ""}})
    data = load_clips(project.table)
    assert "".join(data.target) == "xyyxxyy" and data.groups.tolist()[:2] == ["Unnamed", "ana"]
    project.edit({"video:ana/x/1.mp4": {"left_out": False, "mirror": True}})
    first = load_clips(tmp_path).clips[0]
    assert (first.path.name, first.event, first.mirror) == ("1.mp4", None, True)

    id_, row = next(iter(project.read().rows.items()))
    project.edit({f"event:{id_}": {"start": 0.5}})  # one trimmed clip gives all their times
    lengths = [clip.before for clip in load_clips(project.table).clips]
    assert lengths == pytest.approx([row.end - 0.5] + [row.end] * 7, abs=1e-3)


def test_a_table_that_lay_in_the_folder_is_taken_in_and_left_alone(tmp_path):
    put_videos(tmp_path, "a.mp4", "b.mp4")
    table = put(tmp_path, "labels.csv", text := "Video;Class;Impact frame\na;x;30\nb;y;45\n")
    find(project := Project(tmp_path))
    data = load_clips(project.table)
    assert (data.target.tolist(), [clip.event for clip in data.clips]) == (["x", "y"], [1, 1.5])
    assert table.read_text() == text and project.read().pending() == []


def test_such_a_table_gives_the_rate_of_joint_files_that_have_no_times(tmp_path):
    write_classes(tmp_path, 2, timed=False)
    names = [path.relative_to(tmp_path).as_posix() for path in sorted(tmp_path.glob("*/*.csv"))]
    put(tmp_path, "labels.csv", "file,label,fps,event_frame\n{},x,25,20\n{},y,50,20".format(*names))
    project = Project(tmp_path)
    assert list(project.read().footage) == names
    find(project)
    data = load_clips(project.table)
    assert (data.target.tolist(), [clip.event for clip in data.clips]) == (["x", "y"], [0.8, 0.4])
    assert not Project(tmp_path).read().problems


def test_cut_clips_get_an_event_and_one_without_motion_is_doubtful(tmp_path):
    encode(tmp_path / "a.mp4", arm(strokes([1.2], 3)))
    encode(tmp_path / "still.mp4", arm(np.zeros(40)))
    find(project := Project(tmp_path))
    table = read_table(project.table)
    assert float(table.event_seconds[2]) == pytest.approx(1.2, abs=0.03)
    assert table.review.tolist() == ["", "doubtful"]


def test_a_column_of_ones_own_outlasts_a_new_search(pair, tmp_path):
    project = Project(tmp_path)
    shutil.copy(pair, tmp_path)
    search(project, "pair.mp4", many=True, crop=LEFT)
    write_table(read_table(project.table).assign(speed=["91", "87"]), project.table)
    search(project, "pair.mp4", fps=24)
    assert read_table(project.table).speed.tolist() == ["91", "87"]


def test_the_work_on_the_groups_outlasts_moving_every_event(tmp_path):
    project = Project(tmp_path)
    encode(tmp_path / "many.mp4", arm(strokes([1.2, 3.4, 5.6, 7.8], 9.5)))
    search(project, "many.mp4", many=True)
    make_map(project, 2)
    before = ProjectMap.of(project)
    moved, (key, _) = before.saved.ids[0], before.saved.keys
    edits = {f"group:{key}": {"name": "Good"}, f"clip:{moved}": {"group": key, "sure": True}}
    edit_map(project, before.saved.lineage, edits)
    rows = project.read().rows
    project.edit({f"event:{id_}": {"event": row.event - 1 / 30} for id_, row in rows.items()})
    make_map(project, anonymous=True)
    after = ProjectMap.of(project).saved
    assert after.ids == before.saved.ids and after.work.groups[0].name == "Good"
    assert (after.work.clips[moved].group, after.work.clips[moved].sure) == (key, True)


@pytest.fixture
def timed(tmp_path):
    """A project of three clips, with events at 0.5, 1 and 1.5 s."""
    put_videos(tmp_path, "a.mp4", "b.mp4", "c.mp4")
    put(tmp_path, "mine.csv", "file,label,event_seconds\na,x,0.5\nb,y,1\nc,x,1.5\n")
    find(project := Project(tmp_path))
    project.edit({"settings": {"before": 0.4}})
    return project


def resave(project, change):
    project.table.write_text(change(project.table.read_text()))


def as_read(project, **options):
    data = load_clips(project.table, **options)
    return [(c.path.name, c.event, c.before) for c in data.clips], data.target.tolist()


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("event_seconds", "Event seconds"),
        lambda text: text.replace("file,", "Video,").replace("label", "Label"),
        lambda text: text.replace("\n", ",,,\n"),
        lambda text: text.upper().replace("MP4", "mp4").replace("X", "x").replace(",Y,", ",y,"),
        lambda text: "Spring term\n\n" + text.replace(",", ";").replace("0.5000", "0,5"),
        lambda text: "file,Class,Impact frame,Before\na,x,15,.4\nb,y,30,.4\nc,x,45,.4\n",
        lambda text: "file,label,start,end\na,x,0.2,0.5\nb,y,0.5,1.0\nc,x,1.1,1.5\n",
    ],
)
def test_a_table_as_people_save_it_means_to_the_app_what_it_does_to_the_commands(timed, change):
    resave(timed, change)
    clips, _ = as_read(timed)
    state = timed.read()
    assert [row.event for row in state.rows.values()] == pytest.approx([0.5, 1, 1.5])
    assert [row.label for row in state.rows.values()] == ["x", "y", "x"] and not state.problems
    label(timed, "x", "y", "y")
    assert as_read(timed) == (clips, ["x", "y", "y"])
    assert sum(header.lower() in ("label", "class") for header in read_table(timed.table)) == 1


def test_a_row_without_its_event_is_named_and_kept_as_it_is(timed):
    resave(timed, lambda text: text.replace("b.mp4,1.0000", "b.mp4,"))
    assert "row 3" in (problem := timed.read().problems["b.mp4"]) and "cell is empty" in problem
    label(timed, "y", "x")
    table = read_table(timed.table).set_index("file")
    assert table.loc["b.mp4", ["event_seconds", "label"]].tolist() == ["", "y"]


def test_events_under_an_unknown_header_are_not_taken_for_whole_clips(pair, tmp_path):
    shutil.copy(pair, tmp_path)
    search(project := Project(tmp_path), "pair.mp4", many=True, crop=LEFT)
    resave(project, lambda text: text.replace("event_seconds", "Zeit"))
    with pytest.raises(InputError, match="'Zeit' would not be read"):
        project.edit({"settings": {"before": 0.5}})


def test_notes_beside_the_table_and_columns_of_one_name_are_kept(timed):
    ends = ",wind,wind,", ",calm,north,ask Ana", ",,,", ",,,"
    lines = [a + b for a, b in zip(timed.table.read_text().splitlines(), ends, strict=True)]
    timed.table.write_text("\n".join([*lines, "," * lines[0].count(",") + "bring balls"]))
    label(timed, "y", "y", "x")
    assert all(word in timed.table.read_text() for word in ("calm,north,ask Ana", "bring balls"))
    assert not timed.read().problems and as_read(timed)[1] == ["y", "y", "x"]


def test_no_edit_makes_a_row_that_cannot_be_shown_again(timed):
    id_ = next(iter(timed.read().rows))
    timed.edit({f"event:{id_}": {"event": 0}})
    for edit in ({f"event:{id_}": {"label": "#WIN"}}, {"video:a.mp4": {"athlete": "#1!"}}):
        with pytest.raises(EditError, match="spreadsheet's error"):
            timed.edit(edit)
    assert timed.read().rows[id_].event == 0


def test_a_row_whose_video_is_gone_leaves_the_others_readable(timed):
    (timed.folder / "c.mp4").unlink()
    timed.edit({"video:a.mp4": {"athlete": "Ana"}})
    whole = {"start": 0, "event": 9}
    timed.edit({"settings": {"whole": True}} | {f"event:{k}": whole for k in timed.read().rows})
    assert as_read(timed, skip_bad=True)[1] == ["x", "y"]


def test_a_height_is_the_athletes_in_any_unit_and_can_be_taken_back(timed):
    def heights():
        return [clip.height for clip in load_clips(timed.table).clips]

    timed.edit({f"video:{name}.mp4": {"athlete": "Ana"} for name in "ab"})
    for text, metres in (("1.25", 1.25), ("5'9\"", 1.7526), ("", None)):
        timed.edit({"video:a.mp4" if text != "1.25" else "video:b.mp4": {"height": text}})
        assert heights() == [metres, metres, None]
    assert "height" not in read_table(timed.table)
    with pytest.raises(EditError, match="Write the height as"):
        timed.edit({"video:a.mp4": {"height": "tall"}})


@pytest.mark.parametrize("name", ["mine.csv", "repetitions.csv"])
def test_the_heights_of_a_table_are_shown_and_kept(tmp_path, name):
    put_videos(tmp_path, "a.mp4", "b.mp4")
    put(tmp_path, name, "file,label,event_seconds,Height (in)\na,x,1,50\nb,y,1,60\n")
    find(project := Project(tmp_path))
    assert project.read().choices["a.mp4"].height == "127 cm"
    project.edit({"video:a.mp4": {"height": "130"}})
    assert [clip.height for clip in load_clips(project.table).clips] == [1.3, 1.524]
