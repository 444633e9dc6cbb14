"""What to look at on the athlete: a part of the body, a direction and, if it is known, a size."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.stats import t as student

from ..features.moments import STEPS
from ..motion.posture import bones, facing, middles, parts_of, resample, smooth, turn
from ..motion.record import ALL_STEPS, LAST_STEP
from ..tracks.skeleton import PARTS, joints
from ..tracks.track import Track
from ..validation.labels import has_one_class

#: What each of the `PARTS` is called, by the joint that is measured.
NAMES = [name.replace("hand", "wrist").replace("foot", "ankle") for name in PARTS]
OWN_JOINTS = [joints({"head": "nose", "hips": "hip"}.get(name, name)) for name in NAMES]
#: The athlete's own axes, and then the picture's.
AXES = ("left", "up", "forward", "right in the picture", "up in the picture")
TURNING = 0.1  # seconds over which the way that the body faces is smoothed
BRIEF = 5  # steps to either side, from which a brief difference is measured
SEEN = 0.5  # the tracker's confidence under which a joint's place is a guess
# The p-values that support a size: of the part that the scan chose, and of any other.
SUPPORTED, ALONE = 0.002, 0.0001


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
        "left", "up", "forward", "right in the picture" or "up in the picture".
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
    posture : ndarray of shape (21, 36), or None
        The mean of all clips at every second step: each of the 12 parts' place left, up and
        forward, in the same unit. :func:`compare_since` brings later clips into step with it.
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
    flat, x = values.reshape(len(values), -1), inside.astype(float)
    members = np.unique(strata)[:, None] == strata
    means = members / members.sum(axis=1, keepdims=True)
    if has_one_class(strata, inside.astype(int)).all():
        flat, x, freedom = means @ flat, means @ x, len(means) - 2
        flat, x = flat - flat.mean(axis=0), x - x.mean()
    else:
        flat, x = (v - members.T @ (means @ v) for v in (flat, x))
        freedom = len(x) - len(means) - 1
    size = x @ flat / max(x @ x, 1e-12)
    variance = (
        np.square(flat - np.outer(x, size)).sum(axis=0) / max(freedom, 1e-9) / max(x @ x, 1e-12)
    )
    error = np.sqrt(variance) + 1e-9 if freedom > 0 else np.full_like(size, np.inf)
    return Gap(size.reshape(values.shape[1:]), error.reshape(values.shape[1:]), max(freedom, 1))


def courses_of(track: Track) -> np.ndarray:
    """Return (41, 12, 6): each part along the `AXES`, in the track's units, and the confidence."""
    in_space, in_picture, seen, body = parts_of(track, middles(*OWN_JOINTS), from_hips=True)
    faces = smooth(track.times, facing(body.world)[:, None].view(float), TURNING) @ [1, 1j]
    metres = np.linalg.norm(bones(body.world[..., :2]), axis=-1).sum(axis=1)
    pixels = np.linalg.norm(bones(body.joints), axis=-1).sum(axis=1)
    flat = in_picture * np.median(metres / pixels) * (1, -1)
    table = np.dstack([turn(in_space, faces), flat, seen])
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
    part: int | None,
    is_flick: bool = False,
) -> Cue | None:
    """Return the surest difference in courses (n, 41, p, 6) that the tracks support, if any.

    `part` is the one that the scan chose, which is preferred. If what it saw `is_flick`, only a
    brief difference of that part in the picture can be the same thing: the others are measured
    from the hips, and seem to move when a leg pulls those along.
    """
    is_chosen = np.arange(courses.shape[2]) == part
    found = []
    for label in contrasts(labels):
        for brief in (False, True)[is_flick : 1 + (step is not None)]:
            gaps = gap(readings(courses[..., :-1], step, brief), labels == label, strata)
            supported = gaps.p_value <= np.where(is_chosen, SUPPORTED, ALONE)[:, None]
            supported[:, : 3 * is_flick] = False
            may_show = is_seen(courses, labels, step, brief) & (is_chosen | (not is_flick))
            for at in map(tuple, np.argwhere(supported & may_show[:, None])):
                # A plain difference is easier to coach than a brief one, and so are the athlete's
                # own axes than the picture's.
                strength = abs(gaps.size[at]) / gaps.error[at] * (0.7 if brief else 1)
                rank = is_chosen[at[0]], strength * (1 if at[1] < 3 else 0.5)
                found.append((rank, label, brief, at, gaps))
    if not found:
        return None
    _, label, brief, (index, axis), gaps = max(found, key=lambda one: one[0])
    size, error, margin = (float(v[index, axis]) for v in (gaps.size, gaps.error, gaps.margin))
    return Cue(
        label,
        **about(courses, labels, index, axis),
        sign=1 if size > 0 else -1,
        step=step,
        brief=brief,
        share=size,
        share_error=error,
        share_interval=(size - margin, size + margin),
    )


def mean_posture(courses: np.ndarray, person: int) -> np.ndarray:
    """Return one person's `Cue.posture`, given courses (n, 41, p, 6)."""
    own = courses[:, STEPS, person * len(NAMES) : (person + 1) * len(NAMES), :3]
    return own.mean(axis=0, dtype=float).reshape(len(STEPS), -1).round(4)


def about(courses: np.ndarray, labels: np.ndarray, index: int, axis: int | None) -> dict:
    """Return the fields of a `Cue` for a part and one of the `AXES`, or else its height."""
    own = [
        courses[labels == c, :, index, 1 if axis is None else axis] for c in range(labels.max() + 1)
    ]
    return {
        "part": NAMES[index % len(NAMES)],
        "person": int(index // len(NAMES)),
        "axis": None if axis is None else AXES[axis],
        "mean": np.array([one.mean(axis=0) for one in own]),
        "spread": np.array([one.std(axis=0) for one in own]),
        "posture": mean_posture(courses, int(index // len(NAMES))),
    }
