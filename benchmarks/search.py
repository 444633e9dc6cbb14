"""The search beside MHI, with the same classifier.

The synthetic athletes' seeds, from 100000 on, were not used while the search was developed.
"""

import time
from typing import Any

import numpy as np
import pandas as pd
from _common import hardware, regenerate, table, target
from joblib import Parallel, delayed
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    StratifiedKFold,
)
from sklearn.pipeline import make_pipeline
from tell import athlete

import sktwmhi as sk

FIRST_SEED, N_ATHLETES = 100_000, 12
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


if __name__ == "__main__":
    regenerate(__file__, {"athletes": athletes})
