"""When the classes differ, and how early.

Every time that is put into words is read off the two curves of held-out accuracy, so that words
and charts agree. Both are drawn against the step of the last frame that they have seen.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d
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
AS_CLEAR = 0.08  # an accuracy this near to the highest is as good, within a few dozen clips' luck


class Times(NamedTuple):
    """The fields of a `Tell` that say when."""

    when: Curve
    early: Curve
    earliest: float | None
    peaks: list[float]
    importance: InterpolatedImportance


def _curve(scorer: Scorer, predictions: np.ndarray, by_shuffles: np.ndarray) -> Curve:
    """Return a curve on which a step counts only if its accuracy beats guessing as well."""
    accuracy, low, high, p_values = np.transpose([scorer.score(row) for row in predictions])
    return Curve(STEPS.astype(float), accuracy, low, high, np.maximum(p_values, by_shuffles))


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
    accuracy = np.interp(ALL_STEPS, when.steps, when.accuracy)
    is_shown = np.interp(ALL_STEPS, when.steps, when.p_values <= alpha) == 1
    is_clearest = is_shown & (accuracy >= accuracy.max() - AS_CLEAR + 1e-9)
    if not is_clearest.any():
        return []

    def nearest(middle: float, allowed: np.ndarray) -> float:
        return float(ALL_STEPS[allowed][np.abs(ALL_STEPS[allowed] - middle).argmin()])

    around = {m: own for m in middles if (own := is_shown & (abs(ALL_STEPS - m) < APART)).any()}
    main = next((m for m, own in around.items() if (own & is_clearest).any()), accuracy.argmax())
    peaks = [nearest(main, is_clearest)]
    for middle, own in around.items():
        peak = nearest(middle, own & (accuracy >= accuracy[own].max() - AS_CLEAR))
        if middle != main and np.abs(np.subtract(peaks, peak)).min() >= APART:
            peaks.append(peak)
    return peaks


def find_times(
    scorer: Scorer, held: HeldOut, test: PermutationTest, lag: float, alpha: float, real: bool
) -> Times:
    """Return the curves and, if the difference is `real`, what they show.

    A moment is about the motion `lag` steps before its own.
    """
    so_far = _curve(scorer, held.until, np.minimum.accumulate(test.p_values))
    # A class that can be read by one step can be read by any later one, or it was luck.
    lasting = np.maximum.accumulate(so_far.p_values[::-1])[::-1]
    early = Curve(so_far.steps, so_far.accuracy, so_far.low, so_far.high, lasting)
    spans = [test.p_values[span_of(moment)].min() for moment in range(len(STEPS))]
    when = _curve(scorer, held.around, np.maximum(spans, lasting))
    if not (real and (lasting <= alpha).any()):
        return Times(when, early, None, [], InterpolatedImportance())

    excess = np.interp(ALL_STEPS + lag, STEPS, (test.best - test.null_median).clip(0))
    evidence = gaussian_filter1d(excess, SMOOTHING, mode="mirror")
    peaks = choose_peaks(when, alpha, _middles(evidence)) if evidence.any() else []
    importance = InterpolatedImportance()
    if peaks:
        importance = InterpolatedImportance(
            ALL_STEPS.tolist(), (evidence / evidence.max()).tolist()
        )
    return Times(when, early, float(STEPS[lasting <= alpha][0]), peaks, importance)
