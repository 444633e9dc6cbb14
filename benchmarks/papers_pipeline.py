"""The TW-MHI paper's Table 2 on real tennis strokes. The `trained` table needs a GPU."""

from functools import cache, partial
from typing import Any

import numpy as np
import torch
from _common import hardware, real_clips, regenerate, table
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.model_selection import (
    StratifiedGroupKFold,
)
from sklearn.utils import Bunch

import sktwmhi as sk
from sktwmhi import TWMHI, VGGClassifier, load_clips
from sktwmhi.motion.figures import SIZE
from sktwmhi.nets.hardware import pick_device

VIEWS = {"camera": "As filmed", "front": "Turned to the front"}


def machine() -> str:
    is_cuda = pick_device("auto").type == "cuda"
    return f"{torch.cuda.get_device_name() if is_cuda else hardware()}, torch {torch.__version__}"


@cache
def tennis() -> Bunch:
    """Return the clips, their labels and the folds of whole scenes."""
    data = load_clips(real_clips("tennis") / "labels.csv")
    data.folds = list(StratifiedGroupKFold(5).split(data.target, data.target, data.recordings))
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
    X = X / np.float32(255)
    return int(np.sum(clone(net).fit(X[train], y[train]).predict(X[test]) == y[test]))


def accuracy(net: Any, by_fold: list[np.ndarray]) -> str:
    data = tennis()
    folds = zip(by_fold, data.folds, strict=True)
    right = Parallel(-1)(delayed(n_right)(net, X, data.target, *fold) for X, fold in folds)
    return f"{sum(right) / len(data.target):.1%}"


def table2(net: VGGClassifier) -> list[str]:
    rows: dict[str, dict[str, object]] = {}
    for view, words in VIEWS.items():
        for name, by_fold in templates(view).items():
            row = rows.setdefault(name, {"VGG16 on": name})
            row[words] = accuracy(net, by_fold)
            print(row, flush=True)
    return [table(list(rows.values())), f"Measured on {machine()}."]


if __name__ == "__main__":
    nets = {"frozen": VGGClassifier(), "trained": VGGClassifier.paper_recipe(layer="pool5")}
    regenerate(__file__, {name: partial(table2, net) for name, net in nets.items()})
