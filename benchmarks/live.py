"""Live answers beside those from the whole file, on real rallies that are enlarged to 720p."""

import functools
import itertools
import resource
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from _common import hardware, real_clips, regenerate, table, target

from sktwmhi import Clip, MotionClassifier, find_repetitions, iter_predictions
from sktwmhi.video import iter_frames, probe, write_video

LEARNED, RALLIES = "rally2", ("rally1", "rally3")
SAME = 0.3  # seconds between two events that are one
MINUTES = 60  # of the run in which memory is watched


def recording(name: str) -> Path:
    return real_clips("tennis").parents[1] / "recordings" / name


def marks_of(name: str) -> pd.DataFrame:
    return pd.read_csv(recording("events.csv")).query(f"file == '{name}.mp4'")


@functools.cache
def fitted() -> MotionClassifier:
    marks = marks_of(LEARNED)
    found = find_repetitions(Clip(recording(f"{LEARNED}.mp4"), follow="near"))
    apart = abs(found.events[:, None] - marks["event_seconds"].to_numpy())
    labels = marks["label"].to_numpy(str)[apart.argmin(axis=1)]
    kept = np.flatnonzero((apart.min(axis=1) < 2 * SAME) & (labels != "serve"))
    return MotionClassifier().fit([found[index] for index in kept], labels[kept])


def enlarged(name: str) -> Iterator[tuple[float, np.ndarray]]:
    for seconds, frame in iter_frames(recording(f"{name}.mp4"), color=True):
        yield seconds, cv2.resize(frame, (1280, 720), interpolation=cv2.INTER_CUBIC)


class Clock:
    """Timed frames, and when each would be done with if they came in real time."""

    def __init__(self, path: Path) -> None:
        self.path, self.done, self.spent, self._mark = path, 0.0, 0.0, time.perf_counter()

    def now(self) -> float:
        cost, self._mark = time.perf_counter() - self._mark, time.perf_counter()
        self.done, self.spent = self.done + cost, self.spent + cost
        return self.done

    def __iter__(self) -> Iterator[tuple[float, np.ndarray]]:
        for seconds, frame in iter_frames(self.path, color=True):
            self.done = max(self.now(), seconds)
            yield seconds, frame


def compared(name: str, folder: Path) -> dict[str, object]:
    model, path = fitted(), folder / f"{name}.mp4"
    write_video(path, (frame for _, frame in enlarged(name)), probe(recording(path.name)).fps)
    found = find_repetitions(Clip(path, follow="near"))
    labels, clock, used = model.predict(found), Clock(path), time.process_time()
    answers = [(one.event, clock.now(), one.label) for one in iter_predictions(model, clock)]
    spent, duration = time.process_time() - used, probe(path).duration
    busy, load = clock.spent / duration, spent / duration
    events, given, said = map(np.array, zip(*answers, strict=True))
    apart = abs(found.events[:, None] - events)
    nearest, is_found = apart.argmin(axis=1), apart.min(axis=1) < SAME
    same, delays = (said[nearest] == labels)[is_found], (given[nearest] - found.ends)[is_found]
    marks = marks_of(name)[["event_seconds"]].to_numpy()
    hits = [np.sum(abs(marks - one).min(axis=1) < 2 * SAME) for one in (events, found.events)]
    target(f"{name}: the share of the file's events that are found", is_found.mean(), at_least=0.9)
    target(f"{name}: the share of those with the same class", same.mean(), at_least=0.95)
    target(f"{name}: the median seconds from the end to the answer", np.median(delays), at_most=0.5)
    target(f"{name}: the most such seconds", delays.max(), at_most=0.5)
    target(f"{name}: elapsed time over real time", busy, at_most=0.7)
    target(f"{name}: processor time over real time", load, at_most=0.7)
    return {
        "Recording": name,
        "The file's events, found live": f"{is_found.sum()} of {len(found)}",
        "Other answers": np.sum(apart.min(axis=0) >= SAME),
        "Marked strokes found: live, file": f"{hits[0]}, {hits[1]} of {len(marks)}",
        "The same class": f"{same.sum()} of {len(same)}",
        "Delay: median, longest": f"{np.median(delays):.2f} s, {delays.max():.2f} s",
        "Share of real time: elapsed, processor": f"{busy:.0%}, {load:.0%}",
    }


def rallies() -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        rows = [compared(name, Path(folder)) for name in RALLIES]
    return [table(rows), f"Measured on {hardware()}."]


def memory() -> list[str]:
    model, peaks = fitted(), []

    def frames() -> Iterator[tuple[float, np.ndarray]]:
        looped = itertools.chain.from_iterable(map(enlarged, itertools.repeat("rally1")))
        for index, (_, frame) in enumerate(itertools.islice(looped, MINUTES * 1800), 1):
            yield index / 30, frame
            if not index % 1800:
                peaks.append(int(Path("/proc/self/statm").read_text().split()[1]))

    count = sum(1 for _ in iter_predictions(model, frames()))
    early, late = (pages * resource.getpagesize() / 2**20 for pages in (peaks[1], peaks[-1]))
    target("the memory at the end over that after two minutes", late / early, at_most=1.05)
    return [
        f"With a rally played in a loop, the program held {early:.0f} MB after 2 minutes, and "
        f"{late:.0f} MB after {MINUTES} minutes and {count} answers."
    ]


if __name__ == "__main__":
    regenerate(__file__, {"rallies": rallies, "memory": memory})
