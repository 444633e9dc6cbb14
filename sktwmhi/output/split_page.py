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

from .._base.errors import InputError
from .._base.files import atomic_path
from .._base.parallel import progress
from ..datasets.tables import write_table
from ..events.repetitions import Repetitions
from ..video import Clip, VideoInfo, encode_preview, iter_frames, probe
from ..video.clip import BY_END
from .page import render_page

TABLE = "repetitions.csv"
PAGE = "label.html"
PREVIEW_SIDE = 480
PREVIEW_RATE = 120
SHOWN_AROUND = 1.0  # seconds on each side of the event, at least, so that the outcome is seen
SHOWN_AT_MOST = 5.0
_FILMS = "<!-- films -->"


def _fingerprint(table: Path) -> str:
    return xxhash.xxh3_128_hexdigest(table.read_bytes())


def check_destination(folder: Path) -> None:
    """Refuse a folder whose table or page would be lost: any but an untouched earlier result."""
    table, page = folder / TABLE, folder / PAGE
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: this is a file, and --out takes a folder.")
    head = b""
    if page.exists():
        with page.open("rb") as file:
            head = file.read(20_000)
        if b"data-table=" not in head:
            raise InputError(f"{page}: split did not write this. Choose another --out.")
    if table.exists() and _fingerprint(table).encode() not in head:
        raise InputError(
            f"{table}: this table may hold your labels, so it is left as it is. Choose another "
            "--out, or move the table away."
        )


def _row(clip: Clip, found_by: str, info: VideoInfo, folder: Path) -> dict[str, str]:
    assert clip.path is not None and clip.event is not None
    path = clip.path.resolve()
    slowdown = 1 if path.is_dir() else info.slowdown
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
    return row | {"found_by": found_by, "dropped": "", "full_path": str(path)}


def _preview_window(clip: Clip, start: float, end: float, info: VideoInfo) -> Clip:
    assert clip.event is not None
    before = min(max(clip.event - start + 0.2, SHOWN_AROUND), SHOWN_AT_MOST, clip.event)
    after = min(max(end - clip.event, SHOWN_AROUND), SHOWN_AT_MOST, info.duration - clip.event)
    # The outcome may lie outside the roi.
    return dataclasses.replace(clip, before=before, after=max(0, after), roi=None)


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
    recordings: Sequence[Repetitions], folder: Path, labels: Sequence[str] = (), whole: bool = False
) -> None:
    """Write the table and the labelling page of recordings' repetitions into a folder.

    `labels` are offered on the page's number keys. `whole` says that each event is a motion's end.
    One preview is in memory at a time.
    """
    check_destination(folder)
    items: list[dict[str, Any]] = []
    windows = []
    for found in filter(len, recordings):
        info, path = probe(found[0]), found[0].path
        key, rate = _recording_key(path), info.fps / math.ceil(info.fps / PREVIEW_RATE - 0.1)
        for clip, start, end, heard in zip(
            found, found.starts, found.ends, found.heard, strict=True
        ):
            windows.append((_preview_window(clip, start, end, info), rate))
            items.append(
                {
                    "row": _row(
                        clip, BY_END if whole else "sound" if heard else "motion", info, folder
                    ),
                    "name": path.name,
                    "recording": key,
                    "found": clip.event,
                    "fps": info.fps,
                    "rate": rate,
                    "last": info.duration - 1 / info.fps,
                    "slowdown": 1 if path.is_dir() else info.slowdown,
                }
            )
    rows = pd.DataFrame([item["row"] for item in items]).fillna("")
    with atomic_path(folder / PAGE) as page, atomic_path(folder / TABLE) as table:
        write_table(rows, table)
        data = {"items": items, "columns": list(rows), "labels": list(labels), "table": TABLE}
        text = render_page("split.html", data=data, fingerprint=_fingerprint(table))
        head, tail = text.split(_FILMS)
        with page.open("w", encoding="utf-8") as file:
            file.write(head)
            for window, rate in progress(windows, "Previews"):
                start, film = _preview(window, rate)
                file.write(f'<script type="text/plain" data-start="{start}">{film}</script>\n')
            file.write(tail)
        check_destination(folder)  # the coach may have saved labels while the previews were made
