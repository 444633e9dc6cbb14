"""The table of a recording's repetitions, and the offline page on which they are labelled."""

import base64
import dataclasses
import math
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xxhash

from .._base.parallel import progress
from ..datasets.tables import write_table
from ..events.repetitions import Repetitions
from ..video import Clip, encode_preview, iter_frames, probe
from ..video.window import within_source
from .page import render_page

TABLE = "repetitions.csv"
PAGE = "label.html"
PREVIEW_SIDE = 480
PREVIEW_RATE = 120
SHOWN_AROUND = 1.0  # seconds on each side of the event, at least, so that the outcome is seen
SHOWN_AT_MOST = 5.0
_FILMS = "<!-- films -->"


def _row(clip: Clip, slowdown: float, folder: Path) -> dict[str, str]:
    assert clip.path is not None and clip.event is not None
    path = clip.path.resolve()
    try:
        relative = Path(os.path.relpath(path, folder.resolve()))
    except ValueError:  # another drive, on Windows
        relative = path
    row = {
        "file": relative.as_posix(),
        "event_seconds": f"{clip.event * slowdown:.4f}",
        "label": "",
    }
    if clip.before is not None:
        row["before_seconds"] = f"{clip.before * slowdown:.4f}"
    if clip.roi is not None:
        row["crop"] = ",".join(map(str, clip.roi))
    if clip.fps is not None:
        row["fps"] = f"{clip.fps:g}"
    if (who := clip.follow) is not None:
        row["follow"] = who if isinstance(who, str) else f"{who[0]:g},{who[1]:g}"
    return row | {
        "found_by": clip.found_by or "",
        "confidence": f"{clip.confidence:.2f}",
        "review": "doubtful" if clip.doubtful else "",
        "dropped": "",
        "phases": " ".join(f"{time * slowdown:.4f}" for time in clip.phases or ()),
        "timed_by": "player",
        "full_path": str(path),
    }


def _preview_window(clip: Clip, start: float, end: float) -> Clip:
    assert clip.event is not None
    before = min(max(clip.event - start + 0.2, SHOWN_AROUND), SHOWN_AT_MOST)
    after = min(max(end - clip.event, SHOWN_AROUND), SHOWN_AT_MOST)
    # The outcome may lie outside the roi.
    return within_source(dataclasses.replace(clip, before=before, after=after, roi=None))


def _preview(window: Clip, rate: float) -> tuple[float, str]:
    """Return the time of a preview's first frame, and the film in base 64."""
    frames = iter_frames(window, color=True, max_side=PREVIEW_SIDE)
    first, shown = next(frames)

    def evenly_spaced(shown: np.ndarray) -> Iterator[np.ndarray]:
        count = 0
        for time, frame in frames:
            due = math.ceil((time - first) * rate - 0.25)
            yield from [shown] * (due - count)
            count, shown = max(count, due), frame
        yield shown

    return first, base64.b64encode(encode_preview(evenly_spaced(shown), rate)).decode()


def _recording_key(path: Path) -> str:
    """Return what the browser keeps a recording's labels under, wherever the file is moved."""
    if path.is_dir():
        return xxhash.xxh3_64_hexdigest(os.fsencode(path.resolve()))
    with path.open("rb") as file:
        return xxhash.xxh3_64_hexdigest(file.read(2**20), seed=path.stat().st_size)


def write_split(
    recordings: Sequence[Repetitions], stage: Path, folder: Path, labels: Sequence[str]
) -> None:
    """Write into `stage` the table and the labelling page that will lie in `folder`.

    `labels` are offered on the page's number keys. One preview is in memory at a time.
    """
    items: list[dict[str, Any]] = []
    windows = []
    for found in filter(len, recordings):
        info, path = probe(found[0]), found[0].path
        rate = info.fps / math.ceil(info.fps / PREVIEW_RATE - 0.1)
        slowdown = 1 if path.is_dir() else info.slowdown
        facts = {"name": path.name, "recording": _recording_key(path), "slowdown": slowdown}
        facts |= {"fps": info.fps, "rate": rate, "last": info.duration - 1 / info.fps}
        for clip, start, end in zip(found, found.starts, found.ends, strict=True):
            windows.append((_preview_window(clip, start, end), rate))
            items.append(facts | {"row": _row(clip, slowdown, folder), "found": clip.event})
    rows = pd.DataFrame([item["row"] for item in items]).fillna("")
    write_table(rows, stage / TABLE)
    data = {"items": items, "columns": list(rows), "labels": list(labels), "table": TABLE}
    head, tail = render_page("split.html", data=data).split(_FILMS)
    with (stage / PAGE).open("w", encoding="utf-8") as file:
        file.write(head)
        for window, rate in progress(windows, "Previews"):
            start, film = _preview(window, rate)
            file.write(f'<script type="text/plain" data-start="{start}">{film}</script>\n')
        file.write(tail)
