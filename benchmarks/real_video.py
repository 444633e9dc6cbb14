"""Strokes in handheld colour video, with whole scenes held out."""

import warnings
from functools import cache
from typing import Any

import numpy as np
from _common import hardware, real_clips, regenerate, table, target
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import Bunch

import sktwmhi as sk
from sktwmhi._base.parallel import map_clips
from sktwmhi.motion.posture import resample
from sktwmhi.tracks.skeleton import joints

N_DRAWS = 3


@cache
def tennis() -> Bunch:
    data = sk.load_clips(real_clips("tennis") / "labels.csv")
    data.tracks = map_clips(sk.track_athlete, data.clips, -1, "Tracking")
    splitters = [GroupKFold(5, shuffle=True, random_state=seed) for seed in range(N_DRAWS)]
    data.splits = [
        list(splitter.split(data.target, data.target, data.recordings))
        for splitter in (StratifiedGroupKFold(5), *splitters)
    ]
    return data


def flat_joints(clips: list[sk.Clip]) -> np.ndarray:
    """Return the usual recipe: 2-D joints from the hips, in trunk lengths, at 24 moments."""
    rows = []
    for track in map(sk.track_athlete, clips):
        seen = track.joints[track.found]
        hips, shoulders = (seen[:, joints(name)].mean(axis=1) for name in ("hip", "shoulder"))
        points = (seen - hips[:, None]) / np.median(np.linalg.norm(shoulders - hips, axis=1))
        moments = np.linspace(0, track.times[-1], 24)
        rows.append(resample(track.times[track.found], points, moments).ravel())
    return np.array(rows)


def row(title: str, model: Any, X: Any = None, **params: Any) -> dict[str, Any]:
    data = tennis()
    X = data.clips if X is None else X
    scores = [
        np.mean(cross_val_predict(model, X, data.target, cv=split, params=params) == data.target)
        for split in data.splits
    ]
    print(title, np.round(scores, 3), flush=True)
    return {"Method": title, "Balanced folds": scores[0], "Random folds": np.mean(scores[1:])}


def shown(rows: list[dict[str, Any]]) -> str:
    return table([{k: v if k == "Method" else f"{v:.1%}" for k, v in r.items()} for r in rows])


def classifiers() -> list[str]:
    data = tennis()
    forest = make_pipeline(FunctionTransformer(flat_joints), RandomForestClassifier(300))
    ours, grouped, _, peer = rows = [
        row("`MotionClassifier()`", sk.MotionClassifier(n_jobs=-1)),
        row(
            "The same, with the scenes given to `fit`",
            sk.MotionClassifier(n_jobs=-1),
            groups=data.recordings,
        ),
        row("`PoseFeatures` and a ridge", make_pipeline(sk.PoseFeatures(), RidgeClassifier())),
        row(
            "2-D joints from the same tracks, and a random forest",
            forest.set_params(randomforestclassifier__random_state=0),
        ),
    ]
    target("MotionClassifier", ours["Balanced folds"], at_least=0.91)
    target("The same, given the scenes", grouped["Balanced folds"], at_least=0.91)
    errors = (1 - ours["Balanced folds"]) / (1 - peer["Balanced folds"])
    target("Its errors over the forest's", errors, at_most=1 / 3)
    found = np.concatenate([track.found for track in data.tracks])
    note = f"No clip is refused. The track covers {found.sum():,} of {len(found):,} frames."
    return [shown(rows), f"{note} Measured on {hardware()}."]


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "The least populated class")
    regenerate(__file__, {"classifiers": classifiers})
