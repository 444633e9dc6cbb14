"""Clocks, table rows and inputs for the speed benchmarks."""

import os
import subprocess
import sys
import timeit
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import cv2
import pandas as pd
from _common import target
from platformdirs import user_cache_path

STORE = user_cache_path("sktwmhi") / "benchmark-performance"
Row = dict[str, object]

# A child's peak memory starts from its parent's size, so a small process stands between.
_PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6)"""


def seconds(job: Callable[[], object]) -> float:
    return timeit.timeit(job, number=1)


def shown(time: float) -> str:
    return f"{1000 * time:.3g} ms" if time < 0.9995 else f"{time:.3g} s"


def row(work: str, beside: str, ours: float, theirs: float, at_most: float) -> Row:
    """Return a line of a table. The target is that we take `at_most` times the peer's time."""
    target(f"{work}, over {beside},", ours / theirs, at_most=at_most)
    ratio = f"{theirs / ours:.2f}x faster" if ours < theirs else f"{ours / theirs:.2f}x as long"
    return {
        "Work": work,
        "Beside": beside,
        "Times": f"{shown(ours)} / {shown(theirs)}",
        "Ratio": ratio,
    }


@contextmanager
def one_core() -> Iterator[None]:
    cores, threads = os.sched_getaffinity(0), cv2.getNumThreads()
    os.sched_setaffinity(0, {min(cores)})
    cv2.setNumThreads(1)
    yield
    cv2.setNumThreads(threads)
    os.sched_setaffinity(0, cores)


def command(*arguments: object) -> tuple[float, float]:
    """Run sktwmhi, and return its seconds and its peak memory in GB."""
    words = [sys.executable, "-c", _PEAK, sys.executable, "-m", "sktwmhi", *map(str, arguments)]
    start, peak = timeit.default_timer(), float(subprocess.check_output(words))
    return timeit.default_timer() - start, peak


def files(labels: Path) -> pd.DataFrame:
    """Return a table with whole paths."""
    rows = pd.read_csv(labels)
    return rows.assign(file=[labels.parent / name for name in rows["file"]])


def window_frames(path: Path, start: float, threaded: bool = False) -> Iterator[av.VideoFrame]:
    """Seek and decode with PyAV alone, from `start` seconds to the end."""
    with av.open(path) as container:
        stream = container.streams.video[0]
        stream.thread_type, stream.thread_count = "AUTO", 0 if threaded else 1
        container.seek(int(start / stream.time_base), stream=stream)
        yield from (frame for frame in container.decode(stream) if frame.time > start - 1e-3)


def decode(path: Path, start: float, threaded: bool = False) -> None:
    for _ in window_frames(path, start, threaded):
        pass
