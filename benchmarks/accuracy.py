"""Regenerate the accuracy page: MotionClassifier's scores and parts, then every method."""

import argparse
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

import numpy as np
from _clutter import composite, loosely_trimmed, two_players
from _common import hardware, publish, real_clips, table
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut, StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.utils import Bunch

from sktwmhi import MHI, MotionClassifier, TemplateFeatures, check_clips, load_clips, make_swings
from sktwmhi.classifier import ensemble as core
from sktwmhi.features import motion

SPORTS = "baseball_swing basketball_shoot bowling boxing catch tennis_serve tennis_swing throw"
Splits = list[tuple[np.ndarray, np.ndarray]]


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


def accuracy(make: Callable[[], object], data: Bunch, splits: Splits) -> str:
    right = []
    for train, test in splits:
        model = make().fit([data.clips[i] for i in train], data.target[train])
        right.extend(model.predict([data.clips[i] for i in test]) == data.target[test])
    return f"{np.mean(right):.1%}"


def calibration_error(data: Bunch, give_groups: bool) -> str:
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
    return f"{np.abs(gaps).sum() / len(right):.3f}"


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
            name: accuracy(make, data, splits) for name, make in scores.items()
        }


def without(data: Bunch, cut: Callable[[np.ndarray], np.ndarray], patches: list[tuple]) -> str:
    """Score the model inside MotionClassifier with its descriptor cut or a constant changed."""
    labels, right = np.unique(data.target, return_inverse=True)[1], []
    if "readings" not in data:
        data.readings = core.read_clips(data.clips, None, -1)
    readings = [reading._replace(descriptor=cut(reading.descriptor)) for reading in data.readings]
    with ExitStack() as stack:
        for patch in patches:
            stack.enter_context(mock.patch.object(*patch))
        for train, test in by_person(data):
            training = core.Training([readings[i] for i in train])
            model = core.fit_model(training, labels[train], labels.max() + 1)
            scores = core.model_scores(model, [readings[i] for i in test])[0]
            right.extend(scores.argmax(axis=1) == labels[test])
    return f"{np.mean(right):.1%}"


def parts(sets: dict[str, Bunch]) -> Iterator[dict[str, object]]:
    no_scan, no_scene = (core, "FEWEST_TO_SCAN", np.inf), (core, "CROWDED", np.inf)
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


def run(scratch: Path) -> None:
    utd, gestures = real("utd-mhad"), real("gestures")
    clean = sports(utd)
    cluttered = remade(clean, composite(clean.clips, clean.groups, scratch))
    subtle = make_swings(60, tell=20, strength=12, position=0.04, random_state=200_000)

    def score(data: Bunch, splits: Callable[[Bunch], Splits] = by_person) -> str:
        return accuracy(lambda: MotionClassifier(n_jobs=-1), data, splits(data))

    scores = [
        ("`utd-mhad`, leave one person out", score(utd), "94%"),
        ("`utd-mhad`, one clip per action from the same person", score(utd, one_shot), "99%"),
        ("`gestures`, leave one person out", score(gestures), "100%"),
        (
            "`utd-mhad`, leave one person out: calibration error",
            calibration_error(utd, False),
            "0.05",
        ),
        ("The same, with `groups` given to `fit`", calibration_error(utd, True), "0.05"),
        ("Eight sports actions of `utd-mhad`, leave one person out", score(clean), ""),
        ("The same, composited into clutter", score(cluttered), ""),
    ]
    rows = [dict(zip(("Benchmark", "Result", "Target"), row, strict=True)) for row in scores]
    publish("accuracy_scores", table(rows), f"Measured on {hardware()}.")
    curves = [
        *learning_curve(utd, (1, 2, 4, 8, 12), "`utd-mhad`, a new person"),
        *learning_curve(subtle, (3, 6, 12, 24), "Synthetic, subtle tell"),
    ]
    publish("accuracy_curve", table(curves))
    sets = {"`utd-mhad`": utd, "`gestures`": gestures, "Clutter": cluttered, "Subtle tell": subtle}
    sets["Two players"] = remade(clean, two_players(clean.clips))
    sets["Loosely trimmed"] = remade(clean, loosely_trimmed(clean.clips))
    publish("accuracy_parts", table(list(parts(sets))))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--classifier-only", action="store_true", help="leave out the methods")
    classifier_only = parser.parse_args().classifier_only
    warnings.filterwarnings("ignore", "The number of unique classes")  # one clip to a class
    with tempfile.TemporaryDirectory() as folder:
        run(Path(folder))
    if not classifier_only:
        import accuracy_methods

        accuracy_methods.run()
