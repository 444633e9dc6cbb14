import io
import json
import pickle
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from blocks import figures
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, LeaveOneGroupOut
from sklearn.pipeline import make_pipeline
from stick_films import Studio, swing
from stick_people import film, stick_track

import sktwmhi
from sktwmhi import FrameDifference, InputError, load_model, make_swings, save_model
from sktwmhi.output import model_file
from sktwmhi.output.model_schema import SCHEMA
from sktwmhi.search.regions import RegionTWMHI

VERSION_1 = Path(__file__).parent / "version_1"
EXPECTED = json.loads((VERSION_1 / "expected.json").read_bytes())
BLANK = dict.fromkeys(SCHEMA["MotionClassifier"].attributes)


@pytest.fixture(scope="module")
def swings():
    return make_swings(n_clips=6, random_state=0)


@pytest.fixture(scope="module")
def classifier(swings):
    model = sktwmhi.MotionClassifier(mask=FrameDifference(threshold=18))
    return model.fit(swings.clips, swings.target.astype(object))


@pytest.fixture
def saved(classifier, tmp_path):
    save_model(classifier, tmp_path / "model")
    return tmp_path / "model"


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def handwritten(path, fitted, members=(), version=2, **model):
    """Write a file from the documented format alone."""
    model = {"type": "estimator", "class": "MotionClassifier", "params": {}, **model}
    manifest = {"format": "sktwmhi-model", "version": version, "model": {**model, "fitted": fitted}}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in [("model.json", json.dumps(manifest)), *members]:
            archive.writestr(name, content)
    return path


def test_a_classifier_comes_back_whole(classifier, swings, saved):
    loaded = load_model(saved)
    assert repr(loaded) == repr(classifier)
    assert vars(loaded).keys() == vars(classifier).keys()
    assert loaded.predict(swings.clips).tolist() == classifier.predict(swings.clips).tolist()
    assert (loaded.predict_proba(swings.clips) == classifier.predict_proba(swings.clips)).all()
    save_model(loaded, saved.with_name("again"))
    assert saved.with_name("again").read_bytes() == saved.read_bytes()


def test_a_form_map_comes_back_whole(swings, tmp_path):
    form_map = sktwmhi.FormMap(n_groups=2).fit(swings.clips)
    save_model(form_map, tmp_path / "map")
    loaded = load_model(tmp_path / "map")
    assert (loaded.transform(swings.clips) == form_map.transform(swings.clips)).all()
    assert (loaded.predict(swings.clips) == form_map.predict(swings.clips)).all()


def test_the_schema_holds_all_fitted_state(classifier, swings, monkeypatch):
    words = sktwmhi.BagOfVideoWords(n_words=4, n_components=2, n_cuboids=10)
    parts = [classifier, classifier.mask, sktwmhi.MotionClassifier().fit(*figures(12))]
    parts += [sktwmhi.FormMap(2, features=kind).fit(swings.clips) for kind in (None, words)]
    parts += [sktwmhi.MotionRegressor().fit(swings.clips[:3], [1.5, 2, 4])]
    templates = ("MHI", "TWMHI", "TemplateBank", "MotionEnergyImage", "DynamicImage")
    parts += [getattr(sktwmhi, name)().fit(swings.clips) for name in templates]
    parts += [RegionTWMHI([[0, 1]], [(0, 0, 1)]).fit(swings.clips)]
    parts += [sktwmhi.AutoImportanceSearch(step=40, cv=2).fit(swings.clips, swings.target)]
    parts += [sktwmhi.TemplateFeatures().fit(np.zeros((1, 8, 8)))]
    parts += [sktwmhi.PoseFeatures().fit(film(monkeypatch, [stick_track()]))]
    studio, rng = Studio(monkeypatch), np.random.default_rng(7)
    clips = [studio.film(rng, swing(rng), pan=6) for _ in range(10)]
    parts += [sktwmhi.MotionClassifier().fit(clips, [0, 1] * 5)]
    for part in parts:
        params = part.get_params(deep=False) if hasattr(part, "get_params") else {}
        state = {name: value for name, value in vars(part).items() if name not in params}
        state.pop("_rows", None)  # which a loaded member makes again
        assert state.keys() == set(SCHEMA[type(part).__name__].attributes.values())
        values = [*state.values(), *state.get("kernels", ())]
        parts += [value for value in values if type(value).__name__ in SCHEMA]
    # Of these, only what predicts is stored, and in a form of its own.
    in_part = {"VGGClassifier", "LogisticRegression", "Ridge", "RidgeCV", "Rounded"}
    stored = {name for name in SCHEMA if SCHEMA[name].attributes and "KFold" not in name}
    assert stored - {type(part).__name__ for part in parts} == in_part


def test_an_attribute_can_be_renamed_without_changing_the_format(saved, monkeypatch):
    monkeypatch.setitem(SCHEMA["MotionClassifier"].attributes, "sharpness_", "_renamed")
    model = load_model(saved)
    assert model._renamed > 0 and not hasattr(model, "sharpness_")
    save_model(model, saved.with_name("again"))
    assert saved.with_name("again").read_bytes() == saved.read_bytes()


@pytest.mark.parametrize("name", EXPECTED)
def test_version_1_files_predict_as_they_did_also_when_saved_again(name, tmp_path):
    clips, expected = figures(2, seed=9, twitch=[12])[0], EXPECTED[name]
    save_model(load_model(VERSION_1 / name), tmp_path / name)
    for model in map(load_model, (VERSION_1 / name, tmp_path / name)):
        assert model.predict(clips).tolist() == expected["labels"]
        values = (model.transform if "differences" in expected else model.predict_proba)(clips)
        np.testing.assert_allclose(values, expected["values"], atol=1e-4)
        if "differences" in expected:
            sizes = [placement.difference.size for placement in model.place(clips)]
            assert sizes == pytest.approx(expected["differences"], rel=1e-3)


def test_version_1_files_keep_their_window_caution_and_advice():
    scan, doubted = (load_model(VERSION_1 / f"{name}.sktwmhi") for name in ("scan", "doubted"))
    assert scan.window_ == sktwmhi.Window(1.2, has_event=True, mirror=True, from_files=False)
    assert (scan.caution_, scan.mask.threshold) == (None, 18)
    assert (scan.body, bool(scan.body_)) == (False, False)
    assert doubted.caution_.startswith("no difference was found")
    assert doubted.window_.duration == pytest.approx(40 / 30)
    groups = load_model(VERSION_1 / "class.sktwmhi").notes_["groups"]
    assert [group["advice"] for group in groups] == ["Chin in.", "Kick up."]


def test_every_kind_of_value_is_read_as_documented(tmp_path):
    items = [
        {"type": "array", "file": "arrays/0.npy"},
        {"type": "scalar", "file": "arrays/1.npy"},
        {"type": "objects", "items": ["a", None]},
        {"type": "dict", "items": [[1, [True, 0.5]]]},
        {"type": "float", "text": "-inf"},
        {"type": "estimator", "class": "GammaImportance", "params": {"alpha": 8}, "fitted": {}},
    ]
    members = [("arrays/0.npy", npy(["é"])), ("arrays/1.npy", npy(np.float32(2)))]
    fitted = BLANK | {"classes_": {"type": "tuple", "items": items}}
    model = load_model(handwritten(tmp_path / "model", fitted, members))
    expected = (
        np.array(["é"]),
        np.float32(2),
        np.array(["a", None]),
        {1: [True, 0.5]},
        -np.inf,
        sktwmhi.GammaImportance(alpha=8),
    )
    assert repr(model.classes_) == repr(expected)
    save_model(model, tmp_path / "again")
    assert repr(load_model(tmp_path / "again").classes_) == repr(expected)


def test_only_fitted_models_of_the_listed_kinds_are_saved(classifier, tmp_path):
    class MotionClassifier(sktwmhi.MotionClassifier):
        pass

    for other in (make_pipeline(sktwmhi.MHI()), FrameDifference(), MotionClassifier()):
        with pytest.raises(InputError, match=r"takes a MotionClassifier, .* from clips, got"):
            save_model(other, tmp_path / "model")
    with pytest.raises(NotFittedError, match="Call fit before save_model"):
        save_model(clone(classifier), tmp_path / "model")
    assert list(tmp_path.iterdir()) == []


def test_a_failed_save_keeps_the_old_file(saved, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    before, model = saved.read_bytes(), load_model(saved)
    monkeypatch.setattr(zipfile.ZipFile, "writestr", full_disk)
    with pytest.raises(OSError, match="No space"):
        save_model(model, saved)
    with pytest.raises(InputError, match=r"MotionClassifier\.mask holds a function"):
        save_model(model.set_params(mask=full_disk), saved)
    assert (list(saved.parent.iterdir()), saved.read_bytes()) == ([saved], before)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 4}, "format version is 4.*Upgrade"),
        ({"params": {"novelty": 1}}, "sets 'novelty'.*Upgrade"),
        ({"class": "collections.Counter"}, "not allowed"),
        ({"class": "FrameDifference", "fitted": {}}, "holds a FrameDifference, not a"),
        ({"fitted": {}}, "not fitted"),
        ({"fitted": BLANK | {"predict": 1}}, "damaged"),
        ({"fitted": BLANK | {"__class__": 1}}, "damaged"),
        ({"fitted": {"classes_": 1}}, "damaged"),
        ({"members": [("x", npy(np.array([{}])))]}, "damaged"),
        (
            {"members": [("x", npy([1]).replace(b"(1,), }" + b" " * 15, b"(%d,), }" % 10**15))]},
            "dam",
        ),
        ({"members": []}, "damaged"),
    ],
)
def test_a_file_outside_the_format_is_refused(tmp_path, changes, message):
    fitted = BLANK | {"classes_": {"type": "array", "file": "x"}}
    sound = {"fitted": fitted, "members": [("x", npy([1]))]}
    assert load_model(handwritten(tmp_path / "model", **sound)).classes_ == [1]
    with pytest.raises(InputError, match=f"model: .*{message}"):
        load_model(handwritten(tmp_path / "model", **{**sound, **changes}))


def test_foreign_and_missing_files_are_named(tmp_path):
    (tmp_path / "pickle").write_bytes(pickle.dumps({}))
    (tmp_path / "empty").touch()
    np.savez(tmp_path / "arrays.npz", a=[1])
    for name in ("pickle", "empty", "arrays.npz"):
        with pytest.raises(InputError, match=f"{name}: this is not a sktwmhi model file"):
            load_model(tmp_path / name)
    with pytest.raises(InputError, match="absent: No such file"):
        load_model(tmp_path / "absent")


def test_damage_is_refused_or_changes_nothing(saved):
    whole, rng = saved.read_bytes(), np.random.default_rng(0)
    saved.write_bytes(whole[:-30])
    with pytest.raises(InputError, match="damaged"):
        load_model(saved)
    for position in [*rng.integers(0, len(whole), 20), *range(-300, 300, 11)]:
        damaged = bytearray(whole)
        damaged[position] ^= 0xFF
        saved.write_bytes(damaged)
        try:
            model = load_model(saved)
        except InputError:
            continue
        save_model(model, saved)
        assert saved.read_bytes() == whole


def test_the_size_limit_holds_both_ways(classifier, saved, monkeypatch):
    monkeypatch.setattr(model_file, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="at most"):
        load_model(saved)
    with pytest.raises(InputError, match="at most"):
        save_model(classifier, saved)


def test_loading_a_classifier_imports_neither_torch_nor_the_form_map(saved):
    code = (
        "import sys, sktwmhi; sktwmhi.load_model(sys.argv[1]);"
        "print({'torch', 'sktwmhi.forms.estimator'} & set(sys.modules))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", code, saved], text=True).strip() == "set()"
    )


def test_a_folder_is_no_place_to_save_but_gives_its_one_model(tmp_path):
    data = make_swings(2, size=64, random_state=0)
    model = sktwmhi.MotionClassifier().fit(data.clips, data.target)
    with pytest.raises(InputError, match="this is a folder"):
        save_model(model, tmp_path)
    save_model(model, tmp_path / "a.sktwmhi")
    assert load_model(tmp_path).classes_.tolist() == model.classes_.tolist()
    save_model(model, tmp_path / "b.sktwmhi")
    with pytest.raises(InputError, match=r"holds a.sktwmhi, b.sktwmhi"):
        load_model(tmp_path)


@pytest.mark.parametrize("cv", [LeaveOneGroupOut(), GroupKFold(2), KFold(2, shuffle=True)])
def test_a_search_keeps_its_splitter(cv, tmp_path):
    data = make_swings(12, size=48, random_state=0)
    search = sktwmhi.AutoImportanceSearch(step=40, cv=cv, size=24)
    groups = None if type(cv) is KFold else np.arange(12) // 6
    save_model(search.fit(data.clips, data.target, groups), tmp_path / "model")
    assert repr(load_model(tmp_path / "model").cv) == repr(cv)


def test_a_grid_search_is_saved_as_its_best_estimator(tmp_path):
    data = make_swings(8, size=48, random_state=0)
    pipe = make_pipeline(sktwmhi.MHI(), sktwmhi.TemplateFeatures(), LogisticRegression())
    grid = GridSearchCV(pipe, {"mhi__size": [24, 32]}, cv=2).fit(data.clips, data.target)
    save_model(grid, tmp_path / "model")
    saved = load_model(tmp_path / "model")
    assert np.array_equal(saved.predict_proba(data.clips), grid.predict_proba(data.clips))
