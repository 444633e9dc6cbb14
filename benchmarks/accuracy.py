"""MotionClassifier's accuracy and calibration before fixed cameras."""

import tempfile
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
from _clutter import composite
from _common import hardware, real_clips, regenerate, table, target
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.utils import Bunch

from sktwmhi import (
    MotionClassifier,
    check_clips,
    load_clips,
)

SPORTS = "baseball_swing basketball_shoot bowling boxing catch tennis_serve tennis_swing throw"
Splits = list[tuple[np.ndarray, np.ndarray]]


@cache
def real(name: str) -> Bunch:
    data = load_clips(real_clips(name) / "labels.csv")
    data.trials = np.array([clip.path.stem.rpartition("_")[2] for clip in data.clips])
    return data


def sports(data: Bunch) -> Bunch:
    keep = np.flatnonzero(np.isin(data.target, SPORTS.split()))
    clips = [data.clips[index] for index in keep]
    return Bunch(clips=clips, target=data.target[keep], groups=data.groups[keep])


def remade(data: Bunch, clips: list) -> Bunch:
    return Bunch(**{**data, "clips": check_clips(clips)})


@cache
def cluttered() -> Bunch:
    clean, scratch = sports(real("utd-mhad")), tempfile.TemporaryDirectory()
    clips = composite(clean.clips, clean.groups, Path(scratch.name))
    # The files last as long as the result. Tinted depth figures pass for people, but track badly.
    return Bunch(**remade(clean, clips), scratch=scratch, body=False)


def by_person(data: Bunch) -> Splits:
    return list(LeaveOneGroupOut().split(data.target, groups=data.groups))


def one_shot(data: Bunch) -> Splits:
    return [
        (np.flatnonzero(own & (data.trials == trial)), np.flatnonzero(own & (data.trials != trial)))
        for own in (data.groups == person for person in np.unique(data.groups))
        for trial in np.unique(data.trials)
    ]


def accuracy(make: Callable[[], object], data: Bunch, splits: Splits) -> float:
    right = []
    for train, test in splits:
        model = make().fit([data.clips[i] for i in train], data.target[train])
        right.extend(model.predict([data.clips[i] for i in test]) == data.target[test])
    return np.mean(right)


def calibration_error(data: Bunch, give_groups: bool) -> float:
    """Return the expected calibration error of the top class, in ten equal bins."""
    probabilities = cross_val_predict(
        MotionClassifier(n_jobs=-1),
        data.clips,
        data.target,
        cv=by_person(data),
        method="predict_proba",
        params={"groups": data.groups} if give_groups else None,
    )
    confidence = probabilities.max(axis=1)
    right = np.unique(data.target)[probabilities.argmax(axis=1)] == data.target
    gaps = np.bincount(np.minimum(10 * confidence, 9).astype(int), right - confidence)
    return np.abs(gaps).sum() / len(right)


def scores() -> list[str]:
    utd, rows = real("utd-mhad"), []

    def score(title: str, data: Bunch, splits: Callable = by_person, at_least: float = 0) -> None:
        body = data.get("body", "auto")
        value = accuracy(lambda: MotionClassifier(n_jobs=-1, body=body), data, splits(data))
        rows.append({"Benchmark": title, "Result": f"{value:.1%}"})
        if at_least:
            target(title, value, at_least=at_least)

    def calibration(title: str, give_groups: bool) -> None:
        value = calibration_error(utd, give_groups)
        rows.append({"Benchmark": title, "Result": f"{value:.3f}"})
        target(title, value, at_most=0.05)

    score("`utd-mhad`, leave one person out", utd, at_least=0.94)
    score("`utd-mhad`, one clip per action from the same person", utd, one_shot, at_least=0.99)
    score("`gestures`, leave one person out", real("gestures"), at_least=1)
    calibration("`utd-mhad`, leave one person out: calibration error", False)
    calibration("The same, with `groups` given to `fit`", True)
    score("Eight sports actions of `utd-mhad`, leave one person out", sports(utd))
    score("The same, composited into clutter, with `body=False`", cluttered())
    return [table(rows), f"Measured on {hardware()}."]


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "The number of unique classes")  # one clip to a class
    regenerate(__file__, {"scores": scores})
