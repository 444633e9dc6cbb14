"""Any source as a film that a browser can play and step through, a part at a time."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, Self

import cv2
import numpy as np

from .._base.caller import stop_if_cancelled
from .._base.errors import ClipError
from .clip import Clip, table_slowdown
from .locating import Source, between, open_source, rounding
from .probing import frame_times, probe
from .view import Layout, View
from .writing import encode_preview

PART = 2  # seconds of the film


def letterboxed(picture: np.ndarray, width: int, height: int) -> np.ndarray:
    """Fit in a picture of another shape, as where a phone was turned."""
    if picture.shape[:2] == (height, width):
        return picture
    scale = min(height / picture.shape[0], width / picture.shape[1])
    matrix = np.c_[
        scale * np.eye(2), ([width, height] - scale * np.array(picture.shape[1::-1])) / 2
    ]
    return cv2.warpAffine(picture, matrix, (width, height))


@dataclass(frozen=True, eq=False)
class Film:
    """Frame k of the film is frame k of the source, however unevenly those are timed.

    The last frame is held for at least a second, since a browser shows no frame until it has a few
    later ones.
    """

    clip: Clip  #: the whole source, uncropped
    times: np.ndarray  #: (T,) of the frames, in real seconds
    slowdown: float  #: a table's seconds per real second
    rate: int  #: frames in a second of the film
    size: tuple[int, int]  #: the displayed width and height

    @classmethod
    def of(cls, clip: Clip) -> Self:
        """Measure a clip's source."""
        info = probe(whole := Clip(clip.source, fps=clip.fps))
        slowdown = table_slowdown(clip, info.slowdown)
        rate = max(1, round(info.fps / slowdown))
        return cls(whole, frame_times(whole), slowdown, rate, (info.width, info.height))

    @property
    def n_parts(self) -> int:
        """How many parts there are."""
        return math.ceil((len(self.times) + self.rate) / (PART * self.rate))

    def clock(self) -> dict[str, Any]:
        """Return the `rate`, the `count` of frames and, if they are uneven, their `times`."""
        times = self.times * self.slowdown
        is_even = abs(times - np.linspace(times[0], times[-1], len(times))).max() < 2e-4
        return {
            "rate": self.rate,
            "count": len(times),
            "first": float(times[0]),
            "last": float(times[-1]),
            "times": None if is_even else times.round(4).tolist(),
        }

    def picture(self, source: Source, stored: Any, max_side: int) -> np.ndarray:
        """Return a stored frame of the source in RGB, at the film's one size."""
        scale = View(Layout(*self.size), self.clip, max_side).scale
        picture = source.picture(stored, View(source.layout(stored), self.clip, max_side), True)
        return letterboxed(picture, *(max(1, int(side * scale)) for side in self.size))

    def frames(self, first: int, count: int, max_side: int) -> Iterator[np.ndarray]:
        """Yield RGB frames of one size by their numbers, which may run past the last."""
        times = self.times[np.arange(first, first + count).clip(0, len(self.times) - 1)]
        n_done, shown = 0, None
        with open_source(self.clip) as source:
            for time, stored in between(source, times[0], times[-1]):
                stop_if_cancelled()
                n_earlier = int(np.searchsorted(times, time - rounding(source)))
                picture = self.picture(source, stored, max_side)
                yield from [picture if shown is None else shown] * (n_earlier - n_done)
                n_done, shown = n_earlier, picture.copy()
        if shown is None:
            raise ClipError(f"{self.clip.name}: no frame can be decoded at {times[0]:.1f} s.")
        yield from [shown] * (count - n_done)

    def parts(self, first: int, count: int, max_side: int) -> list[bytes]:
        """Return some parts in a row, each as an MP4 file that starts at 0."""
        length = PART * self.rate
        frames = self.frames(first * length, count * length, max_side)
        return [encode_preview(islice(frames, length), self.rate) for _ in range(count)]
