"""Every method through `compare`, on two real data sets and a synthetic athlete.

Finished folds are kept, so a second run repeats only the methods whose code or input changed.
"""

import argparse
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from _common import hardware, publish, real_clips, table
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
from sktwmhi.nets.vivit import IMAGE_MODEL
from sktwmhi.output.comparison_page import readable

FOLDS = cache_folder().parent / "benchmark-folds"  # clear_cache leaves these alone
SPORTS = ("baseball_swing", "basketball_shoot", "bowling", "boxing", "tennis_serve", "tennis_swing")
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
REDUCED = (
    "The three networks on RGB frames run at reduced settings, to fit a CPU, so their scores say "
    "little about the full-size networks. Like the paper's, they see a fixed square: here the "
    "picture's centre. `vgg-lstm` has 8 frames of 64 px, `pool5` features, 64 "
    "units and 30 epochs. `c3d` starts from random weights, since no Sports-1M file was at hand, "
    "with 16 frames of 32 px, an eighth of the width and 40 epochs at 3e-4. `vivit` starts from "
    "the ImageNet ViT, since the Kinetics weights were not at hand, with 8 frames of 96 px and a "
    "frozen encoder, which cannot tell the frames' order. The `-full` methods take hours to days "
    "on a CPU and were not run."
)
CONTROL = "mhi-vgg-shared"
# Each method of the papers, and the baseline that it is meant to beat.
CLAIMS = (
    ("twmhi-vgg", "mhi-vgg"),
    ("auto-twmhi-vgg", "mhi-vgg"),
    ("auto-twmhi-vgg", CONTROL),
    ("gamma-search-vgg", CONTROL),
    ("bovw-lda", "mhi-vgg"),
    *(("twmhi-vgg", network) for network in NETWORKS),
)
TITLES = {
    "gestures": "`gestures`",
    "synthetic": "A synthetic athlete with a subtle tell",
    "sports": "The six sports actions of `utd-mhad`",
    "utd-mhad": "`utd-mhad`, all 27 actions",
}


def _compare(name: str, only: Sequence[str] | None) -> pd.DataFrame | None:
    methods: dict[str, Any] = {method: method for method in QUICK}
    if name != "utd-mhad":
        methods.update(NETWORKS)
    if name in ("gestures", "synthetic"):
        methods["gamma-search-vgg"] = "gamma-search-vgg"
        methods[CONTROL] = make_pipeline(MHI(crop="shared"), VGGClassifier())
    methods = {label: method for label, method in methods.items() if not only or label in only}
    if not methods:
        return None
    if name == "synthetic":
        data = make_swings(random_state=0)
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


def _section(name: str, result: pd.DataFrame) -> list[str]:
    facts = result.attrs
    design = f"{facts['n_clips']} clips; {facts['design']}; chance is {facts['chance']:.0%}."
    rows = readable(result).drop(columns="Balanced").to_dict("records")
    return [f"**{TITLES[name]}.** {design}", *facts["notes"], table(rows), _claims(result)]


def run(data_sets: Sequence[str] | None = None, methods: Sequence[str] | None = None) -> None:
    """Publish the whole comparison. A part of it is only printed, and kept for the whole."""
    paragraphs = []
    for name in data_sets or TITLES:
        print(f"Comparing on {name}", file=sys.stderr)
        if (result := _compare(name, methods)) is not None:
            paragraphs += _section(name, result)
    if data_sets or methods:
        print(*paragraphs, sep="\n\n")
        return
    method = (
        f"From `python benchmarks/accuracy_methods.py`, on {hardware()}, without a GPU. These data "
        "sets guided the defaults, so the scores are development figures. Spread is the standard "
        "deviation over folds, in points. The tables' p-values allow for all comparisons; those "
        "under a table are each for one pair. With three or four athletes there are as few folds, "
        "and only a large gap can be told from luck. Seconds add up all folds, and leave out work "
        f"that was already in the cache. The searches use one crop for all clips, and `{CONTROL}` "
        "is `mhi-vgg` with that crop, so that only k(t) differs."
    )
    publish("accuracy_methods", method, REDUCED, *paragraphs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-sets", nargs="+", choices=TITLES)
    parser.add_argument(
        "--methods", nargs="+", choices=[*QUICK, *NETWORKS, "gamma-search-vgg", CONTROL]
    )
    run(**vars(parser.parse_args()))
