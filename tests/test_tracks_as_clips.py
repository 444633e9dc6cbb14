"""The estimators and the commands, on synthetic tracks and with no body model."""

from dataclasses import replace

import numpy as np
import pytest
from joint_files import ARM, BODY, make_track, make_tracks, write_classes, write_track
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import sktwmhi as sk
from sktwmhi import MHI, TWMHI, Clip, ClipError, FormMap, PoseFeatures
from sktwmhi.body import choose_athletes, iter_track, shows_person
from sktwmhi.cli import main
from sktwmhi.output.page import data_of
from sktwmhi.workflows.project.folder import Project

SKELETONS = {
    "3-D": {},
    "2-D": {"flat": True},
    "unknown": {"spelling": "unknown"},
    "two joints": {"kept": ("right wrist", "right ankle"), "flat": True},
}
every_skeleton = pytest.mark.parametrize("options", SKELETONS.values(), ids=SKELETONS)


@pytest.fixture(autouse=True)
def _no_body_model(monkeypatch, tmp_path):
    monkeypatch.setenv("SKTWMHI_MODELS", str(tmp_path / "none"))
    monkeypatch.delattr("sktwmhi.observation.use.model_files")
    monkeypatch.delattr("sktwmhi.body.tracking.find_people")


@every_skeleton
@pytest.mark.parametrize(
    "steps",
    [
        (TWMHI(), sk.TemplateFeatures(), LogisticRegression()),
        (sk.TemplateBank(3, mask=sk.BodyMask("side")), sk.TemplateFeatures(), LogisticRegression()),
        (sk.MotionFeatures(), LogisticRegression()),
        (PoseFeatures(), LogisticRegression()),
    ],
    ids=lambda steps: type(steps[0]).__name__,
)
def test_pipelines_learn_from_tracks(steps, options):
    tracks, limbs = make_tracks(8, **options)
    assert cross_val_score(make_pipeline(*steps), tracks, limbs, cv=2).min() == 1


@every_skeleton
def test_the_search_and_the_network_learn_from_tracks(options):
    tracks, limbs = make_tracks(14, **options)
    net = sk.VGGClassifier(weights="random", size=32)
    for model in (sk.AutoImportanceSearch(step=10, cv=2), make_pipeline(MHI(), net)):
        assert model.fit(tracks[:10], limbs[:10]).score(tracks[10:], limbs[10:]) == 1


def test_a_template_does_not_depend_on_the_lab():
    track = make_track()
    elsewhere = make_track(yaw=140, size=1.2, fps=240, spelling="short")
    elsewhere = replace(elsewhere, joints=elsewhere.joints[..., [1, 2, 0]] / 1000, up="+y")
    own, other, leg = TWMHI().fit_transform([track, elsewhere, make_track("leg")])
    assert np.abs(own - other).sum() < 0.2 * np.abs(own - leg).sum()
    assert own.max() > 0.9


def test_a_turn_shows_in_the_default_mask_and_a_joint_that_is_never_seen_does_not():
    still = make_track(reach=0)
    poses = [make_track(reach=0, yaw=3 * t, fps=1).joints[0] for t in range(31)]
    points = still.joints.copy()
    points[:, still.skeleton.joints("right wrist")] = np.nan
    tracks = [still, replace(still, joints=np.array(poses)), replace(still, joints=points)]
    standing, turning, handless = sk.FrameDifference().transform(tracks)
    assert (standing == standing[0]).all()
    assert (turning[0] != turning[-1]).sum() > 0.5 * turning[0].sum()
    assert handless.sum() < standing.sum()
    assert (handless & ~standing).sum() < 0.15 * standing.sum()


@every_skeleton
def test_features_have_names_and_sizes_for_any_skeleton(options):
    tracks, _ = make_tracks(3, **options)
    vectors = (pose := PoseFeatures()).fit_transform(tracks)
    assert len(set(pose.get_feature_names_out())) == vectors.shape[1]
    assert np.mean(vectors**2) * vectors.shape[1] == pytest.approx(9, rel=0.3)


def test_a_saved_model_matches_joints_by_name(tmp_path):
    tracks, limbs = make_tracks(8)
    model = make_pipeline(PoseFeatures(), LogisticRegression()).fit(tracks, limbs)
    sk.save_model(model, tmp_path / "model.sktwmhi")
    model = sk.load_model(tmp_path / "model.sktwmhi")
    respelled = make_track(kept=("toe", *reversed(BODY)), spelling="short")
    own, other, headless = model[0].transform([make_track(), respelled, make_track(kept=BODY[1:])])
    assert other == pytest.approx(own, abs=1e-5)
    is_nose = np.array(["nose" in name for name in model[0].get_feature_names_out()])
    assert not headless[is_nose].any()
    assert headless[~is_nose] == pytest.approx(own[~is_nose], abs=0.02)
    with pytest.raises(ClipError, match="lacks 10 of the 13 joints that are used: nose, left sh"):
        model.predict([make_track(kept=ARM)])


@pytest.mark.parametrize("kept", [BODY, (*BODY, "left heel"), ARM])
def test_left_handers_are_mirrored_in_any_skeleton(kept):
    tracks = [make_track(reach=1.5 + n / 10, kept=kept, spelling="short") for n in range(5)]
    tracks[2] = tracks[2].mirrored()
    clips = sk.mirror_left_handers(tracks)
    assert [clip.mirror for clip in clips] == [False, False, True, False, False]
    assert len(PoseFeatures().fit_transform(clips)) == 5


@every_skeleton
@pytest.mark.parametrize("body", ["auto", False])
def test_a_map_groups_tracks_and_places_a_new_one(options, body):
    tracks, limbs = make_tracks(11, **options)
    forms = FormMap(2, body=body).fit(tracks[:10])
    assert forms.score(tracks[:10], limbs[:10]) == 1
    assert forms.place([Clip(tracks[10])])[0].group == forms.labels_[0]


@pytest.mark.parametrize("flat", [False, True])
def test_a_map_names_the_part_that_differs(flat):
    forms = FormMap(2).fit(make_tracks(8, flat=flat, spelling="short")[0])
    low, high = (make_track(reach=reach, flat=flat) for reach in (1.4, 2.2))
    difference = forms.difference(low, high)
    assert difference.body_part == "right hand"
    assert "lower" in str(difference)
    dark = sk.read_clip(low).frames[round(30 * difference.time)] < 200
    assert dark[round(difference.y) - 3 :, round(difference.x) - 3 :][:7, :7].any()


@pytest.mark.parametrize("flat", [False, True])
def test_map_and_place_take_joint_files(flat, tmp_path, capsys):
    clips, out = write_classes(tmp_path / "clips", 8, timed=False, flat=flat), tmp_path / "map"
    assert main(["map", str(clips), "--out", str(out)])
    assert "--fps" in capsys.readouterr().err
    assert not main(["map", str(clips), "--out", str(out), "--fps", "30"])
    state = Project(out).read()
    assert (len(state.footage), len(state.rows), state.problems) == (8, 8, {})
    page = (out / "map.html").read_text("utf-8")
    assert (data_of(page)["view"] is None, "image/webp" in page) == (flat, True)
    new = make_track("leg", 1.6, flat=flat, spelling="short")
    assert not main(["place", str(out), str(write_track(tmp_path / "new.csv", new, timed=False))])
    assert "belongs with leg" in capsys.readouterr().out


def test_compare_and_predict_take_joint_files(tmp_path, capsys):
    clips, options = write_classes(tmp_path / "clips", 12), ["--out", str(tmp_path / "out")]
    options += ["--methods", "twmhi-vgg", "--vgg-weights", "random", "--folds", "2"]
    assert not main(["compare", str(clips), *options])
    assert "100.0%" in capsys.readouterr().out
    data = sk.load_clips(clips)
    model = make_pipeline(TWMHI(), sk.TemplateFeatures(), LogisticRegression())
    sk.save_model(model.fit(data.clips, data.target), saved := tmp_path / "model.sktwmhi")
    new = write_track(tmp_path / "new.csv", make_track("leg", 1.6, yaw=90, spelling="short"))
    assert not main(["predict", str(saved), str(new)])
    assert " leg " in capsys.readouterr().out


def test_the_trackers_functions_hand_a_track_on():
    track = make_track()
    assert sk.track_athlete(track).joints == pytest.approx(track.joints)
    frames = np.concatenate([frame.joints for frame in iter_track(track, rate=10)])
    assert frames == pytest.approx(track.joints[::3])
    assert (shows_person([track]), choose_athletes([track])) == (True, (None,))
