"""The TW-MHI paper's three templates, with VGG16, on a real pitcher's 2-D joints."""

import time
from typing import Any

import numpy as np
from _common import hardware, real_clips, regenerate, table
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

import sktwmhi as sk

METHODS = {
    "MHI": (sk.MHI(), sk.VGGClassifier()),
    "TW-MHI, heuristic (α = 12, θ = 3)": (sk.TWMHI(sk.GammaImportance(12, 3)), sk.VGGClassifier()),
    "TW-MHI, the paper's search": (sk.AutoImportanceSearch(probe="gamma"), sk.VGGClassifier()),
    "The default search, with channels": (
        sk.AutoImportanceSearch(channels=True),
        sk.VGGClassifier(),
    ),
    "No template: `PoseFeatures` and a logistic regression": (
        sk.PoseFeatures(),
        LogisticRegression(C=10, max_iter=1000),
    ),
}


def held_out(maker: Any, last: Any, data: Any, folds: list, by_game: bool) -> np.ndarray:
    """Return each pitch's probability of the second class, from the fold that leaves it out."""
    shares = np.zeros(len(data.target))
    for train, test in folds:
        is_search = isinstance(maker, sk.AutoImportanceSearch)
        groups = {"groups": data.recordings[train]} if is_search and by_game else {}
        fitted = clone(maker).fit([data.clips[i] for i in train], data.target[train], **groups)
        X = fitted.transform(data.clips)  # VGG16 sees a picture once, whichever folds it is in
        shares[test] = clone(last).fit(X[train], data.target[train]).predict_proba(X[test])[:, 1]
    return shares


def pitches() -> list[str]:
    data = sk.load_clips(real_clips("tennis").parents[1] / "tracks" / "pitches" / "labels.csv")
    y, start, rows = data.target == max(data.target), time.process_time(), []
    splits = {
        "Random folds": StratifiedKFold(5, shuffle=True, random_state=0).split(y, y),
        "New games": StratifiedGroupKFold(5).split(y, y, data.recordings),
    }
    folds = {name: list(split) for name, split in splits.items()}
    for method, (maker, last) in METHODS.items():
        row: dict[str, object] = {"Method": method}
        for name, own in folds.items():
            shares = held_out(maker, last, data, own, by_game=name == "New games")
            row[name] = f"{np.mean((shares > 0.5) == y):.1%}, AUC {roc_auc_score(y, shares):.2f}"
        rows.append(row)
        print(row, flush=True)
    minutes = (time.process_time() - start) / 60
    return [
        table(rows),
        f"Always guessing a fastball gets {max(y.mean(), 1 - y.mean()):.1%}. The table took "
        f"{minutes:.0f} minutes of one core ({hardware()}).",
    ]


if __name__ == "__main__":
    regenerate(__file__, {"pitches": pitches})
