"""Time sktwmhi beside its peers, on an idle Linux machine.

The first run writes about 4 GB of clips and installs opencv-contrib in an environment of its own,
both in the user's cache folder.
"""

import os
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from _body_peer import describe
from _cold_warm import commands, estimators
from _common import hardware, real_clips, regenerate, table, target
from _phone_clips import BEFORE, EVENT, drawn_clips, long_recording, real_strokes
from _timing import STORE, Row, command, decode, files, one_core, row, seconds
from joblib import Parallel, delayed
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline

import sktwmhi as sk
from sktwmhi import MHI, TWMHI, Clip, GammaImportance, clear_cache, make_swings
from sktwmhi.body.frames import Extent
from sktwmhi.body.people import find_people
from sktwmhi.classifier.inputs import body_features
from sktwmhi.motion.record import WORKING_SIDE
from sktwmhi.video import write_video

N_CLIPS, N_TIMED, START = 150, 15, EVENT - BEFORE


def peer(*arguments: object) -> list[float]:
    python = STORE / "opencv" / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", STORE / "opencv"], check=True)
        package = "opencv-contrib-python-headless"
        subprocess.run([python, "-m", "pip", "install", "--quiet", package], check=True)
    script = Path(__file__).with_name("_opencv_peer.py")
    return [float(line) for line in subprocess.check_output([python, script, *arguments]).split()]


def in_turns(paths: Iterable[Path], *jobs: Callable[[Path], object]) -> np.ndarray:
    """Return each job's median seconds over the files, with an empty cache."""
    clear_cache()
    return np.median([[seconds(partial(job, path)) for job in jobs] for path in paths], axis=0)


def on_all_cores(paths: Iterable[Path], start: float) -> float:
    pool = Parallel(-1, backend="threading")
    return seconds(lambda: pool(delayed(decode)(path, start) for path in paths))


def one_file(scratch: Path) -> list[Row]:
    def template(path: Path) -> None:
        MHI().fit_transform([Clip(path, before=BEFORE)])

    paths = files(drawn_clips(STORE, N_CLIPS))["file"][:N_TIMED]
    threaded = in_turns(paths, template, partial(decode, start=START, threaded=True))
    with one_core():
        ours, decoding = in_turns(paths, template, partial(decode, start=START))
        (script,) = peer("file", *paths)
    return [
        row("File to template, two cores", "PyAV decoding with its threads", *threaded, 1.2),
        row("File to template, one core", "PyAV decoding", ours, decoding, 1.25),
        row("File to template, one core", "an OpenCV script that seeks", ours, script, 1 / 2),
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
    paths = files(drawn_clips(STORE, N_CLIPS))["file"][:30]
    clips = [Clip(path, before=BEFORE) for path in paths]
    grid = {"twmhi__importance__alpha": [4, 6, 8, 10, 12], "twmhi__importance__theta": [2, 3, 4]}
    search = GridSearchCV(make_pipeline(TWMHI(GammaImportance()), DummyClassifier()), grid, cv=5)
    with one_core():
        ours = seconds(lambda: search.fit(clips, np.arange(30) % 2))
        decoding = seconds(lambda: [decode(path, START) for path in paths])
    work = "`GridSearchCV`, 15 gammas, 5 folds, 30 clips, a dummy classifier"
    return [row(work, "decoding once", ours, decoding, 2)]


def body(scratch: Path) -> list[Row]:
    """Time a prediction. Both accuracies are of one ridge on one descriptor of the two tracks."""
    rows = files(real_strokes(STORE))
    clips, y = [Clip(path, EVENT, BEFORE) for path in rows["file"]], rows["label"].to_numpy()
    model = sk.MotionClassifier(n_jobs=-1).fit(clips, y)
    firsts = {c.path: find_people(c, Extent.of(c))[1][0].sightings[0].circle for c in clips}
    folds = list(StratifiedGroupKFold(5).split(y, y, rows["scene"]))
    tracked = [body_features(clip, (None,), with_flicks=False).descriptors[0] for clip in clips]
    described = [describe(path, START, circle) for path, circle in firsts.items()]
    ours, theirs = (
        np.mean(cross_val_predict(RidgeClassifier(), np.array(X), y, cv=folds) == y)
        for X in (tracked, described)
    )
    target("The accuracy on our tracks", ours, at_least=theirs)
    ridge, paths = RidgeClassifier().fit(described, y), rows["file"][::5]

    def script(path: Path) -> None:
        ridge.predict([describe(path, START, firsts[path])])

    one = in_turns(paths, lambda path: model.predict([Clip(path, EVENT, BEFORE)]), script)
    clear_cache()
    many = seconds(lambda: model.predict(clips[::5])), seconds(lambda: [*map(script, paths)])
    return [
        row(f"One clip to a prediction ({ours:.1%})", f"the script ({theirs:.1%})", *one, 1 / 2),
        row(f"{len(paths)} clips, with `n_jobs=-1`", "the script on each in turn", *many, 1 / 2),
    ]


def first_and_again(rows: pd.DataFrame, scratch: Path, *options: object) -> tuple[float, ...]:
    """Return the seconds of `analyze`, those after a label is corrected, and the peak in GB."""
    rows.to_csv(labels := scratch / "labels.csv", index=False)
    arguments = "analyze", labels, "--out", scratch / "report", *options
    first, memory = command(*arguments)
    rows.loc[0, "label"] = next(label for label in rows["label"] if label != rows["label"][0])
    rows.to_csv(labels, index=False)
    return first, command(*arguments)[0], memory


def without_body(scratch: Path) -> list[Row]:
    drawn, real = files(drawn_clips(STORE, N_CLIPS)), files(real_clips("tennis") / "labels.csv")
    results = []
    for name, rows, start, options, at_most in (
        ("synthetic clips", drawn, START, ["--before", BEFORE], 1.3),
        ("of `tennis`", real, 0, ["--skip-bad"], 1.8),
    ):
        decoding = on_all_cores(rows["file"], start)
        first, again, memory = first_and_again(rows, scratch, "--no-body", *options)
        work = f"`analyze --no-body`, {len(rows)} {name} ({memory:.2f} GB)"
        results += [
            row(work, "decoding once on all cores", first, decoding, at_most),
            row("The same after a label is corrected", "the first run", again, first, 1 / 5),
        ]
    return results


def with_body(scratch: Path) -> list[Row]:
    results = []
    for name, labels, options in (
        ("enlarged strokes", real_strokes(STORE), ["--before", BEFORE]),
        ("of `tennis`", real_clips("tennis") / "labels.csv", []),
    ):
        first, again, memory = first_and_again(rows := files(labels), scratch, *options)
        work = f"`analyze` after a label is corrected, {len(rows)} {name}"
        results.append(row(work, f"the first run ({memory:.2f} GB)", again, first, 1 / 15))
    return results


def split(scratch: Path) -> list[Row]:
    results, peaks = [], []
    for minutes in (2, 10):
        time, memory = command("split", long_recording(STORE, minutes), "--out", scratch / "out")
        work = f"`split`, {minutes} minutes ({memory:.2f} GB)"
        results.append(row(work, "its playing time", time, 60 * minutes, 1 / 3))
        peaks.append(memory)
    target("The memory for five times the minutes", peaks[1] / peaks[0], at_most=1.2)
    return results


def saved(folder: Path, clips: Iterable[np.ndarray], fps: float) -> list[Path]:
    paths = []
    for number, frames in enumerate(clips):
        write_video(path := folder / f"{number}.mp4", frames, fps)
        paths.append(path)
    return paths


def scale(scratch: Path) -> list[Row]:
    def run(paths: list[Path], labels: np.ndarray) -> tuple[float, float]:
        clear_cache()
        pd.DataFrame({"file": paths, "label": labels}).to_csv(scratch / "all.csv", index=False)
        return command("analyze", scratch / "all.csv", "--out", scratch / "report")

    swings = make_swings(600, random_state=0)
    paths, y = saved(scratch / "short", (clip.source for clip in swings.clips), 120), swings.target
    # Each swing goes back and forth five times.
    repeated = (np.concatenate([c.source, c.source[::-1]] * 5) for c in swings.clips[:60])
    usual, little = run(paths[:60], y[:60])
    larger = {
        "600 clips": run(paths, y),
        "410 frames": run(saved(scratch / "long", repeated, 120), y[:60]),
        "20 classes": run(paths[:60], np.char.add("shot ", (np.arange(60) % 20).astype(str))),
    }
    beside = f"60 clips of 41 frames, 2 classes ({little:.2f} GB)"
    return [
        row(f"`analyze`, {name} ({memory:.2f} GB)", beside, time, usual, 12)
        for name, (time, memory) in larger.items()
    ]


def large_map(scratch: Path) -> list[Row]:
    drawn = (sk.make_hip_circles(20, n_frames=(50, 70), random_state=seed) for seed in range(30))
    saved(scratch / "class", (frames for some in drawn for frames in some.clips), 30)
    time, peak = command("map", scratch / "class", "--out", out := scratch / "map")
    page, file = ((out / name).stat().st_size / 1e6 for name in ("map.html", "map.sktwmhi"))
    target("The page's megabytes", page, at_most=25)
    target("The saved map's megabytes", file, at_most=25)
    target("The peak in gigabytes", peak, at_most=1)
    sizes = {"Memory": f"{peak:.2f} GB", "Page": f"{page:.0f} MB", "Saved map": f"{file:.0f} MB"}
    return [{"Work": "`map`, 600 clips of 96x96", "Time": f"{time:.0f} s", **sizes}]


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
    "commands": partial(timed, commands),
    "estimators": partial(timed, estimators),
    "templates": partial(timed, one_file, in_memory, grid_search),
    "body": partial(timed, body),
    "pixels": partial(timed, without_body),
    "again": partial(timed, with_body),
    "split": partial(timed, split),
    "scale": partial(timed, scale),
    "map": partial(timed, large_map),
    "steps": partial(timed, network, cuboids),
}

if __name__ == "__main__":
    regenerate(__file__, "performance.md", TABLES)
