"""Strokes in handheld colour video, with whole scenes held out."""

import tempfile
import warnings
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import cv2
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
from sktwmhi.motion.posture import resample, smooth
from sktwmhi.tracks.skeleton import joints
from sktwmhi.video import write_video

N_DRAWS, N_NULLS = 3, 105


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


def templates() -> list[str]:
    clips, rows = tennis().clips, []
    ridge = make_pipeline(sk.TemplateFeatures(), RidgeClassifier())
    for view, words, least in (
        ("front", "turned to the front", 0.87),
        ("camera", "as filmed", 0.63),
    ):
        mask = sk.BodyMask(view)
        # A template learns nothing from its training clips, so each is made once.
        mhi, twmhi, bank = (
            kind.set_params(mask=mask, n_jobs=-1).fit_transform(clips)
            for kind in (sk.MHI(), sk.TWMHI(), sk.TemplateBank(6))
        )
        rows.append(row(f"Six TW-MHIs {words}, ridge", ridge, bank))
        target(rows[-1]["Method"], rows[-1]["Balanced folds"], at_least=least)
        rows += [
            row(f"MHI {words}, ridge", ridge, mhi),
            row(f"MHI {words}, frozen VGG16", sk.VGGClassifier(), mhi),
            row(f"TW-MHI (α = 12, θ = 3) {words}, frozen VGG16", sk.VGGClassifier(), twmhi),
            row(f"Six TW-MHIs {words}, frozen VGG16", sk.VGGClassifier(), bank),
        ]
    return [shown(rows)]


def with_rival(own: int, rival: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Yield two clips' players, cut out and a quarter of the picture high, in one fixed scene."""
    data, layers = tennis(), []
    for index, x in ((own, 330), (rival, 950)):
        track, frames = data.tracks[index], sk.read_clip(data.clips[index], color=True).frames
        scale = 180 / np.nanpercentile(np.ptp(track.joints[..., 1], axis=1), 90)
        hips = smooth(track.times[track.found], track.joints[track.found][:, 23], 0.3)
        layers.append((track, frames, scale, hips, rng.normal((x, 400), 15)))
    court = np.random.default_rng(0).integers(70, 130, (18, 32, 3), np.uint8)
    court = cv2.resize(court, (1280, 720), interpolation=cv2.INTER_CUBIC)
    for share in np.linspace(0, 1, 60):
        picture = court.copy()
        for track, frames, scale, hips, place in layers:
            seen = round(share * (len(hips) - 1))
            t = np.flatnonzero(track.found)[seen]
            move = np.c_[scale * np.eye(2), place - scale * hips[seen]]
            outline = move @ np.vstack([track.transforms[t], [0, 0, 1]])
            mask = cv2.warpAffine(track.silhouettes[t].view(np.uint8), outline, (1280, 720))
            frame = frames[round(track.times[t] / track.times[-1] * (len(frames) - 1))]
            cv2.copyTo(cv2.warpAffine(frame, move, (1280, 720)), cv2.dilate(mask, None), picture)
        yield picture


def two_players() -> list[str]:
    data, rng = tennis(), np.random.default_rng(0)
    strokes = ("backhand", "forehand", "serve")
    pool = [rng.permutation(np.flatnonzero(data.target == stroke))[:12] for stroke in strokes]
    chosen = np.concatenate(pool)
    rivals = rng.permutation(np.setdiff1d(np.flatnonzero(np.isin(data.target, strokes)), chosen))
    folder = Path(tempfile.gettempdir(), "sktwmhi-two-players")
    paths = [folder / f"{index}.mp4" for index in chosen]
    for path, own, rival in zip(paths, chosen, rivals, strict=False):
        frames = with_rival(own, rival, np.random.default_rng(own))
        if not path.exists():
            write_video(path, frames, 30)
    y, rows = data.target[chosen], []
    split = list(StratifiedGroupKFold(5).split(y, y, data.recordings[chosen]))
    for title, clips, body in (
        ("The original clips, with one player", [data.clips[i] for i in chosen], "auto"),
        ("Two players, by default", paths, "auto"),
        (
            "Two players, following the labelled one",
            [sk.Clip(p, follow="left") for p in paths],
            True,
        ),
        ("Two players, following the other", [sk.Clip(p, follow="right") for p in paths], True),
        ("Two players, pixels alone", paths, False),
    ):
        guesses = cross_val_predict(sk.MotionClassifier(n_jobs=-1, body=body), clips, y, cv=split)
        rows.append({"Clips": title, "Accuracy": f"{np.mean(guesses == y):.1%}"})
    return [table(rows)]


def false_tells() -> list[str]:
    data, rng = tennis(), np.random.default_rng(0)
    found = []
    for stroke in np.resize(np.unique(data.target), N_NULLS):
        clips = [data.clips[i] for i in np.flatnonzero(data.target == stroke)]
        labels = rng.permutation(len(clips)) % 2
        found.append(sk.find_tell(clips, labels, n_permutations=199, n_jobs=-1).significant)
    target("False tells on real clips", np.mean(found), at_most=0.05)
    return [
        f"With the clips of one stroke divided into two classes at random, `find_tell` finds a "
        f"difference in {sum(found)} of {N_NULLS} tries."
    ]


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "The least populated class")
    tables = (classifiers, templates, two_players, false_tells)
    regenerate(__file__, {measure.__name__: measure for measure in tables})
