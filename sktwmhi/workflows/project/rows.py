"""From the clips that `datasets` reads in a project's table to the rows that the pages edit."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd
from cachetools import LRUCache, cached

from ..._base.errors import InputError
from ..._base.files import unused
from ...datasets.cells import parse_height, parse_number
from ...datasets.columns import TIME_ROLES, unit_of
from ...datasets.rows import (
    CONFIDENCE,
    DROPPED,
    FULL_PATH,
    PHASES,
    PROPOSED,
    REVIEW,
    ROW_ID,
    TRACK,
    Row,
    TableOptions,
    list_table,
    own_headers,
    refuse_gaps,
)
from ...datasets.tables import read_table
from ...datasets.times import read_times
from ...datasets.unread import refuse_misread_times
from ...datasets.windows import Footage, content_of, make_clip
from ...video.clip import BY_END, Clip
from .state import UNNAMED, State
from .table import ALWAYS, ASIDE, BEFORE, EVENT, FILE, LABEL, OPTIONAL, Repetition, new_id
from .videos import GONE, Choices

_INTERVAL = "start", "end", "duration"  # they are written as an event and the time before it
_FIELDS = {*ALWAYS, *OPTIONAL}  # of a `Repetition`, besides its `cells`


def _key(footage: Footage, row: Row) -> tuple[object, ...]:
    facts = footage.path, footage.content, row.found_by, row.from_first_frame
    return *facts, *row.cells.items(), *row.finding.items()


@cached(LRUCache(20_000), key=_key, lock=threading.Lock())  # a spreadsheet changes few rows
def _clip_of(footage: Footage, row: Row) -> Clip:
    return make_clip(footage, row, Clip(footage.path), None)


def _names(columns: Sequence[str], headers: dict[str, str]) -> list[str]:
    """Return a distinct name for each column: ours, or the header of one of the person's own."""
    ours = {h: h.casefold() for h in columns if h.casefold() in own_headers(columns)}
    ours |= {h: {"event": EVENT, "before": BEFORE}.get(r, r) for r, h in headers.items()}
    names: list[str] = []
    for number, header in enumerate(columns, 1):
        stem, taken = header or f"column {number}", {*names, *ours.values(), *_FIELDS}
        names.append(ours.pop(header, "") or unused(stem, taken.__contains__))
    return names


def _added_since(state: State, frame: pd.DataFrame) -> dict[str, str]:
    """Return the project's copy of each video that a table from `split` knows in another place."""
    if FULL_PATH not in frame or FILE not in frame:
        return {}
    originals, found = state.originals(), {}
    for name, path in set(zip(frame[FILE], map(Path, frame[FULL_PATH]), strict=True)):
        if name not in state.choices and Path(name).name == path.name:
            same = [n for n in state.footage if Path(n).name == path.name]
            with suppress(OSError, ValueError):  # if the first is gone, only its name is left
                same = [originals.get(content_of(path), "")] if path.is_file() else same
            found[name] = same[0] if len(same) == 1 and same[0] else name
    return found


def read_rows(state: State, table: Path, new: set[str], moves: dict[str, str]) -> set[str]:
    """Give the state a table's rows, and return the ids of those that it has set aside.

    A row that the commands refuse is only kept, and is named. The `new` videos get their choices
    from their rows, and `moves` are the `renames`.
    """
    frame, aside = read_table(table), set[str]()
    if frame.empty:
        return aside
    if moves := {k: v for k, v in (_added_since(state, frame) | moves).items() if k != v}:
        frame, state.is_behind = frame.map(lambda cell: moves.get(cell, cell)), True
    listing = list_table(table, TableOptions(root=table.parent), frame)
    headers, listed = listing.headers, {row.place for row in listing.rows}
    read_times(listing)
    names = _names(columns := list(frame.columns), headers)
    state.headers = {
        names[columns.index(header)]: header
        for role, header in headers.items()
        if role not in TIME_ROLES or (role == "event" and unit_of(header) == "seconds")
    }
    read = {row.place: row for row in listing.rows}
    by_path = {footage.path: name for name, footage in state.footage.items()}
    for row in read.values():
        if row.path not in by_path:
            row.refuse("it is not a video that the project's folder holds.")
    usable = [row for row in read.values() if not row.fault]
    # The rows of a video that was away may date from other settings.
    usable = [row for row in usable if not row.dropped] or usable
    for role in headers.keys() & TIME_ROLES:
        refuse_gaps(usable, role)
    is_timed = any(row.cells.keys() & TIME_ROLES for row in usable)
    if not is_timed and any(row.found_by for row in usable):  # the events' header was changed
        footage = {one.path: one for one in state.footage.values()}
        refuse_misread_times(replace(listing, rows=usable), footage)
    if usable:
        state.whole = not is_timed or any(row.found_by == BY_END for row in usable)

    kept = [
        (index, name)
        for index, (header, name) in enumerate(zip(columns, names, strict=True))
        if header != listing.marks
        and header not in map(headers.get, _INTERVAL)
        and (header or any(frame.iloc[:, index]))
    ]
    for number, *texts in frame.itertuples():
        line, place = {name: texts[index] for index, name in kept}, f"{table.name}, row {number}"
        if place not in read:  # a note beside the table, or half of an interval
            state.others += [line] * (place not in listed)
            continue
        if not (row := read[place]).fault:
            try:
                one = _repetition(state, name := by_path[row.path or table], row, line, name in new)
                new.discard(name)
                is_free = (id_ := line.get(ROW_ID, "")).isalnum() and id_ not in state.rows
                state.rows[id_ := id_ if is_free else new_id(number, line)] = one
                aside.update([id_] * row.dropped)
                continue
            except InputError as error:
                row.refuse(error)
        if row.cells.keys() & _INTERVAL:  # its times would have no column to be kept in
            raise InputError(str(row.fault))
        event = {EVENT: row.cells["event"].removesuffix(" seconds")} if "event" in row.cells else {}
        if gone := GONE.fullmatch(line.get(FILE, "")):
            line |= {} if row.dropped else {DROPPED: "yes", REVIEW: ASIDE}
            if gone[1] in new and line.get(LABEL):
                text = "is not the video that you labelled. Those labels return if that one does."
                state.problems[gone[0]] = f"{gone[1]} {text}"
        else:
            hint = " Add its video to go on with it." * (row.path not in by_path)
            state.problems[line.get(FILE) or place] = f"{row.fault} The row is kept as it is.{hint}"
        state.others.append(line | event)
    return aside


def _repetition(
    state: State, name: str, row: Row, line: dict[str, str], is_new: bool
) -> Repetition:
    """Return a row's repetition, and take its video's choices from it if that `is_new`."""
    # An event that a person has added has its phases too, though nothing found it.
    row.finding = {header: line[header] for header in (PHASES, CONFIDENCE) if line.get(header)}
    clip = _clip_of(footage := state.footage[name], row)
    span = state.video(name).span._replace(slowdown=footage.slowdown(clip.fps))
    one = Repetition.of(clip, name, span)
    cells = {header: text for header, text in line.items() if header not in _FIELDS}
    if cells.get(FULL_PATH):
        cells[FULL_PATH] = str(footage.path)
    if cells.get("athlete") == UNNAMED:
        cells["athlete"] = ""
    if is_new:
        chosen = {
            "fps": clip.fps if "fps" in row.cells else None,
            "athlete": cells.get("athlete", ""),
            "crop": one.crop,
            "follow": "" if isinstance(clip.follow, tuple) else one.follow,
            "mirror": clip.mirror,
        }
        state.choices[name] = Choices(content=footage.content).edited(chosen)
        with suppress(InputError):  # the row stays in view, and a report names its fault
            height = parse_height(cells.get("height", ""), state.headers.get("height", ""))
            state.choices[name] = state.choices[name].edited({"height": f"{height} m"})
    if not clip.phases and CONFIDENCE in row.finding:
        one = replace(one, confidence=parse_number(line[CONFIDENCE], CONFIDENCE))
    # A spreadsheet that moves the event leaves its phases as they were.
    proposed = line.get(PROPOSED) or "".join(line.get(PHASES, "").split()[1:2])
    one = replace(
        one,
        label=line.get(LABEL, ""),
        dropped=row.dropped and line.get(REVIEW) != ASIDE,
        track=line.get(TRACK, ""),
        proposed=parse_number(proposed, PROPOSED) if proposed else one.event,
        cells=cells,
    )
    if row.dropped and (row.found_by == BY_END) != state.whole:
        return one
    return one.with_length(clip.before, span, state.windows)
