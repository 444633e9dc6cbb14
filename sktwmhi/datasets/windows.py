"""From a row's cells and the settings common to all rows, to a `Clip`."""

import copy
import math
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from .._base.errors import InputError
from ..video import Clip, frame_times, probe
from ..video.clip import BY_END
from ..video.container import open_video
from ..video.identity import source_identity
from ..video.window import within_source
from .cells import parse_box, parse_event, parse_flag, parse_follow, parse_number, parse_seconds
from .columns import TIME_ROLES
from .rows import CONFIDENCE, PHASES, Row
from .times import EXCEL_HOURS, TYPED_AS_HOURS

Event = tuple[float, bool]  #: seconds or a frame's number, and whether it is the latter
LAST_FRAME = math.inf, True  #: the event of clips that were cut at it


def content_of(path: Path) -> str:
    """Return what a video is known by, under any name."""
    return source_identity(path.resolve())[:16]


class Footage:
    """A file or a folder of frames, opened once however many rows name it.

    `fps` is for a joint file, which may not be readable without it.
    """

    def __init__(self, path: Path, fps: float | None = None) -> None:
        self.path, self.is_track = path, Clip(path).is_track
        self.whole = Clip(path, fps=fps if self.is_track else None)
        self.info = probe(self.whole)
        self.played_fps = self.info.fps / self.info.slowdown
        self.written = path.stat().st_mtime
        self._zero = 0.0  # the real seconds from which a table counts

    @cached_property
    def from_first_frame(self) -> "Footage":
        """The footage as `split` timed it in its tables that have no `timed_by` column."""
        if self.is_track:
            return self
        stored = copy.copy(self)
        stored._zero = self.info.start
        if not self.path.is_dir():
            with open_video(self.path, str(self.path)) as (container, stream):
                if container.format.name == "avi" and stream.codec_context.has_b_frames:
                    stored.played_fps = float(stream.average_rate or self.played_fps)
                elif container.format.name == "avi":  # by FFmpeg's guess, late for H.264
                    first = next(container.demux(stream))
                    late = ((first.pts or 0) - (first.dts or 0)) * (stream.time_base or 0)
                    stored._zero = -float(late) / self.info.slowdown
        return stored

    @cached_property
    def content(self) -> str:
        """What it is known by, under any name."""
        return content_of(self.path)

    @cached_property
    def _frame_times(self) -> list[float]:
        """Each frame's real seconds. Phones vary their rate, so a division would miss."""
        return frame_times(self.whole).tolist()

    def slowdown(self, fps: float | None) -> float:
        """Return a table's seconds per real second. A folder or a track has no player, and so 1."""
        if self.is_track or self.path.is_dir():
            return 1.0
        return (fps or self.info.fps) / self.played_fps

    def real_seconds(self, event: Event, fps: float | None) -> float:
        """Turn a frame number, or a time as a player shows it, into real seconds."""
        value, in_frames = event
        speed = self.info.fps / fps if fps else 1.0
        if event is LAST_FRAME:
            return round(self.info.duration - 1 / self.info.fps, 9) * speed
        if in_frames:
            times = self._frame_times
            if value > len(times):
                raise InputError(f"frame {value:.0f} is past the clip's {len(times)} frames.")
            # Someone who counts from 1 names the last frame by the number of frames.
            return times[min(int(value), len(times) - 1)] * speed
        end = self.info.duration * speed * self.slowdown(fps)
        if value > end + 0.5 / self.info.fps:
            raise InputError(f"the event at {value:g} s is past the clip's end, at {end:.2f} s.")
        return max(0, self._zero * speed + value / self.slowdown(fps))

    def check(self, clip: Clip) -> None:
        """Refuse a window or a crop that the footage lacks."""
        speed = self.info.fps / (clip.fps or self.info.fps)
        start, duration = self.info.start * speed, self.info.duration * speed
        event = duration if clip.event is None else clip.event
        left, top, width, height = clip.roi or (0, 0, 0, 0)
        fits = left + width <= self.info.width and top + height <= self.info.height
        fits = fits and not (self.is_track and (clip.roi or clip.follow))
        if not (fits and start + (clip.before or 0) < event and event + clip.after <= duration):
            probe(clip)  # the reader has the last word on a close case, and names the fault


def _window(
    footage: Footage, cells: dict[str, str], fps: float | None, event: Event | None
) -> tuple[float | None, float | None]:
    """Return a row's event, which is an interval's end, and its length, in real seconds."""
    times = {r: parse_event(cells[r], rate=footage.played_fps) for r in TIME_ROLES if r in cells}
    event, start = times.get("end") or times.get("event") or event, times.get("start")
    if start and (duration := times.get("duration")):
        if start[1] != duration[1]:
            raise InputError("give the start and the duration both in frames, or both as times.")
        event = start[0] + duration[0], start[1]
    try:
        end = None if event is None else footage.real_seconds(event, fps)
    except InputError as error:
        if any(TYPED_AS_HOURS.fullmatch(cells[role]) for role in times):
            raise InputError(f"{error} {EXCEL_HOURS}") from error
        raise
    if start is None or end is None:
        return end, None
    if (length := round(end - footage.real_seconds(start, fps), 9)) < 0:
        raise InputError(f"it starts at {cells['start']}, which is after its end.")
    return end, min(length, end) or None  # an interval of no length marks an event


def _as_found(clip: Clip, cells: dict[str, str], footage: Footage) -> Clip:
    """Add what `split` knew of the event. One that a person has moved is no longer in doubt."""
    if PHASES not in cells or clip.event is None:
        return clip
    if len(texts := cells[PHASES].split()) != 3:
        raise InputError(f"{PHASES} must be three times, got {cells[PHASES]!r}.")
    start, event, end = (footage.real_seconds(parse_event(text), clip.fps) for text in texts)
    is_whole, marked = clip.found_by == BY_END, clip.event
    if abs(marked - (end if is_whole else event)) > 1e-3:
        event, end = (min(event, marked), marked) if is_whole else (marked, max(end, marked))
        return replace(clip, phases=(min(start, event), event, end))
    text = cells.get(CONFIDENCE)
    confidence = None if text is None else parse_number(text, CONFIDENCE)
    return replace(clip, phases=(start, event, end), confidence=confidence)


def make_clip(footage: Footage, row: Row, common: Clip, event: Event | None) -> Clip:
    """Return the clip that a row describes, with the settings that are `common` to all rows.

    `event` stands in for an empty event cell.
    """
    fps, before, roi, cells = common.fps, common.before, common.roi, row.cells
    if fps is None and "fps" in cells:
        fps = parse_number(cells["fps"], "fps")
    if row.from_first_frame:  # it keeps its frames, whatever a capture-rate tag says
        footage = footage.from_first_frame
        if fps is None and footage.played_fps != footage.info.fps:
            fps = footage.played_fps
    if before is None and "before" in cells:
        before = parse_seconds(cells["before"], "before") / footage.slowdown(fps)
    if roi is None and "crop" in cells:
        roi = parse_box(cells["crop"])
    mirror = parse_flag(cells.get("mirror", "no"), "mirror")
    seconds, length = _window(footage, cells, fps, event)
    follow = common.follow or (parse_follow(cells["follow"]) if "follow" in cells else None)
    path, after = str(footage.path), common.after
    clip = Clip(path, seconds, before or length, after, roi, fps, mirror, row.found_by, follow)
    clip = replace(clip, slowdown=footage.slowdown(fps), height=row.height)
    return within_source(_as_found(clip, row.finding, footage))
