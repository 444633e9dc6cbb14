"""How often find_tell is right about synthetic athletes.

The seeds, from 100000 on, were not used while the method was developed.
"""

import numpy as np
import pandas as pd
from _common import hardware, regenerate, table
from joblib import Parallel, delayed
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import Bunch

from sktwmhi import MHI, AutoImportanceSearch, Tell, TemplateFeatures, find_tell, make_swings
from sktwmhi.datasets.swings import LIMBS

FIRST_SEED = 100_000
COUNTS = {"tell": 40, "none": 200, "drift": 20}


def athlete(kind: str, seed: int) -> tuple[Bunch, dict]:
    rng = np.random.default_rng(seed)
    traits = {
        "tell": int(rng.integers(6, 35)) if kind == "tell" else None,
        "limb": LIMBS[seed % len(LIMBS)],
        "strength": rng.uniform(9, 18),
        "timing": rng.uniform(0.3, 1.5),
        "position": rng.uniform(0.01, 0.05),
        "noise": rng.uniform(1, 5),
        "drift": rng.uniform(0.3, 1.5) if kind == "drift" else 0,
        "blocks": kind == "drift",
    }
    return make_swings(60, random_state=seed, **traits), traits


def nearest_limb(swings: Bunch, tell: Tell) -> str:
    """Return the limb nearest to the heat map's peak, in the frame that it is drawn on."""
    point = np.array(np.unravel_index(tell.heatmap.argmax(), tell.heatmap.shape))[::-1]
    clip = swings.clips.index(tell.heatmap_clip)
    along = {
        name: np.linspace(*ends[clip, int(tell.peak)], 20) for name, ends in swings.limbs.items()
    }
    distances = {name: np.linalg.norm(line - point, axis=1).min() for name, line in along.items()}
    name = min(distances, key=distances.get)
    return name if distances[name] < 0.1 * len(tell.heatmap) else "none"


def baselines(swings: Bunch, planted: int) -> dict[str, float]:
    """Score MHI and both searches with one classifier, and say whether a search hit the tell."""
    classifier = make_pipeline(TemplateFeatures(), LogisticRegression(max_iter=1000))
    folds, X, y = StratifiedKFold(5, shuffle=True, random_state=0), swings.clips, swings.target
    row = {
        "mhi": cross_val_score(make_pipeline(MHI(crop="shared"), classifier), X, y, cv=folds).mean()
    }
    for probe in ("gamma", "window"):
        scores, hits = [], []
        for train, test in folds.split(X, y):
            search = AutoImportanceSearch(probe=probe).fit([X[i] for i in train], y[train])
            scores.append(search.score([X[i] for i in test], y[test]))
            hits.append(abs(search.peaks_[search.scores_.argmax()] - planted) <= 3)
        row |= {probe: np.mean(scores), f"{probe} hit": np.mean(hits)}
    return row


def run(kind: str, seed: int) -> dict[str, object]:
    swings, traits = athlete(kind, seed)
    tell = find_tell(swings.clips, swings.target)
    row = {"kind": kind, "accuracy": tell.accuracy, "found": tell.found}
    row |= {"significant": tell.significant, "confounded": tell.confounded}
    if kind == "tell":
        row["when"] = tell.found and tell.peak is not None and abs(tell.peak - traits["tell"]) <= 3
        row["all"] = row["when"] and nearest_limb(swings, tell) == traits["limb"]
        row |= baselines(swings, traits["tell"])
    if kind == "drift":
        row["told"] = find_tell(swings.clips, swings.target, order=range(60)).confounded
    return row


def athletes() -> list[str]:
    cases = [kind for kind, count in COUNTS.items() for _ in range(count)]
    rows = Parallel(-1, verbose=5)(
        delayed(run)(kind, seed) for seed, kind in enumerate(cases, FIRST_SEED)
    )
    tell, none, drift = (pd.DataFrame([row for row in rows if row["kind"] == k]) for k in COUNTS)

    def method(name: str, accuracy: pd.Series, hits: pd.Series | None) -> dict[str, object]:
        return {
            "Method": name,
            "Nested accuracy": f"{accuracy.mean():.1%} ± {100 * accuracy.std():.1f}",
            "Peak within 3 steps": "" if hits is None else f"{hits.mean():.0%}",
        }

    def count(what: str, column: pd.Series) -> dict[str, object]:
        return {"Athletes": what, "Result": f"{column.sum()} of {len(column)}"}

    methods = [
        method("MHI", tell["mhi"], None),
        method('The paper\'s search (`probe="gamma"`)', tell["gamma"], tell["gamma hit"]),
        method(
            'The search with narrow windows (`probe="window"`)', tell["window"], tell["window hit"]
        ),
        method("`find_tell`", tell["accuracy"], tell["when"]),
    ]
    counts = [
        count("With a tell: found", tell["found"]),
        count("With a tell: found, within 3 steps and on the right limb", tell["all"]),
        count("With a tell: wrongly called confounded", tell["confounded"]),
        count("No tell: given one", none["significant"]),
        count("No tell: wrongly called confounded", none["confounded"]),
        {"Athletes": "No tell: mean nested accuracy", "Result": f"{none['accuracy'].mean():.1%}"},
        count("Drift in blocks, order given: called confounded", drift["told"]),
        count("Drift in blocks, order not given: called confounded", drift["confounded"]),
        count("Drift in blocks, order not given: given a tell", drift["found"]),
    ]
    note = f"Mean ± standard deviation over {len(tell)} synthetic athletes ({hardware()})."
    return [table(methods), note, table(counts)]


if __name__ == "__main__":
    regenerate(__file__, "method.md", {"athletes": athletes})
