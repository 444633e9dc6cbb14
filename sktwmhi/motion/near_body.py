"""Where tracked people are in a picture."""

from collections.abc import Sequence

import numpy as np

from ..tracks.track import Track
from ..video.clip import Clip

MARGIN = 0.2  # of the body's length, beyond the joints
OUT_OF_SIGHT = -1e4  # pixels


def joints_at(track: Track, times: np.ndarray, clip: Clip, causal: bool = False) -> np.ndarray:
    """Return the joints last seen by each time, (T, 33, 2), in pixels of the clip's `roi`.

    Until the person is first seen they are as they will be then, or with `causal` out of sight.
    """
    seen = np.flatnonzero(track.found)
    n_seen = np.searchsorted(track.times[seen], times + 1e-6)
    joints = track.joints[seen[n_seen.clip(1) - 1]] - np.array((clip.roi or (0, 0))[:2])
    joints[causal & (n_seen == 0)] = OUT_OF_SIGHT
    return joints


def extent(tracks: Sequence[Track], clip: Clip, size: np.ndarray) -> np.ndarray:
    """Return the left, top, width and height of all that the people cover, within (W, H) `size`."""
    people = [joints_at(track, track.times, clip) for track in tracks]
    margin = MARGIN * max(np.nanmax(np.fmax.reduce(p, 1) - np.fmin.reduce(p, 1)) for p in people)
    points = np.concatenate(people).reshape(-1, 2)
    low = np.clip(np.nanmin(points, axis=0) - margin, 0, size - 2)
    return np.r_[low, np.clip(np.nanmax(points, axis=0) + margin, low + 2, size) - low]
