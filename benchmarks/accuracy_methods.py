"""Every method through `compare`, on two real data sets and a synthetic athlete.

Finished folds are kept, so a second run repeats only the methods whose code or input changed.
"""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from _common import hardware, real_clips, regenerate, table
from sklearn.pipeline import make_pipeline

from sktwmhi import (
    MHI,
    C3DClassifier,
    VGGClassifier,
    VGGLSTMClassifier,
    ViViTClassifier,
    compare,
    load_clips,
    make_swings,
)
from sktwmhi._base.cache import cache_folder
from sktwmhi.comparison.methods import QUICK
from sktwmhi.nets.hub import IMAGE_MODEL
from sktwmhi.output.comparison_page import readable

FOLDS = cache_folder().parent / "benchmark-folds"  # clear_cache leaves these alone
SPORTS = ("baseball_swing", "basketball_shoot", "bowling", "boxing", "tennis_serve", "tennis_swing")
# Small enough for a CPU. At this size they say nothing of the real networks, so they get no test.
NETWORKS = {
    "vgg-lstm": VGGLSTMClassifier(
        layer="pool5", n_frames=8, size=64, hidden_size=64, crop="centre", max_epochs=30
    ),
    "c3d": C3DClassifier(
        weights="random",
        size=32,
        crop="centre",
        width=1 / 8,
        max_epochs=40,
        batch_size=4,
        learning_rate=3e-4,
    ),
    "vivit": ViViTClassifier(
        weights=IMAGE_MODEL, n_frames=8, size=96, crop="centre", fine_tune=False
    ),
}
CONTROL = "mhi-vgg-shared"
# Each method of the papers, and the baseline that it is meant to beat.
CLAIMS = (
    ("twmhi-vgg", "mhi-vgg"),
    ("auto-twmhi-vgg", "mhi-vgg"),
    ("gamma-search-vgg", CONTROL),
    ("bovw-lda", "mhi-vgg"),
)
DATA_SETS = ("gestures", "swings", "sports", "utd-mhad")


def _compare(name: str, methods: dict[str, Any]) -> pd.DataFrame:
    if name == "swings":
        data = make_swings(60, strength=24, random_state=0)
        return compare(data.clips, data.target, methods, resume=FOLDS)
    data = load_clips(real_clips("gestures" if name == "gestures" else "utd-mhad") / "labels.csv")
    keep = np.flatnonzero(np.isin(data.target, SPORTS) | (name != "sports"))
    clips = [data.clips[index] for index in keep]
    return compare(
        clips,
        data.target[keep],
        methods,
        groups=data.groups[keep],
        across_athletes=True,
        resume=FOLDS,
    )


def _claims(result: pd.DataFrame) -> str:
    """Say of each of the papers' methods whether it beat its baseline here."""
    p_values = {frozenset((p["first"], p["second"])): p["p_alone"] for p in result.attrs["pairs"]}
    lines = []
    for method, baseline in CLAIMS:
        if (p_value := p_values.get(frozenset((method, baseline)))) is None:
            continue
        gap = round(100 * (result["accuracy"][method] - result["accuracy"][baseline]), 1) + 0.0
        outcome = "beats" if p_value < 0.05 else "is not shown to beat"
        outcome = outcome if gap > 0 else "does not beat"
        lines.append(f"- `{method}` {outcome} `{baseline}`: {gap:+} points, p = {p_value:.2g}.")
    return "\n".join(lines)


def methods_on(name: str) -> list[str]:
    methods: dict[str, Any] = {method: method for method in QUICK}
    if name == "utd-mhad":
        del methods["bovw-lda"]  # forms.py scores the video words on these clips
    if name in ("gestures", "swings"):
        methods["gamma-search-vgg"] = "gamma-search-vgg"
        methods[CONTROL] = make_pipeline(MHI(crop="shared"), VGGClassifier())
    result = _compare(name, methods)
    facts = result.attrs
    design = f"{facts['n_clips']} clips; {facts['design']}; chance is {facts['chance']:.0%}."
    rows = readable(result).drop(columns=["Balanced", "Starting weights"]).to_dict("records")
    return [f"{design} Timed on {hardware()}.", *facts["notes"], table(rows), _claims(result)]


def networks() -> list[str]:
    titles = {"gestures": "`gestures`", "swings": "Clear tell", "sports": "Six sports actions"}
    scores = {title: _compare(name, NETWORKS)["accuracy"] for name, title in titles.items()}
    rows = [
        {"Toy network": name} | {title: f"{score[name]:.1%}" for title, score in scores.items()}
        for name in NETWORKS
    ]
    return [table(rows)]


if __name__ == "__main__":
    tables = {name: partial(methods_on, name) for name in DATA_SETS}
    regenerate(__file__, {**tables, "networks": networks})
