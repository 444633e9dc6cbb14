"""What to look at on the athlete: a part of the body, a direction and, if it is known, a size."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import t as student

from ..features.moments import STEPS
from ..motion.posture import bones, facing, is_tracked, middles, parts_of, resample, smooth, turn
from ..motion.record import ALL_STEPS, LAST_STEP
from ..tracks.skeleton import BLAZEPOSE, Skeleton
from ..tracks.track import Track
from ..validation.labels import has_one_class, within

#: The athlete's own axes, the picture's, and the height against the head's instead of the hips'.
AXES = ("left", "up", "forward", "right in the picture", "up in the picture", "up from the head")
TURNING = 0.1  # seconds over which the way that the body faces is smoothed
BRIEF = 5  # steps to either side, from which a brief difference is measured
SEEN = 0.5  # the tracker's confidence under which a joint's place is a guess
GUESSED = 0.1  # the same for other tools, which give far less for a joint in plain view
PLAIN = 0.9  # of the largest t of a part's place
ALONE = 0.0001  # the p-value that supports the size of a part which the scan didn't choose


class Point(NamedTuple):
    """A place on the body that a cue can name."""

    joints: list[int]  #: it is their middle
    part: int  #: the index of its part in the skeleton


@functools.lru_cache(maxsize=64)
def points_of(skeleton: Skeleton) -> dict[str, Point]:
    """Return the places that a cue can name. A part's main joint comes first, if it has one.

    Those are all that the tracker measures well. Of another tool's skeleton, any joint counts.
    """
    points = {}
    for index, (part, own) in enumerate(skeleton.parts.items()):
        name = part.replace("hand", "wrist").replace("foot", "ankle")
        if main := skeleton.joints({"head": "nose", "hips": "hip"}.get(name, name)):
            points[name] = Point(main, index)
        if skeleton is not BLAZEPOSE and not (main and part in ("head", "hips")):
            for joint in (joint for joint in own if joint not in main):
                name = skeleton.canonical[joint]  # a marker's own name means little to a coach
                is_plain = name == part or name != skeleton.names[joint] or name in BLAZEPOSE.names
                points[name if is_plain else f"{part} ({name})"] = Point([joint], index)
    return points


@dataclass(frozen=True, eq=False)
class Cue:
    """How one class differs from the rest, at the tell's place and moment.

    Attributes
    ----------
    label : int
        That class's index.
    part : str or None
        Such as "left wrist", on the body as it was analysed, so after any mirroring.
    person : int
        Which of the tracked people.
    axis : str or None
        "left", "up", "forward", "right in the picture", "up in the picture" or "up from the head".
    sign : int
        1 if the class lies, or moves, further along the axis than the rest, and else -1.
    step : float or None
        None for the whole window.
    brief : bool
        Whether it is measured against the part's own place shortly before and after.
    size, error : float or None
        `share` and `share_error` in metres. None unless the athlete's `height` is known.
    interval : (float, float) or None
        The 95% interval of `size`.
    mean, spread : ndarray of shape (n_classes, 41), or None
        The part's place along the axis in each class at each step, and its standard deviation, as
        shares of the athlete's height. None if the part is `hidden`.
    posture : ndarray of shape (21, 3 * n_points), or None
        The mean of all clips at every second step: the place of each point that a cue can
        name, in the same unit. :func:`compare_since` brings later clips into step with it.
    share, share_error : float or None
        The difference along the axis as a share of the athlete's height, and its standard error,
        if the track supports it.
    share_interval : (float, float) or None
        The 95% interval of `share`.
    height : float or None
        The athlete's metres, if every :class:`Clip` has them. Of several athletes, their mean.
    hidden : bool
        Whether the part is mostly out of sight in some class, so that it has no size.

    Examples
    --------
    >>> from sktwmhi import Cue
    >>> Cue(0, "left wrist", axis="up", share=0.05).part
    'left wrist'
    """

    label: int
    part: str | None = None
    person: int = 0
    axis: str | None = None
    sign: int = 1
    step: float | None = None
    brief: bool = False
    size: float | None = None
    error: float | None = None
    interval: tuple[float, float] | None = None
    mean: np.ndarray | None = None
    spread: np.ndarray | None = None
    posture: np.ndarray | None = None
    share: float | None = None
    share_error: float | None = None
    share_interval: tuple[float, float] | None = None
    height: float | None = None
    hidden: bool = False


def index_of(cue: Any, skeleton: Skeleton) -> tuple[int, int]:
    """Return where a cue's point and axis are in the courses of all people."""
    names = list(points_of(skeleton))
    return cue.person * len(names) + names.index(cue.part), AXES.index(cue.axis or "up")


def with_height(cue: Cue, height: float | None) -> Cue:
    """Return the cue with its size in metres too, if it has a size and the `height` is known."""
    if not (height and cue.share and cue.share_error and cue.share_interval):
        return replace(cue, height=height)
    low, high = (height * end for end in cue.share_interval)
    size, error = height * cue.share, height * cue.share_error
    return replace(cue, height=height, size=size, error=error, interval=(low, high))


class Gap(NamedTuple):
    """Differences between some clips and the rest, with their standard errors."""

    size: np.ndarray
    error: np.ndarray
    freedom: int

    @property
    def p_value(self) -> np.ndarray:
        """Two-sided, by Student's t."""
        return 2 * student.sf(np.abs(self.size) / self.error, self.freedom)

    @property
    def margin(self) -> np.ndarray:
        """Half of the 95% interval."""
        return student.isf(0.025, self.freedom) * self.error


def gap(values: np.ndarray, inside: np.ndarray, strata: np.ndarray) -> Gap:
    """Return how much greater values (n, ...) are in the clips `inside` (n,) than in the rest.

    Clips are compared within their athlete and recording. If none of those holds both kinds, each
    counts as one piece of evidence.
    """
    both = np.c_[inside.astype(float), values.reshape(len(values), -1)]
    _, firsts = np.unique(strata, return_index=True)
    centred, freedom = within(both, strata), len(both) - len(firsts) - 1
    if has_one_class(strata, inside.astype(int)).all():
        means, freedom = (both - centred)[firsts], len(firsts) - 2
        centred = means - means.mean(axis=0)
    x, flat = centred[:, 0], centred[:, 1:]
    size = x @ flat / max(x @ x, 1e-12)
    variance = (
        np.square(flat - np.outer(x, size)).sum(axis=0) / max(freedom, 1e-9) / max(x @ x, 1e-12)
    )
    error = np.sqrt(variance) + 1e-9 if freedom > 0 else np.full_like(size, np.inf)
    return Gap(size.reshape(values.shape[1:]), error.reshape(values.shape[1:]), max(freedom, 1))


def in_sight(track: Track, confidence: np.ndarray) -> np.ndarray:
    """Return some of a track's confidence on the tracker's scale, on which `SEEN` is the limit."""
    return confidence if is_tracked(track) else 1.0 * (confidence > GUESSED)


def courses_of(track: Track) -> np.ndarray:
    """Return (41, p, 7): each point along the `AXES`, in standard metres, and the confidence.

    A 2-D track has only the picture's axes, and motion capture only the athlete's. The rest are 0.
    """
    skeleton, count = track.skeleton, len(track.names)
    means = middles(*(point.joints for point in points_of(skeleton).values()), count=count)
    in_space, in_picture, seen, body = parts_of(track, means, from_hips=True)
    table = np.dstack([np.zeros((*seen.shape, len(AXES))), in_sight(track, seen)])
    if in_space[..., 2].any():
        faces = facing(body.world, skeleton)[:, None].view(float)
        table[..., :3] = turn(in_space, smooth(track.times, faces, TURNING) @ [1, 1j])
    else:
        table[..., 3:5] = in_space[..., :2] * (1, -1)
    if is_tracked(track):
        metres = np.linalg.norm(bones(body.world[..., :2]), axis=-1).sum(axis=1)
        pixels = np.linalg.norm(bones(body.joints), axis=-1).sum(axis=1)
        table[..., 3:5] = in_picture * np.median(metres / pixels) * (1, -1)
    if "head" in (names := list(points_of(skeleton))):
        up, head = table[..., 1 if table[..., 1].any() else 4], names.index("head")
        is_comparable = np.array(names) != "hips"
        table[..., 5] = (up - up[:, [head]]) * is_comparable
    return resample(track.times, table, ALL_STEPS * (track.times[-1] / LAST_STEP))


def readings(courses: np.ndarray, step: float | None, brief: bool) -> np.ndarray:
    """Return the values (n, ...) of courses (n, 41, ...) at a step, or their means without one."""
    if step is None:
        return courses.mean(axis=1)
    before, at, after = (
        courses[:, np.clip(round(step) + i * BRIEF, 0, LAST_STEP)] for i in (-1, 0, 1)
    )
    return at - brief * (before + after) / 2


def is_seen(
    courses: np.ndarray, labels: np.ndarray, step: float | None, brief: bool = False
) -> np.ndarray:
    """Tell which parts (p,) are mostly in sight in every class, wherever `readings` looks."""
    steps = [step] if step is None or not brief else [step - BRIEF, step, step + BRIEF]
    confidence = np.min([readings(courses[..., -1], at, False) for at in steps], axis=0)
    classes = [confidence[labels == label] for label in np.unique(labels)]
    return np.min([usual(c, axis=0) for c in classes for usual in (np.mean, np.median)], 0) >= SEEN


def contrasts(labels: np.ndarray) -> Sequence[int]:
    """Return the classes to set against the rest. Of two, the second would say the same."""
    return range(labels.max() + 1 if labels.max() > 1 else 1)


def measured_cue(
    courses: np.ndarray,
    labels: np.ndarray,
    strata: np.ndarray,
    step: float | None,
    is_chosen: np.ndarray,
    skeleton: Skeleton,
    is_flick: bool = False,
    level: float = 0.002,
) -> Cue | None:
    """Return the surest difference in courses (n, 41, p, 7) that the tracks support, if any.

    The points (p,) of the part that `is_chosen` are preferred, and need only that `level`.
    If what was seen `is_flick`, only a
    brief difference of that part in the picture can be the same thing: the others are measured
    from the hips, and seem to move when a leg pulls those along.
    """
    found, names = [], list(points_of(skeleton))
    for label in contrasts(labels):
        for brief in (False, True)[is_flick : 1 + (step is not None)]:
            gaps = gap(readings(courses[..., :-1], step, brief), labels == label, strata)
            supported = gaps.p_value <= np.where(is_chosen, level, ALONE)[:, None]
            supported[:, :3] &= not is_flick
            supported[:, 5:] &= not is_flick
            may_show = is_seen(courses, labels, step, brief) & (is_chosen | (not is_flick))
            for at in map(tuple, np.argwhere(supported & may_show[:, None])):
                # A plain difference is easier to coach than a brief one, and so are the athlete's
                # own axes than the picture's, and a joint than a marker.
                strength = abs(gaps.size[at]) / gaps.error[at] * (0.7 if brief else 1)
                strength *= 0.7 if names[at[0] % len(names)].endswith(")") else 1
                rank = is_chosen[at[0]], strength * (1 if at[1] < 3 else 0.5)
                found.append((rank, label, brief, at, gaps))
    if not found:
        return None
    _, label, brief, (index, axis), gaps = max(found, key=lambda one: one[0])
    size, error, margin = (float(v[index, axis]) for v in (gaps.size, gaps.error, gaps.margin))
    interval, sign = (size - margin, size + margin), 1 if size > 0 else -1
    cue = Cue(label, axis=AXES[axis], sign=sign, step=step, brief=brief)
    cue = replace(cue, share=size, share_error=error, share_interval=interval)
    return at_point(cue, index, courses, labels, skeleton)


def plainest_step(
    courses: np.ndarray, inside: np.ndarray, strata: np.ndarray, steps: np.ndarray, step: float
) -> float:
    """Return the first of the steps at which a point's courses (n, 41, 7) differ most, or nearly.

    That is `step` if they do there. A model sees a limb set off before a person sees it arrive.
    """
    gaps = gap(courses[..., :-1], inside, strata)
    sureness = np.max(np.abs(gaps.size) / gaps.error, axis=1) * (
        courses[..., -1].mean(axis=0) >= SEEN
    )
    is_plain = sureness >= PLAIN * sureness[steps].max()
    return step if is_plain[round(step)] else float(steps[is_plain[steps]][0])


def mean_posture(courses: np.ndarray, person: int, skeleton: Skeleton) -> np.ndarray:
    """Return one person's `Cue.posture`, given courses (n, 41, p, 7)."""
    count, axes = len(points_of(skeleton)), slice(3) if courses[..., :3].any() else slice(2, 5)
    own = courses[:, STEPS, person * count : (person + 1) * count, axes]
    return own.mean(axis=0, dtype=float).reshape(len(STEPS), -1).round(4)


def at_point(
    cue: Cue, index: int, courses: np.ndarray, labels: np.ndarray, skeleton: Skeleton
) -> Cue:
    """Return the cue with a point's name, and its course along the cue's axis or else upward."""
    axis = AXES.index(cue.axis or ("up" if courses[..., 1].any() else "up in the picture"))
    own = [courses[labels == c, :, index, axis] for c in range(labels.max() + 1)]
    mean, spread = (np.array([of(one, axis=0) for one in own]) for of in (np.mean, np.std))
    person, point = divmod(int(index), len(names := list(points_of(skeleton))))
    posture = mean_posture(courses, person, skeleton)
    return replace(cue, part=names[point], person=person, mean=mean, spread=spread, posture=posture)
