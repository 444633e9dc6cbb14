"""The table of repetitions, as records that a page edits. Times are as a player shows them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

from ..._base.errors import InputError
from ...datasets.cells import parse_box, parse_follow
from ...datasets.rows import (
    CLOCK,
    CONFIDENCE,
    DROPPED,
    KIND,
    PHASES,
    PROPOSED,
    REVIEW,
    ROW_ID,
    TRACK,
)
from ...output.edits import EditError, check_cell, digest, typed
from ...video import Clip
from ...video.clip import BY_END, BY_MOTION, DEFAULT_BEFORE, DOUBTFUL

TABLE = "repetitions.csv"
FILE, EVENT, LABEL, BEFORE = "file", "event_seconds", "label", "before_seconds"
ALWAYS = FILE, EVENT, LABEL, KIND, CONFIDENCE, REVIEW, DROPPED, PHASES, CLOCK, ROW_ID
OPTIONAL = BEFORE, "crop", "follow", TRACK, PROPOSED  # left out while no row has one
ASIDE = "set aside"
SAME_TIME = 0.3  # real seconds within which two events are one repetition's
EXACT = 1e-3  # seconds within which two times are the same
_NUMBER = int | float
_EDITABLE = dict.fromkeys(("start", "event", "end", "proposed"), _NUMBER) | {
    "before": _NUMBER | None,
    "confidence": _NUMBER | None,
    "dropped": bool,
    **dict.fromkeys(("label", "follow", "crop", "track", "found_by"), str),
}


class Span(NamedTuple):
    """A video's first and last frames, and its seconds per real second."""

    first: float
    last: float
    slowdown: float


class Windows(NamedTuple):
    """Which part of each repetition is studied."""

    whole: bool = False  #: the whole motion, and not the time before the event
    before: float | None = None  #: real seconds; None leaves the length to the reader


def follow_cell(who: Any) -> str:
    """Return a clip's `follow` as a table has it."""
    return f"{who[0]:g},{who[1]:g}" if isinstance(who, tuple) else who or ""


def crop_cell(roi: Sequence[int] | None) -> str:
    """Return a clip's `roi` as a table has it."""
    return ",".join(map(str, roi or ()))


def new_id(*facts: object) -> str:
    """Return a row's id. It opens with a letter, or a spreadsheet might take it for a number."""
    return "r" + digest(*facts)[:10]


@dataclass(frozen=True)
class Repetition:
    """One row, whichever `Windows` the table has."""

    video: str
    start: float
    event: float  #: the impact or the fastest moment; the `end`, if none was looked for
    end: float
    label: str = ""
    dropped: bool = False
    found_by: str = ""
    confidence: float | None = None  #: None once a person has checked the event
    before: float | None = None  #: a length of its own, where the table gave it one
    follow: str = ""
    crop: str = ""
    track: str = ""  #: its athlete's id; without one, it goes with whoever is picked
    proposed: float = 0  #: where its event first lay, so that a moved one is not proposed again
    cells: Mapping[str, str] = field(default_factory=dict)  #: its other cells, by header

    @classmethod
    def of(cls, clip: Clip, video: str, span: Span) -> Self:
        """Return a clip's repetition. One without an event lasts as long as its video."""
        start, event, end = span.first, span.last, span.last
        if clip.phases:
            start, event, end = (time * span.slowdown for time in clip.phases)
        elif clip.event is not None:
            event = end = clip.event * span.slowdown
            start = max(start, end - (clip.before or DEFAULT_BEFORE) * span.slowdown)
        start, event, end = (round(time, 4) for time in (start, event, end))  # as a table has them
        whose = follow_cell(clip.follow), crop_cell(clip.roi)
        how = clip.found_by or "", clip.confidence
        return cls(video, start, event, end, "", False, *how, None, *whose, "", event)

    @cached_property
    def _made(self) -> dict[object, dict[str, Any]]:
        """Its records and lines so far. An edit changes one row of thousands."""
        return {}

    def record(self, aside: bool) -> dict[str, Any]:
        """Return what a page is given."""
        if aside not in self._made:
            fields = {name: getattr(self, name) for name in ("video", *_EDITABLE)}
            self._made[aside] = fields | {"aside": aside, "dropped": self.dropped or aside}
        return self._made[aside]

    def edited(self, fields: Mapping[str, Any], span: Span) -> Self:
        """Return the repetition with a page's edits to its `record`."""
        changes = typed(fields, _EDITABLE)
        if not all(math.isfinite(v) and v >= 0 for v in changes.values() if isinstance(v, _NUMBER)):
            raise EditError(f"{self.video}: a time must be a positive number.")
        check_cell(changes.get("label", ""))
        try:
            for name, parse in (("follow", parse_follow), ("crop", parse_box)):
                if changes.get(name):
                    parse(changes[name])
        except InputError as error:
            raise EditError(str(error)) from error
        new = replace(self, **changes)
        if changes.keys().isdisjoint(("start", "event", "end")):
            return new
        event, end = (min(time, span.last) for time in (new.event, max(new.event, new.end)))
        return replace(new, start=min(new.start, event), event=event, end=end)

    def is_all_of(self, span: Span) -> bool:
        """Tell whether the motion is its whole video."""
        return self.start < span.first + EXACT and self.event > span.last - EXACT

    def is_marked(self, span: Span) -> bool:
        """Tell whether a person has set or confirmed its times."""
        return self.confidence is None and not self.is_all_of(span)

    @property
    def is_moved(self) -> bool:
        """Whether its event lies elsewhere than it first did."""
        return abs(self.event - self.proposed) > EXACT

    def covers(self, other: Self, time: float, span: Span) -> bool:
        """Tell whether `other` is the same repetition as this one, with its event at `time`."""
        first, second = (self, other) if other.event > time else (other, self)
        overlap = min(first.end - first.event, second.event - second.start)
        within = min(SAME_TIME * span.slowdown, (other.end - other.start) / 2)
        return abs(other.event - time) <= max(overlap, within)

    def _length(self, span: Span, windows: Windows) -> float | None:
        if windows.whole:
            return self.end - self.start
        length = self.before or (windows.before and windows.before * span.slowdown)
        return length and min(length, self.event - span.first)

    def line(self, id_: str, span: Span, windows: Windows, aside: bool) -> dict[str, str]:
        """Return its cells in the table."""
        if made := self._made.get(key := (id_, span, windows, aside)):
            return made
        length = self._length(span, windows)
        is_doubtful = self.confidence is not None and self.confidence < DOUBTFUL
        found_by = BY_MOTION if self.found_by == BY_END else self.found_by
        # Where no event was looked for, a model of the lead-up must not take the end for one.
        has_event = not (windows.whole and length and self.event >= self.end)
        phases = (self.start, self.event, self.end) * has_event
        self._made[key] = made = {
            FILE: self.video,
            EVENT: f"{self.end if windows.whole else self.event:.4f}",
            LABEL: self.label,
            BEFORE: f"{length:.4f}" if length else "",
            "crop": self.crop,
            "follow": self.follow,
            KIND: BY_END if windows.whole else found_by,
            CONFIDENCE: "" if self.confidence is None else f"{self.confidence:.2f}",
            REVIEW: ASIDE if aside and not self.dropped else "doubtful" * is_doubtful,
            DROPPED: "yes" * (self.dropped or aside),
            PHASES: " ".join(f"{time:.4f}" for time in phases),
            CLOCK: "player",
            **self.cells,
            ROW_ID: id_,
            TRACK: self.track,
            PROPOSED: f"{self.proposed:.4f}" * self.is_moved,
        }
        return made

    def with_length(self, before: float | None, span: Span, windows: Windows) -> Self:
        """Return the repetition with the real seconds that a table gives its window, if any."""
        length = before and before * span.slowdown
        if length and windows.whole:
            return replace(self, start=min(max(0, self.end - length), self.event))
        is_usual = not length or abs(length - (self._length(span, windows) or 0)) < EXACT
        return self if is_usual else replace(self, before=length)
