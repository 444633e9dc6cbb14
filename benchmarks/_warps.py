"""Small tells added to real clips, by warping the picture around one joint for a few frames."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import pandas as pd
from _common import real_clips

from sktwmhi import Clip, load_clips, track_athlete
from sktwmhi.body import JOINTS
from sktwmhi.motion.posture import mended
from sktwmhi.video import read_clip, write_video

LIMBS = [f"{side} {joint}" for joint in ("wrist", "knee", "ankle") for side in ("left", "right")]
WAYS = {"up": (0, -1), "left": (-1, 0), "right": (1, 0)}  # in the picture
SIZES = 0.06, 0.12  # of the shift, as shares of the body's length
WIDTH = 1.5  # the standard deviation of the warped patch, in shifts
SECONDS = 0.05  # the standard deviation of the warp in time
N_TENNIS = 40


class Warp(NamedTuple):
    joint: str
    way: str
    step: int
    size: float

    @classmethod
    def of(cls, seed: int, size: float) -> "Warp":
        rng = np.random.default_rng(seed)
        way, step = str(rng.choice(list(WAYS))), int(rng.integers(8, 33))
        return cls(LIMBS[seed % len(LIMBS)], way, step, size)


def originals(name: str) -> list[Clip]:
    """Return the last 0.9 s of each kick, or some forehands and backhands, whole."""
    if name == "penalties":
        rows = pd.read_csv(real_clips(name) / "contacts.csv").itertuples()
        return [Clip(real_clips(name) / row.file, row.last_still_seconds, 0.9) for row in rows]
    data = load_clips(real_clips(name) / "labels.csv")
    strokes = np.flatnonzero(np.isin(data.target, ["forehand", "backhand"]))
    return [data.clips[i] for i in np.random.default_rng(0).permutation(strokes)[:N_TENNIS]]


def _saved(clip: Clip, warp: Warp | None, path: Path) -> Path:
    """Encode a clip again, with or without a warp, so that both classes are encoded alike."""
    if path.exists():
        return path
    video = read_clip(clip, color=True)
    frames = video.frames.copy()
    if warp:
        track = track_athlete(clip)
        joints = mended(track)[1]
        reach = warp.size * np.median(np.ptp(joints, axis=1).max(axis=1))
        y, x = np.indices(frames.shape[1:3], np.float32)
        late = video.times - video.times[-1] * warp.step / 40
        for t in np.flatnonzero(np.abs(late) < 3 * SECONDS):
            shift = reach * np.exp(-0.5 * (late[t] / SECONDS) ** 2) * np.array(WAYS[warp.way])
            course = joints[:, JOINTS.index(warp.joint)].T
            to_x, to_y = shift + [np.interp(video.times[t], track.times, one) for one in course]
            pull = np.exp(-0.5 * ((x - to_x) ** 2 + (y - to_y) ** 2) / (WIDTH * reach) ** 2)
            maps = (np.float32(axis - by * pull) for axis, by in zip((x, y), shift, strict=True))
            frames[t] = cv2.remap(frames[t], *maps, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    write_video(path, frames, video.fps)
    return path


def warped_set(
    name: str, size: float, seed: int, folder: Path
) -> tuple[list[Path], np.ndarray, Warp]:
    """Return the files, of which a random half is warped, their labels and the warp."""
    clips, warp = originals(name), Warp.of(seed, size)
    is_warped = np.random.default_rng(seed).permutation(len(clips)) % 2 == 1
    paths = [
        _saved(clip, warp if on else None, folder / f"{name}-{seed if on else 'plain'}-{i}.mp4")
        for i, (clip, on) in enumerate(zip(clips, is_warped, strict=True))
    ]
    return paths, np.where(is_warped, "flick", "plain"), warp
