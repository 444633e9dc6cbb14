"""The masks D(x, y, t) of a tracked body."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .._base.checks import check_choice
from ..body import Track, track_athlete
from ..video import Clip, Frames
from .figures import draw_figures, draw_silhouettes
from .masks import Change, Masker
from .posture import standard_body

SIZE = 128
LONGEST_GAP = 0.3  # seconds


def body_masks(track: Track, view: str) -> np.ndarray:
    """Return a track's masks, bool of shape (T, 128, 128). They are empty in a long gap."""
    if view == "camera":
        masks = draw_silhouettes(track, SIZE)
    else:
        masks = draw_figures(standard_body(track), view, SIZE)
    seen = np.r_[track.times[0], track.times[track.found], track.times[-1]]
    gaps = np.diff(seen)[np.cumsum(track.found)]
    return masks & (track.found | (gaps <= LONGEST_GAP))[:, None, None]


class BodyMask(Masker):
    """D(x, y, t) as the athlete's body alone, wherever the camera points and whoever else is there.

    The athlete is found by :func:`track_athlete`. A mask is a square of 128 pixels and about
    2.2 m that follows the hips, so a template's `crop` has no effect. There is one for each
    tracked frame. Gaps of up to 0.3 s are bridged, and the masks of a longer one are empty.

    Parameters
    ----------
    view : {"camera", "front", "side"}, default="camera"
        ``"camera"`` is the silhouette as filmed. ``"front"`` and ``"side"`` are a stick figure of
        one size, turned in each frame so that the pelvis faces the viewer or the picture's right.
        These two don't depend on the side from which a clip was filmed.

    Examples
    --------
    >>> from sktwmhi import BodyMask, TemplateBank
    >>> bank = TemplateBank(6, mask=BodyMask(view="front"))
    >>> bank.fit_transform(["serve.mp4", "smash.mp4"]).shape  # doctest: +SKIP
    (2, 6, 96, 96)
    """

    _follows_body = True

    def __init__(self, view: str = "camera") -> None:
        self.view = view

    def _check(self) -> None:
        check_choice(self.view, "view", ("camera", "front", "side"))

    def _pictures(self, clip: Clip, video: Frames) -> Frames:
        track = track_athlete(clip)
        frames = body_masks(track, self.view) * np.uint8(255)
        return replace(video, frames=frames, times=track.times, scale=np.nan)

    def _changes(self, frames: np.ndarray, times: np.ndarray) -> tuple[Iterator[Change], float]:
        blank = np.zeros_like(frames[0])
        return (Change(one, blank, one > 0, t) for one, t in zip(frames, times, strict=True)), 0.0
