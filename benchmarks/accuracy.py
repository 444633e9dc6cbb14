"""MotionClassifier's scores, its learning curve, and what each of its parts adds."""

import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from unittest import mock

import numpy as np
from _clutter import composite, loosely_trimmed, two_players
from _common import hardware, real_clips, regenerate, table, target
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut, StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.utils import Bunch

from sktwmhi import (
    MHI,
    BodyUse,
    MotionClassifier,
    TemplateFeatures,
    check_clips,
    load_clips,
    make_swings,
)
from sktwmhi.classifier import ensemble, inputs, member, outcome
from sktwmhi.features import motion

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


def subtle() -> Bunch:
    return make_swings(60, tell=20, strength=12, position=0.04, random_state=200_000)


def by_person(data: Bunch) -> Splits:
    if "groups" not in data:
        return list(
            StratifiedKFold(5, shuffle=True, random_state=0).split(data.target, data.target)
        )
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


def mhi() -> object:
    return make_pipeline(MHI(), TemplateFeatures(), LogisticRegression(max_iter=1000))


def learning_curve(data: Bunch, sizes: tuple[int, ...], title: str) -> Iterator[dict[str, object]]:
    rng = np.random.default_rng(0)
    for size in sizes:
        splits = [
            (
                np.concatenate(
                    [
                        rng.permutation(train[data.target[train] == c])[:size]
                        for c in np.unique(data.target)
                    ]
                ),
                test,
            )
            for train, test in by_person(data)
        ]
        scores = {"`MotionClassifier`": MotionClassifier, "MHI, gradients, logistic": mhi}
        yield {"Clips": title, "Per class": size} | {
            name: f"{accuracy(make, data, splits):.1%}" for name, make in scores.items()
        }


def without(data: Bunch, cut: Callable[[np.ndarray], np.ndarray], patches: list[tuple]) -> str:
    """Score MotionClassifier's pixel member with its descriptor cut or a constant changed."""
    labels, right = np.unique(data.target, return_inverse=True)[1], []
    if "features" not in data:
        data.features = inputs.read_features(data.clips, None, BodyUse(), -1)
    features = [
        one._replace(pixels=one.pixels._replace(descriptor=cut(one.pixels.descriptor)))
        for one in data.features
    ]
    with ExitStack() as stack:
        for patch in patches:
            stack.enter_context(mock.patch.object(*patch))
        for train, test in by_person(data):
            design = ensemble.Designs.of([features[i] for i in train])
            model = ensemble.Ensemble.fit(
                design, labels[train], outcome.Classes(np.bincount(labels)), train
            )
            scores = model.scores([features[i] for i in test])[0]
            right.extend(scores.argmax(axis=1) == labels[test])
    return f"{np.mean(right):.1%}"


def ablations(sets: dict[str, Bunch]) -> Iterator[dict[str, object]]:
    no_scan, no_scene = (member, "FEWEST_TO_SCAN", np.inf), (inputs, "CROWDED", np.inf)
    plain = [no_scan, no_scene]
    removals = {
        "Everything": (np.asarray, []),
        "Without the scan": (np.asarray, [no_scan]),
        "Without the scan and the whole picture": (np.asarray, plain),
        "and without whitening": (np.asarray, [*plain, (motion, "WHITENING", 0)]),
        "and without the energy clock": (lambda d: d[:1], plain),
        "and without headings": (lambda d: d[..., :24], plain),
        "and without gradients": (lambda d: d[..., 24:], plain),
        "and without time windows": (lambda d: d.mean(axis=1, keepdims=True), plain),
    }
    for name, removal in removals.items():
        yield {"Model": name} | {title: without(data, *removal) for title, data in sets.items()}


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


def curve() -> list[str]:
    rows = [
        *learning_curve(real("utd-mhad"), (1, 2, 4, 8, 12), "`utd-mhad`, a new person"),
        *learning_curve(subtle(), (3, 6, 12, 24), "Synthetic, subtle tell"),
    ]
    return [table(rows)]


def parts() -> list[str]:
    clean = sports(real("utd-mhad"))
    sets = {
        "`utd-mhad`": real("utd-mhad"),
        "`gestures`": real("gestures"),
        "Clutter": cluttered(),
        "Subtle tell": subtle(),
        "Two players": remade(clean, two_players(clean.clips)),
        "Loosely trimmed": remade(clean, loosely_trimmed(clean.clips)),
    }
    return [table(list(ablations(sets)))]


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "The number of unique classes")  # one clip to a class
    regenerate(__file__, {"scores": scores, "curve": curve, "parts": parts})
