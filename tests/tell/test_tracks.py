"""Tells as real athletes have them: small, slow and spread out. The tracks are synthetic."""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from joint_files import ARM, make_track, write_track
from sklearn.metrics import roc_auc_score

from sktwmhi import (
    Clip,
    InputError,
    MotionClassifier,
    MotionRegressor,
    Report,
    compare_since,
    find_tell,
    load_clips,
    load_model,
    save_model,
)
from sktwmhi.cli import main

QUICK = {"n_permutations": 199}


def attempts(shifts, seed=0, days=None, start=0.3, wobble=0.01, **options):
    """Return a clip for each dict of metres by which joints rise from `start` seconds on.

    Each joint is also `wobble` metres off for a whole clip, and some more for a whole day.
    """
    rng, clips = np.random.default_rng(seed), []
    for number, shift in enumerate(shifts):
        track = make_track(reach=rng.uniform(1.5, 1.7), noise=0.003, fps=20, **options)
        shape, flat = track.joints.shape[1:], track.joints.shape[-1] == 2
        metres = np.tile(rng.normal(0, wobble, shape), (len(track.times), 1, 1))
        if days is not None:
            metres += np.random.default_rng(days[number]).normal(0, 0.03, shape)
        for name, size in shift.items():
            rise = size * np.interp(track.times, [start, start + 0.3], [0, 1])
            metres[:, track.skeleton.joints(name), -1] += (-1 if flat else 1) * rise[:, None]
        points = track.joints + metres * (200 if flat else 1000)
        clips.append(Clip(replace(track, joints=points), event=1, before=1))
    return clips


def of_classes(labels, shift, **options):
    return attempts([shift if label == "b" else {} for label in labels], **options)


LABELS = np.tile(["a", "b"], 20)


@pytest.fixture(scope="module")
def slow():
    return find_tell(of_classes(LABELS, {"left wrist": 0.05}), LABELS, **QUICK)


def test_a_slow_tell_is_named_at_a_moment_that_leaves_time_and_in_real_centimetres(slow):
    assert slow.found and slow.usable and slow.parts == ["left wrist"]
    assert 12 <= slow.earliest <= slow.peak <= 26 and slow.cue.step == slow.peak
    planted = 0.05 * np.interp(slow.peak / 40, [0.3, 0.6], [0, 1])
    assert slow.cue.size == pytest.approx(-planted, abs=0.01) and " cm lower" in slow.description
    assert slow.auc == pytest.approx(roc_auc_score(slow.target, slow.probabilities[:, 1]))
    assert slow.auc == slow.early.auc[-1] and slow.settings["repeats"] == 3


def test_the_fewest_shuffles_that_are_allowed_can_show_a_tell():
    tell = find_tell(of_classes(LABELS, {"left wrist": 0.1}), LABELS, n_permutations=19)
    assert tell.found and tell.p_value == 0.05


def test_the_rule_counts_every_clip_once_and_points_the_right_way(slow):
    (right, yes), (wrong, no) = slow.rule.yes, slow.rule.no
    assert yes + no == 40 and right + wrong == 20 and right / yes > 0.8 > 0.2 > wrong / no
    way, name = re.search(r'(lower|higher) than usual.* it is "(.)"', slow.rule_of_thumb).groups()
    assert (way, name) in (("lower", "a"), ("higher", "b"))
    mirrored = replace(slow, clips=[replace(clip, mirror=True) for clip in slow.clips])
    assert mirrored.rule_of_thumb == slow.rule_of_thumb.replace("left", "right")


def test_the_table_holds_the_curves_the_angles_and_the_cue(slow):
    table = slow.curves()
    assert len(table) == 40 * 21 and table["seconds_before"].iloc[[0, 20]].tolist() == [1, 0]
    cues = table.groupby("label")["cue"].mean()
    assert cues["a"] - cues["b"] == pytest.approx(slow.cue.share, abs=1e-3)
    late = table[table["step"] == 40].groupby("label")["left wrist: up"].mean()
    assert (late["b"] - late["a"]) * slow.cue.height == pytest.approx(0.05, abs=0.01)
    assert table["left knee: angle"].median() == pytest.approx(168, abs=4)


def test_it_is_measured_again(slow):
    later = of_classes(LABELS, {"left wrist": 0.02}, seed=1)
    assert compare_since(slow, later, LABELS).remaining == pytest.approx(0.4, abs=0.25)


def test_parts_that_add_to_each_other_are_all_named():
    labels, shift = np.tile(["a", "b"], 80), dict.fromkeys(("left wrist", "left ankle"), 0.025)
    tell = find_tell(of_classes(labels, shift, start=0), labels, **QUICK)
    assert sorted(part.split()[1] for part in tell.parts) in (["foot", "wrist"], ["ankle", "hand"])


def test_a_favourite_side_does_not_hide_a_tell():
    labels = np.array(["a"] * 32 + ["b"] * 9)
    shifts = [{"left wrist": 0.15 * (number >= 23)} for number in range(41)]  # nine "a" have it too
    tell = find_tell(attempts(shifts), labels, **QUICK)
    assert tell.found and tell.interval[0] < tell.majority and tell.body_part == "left wrist"
    assert tell.recalls.tolist() == [np.mean(tell.predictions[labels == c] == c) for c in "ab"]


def test_shuffled_labels_give_no_tell_and_the_p_value_says_the_same():
    clips, rng = of_classes(LABELS, {"left wrist": 0.05}, flat=True), np.random.default_rng(0)
    tells = [find_tell(clips, rng.permutation(LABELS), n_permutations=39) for _ in range(8)]
    assert [tell.significant for tell in tells] == [tell.p_value <= 0.05 for tell in tells]
    assert sum(tell.found for tell in tells) <= 1


@pytest.mark.parametrize(
    ("options", "part"),
    [
        ({"flat": True, "spelling": "short"}, "right elbow"),
        ({"kept": ARM}, "right elbow"),
        ({"spelling": "unknown"}, "p4"),
    ],
)
def test_any_skeleton_gets_a_report(options, part, tmp_path):
    tell = find_tell(of_classes(LABELS, {part: 0.06}, **options), LABELS, **QUICK)
    page = Report(tell).save(tmp_path, "svg").read_text()
    assert tell.found and "BlazePose" not in page and tell.body_part in page
    assert tell.body_part == part or "kept" in options  # of three joints, any may seem to move
    assert len(pd.read_csv(tmp_path / "curves.csv")) == 40 * 21


def test_a_whole_body_that_travels_further_is_put_on_the_hips():
    shift = dict.fromkeys(make_track().names, 0.1)
    tell = find_tell(of_classes(LABELS, shift), LABELS, **QUICK)
    assert tell.found and tell.body_part == "hips"


def test_a_marker_is_named_with_its_part():
    clips = of_classes(LABELS, {"left ankle": 0.06})
    names = [name.replace("left ankle", "LMT5") for name in clips[0].source.names]
    clips = [replace(clip, source=replace(clip.source, names=tuple(names))) for clip in clips]
    tell = find_tell(clips, LABELS, groups=["one"] * 40, **QUICK)
    assert tell.body_part == "left foot (LMT5)"
    assert replace(tell, clips=[replace(clips[0], mirror=True)]).body_part == "right foot (RMT5)"


def test_tracks_have_no_pixels_to_use_alone():
    with pytest.raises(InputError, match="only a body"):
        find_tell(attempts([{}] * 4), LABELS[:4], body=False)


def test_only_the_same_numbers_make_a_copy():
    clips = attempts([{}] * 12, wobble=0)
    tell = find_tell([*clips, Clip(replace(clips[0].source), 1, 1)], [*LABELS[:12], "a"], **QUICK)
    assert tell.twins == {"clip 12": "clip 0"}


def test_two_builds_are_no_tell_unless_they_are_named_as_one_athlete():
    clips = of_classes(LABELS, {"left knee": 0.05, "right knee": 0.05}, start=-1)
    assert "athlete column" in find_tell(clips, LABELS, **QUICK).verdict
    assert find_tell(clips, LABELS, groups=["one"] * 40, **QUICK).found


COUNTS = np.repeat([0, 1, 2], 30)
BY_COUNT = np.where(np.random.default_rng(0).random(90) < 0.1 + 0.4 * COUNTS, "b", "a")


@pytest.mark.parametrize("known", [COUNTS, COUNTS + np.linspace(0, 0.5, 90)], ids=["few", "many"])
def test_a_body_that_only_shows_the_count_is_no_tell_beyond_it(known):
    clips = attempts([{"left wrist": 0.05 * count} for count in COUNTS])
    assert find_tell(clips, BY_COUNT, **QUICK).found
    tell = find_tell(clips, BY_COUNT, covariates=pd.DataFrame({"strikes": known}), **QUICK)
    assert not tell.found and "beyond what is known already: strikes" in tell.verdict
    assert tell.known.auc > 0.7 and tell.known.added < 0.08


def test_a_tell_that_adds_to_the_count_is_found_at_its_own_part():
    pairs = zip(COUNTS, BY_COUNT == "b", strict=True)
    clips = attempts([{"left wrist": 0.1 * count, "left ankle": 0.04 * b} for count, b in pairs])
    tell = find_tell(clips, BY_COUNT, covariates=COUNTS, **QUICK)
    assert tell.found and tell.body_part == "left ankle" and tell.known.added > 0.1


@pytest.mark.parametrize(
    ("covariates", "words"), [([1, 2], "each of 40 clips"), (list(map(str, range(40))), "hardly")]
)
def test_covariates_that_make_no_sense_are_named(covariates, words):
    with pytest.raises(InputError, match=words):
        find_tell(attempts([{}] * 40), LABELS, covariates=covariates)


DAYS, DAILY = np.repeat([1, 2, 3, 4], 24), np.tile(["a", "b"], 48)


def test_a_new_day_is_judged_from_its_own_usual_pose_and_a_single_clip_without(tmp_path):
    clips = of_classes(DAILY, {"left wrist": 0.04}, days=DAYS, start=-1)
    tell = find_tell(clips, DAILY, recordings=DAYS, groups=["one"] * 96, **QUICK)
    assert tell.found and tell.auc > tell.alone["auc"] + 0.03

    save_model(MotionClassifier().fit(clips[:72], DAILY[:72], DAYS[:72]), tmp_path / "model")
    model, new = load_model(tmp_path / "model"), clips[72:]
    alone = np.vstack([model.predict_proba([clip]) for clip in new])
    assert model.predict_proba(new) == pytest.approx(alone, abs=1e-4)
    assert model.predict_proba(new[:4], DAYS[:4]) == pytest.approx(alone[:4], abs=1e-4)
    assert model.predict_proba(new, DAYS[72:]) != pytest.approx(alone, abs=0.01)
    assert np.mean(model.predict(new, DAYS[72:]) == DAILY[72:]) >= 0.75


def test_the_usual_pose_of_a_day_with_one_class_is_not_taken_off():
    labels = np.repeat(["a", "b", "a", "b"], 24)
    model = MotionClassifier().fit(of_classes(labels, {"left wrist": 0.2}, days=DAYS), labels, DAYS)
    assert not model.ensemble_.uses_recordings


def test_another_days_camera_is_not_unlike_any_class_but_another_motion_is():
    model = MotionClassifier().fit(attempts([{}] * 20, days=[1] * 20), LABELS[:20])
    assert not model.is_unlike(attempts([{}] * 6, days=[2] * 6, yaw=100, size=0.8)).any()
    track = make_track(fps=20)
    still = replace(track, joints=np.broadcast_to(track.joints[10], track.joints.shape))
    assert model.is_unlike([Clip(make_track("leg"), 1, 1), Clip(still, 1, 1)]).all()


def test_a_speed_that_the_motion_explains_is_learned_from_45_clips():
    rng = np.random.default_rng(0)
    reaches = rng.uniform(1.2, 2, 75)
    speeds = 100 + 20 * reaches + rng.normal(0, 1, 75)
    tracks = [make_track(reach=reach, noise=0.01) for reach in reaches]
    assert MotionRegressor().fit(tracks[:45], speeds[:45]).score(tracks[45:], speeds[45:]) > 0.85


def test_a_tell_in_one_wrist_is_not_taken_for_timing_when_the_days_differ():
    tell = find_tell(of_classes(DAILY, {"left wrist": 0.05}, days=DAYS), DAILY, n_permutations=99)
    assert tell.found and tell.parts[0] == "left wrist"


def test_the_commands_take_a_covariate_and_a_new_days_recording(page, tmp_path, capsys):
    clips = of_classes(DAILY, {"left wrist": 0.05}, days=DAYS)
    files = [write_track(tmp_path / f"{i}.csv", clip.source).name for i, clip in enumerate(clips)]
    labels = np.where(DAILY == "a", "=a", "b")
    columns = {
        "file": files,
        "label": labels,
        "recording": DAYS,
        "event_seconds": 1,
        "athlete": "A",
    }
    table = pd.DataFrame(columns | {"Strikes": np.arange(96) % 3})
    table.to_csv(path := tmp_path / "labels.csv", index=False)
    analyze = ["analyze", str(path), "--out", str(out := tmp_path / "out"), "--permutations=99"]

    assert main([*analyze, "--covariate", "count"]) != 0
    assert "no column is headed 'count'" in capsys.readouterr().err
    assert main([*analyze, "--covariate", "strikes"]) == 0
    printed, results = capsys.readouterr(), json.loads((out / "results.json").read_text())
    assert "AUC" in printed.out and results["rule_of_thumb"] in printed.out
    assert "Not read" not in printed.err and results["known"]["names"] == ["Strikes"]
    assert set(pd.read_csv(out / "curves.csv")["label"]) == {"'=a", "b"}

    page.goto((out / "report.html").as_uri())
    assert (
        "A single new clip" in page.inner_text(".whether")
        and page.locator(".when img").count() == 1
    )
    x = page.locator(".cursor").bounding_box()["x"]
    page.fill("input[type=range]", "40")
    assert page.locator(".cursor").bounding_box()["x"] > x + 50

    for given, words in ((path, "own usual pose"), (tmp_path / "0.csv", "on its own")):
        assert main(["predict", str(out), str(given)]) == 0
        assert words in capsys.readouterr().err


def test_real_kicks_are_given_away_by_the_left_arm_in_time(shared, body_model):
    data = load_clips(shared / "clips" / "shots" / "labels.csv", before=0.4)
    tell = find_tell(data.clips, data.target)
    assert tell.found and tell.usable and tell.body_part in ("left wrist", "left elbow")
