"""The TW-MHI paper's pipeline on real clips: its grid search, its training and its Table 2."""

import time
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import torch
from _common import hardware, real_clips, regenerate, table, target
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.model_selection import (
    GridSearchCV,
    LeaveOneGroupOut,
    StratifiedGroupKFold,
    cross_validate,
)
from sklearn.pipeline import make_pipeline
from sklearn.utils import Bunch

import sktwmhi as sk
from sktwmhi import TWMHI, GammaImportance, VGGClassifier, load_clips
from sktwmhi.motion.figures import SIZE
from sktwmhi.nets.hardware import pick_device
from sktwmhi.nets.hub import IMAGE_MODEL
from sktwmhi.observation import Needs, observe

GRID = {"twmhi__importance__alpha": [8, 10, 12], "twmhi__importance__theta": [2, 3]}
VIEWS = {"camera": "As filmed", "front": "Turned to the front"}
FRAMES = {"size": 112, "crop": "none"}


def machine() -> str:
    is_cuda = pick_device("auto").type == "cuda"
    return f"{torch.cuda.get_device_name() if is_cuda else hardware()}, torch {torch.__version__}"


def gestures() -> list[str]:
    data = load_clips(real_clips("gestures") / "labels.csv")
    paths = [str(clip.path) for clip in data.clips]
    pipeline = make_pipeline(TWMHI(GammaImportance(12, 3)), VGGClassifier())
    start = time.perf_counter()
    result = cross_validate(
        GridSearchCV(pipeline, GRID, cv=LeaveOneGroupOut(), error_score="raise"),
        paths,
        data.target,
        groups=data.groups,
        cv=LeaveOneGroupOut(),
        params={"groups": data.groups},
        return_estimator=True,
        return_indices=True,
        error_score="raise",
    )
    seconds, accuracy = time.perf_counter() - start, result["test_score"].mean()
    rows = [
        {
            "Person left out": data.groups[test[0]],
            "Chosen α": search.best_params_["twmhi__importance__alpha"],
            "Chosen θ": search.best_params_["twmhi__importance__theta"],
            "Accuracy": f"{score:.1%}",
        }
        for search, score, test in zip(
            result["estimator"], result["test_score"], result["indices"]["test"], strict=True
        )
    ]
    target("The accuracy", accuracy, at_least=0.9)
    return [
        table(rows),
        f"The mean is **{accuracy:.1%}**. It took {seconds:.0f} s on {hardware()}.",
    ]


def recipe() -> list[str]:
    data = load_clips(real_clips("gestures") / "labels.csv")
    X, is_new = TWMHI(size=32).fit_transform(data.clips), data.groups == "p3"
    net = VGGClassifier.paper_recipe(size=32, batch_size=int(np.sum(~is_new)))
    start = time.process_time()
    losses = net.fit(X[~is_new], data.target[~is_new]).loss_curve_
    seconds, right = time.process_time() - start, net.predict(X[is_new]) == data.target[is_new]
    return [
        f"In {len(losses)} epochs the loss fell from {losses[0]:.2f} to {losses[-1]:.1g}, and "
        f"{right.sum()} of the third person's {len(right)} clips were right. Training took "
        f"{seconds:.0f} s of one core, in {net.precision_} ({machine()})."
    ]


def around_athlete(clip: sk.Clip) -> sk.Clip:
    """Return the clip cut to one box that holds the tracked athlete, like the paper's square."""
    joints = sk.track_athlete(clip).joints.reshape(-1, 2)
    low, high = np.nanpercentile(joints, [1, 99], axis=0)
    reach = 0.6 * np.max(high - low)
    low, high = np.clip(
        (low + high) / 2 + [[-reach], [reach]], 0, observe(clip, Needs()).timing.size
    ).astype(int)
    return replace(clip, roi=(*low.tolist(), *(high - low).tolist()))


@cache
def tennis() -> Bunch:
    """Return the labels, the folds of whole scenes, and the frames that the RGB networks get."""
    data = load_clips(real_clips("tennis") / "labels.csv")
    data.folds = list(StratifiedGroupKFold(5).split(data.target, data.target, data.recordings))
    data.frames = sk.C3DClassifier(**FRAMES).frames([*map(around_athlete, data.clips)])
    return data


def templates(view: str) -> dict[str, list[np.ndarray]]:
    """Return, for each method and fold, all clips' templates as 8-bit pictures."""
    data, settings = tennis(), {"mask": sk.BodyMask(view), "size": SIZE}

    def of_fold(maker: Any, train: np.ndarray) -> np.ndarray:
        groups = {"groups": data.recordings[train]} if hasattr(maker, "probe") else {}
        maker.fit([data.clips[i] for i in train], data.target[train], **groups)
        return np.rint(255 * maker.transform(data.clips)).astype(np.uint8)

    makers = {
        "MHI": sk.MHI(**settings),
        "TW-MHI, heuristic (α = 12, θ = 3)": TWMHI(**settings),
        "TW-MHI, the paper's search": sk.AutoImportanceSearch(probe="gamma", **settings),
        "The default search, with channels": sk.AutoImportanceSearch(channels=True, **settings),
    }
    return {name: [of_fold(maker, a) for a, _ in data.folds] for name, maker in makers.items()}


def n_right(net: Any, X: np.ndarray, y: np.ndarray, train: np.ndarray, test: np.ndarray) -> int:
    X = X / np.float32(255) if isinstance(net, VGGClassifier) else X
    return int(np.sum(clone(net).fit(X[train], y[train]).predict(X[test]) == y[test]))


def accuracy(net: Any, by_fold: list[np.ndarray]) -> str:
    data = tennis()
    folds = zip(by_fold, data.folds, strict=True)
    right = Parallel(-1)(delayed(n_right)(net, X, data.target, *fold) for X, fold in folds)
    return f"{sum(right) / len(data.target):.1%}"


def table2() -> list[str]:
    nets = {"frozen": VGGClassifier(), "trained": VGGClassifier.paper_recipe(layer="pool5")}
    rows: dict[str, dict[str, object]] = {}
    for view, words in VIEWS.items():
        for name, by_fold in templates(view).items():
            row = rows.setdefault(name, {"VGG16 on": name})
            row |= {f"{words}, {kind}": accuracy(net, by_fold) for kind, net in nets.items()}
            print(row, flush=True)
    return [table(list(rows.values())), f"Measured on {machine()}."]


def on_frames(nets: dict[str, Any]) -> list[str]:
    by_fold = [tennis().frames] * len(tennis().folds)
    rows = [
        {"On RGB frames": name, "Accuracy": accuracy(net, by_fold)} for name, net in nets.items()
    ]
    return [table(rows), f"Measured on {machine()}."]


def trained() -> list[str]:
    return on_frames(
        {
            "VGG16 up to `pool5`, and an LSTM": sk.VGGLSTMClassifier(layer="pool5", **FRAMES),
            "C3D, from random weights": sk.C3DClassifier(weights="random", **FRAMES),
        }
    )


def vivit() -> list[str]:
    net = sk.ViViTClassifier(weights=IMAGE_MODEL, n_frames=8, fine_tune=False, **FRAMES)
    return on_frames({"ViViT, a frozen ImageNet ViT on 8 frames": net})


if __name__ == "__main__":
    tables = (gestures, recipe, table2, trained, vivit)
    regenerate(__file__, {measure.__name__: measure for measure in tables})
