"""Where the classes differ, and in which clips most typically, once it is known that they do."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import cv2
import numpy as np

from ..classifier.body import BodyDesign
from ..classifier.pixels import Design
from ..classifier.ridge import TEMPERATURE
from ..classifier.scan import CELL, Stack
from ..features.curves import seen_mean
from ..features.flicks import reaches
from ..features.moments import CANVAS, STEPS
from ..motion.posture import parts_of, resample
from ..motion.record import LAST_STEP
from ..observation import Observation
from ..validation.labels import within
from .cue import (
    Cue,
    at_point,
    contrasts,
    gap,
    index_of,
    is_seen,
    measured_cue,
    plainest_step,
    points_of,
)

BEFORE, AFTER = 2, 6  # steps around a peak whose moments are about it, since a moment looks back
RIVAL = 0.3  # a part with this share of the best log Bayes factor may be the one that flicks
# A part is about as good as the best if it falls short by this log Bayes factor, or this share.
CLOSE, CLOSE_SHARE = 3, 0.3
SURE, NOMINAL = 0.002, 0.05  # p-values, from which the way and the size of a motion are named
PART_WIDTH = 0.06  # of a part's spot on the heat map, as a share of the body's length


class Evidence(NamedTuple):
    """The clips, and the log Bayes factor of each design's cells at each moment."""

    observations: list[Observation]  #: with the athletes, where the body is used
    courses: np.ndarray  #: (n, 41, p, 7) of those athletes
    labels: np.ndarray  #: (n,) classes, or the halves of a measurement
    strata: np.ndarray
    cells: dict[Any, list[np.ndarray]]
    luck: float  #: the best of them all, in the median shuffle


def _between(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return the variance (...) of values (n, ...) that lies between the classes."""
    return np.var(values - within(values, labels), axis=0)


def _separation(pictures: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return how far apart the classes lie in each bin, against how much each class varies."""
    inner = within(pictures := pictures.astype(np.float32), labels).var(axis=0)
    return (_between(pictures, labels) / (inner + 4 * inner.mean() + 1)).sum(axis=2)


def near(peak: float) -> list[int]:
    """Return the moments that are about a peak."""
    return np.flatnonzero((peak - BEFORE <= STEPS) & (peak + AFTER >= STEPS)).tolist()


def _parts_at(observation: Observation, step: float) -> np.ndarray:
    """Return where each person's parts are at a step, (n_people, p, 2), in the clip's pixels."""
    places = [
        resample(track.times, parts_of(track).pixels, track.times[-1:] * step / LAST_STEP)[0]
        for track in observation.pictured
    ]
    return np.subtract(places, (observation.clip.roi or (0, 0))[:2])


def _spot(parts: np.ndarray, index: int, shape: tuple[int, int]) -> np.ndarray:
    """Return a heat map that marks one of the parts (n_people, p, 2)."""
    person = parts[index // parts.shape[1]]
    x, y = np.clip(person[index % len(person)], 0, shape[::-1])
    width = PART_WIDTH * max(np.ptp(person, axis=0).max(), max(shape) / 10)
    down, across = (
        np.exp(-0.5 * ((np.arange(n) - at) / width) ** 2)
        for n, at in zip(shape, (y, x), strict=True)
    )
    return np.outer(down / down.max(), across / across.max()).astype(np.float32)


def heat_map(
    stacks: Sequence[Stack],
    factors: Sequence[np.ndarray],
    labels: np.ndarray,
    peak: float,
    clip: int,
    shape: tuple[int, int],
) -> np.ndarray:
    """Return where the classes differ near `peak`, from 0 to 1, over one clip's frame."""
    moments = near(peak)
    best, heat = max(factors[m].max() for m in moments), np.zeros((CANVAS, CANVAS), np.float32)
    for moment in moments:
        stack = stacks[moment]
        weights = np.exp((factors[moment] - best) / (TEMPERATURE * max(labels.max(), 1)) / 2)
        trust = np.zeros(stack.pictures.shape[1:3], np.float32)
        for (row, column), weight in zip(stack.corners, weights, strict=True):
            cell = trust[row : row + CELL, column : column + CELL]
            np.maximum(cell, weight, out=cell)
        left, top, step = stack.registration.grid[:3]
        x, y = (left, top) + stack.shifts[clip] + step / 2 - 0.5
        to_canvas = np.array([[step, 0, x], [0, step, y]])
        placed = cv2.warpAffine(trust * _separation(stack.pictures, labels), to_canvas, heat.shape)
        heat += cv2.GaussianBlur(placed, (0, 0), step / 2)
    heat = cv2.resize(heat, (max(shape),) * 2)[: shape[0], : shape[1]]
    return heat / max(heat.max(), 1e-12)


def _pixel_way(
    design: Design, factors: Sequence[np.ndarray], labels: np.ndarray, peak: float
) -> Cue:
    """Return the class and the way in which the best cell's edges differ most, at the peak."""
    moment = max(np.flatnonzero(abs(STEPS - peak) <= 1).tolist(), key=lambda m: factors[m].max())
    stack = design.stacks[moment]
    row, column = stack.corners[factors[moment].argmax()]
    cell = stack.pictures[:, row : row + CELL, column : column + CELL]
    ways = np.square(cell, dtype=float).mean(axis=(1, 2)) @ [[1, 0], [-1, 0], [0, -1], [0, 1]]
    return _surest_way(ways[:, None], labels, np.zeros_like(labels), peak)


def _surest_way(ways: np.ndarray, labels: np.ndarray, strata: np.ndarray, step: float) -> Cue:
    """Return the cue of a class and a way, given tries (n, m, 2) at a motion right and up."""
    gaps = {label: gap(ways, labels == label, strata) for label in contrasts(labels)}
    label = min(gaps, key=lambda label: gaps[label].p_value.min())
    p_values, sizes = gaps[label].p_value, gaps[label].size
    way = int(p_values.min(axis=0).argmin())
    axis = ("right in the picture", "up in the picture")[way]
    # Just before and after a flick its measure has the other sign, surely but at half the size.
    sign = int(np.sign(max(sizes[:, way], key=abs)))
    return Cue(label, axis=axis if p_values.min() <= SURE else None, sign=sign, step=step)


def _nearest_part(
    evidence: Evidence, design: Design, peak: float, heat: np.ndarray, row: int
) -> int:
    """Return the part that, over all clips, lies nearest to the hottest place of one of them."""
    hottest = np.array(cv2.minMaxLoc(heat)[3]) / max(heat.shape)
    shifts = design.stacks[int(np.abs(STEPS - peak).argmin())].shifts / CANVAS
    distances = []
    for index, shift in zip(design.clips, shifts - shifts[row], strict=True):
        observation = evidence.observations[index]
        parts = _parts_at(observation, peak) / max(observation.timing.size)
        distances.append(np.linalg.norm(parts - hottest - shift, axis=-1).ravel())
    return int(np.median(distances, axis=0).argmin())


def _source(flicks: np.ndarray, factors: np.ndarray, labels: np.ndarray) -> int:
    """Return the part that makes a flick, given values (n, m, p, 9) and log Bayes factors (p,).

    The flow spills over to its neighbours, and a quiet one may show it more surely, but smaller.
    """
    is_rival = factors >= min(RIVAL * factors.max(), factors.max())
    return int((_between(reaches(flicks), labels).sum(axis=(0, 2, 3)) * is_rival).argmax())


def _plainest(design: BodyDesign, is_rival: np.ndarray, labels: np.ndarray, peak: float) -> int:
    """Return the part that differs by the most, of those that may be the one, (n_people, p).

    One posture shows in many parts, and the one that goes furthest is the one that a person sees.
    """
    places = design.curves[:, :, 0, [m for m in near(peak) if STEPS[m] <= peak + BEFORE]]
    sizes = _between(np.nan_to_num(places - seen_mean(places, 0)), labels).sum(axis=-1).max(axis=1)
    sizes = np.transpose([sizes[:, own].max(axis=1) for own in design.skeleton.parts.values()])
    return int(np.argmax(sizes * is_rival))


def _best_part(evidence: Evidence, design: BodyDesign, peak: float) -> tuple[int, bool]:
    """Return the part that shows the tell, and whether it does so by a flick."""
    best = np.max([evidence.cells[design][moment] for moment in near(peak)], axis=0)
    n_people, n_parts = design.curves.shape[1], len(design.skeleton.parts)
    parts, flicks = np.split(best[:-1], [n_people * (n_parts + 1)])
    if flicks.size and flicks.max() == best.max():
        return _source(design.flicks(near(peak)), flicks, evidence.labels), True
    parts, travel = np.split(parts.reshape(n_people, -1), [-1], axis=1)
    if travel.max() > max(parts.max(), best[-1]) + CLOSE:  # the hips stand for the whole body
        names = list(design.skeleton.parts)
        return int(travel.argmax()) * n_parts + ("hips" in names and names.index("hips")), False
    least = parts.max() - max(CLOSE, CLOSE_SHARE * parts.max())
    # If the whole pose does as well as the best part, any part that shows something may be it.
    is_rival = parts >= (min(least, 0) if best[-1] >= parts.max() - CLOSE else least)
    return _plainest(design, is_rival, evidence.labels, peak), False


def _flick(evidence: Evidence, design: BodyDesign, peak: float, part: int, point: int) -> Cue:
    """Return the cue of a part whose track supports no size, with the way of any flick."""
    labels, courses, cue = evidence.labels, evidence.courses, Cue(0, step=peak)
    if design.features[0].flicks is not None:
        ways = design.flicks(near(peak))[:, :, part].reshape(len(labels), -1, 3)[..., :2] * (1, -1)
        cue = _surest_way(ways, labels, evidence.strata, peak)
    cue = at_point(replace(cue, brief=True), point, courses, labels, design.skeleton)
    if is_seen(courses, labels, peak)[point]:
        return cue
    return replace(cue, axis=None, sign=1, mean=None, spread=None, hidden=True)


def _cue_of_part(
    evidence: Evidence,
    body: BodyDesign,
    peak: float,
    in_time: np.ndarray,
    part: int,
    is_flick: bool,
    level: float,
) -> tuple[Cue, int]:
    """Return the cue, and the part that it names: the one that the scan chose, if it can be."""
    _, courses, labels, strata, *_ = evidence
    skeleton, people = body.skeleton, np.arange(body.curves.shape[1])
    parts = np.add.outer(
        people * len(skeleton.parts), [p.part for p in points_of(skeleton).values()]
    ).ravel()
    point, cue = int(np.argmax(parts == part)), None
    # A part that only some classes hide has no size, but it is still the one to look at.
    classes = [labels == label for label in np.unique(labels)]
    if len({is_seen(courses[own], labels[own], peak)[point] for own in classes}) == 1:
        measure = partial(measured_cue, courses, labels, strata, skeleton=skeleton, level=level)
        cue = measure(peak, parts == part, is_flick=is_flick)
        if peak in in_time and not (is_flick or (cue and cue.brief)):
            index, label = (index_of(cue, skeleton)[0], cue.label) if cue else (point, 0)
            step = plainest_step(courses[:, :, index], labels == label, strata, in_time, peak)
            cue = (step != peak and measure(step, parts == parts[index])) or cue
    cue = cue or _flick(evidence, body, peak, part, point)
    return cue, int(parts[index_of(cue, skeleton)[0]])


def locate(
    evidence: Evidence, body: BodyDesign | None, peak: float | None, shown: int, in_time: np.ndarray
) -> tuple[Cue | None, np.ndarray | None]:
    """Return the cue, and its heat map over the clip `shown`. Without a peak there is no map.

    If the peak is one of the steps `in_time`, the cue may move to another, where it is plainer.
    """
    observations, courses, labels, strata, cells, luck = evidence
    if peak is None:
        if body is None:
            return None, None
        none = np.zeros(courses.shape[2], bool)
        return measured_cue(courses, labels, strata, None, none, body.skeleton), None
    shape = observations[shown].timing.size[::-1]
    best = {
        design: max(factors[moment].max() for moment in near(peak))
        for design, factors in cells.items()
        if shown in design.clips
    }
    # A body's cell is a part, where a cell of pixels is only a place that several parts pass.
    design = max(best, key=lambda one: (one.is_body and best[one] > luck, best[one]))
    if design.is_body:
        (part, is_flick), heat = _best_part(evidence, design, peak), None
    else:
        row, own = int(np.searchsorted(design.clips, shown)), labels[design.clips]
        heat = heat_map(design.stacks, cells[design], own, peak, row, shape)
        if body is None:
            return _pixel_way(design, cells[design], labels, peak), heat
        part, is_flick = _nearest_part(evidence, design, peak, heat, row), False
    assert body is not None
    # The joints' own evidence needs no second proof, where that of flow or pixels does.
    level = SURE if is_flick or not design.is_body else NOMINAL
    cue, named = _cue_of_part(evidence, body, peak, in_time, part, is_flick, level)
    if heat is None or named != part or cue.step != peak:
        heat = _spot(_parts_at(observations[shown], cue.step or 0), named, shape)
    return cue, heat


def typical_clips(
    rows: np.ndarray, labels: np.ndarray, clearness: np.ndarray, preferred: np.ndarray
) -> list[int]:
    """Return, for each class, the most ordinary clip among the half that show it most clearly."""
    chosen, rows = [], np.nan_to_num(rows.reshape(len(rows), -1))
    for label in range(labels.max() + 1):
        members = np.flatnonzero(labels == label)
        members = members[preferred[members] == preferred[members].max()]
        clear = members[clearness[members] >= np.median(clearness[members])]
        distance = np.linalg.norm(rows[clear] - rows[members].mean(axis=0), axis=1)
        chosen.append(int(clear[distance.argmin()]))
    return chosen
