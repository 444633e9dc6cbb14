"""When the classes differ, and how early.

Every time that is put into words is read off the two curves of the held-out AUC, so that words
and charts agree. Both are drawn against the step of the last frame that they have seen.
"""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d, label
from scipy.signal import find_peaks

from ..classifier.held_out import HeldOut, span_of
from ..features.moments import STEPS
from ..importance import InterpolatedImportance
from ..motion.record import ALL_STEPS, LAST_STEP
from .measurements import Curve
from .permutation import PermutationTest
from .scoring import Scorer

SMOOTHING = 2.5  # steps
DIP = 0.15  # two tells are separate if the evidence between them falls by this share of the lower
APART = 9  # and if they lie this many steps apart
AS_CLEAR = 0.08  # an AUC this near to the highest is as good, within a few dozen clips' luck
WEAK = (
    0.5  # a moment with under this share of the clearest one's lead over guessing is none to coach
)


class Times(NamedTuple):
    """The fields of a `Tell` that say when."""

    when: Curve
    early: Curve
    earliest: float | None
    peaks: list[float]
    importance: InterpolatedImportance


def _curve(scorer: Scorer, judged: np.ndarray) -> Curve:
    """Return the curve of judgements (21, n, C), with the p-values of its AUC alone."""
    accuracy, low, high, auc, auc_low, auc_high, p_values = np.transpose(
        [*map(scorer.score, judged)]
    )
    return Curve(STEPS.astype(float), accuracy, low, high, p_values, auc, auc_low, auc_high)


def _middles(evidence: np.ndarray) -> list[float]:
    """Return the middle of each separate hill of the evidence (41,), strongest first."""
    places, shapes = find_peaks(np.pad(evidence, 1), prominence=0, distance=APART)
    tops = (places - 1)[shapes["prominences"] >= DIP * evidence[places - 1]]
    dips = [left + evidence[left:right].argmin() for left, right in pairwise(tops)]
    middles = []
    for top, (first, last) in zip(tops, pairwise([0, *dips, LAST_STEP]), strict=False):
        # A limb that darts out and back shows as it goes and as it returns, and least at the
        # turn, where it is furthest out. So a tell is placed at its middle, not at its top.
        steps = np.arange(max(first, top - APART), min(last, top + APART) + 1)
        weights = np.sqrt((evidence[steps] - evidence[top] / 5).clip(0))
        middles.append((evidence[top], float(np.average(steps, weights=weights))))
    return [step for _, step in sorted(middles, reverse=True)]


def choose_peaks(when: Curve, alpha: float, middles: list[float]) -> list[float]:
    """Return, for each tell, the step nearest its middle at which the curve is at its height.

    The first is at the height of the whole curve. If that may be luck, there are none.
    """
    auc = np.interp(ALL_STEPS, when.steps, when.auc)
    is_shown = np.interp(ALL_STEPS, when.steps, when.p_values <= alpha) == 1
    is_clearest = is_shown & (auc >= auc.max() - AS_CLEAR + 1e-9)
    if not is_clearest.any():
        return []

    def nearest(middle: float, allowed: np.ndarray) -> float:
        return float(ALL_STEPS[allowed][np.abs(ALL_STEPS[allowed] - middle).argmin()])

    around = {m: own for m in middles if (own := is_shown & (abs(ALL_STEPS - m) < APART)).any()}
    main = next((m for m, own in around.items() if (own & is_clearest).any()), auc.argmax())
    peaks = [nearest(main, is_clearest)]
    for middle, own in around.items():
        peak = nearest(middle, own & (auc >= auc[own].max() - AS_CLEAR))
        if middle != main and np.abs(np.subtract(peaks, peak)).min() >= APART:
            peaks.append(peak)
    return peaks


def led_by(step: float, peaks: list[float]) -> list[float]:
    """Return a step, and then those of the peaks that are separate from it."""
    return [step, *(peak for peak in peaks if abs(peak - step) >= APART)]


def _to_coach(when: Curve, is_possible: np.ndarray, peaks: list[float]) -> list[float]:
    """Return the peaks, led by the first of the possible moments (21,) that is as clear as any.

    That is one of the `peaks`, if one follows closely, since a brief tell is placed at its middle.
    """
    auc = np.where(is_possible, when.auc, 0)
    if auc.max() - 0.5 < WEAK * (when.auc.max() - 0.5) or not is_possible.any():
        return peaks
    error = (when.auc_high - when.auc_low)[auc.argmax()] / 4
    stretches = label(auc >= auc.max() - min(AS_CLEAR, error))[0]
    start, end = STEPS[stretches == 1][[0, -1]]
    reach = min(end + STEPS[1], start + APART, STEPS[is_possible][-1])
    start = next((peak for peak in peaks if start - STEPS[1] <= peak <= reach), start)
    return led_by(float(start), peaks)


def find_times(
    scorer: Scorer,
    held: HeldOut,
    test: PermutationTest,
    lag: float,
    alpha: float,
    in_time: np.ndarray,
) -> Times:
    """Return the curves and, if the last moment beats luck, what they show.

    A moment is about the motion `lag` steps before its own, and may be `in_time` (21,) to react.
    """
    early, ranked = _curve(scorer, held.until), _curve(scorer, held.around)
    # Going back from the window's end, the first moment that fails ends the testing. So no
    # correction is needed for their number. An earlier moment's evidence must reach half the level.
    until = np.r_[(2 * test.until[:-1] - 1 / len(scorer.shuffles)).clip(max=1), test.until[-1]]
    lasting = np.maximum.accumulate(np.maximum(early.p_values, until)[::-1])[::-1]
    spans = [test.p_values[span_of(moment)].min() for moment in range(len(STEPS))]
    early = replace(early, p_values=lasting)
    when = replace(ranked, p_values=np.maximum(np.maximum(ranked.p_values, spans), lasting))
    if lasting[-1] > alpha:
        return Times(when, early, None, [], InterpolatedImportance())

    excess = np.interp(ALL_STEPS + lag, STEPS, (test.best - test.null_median).clip(0))
    evidence = gaussian_filter1d(excess, SMOOTHING, mode="mirror")
    peaks = choose_peaks(when, alpha, _middles(evidence)) if evidence.any() else []
    is_shown = np.maximum(ranked.p_values, lasting) <= alpha
    peaks = _to_coach(ranked, is_shown & in_time, peaks)
    peaks = peaks or _to_coach(ranked, is_shown, peaks)
    importance = InterpolatedImportance()
    if peaks and evidence.any():
        importance = InterpolatedImportance(
            ALL_STEPS.tolist(), (evidence / evidence.max()).tolist()
        )
    return Times(when, early, float(STEPS[lasting <= alpha][0]), peaks, importance)
