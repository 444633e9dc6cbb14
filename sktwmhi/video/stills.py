"""Arrays of frames and folders of pictures, which have no times of their own."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from natsort import natsorted, ns
from PIL import Image, ImageOps

from .._base.errors import ClipError
from .clip import DEFAULT_FPS, Clip
from .identity import is_picture
from .limits import check_frame_size
from .view import Layout, Resize

_PICTURE_FORMATS = ("BMP", "JPEG", "PNG", "PPM", "TIFF", "WEBP")


class Stills:
    """Evenly spaced pictures, with the same members as a `VideoFile`."""

    has_audio = False
    filmed = created = None
    played_fps = DEFAULT_FPS
    first = 0.0

    def __init__(self, clip: Clip) -> None:
        self._name = clip.name
        self._items: np.ndarray | list[Path]
        if isinstance(clip.source, np.ndarray):
            self._items = clip.source
            self._gain = _gain(clip.source, clip.name)
        else:
            assert clip.path
            self._items = _numbered_pictures(clip.path, clip.name)
        self.fps = clip.fps or DEFAULT_FPS
        self.last = (len(self._items) - 1) / self.fps

    def between(self, start: float, stop: float) -> Iterator[tuple[float, np.ndarray]]:
        """Yield the time and the stored picture of each frame from `start` to `stop`."""
        first = max(0, math.ceil(start * self.fps))
        shape = None
        for index in range(first, min(len(self._items), math.floor(stop * self.fps) + 1)):
            item = self._items[index]
            if isinstance(item, Path):
                picture = _read_picture(item, self._name)
                if picture.shape[:2] != (shape := shape or picture.shape[:2]):
                    raise ClipError(f"{self._name}: {item.name} differs in size from the others.")
            elif item.dtype == np.uint8:
                picture = item
            else:
                picture = np.rint(item * np.float32(self._gain)).clip(0, 255).astype(np.uint8)
            yield index / self.fps, picture

    def sample(self, time: float) -> np.ndarray:
        """Return a picture of the shape that shows at `time`, which is that of them all."""
        return next(self.between(0, 0))[1]

    def size(self, stored: np.ndarray) -> tuple[int, int]:
        """Return a stored picture's width and height."""
        return stored.shape[1], stored.shape[0]

    def layout(self, stored: np.ndarray) -> Layout:
        """Return how a player shows the frames."""
        height, width = stored.shape[:2]
        check_frame_size(self._name, width, height)
        return Layout(width, height)

    def picture(self, stored: np.ndarray, view: Resize, color: bool) -> np.ndarray:
        """Return a stored picture as uint8 of shape (H, W), or (H, W, 3) with `color`."""
        picture = view(stored)
        if (picture.ndim == 3) == color:
            return np.ascontiguousarray(picture)
        return cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB if color else cv2.COLOR_RGB2GRAY)


def _gain(frames: np.ndarray, name: str) -> float:
    """Return the factor that takes an array's values to 0..255."""
    if frames.dtype == np.uint8:
        return 1
    if frames.dtype.kind == "b":
        return 255
    if frames.dtype.kind not in "iuf":
        raise ClipError(f"{name}: frames must hold numbers, got dtype {frames.dtype}.")
    low, high = float(frames.min()), float(frames.max())
    if not math.isfinite(high - low):
        raise ClipError(f"{name}: the frames hold NaN or infinity.")
    if frames.dtype.kind == "f":
        white = 1 if high <= 1.5 else 255
        if -0.2 * high <= low and high <= 1.5 * white:  # noise and resampling overshoot a little
            return 255 / white
    elif low >= 0 and high < 2**16:
        return 255 / (2 ** max(8, int(high).bit_length()) - 1)
    raise ClipError(
        f"{name}: values must lie in 0..1 or 0..255, or be 16-bit levels, got {low:g} to {high:g}."
    )


def _numbered_pictures(folder: Path, name: str) -> list[Path]:
    pictures = [p for p in folder.iterdir() if is_picture(p) and re.search(r"\d", p.stem)]
    if not pictures:
        raise ClipError(
            f"{name}: the folder holds no numbered pictures. Read a folder of videos with "
            "load_clips."
        )
    pictures = natsorted(pictures, key=lambda path: path.name, alg=ns.IGNORECASE)
    steps = np.diff([int(re.findall(r"\d+", path.stem)[-1]) for path in pictures])
    if np.sum(steps == 1) > len(steps) / 2 and (steps != 1).any():
        index = int(np.argmax(steps != 1))
        raise ClipError(
            f"{name}: frames are missing or repeated between {pictures[index].name} and "
            f"{pictures[index + 1].name}."
        )
    return pictures


def _read_picture(path: Path, name: str) -> np.ndarray:
    try:
        with Image.open(path, formats=_PICTURE_FORMATS) as image:
            check_frame_size(name, *image.size)
            upright = ImageOps.exif_transpose(image)
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise ClipError(f"{name}: {path.name} is damaged, too large or not a picture.") from error
    if upright.mode.startswith("I"):
        return (np.asarray(upright) >> 8).astype(np.uint8)
    return np.asarray(upright if upright.mode == "L" else upright.convert("RGB"))
