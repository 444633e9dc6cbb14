"""A track, or a coarse picture, as a few numbers at an even rate. Nothing here reads a file."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from ..motion.posture import is_tracked, mended, resample
from ..tracks.track import Track

RATE = 20  # samples a second
USUAL = 10  # seconds on either side of a moment that give its usual pose
JUMP = 1.2  # radii by which a step of the hips departs from its neighbours at a cut
STAND_IN = 0.4  # how far someone who takes the athlete's place is trusted to be an athlete


class Series(NamedTuple):
    """One athlete at `RATE` samples a second from the `first` frame, with gaps bridged.

    A radius is the root mean square distance of the athlete's parts from their middle.
    """

    points: np.ndarray  #: (n, P, d) parts from the hips, in radii; or a picture of P by d cells
    cuts: np.ndarray  #: (n - 1,) whether the step to the next sample is an edit, and no motion
    seen: np.ndarray  #: (n,) 1 where the athlete is tracked, and 0 where they are lost
    first: float  #: the time of the first frame that is not left out
    last: float
    amount: np.ndarray = np.empty(0)  #: (n,) the share of a picture that moves, which shows rests
    speed: np.ndarray = np.empty(0)  #: (n,) how fast it moves, which shows when a stroke peaks
    parts: tuple[str, ...] = ()  #: none for a picture, which has none of the rest either
    angles: np.ndarray = np.empty(0)  #: (n, A) radians, less far from usual where hardly seen
    hips: np.ndarray = np.empty(0)  #: (n, d) in the track's own units
    radius: np.ndarray = np.empty(0)  #: (n,) in the same

    @property
    def times(self) -> np.ndarray:
        """The time of each sample."""
        return sample_times(self.first, self.last)

    def at(self, times: ArrayLike) -> np.ndarray:
        """Return the nearest sample to each time."""
        samples = np.rint(np.subtract(times, self.first) * RATE)
        return samples.astype(int).clip(0, len(self.seen) - 1)

    def velocity(self, values: np.ndarray, seconds: float) -> np.ndarray:
        """Return the change a second of values (n, ...), smoothed over some seconds."""
        steps = np.diff(values, axis=0)
        steps[self.cuts] = 0
        return smooth(np.r_[steps[:1], steps] + np.r_[steps, steps[-1:]], seconds) * (RATE / 2)


def smooth(values: np.ndarray, seconds: float, ends: str = "nearest") -> np.ndarray:
    """Return values (n, ...) under a Gaussian of some seconds."""
    return ndimage.gaussian_filter1d(values, seconds * RATE, axis=0, mode=ends)


def usual(values: np.ndarray, seconds: float = USUAL) -> np.ndarray:
    """Return the median of values (n, ...) within some seconds of each sample."""
    reach = round(seconds * RATE)
    at = np.arange(0, len(values), reach // 4)
    medians = [np.median(values[max(0, i - reach) : i + reach + 1 : 2], axis=0) for i in at]
    return resample(at, np.array(medians), np.arange(len(values))).astype(values.dtype)


def typical(heights: np.ndarray, power: float) -> float:
    """Return a median, weighted by a `power` of the heights so that many fidgets don't move it."""
    if not heights.any():
        return 0.0
    return float(np.quantile(heights, 0.5, weights=heights**power, method="inverted_cdf"))


def sample_times(first: float, last: float) -> np.ndarray:
    """Return the times of the samples that cover some seconds."""
    return first + np.arange(int((last - first) * RATE) + 2) / RATE


def series_of(athlete: Track, *stand_ins: Track) -> Series:
    """Return the series of an athlete, and of whoever took their place while they were lost."""
    skeleton, clock = athlete.skeleton, athlete.start + athlete.times
    rows = []
    for one in (one for one in (athlete, *stand_ins) if one.found.any()):
        # The tracker leaves no gaps to mend, and undoing its flips would also undo some kicks.
        body = (one.upright, one.joints, one.confidence) if is_tracked(one) else mended(one)
        rows.append([field[one.found] for field in (one.start + one.times, *body)])
    times, *fields = map(np.concatenate, zip(*rows, strict=True))
    times, order = np.unique(times, return_index=True)
    pose, joints, sure = (field[order] for field in fields)
    trust = np.where(athlete.found, 1, STAND_IN * np.isin(clock.round(3), times.round(3)))
    hips = skeleton.joints("hip", "mid hip")
    centre = joints[:, hips or slice(None)].mean(axis=1)

    # Each shot holds its first and last pose up to the cut, in place of a motion between them.
    radius = np.sqrt((skeleton.part_means @ joints).var(axis=1).sum(axis=1))
    steps = np.diff(centre, axis=0)
    jumps = np.linalg.norm(steps - ndimage.median_filter(steps, (5, 1), mode="mirror"), axis=1)
    ends = np.flatnonzero(jumps > JUMP * np.median(radius)) if hips else np.empty(0, int)
    grid = sample_times(clock[0], clock[-1])
    shot = np.searchsorted((times[ends] + times[ends + 1]) / 2, grid)
    at = grid.clip(times[np.r_[0, ends + 1]][shot], times[np.r_[ends, -1]][shot])
    pose, centre, sure, radius = (
        resample(times, one, at).astype(np.float32) for one in (pose, centre, sure, radius)
    )

    triples = np.reshape([*skeleton.angles.values()], (-1, 3)).astype(int)
    arms = pose[:, triples[:, ::2]] - pose[:, triples[:, 1:2]]
    arms /= np.linalg.norm(arms, axis=-1, keepdims=True) + 1e-9
    angles = np.arccos(arms.prod(axis=2).sum(axis=-1).clip(-1, 1))
    angles = (angles - usual(angles)) * usual(sure[:, triples].min(axis=2), 1)
    # A network's depth is its weakest guess, so only measured depth counts as a place.
    points = (skeleton.part_means @ pose[..., : joints.shape[-1]]).astype(np.float32)
    size = usual(np.sqrt(points.var(axis=1).sum(axis=1)), 1.5)
    radius = usual(radius, 1.5) if radius.all() else np.full(len(grid), centre.std() + 1e-9)
    seen = np.interp(grid, clock, trust) * (np.diff(clock)[clock[1:-1].searchsorted(grid)] < 0.5)
    series = Series(points, np.diff(shot) > 0, seen, *clock[[0, -1]])
    # A jump may leave the pose as it is, so the body's own rise and sway is one more part.
    path = np.cumsum(series.velocity(centre, 0.02) / radius[:, None], axis=0) / RATE
    points /= np.where(size, size, np.inf)[:, None, None]  # a lone part has no size
    points = np.c_["1", points, (path - smooth(path, 0.5))[:, None]]
    parts = (*skeleton.parts, "travel")
    return series._replace(points=points, parts=parts, angles=angles, hips=centre, radius=radius)
