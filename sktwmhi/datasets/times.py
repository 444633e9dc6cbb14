"""What the times in a table's rows mean: their units, and which rows start and stop an interval."""

import re
from collections.abc import Sequence
from pathlib import Path

from .._base.caller import spell
from .._base.errors import InputError
from .._base.grids import WORKBOOK_SUFFIXES
from .cells import fold, is_bare_number, is_error, is_fraction, name_key
from .columns import CLOCK, TIME_ROLES, names_a_time, unit_of
from .rows import Listing, Row

TYPED_AS_HOURS = re.compile(r"(\d+ days?, )?(\d+):(\d\d):00")
EXCEL_HOURS = "Excel takes a typed 1:02 for hours and minutes. Type 1:02.0, or seconds."

_STARTS, _STOPS = {"start", "begin", "onset"}, {"stop", "end", "offset"}


def read_times(listing: Listing, given: str | None = None) -> None:
    """Write the unit after each bare number among the times, and join the starts and stops."""
    table, headers, rows = listing.table or Path(), listing.headers, listing.rows
    texts = {
        role: [text for row in rows if (text := row.cells.get(role)) and not is_error(text)]
        for role in TIME_ROLES
        if role in headers
    }
    unstated = [role for role in texts if not unit_of(headers[role])]
    bare = [text for role in unstated for text in texts[role] if is_bare_number(text)]
    in_seconds = (
        any(map(is_fraction, bare))
        or any(names_a_time(headers[role]) for role in unstated)
        or (len(unstated) > 1 and all("." in text for text in bare))
    )
    for role, cells in texts.items():
        listing.units[role] = unit = _unit(table, role, headers[role], cells, given, in_seconds)
        for row in rows:
            if is_bare_number(row.cells.get(role, "")):
                row.cells[role] += f" {unit}"
    listing.rows, listing.marks = _join_starts_and_stops(rows)


def _unit(
    table: Path, role: str, header: str, texts: Sequence[str], given: str | None, in_seconds: bool
) -> str | None:
    """Return the unit of a column's bare numbers, if it has any, or refuse to guess it."""
    stated, column = unit_of(header), f"the column {header!r}"
    if table.suffix.lower() == ".xml":
        return given or stated or "seconds"
    if stated not in (None, CLOCK, given) and given and role == "event":
        raise InputError(f"{table}: {column} is in {stated}, not in {given}.")
    if texts and not (stated or given or re.search(r"\d", "".join(texts))):
        raise InputError(
            f"{table}: {column} holds no times. Rename it, or leave it out with "
            f"{spell('columns', {role: None})}."
        )
    is_typed = table.suffix.lower() in WORKBOOK_SUFFIXES and not given
    if is_typed and texts and all(map(TYPED_AS_HOURS.fullmatch, texts)):
        raise InputError(
            f"{table}: {column} has only whole minutes, such as {texts[-1]}. {EXCEL_HOURS} If they "
            f"are right, give {spell('event_unit', 'seconds')}."
        )
    if not (bare := list(filter(is_bare_number, texts))):
        return None
    if stated == CLOCK and not given:
        raise InputError(
            f"{table}: {bare[0]} in {column} could be minutes and seconds, or a plain number. "
            f"Write times with a colon, as in 1:05. If they are plain, give {spell('event_unit')}."
        )
    if not (stated or given or in_seconds):
        raise InputError(
            f"{table}: {bare[0]} in {column} could be seconds or a frame number, or milliseconds. "
            f"Head it '{role}_seconds' or '{role}_frame', or give {spell('event_unit')}."
        )
    return (None if stated == CLOCK else stated) or given or "seconds"


def _join_starts_and_stops(rows: list[Row]) -> tuple[list[Row], str | None]:
    """Make one row of each pair that a column marks as START and STOP, and name that column."""
    timed = [row for row in rows if "event" in row.cells and "start" not in row.cells]
    for header in dict.fromkeys(header for row in timed for header in row.unread):
        marks = [fold(row.unread.get(header, "")).removeprefix("state ") for row in timed]
        if (_STARTS | _STOPS) & set(marks) and set(marks) <= _STARTS | _STOPS | {"point", ""}:
            break
    else:
        return rows, None
    open_rows: dict[tuple[str, ...], Row] = {}
    joined = set()
    for row, mark in zip(timed, marks, strict=True):
        key = tuple(name_key(row.cells.get(role, "")) for role in ("file", "athlete", "label"))
        if mark in _STARTS:
            open_rows[key] = row
        elif mark in _STOPS and (first := open_rows.pop(key, None)):
            first.cells.update(start=first.cells["event"], event=row.cells["event"])
            first.fault, first.dropped = first.fault or row.fault, first.dropped or row.dropped
            joined.add(id(row))
    for row, mark in zip(timed, marks, strict=True):
        if mark in _STARTS | _STOPS and "start" not in row.cells and id(row) not in joined:
            row.refuse(f"its {row.unread[header]} has no partner of the same file and label.")
    return [row for row in rows if id(row) not in joined], header
