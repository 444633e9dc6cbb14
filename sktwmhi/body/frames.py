"""The frames that the networks see: a clip's own, in colour, at a bounded size and rate."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .._base.caller import stop_if_cancelled
from ..video import Clip, iter_frames, probe
from ..video.clip import DEFAULT_BEFORE
from ..video.reading import too_few_frames

MAX_SIDE = 1920


def as_filmed(clip: Clip) -> Clip:
    """Return the clip without what is applied after tracking, so that its cache entry is shared."""
    return replace(clip, mirror=False, follow=None)


@dataclass(frozen=True)
class Extent:
    """A clip's window in seconds, and its `roi` or whole picture in displayed pixels."""

    start: float
    stop: float
    fps: float
    corner: complex
    width: int
    height: int

    @classmethod
    def of(cls, clip: Clip) -> Self:
        """Measure a clip, at the cost of one frame."""
        info = probe(clip)
        if clip.event is None:
            stop = info.duration - 1 / info.fps
            start = stop - (clip.before or stop)
        else:
            start, stop = clip.event - (clip.before or DEFAULT_BEFORE), clip.event + clip.after
        left, top, width, height = clip.roi or (0, 0, info.width, info.height)
        return cls(max(info.start, start), stop, info.fps, complex(left, top), width, height)

    def part(self, clip: Clip, start: float, seconds: float) -> Clip:
        """Return some seconds of the clip, or all of it if it is no longer."""
        if self.duration <= seconds:
            return clip
        return replace(clip, event=start + seconds / 2, before=seconds / 2, after=seconds / 2)

    @property
    def duration(self) -> float:
        """Seconds from the first frame to the last."""
        return max(self.stop - self.start, 1 / self.fps)

    @property
    def factor(self) -> int:
        """Displayed pixels per pixel of the frames."""
        return 1 << (max(self.width, self.height) // (MAX_SIDE + 1)).bit_length()


def frames_at(clip: Clip, stride: int) -> Iterator[tuple[float, np.ndarray]]:
    """Yield the time and RGB picture of every `stride`-th frame, and of the last."""
    n_frames = 0
    for timed in iter_frames(clip, color=True, max_side=MAX_SIDE, stride=stride):
        stop_if_cancelled()
        n_frames += 1
        yield timed
    if n_frames < 2:
        raise too_few_frames(clip)
