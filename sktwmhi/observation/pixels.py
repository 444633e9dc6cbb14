"""The extractor of the moving pixels."""

from dataclasses import replace

import numpy as np

from .._base.cache import Arrays
from ..body.tracking import athletes_of
from ..motion.crop import find_box
from ..motion.faults import find_fault
from ..motion.figures import Figure
from ..motion.masks import Differences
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


def moving_pixels(
    source: FrameSource, masks: Differences | Figure, headings: bool, crop: bool, _follow: object
) -> Arrays:
    """Return the arrays of a `Motion`, or else what `refuse_fault` needs."""
    video = pictures_of(source, masks, PIXELS, MAX_RATE)
    scale = video.scale * min(1, WORKING_SIDE / max(video.frames.shape[1:]))
    video = replace(video, frames=shrink(video.frames, WORKING_SIDE))
    (*changes,), travel = masks.changes(video.frames, video.times)
    found, shape = list_pixels(changes, headings), video.frames.shape[1:]
    box, camera = (0.0, 0.0, float(shape[1]), float(shape[0])), travel / min(shape)
    if isinstance(masks, Differences):
        activity = count_pixels(found["pixel"], shape)
        if fault := find_fault(video, changes, activity, camera):
            return fault
        if crop and not source.clip.roi:
            box = find_box(activity)
    facts = {"shape": shape, "scale": scale, "times": video.times, "camera": camera, "box": box}
    return found | {name: np.array(value) for name, value in facts.items()}
