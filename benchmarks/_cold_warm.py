"""Every command on real clips, with an empty cache and then again."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from _common import real_clips
from _timing import Row, command, seconds, shown

import sktwmhi as sk


def twice(title: str, run: Callable[[], object]) -> Row:
    sk.clear_cache()
    print(result := {"Work": title, "Cold": shown(seconds(run)), "Warm": shown(seconds(run))})
    return result


def commands(scratch: Path) -> list[Row]:
    gestures, push_ups = real_clips("gestures"), real_clips("push-ups")
    recordings, one = real_clips("../recordings"), min(push_ups.rglob("*.mp4"))
    report, class_map = ("--out", scratch / "report"), ("--out", scratch / "map")
    runs = {
        "`--help`": ["--help"],
        "`demo`": ["demo", "--out", scratch / "demo"],
        "`analyze`, 27 `gestures`": ["analyze", gestures, "--across-athletes", *report],
        "`analyze`, 100 `push-ups`": ["analyze", push_ups, "--skip-bad", *report],
        "`predict`, one of them": ["predict", report[1] / "model.sktwmhi", one],
        "`map`, 27 `gestures`": ["map", gestures, "--out", scratch / "gestures"],
        "`map`, 100 `push-ups`": ["map", push_ups, "--skip-bad", *class_map],
        "`place`, one of them": ["place", class_map[1], one],
        "`compare`, 27 `gestures`": [
            "compare",
            gestures,
            "--across-athletes",
            "--out",
            scratch / "c",
        ],
        "`split`, 20 s of dips": ["split", recordings / "dips.mp4", "--out", scratch / "dips"],
        "`split`, a rally of 61 s": [
            "split",
            recordings / "rally2.mp4",
            "--out",
            scratch / "rally",
        ],
    }
    return [twice(title, partial(command, *words)) for title, words in runs.items()]
