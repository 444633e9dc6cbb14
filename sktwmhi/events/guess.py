"""A first guess at the repetitions: the cycles of an exercise, strokes, or bursts of pixels."""

from collections.abc import Sequence

import numpy as np
from scipy import signal

from .bursts import find_bursts
from .series import RATE, Series, smooth, typical, usual

JITTER = 0.1  # seconds over which the tracker's error is averaged
SWING = 0.25  # seconds over which a stroke's effort is
GAP = 0.7  # seconds between two strokes
WEAKEST = 0.55  # share of a typical stroke's effort that another must reach
LEAST_EFFORT = 0.4  # what a tracked person who stands still stays under
GENTLE = 1.0  # the effort under which motion is an exercise, and holds no strokes
EXERCISE = 0.09  # regularity over top speed in radii a second, from which it is one too
REGULAR = 0.7  # and the regularity that is enough at any speed
SHALLOWEST = 0.4  # share of a typical cycle's depth that another must reach
LEAST_DEPTH = 0.3  # radians
LONGEST = 5.0  # seconds on either side of a peak that can belong to it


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


def _efforts(series: Series) -> dict[str, np.ndarray]:
    """Return each kind of part's effort and speed, on whichever side is the busier.

    Effort is the root of speed times the distance from the part's usual place. A running arm is
    fastest as it passes that place, and a striking one is fast far from it.
    """
    points, kinds = series.points, np.array([name.split()[-1] for name in series.parts])
    speed = np.linalg.norm(series.velocity(points, JITTER / 2), axis=-1)
    work = np.linalg.norm(series.velocity(points, JITTER), axis=-1)
    work *= np.linalg.norm(points - usual(points), axis=-1)
    own = {kind: kinds == kind for kind in (kinds[:-1] if points[:, :-1].any() else kinds).tolist()}
    efforts = {k: np.sqrt(smooth(work[:, at].max(1), SWING, "constant")) for k, at in own.items()}
    return {kind: np.array([efforts[kind], speed[:, at].max(axis=1)]) for kind, at in own.items()}


def _peaks(effort: np.ndarray, least: float = 0) -> np.ndarray:
    return signal.find_peaks(np.pad(effort, 1), height=least, distance=GAP * RATE)[0] - 1


def _strokes(effort: np.ndarray, speed: np.ndarray, single: bool) -> np.ndarray:
    top = max(typical(effort[_peaks(effort)], 2), 2 * LEAST_EFFORT)
    if not len(peaks := _peaks(effort, WEAKEST * top)) and single:
        peaks = np.array([effort.argmax()])
    spans, near = _spans(effort, peaks)[0], round(SWING * RATE / 2)
    # The effort often peaks in the follow-through, so the top speed is sought mostly before it.
    firsts = np.maximum(peaks - 2 * near, 0)
    fastest = [a + speed[a : b + near + 1].argmax() for a, b in zip(firsts, peaks, strict=True)]
    strengths = np.minimum((effort[peaks] / top) ** 2, 1.5)
    return np.c_[spans[:, 0], fastest, spans[:, 1], strengths]


def _shape(series: Series) -> np.ndarray:
    """Return the joints' angles, or the places of parts that have none."""
    return series.angles if series.angles.size else series.points.reshape(len(series.seen), -1)


def _pattern(series: Series) -> tuple[np.ndarray, float]:
    """Return the main component of the joints' turning, and its share of that: the regularity.

    Fast moments count no more than usual ones, so what recurs outweighs what is large.
    """
    turning = series.velocity(_shape(series), JITTER)
    speed = np.linalg.norm(turning, axis=1, keepdims=True)
    turning = turning / np.maximum(speed, np.percentile(speed, 75) + 1e-9)
    powers, axes = np.linalg.eigh(turning.T @ turning)
    return axes[:, -1], float(powers[-1] / (powers.sum() + 1e-12))


def _cycles(depth: np.ndarray, way: float) -> np.ndarray:
    """Return the trips out and back, each timed where it is fastest on one `way`."""
    peaks, shape = signal.find_peaks(depth, prominence=LEAST_DEPTH)
    top = typical(shape["prominences"], 1)
    spans, rises = _spans(depth, peaks[shape["prominences"] > SHALLOWEST * top])
    rate = way * np.gradient(depth)
    fastest = [start + rate[start : end + 1].argmax() for start, end in spans]
    likeness = np.minimum(rises / top, top / (rises + 1e-9))
    return np.c_[spans[:, 0], fastest, spans[:, 1], likeness]


def _exercises(recordings: Sequence[Series]) -> list[np.ndarray]:
    """Return each recording's cycles. All have the same direction, and the same half of it."""
    axes = [_pattern(one)[0] for one in recordings]
    axes = [axis * np.sign(axis @ axes[0] or 1) for axis in axes]
    pairs = zip(recordings, axes, strict=True)
    depths = [smooth(_shape(one) @ axis, JITTER * 0.7) for one, axis in pairs]
    # A repetition starts and ends at the extreme where the athlete waits, begins and finishes.
    wait = sum((np.median(d) + d[0] + d[-1]) / 3 - np.percentile(d, [5, 95]).mean() for d in depths)
    depths = [depth if wait < 0 else -depth for depth in depths]
    way = 1 if sum(np.sum(np.diff(depth) ** 3) for depth in depths) > 0 else -1  # the faster
    return [_cycles(depth, way) for depth in depths]


def _of_tracks(
    recordings: Sequence[Series], singles: Sequence[bool]
) -> tuple[list[np.ndarray], str]:
    efforts = [_efforts(one) for one in recordings]
    # A high norm, so that the strokes decide and not the walking between them.
    norms = {k: np.median([np.mean(one[k][0] ** 4) ** 0.25 for one in efforts]) for k in efforts[0]}
    kind = max(norms, key=norms.__getitem__)
    weights, found, tops = np.array([*norms.values()]) ** 16 + 1e-12, [], []
    for own, single in zip(efforts, singles, strict=True):
        effort, speed = np.average([(e**2, v) for e, v in own.values()], axis=0, weights=weights)
        found.append(_strokes(np.sqrt(effort), speed, single))
        tops += [own[kind][:, a : b + 1].max(axis=1) for a, _, b, _ in found[-1].astype(int)]
    regularity = np.median([_pattern(one)[1] for one in recordings])
    effort, speed = np.median(tops or [[0, 0]], axis=0)
    if effort < GENTLE or regularity >= min(EXERCISE * speed, REGULAR):
        triples, kind = zip(_exercises(recordings), found, singles, strict=True), ""
        found = [stroke if single and not len(own) else own for own, stroke, single in triples]
    return found, kind


def guess(recordings: Sequence[Series], singles: Sequence[bool]) -> tuple[list[np.ndarray], str]:
    """Return each recording's repetitions, and the part that strikes, "" for cycles, or "pixels".

    Rows have the start, the fastest moment and the end in seconds, and a strength of about 1. The
    recordings decide on the kind together. A single attempt gives at least one row.
    """
    if recordings[0].parts:
        found, kind = _of_tracks(recordings, singles)
    else:
        found, kind = [*map(find_bursts, recordings, singles)], "pixels"
    pairs = zip(recordings, found, strict=True)
    return [np.c_[one.first + rows[:, :3] / RATE, rows[:, 3]] for one, rows in pairs], kind
