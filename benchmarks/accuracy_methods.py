"""The quick methods through `compare`, on the 27 actions of UTD-MHAD.

Finished folds are kept, so a second run repeats only the methods whose code or input changed.
"""

import pandas as pd
from _common import hardware, real_clips, regenerate, table

from sktwmhi import compare, load_clips
from sktwmhi._base.cache import cache_folder
from sktwmhi.comparison.methods import QUICK
from sktwmhi.output.comparison_page import readable

FOLDS = cache_folder().parent / "benchmark-folds"  # clear_cache leaves these alone
# Each method of the paper, and the baseline that it is meant to beat.
CLAIMS = (("twmhi-vgg", "mhi-vgg"), ("auto-twmhi-vgg", "mhi-vgg"))


def _claims(result: pd.DataFrame) -> str:
    """Say of each of the paper's methods whether it beat its baseline here."""
    p_values = {frozenset((p["first"], p["second"])): p["p_alone"] for p in result.attrs["pairs"]}
    lines = []
    for method, baseline in CLAIMS:
        p_value = p_values[frozenset((method, baseline))]
        gap = round(100 * (result["accuracy"][method] - result["accuracy"][baseline]), 1) + 0.0
        outcome = "beats" if p_value < 0.05 else "is not shown to beat"
        outcome = outcome if gap > 0 else "does not beat"
        lines.append(f"- `{method}` {outcome} `{baseline}`: {gap:+} points, p = {p_value:.2g}.")
    return "\n".join(lines)


def utd_mhad() -> list[str]:
    data = load_clips(real_clips("utd-mhad") / "labels.csv")
    methods = [name for name in QUICK if name != "bovw-lda"]  # forms.py scores the video words
    result = compare(
        data.clips, data.target, methods, groups=data.groups, across_athletes=True, resume=FOLDS
    )
    facts = result.attrs
    design = f"{facts['n_clips']} clips; {facts['design']}; chance is {facts['chance']:.0%}."
    rows = readable(result).drop(columns=["Balanced", "Starting weights"]).to_dict("records")
    return [f"{design} Timed on {hardware()}.", *facts["notes"], table(rows), _claims(result)]


if __name__ == "__main__":
    regenerate(__file__, {"utd-mhad": utd_mhad})
