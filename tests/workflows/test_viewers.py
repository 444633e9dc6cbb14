"""The test for viewers: its films, its order, its table, and what reads that table."""

import io
import json
from collections import Counter
from dataclasses import replace

import av
import numpy as np
import pandas as pd
import pytest
from joint_files import make_track, write_classes, write_track
from projects import put_videos

from sktwmhi import Clip, GammaImportance, InputError
from sktwmhi.cli import main
from sktwmhi.datasets.answers import ANSWERS, observers_of, read_answers
from sktwmhi.output.tell.viewers import beside_model
from sktwmhi.video import write_video
from sktwmhi.workflows.project.folder import Project
from sktwmhi.workflows.results.occlusion import Format, cut
from sktwmhi.workflows.results.report import make_report
from sktwmhi.workflows.results.viewers import attempts_of, overview, start_round

SMALL = Format(30, 64, 48)


def frames_of(film):
    with av.open(io.BytesIO(film)) as container:
        assert [stream.type for stream in container.streams] == ["video"]
        return np.array([frame.to_ndarray(format="gray") for frame in container.decode()])


def project_of(folder, rows, columns=("file", "label", "event_seconds")):
    pd.DataFrame(rows, columns=columns).to_csv(folder / "repetitions.csv", index=False)
    (project := Project(folder)).settle()
    return project


@pytest.fixture
def project(tmp_path):
    """Eight swings of an arm and six of a leg, as joint files."""
    paths = sorted(write_classes(tmp_path, 16).glob("*/*.csv"))[:-2]
    return project_of(tmp_path, [(p.relative_to(tmp_path), p.parent.name, 0.8) for p in paths])


def play(round_, guess=lambda label, stop: label):
    return [
        round_.answer(number, guess(one.row.label, stop))
        for number, (one, stop) in enumerate(round_.trials)
    ]


def clips_of(round_):
    return {one.id for one, _ in round_.trials}


def counter(fps):
    """Return two seconds of a picture whose left half grows from 60 to 180 in brightness."""
    frames = np.tile(np.uint8([70, 150]).repeat(4), (2 * fps, 48, 8))
    frames[:, :, :32] = 60 + 60 * np.arange(2 * fps)[:, None, None] / fps
    return frames


@pytest.mark.parametrize(("played", "filmed"), [(30, None), (12, None), (30, 120)])
def test_a_film_is_silent_at_real_speed_and_ends_at_its_stop(tmp_path, played, filmed):
    fps = filmed or played
    write_video(path := tmp_path / "a.mp4", counter(fps), played, np.ones(16000) / 2)
    levels = frames_of(cut(Clip(path, fps=filmed), "0,0,24,18", 0.5, 1.49, SMALL))
    levels = levels[:, 4:-4, 4:-4].mean(axis=(1, 2))
    assert len(levels) == 15 + 31 + 6
    shown = np.floor(np.linspace(0.49, 1.49, 31) * fps) / fps
    np.testing.assert_allclose(levels[15:-6], 60 + 60 * shown, atol=2.5)
    assert levels[-6:].max() < 2


def test_nothing_after_the_stop_changes_a_byte(tmp_path):
    films = []
    for name, later in (("a", 0), ("b", 1)):
        frames, track = counter(30), make_track()
        frames[21:, :, 32:] += np.uint8(80 * later)
        joints = track.joints + 3000 * later * (track.times > 0.68)[:, None, None]
        path = write_track(tmp_path / f"{name}.csv", replace(track, joints=joints))
        films += [cut(Clip(path), "", 0.1, stop, SMALL) for stop in (0.66, 0.8)]
        (folder := tmp_path / name).mkdir()
        for number, frame in enumerate(frames):
            av.VideoFrame.from_ndarray(frame, "gray").to_image().save(folder / f"{number}.png")
        films += [cut(Clip(folder), "", 0.1, stop, SMALL) for stop in (0.69, 0.7)]
    assert [a == b for a, b in zip(films[:4], films[4:], strict=True)] == [True, False] * 2
    assert len(set(map(len, films))) == 1


def test_a_cover_before_the_first_frame_is_not_shown(tmp_path):
    frames = counter(30)
    frames[0] = np.random.default_rng(0).integers(0, 2, (6, 8)).repeat(8, 0).repeat(8, 1) * 255
    write_video(path := tmp_path / "a.mp4", frames, 30)
    assert abs(frames_of(cut(Clip(path), "", 0, 1, SMALL))[0] - frames[1].astype(int)).mean() < 8


def test_a_test_is_balanced_shuffled_and_shows_less_before_more(project):
    first, second = (start_round(project, name, [0, 0.4, 0.2]) for name in "ab")
    counts = Counter((one.row.label, stop) for one, stop in first.trials)
    assert (len(counts), set(counts.values())) == (6, {6})
    assert clips_of(first) == clips_of(second)
    assert [one.id for one, _ in first.trials] != [one.id for one, _ in second.trials]
    for id_ in clips_of(first):
        assert [stop for one, stop in first.trials if one.id == id_] == [0.4, 0.2, 0]
    assert play(first) == [{"frames": False}] * 36


def test_clips_start_equally_early_however_they_were_trimmed(tmp_path):
    put_videos(tmp_path, *(names := [f"{number}.mp4" for number in range(7)]))
    events = 0.1, 0.3, 0.3, 0.3, 0.45, 0.45, 0.45
    project = project_of(tmp_path, zip(names, "aaaabbb", events, strict=True))
    round_ = start_round(project, "a", [0])
    assert (round_.lead, len(round_.trials)) == (pytest.approx(0.3), 6)
    assert "0.mp4" not in {one.row.video for one, _ in round_.trials}


def test_doubtful_events_and_copies_are_left_out(project):
    first, second, *others = project.read().rows
    project.edit({f"event:{first}": {"confidence": 0.2}})
    (results := project.folder / "results").mkdir()
    (results / "results.json").write_text(json.dumps({"copies": ["twin"]}))
    (results / ".sktwmhi-source.json").write_text(json.dumps({"rows": {second: "twin"}}))
    assert {one.id for one in attempts_of(project)[""]} == set(others)


def test_no_test_has_a_clip_whose_outcome_was_shown(project):
    trained = set()
    for _ in range(3):
        training = start_round(project, "Ann", [0.2, 0], training=True)
        assert len(clips_of(training)) == len(training.trials) == 6
        assert [told["label"] for told in play(training)] == [
            one.row.label for one, _ in training.trials
        ]
        trained |= clips_of(training)
    kept = clips_of(start_round(project, " ann", [0]))
    assert (len(kept), kept & trained) == (6, set())
    assert kept == clips_of(start_round(project, "Ben", [0], count=3))
    table = project.folder / ANSWERS  # as after a search that gave the rows other ids
    pd.read_csv(table).assign(row_id="old").to_csv(table, index=False)
    assert clips_of(start_round(project, "Ann", [0])) == kept


@pytest.mark.parametrize("training", [False, True])
def test_nothing_is_given_out_of_turn(project, training):
    round_ = start_round(project, "Ann", [0], training=training)
    for early in (lambda: round_.film(1), lambda: round_.outcome(0), lambda: round_.mark(0, 1)):
        with pytest.raises(InputError):
            early()
    round_.answer(0, "arm")
    round_.answer(0, "leg")
    assert read_answers(project.folder / ANSWERS)["guess"].tolist() == ["arm"]
    if training:
        assert len(frames_of(round_.outcome(0))) > len(frames_of(round_.film(1)))
    else:
        with pytest.raises(InputError, match="only in training"):
            round_.outcome(0)


def test_a_clip_that_has_gone_is_passed_over_unnamed(project):
    round_ = start_round(project, "Ann", [0])
    round_.trials[0][0].video.footage.path.unlink()
    assert (round_.film(0), round_.view()["number"]) == (None, 1)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"viewer": " "}, "name"),
        ({"viewer": "#N/A"}, "spreadsheet"),
        ({"stops": [None]}, "seconds from 0"),
        ({"stops": [-0.1]}, "seconds from 0"),
        ({"stops": [0.7]}, "later stops"),
        ({"count": 0}, "at least one"),
        ({"athlete": "nobody"}, "two outcomes"),
    ],
)
def test_bad_settings_are_explained(project, options, words):
    with pytest.raises(InputError, match=words):
        start_round(project, **{"viewer": "Ann", "stops": [0]} | options)


def test_the_table_feeds_the_report_the_comparison_and_the_gamma(project, capsys):
    name, table = "=Zoë <b>", project.folder / ANSWERS
    test = start_round(project, name, [0.2, 0], marking=True)
    for number, told in enumerate(play(test, lambda label, stop: "arm" if stop else label)):
        if told["frames"]:
            test.mark(number, test.shared.rate // 10)
    play(start_round(project, name, [0], training=True))
    play(start_round(project, name, [0]), lambda *_: "leg")
    assert table.read_text("utf-8-sig").splitlines()[1].startswith("'=Zoë")
    assert not overview(project)["is_reported"]

    make_report(project)
    results = json.loads((project.folder / "results/results.json").read_text())
    scores = [
        (stop["stop_seconds"], one["trained"], one["accuracy"], one["n_clips"])
        for stop in results["viewers"]
        for one in stop["viewers"]
    ]
    assert scores == [(0.2, 0, 0.5, 12), (0, 0, 1, 12), (0, 6, 0.5, 6)]
    assert results["viewers"][0]["viewers"][0]["low"] == pytest.approx(0.2538, abs=1e-4)
    assert results["viewers"][0]["guessing"] == 0.5
    assert results["viewers"][1]["model"]["accuracy"] == results["early"]["accuracy"][-1]
    assert "<td>=Zoë &lt;b&gt;" in (project.folder / "results/report.html").read_text("utf-8")
    assert overview(project)["is_reported"]
    assert "arm" in start_round(project, name, [0], training=True).cue[0]

    assert GammaImportance.from_votes(table).peak == pytest.approx(36)
    assert GammaImportance.from_votes(pd.read_csv(table), window=0.2).peak == pytest.approx(20)
    out = project.folder / "comparison"
    options = ["--methods", "motion", "--folds", "2", "--out", str(out), "--observer", "Ben=1/4"]
    assert main(["compare", str(project.table), *options, "--observer", str(table)]) == 0
    assert "Ben: 25%, =Zoë <b>: 100%" in (out / "comparison.csv").read_text("utf-8")


def answers(**columns):
    usual = {"viewer": "Ann", "mode": "test", "athlete": "", "row_id": ["a", "b"], "label": "x"}
    usual |= {"guess": "x", "stop_seconds": 0.2, "mark_seconds": None, "window_seconds": 1}
    return pd.DataFrame(usual | columns)


def test_the_model_has_seen_no_more_than_the_viewer():
    early = dict.fromkeys(("accuracy", "low", "high"), (0.1, 0.2, 0.3))
    found = {"early": early | {"seconds_before": [0.5, 0.25, 0]}, "n_clips": 9, "athlete": "Bo"}
    found["clock"] = {"even": True, "fps": 30}
    table = answers(row_id="a", stop_seconds=[0.1, 0.6, 0], athlete=["bo", "Bo", "Cy"])
    stops = beside_model(read_answers(table), found, is_only=False)
    assert [stop["model"] and stop["model"]["accuracy"] for stop in stops] == [None, 0.2]


def test_a_repeated_answer_counts_once_and_an_early_stop_is_named():
    table = answers(viewer=["Ann", "ann"], row_id="a", guess=["y", "x"])
    assert observers_of(table) == {"Ann (stopped 0.2 s early)": 0}


def test_a_bad_table_is_explained(tmp_path):
    answers(viewer="Zoë").to_csv(path := tmp_path / "a.csv", index=False, encoding="cp1252")
    for table, words in (
        (path, "Save it as 'CSV UTF-8'"),
        (answers(stop_seconds=["0,2", "soon"]), "row 1: stop_seconds"),
        (answers().drop(columns="mode"), "needs mode"),
        (answers(), "No right answer"),
    ):
        with pytest.raises(InputError, match=words) as raised:
            GammaImportance.from_votes(table)
        assert raised.value.parameter is None
