"""Dividing a window's motion between the athletes and everything else."""

from dataclasses import replace

import cv2
import numpy as np

from .._base.cache import Arrays
from .._base.errors import NoMotionError
from ..motion.crop import find_box
from ..motion.near_body import extent, joints_at
from ..motion.ownership import CELLS, around_joints, around_main_mover
from ..motion.record import LAST_STEP, Motion, count_pixels
from .observation import Observation


def _ownership(observation: Observation, avoid: np.ndarray | None, causal: bool) -> Arrays:
    clip, motion, tracks = observation.clip, Motion(**observation.pixels), observation.athletes
    height, width = np.maximum(
        motion.shape * min(CELLS, motion.shape.max()) // motion.shape.max(), 1
    )
    cell = motion.frame * (height * width) + motion.places(height, width)[motion.pixel]
    shape = len(motion.times), height, width
    if tracks:
        scale = motion.scale * width / motion.shape[1]
        # A pixel changes where a limb is now, and where it was in the frame compared with.
        now, then = (
            around_joints([joints_at(t, times, clip, causal) * scale for t in tracks], shape[1:])
            for times in (motion.times, motion.since)
        )
        own = now | then
    else:
        moved = count_pixels(cell, shape) > 0
        own = moved if causal else around_main_mover(moved)
    if avoid is not None:
        how, moment = cv2.INTER_NEAREST_EXACT, motion.steps * (len(avoid) - 1) / LAST_STEP
        zones = [cv2.resize(one, (width, height), interpolation=how) for one in avoid]
        own = own & (np.array(zones) == 0)[np.rint(moment).astype(int)]
    kept = own.ravel()[cell]
    if not kept.any():
        raise NoMotionError(f"{clip.name}: the athlete doesn't move. Check who is followed.")
    box = motion.box
    if tracks:
        box = extent(tracks, clip, motion.shape[::-1] / motion.scale) * motion.scale
    elif not (clip.roi or causal):
        box = np.array(find_box(count_pixels(motion.pixel[kept], motion.shape)), float)
    return {"kept": np.packbits(kept), "box": box}


def divide(
    observation: Observation, motion: Motion, avoid: np.ndarray | None = None, causal: bool = False
) -> tuple[Motion, Motion]:
    """Return the athletes' part of the whole `motion`, less what is to `avoid`, and all the rest.

    The athletes are the tracked ones, or else the main mover. Who that is depends on the whole
    window, so with `causal` everything counts as theirs that isn't avoided. A tracked person then
    owns nothing until they are first seen.
    """
    if observation.clip.is_track:  # whose figure is all that is drawn
        return motion, motion.take(np.zeros(len(motion.pixel), bool))
    zones = None if avoid is None else np.asarray(avoid, np.uint8)
    found = observation.derive(_ownership, zones, causal)
    kept = np.unpackbits(found["kept"], count=len(motion.pixel)).view(bool)
    return replace(motion.take(kept), box=found["box"]), motion.take(~kept)
