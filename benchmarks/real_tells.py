"""Real athletes' tells, false ones on real bodies, and what each part of the model adds.

Four of the twelve games and one of the four people took no part in the design.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import av
import cv2
import numpy as np
import pandas as pd
from _common import real_clips, regenerate, table, target
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, LeaveOneGroupOut, StratifiedKFold
from sklearn.utils import Bunch

import sktwmhi as sk
from sktwmhi.classifier import body, ensemble, inputs, measures
from sktwmhi.observation import BodyUse, observe, with_athletes
from sktwmhi.tell.looks import report_needs
from sktwmhi.video import read_clip
from sktwmhi.video.writing import _encode

ASIDE = "2019-04-10", "2019-04-28", "2019-09-08", "2019-09-27", "P7"
PUBLISHED_REACHES = 0.607, 0.775, 0.818, 0.877, 0.908
SHUFFLES, TRIES = 10, 20  # of each game, and of each nuisance


@cache
def real(name: str, before: float | None = None) -> Bunch:
    folder = real_clips("shots").parents[1] / (
        "tracks" if name in ("pitches", "reaches") else "clips"
    )
    data = sk.load_clips(folder / name / "labels.csv", before=before)
    data.clips, data.sets = (
        np.array(data.clips),
        data.groups if data.recordings is None else data.recordings,
    )
    return data


def judged(
    data: Bunch, splitter: object, knows_sets: bool = False, clips: object = None
) -> np.ndarray:
    """Return the held-out probabilities, with or without each clip's game, person or scene."""
    X, y, sets = data.clips if clips is None else np.array(clips), data.target, data.sets
    result = np.zeros((len(y), len(set(y))))
    for train, test in splitter.split(y, y, sets):
        model = sk.MotionClassifier(n_jobs=-1).fit(
            X[train], y[train], sets[train] if knows_sets else None
        )
        known = np.isin(np.unique(y), model.classes_)
        result[np.ix_(test, known)] = model.predict_proba(
            X[test], sets[test] if knows_sets else None
        )
    return result


def is_right(data: Bunch, probabilities: np.ndarray) -> np.ndarray:
    return np.unique(data.target)[probabilities.argmax(axis=1)] == data.target


def random_folds(seed: int = 0) -> StratifiedKFold:
    return StratifiedKFold(5, shuffle=True, random_state=seed)


def pitches() -> list[str]:
    data, rows = real("pitches"), []
    aside, every = np.isin(data.sets, ASIDE), np.ones(len(data.sets), bool)
    cases = {
        "Five random folds": ([random_folds(s) for s in range(3)], True, (0.9, 0.95)),
        "The same, without the games": ([random_folds(s) for s in range(3)], False, None),
        "A new game": ([LeaveOneGroupOut()], True, (0.86, 0)),
        "The same, each pitch on its own": ([LeaveOneGroupOut()], False, None),
    }
    for title, (splitters, knows_games, targets) in cases.items():
        runs, row = [judged(data, one, knows_games) for one in splitters], {"Held out": title}
        for name, own in (("All 706 pitches", every), ("The four games set aside", aside)):
            accuracy = np.mean([is_right(data, run)[own] for run in runs])
            auc = np.mean([roc_auc_score(data.target[own], run[own, 1]) for run in runs])
            row[name] = f"{accuracy:.1%}, AUC {auc:.3f}"
            if targets and own is every:
                target(f"{title}: the accuracy", accuracy, at_least=targets[0])
                _ = targets[1] and target(f"{title}: the AUC", auc, at_least=targets[1])
        rows.append(row)

    games = [data.sets == game for game in np.unique(data.sets)]
    found = np.array([sk.find_tell(data.clips[own], data.target[own]).found for own in games])
    target("The games that show the tell alone", found.sum(), at_least=10)
    strikes = pd.DataFrame(data.other_cells)[["strikes"]]
    tell = sk.find_tell(data.clips, data.target, recordings=data.sets, covariates=strikes)
    sizes, set_aside = [own.sum() for own in games], np.isin(np.unique(data.sets), ASIDE)
    return [
        table(rows),
        f"From one game alone, of {min(sizes)} to {max(sizes)} pitches, `find_tell` finds the tell "
        f"in {found.sum()} of 12 games, and in {found[set_aside].sum()} of the four set aside.",
        f"Given the strikes it {'still holds' if tell.found else 'does not hold'} "
        f"(p = {tell.p_value:g}). In new games the strikes alone have an AUC of "
        f"{tell.known.auc:.2f}, and {tell.known.auc_with_motion:.2f} with the motion. The parts "
        f"are the {' and the '.join(tell.parts)}. It first shows {tell.clock.say(tell.earliest)}, "
        f"with an AUC of {tell.early.auc[tell.early.steps == tell.earliest][0]:.2f}. With 0.2 s "
        f"left, the AUC is {tell.early_auc:.2f}.",
    ]


def reaches() -> list[str]:
    data, rows = real("reaches"), []
    for fifth, published in enumerate(PUBLISHED_REACHES, 1):
        cut = [
            replace(c, event=c.event - c.before * (1 - fifth / 5), before=c.before * fifth / 5)
            for c in data.clips
        ]
        pooled = is_right(data, judged(data, random_folds(), clips=cut))
        new = is_right(data, judged(data, LeaveOneGroupOut(), True, cut))
        target(f"The accuracy after {fifth} fifths", pooled.mean(), at_least=published)
        shares = published, pooled.mean(), pooled[np.isin(data.sets, ASIDE)].mean(), new.mean()
        names = "Published", "People pooled", "Of those, the person set aside", "A new person"
        rows.append(
            {"Reach seen": f"{fifth / 5:.0%}"}
            | {n: f"{s:.1%}" for n, s in zip(names, shares, strict=True)}
        )
    return [table(rows)]


def shots() -> list[str]:
    rows = []
    for before in (None, 0.6, 0.5, 0.4):
        data = real("shots", before)
        tell = sk.find_tell(data.clips, data.target, n_jobs=-1)
        if before is None:
            is_met = tell.usable and tell.body_part in ("left wrist", "left elbow")
            target("The left arm, in time", is_met, at_least=1)
        rows.append(
            {
                "Window": f"{before} s" if before else "The default, 1 s",
                "AUC": f"{tell.auc:.2f}",
                "p": f"{tell.p_value:g}",
                "Part": tell.body_part or "None found",
                "First shows": tell.earliest is not None
                and f"{tell.clock.seconds(tell.earliest):.2f} s",
                "In time to react": "Yes" if tell.usable else "No",
            }
        )
    return [table(rows)]


def _filmed_again(clip: sk.Clip, path: Path, change: Callable | None, crf: int = 18) -> sk.Clip:
    """Return the last 0.4 s of a kick as a new file, with something drawn on its frames."""
    frames = read_clip(clip, color=True, max_side=640).frames.copy()
    for share, frame in zip(np.linspace(0, 1, len(frames)), frames, strict=True):
        _ = change and change(frame, share)
    with av.open(path, "w") as container:
        _encode(container, frames, 30, {"crf": str(crf)})
    return sk.Clip(path, event=(len(frames) - 1) / 30, before=(len(frames) - 1) / 30)


def _bystander(lifts: bool) -> Callable:
    def draw(frame: np.ndarray, share: float) -> None:
        corner, size = np.array(frame.shape[1::-1]) * (0.9, 0.5), len(frame) / 6
        angle = 0.3 + 1.5 * lifts * np.exp(-0.5 * ((share - 0.5) / 0.15) ** 2)
        hand = (-0.4 * np.sin(angle), 0.15 + 0.4 * np.cos(angle))
        for ends in (
            ((0, 0), (0, 0.55)),
            ((0, 0.15), hand),
            ((0, 0.55), (-0.1, 1)),
            ((0, 0.55), (0.1, 1)),
        ):
            cv2.line(
                frame, *(corner + size * np.array(ends)).astype(int).tolist(), (220, 200, 60), 6
            )

    return draw


def _ball(is_low: bool) -> Callable:
    def draw(frame: np.ndarray, share: float) -> None:
        place = np.array(frame.shape[1::-1]) * (1 - share, 0.35 + (0.1 + 0.15 * is_low) * share)
        cv2.circle(frame, place.astype(int).tolist(), 5, (250, 250, 250), -1, cv2.LINE_AA)

    return draw


def _is_tracked(clip: sk.Clip) -> bool:
    try:
        return bool(observe(clip, with_athletes(BodyUse((None,)), report_needs())).athletes)
    except sk.NoAthleteError:  # the athlete is small, and may be lost in a copy at half the size
        return False


def _nuisance_cases(folder: Path) -> Iterator[tuple[str, Callable]]:
    """Yield each nuisance's name, and what makes a set of clips and labels from a generator."""
    kicks, pitched = real("shots", 0.4).clips, real("pitches")

    def by_class(pairs: list) -> Callable:
        pairs = [pair for pair in pairs if all(map(_is_tracked, pair))]

        def make(rng: np.random.Generator) -> tuple:
            labels = rng.permutation(len(pairs)) % 2
            return [pair[label] for pair, label in zip(pairs, labels, strict=True)], labels

        return make

    def drawn(name: str, *versions: tuple) -> Callable:
        return by_class(
            [
                [
                    _filmed_again(c, folder / f"{name}{i}-{n}.mp4", *v)
                    for n, v in enumerate(versions)
                ]
                for i, c in enumerate(kicks)
            ]
        )

    def of_a_game(change: Callable) -> Callable:
        def make(rng: np.random.Generator) -> tuple:
            clips = pitched.clips[pitched.sets == rng.choice(np.unique(pitched.sets))]
            return by_class([(clip, change(clip)) for clip in clips[:60]])(rng)

        return make

    def overlapping(rng: np.random.Generator) -> tuple:
        chosen = rng.choice(kicks, 20, replace=False)
        clips = [
            replace(c, event=c.event - late / 30, before=0.35) for c in chosen for late in (0, 1)
        ]
        return clips, np.arange(40) // 2 % 2

    def people(rng: np.random.Generator) -> tuple:
        data = real("reaches")
        two = rng.choice(np.unique(data.sets), 2, replace=False)
        chosen = np.concatenate(
            [rng.choice(np.flatnonzero(data.sets == p), 20, False) for p in two]
        )
        return data.clips[chosen], data.sets[chosen]

    yield "Kicks: none", by_class([(clip, clip) for clip in kicks])
    yield (
        "Kicks: a drawn bystander lifts an arm",
        drawn("arm", *([_bystander(on)] for on in (0, 1))),
    )
    yield (
        "Kicks: a drawn ball flies another way, over the athlete",
        drawn("ball", *([_ball(on)] for on in (0, 1))),
    )
    yield "Kicks: CRF 26 in place of 18", drawn("crf", (None, 18), (None, 26))
    yield (
        "Kicks: the event is marked a frame early",
        by_class([(c, replace(c, event=c.event - 1 / 30)) for c in kicks]),
    )
    yield "Kicks: each is listed twice, a frame apart", overlapping
    yield (
        "Pitches: the event is marked a frame late",
        of_a_game(lambda c: replace(c, event=c.event + 1 / 12)),
    )
    yield "Reaches: two unnamed people", people


def false_tells() -> list[str]:
    data, rng, rows = real("pitches"), np.random.default_rng(0), []

    def add(title: str, tells: list[sk.Tell]) -> None:
        found = sum(tell.found for tell in tells)
        target(f"The share of false tells with {title!r}", found / len(tells), at_most=0.05)
        causes = {c.name for t in tells if t.significant for c in t.confounds if not c.motion_adds}
        rows.append(
            {
                "What goes with the class": title,
                "False tells": f"{found} of {len(tells)}",
                "Without the checks for confounds": sum(tell.significant for tell in tells),
                "The checks that caught them": ", ".join(sorted(causes)),
            }
        )
        print(rows[-1], flush=True)

    games = [data.sets == game for game in np.unique(data.sets)] * SHUFFLES
    add(
        "Pitches: none, with a game's labels shuffled",
        [
            sk.find_tell(data.clips[g], rng.permutation(data.target[g]), n_permutations=199)
            for g in games
        ],
    )
    with TemporaryDirectory() as folder:
        for title, make in _nuisance_cases(Path(folder)):
            for tracked in (True, False) if "ball" in title else (True,):
                options = {"n_permutations": 199, "n_jobs": -1, "body": tracked}
                tells = [sk.find_tell(*make(rng), **options) for _ in range(TRIES)]
                add(title if tracked else "The same, without the body", tells)
    return [table(rows)]


def _without(part: str) -> AbstractContextManager:
    def no_pixels(features: list, weights: object = None) -> ensemble.Designs:
        return ensemble.Designs(None, body.BodyDesign([one.body for one in features], weights))

    return {
        "Nothing": nullcontext,
        "The kernel and the linear ridge": lambda: mock.patch.object(
            body, "scan_share_of", lambda one, *_: 1 + 0 * one
        ),
        "The linear ridge": lambda: mock.patch.object(
            body, "fit_actions", lambda *_: (None, -np.inf)
        ),
        "The scan of the joints": lambda: mock.patch.object(
            body, "scan_share_of", lambda one, *_: 0 * one
        ),
        "The directions between parts": lambda: mock.patch.object(measures, "PAIRED", 1),
        "The pose vector": lambda: mock.patch.object(inputs, "is_tracked", lambda _: False),
        "The scan of the pixels": lambda: mock.patch.object(ensemble.Designs, "of", no_pixels),
    }[part]()


def parts() -> list[str]:
    rows, pitched, reached, tennis, kicks = (
        [],
        *map(real, ("pitches", "reaches", "tennis")),
        real("shots"),
    )
    scenes = [GroupKFold(5, shuffle=True, random_state=seed) for seed in range(3)]
    for part in (
        "Nothing",
        "The kernel and the linear ridge",
        "The linear ridge",
        "The scan of the joints",
        "The directions between parts",
        "The pose vector",
        "The scan of the pixels",
    ):
        with _without(part):
            shares = {
                "`pitches`, a new game": is_right(pitched, judged(pitched, GroupKFold(6), True)),
                "`reaches`, pooled": is_right(reached, judged(reached, random_folds())),
                "`tennis`, new scenes": [is_right(tennis, judged(tennis, one)) for one in scenes],
            }
            auc = sk.find_tell(kicks.clips, kicks.target, n_permutations=19).auc
        rows.append({"Without": part} | {k: f"{np.mean(v):.1%}" for k, v in shares.items()})
        rows[-1]["`shots`, AUC"] = f"{auc:.2f}"
        print(rows[-1], flush=True)
    return [table(rows)]


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    tables = pitches, reaches, shots, false_tells, parts
    regenerate(__file__, {measure.__name__: measure for measure in tables})
