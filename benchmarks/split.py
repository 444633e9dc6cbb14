"""How well events are found in real recordings, clips and joint files, and in synthetic ones."""

import itertools
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from _common import real_clips, regenerate, table, target
from scipy.optimize import linear_sum_assignment

from sktwmhi import Clip, align_clips, find_repetitions
from sktwmhi.events.synthetic import make_practice
from sktwmhi.video import frame_times

NEAR = 0.5  # seconds; the rallies' marks were keyed during playback
HALVES = "Development", "Set aside"  # every second recording, clip or game is set aside
RALLIES = ("rally1.mp4", "rally3.mp4"), ("rally2.mp4", "rally4.mp4")
FIRST_SEED = 1000  # the method was developed on seeds below this
SOUND, AT_REST, IN_FLIGHT = "find_impacts", "ball_departure", "ball_flight"  # in `events.timing`


def matched(events: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """Return which events lie near a mark, with one event at most to each mark."""
    far = abs(events[:, None] - marks) > NEAR
    rows, columns = linear_sum_assignment(far)
    return np.isin(np.arange(len(events)), rows[~far[rows, columns]])


def shared() -> Path:
    return real_clips("penalties").parents[1]


def choices(n: int, count: int) -> list[np.ndarray]:
    """Return which of n events are marked in each run: the first, the last, and ones spread out."""
    spread = np.linspace(1, n - 2, count).astype(int)
    return [np.arange(count), np.arange(n - count, n), spread] if count else [spread]


def rallies() -> list[str]:
    folder, rows = shared() / "recordings", []
    strokes = pd.read_csv(folder / "events.csv").groupby("file").event_seconds
    for count, (half, files) in itertools.product((5, 0), zip(HALVES, RALLIES, strict=True)):
        n: Counter[str] = Counter()
        for file in files:
            marks = strokes.get_group(file).to_numpy()
            for chosen in choices(len(marks), count):
                found = find_repetitions(folder / file, examples=marks[chosen])
                is_new = ~np.isin(found.events, marks[chosen])
                true = matched(found.events[is_new], rest := np.delete(marks, chosen))
                sure = ~found.doubtful[is_new]
                n.update(strokes=len(rest), events=len(true), true=true.sum())
                n.update(sure=sure.sum(), right=np.sum(sure & true))
        what = f"{half}, {count} examples: the share"
        target(
            f"{what} of strokes found",
            n["true"] / n["strokes"],
            at_least=0.95 if count else 74 / 78,
        )
        target(
            f"{what} of true events", n["true"] / n["events"], at_least=0.95 if count else 74 / 80
        )
        target(f"{what} of true ones among the sure", n["right"] / n["sure"], at_least=0.95)
        row = {"Rallies": half, "Examples": count}
        for name, part, whole in (
            ("Strokes found", "true", "strokes"),
            ("Events that are true", "true", "events"),
            ("True, of those not doubtful", "right", "sure"),
        ):
            row[name] = f"{n[part]} of {n[whole]} ({n[part] / n[whole]:.0%})"
        rows.append(row)
    return [table(rows)]


EXERCISES = {
    "recordings/pull-ups": (0, 30),
    "odd-footage/grey-pull-ups": (0, 8),
    "odd-footage/fast-push-ups": (0, 14),
    "odd-footage/alternating-arms": (0, 4),
    "odd-footage/mirror-raises": (0, 4),
    "recordings/dips": (1, 7),
}


def exercises() -> list[str]:
    rows = []
    for name, (half, count) in EXERCISES.items():
        found = find_repetitions(path := shared() / f"{name}.mp4")
        target(f"The miscount of {path.name}", abs(len(found) - count), at_most=1)
        counts = {"Repetitions": count, "Counted": len(found), "Doubtful": found.doubtful.sum()}
        rows.append({"Exercise": path.stem, "Half": HALVES[half], **counts})
    return [table(rows)]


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


def marked_clips(name: str, half: int) -> list[tuple[Path, float]]:
    """Return the files of one half of a set, each with the seconds of its marked frame."""
    folder = shared() / ("tracks" if name == "pitches" else "clips") / name
    if name == "tennis":
        frames = {f"{kind}/{n:02}.mp4": at for kind in TENNIS for n, at in TENNIS[kind].items()}
        return [(folder / file, frame / 30) for file, frame in frames.items()][half::2]
    rows = pd.read_csv(folder / ("contacts.csv" if name == "penalties" else "labels.csv"))
    if name == "pitches":
        rows = rows[rows.recording.isin(sorted(set(rows.recording))[half::2])]
        return [(folder / row.file, row.event_seconds) for row in rows.itertuples()]
    pairs = zip(rows.file, rows.get("event_frame", rows.get("last_still_frame")), strict=True)
    return [(folder / file, frame_times(folder / file)[frame]) for file, frame in pairs][half::2]


def timing(
    marked: Sequence[tuple[Path, float]], count: int, without: Sequence[str] = ()
) -> dict[str, np.ndarray]:
    """Return the frames from each mark to the end of its window, and whether that is doubtful."""
    late, doubtful = [], []
    for chosen in choices(len(marked), count):
        given = [
            Clip(path, event=at if i in chosen else None) for i, (path, at) in enumerate(marked)
        ]
        with ExitStack() as stack:
            for cue in without:
                stack.enter_context(patch(f"sktwmhi.events.timing.{cue}", return_value={}))
            clips = align_clips(given)
        for index in np.delete(np.arange(len(marked)), chosen):
            (path, mark), clip = marked[index], clips[index]
            last, wanted = frame_times(path).searchsorted([clip.event + 1e-3, mark + 1e-3])
            late.append(last - wanted)
            doubtful.append(clip.doubtful)
    return {"late": np.array(late), "doubtful": np.array(doubtful)}


def timing_row(late: np.ndarray, doubtful: np.ndarray) -> dict[str, object]:
    near = abs(late) <= 1
    return {
        "Within a frame": f"{near.sum()} of {len(near)} ({near.mean():.0%})",
        "Median, in frames": f"{np.median(late):g}",
        "Doubtful": doubtful.sum(),
        "Later, and not doubtful": np.sum((late > 1) & ~doubtful),
    }


def clips() -> list[str]:
    rows = []
    ways = {"penalties": (3, 0), "shots": (3, 0), "pitches": (5,), "tennis": (5, 0)}
    for name, counts in ways.items():
        for count, half in itertools.product(counts, (0, 1)):
            late, doubtful = timing(marked_clips(name, half), count).values()
            rows.append({"Set": name, "Examples": count, "Half": HALVES[half]})
            rows[-1] |= timing_row(late, doubtful)
            what = f"{name}, {HALVES[half]}, {count} examples: the share"
            if count and name != "tennis":
                least = 0.95 if name == "pitches" else 0.9
                target(f"{what} within a frame", np.mean(abs(late) <= 1), at_least=least)
            if name != "pitches":
                most = 0 if count and name != "tennis" else 0.02
                target(
                    f"{what} of the sure that are later", np.mean(late[~doubtful] > 1), at_most=most
                )
    return [table(rows)]


def cues() -> list[str]:
    rows = []
    ways = {"Nothing": (), "The sound": (SOUND,), "The ball at rest": (AT_REST,)}
    ways |= {"The ball in flight": (IN_FLIGHT,), "All three": (SOUND, AT_REST, IN_FLIGHT)}
    for way, without in ways.items():
        rows.append({"Without": way})
        for name, examples in (("penalties", 3), ("shots", 3), ("tennis", 5)):
            for count in (examples, 0):
                halves = [timing(marked_clips(name, half), count, without) for half in (0, 1)]
                late, doubtful = (np.concatenate([x[key] for x in halves]) for key in halves[0])
                shares = np.mean(abs(late) <= 1), np.mean((late > 1) & ~doubtful)
                rows[-1][f"{name}, {count} examples"] = "{:.0%} ({:.0%})".format(*shares)
    return [table(rows)]


SCENES = {
    "120 fps": {"fps": 120},
    "30 fps": {"fps": 30},
    "Top speed 50 ms early, 60 fps": {"fps": 60, "peak_offset": -0.05},
    "No sound, 60 fps": {"fps": 60, "delay": None},
}


def synthetic_rows(folder: Path) -> Iterator[dict[str, object]]:
    seeds = itertools.count(FIRST_SEED)
    for scene, settings in SCENES.items():
        errors, n_extra = {0: [], 3: []}, 0
        for delay in (0.0, 0.04, 0.08):
            path = folder / f"practice-{(seed := next(seeds))}.mp4"
            impacts = make_practice(path, 12, **{"delay": delay, **settings}, random_state=seed)
            for count, own in errors.items():
                events = find_repetitions(path, examples=impacts[:count]).events
                own.extend(1000 * abs(impacts[count:, None] - events).min(axis=1))
                n_extra += abs(len(events) - len(impacts))
        row: dict[str, object] = {"Synthetic scene": scene, "Miscounted": n_extra}
        for count, own in errors.items():
            row[f"Error with {count} examples"] = f"{np.median(own):.0f} ms, at most {max(own):.0f}"
        yield row


def synthetic() -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        return [table(list(synthetic_rows(Path(scratch))))]


if __name__ == "__main__":
    tables = (rallies, exercises, clips, cues, synthetic)
    regenerate(__file__, {one.__name__: one for one in tables})
