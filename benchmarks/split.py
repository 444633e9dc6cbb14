"""How well events are found in real recordings and kicks, and impacts in synthetic sound."""

import itertools
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from _common import real_clips, regenerate, table, target
from scipy.optimize import linear_sum_assignment

from sktwmhi import align_clips, find_repetitions, read_clip
from sktwmhi.events.synthetic import make_practice

NEAR = 0.5  # seconds; the rallies' marks were keyed during playback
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
            counts = len(marks), len(found), true.sum(), found.doubtful.sum()
            rallies.append((file, *counts, (found.doubtful & ~true).sum()))
        else:
            target(f"The miscount of {file}", abs(len(found) - len(marks)), at_most=1)
            exercises.append((file, len(marks), len(found), found.doubtful.sum()))
    rallies.append(("All", *np.sum([row[1:] for row in rallies], axis=0)))
    _, n_strokes, n_events, n_true, *_ = rallies[-1]
    target("The share of strokes found", n_true / n_strokes, at_least=0.9)
    target("The share of events that are true", n_true / n_events, at_least=0.9)
    headers = (
        ("Pickleball", "Strokes", "Events", "Within 0.5 s", "Doubtful", "Doubtful and false"),
        ("Exercise", "Repetitions", "Counted", "Doubtful"),
    )
    return [
        table([dict(zip(names, row, strict=True)) for row in rows])
        for names, rows in zip(headers, (rallies, exercises), strict=True)
    ]


def kicks() -> list[str]:
    contacts = pd.read_csv((folder := real_clips("penalties")) / "contacts.csv")
    paths, rows = [folder / file for file in contacts.file], []
    for way, clips in {
        "Together": align_clips(paths),
        "Together, without the body": align_clips(paths, body=False),
        "Each alone": [align_clips([path])[0] for path in paths],
    }.items():
        windows = (read_clip(clip, max_side=64) for clip in clips)
        ends = np.array([window.start + window.times[-1] for window in windows])
        late = 1000 * (ends - contacts.last_still_seconds.to_numpy())
        n_late, n_early = np.sum(late > 2), np.sum(late < -52)  # the marks are whole milliseconds
        rows.append(
            {
                "Aligned": way,
                "Kicks": len(paths),
                "On time": len(paths) - n_late - n_early,
                "Earlier": n_early,
                "Late": n_late,
                "Doubtful": sum(clip.doubtful for clip in clips),
            }
        )
    target("The number of kicks on time", rows[0]["On time"], at_least=21)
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
    tables = {"recordings": recordings, "kicks": kicks, "synthetic": synthetic}
    regenerate(__file__, "recording.md", tables)
