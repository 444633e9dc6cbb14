"""From a stored picture to the part of the displayed one that a clip asks for."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from .._base.errors import ClipError
from .clip import Clip

Resize = Callable[[np.ndarray], np.ndarray]  # a `View`, or a thumbnail


@dataclass(frozen=True)
class Layout:
    """How a player shows stored pictures: it stretches them, transposes them, then flips them."""

    stored_width: int
    stored_height: int
    pixel_aspect: float = 1.0
    transpose: bool = False
    flip_x: bool = False
    flip_y: bool = False

    @property
    def size(self) -> tuple[int, int]:
        """The displayed width and height."""
        size = max(1, round(self.stored_width * self.pixel_aspect)), self.stored_height
        return size[::-1] if self.transpose else size


class View:
    """Crops and shrinks a stored picture first, so that the other steps touch few pixels."""

    def __init__(self, layout: Layout, clip: Clip, max_side: int | None) -> None:
        full_width, full_height = layout.size
        left, top, width, height = clip.roi or (0, 0, full_width, full_height)
        if left + width > full_width or top + height > full_height:
            raise ClipError(
                f"{clip.name}: the crop {clip.roi} reaches outside the {full_width}x{full_height} "
                "picture. It is (left, top, width, height) in pixels."
            )
        factor = 1
        while max_side is not None and max(width, height) // factor > max_side:
            factor *= 2
        self.scale = 1 / factor
        width, height = (side - side % factor or side for side in (width, height))
        if layout.flip_x:
            left = full_width - left - width
        if layout.flip_y:
            top = full_height - top - height
        if layout.transpose:
            left, top, width, height = top, left, height, width
        first = min(round(left / layout.pixel_aspect), layout.stored_width - 1)
        last = max(first + 1, round((left + width) / layout.pixel_aspect))
        self._crop = slice(top, top + height), slice(first, last)
        self._size = max(1, width // factor), max(1, height // factor)
        self._transpose = layout.transpose
        self._flips = layout.flip_x != bool(clip.mirror), layout.flip_y

    def __call__(self, stored: np.ndarray) -> np.ndarray:
        """Return the displayed picture, which may share memory with `stored`."""
        picture = stored[self._crop]
        width, height = self._size
        # OpenCV halves several times faster than it shrinks by any other factor.
        while picture.shape[0] >= 2 * height and picture.shape[1] >= 2 * width:
            half = picture.shape[1] // 2, picture.shape[0] // 2
            picture = cv2.resize(picture, half, interpolation=cv2.INTER_AREA)
        if picture.shape[:2] != (height, width):
            picture = cv2.resize(picture, self._size, interpolation=cv2.INTER_LINEAR)
        if self._transpose:
            picture = cv2.transpose(picture)
        flip_x, flip_y = self._flips
        if flip_x or flip_y:
            picture = cv2.flip(picture, -1 if flip_x and flip_y else int(flip_x))
        return picture


def shrink(frames: np.ndarray, side: int) -> np.ndarray:
    """Return frames of shape (T, H, W) or (T, H, W, 3) with a longer side of at most `side`."""
    if (factor := side / max(frames.shape[1:3])) >= 1:
        return frames
    size = [max(1, round(length * factor)) for length in frames.shape[2:0:-1]]
    return np.array([cv2.resize(frame, size, interpolation=cv2.INTER_AREA) for frame in frames])
