"""One person's named joints through a stretch of time."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .skeleton import BLAZEPOSE, JOINTS, Skeleton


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
        The unit of `joints`.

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

    def __post_init__(self) -> None:
        if self.joints.shape[:-1] != (len(self.times), len(self.names)):
            raise ValueError(
                f"Expected joints of shape ({len(self.times)}, {len(self.names)}, 2 or 3), for as "
                f"many times and names, got {self.joints.shape}."
            )
        if self.confidence is None:
            confidence = np.where(np.isnan(self.joints).any(axis=-1), np.nan, 1)
            object.__setattr__(self, "confidence", confidence)

    @property
    def skeleton(self) -> Skeleton:
        """The bones and the parts of the body that the `names` make."""
        return BLAZEPOSE if self.names == JOINTS else Skeleton(self.names)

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
        count = int(np.searchsorted(self.times, time + 1e-9, "right"))
        arrays = {k: value for k, value in vars(self).items() if isinstance(value, np.ndarray)}
        return replace(self, **{k: array[:count] for k, array in arrays.items()})  # type: ignore[arg-type]

    def mirrored(self, axis: float = 0.0) -> Self:
        """Return the track as in a mirror at x = `axis`, where the left hand is the right."""

        def flipped(points: np.ndarray, shift: float) -> np.ndarray:
            points = points.copy()
            points[..., 0] = shift - points[..., 0]
            return points

        (skeleton, swap), transforms = self.skeleton.mirrored(), self.transforms
        if transforms is not None:
            transforms = flipped(transforms.swapaxes(1, 2), 0).swapaxes(1, 2)
            transforms[:, 0, 2] += 2 * axis
        return replace(
            self,
            joints=flipped(self.joints[:, swap], 2 * axis),
            world=None if self.world is None else flipped(self.world[:, swap], 0),
            confidence=self.confidence[:, swap],
            transforms=transforms,
            names=skeleton.names,
        )
