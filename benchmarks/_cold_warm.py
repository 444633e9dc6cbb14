"""Every command and estimator on real clips, with an empty cache and then again."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from _common import real_clips
from _timing import Row, command, seconds, shown
from sklearn.pipeline import make_pipeline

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


def estimators(scratch: Path) -> list[Row]:

    models: dict[str, Any] = {
        "`TWMHI`, `TemplateFeatures`": make_pipeline(sk.TWMHI(n_jobs=-1), sk.TemplateFeatures()),
        "`TWMHI`, `VGGClassifier`": make_pipeline(sk.TWMHI(n_jobs=-1), sk.VGGClassifier()),
        "`AutoImportanceSearch`": sk.AutoImportanceSearch(n_jobs=-1),
        "`MotionFeatures`": sk.MotionFeatures(n_jobs=-1),
        "`BagOfVideoWords`": sk.BagOfVideoWords(n_jobs=-1),
        "`MotionClassifier`": sk.MotionClassifier(n_jobs=-1),
        "`FormMap`": sk.FormMap(n_jobs=-1),
    }
    rows = {title: {"`fit` of": title} for title in models}
    for name in ("gestures", "utd-mhad"):
        data = sk.load_clips(real_clips(name) / "labels.csv")
        for title, model in models.items():
            times = twice(title, partial(model.fit, data.clips, data.target))
            rows[title][f"{len(data.clips)} of `{name}`"] = f"{times['Cold']} / {times['Warm']}"
    return [*map(dict, rows.values())]
