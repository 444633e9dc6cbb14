"""From the limbs to repetitions: strokes of a hand or a foot, or the cycles of an exercise."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage, signal

from .bursts import Motions, typical
from .limbs import FEET, HANDS, RATE, Limbs

JITTER = 0.13  # seconds over which the tracker's error is averaged
SWING = 0.25  # seconds over which a stroke's effort is
GAP = 0.6  # share of the usual time between strokes within which two peaks are one stroke
GAPS = 0.7, 2.0  # the seconds to which that is confined
WEAKEST = 0.55  # share of a typical stroke's effort that another must reach
LEAST_EFFORT = 0.2  # what a tracked person who stands still stays under
KICKING = 0.95  # share of the hands' effort above which the feet are likelier to strike
RIVAL = 0.6  # share of the busier pair's effort above which the other may be the one that strikes
EXERCISE = 1.0  # regularity over effort, above which motion is an exercise and holds no strokes
ANOTHER = 0.7  # the regularity at which what remains between its cycles is a second exercise
SHALLOWEST = 0.4  # share of a typical cycle's depth that another must reach
LEAST_DEPTH = 0.25  # radians
SLACK = 0.45  # seconds by which a tracked limb's top speed may miss the impact
LONGEST = 5.0  # seconds on either side of a peak that can belong to it


def _smooth(values: np.ndarray, seconds: float) -> np.ndarray:
    return ndimage.gaussian_filter1d(values, seconds * RATE, axis=0)


def _speeds(tips: np.ndarray, seconds: float) -> np.ndarray:
    return RATE * np.linalg.norm(np.gradient(_smooth(tips, seconds), axis=0), axis=-1)


def _effort(tips: np.ndarray) -> np.ndarray:
    """Return the root of a limb's speed times its distance from its usual place.

    A running arm is fastest as it passes that place. A striking one is fast far from it.
    """
    reach = np.linalg.norm(tips - np.median(tips, axis=0), axis=-1)
    return np.sqrt(_smooth((_speeds(tips, JITTER) * reach).max(axis=1), SWING))


def _peaks(effort: np.ndarray, least: float = 0, gap: float = GAPS[0]) -> np.ndarray:
    return signal.find_peaks(np.pad(effort, 1), height=least, distance=gap * RATE)[0] - 1


def _usual(effort: np.ndarray) -> float:
    return typical(effort[_peaks(effort)], 2)


def _spans(values: np.ndarray, peaks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the samples between which each peak rises and falls, and the lesser of the two."""
    spans, rises = [], []
    stops, reach = [0, *peaks, len(values) - 1], round(LONGEST * RATE)
    for before, peak, after in zip(stops, stops[1:], stops[2:], strict=False):
        sides = values[max(before, peak - reach) : peak + 1][::-1], values[peak : after + 1][:reach]
        falls = [values[peak] - side for side in sides]
        back, on = (int(np.argmax(fall >= 0.9 * fall.max())) for fall in falls)
        spans.append((peak - back, peak + on))
        rises.append(min(fall.max() for fall in falls))
    return np.reshape(spans, (-1, 2)).astype(int), np.array(rises)


def _motions(
    limbs: Limbs, speed: np.ndarray, spans: np.ndarray, peaks: list, clarity: np.ndarray
) -> Motions:
    seen = _smooth(limbs.seen, SWING)[[round(time * RATE) for time, _ in peaks]]
    rows = list(np.column_stack([np.reshape(peaks, (-1, 2)), clarity.clip(0, 1) * seen])[:, None])
    return Motions(RATE, limbs.first, limbs.last, speed, spans / RATE, rows, SLACK)


def _strokes(limbs: Limbs, pair: slice, trimmed: bool) -> Motions:
    tips = limbs.tips[:, pair]
    effort, speed = _effort(tips), _speeds(tips, JITTER / 2).max(axis=1)
    least = max(WEAKEST * (usual := _usual(effort)), LEAST_EFFORT)
    intervals = np.diff(_peaks(effort, least)) / RATE
    gap = np.clip(GAP * np.median(intervals), *GAPS) if len(intervals) else GAPS[0]
    peaks = _peaks(effort, least, gap)
    if trimmed and not len(peaks):
        peaks = np.array([effort.argmax()])
    (spans, rises), near = _spans(effort, peaks), round(SWING * RATE / 2)
    # The effort often peaks in the follow-through, so the top speed is sought mostly before it:
    # all the way back in a clip of one stroke, unless steps as fast as a kick lie there.
    firsts = spans[:, 0] if trimmed and pair == HANDS else np.maximum(peaks - 2 * near, 0)
    moments = [
        ((first + speed[first : peak + near + 1].argmax()) / RATE, effort[peak])
        for first, peak in zip(firsts, peaks, strict=True)
    ]
    # A stroke that the recording cuts off does not rise and fall.
    usual = max(usual, 2 * LEAST_EFFORT)
    clarity = np.minimum(4 * rises / usual, (effort[peaks] / usual) ** 2)
    return _motions(limbs, speed, spans, moments, clarity)._replace(pair=pair)


def _turning(limbs: Limbs) -> np.ndarray:
    """Return how fast each joint turns, as far as it can be seen."""
    return np.gradient(_smooth(limbs.angles, JITTER), axis=0) * limbs.visible


def _regularity(turning: np.ndarray) -> float:
    """Return the share of the joints' motion that is one pattern, or is alike on both sides."""
    flat = turning.reshape(-1, 8)
    powers = np.linalg.eigvalsh(flat.T @ flat)
    alike = 2 * np.sum(turning.prod(axis=2))
    return float(max(powers[-1], alike) / (powers.sum() + 1e-12))


def _depth(limbs: Limbs, among: np.ndarray) -> np.ndarray:
    """Return the radians along the main component of the joints' motion `among` some samples."""
    turning = _turning(limbs).mean(axis=2)[among]
    angles = np.average(limbs.angles, axis=2, weights=limbs.visible + 1e-6)
    depth = _smooth(angles @ np.linalg.eigh(turning.T @ turning)[1][:, -1], JITTER)
    # A repetition starts and ends at the extreme where the athlete waits, begins and finishes.
    waiting = np.mean([np.median(depth[among]), depth[0], depth[-1]])
    return depth if waiting < np.percentile(depth[among], [5, 95]).mean() else -depth


def _cycles(limbs: Limbs) -> Motions:
    free, speed = np.ones(len(limbs.seen), bool), np.zeros(len(limbs.seen))
    rows = [np.empty((0, 5))]
    # What lies between the cycles of one exercise may be those of another, if it is as regular.
    while free.all() or _regularity(_turning(limbs)[free]) > ANOTHER:
        depth = _depth(limbs, free)
        peaks, shape = signal.find_peaks(depth, prominence=LEAST_DEPTH)
        usual = typical(shape["prominences"][free[peaks]], 1)
        peaks = peaks[shape["prominences"] > SHALLOWEST * usual]
        (spans, rises), rate = _spans(depth, peaks), RATE * np.gradient(depth)
        is_new = np.array([free[start:end].all() for start, end in spans], bool) & free[peaks]
        if not is_new.any():
            break
        spans, rises = spans[is_new], rises[is_new]
        # Every event lies in the same half of its cycle: the way out or back, whichever is faster.
        out = [start + rate[start : end + 1].argmax() for start, end in spans]
        back = [start + rate[start : end + 1].argmin() for start, end in spans]
        fastest = np.array(max(out, back, key=lambda half: abs(rate[half]).sum()))
        likeness = np.minimum(rises / usual, usual / rises)
        rows.append(np.column_stack([spans, fastest / RATE, rises, likeness]))
        for start, end in spans:
            free[start:end], speed[start:end] = False, abs(rate[start:end])
    found = np.concatenate(rows)
    found = found[found[:, 0].argsort()]
    motions = _motions(limbs, speed, found[:, :2], found[:, 2:4].tolist(), found[:, 4])
    return motions._replace(cyclic=True)


def find_motions(recordings: Sequence[Limbs], trimmed: bool = False) -> list[list[Motions]]:
    """Return each recording's repetitions, for each kind of motion that the sport could be.

    The recordings decide on the kinds together, and the likeliest comes first. A `trimmed` one
    gives at least one repetition, however doubtful.
    """
    efforts = [[_effort(one.tips[:, pair]) for pair in (HANDS, FEET)] for one in recordings]
    usual = np.median([max(map(_usual, pair)) for pair in efforts])
    is_exercise = np.median([_regularity(_turning(one)) for one in recordings]) >= EXERCISE * usual
    # A high norm, so that the strokes decide and not the walking between them.
    hands, feet = np.median([np.linalg.norm(pair, 4, axis=1) for pair in efforts], axis=0)
    pairs = [FEET, HANDS] if feet > KICKING * hands else [HANDS, FEET]
    pairs = pairs[: 1 + (min(hands, feet) > RIVAL * max(hands, feet))]
    result = []
    for limbs in recordings:
        kinds = [_strokes(limbs, pair, trimmed) for pair in pairs if trimmed or not is_exercise]
        if is_exercise:  # though in a short clip, one slow stroke looks like a cycle
            cycles = _cycles(limbs)
            kinds.insert(0, cycles if cycles.peaks or not trimmed else kinds[0])
        result.append(kinds)
    return result
