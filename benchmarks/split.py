"""How well `find_repetitions` finds repetitions in real footage, and impacts in synthetic sound."""

import itertools
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from _common import real_clips, regenerate, table, target

from sktwmhi import find_repetitions, read_clip
from sktwmhi.events.synthetic import make_practice
from sktwmhi.video import write_video

FPS = 30
PAUSES = (0.5, 3.0)
DEVELOPMENT = {"gestures": ["p1"], "utd-mhad": ["s1", "s3"]}
HELD_OUT = {"gestures": ["p2", "p3"], "utd-mhad": ["s5", "s7"]}
FIRST_SEED = 1000  # the method was developed on seeds below this


def _pause(last: np.ndarray, first: np.ndarray, n_frames: int, joint: str) -> Iterator[np.ndarray]:
    for share in np.linspace(0, 1, n_frames):
        weight = share if joint == "dissolve" else float(share > 0.5)
        yield cv2.addWeighted(last, 1 - weight, first, weight, 0)


def join(files: list[Path], path: Path, joint: str, rng: np.random.Generator) -> np.ndarray:
    """Write clips one after another with uneven pauses, and return each one's start and end."""
    spans = []

    def frames() -> Iterator[np.ndarray]:
        count, last = 0, None
        for file in files:
            clip = read_clip(file, max_side=160).frames
            n_still = round(FPS * rng.uniform(*PAUSES))
            yield from _pause(clip[0] if last is None else last, clip[0], n_still, joint)
            yield from clip
            spans.append((count + n_still, count := count + n_still + len(clip)))
            last = clip[-1]
        yield from [last] * FPS

    grain = rng.normal(0, 2, (16, 120, 160)).astype(np.int8)
    noisy = (cv2.add(frame, grain[rng.integers(16)], dtype=cv2.CV_8U) for frame in frames())
    write_video(path, noisy, FPS)
    return np.array(spans) / FPS


def joined_recordings(name: str, people: list[str], folder: Path) -> Iterator[tuple]:
    """Yield each person's clips as recordings: action by action, and shuffled."""
    labels = pd.read_csv(real_clips(name) / "labels.csv")
    rng = np.random.default_rng(0)
    for person, (order, joint) in itertools.product(
        people, [("by action", "cut"), ("shuffled", "dissolve")]
    ):
        files = [real_clips(name) / file for file in labels.file[labels.athlete == person]]
        if order == "shuffled":
            files = [files[index] for index in rng.permutation(len(files))]
        path = folder / f"{person}-{joint}.mp4"
        yield f"{order}, {joint}s", path, join(files, path, joint, rng)


def count_found(events: np.ndarray, spans: np.ndarray) -> int:
    """Return how many clips hold an event. A second event in a clip counts as a false one."""
    return int(((events >= spans[:, :1]) & (events <= spans[:, 1:])).any(axis=1).sum())


def real_rows(folder: Path) -> Iterator[dict[str, object]]:
    for role, sets in (("held out", HELD_OUT), ("development", DEVELOPMENT)):
        for name, people in sets.items():
            totals: dict[str, np.ndarray] = {}
            for kind, path, spans in joined_recordings(name, people, folder):
                events = find_repetitions(path).events
                counts = np.array([len(spans), count_found(events, spans), len(events)])
                totals[kind] = totals.get(kind, 0) + counts
            for kind, (n_true, n_found, n_events) in totals.items():
                what = f"on {name} ({role}; {kind})"
                target(f"The share found {what}", n_found / n_true, at_least=0.95)
                target(f"The share false {what}", 1 - n_found / n_events, at_most=0.05)
                yield {
                    "Clips": name,
                    "People": f"{', '.join(people)} ({role})",
                    "Joined": kind,
                    "Repetitions": n_true,
                    "Found": f"{n_found / n_true:.1%}",
                    "False": f"{1 - n_found / n_events:.1%}",
                }


SCENES = {
    "Ball seen, 120 fps": {"fps": 120},
    "Ball seen, 30 fps": {"fps": 30},
    "Ball seen, top speed 50 ms early, 60 fps": {"fps": 60, "peak_offset": -0.05},
    "No ball, 120 fps": {"fps": 120, "ball": False},
    "No ball, 30 fps": {"fps": 30, "ball": False},
    "No ball, top speed 50 ms early, 60 fps": {"fps": 60, "ball": False, "peak_offset": -0.05},
    "No sound, 60 fps": {"fps": 60, "delay": None},
}


def synthetic_rows(folder: Path) -> Iterator[dict[str, object]]:
    seeds = itertools.count(FIRST_SEED)
    for scene, settings in SCENES.items():
        errors, n_events = [], 0
        for delay in (0.0, 0.04, 0.08):
            path = folder / f"practice-{(seed := next(seeds))}.mp4"
            impacts = make_practice(path, 12, **{"delay": delay, **settings}, random_state=seed)
            events = find_repetitions(path).events
            errors.extend(1000 * abs(impacts[:, None] - events).min(axis=1))
            n_events += len(events)
        target(f"The worst error in ms ({scene})", max(errors), at_most=20)
        yield {
            "Synthetic scene": scene,
            "Strokes": len(errors),
            "Events": n_events,
            "Within 20 ms": f"{np.mean(np.array(errors) <= 20):.0%}",
            "Median error": f"{np.median(errors):.0f} ms",
            "Worst": f"{max(errors):.0f} ms",
        }


def measure(rows: Callable[[Path], Iterator[dict[str, object]]]) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        return [table(list(rows(Path(scratch))))]


if __name__ == "__main__":
    tables = {"real": partial(measure, real_rows), "synthetic": partial(measure, synthetic_rows)}
    regenerate(__file__, "recording.md", tables)
