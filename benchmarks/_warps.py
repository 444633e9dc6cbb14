"""Small tells added to real clips, by warping the picture around one joint for a few frames."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import pandas as pd
from _common import real_clips

from sktwmhi import Clip, load_clips, track_athlete
from sktwmhi.body import JOINTS, Track
from sktwmhi.motion.posture import mended, resample
from sktwmhi.video import read_clip, write_video

SIDES = "left", "right"
#: The joints that each kind of warp moves. A push shifts the picture around one, and a turn swings
#: its bone about the parent joint.
KINDS = {"push": ("wrist", "knee", "ankle"), "turn": ("wrist", "ankle")}
PARENTS = {"wrist": "elbow", "ankle": "knee"}
WAYS = {"up": -1j, "left": -1, "right": 1}  # in the picture, where a point is x + iy
WIDTH = 1.5  # the standard deviation of a pushed patch, in shifts
BONE, THICKNESS = 0.2, 0.05  # body lengths: a usual bone, and the standard deviation around it
SECONDS = 0.05  # the standard deviation of the warp in time
N_TENNIS = 40


class Warp(NamedTuple):
    kind: str
    size: float  # of the joint's shift, as a share of the body's length
    joint: str
    way: str  # a turn is clockwise if this is "right"
    step: int

    @classmethod
    def of(cls, kind: str, size: float, seed: int) -> "Warp":
        rng = np.random.default_rng(seed)
        way, step = str(rng.choice(list(WAYS))), int(rng.integers(8, 33))
        limbs = [f"{side} {joint}" for joint in KINDS[kind] for side in SIDES]
        return cls(kind, size, limbs[seed % len(limbs)], way, step)

    def sources(
        self, points: np.ndarray, joints: np.ndarray, length: float, share: float
    ) -> np.ndarray:
        """Return where each point comes from, at a `share` of the warp's full size."""
        joint = joints[JOINTS.index(self.joint)]
        if self.kind == "push":
            shift = share * self.size * length * WAYS[self.way]
            apart = np.abs(points - joint - shift) / (WIDTH * self.size * length)
            return points - shift * np.exp(-0.5 * apart**2)
        side, name = self.joint.split()
        parent = joints[JOINTS.index(f"{side} {PARENTS[name]}")]
        angle = share * self.size / BONE * (1 if self.way == "right" else -1)
        bone = 1.3 * (joint - parent) * np.exp(1j * angle) + 1e-6  # with the hand or the foot
        nearest = parent + bone * ((points - parent) / bone).real.clip(0, 1)
        pull = np.exp(-0.5 * (np.abs(points - nearest) / (THICKNESS * length)) ** 2)
        return parent + (points - parent) * np.exp(-1j * angle * pull)


def originals(name: str) -> list[Clip]:
    """Return the last 0.9 s of each kick, or some forehands and backhands, whole."""
    if name == "penalties":
        rows = pd.read_csv(real_clips(name) / "contacts.csv").itertuples()
        return [Clip(real_clips(name) / row.file, row.last_still_seconds, 0.9) for row in rows]
    data = load_clips(real_clips(name) / "labels.csv")
    strokes = np.flatnonzero(np.isin(data.target, ["forehand", "backhand"]))
    return [data.clips[i] for i in np.random.default_rng(0).permutation(strokes)[:N_TENNIS]]


def warp_frames(frames: np.ndarray, times: np.ndarray, track: Track, warp: Warp) -> None:
    """Warp the few frames around the warp's step, in place."""
    joints = mended(track).joints
    length = np.median(np.ptp(joints, axis=1).max(axis=1))
    y, x = np.indices(frames.shape[1:3], np.float32)
    points = x + 1j * y
    shares = np.exp(-0.5 * ((times - times[-1] * warp.step / 40) / SECONDS) ** 2)
    for t in np.flatnonzero(shares > np.exp(-4.5)):
        now = resample(track.times, joints, times[t : t + 1])[0] @ [1, 1j]
        sources = warp.sources(points, now, length, shares[t])
        maps = np.float32(sources.real), np.float32(sources.imag)
        frames[t] = cv2.remap(frames[t], *maps, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)


def _saved(clip: Clip, warp: Warp | None, path: Path) -> Path:
    """Encode a clip again, with or without a warp, so that both classes are encoded alike."""
    if not path.exists():
        video = read_clip(clip, color=True)
        frames = video.frames.copy()
        if warp:
            warp_frames(frames, video.times, track_athlete(clip), warp)
        write_video(path, frames, video.fps)
    return path


def warped_set(name: str, warp: Warp, seed: int, folder: Path) -> tuple[list[Path], np.ndarray]:
    """Return the files, of which a random half is warped, and their labels."""
    clips = originals(name)
    is_warped = np.random.default_rng(seed).permutation(len(clips)) % 2 == 1
    paths = [
        _saved(clip, warp if on else None, folder / f"{name}-{seed if on else 'plain'}-{i}.mp4")
        for i, (clip, on) in enumerate(zip(clips, is_warped, strict=True))
    ]
    return paths, np.where(is_warped, "flick", "plain")
