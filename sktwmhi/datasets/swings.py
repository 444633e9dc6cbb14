"""A synthetic tennis player with a mannerism."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from scipy.interpolate import CubicSpline
from sklearn.utils import Bunch, check_random_state

from .._base.checks import check_choice, check_number
from ..video import Clip

SHOTS = ("cross", "straight", "lob", "drop")
N_FRAMES, FPS = 41, 120
KEY_STEPS = (0, 10, 20, 30, 40)

# Each bone: the bone that it hangs from, its length and thickness as shares of the picture, its
# grey level, and its angle at each key step, in degrees from straight down towards the right.
BONES = {
    "trunk": ("hip", 0.22, 0.085, 215, (186, 190, 185, 175, 168)),
    "head": ("trunk", 0.085, 0.07, 190, (176, 184, 190, 180, 168)),
    "back thigh": ("hip", 0.17, 0.05, 40, (-8, -22, -14, -26, -34)),
    "back leg": ("back thigh", 0.17, 0.036, 180, (-6, -18, -38, -22, -52)),
    "front thigh": ("hip", 0.17, 0.05, 40, (12, 26, 36, 24, 34)),
    "front leg": ("front thigh", 0.17, 0.036, 180, (14, -4, 16, 22, -8)),
    "free shoulder": ("trunk", 0.12, 0.034, 215, (40, 62, 80, 55, 75)),
    "free arm": ("free shoulder", 0.12, 0.028, 185, (85, 105, 80, 65, 125)),
    "racket shoulder": ("trunk", 0.12, 0.034, 215, (-40, -68, -60, -20, 35)),
    "racket arm": ("racket shoulder", 0.11, 0.028, 185, (-95, -120, -85, -25, 60)),
    "racket": ("racket arm", 0.13, 0.014, 245, (-150, -165, -115, -55, 75)),
}
LIMBS = ("free arm", "racket arm", "front leg", "back leg")
SUBPIXEL = 16


def _court(side: int, rng: np.random.RandomState) -> np.ndarray:
    texture = cv2.resize(
        rng.uniform(85, 125, (12, 12)), (side, side), interpolation=cv2.INTER_CUBIC
    )
    texture[round(0.72 * side) :] += 12
    return texture.astype(np.uint8)


def _joints(angles: dict[str, np.ndarray], hip: np.ndarray, scale: float) -> dict[str, np.ndarray]:
    """Return the far end, shape (T, 2), of each bone."""
    ends = {"hip": hip}
    for name, (parent, length, *_) in BONES.items():
        angle = np.radians(angles[name])
        ends[name] = ends[parent] + scale * length * np.c_[np.sin(angle), np.cos(angle)]
    return ends


def _draw(court: np.ndarray, ends: dict[str, np.ndarray], scale: float) -> np.ndarray:
    frames = np.repeat(court[None], N_FRAMES, axis=0)
    points = {name: np.rint(end * SUBPIXEL).astype(int).tolist() for name, end in ends.items()}
    for t, frame in enumerate(frames):
        for name, (parent, _, thickness, grey, _) in BONES.items():
            end, width = points[name][t], max(1, round(thickness * scale))
            start = end if name == "head" else points[parent][t]
            cv2.line(frame, start, end, grey, width + 2 * (name == "head"), cv2.LINE_AA, 4)
        radius, width = round(0.04 * scale * SUBPIXEL), max(1, round(0.008 * scale))
        cv2.circle(frame, points["racket"][t], radius, 245, width, cv2.LINE_AA, 4)
    return frames


def make_swings(
    n_clips: int | Sequence[int] = 60,
    *,
    tell: float | Sequence[float] | None = 10,
    limb: str = "free arm",
    strength: float = 24,
    timing: float = 0.7,
    position: float = 0.02,
    noise: float = 2,
    drift: float = 0,
    blocks: bool = False,
    size: int = 128,
    measured: bool = False,
    random_state: Any = None,
) -> Bunch:
    """Draw a synthetic athlete who gives the shot away, for a few frames, with one limb.

    Each clip is the TW-MHI paper's window: 41 frames at 120 fps that end at the impact, so a step
    is a frame. Every joint varies from swing to swing.

    Parameters
    ----------
    n_clips : int or sequence of int, default=60
        Clips in all, split between two shots; or the clips of each of up to four shots.
    tell : float, sequence of float or None, default=10
        The step at which the mannerism peaks, several such steps, or None for no mannerism. It
        lasts about five steps.
    limb : {"free arm", "racket arm", "front leg", "back leg"}, default="free arm"
        The forearm or shin that shows it.
    strength : float, default=24
        Degrees by which that limb differs between one shot and the next.
    timing : float, default=0.7
        The standard deviation, in steps, of how early or late a swing runs.
    position : float, default=0.02
        The standard deviation of where the athlete stands, as a share of the picture.
    noise : float, default=2
        The standard deviation of the sensor's noise, in grey levels.
    drift : float, default=0
        How much the athlete tires from the first clip to the last. At 1 the arms sink by 15
        degrees and the athlete wanders by 8% of the picture.
    blocks : bool, default=False
        Film all clips of one shot and then all of the next, instead of mixing them.
    size : int, default=128
        The side of the picture, in pixels.
    measured : bool, default=False
        Draw the mannerism at any size from -`strength` to `strength`, and give as the target the
        ball's speed: 100, plus 10 for each `strength` degrees, plus noise with a standard
        deviation of 2. Without a `tell`, the speed can't be seen. With `blocks`, the size grows.
    random_state : int, RandomState or None, default=None

    Returns
    -------
    Bunch
        ``clips`` is a list of n :class:`Clip` in the order of filming, and ``target`` their
        shots or speeds, shape (n,). ``limbs`` maps each limb to its two ends in each frame of each
        clip, shape (n, 41, 2, 2), as (x, y) pixels.

    Examples
    --------
    >>> from sktwmhi import make_swings
    >>> swings = make_swings(10, tell=25, limb="front leg", random_state=0)
    >>> len(swings.clips), sorted(set(swings.target.tolist()))
    (10, ['cross', 'straight'])
    """
    counts: Any = n_clips
    if not np.iterable(n_clips):
        check_number(n_clips, "n_clips", at_least=1, whole=True)
        counts = [counts - counts // 2, counts // 2]
    check_number(len(counts), "The number of shots", at_least=1, at_most=len(SHOTS))
    check_choice(limb, "limb", LIMBS)
    check_number(size, "size", at_least=32, at_most=2160, whole=True)
    moments = np.ravel([] if tell is None else tell)
    for moment in moments.tolist():
        check_number(moment, "tell", at_least=0, at_most=N_FRAMES - 1)

    rng = check_random_state(random_state)
    shots = np.repeat(np.arange(len(counts)), counts)
    if not blocks:
        rng.shuffle(shots)
    sizes, target = shots - (len(counts) - 1) / 2, np.array(SHOTS)[shots]
    if measured:
        sizes = rng.uniform(-1, 1, len(shots))
        sizes = np.sort(sizes) if blocks else sizes
        target = (100 + 10 * sizes + rng.normal(0, 2, len(shots))).round(1)
    court, steps = _court(size, rng), np.arange(N_FRAMES)
    grain = np.rint(rng.normal(0, noise, 10 * size**2)).astype(np.int16)
    style = np.array([bone[4] for bone in BONES.values()]) + rng.normal(0, 4, (len(BONES), 5))
    wander = rng.choice([-1, 1])
    clips, poses = [], []
    for index in range(len(shots)):
        tired = drift * index / max(len(shots) - 1, 1)
        phase = steps + rng.normal(0, timing) * (1 - (steps / steps[-1]) ** 4)
        keys = style + rng.normal(0, 2.5, style.shape) + rng.normal(0, 2.5, (len(BONES), 1))
        angles = dict(zip(BONES, CubicSpline(KEY_STEPS, keys, axis=1)(phase), strict=True))
        angles["free shoulder"] -= 15 * tired
        angles["racket shoulder"] += 15 * tired
        mannerism = np.exp(-0.5 * ((phase[:, None] - moments) / 2) ** 2).sum(axis=1)
        angles[limb] += mannerism * strength * (sizes[index] + rng.normal(0, 0.1))
        place = np.array([0.46 + 0.08 * wander * (tired - drift / 2), 0.58])
        place += rng.normal(0, position, 2) * (1, 0.5)
        hip = size * (place + np.c_[0.06 * phase / 40, 0.015 * np.sin(np.pi * phase / 40)])
        scale = 0.92 * size * rng.normal(1, 0.01)
        poses.append(_joints(angles, hip, scale))
        starts = rng.randint(len(grain) - size**2, size=N_FRAMES)
        speckle = np.array([grain[start : start + size**2] for start in starts])
        frames = _draw(court, poses[-1], scale) + speckle.reshape(-1, size, size)
        window = (N_FRAMES - 1) / FPS
        clips.append(Clip(frames.clip(0, 255).astype(np.uint8), window, window, fps=FPS))
    limbs = {
        name: np.array([np.stack([pose[BONES[name][0]], pose[name]], axis=1) for pose in poses])
        for name in LIMBS
    }
    return Bunch(clips=clips, target=target, limbs=limbs)
