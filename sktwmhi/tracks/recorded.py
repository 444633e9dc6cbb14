"""What a joint file of any kind states, and the track that follows from it."""

from dataclasses import dataclass

import numpy as np

from .._base.caller import spell
from .._base.errors import InputError
from .skeleton import Skeleton
from .track import Track
from .upright import IMAGE, find_up, stature

MAX_BYTES = 200 * 2**20
MAX_JOINTS = 1000
MAX_POINTS = 5_000_000  # frames times joints
MAX_CELLS = 25_000_000
LARGEST = 1e12  # some tools write the largest float for a missing number
METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001}
_STATURES = 0.5, 3.0  # in metres
_LEAST_PICTURE = 20  # pixels


def check_bytes(size: int) -> None:
    """Refuse a file, or the files of a folder, of too many bytes."""
    if size > MAX_BYTES:
        raise InputError(f"a joint file may hold at most {MAX_BYTES >> 20} MB. Export less of it.")


def check_points(n_frames: int, n_joints: int) -> None:
    """Refuse a track that is too large."""
    if n_joints > MAX_JOINTS or n_frames * n_joints > MAX_POINTS:
        raise InputError(
            f"a track may have {MAX_JOINTS:,} joints, and {MAX_POINTS:,} points in all its frames. "
            "Export fewer joints or a shorter stretch."
        )


@dataclass
class Recorded:
    """A file's own numbers. Whatever it doesn't state is None or empty."""

    names: tuple[str, ...]
    joints: np.ndarray
    confidence: np.ndarray | None = None
    world: np.ndarray | None = None
    seconds: np.ndarray | None = None
    frames: np.ndarray | None = None
    rate: float | None = None
    unit: str = ""
    up: str = ""

    def track(self, fps: float | None) -> Track:
        """Return the track, at the rate `fps` if one is given."""
        joints = self.joints
        if joints.shape[-1] == 3 and not (np.abs(joints[..., 2]) > 0).any():
            joints = joints[..., :2]
        sizes = np.abs(joints) @ np.ones(joints.shape[-1])
        if not (seen := (sizes > 0) & (sizes < LARGEST)).any():
            raise InputError("no joint has a place in any frame.")
        joints = np.where(seen[..., None], joints, np.nan)
        confidence = np.ones(seen.shape) if self.confidence is None else self.confidence
        confidence = np.where(np.isnan(confidence), 1, confidence)
        if confidence[seen].mean() > 2:  # percentages
            confidence = confidence / 100
        confidence = np.where(seen, confidence.clip(0, 1), np.nan)
        clock = self._clock(fps)
        times = clock - clock[0]
        unit, up = self._frame_of_reference(times, joints)
        start = float(clock[0])
        return Track(
            times, joints, self.world, confidence, start=start, names=self.names, unit=unit, up=up
        )

    def _clock(self, fps: float | None) -> np.ndarray:
        """Return each frame's time on the file's own clock."""
        if self.seconds is not None and fps is None:
            return self.seconds
        rate = fps or self.rate
        if rate is None or not 0 < rate < np.inf:
            raise InputError(
                "it states neither times nor a frame rate. Give its frames a second, as in "
                f"{spell('fps', 30)}.",
                parameter="fps",
            )
        frames = np.arange(len(self.joints)) if self.frames is None else self.frames
        if self.seconds is not None and len(self.seconds) > 1:
            steps = np.diff(self.seconds)
            if self.frames is None:  # a long step stands for frames that were left out
                frames = np.r_[0, np.round(steps / np.median(steps)).clip(1).cumsum()]
            first = self.seconds[0] * (frames[-1] - frames[0]) / steps.sum()
            frames = frames - frames[0] + first
        return frames / rate

    def _frame_of_reference(self, times: np.ndarray, joints: np.ndarray) -> tuple[str, str]:
        """Return the unit, as far as the body's size bears it out, and the way up."""
        skeleton, unit, up = Skeleton(self.names), self.unit, self.up
        if up:
            return unit, up
        if unit in METRES:
            height = stature(joints, skeleton) * METRES[unit]
            unit = "" if height < _STATURES[0] or height > _STATURES[1] else unit
        if joints.shape[-1] == 3:
            return unit, find_up(times, joints, skeleton)
        is_tracked = self.confidence is not None and unit not in METRES
        up = IMAGE if is_tracked else find_up(times, joints, skeleton)
        is_picture = up == IMAGE and np.nanmax(joints) > _LEAST_PICTURE
        return unit or ("pixels" if is_picture else ""), up
