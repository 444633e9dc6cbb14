"""What a model file stores of each class, and how earlier versions become the present one.

- To rename an attribute or move a class, change only what `SCHEMA` points to.
- Older files don't set a new parameter, so its default or their conversion must give the old
  behaviour.
- A new key, or a new meaning of a parameter, a key or a feature, needs a new version and a
  conversion. tests/features/test_stability.py fails when a feature's values change.
- tests/output/version_1 and version_2 hold files that each release wrote, with its answers. Never
  write them again with newer code; add a folder for each new version.
- Their joints come from tests/mock_athletes.py. When the tracker's interface changes, adapt that
  file and keep its joints and pictures.
"""

import importlib
from typing import Any, NamedTuple

from ..observation import BodyUse
from ..video import Window

FORMAT_VERSION = 3


class Entry(NamedTuple):
    """Where a class lives, and the attribute that each of the file's keys stands for."""

    module: str
    attributes: dict[str, str]
    optional: tuple[str, ...] = ()  #: the keys that only some fits set


def _entry(module: str, same: str = "", optional: str = "", **renamed: str) -> Entry:
    names = f"{same} {optional}".split()
    return Entry(module, {name: name for name in names} | renamed, tuple(optional.split()))


# The keys are the format. To rename an attribute or move a class, change only what they point to.
SCHEMA = {
    "MotionClassifier": _entry(
        "classifier.estimator",
        "classes_ window_ body_ ensemble_ novelty_ calibrated_ sharpness_ caution_",
    ),
    "MotionRegressor": _entry(
        "classifier.estimator",
        "window_ body_ ensemble_ novelty_ calibrated_ slope_ error_ caution_",
    ),
    "BodyUse": _entry("observation", "roles note"),
    "Ensemble": _entry("classifier.ensemble", "outcome pixels body body_share"),
    "Classes": _entry("classifier.outcome", "priors"),
    "Measurement": _entry("classifier.outcome", "mean scale"),
    "Novelty": _entry("classifier.novelty", "pixels body"),
    "Centres": _entry("classifier.novelty", "means sizes limit"),
    "Member": _entry("classifier.pixels", "scaling weights bias scan scan_share"),
    "Whitening": _entry("classifier.pixels", "mean whitening"),
    "Balance": _entry("classifier.actions", "mean factors"),
    "BodyMember": _entry(
        "classifier.body",
        "usual names places poses recordings scale kernels scaling scan scan_share "
        "actions actions_share",
    ),
    "Usual": _entry("classifier.measures", "median spread weights width"),
    "Duals": _entry("classifier.kernel", "widths weights bias"),
    "PartScaling": _entry("classifier.body", "mean scale pose axes"),
    "Scan": _entry("classifier.scan", "references grids filters biases log_weights"),
    "PartScan": _entry("classifier.scan", "filters biases log_weights"),
    "FormMap": _entry(
        "forms.estimator",
        "embedding_ labels_ groups_ typical_ centrality_ neighbors_ unlike_ distinct_ features_ "
        "follows_scene_ body_ view_ window_ notes_",
        space="_space",
        profiles="_profiles",
    ),
    "FormSpace": _entry("forms.space", "centre vectors basis metric points weights offsets"),
    "Rounded": _entry("forms.rounding", "multiples step"),
    "Profiles": _entry("forms.difference", "maps far means spread limits"),
    "Window": _entry(
        "video",
        "before after has_event fixed roi fps mirror from_files whole duration follow",
        optional="joints flat",
    ),
    "MotionFeatures": _entry("features.motion", "mean_ whitening_ window_"),
    "PoseFeatures": _entry("features.pose", "mean_ factors_ window_"),
    "BagOfVideoWords": _entry("features.video_words", "mean_ components_ vocabulary_ window_"),
    **dict.fromkeys(
        ("MHI", "TWMHI", "TemplateBank", "MotionEnergyImage", "DynamicImage"),
        _entry("templates", "box_ window_"),
    ),
    "AutoImportanceSearch": _entry(
        "search.estimator",
        "peaks_ scores_ chance_ importance_ best_estimator_ template_ measured_ window_",
        optional="classes_ crop_ width_ regions_ candidates_",
    ),
    "RegionTWMHI": _entry("search.regions", "box_ window_"),
    "TemplateFeatures": _entry("features.template", "n_channels_ channels_"),
    "VGGClassifier": _entry(
        "nets.vgg", "classes_ n_channels_ weights_ loss_curve_ device_ precision_", arrays="_arrays"
    ),
    "Pipeline": _entry("sklearn.pipeline"),
    "LogisticRegression": _entry("sklearn.linear_model", "classes_ coef_ intercept_"),
    "Ridge": _entry("sklearn.linear_model", "coef_ intercept_"),
    "RidgeCV": _entry("sklearn.linear_model", "coef_ intercept_ alpha_"),
    **dict.fromkeys(
        ("KFold", "StratifiedKFold", "GroupKFold", "StratifiedGroupKFold"),
        _entry("sklearn.model_selection", "n_splits shuffle random_state"),
    ),
    **dict.fromkeys(("LeaveOneOut", "LeaveOneGroupOut"), _entry("sklearn.model_selection")),
    "FrameDifference": _entry("observation.masks"),
    "BackgroundSubtraction": _entry("observation.masks"),
    "AthleteDifference": _entry("observation.athlete_mask"),
    "BodyMask": _entry("observation.masks"),
    "GammaImportance": _entry("importance"),
    "WindowImportance": _entry("importance"),
    "InterpolatedImportance": _entry("importance"),
}


def class_named(name: str) -> Any:
    """Return one of the schema's classes, importing no other."""
    module = SCHEMA[name].module
    module = module if module.startswith("sklearn.") else f"..{module}"
    return getattr(importlib.import_module(module, __package__), name)


def build(name: str, params: dict[str, Any], fitted: dict[str, Any]) -> Any:
    """Return an estimator or a part of one from its stored values, which are all there or none."""
    kind, (_, attributes, optional) = class_named(name), SCHEMA[name]
    if fitted and {*fitted, *optional} != attributes.keys():
        raise ValueError(f"{name} has the keys {list(fitted)}")
    state = {attribute: fitted[key] for key, attribute in attributes.items() if key in fitted}
    if not hasattr(kind, "get_params"):
        return kind(**state)
    estimator = kind(**params)
    for attribute, value in state.items():
        setattr(estimator, attribute, value)
    return estimator


def from_version_1(name: str, params: dict[str, Any], fitted: dict[str, Any]) -> dict[str, Any]:
    """Return an estimator's state in version 2, and add to its parameters that it has no body."""
    if isinstance(window := fitted.get("window_"), dict):
        window["has_event"], window["from_files"] = window.pop("event"), window.pop("files")
        fitted["window_"] = Window(**window)
    elif "window_" in fitted:  # the features of a map, which gives them its own window
        fitted["window_"] = Window()
    if name == "MotionClassifier" and fitted:
        model = fitted.pop("model_")
        fitted["caution_"] = str(model.pop("caution", "")) or None
        params["body"], fitted["body_"], priors = False, BodyUse(), model.pop("priors")
        model["scaling"] = build("Whitening", {}, {k: model.pop(k) for k in ("mean", "whitening")})
        if scan := model["scan"]:
            scan["log_weights"], _ = scan.pop("votes"), scan.pop("evidence")
            model["scan"] = build("Scan", {}, scan)
        members = {"pixels": build("Member", {}, model), "body": None, "body_share": 0.0}
        outcome = build("Classes", {}, {"priors": priors})
        fitted["ensemble_"] = build("Ensemble", {}, {"outcome": outcome, **members})
        fitted["novelty_"] = build("Novelty", {}, {})
    if name == "FormMap" and fitted:
        params["body"] = False
        fitted |= {"body_": BodyUse(), "view_": None, "follows_scene_": False}
        for key, part in (("space", "FormSpace"), ("profiles", "Profiles")):
            fitted[key] = build(part, {}, {k: fitted.pop(f"_{k}") for k in SCHEMA[part].attributes})
    # Version 1 also kept whatever else looked like fitted state, such as scikit-learn's own.
    return {key: value for key, value in fitted.items() if key in SCHEMA[name].attributes}
