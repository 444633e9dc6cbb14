"""Accounting for every column of a table, so that no time is dropped or misread without a word."""

import re
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from .._base.caller import spell
from .._base.errors import InputError
from ..video import VideoInfo
from .cells import may_be_times, parse_event
from .columns import CLOCK, TIME_ROLES, candidates, names_a_moment, squeeze, unit_of, words_of
from .rows import Listing, Row
from .times import TYPED_AS_HOURS
from .windows import Footage

CHANCE = 1e-3  # how seldom a measurement may pass for times

_TIME_WORD = re.compile(
    r"time(stamp|code)?s?\b|frame(s|no|number|index)?\b|\b(tc|secs?|seconds|msec|millis\w*|temporal"
    r"|zeit\w*|sekunden|anfang|beginn|ende|temps|d[ée]but|fin|tiempo|in[ií]cio|fim|tijd|tid|время)\b"
    r"|\w (s|ms|at)$|^min(ute)?s?$|時間|時刻|时间|秒|フレーム|開始|終了|开始|结束"
)
_IN_WORDS = {
    "before": "window's length",
    "follow": "person to follow",
    "fps": "frame rate",
    "mirror": "mirroring",
}
_LENGTH_WORDS = {"duration", "length"}
# Measurements, rates and dates, whose headers may have a time's words too.
_OTHER_WORD = re.compile(
    r"\b(duration|length|speed|velocity|rate|per|score|count|reaction|flight|rest|lead|angle|force"
    r"|distance|width|height|day|date|clock|created|updated|recorded)\b"
    r"|(?<!time )\b(m|ft|deg|rad|frames?) s$"
)
# A player's clock, or the start of an interval inside JSON.
_TIME_CELL = re.compile(r'(\d+:)?\d+:\d\d([.,:;]\d+)?|.*"(start|frame|time)\w*": ?\d.*')
_TIME_OF_DAY = re.compile(r"(0?[5-9]|1\d|2[0-3]):\d\d(:\d\d)?")


def describe_columns(listing: Listing) -> str | None:
    """Say which of a table's columns were read as what, and which were not read."""
    if not (table := listing.table):
        return None
    rows, headers, units, marks = listing.rows, listing.headers, listing.units, listing.marks
    parts = [
        f"{header!r} as the {_IN_WORDS.get(role, role)}"
        + (f" in {units[role]}" if units.get(role) else "")
        for role, header in headers.items()
    ]
    parts += [f"{marks!r} as starts and stops"] if marks else []
    text = f"{table.name}: read {', '.join(parts)}."
    if "file" not in headers:
        text += f" Its video is {rows[0].path}."
    if n_dropped := sum(row.dropped for row in rows):
        text += f" Rows marked as dropped: {n_dropped}."
    unread = dict.fromkeys(header for row in rows for header in row.unread if header != marks)
    return text + (f" Not read: {', '.join(map(repr, unread))}." if unread else "")


def refuse_misread_times(listing: Listing, footage: Mapping[Path, Footage]) -> None:
    """Refuse times that would go unread, that are the clips' lengths, or that span videos.

    Unread times get only a warning if the table `is_aside`, and so not what the user asked for.
    """
    table, headers, rows = listing.table, listing.headers, listing.rows
    infos = {path: _as_played(one.info) for path, one in footage.items()}
    known = [(row, infos[row.path]) for row in rows if row.path and row.path in infos]
    event = squeeze(headers.get("event", ""))
    is_vague = "event" not in listing.named and event in ("seconds", "time", "timeseconds")
    if is_vague and known and all(_is_length(r.cells.get("event", ""), i) for r, i in known):
        raise InputError(
            f"{table}: the column {headers['event']!r} holds each clip's length. Use whole clips "
            f"with {spell('columns', {'event': None})}, or name it as the event with "
            f"{spell('columns', {'event': 'HEADER'})}."
        )
    is_timed, unread = bool(headers.keys() & TIME_ROLES), []
    for header in dict.fromkeys(header for row, _ in known for header in row.unread):
        cells = [(row.unread[header], row, info) for row, info in known if header in row.unread]
        texts = [text for text, _, _ in cells]
        is_length = is_timed and _LENGTH_WORDS & set(words_of(header))
        if is_length and _spans_files(texts, list(infos.values())):
            raise InputError(
                f"{table}: the column {header!r} shows several videos played as one, so the times "
                "may run on from one into the next. Export each video alone. If each time counts "
                f"from its own video's start, give {spell('ignore_columns', 'HEADER')}."
            )
        if is_timed and squeeze(header) == "time" and all(map(_TIME_OF_DAY.fullmatch, texts)):
            continue
        # A duration makes a bare time a start as likely as an event.
        is_duration = event.startswith("time") and candidates("duration", [header], {})
        is_time = is_duration or _looks_like_times(header, texts)
        is_time = is_time or (not is_timed and _behaves_like_times(header, cells))
        if is_time and not all(_adds_nothing(header, *cell) for cell in cells):
            unread.append(header)
    message = (
        f"{table}: the times in {' and '.join(map(repr, unread))} would not be read. Name a column "
        f"with {spell('columns', {'event': 'HEADER'})}, or as the start, end or duration, or leave "
        f"it out with {spell('ignore_columns', 'HEADER')}."
    )
    if unread and not listing.is_aside:
        raise InputError(message)
    if unread:
        warnings.warn(message, stacklevel=4)


def _as_played(info: VideoInfo) -> VideoInfo:
    """Return a video's rate and length on a player's clock, which is a table's."""
    return replace(info, fps=info.fps / info.slowdown, duration=info.duration * info.slowdown)


def _looks_like_times(header: str, texts: Sequence[str]) -> bool:
    words = " ".join(words_of(header))
    if _OTHER_WORD.search(words):
        return False
    if 2 * sum(bool(_TIME_CELL.fullmatch(text)) for text in texts) > len(texts):
        return texts[0].endswith(("]", "}")) or may_be_times(texts)
    is_named = names_a_moment(header) or _TIME_WORD.search(words) or "(min)" in header
    is_named = is_named or words == "after"  # as in a `Clip`, but no table can set it
    is_flag = set(texts) <= {"0", "1"} and not unit_of(header)
    return bool(is_named and may_be_times(texts) and not is_flag)


def _behaves_like_times(header: str, cells: Sequence[tuple[str, Row, VideoInfo]]) -> bool:
    """Tell whether plain numbers lie inside their videos in a way that a measurement would not.

    They may be all that tells one video's rows apart, or fit the videos' lengths or frames better
    than chance would.
    """
    texts, rows, infos = zip(*cells, strict=True)
    is_plain = all(re.fullmatch(r"\d{1,9}([.,]\d+)?", text) for text in texts)
    if not is_plain or _OTHER_WORD.search(" ".join(words_of(header))):
        return False
    values = np.array([float(text.replace(",", ".")) for text in texts])
    lengths, rates = np.transpose([(info.duration, info.fps) for info in infos])
    decimals = max(len(text.replace(",", ".").partition(".")[2].rstrip("0")) for text in texts)
    by_clip = defaultdict(list)
    for row, value in zip(rows, values, strict=True):
        by_clip[row.path, row.cells.get("crop"), row.cells.get("follow")].append(value)
    shared = [np.diff(sorted(own)) for own in by_clip.values() if len(own) > 1]
    # A trial's number goes up in ones.
    tells_apart = shared and all(map(np.all, shared)) and np.median(np.hstack(shared)) != 1
    for limits in [lengths] if decimals else [lengths, lengths * rates, lengths * 1000]:
        if np.all(values <= limits):
            # The share of the ways to deal the values to the videos in which all would fit.
            n_longer = len(limits) - np.searchsorted(np.sort(limits), np.sort(values)[::-1])
            dealt = np.arange(len(limits))
            if tells_apart or np.prod((n_longer - dealt) / (len(limits) - dealt)) < CHANCE:
                return True
    # The share of the numbers with so many decimals that are a frame's time.
    step, distinct = rates / 10.0**decimals, np.unique(values, return_index=True)[1]
    on_frames = abs(values * rates - np.rint(values * rates)) <= step / 2 + 1e-6
    is_unlikely = np.prod(step[distinct].clip(max=1)) < CHANCE
    # Measurements in round steps, such as 0.25 or 0.2, meet the frames too.
    is_round = np.gcd.reduce(np.rint(values * 10.0 ** min(decimals, 6)).astype(int)) > 1
    return bool(np.all(on_frames & (values <= lengths)) and is_unlikely and not is_round)


def _seconds(text: str, info: VideoInfo, units: Sequence[str] = ("seconds",)) -> list[float]:
    """Return the seconds that a cell could mean."""
    readings = []
    for unit in units:
        with suppress(InputError):
            value, in_frames = parse_event(text, unit, info.fps)
            readings.append(value / info.fps if in_frames else value)
    return readings


def _is_length(text: str, info: VideoInfo) -> bool:
    rounding = 0.06 if re.search(r"[.,]", text) else 0.5
    return any(abs(value - info.duration) <= rounding for value in _seconds(text, info))


def _adds_nothing(header: str, text: str, row: Row, info: VideoInfo) -> bool:
    """Tell whether a cell is a word, zero, past its video's end, or a time that the row has."""
    if not re.search(r"[\d#]", text):
        return True
    unit, frame = unit_of(header), 1.5 / info.fps
    units = ["seconds", "frames", "milliseconds"] if text.isdecimal() else ["seconds"]
    units = [unit] if unit and unit != CLOCK else units
    readings = _seconds(text, info, units)
    if typed := TYPED_AS_HOURS.fullmatch(text):
        readings.append(60 * int(typed[2]) + int(typed[3]))
    if readings and (max(readings) == 0 or min(readings) > info.duration - frame):
        return True
    read = [time for role in TIME_ROLES for time in _seconds(row.cells.get(role, ""), info)]
    return any(abs(value - time) < frame for value in readings for time in (*read, info.duration))


def _spans_files(lengths: Sequence[str], infos: Sequence[VideoInfo]) -> bool:
    """Tell whether a column of lengths lists several in a cell, or holds the sum of the videos'."""
    total = sum(info.duration for info in infos)
    sums = [abs(value - total) < 0.2 for text in set(lengths) for value in _seconds(text, infos[0])]
    is_list = any(re.fullmatch(r"[\d.]+(; ?[\d.]+)+", text) for text in lengths)
    return is_list or (len(infos) > 1 and sums == [True])
