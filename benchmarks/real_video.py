"""Strokes in handheld colour video, with whole scenes held out."""

import warnings
from functools import cache
from typing import Any

import numpy as np
from _common import hardware, real_clips, regenerate, table, target
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import (
    GroupKFold,
    StratifiedGroupKFold,
    cross_val_predict,
    cross_val_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import Bunch

import sktwmhi as sk
from sktwmhi._base.parallel import map_clips
from sktwmhi.motion.posture import resample
from sktwmhi.tracks.skeleton import joints

N_DRAWS, N_FEW = 3, 40
STROKES = "backhand", "forehand", "serve"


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


def few_of(strokes: Any, count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return `count` clips of each stroke from half of the scenes, and its clips in the others."""
    data, rng = tennis(), np.random.default_rng(seed)
    members, scenes = np.array(strokes)[:, None] == data.target, np.unique(data.recordings)
    while True:
        known = np.isin(data.recordings, rng.permutation(scenes)[: len(scenes) // 2])
        if all(own[known].sum() >= count and own[~known].any() for own in members):
            train = [rng.choice(np.flatnonzero(own & known), count, False) for own in members]
            return np.concatenate(train), np.flatnonzero(members.any(axis=0) & ~known)


def few_clips() -> list[str]:
    data, rows = tennis(), []
    for title, strokes in (("Backhand, forehand, serve", STROKES), ("All seven", None)):
        rows.append({"Strokes": title})
        for count in (2, 4):
            draws = [few_of(strokes or np.unique(data.target), count, s) for s in range(N_FEW)]
            scores = cross_val_score(sk.MotionClassifier(), data.clips, data.target, cv=draws)
            rows[-1][f"{count} clips of each"] = f"{scores.mean():.1%} ± {100 * scores.std():.0f}"
    return [table(rows)]


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "The least populated class")
    regenerate(__file__, {"classifiers": classifiers, "few-clips": few_clips})
