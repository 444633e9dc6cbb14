"""Refusing, by name, a clip whose masks can't show an athlete's motion."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from .._base.cache import Arrays
from .._base.errors import ClipError, NoMotionError
from ..video.frames import Frames
from .masks import Change
from .record import count_pixels

SATURATED = 0.5  # share of the picture that moves in a typical frame of a useless clip
CUT = 0.3  # share that changes at a cut, at least, and five times more than at any other time
CAMERA_REFUSED = 0.5  # the camera's travel, as a share of the shorter side
STRONG = 57  # grey levels by which compression doesn't change a still picture
LASTING = 0.1  # seconds for which it doesn't go on changing one


class MovingCameraError(ClipError):
    """The whole picture moves, so its pixels say little about the athlete."""


def _clusters(activity: np.ndarray) -> np.ndarray:
    """Return those of the pixels (H, W) with any activity that are more than specks of noise."""
    moved = activity > 0
    return moved & (cv2.boxFilter(moved.view(np.uint8), -1, (5, 5), normalize=False) >= 5)


def _holds_motion(times: np.ndarray, changes: Sequence[Change], activity: np.ndarray) -> bool:
    """Tell a moving thing from noise, and from the faint jolt that each key frame gives."""
    clusters, quiet_at = _clusters(activity), times[0]
    for time, change in zip(times[1:], changes, strict=True):
        if np.count_nonzero(clusters.take(change.pixel)) < 5:
            quiet_at = time
        elif time - quiet_at >= min(LASTING + 1 / 30, times[-1] - times[0]):
            return True
    strong = np.concatenate([one.pixel[np.abs(one.signed()) > STRONG] for one in changes])
    return bool(_clusters(count_pixels(strong, activity.shape)).any())


def find_fault(
    video: Frames, changes: Sequence[Change], activity: np.ndarray, camera: float
) -> Arrays | None:
    """Return what `refuse_fault` needs, if nothing moves in a clip or everything does.

    `activity`, of shape (H, W), says how often each pixel moved.
    """
    times, shares = video.times, np.array([len(one.pixel) for one in changes[1:]]) / activity.size
    # A cut between two takes of one scene may change only detail, which the reader doesn't see.
    others = shares[np.abs(times[1:] - times[1 + shares.argmax()]) > LASTING]
    has_cut = len(others) > 0 and shares.max() > max(CUT, 5 * others.max())
    if has_cut or camera > CAMERA_REFUSED or np.median(shares) > SATURATED:
        jumps = [cv2.norm(*pair, cv2.NORM_L1) for pair in pairwise(video.frames)]
        return {"all_moves_at": np.array(video.start + times[1 + np.argmax(jumps)])}
    if not _holds_motion(times, changes[1:], activity):
        return {"camera_alone": np.array(camera)}
    return None


def refuse_fault(name: str, found: Arrays, slowdown: float) -> None:
    """Raise the error for a fault that was `found`, which is cached as the motion would be."""
    if "all_moves_at" in found:
        played = found["all_moves_at"] * slowdown
        raise MovingCameraError(
            f"{name}: the whole picture moves, most at {played:.2f} s, as in a pan, a zoom or "
            "a cut, so the athlete's motion can't be told apart. Film from a fixed place, or leave "
            "this clip out."
        )
    if (camera := found.get("camera_alone")) is not None:
        what = "the whole picture moves, and nothing moves in it" if camera else "nothing moves"
        raise NoMotionError(f"{name}: {what}. Check its event time and its crop.")
