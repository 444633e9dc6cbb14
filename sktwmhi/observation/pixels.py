"""The extractor of the moving pixels."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .._base.cache import Arrays
from ..body.tracking import athletes_of
from ..motion.crop import find_box
from ..motion.faults import find_fault
from ..motion.figures import Figure
from ..motion.masks import Change, Differences
from ..motion.record import MAX_RATE, PIXELS, WORKING_SIDE, count_pixels, list_pixels
from ..video.clip import Clip
from ..video.frames import Frames, Sampling
from ..video.source import FrameSource
from ..video.view import shrink


def masks_for(clip: Clip, masks: Differences | Figure) -> Differences | Figure:
    """Return how a clip's D(x, y, t) is found. A track has no frames to compare, but a figure."""
    return Figure("fixed") if clip.is_track and isinstance(masks, Differences) else masks


def pictures_of(
    source: FrameSource, masks: Differences | Figure, sampling: Sampling, max_rate: float | None
) -> Frames:
    """Return the pictures in which masks are found: the frames, or else the athlete as drawn."""
    if isinstance(masks, Differences):
        return source.read(sampling, max_rate)
    ((_, track),) = athletes_of(source, (None,), silhouettes=masks.view == "camera")
    drawn, times = masks.draw(track, evenly=source.clip.is_track)
    return Frames(drawn * np.uint8(255), times, track.start, np.nan, np.nan)


def working_frames(video: Frames) -> Frames:
    """Return frames at the size at which motion is found."""
    scale = video.scale * min(1, WORKING_SIDE / max(video.frames.shape[1:]))
    return replace(video, frames=shrink(video.frames, WORKING_SIDE), scale=scale)


def changes_in(
    source: FrameSource, masks: Differences | Figure, sampling: Sampling
) -> Iterator[Change]:
    """Yield the change in every frame of a sampling."""
    video = pictures_of(source, masks, sampling, None)
    return masks.changes(video.frames, video.times)[0]


def moving_pixels(
    source: FrameSource, masks: Differences | Figure, headings: bool, crop: bool, _follow: object
) -> Arrays:
    """Return the arrays of a `Motion`, or else what `refuse_fault` needs."""
    video = working_frames(pictures_of(source, masks, PIXELS, MAX_RATE))
    changes, travel = masks.changes(video.frames, video.times)
    found, shape = list_pixels(changes, headings), video.frames.shape[1:]
    box, camera = (0.0, 0.0, float(shape[1]), float(shape[0])), travel / min(shape)
    if isinstance(masks, Differences):
        if fault := find_fault(video, found, camera):
            return fault
        if crop and not source.clip.roi:
            box = find_box(count_pixels(found["pixel"], shape))
    facts = {"shape": shape, "scale": video.scale, "times": video.times, "camera": camera}
    return found | {name: np.array(value) for name, value in (facts | {"box": box}).items()}
