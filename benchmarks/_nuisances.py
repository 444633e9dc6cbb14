"""Synthetic athletes whose clips differ in something that is no tell.

Each nuisance takes the clips and which of them get it, and returns clips and their labels.
"""

from dataclasses import replace
from pathlib import Path
from unittest import mock

import av
import cv2
import numpy as np

from sktwmhi import Clip, make_swings
from sktwmhi.datasets import swings
from sktwmhi.video.writing import _encode

STEPS = np.arange(swings.N_FRAMES)
SIDE = 128


def _at(x: float, y: float) -> tuple[int, int]:
    return round(16 * SIDE * x), round(16 * SIDE * y)


def bystander(clips: list[Clip], on: np.ndarray, rng: np.random.Generator, _: Path) -> list[Clip]:
    """Someone sways at the picture's edge, and in some clips lifts an arm."""
    side, height, moment = rng.choice([-1, 1]), rng.uniform(0.25, 0.6), rng.uniform(6, 34)
    feet, changed = rng.uniform(0.7, 0.95), []
    for clip, lifts in zip(clips, on, strict=True):
        frames, phase = clip.source.copy(), rng.uniform(0, 6)
        for step, frame in zip(STEPS, frames, strict=True):
            x = 0.5 + side * 0.44 + 0.01 * np.sin(step / 5 + phase)
            angle = 0.3 + 1.5 * lifts * np.exp(-0.5 * ((step - moment) / 4) ** 2)
            neck, hip = (x, feet - 0.85 * height), (x, feet - 0.45 * height)
            hand = np.add(neck, 0.3 * height * np.array([-side * np.sin(angle), np.cos(angle)]))
            limbs = [((x, feet - height), hip, 7), (neck, hand, 3)]
            limbs += [(hip, (x + apart * height, feet), 4) for apart in (-0.1, 0.1)]
            for start, end, width in limbs:
                thickness = max(2, round(2 * width * height))
                cv2.line(frame, _at(*start), _at(*end), 205, thickness, cv2.LINE_AA, 4)
        changed.append(replace(clip, source=frames))
    return changed


def ball(clips: list[Clip], on: np.ndarray, rng: np.random.Generator, _: Path) -> list[Clip]:
    """A small ball flies one of two ways, which may pass over the athlete."""
    side, radius = rng.choice([-1, 1]), rng.uniform(1.5, 3)
    start = np.array([0.5 + side * 0.5, rng.uniform(0.05, 0.7)])
    end = np.array([0.5 - side * rng.uniform(-0.4, 0.5), rng.uniform(0.05, 0.8)])
    changed = []
    for clip, is_low in zip(clips, on, strict=True):
        frames = clip.source.copy()
        path = np.linspace(start, end + rng.normal((0, 0.15 * is_low), 0.01), len(STEPS))
        for point, frame in zip(path, frames, strict=True):
            cv2.circle(frame, _at(*point), round(16 * radius), 250, -1, cv2.LINE_AA, 4)
        changed.append(replace(clip, source=frames))
    return changed


def encoding(clips: list[Clip], on: np.ndarray, _: np.random.Generator, folder: Path) -> list[Clip]:
    """Some clips are encoded at CRF 23, and the others at CRF 16."""
    paths = [folder / f"{index}.mp4" for index in range(len(clips))]
    for clip, is_coarse, path in zip(clips, on, paths, strict=True):
        with av.open(path, "w") as container:
            _encode(container, clip.source, swings.FPS, {"crf": "23" if is_coarse else "16"})
    return [replace(clip, source=path) for clip, path in zip(clips, paths, strict=True)]


def timing(clips: list[Clip], on: np.ndarray, rng: np.random.Generator, _: Path) -> list[Clip]:
    """The events of some clips are marked one or two frames later."""
    lag = int(rng.integers(1, 3))
    return [
        replace(clip, event=(38 + lag * is_late) / swings.FPS, before=38 / swings.FPS)
        for clip, is_late in zip(clips, on, strict=True)
    ]


def overlapping(clips: list[Clip], times: np.ndarray) -> list[Clip]:
    """Each clip is listed some `times`, two frames apart, as files that were cut separately."""
    pairs = zip(clips, times, strict=True)
    cuts = [clip.source[2 * i : 2 * i + 37].copy() for clip, n in pairs for i in range(n)]
    return [Clip(frames, fps=swings.FPS) for frames in cuts]


def people(
    seed: int, by_class: bool, rng: np.random.Generator, **traits: object
) -> tuple[list[Clip], np.ndarray]:
    """Two to six people, who look alike, swing on one court. Each may keep to one class."""
    court, n_people = swings._court(SIDE, np.random.RandomState(seed)), 2 * rng.integers(1, 4)
    with mock.patch.object(swings, "_court", return_value=court):
        sets = [
            make_swings(int(60 // n_people), random_state=s, **traits)
            for s in rng.integers(2**31, size=n_people)
        ]
    shots = [
        np.full(len(one.clips), swings.SHOTS[i % 2]) if by_class else one.target
        for i, one in enumerate(sets)
    ]
    clips, order = [clip for one in sets for clip in one.clips], rng.permutation(60)
    return [clips[index] for index in order], np.concatenate(shots)[order]
