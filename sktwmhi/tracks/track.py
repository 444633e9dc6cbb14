"""One person's named joints through a stretch of time."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from .._base.errors import InputError
from .skeleton import JOINTS, Skeleton
from .upright import IMAGE, TURNS, find_up


@dataclass(frozen=True, eq=False)
class Track:
    """One person through a clip. Where they are lost, floats are NaN and the silhouette is empty.

    Only `times` and `joints` must be there. :func:`track_athlete` fills in everything, for the 33
    joints of ``sktwmhi.body.JOINTS``.

    Attributes
    ----------
    times : ndarray of shape (T,)
        Real seconds from the window's first frame.
    joints : ndarray of shape (T, J, 2) or (T, J, 3)
        Each joint's place. From a video, that is x and y in pixels as a player shows the whole
        picture, whatever the `roi`.
    world : ndarray of shape (T, J, 3) or None
        The tracker's estimate of the pose in space, from between the hips: to the picture's right,
        down, and away from the camera. Its metres are those of one standard body, whoever is
        filmed.
    confidence : ndarray of shape (T, J)
        The probability that a joint is in the picture and not hidden. By default it is 1 wherever
        the joint has a place.
    packed : uint8 ndarray of shape (T, 128, 16) or None
        The :attr:`silhouettes`, eight pixels to a byte.
    transforms : ndarray of shape (T, 2, 3) or None
        From a silhouette's (column, row, 1) to the pixels of `joints`, as ``cv2.warpAffine`` takes.
    start : float
        Real seconds from the source's first frame to the window's.
    names : tuple of J str
        What the joints are called. Sides, bones and parts of the body follow from the names.
    unit : str
        The unit of `joints`, such as "pixels", "m" or "mm". It is empty where it is unknown.
    up : {"-y", "+y", "-z", "+z", "-x", "+x"}
        The direction of `joints` that points up. By default it is "-y" for a picture's pixels, and
        otherwise follows from the anatomy and the floor.

    Examples
    --------
    >>> import numpy as np
    >>> from sktwmhi import Track
    >>> arm = Track(np.arange(3) / 30, np.ones((3, 2, 2)), names=("right elbow", "right wrist"))
    >>> arm.mirrored().names, len(arm.until(0.05).times)
    (('left elbow', 'left wrist'), 2)
    """

    times: np.ndarray
    joints: np.ndarray
    world: np.ndarray | None = None
    confidence: np.ndarray = None  # type: ignore[assignment]
    packed: np.ndarray | None = None
    transforms: np.ndarray | None = None
    start: float = 0.0
    names: tuple[str, ...] = JOINTS
    unit: str = "pixels"
    up: str = ""

    def __post_init__(self) -> None:
        def put(field: str, value: Any) -> None:
            object.__setattr__(self, field, value)

        put("names", _checked_names(self.names))
        for field in ("times", "joints", "world", "confidence"):
            if field in ("times", "joints") or getattr(self, field) is not None:
                put(field, _numbers(getattr(self, field), field))
        if self.times.ndim != 1 or np.isnan(self.times).any() or (np.diff(self.times) < 0).any():
            raise InputError("A track's times must be one row of seconds, in rising order.")
        n, m = shape = len(self.times), len(self.names)
        if self.joints.shape not in ((n, m, 2), (n, m, 3)):
            raise InputError(
                f"Expected joints of shape ({n}, {m}, 2 or 3), for as many times and names, got "
                f"{self.joints.shape}."
            )
        if self.confidence is None:
            put("confidence", np.where(np.isnan(self.joints).any(axis=-1), np.nan, 1))
        for field, wanted in ("confidence", shape), ("world", (*shape, 3)):
            if (array := getattr(self, field)) is not None and array.shape != wanted:
                raise InputError(f"Expected {field} of shape {wanted}, got {array.shape}.")
        is_flat = self.joints.shape[-1] == 2
        if not self.up:
            is_picture = is_flat and (self.unit == "pixels" or self.world is not None)
            put("up", IMAGE if is_picture else find_up(self.times, self.joints, self.skeleton))
        if self.up not in (ways := [way for way in TURNS if not (is_flat and "z" in way)]):
            raise InputError(f"A track's up must be one of {ways}, got {self.up!r}.")

    @property
    def skeleton(self) -> Skeleton:
        """The bones and the parts of the body that the `names` make."""
        return Skeleton(self.names)

    @property
    def upright(self) -> np.ndarray:
        """The pose with x to the right, y down and z away, of shape (T, J, 3).

        It is `world` where there is one, and otherwise `joints`, turned but never mirrored. In
        2-D, z is 0.
        """
        if self.world is not None:
            return self.world
        points = self.joints
        if points.shape[-1] == 2:
            points = np.concatenate([points, 0 * points[..., :1]], axis=-1)
        axes, signs = TURNS[self.up]
        return points[..., axes] * np.array(signs, points.dtype)

    @property
    def found(self) -> np.ndarray:
        """Whether any of the person was seen in each frame, of shape (T,)."""
        return ~np.isnan(self.confidence).all(axis=1)

    @property
    def silhouettes(self) -> np.ndarray | None:
        """The person alone in a square that turns with them: bool of shape (T, 128, 128)."""
        return None if self.packed is None else np.unpackbits(self.packed, axis=-1).view(bool)

    def until(self, time: float) -> Self:
        """Return what was known by a time, in seconds from the window's first frame."""
        return self._frames(slice(np.searchsorted(self.times, time + 1e-9, "right")))

    def between(self, start: float, end: float) -> Self:
        """Return the frames from one of its `times` to another, both included, timed from 0."""
        cut = self._frames(slice(*np.searchsorted(self.times, [start - 1e-9, end + 1e-9])))
        first = float(cut.times[0]) if len(cut.times) else 0.0
        return replace(cut, times=cut.times - first, start=self.start + first)

    def _frames(self, frames: slice) -> Self:
        arrays = {k: value for k, value in vars(self).items() if isinstance(value, np.ndarray)}
        return replace(self, **{k: array[frames] for k, array in arrays.items()})  # type: ignore[arg-type]

    def mirrored(self, axis: float = 0.0) -> Self:
        """Return the track as in a mirror at x = `axis`, where the left hand is the right.

        Where x is the vertical, the mirror is at y = `axis`.
        """

        def flipped(points: np.ndarray, shift: float, across: int = 0) -> np.ndarray:
            points = points.copy()
            points[..., across] = shift - points[..., across]
            return points

        (skeleton, swap), transforms = self.skeleton.mirrored(), self.transforms
        if transforms is not None:
            transforms = flipped(transforms.swapaxes(1, 2), 0).swapaxes(1, 2)
            transforms[:, 0, 2] += 2 * axis
        return replace(
            self,
            joints=flipped(self.joints[:, swap], 2 * axis, TURNS[self.up][0][0]),
            world=None if self.world is None else flipped(self.world[:, swap], 0),
            confidence=self.confidence[:, swap],
            transforms=transforms,
            names=skeleton.names,
        )


def _checked_names(names: Any) -> tuple[str, ...]:
    listed = tuple(names) if np.iterable(names) and not isinstance(names, str) else ()
    if not listed or not all(isinstance(n, str) for n in listed) or len(set(listed)) < len(listed):
        raise InputError(f"A track's names must be a different text for each joint, got {names!r}.")
    return listed


def _numbers(values: Any, field: str) -> np.ndarray:
    is_float = type(values) is np.ndarray and values.dtype.kind == "f"
    try:
        array = values if is_float else np.ma.filled(np.ma.asarray(values, float), np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"A track's {field} must be an array of numbers ({error}).") from error
    if np.isinf(array).any():
        raise InputError(f"A track's {field} must be finite, with NaN for whatever is missing.")
    return array
