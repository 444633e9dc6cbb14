"""How well events are found in real recordings and clips, and impacts in synthetic sound."""

import itertools
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import av
import numpy as np
import pandas as pd
from _common import real_clips, regenerate, table, target
from scipy.optimize import linear_sum_assignment

from sktwmhi import Clip, align_clips, find_repetitions, read_clip
from sktwmhi.events.synthetic import make_practice

NEAR = 0.5  # seconds; the rallies' marks were keyed during playback
DOUBTS = "Doubtful", "Doubtful and false"
FIRST_SEED = 1000  # the method was developed on seeds below this


def matched(events: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """Return which events lie near a mark, with one event at most to each mark."""
    far = abs(events[:, None] - marks) > NEAR
    rows, columns = linear_sum_assignment(far)
    return np.isin(np.arange(len(events)), rows[~far[rows, columns]])


def recordings() -> list[str]:
    folder = real_clips("penalties").parents[1] / "recordings"
    rallies, exercises = [], []
    for file, marks in pd.read_csv(folder / "events.csv").groupby("file").event_seconds:
        found = find_repetitions(folder / file)
        if file.startswith("rally"):
            true = matched(found.events, marks.to_numpy())
            by_ball = sum(clip.found_by == "ball" for clip in found)
            counts = len(marks), len(found), true.sum(), by_ball, found.doubtful.sum()
            rallies.append((file, *counts, (found.doubtful & ~true).sum()))
        else:
            target(f"The miscount of {file}", abs(len(found) - len(marks)), at_most=1)
            exercises.append((file, len(marks), len(found), found.doubtful.sum()))
    rallies.append(("All", *np.sum([row[1:] for row in rallies], axis=0)))
    _, n_strokes, n_events, n_true, *_ = rallies[-1]
    target("The share of strokes found", n_true / n_strokes, at_least=0.9)
    target("The share of events that are true", n_true / n_events, at_least=0.9)
    headers = (
        ("Pickleball", "Strokes", "Events", "Within 0.5 s", "By the ball", *DOUBTS),
        ("Exercise", "Repetitions", "Counted", "Doubtful"),
    )
    return [
        table([dict(zip(names, row, strict=True)) for row in rows])
        for names, rows in zip(headers, (rallies, exercises), strict=True)
    ]


def without_sound(path: Path, folder: Path) -> Path:
    """Copy a video's pictures as they are into a folder."""
    with av.open(str(path)) as source, av.open(str(folder / path.name), "w") as copy:
        stream = copy.add_stream_from_template(source.streams.video[0])
        for packet in source.demux(video=0):
            if packet.dts is not None:
                packet.stream = stream
                copy.mux(packet)
    return folder / path.name


def timing(clips: Sequence[Clip], marks: np.ndarray, early: float) -> dict[str, object]:
    """Count the windows that end on their marks or up to `early` seconds before, and the rest."""
    windows = (read_clip(clip, max_side=64) for clip in clips)
    late = np.array([window.start + window.times[-1] for window in windows]) - marks
    is_late, is_early = late > 0.002, late < -early - 0.002  # the marks are whole milliseconds
    doubtful = np.array([clip.doubtful for clip in clips])
    return {
        "On time": np.sum(~is_late & ~is_early),
        "Earlier": is_early.sum(),
        "Late": is_late.sum(),
        "Earliest, latest": f"{1000 * late.min():.0f}, {round(1000 * late.max())} ms",
        "Doubtful": doubtful.sum(),
        "Doubtful and not on time": np.sum(doubtful & (is_late | is_early)),
    }


def kicks() -> list[str]:
    contacts = pd.read_csv((folder := real_clips("penalties")) / "contacts.csv")
    paths, marks = [folder / file for file in contacts.file], contacts.last_still_seconds.to_numpy()
    with tempfile.TemporaryDirectory() as scratch:
        silent = [without_sound(path, Path(scratch)) for path in paths]
        ways = {
            "Together": align_clips(paths),
            "Together, without the body": align_clips(paths, body=False),
            "Together, silent": align_clips(silent),
            "Each alone": [align_clips([path])[0] for path in paths],
            "Each alone, silent": [align_clips([path])[0] for path in silent],
        }
        rows = [{"23 kicks aligned": way, **timing(ways[way], marks, 0.05)} for way in ways]
    target("The number of kicks on time", rows[0]["On time"], at_least=21)
    counts = [len(find_repetitions(path)) for path in paths]
    split = (
        f"Split as recordings, {counts.count(1)} of them give one event, of {sum(counts)} in all."
    )
    return [table(rows), split]


# The last frame before the ball is struck, by stroke and clip. Model-labelled, to about a frame.
TENNIS = {
    "backhand": {1: 34, 5: 34, 10: 18, 15: 32, 20: 24, 25: 37},
    "backhand_slice": {1: 42, 5: 40, 10: 40, 14: 30, 19: 42, 24: 39},
    "backhand_volley": {1: 30, 6: 22, 12: 31, 18: 29, 24: 32},
    "forehand": {1: 13, 5: 37, 10: 45, 15: 47, 20: 34, 25: 46},
    "forehand_volley": {1: 24, 6: 35, 11: 27, 17: 35, 22: 26, 28: 28},
    "serve": {1: 46, 5: 45, 10: 36, 15: 52, 20: 44, 25: 47},
    "smash": {1: 43, 6: 37, 11: 43, 16: 37, 21: 43, 26: 50},
}


def tennis() -> list[str]:
    folder = real_clips("tennis")
    frames = {f"{kind}/{n:02}.mp4": at for kind in TENNIS for n, at in TENNIS[kind].items()}
    clips, marks = align_clips([folder / f for f in frames]), np.array([*frames.values()]) / 30
    rows = []
    for cue in sorted({clip.found_by for clip in clips}):
        own = [index for index, clip in enumerate(clips) if clip.found_by == cue]
        counts = timing([clips[index] for index in own], marks[own], 0.1)
        rows.append({"Tennis, found by": cue, "Clips": len(own), **counts})
    return [table(rows)]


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


def synthetic() -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        return [table(list(synthetic_rows(Path(scratch))))]


if __name__ == "__main__":
    tables = {"recordings": recordings, "kicks": kicks, "tennis": tennis, "synthetic": synthetic}
    regenerate(__file__, "recording.md", tables)
