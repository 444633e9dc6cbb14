"""Harder video, composited from the depth silhouettes of UTD-MHAD."""

from pathlib import Path

import cv2
import numpy as np

from sktwmhi import Clip, read_clip
from sktwmhi.video import write_video

HEIGHT, WIDTH = 270, 480


def _scene(rng: np.random.Generator) -> np.ndarray:
    scene = cv2.resize(rng.uniform(60, 170, (9, 16, 3)), (WIDTH, HEIGHT)).astype(np.uint8)
    for _ in range(150):
        corner = rng.integers(0, (WIDTH, HEIGHT))
        other, colour = corner + rng.integers(-35, 35, 2), rng.integers(20, 200, 3).tolist()
        draw = cv2.line if rng.random() < 0.5 else cv2.rectangle
        draw(scene, corner.tolist(), other.tolist(), colour, int(rng.integers(1, 4)))
    return cv2.GaussianBlur(scene, (0, 0), 0.7)


def _paste(
    frame: np.ndarray, depth: np.ndarray, x: int, y: int, scale: float, tint: np.ndarray
) -> None:
    size = (round(depth.shape[1] * scale), round(depth.shape[0] * scale))
    cover = cv2.resize((depth > 32).astype(np.float32), size, interpolation=cv2.INTER_AREA)[
        ..., None
    ]
    shade = cv2.resize(depth, size, interpolation=cv2.INTER_AREA)[..., None]
    left, top = (
        np.clip((x, y), np.array(size) // 2, (WIDTH, HEIGHT) - np.array(size) // 2 - 1)
        - np.array(size) // 2
    )
    place = frame[top : top + size[1], left : left + size[0]]
    place[:] = np.minimum(place * (1 - cover) + shade * tint, 255)


def composite(clips: list[Clip], people: np.ndarray, folder: Path, seed: int = 0) -> list[Path]:
    """Write a cluttered version of each clip, with a scene and a shirt for each person.

    The athlete is a quarter of the picture high and stands near the middle. Another player, nearly
    as large, performs some other action to one side, and a ball crosses the picture.
    """
    looks = {
        person: (_scene(rng := np.random.default_rng([seed, number])), rng.uniform(0.9, 1.5, 3))
        for number, person in enumerate(np.unique(people))
    }
    paths = [folder / f"{index}.mp4" for index in range(len(clips))]
    for index, (clip, person, path) in enumerate(zip(clips, people, paths, strict=True)):
        if path.exists():
            continue
        rng, (scene, tint) = np.random.default_rng([seed, 1000 + index]), looks[person]
        athlete, rival = (read_clip(c).frames for c in (clip, clips[rng.integers(len(clips))]))
        x, y = int(WIDTH * rng.uniform(0.4, 0.6)), int(HEIGHT * rng.uniform(0.5, 0.65))
        beside = x + int(rng.choice([-1, 1]) * rng.uniform(90, 150)), y - int(rng.uniform(0, 60))
        launch, level = rng.integers(len(athlete)), rng.uniform(0.2, 0.6) * HEIGHT
        frames = np.repeat(scene[None], len(athlete), axis=0)
        for t, frame in enumerate(frames):
            _paste(frame, rival[t % len(rival)], *beside, 0.36, np.array([1.4, 1.1, 0.7]))
            _paste(frame, athlete[t], x, y, 0.42, tint)
            ball = (int(22 * (t - launch)), int(level + 0.4 * (t - launch - 10) ** 2))
            cv2.circle(frame, ball, 2, (240, 250, 80), -1, cv2.LINE_AA)
        write_video(path, frames, 30)
    return paths
