"""Whole pipelines, as the scikit-learn page describes them."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from tiny_nets import TINY
from toy_clips import sliding_bars

from sktwmhi import (
    MHI,
    TWMHI,
    AutoImportanceSearch,
    BadClipsError,
    Clip,
    InputError,
    MotionFeatures,
    TemplateBank,
    TemplateFeatures,
    VGGClassifier,
    WindowImportance,
    check_clips,
    load_clips,
    load_model,
    save_model,
)
from sktwmhi.cli import main
from sktwmhi.search.regions import RegionTWMHI
from sktwmhi.video import write_video

X, Y = sliding_bars(8)


def vgg(**changes):
    return VGGClassifier(**TINY["VGGClassifier"] | changes)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bars")
    for index, frames in enumerate(X):
        write_video(folder / f"{index}.mp4", frames, 30)
    return [str(folder / f"{index}.mp4") for index in range(len(X))]


@pytest.mark.parametrize("last", [[vgg()], [TemplateFeatures(), LogisticRegression()]])
def test_pandas_output_changes_no_prediction(last):
    pipe = make_pipeline(TemplateBank(2, size=32), *last)
    expected = pipe.fit(X, Y).predict_proba(X)
    result = pipe.set_output(transform="pandas").fit(X, Y).predict_proba(X)
    assert result == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("kind", ["gradients", "pixels", "hog", "hu", "vgg"])
def test_the_templates_moment_reaches_the_features_names(kind):
    features = TemplateFeatures(kind, "random")
    pipe = make_pipeline(TWMHI(WindowImportance(20, 4), size=32), features)
    names = pipe.fit(X[:1]).get_feature_names_out().tolist()
    assert pipe.set_output(transform="pandas").fit_transform(X[:1]).columns.tolist() == names
    assert all(", steps 16 to 24, TWMHI " in name for name in names)


@pytest.mark.parametrize(
    ("steps", "channel"),
    [([MotionFeatures()], "net heading"), ([MHI(), TemplateFeatures("pixels")], "level")],
)
def test_names_say_the_right_way_and_place(steps, channel):
    table = make_pipeline(*steps).set_output(transform="pandas").fit_transform(X)
    lead = (table[Y == "right"].mean() - table[Y == "left"].mean()).filter(like=channel)
    if channel == "level":  # the latest motion is the brightest
        assert int(lead.idxmax().split(",")[0].split()[-1]) > 12
    else:
        assert lead.groupby(lambda name: name.split()[-1]).mean().idxmax() == "right"


def test_a_data_frame_is_read_like_its_file(files, tmp_path):
    frame = pd.DataFrame(
        {"Video": files[:3], "Impact frame": [9, 8.0, 9], "label": ["a", "b", None]}
    )
    frame = frame.assign(crop=[(0, 0, 40, 40)] * 3, mirror=[True, False, True], athlete=[1, 2, 1])
    frame.to_csv(tmp_path / "table.csv", index=False)
    ours, theirs = load_clips(frame), load_clips(tmp_path / "table.csv")
    for key in ("clips", "target", "groups", "names", "n_unlabelled", "columns"):
        assert repr(ours[key]) == repr(theirs[key])
    assert ours.table is None and len(ours.clips) == 2
    assert repr(check_clips(frame)[:2]) == repr(ours.clips) and len(check_clips(frame)) == 3
    timed = pd.DataFrame({"file": files[:1], "event": pd.to_timedelta([250], "ms")})
    assert check_clips(timed)[0].event == 0.25


@pytest.mark.parametrize(
    ("columns", "error", "message"),
    [
        ({"event_seconds": [0.2, np.nan]}, BadClipsError, "DataFrame, row y.*event cell is empty"),
        ({"event": [5, 6]}, InputError, "seconds or a frame number"),
        ({"side_impact": [0.1, 0.2]}, InputError, "'side_impact' would not be read"),
        ({"dropped": ["no", "yes"]}, InputError, "dropped"),
    ],
)
def test_no_row_or_time_of_a_data_frame_is_lost(files, columns, error, message):
    with pytest.raises(error, match=message):
        MHI().fit(pd.DataFrame({"file": files[:2], **columns}, ["x", "y"]))


@pytest.mark.parametrize("as_clips", [False, True])
def test_two_cameras_see_what_neither_does_alone(files, as_clips):
    side, front = np.arange(16) % 8, np.arange(16) // 8 + np.arange(16) % 4 * 2
    y = np.char.add(Y[side], Y[front])
    table = pd.DataFrame({"side": np.take(files, side), "front": np.take(files, front)})
    table = table.map(lambda file: Clip(file, 0.3)) if as_clips else table.assign(event_seconds=0.3)

    def score(*cameras):
        view = make_pipeline(MHI(), TemplateFeatures())
        views = [(c, view, c if as_clips else [c, "event_seconds"]) for c in cameras]
        pipe = make_pipeline(ColumnTransformer(views), RidgeClassifier())
        names = pipe.fit(table, y)[0].get_feature_names_out()
        assert names[-1].startswith(f"{cameras[-1]}__row 8 column 8, steps 20 to 40, MHI")
        return cross_val_score(pipe, table, y, cv=2).mean()

    assert score("side", "front") == 1 and score("side") <= 0.5


@pytest.mark.parametrize("fine_tune", [False, True])
def test_the_signature_pipeline_predicts_from_its_file_alone(files, fine_tune, tmp_path, capsys):
    from safetensors.torch import save_file

    start = vgg()._trunk().network.state_dict()
    save_file({k: v.contiguous() for k, v in start.items()}, weights := tmp_path / "w.safetensors")
    net = vgg(weights=weights, fine_tune=fine_tune, mixed_precision=False)
    pipe = make_pipeline(TWMHI(WindowImportance(20), size=32), net)
    pipe.fit([Clip(file, 0.3, 0.2) for file in files], Y)
    save_model(pipe, model := tmp_path / "pipe.sktwmhi")
    weights.unlink()
    expected = pipe.predict_proba([Clip(files[1], 0.3)])[0]
    assert main(["predict", str(model), files[1], "--event", "0.3", "--format", "json"]) == 0
    out, err = capsys.readouterr()
    assert list(json.loads(out)[0]["probabilities"].values()) == pytest.approx(expected, abs=1e-6)
    assert "not calibrated" in err
    save_model(load_model(model), tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == model.read_bytes()


@pytest.mark.parametrize(
    ("search", "y"),
    [
        (AutoImportanceSearch(step=20, cv=2, size=32), np.where(Y == "left", 90.5, 99)),
        (AutoImportanceSearch(vgg(), "gamma", 30, 2, size=32), Y),
    ],
)
def test_a_search_predicts_from_its_file(files, search, y, tmp_path, capsys):
    save_model(search.fit(files, y), model := tmp_path / "search.sktwmhi")
    assert main(["predict", str(model), *files[:2], "--format", "json"]) == 0
    rows = json.loads(capsys.readouterr().out)
    expected = pytest.approx(search.predict(files[:2]).tolist())
    assert [row.get("label") or row["value"] for row in rows] == expected


def test_a_template_of_regions_is_saved(tmp_path):
    template = RegionTWMHI([WindowImportance(10), WindowImportance(30)], [(0, 0, 0.5)] * 2, size=32)
    pipe = make_pipeline(template, TemplateFeatures(), LogisticRegression()).fit(X, Y)
    save_model(pipe, tmp_path / "model")
    assert np.array_equal(load_model(tmp_path / "model").predict_proba(X), pipe.predict_proba(X))


def test_a_step_that_cannot_be_stored_is_named(tmp_path):
    pipe = make_pipeline(MHI(), TemplateFeatures(), RidgeClassifier()).fit(X, Y)
    with pytest.raises(InputError, match=r"holds a RidgeClassifier.*joblib"):
        save_model(pipe, tmp_path / "model")
