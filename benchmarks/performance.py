"""Time sktwmhi beside its peers, on an idle Linux machine.

The first run writes about 4 GB of clips and installs opencv-contrib in an environment of its own,
both in the user's cache folder.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable, Iterable
from functools import partial
from itertools import pairwise
from pathlib import Path
from unittest import mock

import cv2
import numpy as np
import pandas as pd
from _body_peer import track, window_frames
from _cold_warm import commands
from _common import hardware, real_clips, regenerate, table, target
from _phone_clips import BEFORE, EVENT, drawn_clips, large_kicks, long_recording, real_strokes
from _timing import STORE, Row, command, decode, files, one_core, python, row, seconds
from joblib import Parallel, delayed
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline

import sktwmhi as sk
from sktwmhi import MHI, TWMHI, Clip, GammaImportance, clear_cache, make_swings
from sktwmhi.body.people import find_people
from sktwmhi.features.pose import body_by_step, pose_vector
from sktwmhi.motion.record import WORKING_SIDE
from sktwmhi.observation import ATHLETE, FrameSource, observe
from sktwmhi.video import write_video
from sktwmhi.video.decoding import VideoFile
from sktwmhi.workflows.analyze import analyze

N_CLIPS, N_TIMED, START = 150, 15, EVENT - BEFORE


def describe(track: sk.Track) -> np.ndarray:
    return pose_vector(body_by_step(track))


def peer(*arguments: object) -> list[float]:
    program = STORE / "opencv" / "bin" / "python"
    if not program.exists():
        subprocess.run([sys.executable, "-m", "venv", STORE / "opencv"], check=True)
        package = "opencv-contrib-python-headless"
        subprocess.run([program, "-m", "pip", "install", "--quiet", package], check=True)
    script = Path(__file__).with_name("_opencv_peer.py")
    return [float(line) for line in subprocess.check_output([program, script, *arguments]).split()]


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
        (script,) = peer(*paths)
    return [
        row("File to template, two cores", "PyAV decoding with its threads", *threaded, 1.2),
        row("File to template, one core", "PyAV decoding", ours, decoding, 1.25),
        row("File to template, one core", "an OpenCV script that seeks", ours, script, 1 / 2),
    ]


def plain_history(frames: np.ndarray) -> np.ndarray:
    history = np.zeros_like(frames[0])
    for t, (one, other) in enumerate(pairwise(frames), 1):
        moved = cv2.threshold(cv2.absdiff(other, one), 14, t, cv2.THRESH_BINARY)[1]
        cv2.max(history, moved, history)
    return history


def in_memory(scratch: Path) -> list[Row]:
    def best(job: Callable[[], object]) -> float:
        return min(timeit.repeat(job, clear_cache, number=1, repeat=30))

    clips, rows = make_swings(1, size=WORKING_SIDE, random_state=0).clips, []
    work = f"41 frames of {WORKING_SIDE}x{WORKING_SIDE} in memory to a template"
    bare = MHI(mask=sk.FrameDifference(14, stabilize=False), crop=None)
    with one_core():
        loop = best(partial(plain_history, clips[0].source))
        for name, template, at_most in (
            (work, MHI(), 10),
            ("The same with a fixed threshold, and no steadying or crop", bare, 2),
        ):
            ours = best(partial(template.fit_transform, clips))
            rows.append(row(name, "`absdiff`, `threshold` and `max`", ours, loop, at_most))
    return rows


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
    firsts = {c.path: find_people(FrameSource(c)).people[0].sightings[0].circle for c in clips}
    folds = list(StratifiedGroupKFold(5).split(y, y, rows["scene"]))
    tracked = [describe(observe(clip, ATHLETE).athletes[0]) for clip in clips]
    described = [describe(track(path, START, circle)) for path, circle in firsts.items()]
    ours, theirs = (
        np.mean(cross_val_predict(RidgeClassifier(), np.array(X), y, cv=folds) == y)
        for X in (tracked, described)
    )
    target("The accuracy on our tracks", ours, at_least=theirs)
    ridge, paths = RidgeClassifier().fit(described, y), rows["file"][::5]

    def script(path: Path) -> None:
        ridge.predict([describe(track(path, START, firsts[path]))])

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
    first, memory, _ = command(*arguments)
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


def moved(scratch: Path) -> list[Row]:
    shutil.copytree(real_clips("gestures"), folder := scratch / "gestures")
    analyze_it = partial(command, "analyze", "--across-athletes", "--out", scratch / "report")
    analyze_it(folder)
    warm = min(analyze_it(folder).seconds for _ in range(2))
    after = analyze_it(shutil.copytree(folder, scratch / "copy")).seconds
    return [
        row("`analyze` of 27 `gestures` in a copy of their folder", "a warm run", after, warm, 1.2)
    ]


def split(scratch: Path, minutes: int) -> list[Row]:
    """Time `split` and then `analyze`. A stroke has the same label in every repeated minute."""
    video = long_recording(STORE, minutes)
    first = command("split", video, "--out", out := scratch / "out")
    strokes = pd.read_csv(out / "repetitions.csv")
    strokes["label"] = np.where(strokes["event_seconds"] % 60 < 30, "early", "late")
    strokes.to_csv(out / "labelled.csv", index=False)
    second = command("analyze", out / "labelled.csv", "--out", out / "report")
    both, _, processor = np.add(first, second)
    alone, playing = f"`split`, {minutes} min ({first.gigabytes:.2f} GB)", 60 * minutes
    rows = [
        row(alone, "its playing time", first.seconds, playing, 0.5),
        row(f"With `analyze` ({second.gigabytes:.2f} GB)", "its playing time", both, playing, 0.5),
    ]
    if minutes == 1:
        script = python(Path(__file__).with_name("_body_peer.py"), video)
        rows.append(row("The same", "the script", both, script.seconds, 1))
        rows.append(row("The same in processor time", "the script", processor, script.processor, 1))
    return rows


def decoded(scratch: Path) -> list[Row]:
    """Count the frames that a whole report decodes, from the key frame before each window."""
    rows, counts, is_spoilt = [], [0], VideoFile._is_spoilt

    def counted(file: VideoFile, packet: object) -> bool:  # each is checked as it is decoded
        counts[0] += 1
        return is_spoilt(file, packet)

    for name, size, fps in (
        ("1080p at 120 fps", (1920, 1080), 120),
        ("4K at 30 fps", (3840, 2160), 30),
    ):
        labels, counts[0] = large_kicks(STORE, size, fps), 0
        with mock.patch.object(VideoFile, "_is_spoilt", counted):
            n_clips = len(
                analyze(labels, scratch / "report", before=1, skip_bad=True, n_jobs=-1).data.clips
            )
        # The window's first frame is the last before a key frame, so half a second leads in.
        once = sum(len(list(window_frames(path, 0.5))) for path in files(labels)["file"])
        played = once / n_clips * 2  # the page plays a clip of each class
        target(
            f"The frames decoded for {name}, over once,", (counts[0] - played) / once, at_most=1.2
        )
        ratio = f"{counts[0] / once:.2f}x"
        rows.append(
            {
                "Windows of 1 s": f"{n_clips} of {name}",
                "Frames decoded": counts[0],
                "Decoding them once": once,
                "Ratio": ratio,
            }
        )
    return rows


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
        return command("analyze", scratch / "all.csv", "--out", scratch / "report")[:2]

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
    time, peak, _ = command("map", scratch / "class", "--out", out := scratch / "map")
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
    "templates": partial(timed, one_file, in_memory, grid_search),
    "body": partial(timed, body),
    "pixels": partial(timed, without_body),
    "again": partial(timed, with_body, moved),
    "decoded": partial(timed, decoded),
    "split": partial(timed, partial(split, minutes=1)),
    "long": partial(timed, partial(split, minutes=10)),
    "scale": partial(timed, scale),
    "map": partial(timed, large_map),
    "steps": partial(timed, network, cuboids),
}

if __name__ == "__main__":
    regenerate(__file__, TABLES)
