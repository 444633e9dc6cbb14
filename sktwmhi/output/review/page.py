"""The table of a recording's repetitions, and the offline page on which they are labelled."""

import base64
import os
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

import xxhash

from ..._base.errors import ClipError
from ..._base.parallel import progress, try_clips
from ...datasets.rows import FULL_PATH
from ...datasets.tables import write_table
from ...events.result import Repetitions
from ...video.clip import DOUBTFUL, Clip
from ...video.film import PART, Film, PartStore
from ..page import render_page
from .marks import marks_of
from .table import SAME_PLACE, SAME_TIME, TABLE, Repetition, Span, Windows, new_id, table_of

PAGE = "label.html"
SIDE = 640  # pixels of the film, at most
REACH = 4.0  # real seconds from a repetition within which the page holds the film
RUN, BATCH = 8, 8  # parts that are made in one pass over the video, and passes held in memory
_FILMS = "<!-- films -->"
#: What the script of any page for reviewing must agree on with the library.
CONSTANTS = {"part": PART, "doubtful": DOUBTFUL, "same": (SAME_TIME, SAME_PLACE)}


def span_of(film: Film) -> Span:
    """Return a film's ends as a player shows them."""
    first, last = (film.times[[0, -1]] * film.slowdown).tolist()
    return Span(first, last, film.slowdown)


def _relative(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    except ValueError:  # another drive, on Windows
        return path.resolve().as_posix()


def _recording_key(path: Path) -> str:
    """Return what the browser keeps a recording's labels under, wherever the file is moved."""
    if path.is_dir():
        return xxhash.xxh3_64_hexdigest(os.fsencode(path.resolve()))
    with path.open("rb") as file:
        return xxhash.xxh3_64_hexdigest(file.read(2**20), seed=path.stat().st_size)


def _runs(film: Film, found: Repetitions) -> Iterator[tuple[int, int]]:
    """Yield the first part and the count of each run of parts that the page holds."""
    near: set[int] = set()
    for start, end in zip(found.starts, found.ends, strict=True):
        near.update(range(film.part_at(start - REACH), film.part_at(end + REACH) + 2))
    numbered = enumerate(sorted(near & set(range(film.n_parts))))
    for _, run in groupby(numbered, lambda pair: (pair[1] - pair[0], pair[1] // RUN)):
        numbers = [number for _, number in run]
        yield numbers[0], len(numbers)


def film_store(recording: Clip, scratch: Path) -> PartStore:
    """Return an empty store, in a new folder within `scratch`, for the page's film."""
    return PartStore(Film.of(recording), SIDE, Path(tempfile.mkdtemp(dir=scratch)))


def write_split(
    recordings: Sequence[tuple[Repetitions, PartStore]],
    stage: Path,
    folder: Path,
    labels: Sequence[str],
    windows: Windows,
    n_jobs: int | None = None,
) -> None:
    """Write into `stage` the table and the labelling page that will lie in `folder`.

    `labels` are offered on the page's number keys.
    """
    records: dict[str, Any] = {}
    repetitions, spans, runs = {}, {}, []
    for found, store in (pair for pair in recordings if len(pair[0])):
        film, path = store.film, found[0].path
        file = _relative(path, folder)
        span = spans[file] = span_of(film)
        cells = {"fps": f"{found[0].fps:g}"} if found[0].fps else {}
        cells[FULL_PATH] = str(path.resolve())
        records[f"video:{file}"] = {
            "name": path.name,
            "content": _recording_key(path),
            "size": film.size,
            "slowdown": film.slowdown,
            "clock": film.clock(),
            "marks": marks_of(found, span, n_jobs),
            "cells": cells,
        }
        for clip in found:
            one = replace(Repetition.of(clip, file, span), cells=cells)
            repetitions[new_id(file, one.event, one.follow, one.crop)] = one
        runs += [(file, store, *run) for run in _runs(film, found)]
    write_table(table_of(repetitions, spans, windows), stage / TABLE)
    records |= {f"event:{id_}": one.record() for id_, one in repetitions.items()}
    records["settings"] = {"labels": list(dict.fromkeys(labels)), **windows._asdict()}

    notes: dict[str, list[str]] = {}
    for found, _ in recordings:
        if found and not found.body and found.body.note:
            notes.setdefault(found.body.note, []).append(found[0].path.name)
    data = {"records": records, **CONSTANTS}
    head, tail = render_page("split.html", data=data, notes=notes).split(_FILMS)
    with (stage / PAGE).open("w", encoding="utf-8") as page:
        page.write(head)
        for start in progress(range(0, len(runs), BATCH), "Previews"):
            batch = runs[start : start + BATCH]
            made = try_clips(lambda run: run[1].parts(*run[2:]), batch, n_jobs, "Films")
            for (file, _, first, _), parts in zip(batch, made, strict=True):
                # The page says where it lacks the film, as it will where that is damaged.
                for number, part in enumerate(() if isinstance(parts, ClipError) else parts, first):
                    name, text = f"part-{list(spans).index(file)}-{number}", base64.b64encode(part)
                    page.write(f'<script type="text/plain" id="{name}">{text.decode()}</script>\n')
        page.write(tail)
