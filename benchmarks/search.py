"""The search beside MHI, with the same classifier.

The synthetic athletes' seeds, from 100000 on, were not used while the search was developed.
"""

import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from _common import hardware, real_clips, regenerate, table, target
from accuracy_methods import SPORTS
from joblib import Parallel, delayed
from papers_pipeline import machine
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.metrics import r2_score
from sklearn.model_selection import (
    KFold,
    LeaveOneGroupOut,
    StratifiedGroupKFold,
    StratifiedKFold,
    cross_val_predict,
)
from sklearn.pipeline import make_pipeline
from tell import athlete

import sktwmhi as sk
from sktwmhi.observation import try_observed
from sktwmhi.observation.masks import needs_of, whole_motion
from sktwmhi.search.estimator import PENALTIES

FIRST_SEED, N_ATHLETES, N_MEASURED = 100_000, 12, 2
FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


def mhi(**settings: Any) -> Any:
    classifier = LogisticRegression(max_iter=1000)
    return make_pipeline(sk.MHI(**settings), sk.TemplateFeatures(), classifier)


def one_athlete(seed: int) -> list[dict[str, Any]]:
    swings, traits = athlete("tell", seed)
    X, y, rows = swings.clips, swings.target, []
    sk.MHI().fit_transform(X)  # so that no method's time includes finding the masks
    for train, test in FOLDS.split(X, y):
        for name, model in {
            "MHI": mhi(),
            "MHI, in a shared crop": mhi(crop="shared"),
            'The paper\'s search, `probe="gamma"`': sk.AutoImportanceSearch(probe="gamma"),
            "The default search": sk.AutoImportanceSearch(),
        }.items():
            start = time.process_time()
            model.fit([X[i] for i in train], y[train])
            row = {"name": name, "seed": seed, "seconds": time.process_time() - start}
            if hasattr(model, "peaks_"):
                row["lag"] = model.peaks_[model.scores_.argmax()] - traits["tell"]
            rows.append(row | {"score": model.score([X[i] for i in test], y[test])})
    return rows


def athletes() -> list[str]:
    seeds = range(FIRST_SEED, FIRST_SEED + N_ATHLETES)
    results = Parallel(-1, verbose=5)(map(delayed(one_athlete), seeds))
    rows = []
    for name, fits in pd.DataFrame([r for rs in results for r in rs]).groupby("name", sort=False):
        scores = fits.groupby("seed")["score"].mean()
        row = {"Method": name, "Accuracy": f"{scores.mean():.1%} ± {100 * scores.std():.1f}"}
        if fits["lag"].notna().all():
            row |= {
                f"Peak within {n} steps": f"{np.mean(abs(fits['lag']) <= n):.0%}" for n in (3, 6)
            }
        rows.append(row | {"Seconds a fit": f"{fits['seconds'].median():.1f}"})
    target("The default search on subtle tells", scores.mean(), at_least=0.9)
    note = f"Mean ± standard deviation over {N_ATHLETES} synthetic athletes"
    return [table(rows), f"{note}, with seconds of one core ({hardware()})."]


def measured() -> list[str]:
    ridge = make_pipeline(sk.MHI(), sk.TemplateFeatures(), RidgeCV(PENALTIES))
    scores: dict[str, list[float]] = {"MHI": [], "The default search": []}
    for seed in range(FIRST_SEED, FIRST_SEED + N_MEASURED):
        swings = sk.make_swings(60, measured=True, random_state=seed)
        for name, model in zip(scores, (ridge, sk.AutoImportanceSearch()), strict=True):
            guesses = cross_val_predict(model, swings.clips, swings.target, cv=KFold(5))
            scores[name].append(r2_score(swings.target, guesses))
    rows = [{"Method": name, "R²": f"{np.mean(r2):.2f}"} for name, r2 in scores.items()]
    return [table(rows), f"The mean over {N_MEASURED} synthetic athletes."]


def real_sets() -> Iterator[tuple[str, Any, np.ndarray, Any, Any]]:
    """Yield each set's title, clips, the indices of those to use, their mask and the splitter."""
    utd, gestures, tennis = (
        sk.load_clips(real_clips(name) / "labels.csv")
        for name in ("utd-mhad", "gestures", "tennis")
    )
    tennis.groups, people, scenes = tennis.recordings, LeaveOneGroupOut(), StratifiedGroupKFold(5)
    yield "`utd-mhad`, a new person", utd, np.arange(len(utd.clips)), None, people
    yield "Its six sports actions", utd, np.flatnonzero(np.isin(utd.target, SPORTS)), None, people
    yield "`gestures`, a new person", gestures, np.arange(len(gestures.clips)), None, people
    body = sk.BodyMask("front")
    yield "`tennis`, new scenes, the body", tennis, np.arange(len(tennis.clips)), body, scenes
    push_ups = sk.load_clips(real_clips("push-ups"))
    for title, data, splitter in (
        ("`tennis`, new scenes, the pixels", tennis, scenes),
        ("`push-ups`, random folds", push_ups, FOLDS),
    ):  # where the camera moves too much, a clip has no masks
        motions = try_observed(whole_motion, data.clips, needs_of(None), -1, "Reading clips")
        usable = [not isinstance(motion, sk.ClipError) for motion in motions]
        yield title, data, np.flatnonzero(usable), None, splitter


def beside_mhi(sets: Iterable[tuple], models: Callable[[Any], tuple[Any, Any, str]]) -> str:
    """Score the `models` of each set's mask: MHI, the search, and its name for the groups."""
    rows = []
    for title, data, used, mask, splitter in sets:
        X, y = [data.clips[i] for i in used], data.target[used]
        groups = None if splitter is FOLDS else data.groups[used]
        folds, (baseline, search, key) = list(splitter.split(X, y, groups)), models(mask)
        runs = {"MHI": (baseline, None), "The search": (search, None)}
        if groups is not None:
            runs["The search, given the groups"] = (search, {key: groups})
        scores = {
            name: np.mean(cross_val_predict(model, X, y, cv=folds, params=params) == y)
            for name, (model, params) in runs.items()
        }
        worst = min(scores[name] for name in list(runs)[1:])
        target(f"The search on {title}", worst, at_least=scores["MHI"] - 0.01)
        rows.append({"Clips": title, "n": len(y)} | {k: f"{v:.1%}" for k, v in scores.items()})
    return table(rows)


def real() -> list[str]:
    def models(mask: Any) -> tuple[Any, Any, str]:
        return mhi(mask=mask), sk.AutoImportanceSearch(mask=mask), "groups"

    return [beside_mhi(real_sets(), models)]


def vgg() -> list[str]:
    def models(mask: Any) -> tuple[Any, Any, str]:
        makers = sk.MHI(mask=mask), sk.AutoImportanceSearch(mask=mask, channels=True)
        baseline, search = (make_pipeline(maker, sk.VGGClassifier()) for maker in makers)
        return baseline, search, "autoimportancesearch__groups"

    return [beside_mhi(islice(real_sets(), 4), models), f"Measured on {machine()}."]


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "The least populated class|.*the whole picture moves")
    tables = (athletes, measured, real, vgg)
    regenerate(__file__, {measure.__name__: measure for measure in tables})
