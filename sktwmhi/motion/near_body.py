"""Where tracked people are in a picture, so that other people's pixels can be left out."""

from collections.abc import Sequence

import numpy as np

from ..body import Track
from ..video import Clip

REACH = 0.4  # of the body's length beyond the joints, which takes in a racket


def joints_at(track: Track, times: np.ndarray, clip: Clip) -> np.ndarray:
    """Return the joints last seen by each time, (T, 33, 2), in pixels of the clip's `roi`."""
    seen = np.flatnonzero(track.found)
    latest = seen[np.searchsorted(track.times[seen], times + 1e-6).clip(1) - 1]
    return track.joints[latest] - np.array((clip.roi or (0, 0))[:2])


def surroundings(track: Track, times: np.ndarray, clip: Clip, reach: float = REACH) -> np.ndarray:
    """Return the low and the high corner, (T, 2, 2), of a box around the person at each time."""
    joints = joints_at(track, times, clip)
    low, high = joints.min(axis=1), joints.max(axis=1)
    # The largest length so far, so that a crouch doesn't shrink it and nothing later reaches it.
    margin = reach * np.maximum.accumulate((high - low).max(axis=1, keepdims=True))
    return np.stack([low - margin, high + margin], axis=1)


def extent(tracks: Sequence[Track], clip: Clip, size: np.ndarray) -> np.ndarray:
    """Return the left, top, width and height of all that the people cover, within (W, H) `size`."""
    corners = np.concatenate([surroundings(t, t.times, clip, REACH / 2) for t in tracks])
    low = np.clip(corners[:, 0].min(axis=0), 0, size - 2)
    return np.r_[low, np.clip(corners[:, 1].max(axis=0), low + 2, size) - low]
