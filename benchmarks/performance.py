"""Time sktwmhi beside its peers, on an idle Linux machine.

The first run writes up to 1.5 GB of synthetic clips and installs opencv-contrib in an environment
of its own, both in the user's cache folder.
"""

import os
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import av
import cv2
import numpy as np
import pandas as pd
from _common import hardware, regenerate, table, target
from _phone_clips import BEFORE, EVENT, phone_clips
from joblib import Parallel, delayed
from platformdirs import user_cache_path
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from sktwmhi import MHI, TWMHI, Clip, GammaImportance, clear_cache, make_swings
from sktwmhi.motion.record import WORKING_SIDE
from sktwmhi.video import write_video

STORE = user_cache_path("sktwmhi") / "benchmark-performance"
N_CLIPS = 150
Row = dict[str, object]


def seconds(job: Callable[[], object]) -> float:
    return timeit.timeit(job, number=1)


def row(work: str, beside: str, ours: float, theirs: float, at_most: float) -> Row:
    """Return a line of a table. The target is that we take `at_most` times the peer's time."""
    target(f"{work}, over {beside},", ours / theirs, at_most=at_most)
    times = (f"{1000 * t:.3g} ms" if t < 1 else f"{t:.3g} s" for t in (ours, theirs))
    ratio = f"{theirs / ours:.2f}x faster" if ours < theirs else f"{ours / theirs:.2f}x as long"
    return {"Work": work, "Beside": beside, "Times": " / ".join(times), "Ratio": ratio}


@contextmanager
def one_core() -> Iterator[None]:
    cores, threads = os.sched_getaffinity(0), cv2.getNumThreads()
    os.sched_setaffinity(0, {min(cores)})
    cv2.setNumThreads(1)
    yield
    cv2.setNumThreads(threads)
    os.sched_setaffinity(0, cores)


def peer(*arguments: object) -> list[float]:
    python = STORE / "opencv" / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", STORE / "opencv"], check=True)
        package = "opencv-contrib-python-headless"
        subprocess.run([python, "-m", "pip", "install", "--quiet", package], check=True)
    script = Path(__file__).with_name("_opencv_peer.py")
    return [float(line) for line in subprocess.check_output([python, script, *arguments]).split()]


def decode_window(path: Path) -> None:
    with av.open(path) as container:
        stream = container.streams.video[0]
        container.seek(int((EVENT - BEFORE) / stream.time_base), stream=stream)
        for _ in container.decode(stream):
            pass


def command(*arguments: object) -> tuple[float, float]:
    """Run sktwmhi, and return its seconds and its peak memory in GB."""
    start = time.perf_counter()
    words = [sys.executable, "-m", "sktwmhi", *map(str, arguments)]
    _, status, usage = os.wait4(subprocess.Popen(words, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        raise RuntimeError(f"{words} failed.")
    return time.perf_counter() - start, usage.ru_maxrss / 1e6


def files(n_clips: int) -> pd.DataFrame:
    rows = pd.read_csv(labels := phone_clips(STORE / f"clips-{n_clips}", n_clips))
    return rows.assign(file=[labels.parent / name for name in rows["file"]])


def one_file(scratch: Path) -> list[Row]:
    paths = files(11)["file"]
    with one_core():
        pairs = [
            (
                seconds(lambda path=path: MHI().fit_transform([Clip(path, before=BEFORE)])),
                seconds(lambda path=path: decode_window(path)),
            )
            for path in paths
        ]
        (script,) = peer("file", *paths)
    ours, decoding = np.median(pairs, axis=0)
    return [
        row("File to template", "an OpenCV script that seeks", ours, script, 1 / 2.5),
        row("File to template", "PyAV decoding the window", ours, decoding, 1.25),
    ]


def in_memory(scratch: Path) -> list[Row]:
    clips = make_swings(1, size=WORKING_SIDE, random_state=0).clips
    np.save(scratch / "frames.npy", clips[0].source)
    template = MHI().fit(clips)
    with one_core():
        from_masks, from_frames = peer("memory", scratch / "frames.npy")
        cold, warm = (
            min(timeit.repeat(lambda: template.transform(clips), setup, number=1, repeat=30))
            for setup in (clear_cache, "pass")
        )
    work = f"41 frames of {WORKING_SIDE}x{WORKING_SIDE} in memory to a template"
    return [
        row(work, "`absdiff` and `motempl`", cold, from_frames, 1 / 1.5),
        row("The same again, from the cache", "`motempl` on kept masks", warm, from_masks, 1 / 1.5),
    ]


def grid_search(scratch: Path) -> list[Row]:
    paths = files(30)["file"]
    clips = [Clip(path, before=BEFORE) for path in paths]
    grid = {"twmhi__importance__alpha": [4, 6, 8, 10, 12], "twmhi__importance__theta": [2, 3, 4]}
    search = GridSearchCV(make_pipeline(TWMHI(GammaImportance()), DummyClassifier()), grid, cv=5)
    with one_core():
        ours = seconds(lambda: search.fit(clips, np.arange(30) % 2))
        decoding = seconds(lambda: [decode_window(path) for path in paths])
    work = "`GridSearchCV`, 15 gammas, 5 folds, 30 clips, a dummy classifier"
    return [row(work, "decoding once", ours, decoding, 2)]


def analyze(scratch: Path) -> list[Row]:
    rows = files(N_CLIPS)
    rows.to_csv(labels := scratch / "labels.csv", index=False)
    arguments = ("analyze", labels, "--before", BEFORE, "--out", scratch / "report")
    pool = Parallel(-1, backend="threading")
    decoding = seconds(lambda: pool(delayed(decode_window)(path) for path in rows["file"]))
    first, memory = command(*arguments)
    rows.loc[0, "label"] = next(label for label in rows["label"] if label != rows["label"][0])
    rows.to_csv(labels, index=False)
    second, _ = command(*arguments)
    target("The peak memory in GB", memory, at_most=1.5)
    work = f"`analyze`, {N_CLIPS} clips ({memory:.2f} GB)"
    return [
        row(work, "decoding once on all cores", first, decoding, 1.5),
        row("The same after a label is corrected", "the first run", second, first, 1 / 5),
    ]


def scale(scratch: Path) -> list[Row]:
    swings = make_swings(600, random_state=0)
    rows = pd.DataFrame({"file": [f"{i}.mp4" for i in range(600)], "label": swings.target})
    for name, clip in zip(rows["file"], swings.clips, strict=True):
        write_video(scratch / name, clip.source, clip.fps)
    runs = []
    for n_clips in (60, 600):
        clear_cache()
        rows[:n_clips].to_csv(scratch / "labels.csv", index=False)
        runs.append(command("analyze", scratch / "labels.csv", "--out", scratch / "report"))
    (few, little), (many, much) = runs
    work = f"`analyze`, 600 clips of 128x128 ({much:.2f} GB)"
    return [row(work, f"60 such clips ({little:.2f} GB)", many, few, 12)]


def network(scratch: Path) -> list[Row]:
    from vgg_step import measure

    times, beside = measure(), "a plain torchvision fp32 loop"
    rows = [row("A VGG16 step, fp32", beside, times["ours_fp32"], times["plain"], 1 / 1.3)]
    if times["ours_bf16"]:
        rows += [row("A VGG16 step, bf16", beside, times["ours_bf16"], times["plain"], 1 / 5)]
    return rows


def cuboids(scratch: Path) -> list[Row]:
    from cuboid_speed import measure

    times = measure()
    return [row("Cuboid detection", "`scipy.ndimage`", times["ours"], times["scipy"], 1 / 5)]


def timed(*parts: Callable[[Path], list[Row]]) -> list[str]:
    rows = []
    for part in parts:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["SKTWMHI_CACHE"] = scratch
            clear_cache()
            rows += part(Path(scratch))
    return [table(rows), f"Measured on {hardware()}."]


TABLES = {
    "templates": partial(timed, one_file, in_memory),
    "search": partial(timed, grid_search),
    "analyze": partial(timed, analyze, scale),
    "steps": partial(timed, network, cuboids),
}

if __name__ == "__main__":
    regenerate(__file__, "performance.md", TABLES)
