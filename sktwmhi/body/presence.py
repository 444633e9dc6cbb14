"""Whether a set of clips shows a real person, as opposed to a drawing, a depth map or nobody.

The network takes a drawn figure for a person. What tells them apart is that a figure is made of
a few even tones, and a filmed body is shaded.
"""

import math
from contextlib import suppress
from typing import Any

import cv2
import numpy as np

from .._base.cache import Arrays, cached
from .._base.errors import ClipError
from ..video import Clip, check_clips
from ..video.locating import decoding_once
from .following import SMALLEST, search, settle
from .frames import Extent, as_filmed, frames_at

N_CLIPS, N_FRAMES, SECONDS, SIDE = 5, 5, 2, 320
MANY_COLOURS = 120  # of 32 ** 3: more than any picture in greys or on one colour scale has
DETAIL = 0.14  # with edges on this share of it, a picture is seldom drawn
# The share of the four commonest tones above which something is drawn.
EVEN_MOVER, EVEN_IN_DETAIL, EVEN_BODY = 0.5, 0.85, 0.7

_NEIGHBOURS = np.ones((3, 3), np.uint8)


def shows_person(X: Any) -> bool:
    """Return whether most clips of a set are camera footage of a person.

    It looks at a few frames of up to five clips. Most drawings and depth maps are recognised
    without the model's files. A clip that cannot be read has no say.

    Parameters
    ----------
    X : sequence of clips

    Returns
    -------
    bool

    Raises
    ------
    BodyUnavailableError
        If the clips look like camera footage, and the model's files cannot be had.

    Examples
    --------
    >>> from sktwmhi import make_swings
    >>> from sktwmhi.body import shows_person
    >>> shows_person(make_swings(6, random_state=0).clips)
    False
    """
    clips = check_clips(X)
    sample = clips[:: math.ceil(len(clips) / N_CLIPS)]
    lead = 0
    for done, clip in enumerate(sample, 1):
        with suppress(ClipError), decoding_once(clip):
            lead += 1 if _verdict(as_filmed(clip))["person"].all() else -1
        if abs(lead) > len(sample) - done:
            break
    return lead > 0


@cached("body", "video")
def _verdict(clip: Clip) -> Arrays:
    extent = Extent.of(clip)
    seconds = min(SECONDS, extent.duration)
    part = extent.part(clip, extent.start + (extent.duration - seconds) / 2, SECONDS)
    frames = [f for _, f in frames_at(part, max(1, round(seconds * extent.fps / (N_FRAMES + 1))))]
    frames = frames[1:-1] or frames  # editors leave stray frames at the ends
    scale = min(1, SIDE / max(frames[0].shape))
    size = [math.ceil(side * scale) for side in frames[0].shape[1::-1]]
    small = [cv2.medianBlur(cv2.resize(f, size, interpolation=cv2.INTER_AREA), 3) for f in frames]
    is_person = not _is_drawn(np.array(small)) and (
        _has_body(frames[len(frames) // 2]) or _has_body(frames[0])
    )
    return {"person": np.array([is_person])}


def _evenness(greys: np.ndarray, tolerance: int) -> float:
    """Return the share of grey levels that lie within `tolerance` of the four commonest."""
    counts = np.bincount(greys, minlength=256)
    for _ in range(4):
        tone = np.convolve(counts, np.ones(2 * tolerance + 1), "same").argmax()
        counts[max(0, tone - tolerance) : tone + tolerance + 1] = 0
    return 1 - counts.sum() / max(1, len(greys))


def _noise(greys: np.ndarray) -> int:
    """Return the grey levels by which noise spreads an even tone in frames (T, H, W)."""
    quiet, usual = np.quantile(np.ptp(greys, axis=0), [0.1, 0.75])
    # Noise stirs all pixels about alike, whereas a camera's motion stirs the edges far more.
    return max(1, int(quiet)) if usual <= 4 * quiet else 1


def _is_drawn(frames: np.ndarray) -> bool:
    """Return whether there are few colours, and whatever moves has a few even tones."""
    greys = np.array([cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in frames])
    smooth = np.array([cv2.morphologyEx(g, cv2.MORPH_GRADIENT, _NEIGHBOURS) < 20 for g in greys])
    colours = np.bincount((frames[0][smooth[0]] // 8) @ [1024, 32, 1])
    if np.sum(colours > colours.sum() / 5000) > MANY_COLOURS:
        return False
    change = abs(greys - np.sort(greys, axis=0)[len(greys) // 2].astype(np.int16))
    # Where just one frame differs, it shows the mover, and not the ground that they have left.
    moving = ((change > 25) & (np.sum(change > 12, axis=0) == 1)).astype(np.uint8)
    inside = np.array([cv2.erode(mask, _NEIGHBOURS) for mask in moving]) > 0
    is_detailed = smooth.mean() < 1 - DETAIL
    evenness = _evenness(greys[inside & smooth], _noise(greys))
    return evenness > (EVEN_IN_DETAIL if is_detailed else EVEN_MOVER)


def _has_body(frame: np.ndarray) -> bool:
    grey = cv2.medianBlur(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), 3)
    for radius in (max(frame.shape), SMALLEST * len(frame)):
        for circle in search(frame, radius)[:3]:
            if (pose := settle(frame, circle)) is not None:
                square = np.unpackbits(pose.silhouette, axis=-1)
                mask = cv2.warpAffine(square, pose.transform, grey.shape[::-1])
                if _evenness(grey[cv2.erode(mask, _NEIGHBOURS) > 0], 2) < EVEN_BODY:
                    return True
    return False
