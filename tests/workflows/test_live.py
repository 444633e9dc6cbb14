import itertools
import json
from dataclasses import replace

import numpy as np
import pytest
from films import encode
from mock_athletes import AthleteNetworks, write_lossless
from practices import LABELS, SECONDS, TIMES, drawn, filmed, timed, tracked, windows
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_info, threadpool_limits

from sktwmhi import (
    TWMHI,
    Clip,
    ClipError,
    FormMap,
    InputError,
    MotionClassifier,
    MotionRegressor,
    PoseFeatures,
    Report,
    TemplateFeatures,
    find_repetitions,
    find_tell,
    iter_predictions,
    save_model,
)
from sktwmhi._base import cache
from sktwmhi.cli import main
from sktwmhi.output.forms.class_map import ClassMap
from sktwmhi.video.joints import rows_of
from sktwmhi.workflows.practice.feed import Feed
from sktwmhi.workflows.practice.judging import Judge


@pytest.fixture(scope="module")
def frames():
    return drawn()


@pytest.fixture(scope="module")
def pixels(frames):
    return MotionClassifier(body=False).fit(windows(frames, 0), LABELS)


@pytest.fixture
def networks(monkeypatch, body_model):
    return AthleteNetworks(monkeypatch)


@pytest.fixture
def body(networks):
    return MotionClassifier(body=True).fit(windows(filmed()), LABELS)


def check(answers, lag=0.0, labels=LABELS, within=0.1):
    answers = list(answers)
    assert [answer.label for answer in answers] == list(labels)
    np.testing.assert_allclose([answer.event for answer in answers], TIMES + lag, atol=within)
    return answers


def test_each_answer_comes_before_much_more_is_read(pixels, frames):
    read = []
    source = (read.append(time) or (time, frame) for time, frame in timed(frames))
    for answer, time in zip(iter_predictions(pixels, source), TIMES, strict=True):
        assert answer.event == pytest.approx(time, abs=0.05)
        assert answer.event < read[-1] < answer.event + 1


def test_a_stream_that_is_cut_short_gives_the_same_answers(body):
    frames = filmed(seed=1)
    whole = check(iter_predictions(body, timed(frames)), -0.1)
    for seconds, count in ((4.2, 1), (7.3, 3)):
        cut = itertools.islice(timed(frames), round(30 * seconds))
        assert list(iter_predictions(body, cut)) == whole[:count]


def test_a_repetition_gets_the_probabilities_of_its_window_in_the_file(body):
    frames = filmed(seed=1)
    answers = list(iter_predictions(body, frames))
    expected = body.predict_proba([Clip(frames, answer.event) for answer in answers])
    found = [list(answer.probabilities.values()) for answer in answers]
    np.testing.assert_allclose(found, expected, atol=1e-3)


@pytest.mark.parametrize("lag", [-0.5, -0.1])
def test_the_event_is_the_moment_that_the_training_clips_mark(lag):
    model = MotionClassifier().fit(windows(tracked(), lag, before=0.8, after=0.3), LABELS)
    check(iter_predictions(model, tracked(seed=1)), lag)


def test_a_window_that_reaches_far_past_the_event_is_waited_for():
    model = MotionClassifier().fit(windows(track := tracked(), after=1.2), LABELS)
    read = []
    rows = (read.append(t) or rows_of(track, [row]) for row, t in enumerate(track.times))
    delays = [read[-1] - answer.event for answer in iter_predictions(model, rows)]
    assert len(delays) == len(TIMES) and min(delays) >= 1.2 - 1e-3


def test_whole_motions_are_answered_at_their_ends(frames):
    found = find_repetitions(frames, whole=True, body=False)
    model = MotionClassifier(body=False).fit(found, LABELS)
    check(iter_predictions(model, frames), found.ends - TIMES, within=0.2)


def test_regressors_pipelines_and_maps_answer_too(frames, networks):
    clips, sizes = windows(frames, 0), np.resize([10.0, 5.0], len(TIMES))
    answers = iter_predictions(MotionRegressor(body=False).fit(clips, sizes), frames)
    np.testing.assert_allclose([answer.label for answer in answers], sizes, atol=1.5)
    pipeline = make_pipeline(TWMHI(), TemplateFeatures(), LogisticRegression())
    check(iter_predictions(pipeline.fit(clips, LABELS), frames))
    pipeline = make_pipeline(PoseFeatures(), LogisticRegression()).fit(windows(filmed()), LABELS)
    check(iter_predictions(pipeline, filmed()), -0.1)
    check(iter_predictions(FormMap(body=True).fit(windows(filmed()), LABELS), filmed()), -0.1)


def test_a_map_gives_its_latest_advice(tmp_path, frames):
    (table := tmp_path / "clips.csv").write_text(
        "file,label,event\n"
        + "".join(f"a.mp4,{c},{t}\n" for c, t in zip(LABELS, TIMES, strict=True))
    )
    video, out = encode(tmp_path / "a.mp4", frames), tmp_path / "map"
    assert main(["map", str(table), "--no-body", "--out", str(out), "--jobs", "1"]) == 0
    work = ClassMap.load(out).latest_work(out)
    groups = [replace(one, advice=f"Less {one.name}.") for one in work.groups]
    (out / "corrections.json").write_text(replace(work, groups=groups).to_json())
    answers = list(iter_predictions(out, video))
    assert [answer.text.lower() for answer in answers] == LABELS
    assert all(answer.advice == f"Less {answer.text}." for answer in answers)


def test_a_reports_model_gives_the_cue_beside_the_usual_ones(tmp_path):
    clips = [clip for seed in range(4) for clip in windows(tracked(seed=seed))]
    Report(tell := find_tell(clips, LABELS * 4, n_permutations=199)).save(tmp_path)
    answers = check(iter_predictions(tmp_path, tracked(seed=9)), -0.1)
    for answer in answers:
        assert (answer.cue.part, answer.cue.unit) == (tell.cue.part, "cm")
        nearest = min(answer.cue.usual, key=lambda c: abs(answer.cue.usual[c] - answer.cue.value))
        assert nearest == answer.label
    big, small = answers[0].cue.usual.values()
    assert abs(big - small) == pytest.approx(100 * abs(tell.cue.size), abs=0.2)


def test_a_mirrored_model_mirrors_the_stream(networks):
    frames = filmed()
    model = MotionClassifier(body=True).fit(windows(frames, mirror=True), LABELS)
    assert not any(one.unlike for one in check(iter_predictions(model, timed(frames)), -0.1))


def test_an_athlete_who_leaves_is_missed_and_found_again(body, capsys):
    answers = list(iter_predictions(body, timed(filmed(away=(4.9, 9.3)))))
    events = [answer.event for answer in answers]
    np.testing.assert_allclose(events, TIMES[[0, 1, 4, 5]] - 0.1, atol=0.1)
    away, back = capsys.readouterr().err.splitlines()
    assert "out of view, at 6.4 s" in away and "in view again" in back


def test_a_camera_that_is_turned_or_stalls_starts_afresh(pixels, frames):
    turned = [(time, frame.T) for time, frame in timed(frames[:10])]
    later = [(time + 1, frame) for time, frame in timed(frames)]
    check(iter_predictions(pixels, turned + later), 1)
    check(iter_predictions(pixels, later[:5] + [(t + 99, frame) for t, frame in later]), 100)


def test_skipped_frames_and_a_reused_array_change_no_class(body):
    def source(frames):
        shared = frames[0].copy()
        for index, (time, frame) in enumerate(timed(frames)):
            if index % 5 in (0, 3):
                shared[:] = frame
                yield time, shared

    check(iter_predictions(body, source(filmed(seed=1))), -0.1, within=0.15)


def test_the_search_leaves_the_other_cores_to_the_camera(pixels, frames, monkeypatch):
    def threads():
        return {one["num_threads"] for one in threadpool_info() if one["user_api"] == "blas"}

    seen = set()
    monkeypatch.setattr(Feed, "_search", lambda _: seen.update(threads()))
    with threadpool_limits(2):
        list(iter_predictions(pixels, itertools.islice(timed(frames), 20)))
        assert seen == {1} and 2 in threads()


def test_nothing_piles_up_or_is_stored(pixels, frames):
    feed, stored, held = Feed(Judge(pixels)), set(cache._memory), []
    for turn in range(4):
        count = sum(len(feed.add_frame(SECONDS * turn + t, frame)) for t, frame in timed(frames))
        held.append((count, len(feed._frames), len(feed._activity._rows)))
    np.testing.assert_allclose(held[1], held[3], atol=1)
    assert held[3][0] == len(TIMES) and set(cache._memory) == stored


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (None, "Expected a file, a camera"),
        ("absent.mp4", "absent.mp4: no such file"),
        ([np.zeros((8, 8), np.uint8)], "Expected each timed frame as a pair"),
        ([(0, np.zeros((8, 8)))], "Expected each timed frame as a pair"),
        ([(1, np.zeros((8, 8), np.uint8))] * 2, "times must rise"),
        (tracked(), "this is a track, and the model learned from videos"),
    ],
)
def test_a_bad_source_is_named(pixels, source, words):
    with pytest.raises(InputError, match=words):
        list(iter_predictions(pixels, source))


def test_a_model_of_tracks_refuses_frames(frames):
    model = MotionClassifier().fit(windows(tracked()), LABELS)
    with pytest.raises(ClipError, match="the model learned from tracks"):
        list(iter_predictions(model, timed(frames)))
    with pytest.raises(InputError, match="Expected a fitted model of clips"):
        iter_predictions(LogisticRegression(), frames)


def test_the_command_prints_each_answer(body, tmp_path, capsys):
    save_model(body, model := tmp_path / "model.sktwmhi")
    video = write_lossless(tmp_path / "practice.mkv", filmed(seed=1), 30)
    assert main(["live", str(model), str(video)]) == 0
    assert [line.split()[2] for line in capsys.readouterr().out.splitlines()] == LABELS
    assert main(["live", str(model), str(video), "--format", "json"]) == 0
    assert [json.loads(line)["label"] for line in capsys.readouterr().out.splitlines()] == LABELS
    assert main(["live", str(video), str(model)]) == 1
    assert "The model comes first" in capsys.readouterr().err
