"""The moving pixels of one clip, as lists."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import cv2
import numpy as np

from .._base.cache import Arrays
from ..video.frames import Sampling
from .masks import Change

LAST_STEP = 40  # time runs from step 0 to this one in every window
ALL_STEPS = np.arange(LAST_STEP + 1)
WORKING_SIDE = 480  # larger pictures are scaled down to this longer side
MAX_RATE = 120  # frames a second; more add nothing to differences over 1/30 s
PIXELS = Sampling(max_side=round(WORKING_SIDE * 1.99))  #: the frames in which motion is found


@dataclass(frozen=True)
class Motion:
    """The moving pixels of a clip's T frames, listed frame after frame."""

    shape: np.ndarray  #: height and width of the working picture
    scale: np.ndarray  #: working pixels per displayed pixel; NaN for a tracked body
    times: np.ndarray  #: (T,) seconds from the window's first frame
    since: np.ndarray  #: (T,) the time of the frame that each was compared with
    offsets: np.ndarray  #: (T + 1,) frame t's pixels are those from offsets[t] to offsets[t + 1]
    pixel: np.ndarray  #: (N,) y * width + x
    change: np.ndarray  #: (N,) int8, half of the signed change in grey level
    heading: np.ndarray  #: (N,) uint8, the way the edge moved, in 256ths of a turn from +x to +y
    box: np.ndarray  #: left, top, width and height of the athlete, in working pixels
    camera: np.ndarray  #: the camera's travel, as a share of the shorter side

    @property
    def steps(self) -> np.ndarray:
        """The step, from 0 to 40, of each frame."""
        return self.times * (LAST_STEP / self.times[-1])

    @property
    def mid_steps(self) -> np.ndarray:
        """The step half-way between each frame and the one it was compared with."""
        return (self.times + self.since) * (LAST_STEP / 2 / self.times[-1])

    @property
    def frame(self) -> np.ndarray:
        """The frame, shape (N,), of each moving pixel."""
        return np.repeat(np.arange(len(self.times)), np.diff(self.offsets))

    @property
    def masks(self) -> np.ndarray:
        """D(x, y, t) as a bool array of shape (T, H, W)."""
        masks = np.zeros((len(self.times), self.shape.prod()), bool)
        masks[self.frame, self.pixel] = True
        return masks.reshape(-1, *self.shape)

    def places(self, height: int, width: int) -> np.ndarray:
        """Return the flat index, in a coarser grid, of each pixel of the picture."""
        rows, columns = (
            np.arange(n) * m // n for n, m in zip(self.shape, (height, width), strict=True)
        )
        return (rows[:, None] * width + columns).ravel()

    def take(self, kept: np.ndarray) -> "Motion":
        """Return the motion of those pixels for which `kept`, bool (N,), is true."""
        chosen = np.flatnonzero(kept)
        return replace(
            self,
            offsets=chosen.searchsorted(self.offsets),
            **{name: getattr(self, name).take(chosen) for name in ("pixel", "change", "heading")},
        )


def count_pixels(pixel: np.ndarray, shape: tuple[int, ...] | np.ndarray) -> np.ndarray:
    """Return how often each pixel of a picture is listed, float32 of that shape."""
    counts = np.zeros(shape, np.float32)
    np.add.at(counts.ravel(), pixel, np.float32(1))
    return counts


def _heading(one: Change, change: np.ndarray) -> np.ndarray:
    """Return the way in which each moving pixel's edge went, given its change."""
    width = one.frame.shape[1]
    rows = slice(max(one.pixel[0] // width - 2, 0), one.pixel[-1] // width + 3)
    both = cv2.blur(cv2.addWeighted(one.frame[rows], 0.5, one.reference[rows], 0.5, 0), (3, 3))
    inside = one.pixel - rows.start * width
    # An edge moves against the gradient where the picture brightens, and along it elsewhere.
    along_x, along_y = (-change * g.take(inside) for g in cv2.spatialGradient(both))
    return np.rint(np.arctan2(along_y, along_x) * (128 / np.pi)).astype(np.int16)


def list_pixels(changes: Sequence[Change], headings: bool) -> Arrays:
    """Return a `Motion`'s ``since``, ``offsets``, ``pixel``, ``change`` and ``heading``.

    Without `headings`, the last two are all zero.
    """
    _, _, pixels, since = zip(*changes, strict=True)
    offsets = np.cumsum([0, *map(len, pixels)])
    change, heading = np.zeros(offsets[-1], np.int8), np.zeros(offsets[-1], np.uint8)
    for one, (start, stop) in zip(changes, pairwise(offsets), strict=True):
        if headings and stop > start:
            change[start:stop] = (signed := one.signed()) / 2
            heading[start:stop] = _heading(one, signed)  # which wraps round
    found = {"since": np.array(since), "offsets": offsets, "pixel": np.concatenate(pixels)}
    return found | {"change": change, "heading": heading}
