"""What a project's files say, and what a page's edits make of it."""

import bisect
import copy
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd

from ...datasets.cells import name_key
from ...datasets.rows import KIND, PHASES
from ...datasets.windows import Footage
from ...output.edits import EditError, Records, check_cell, digest, typed
from .table import ALWAYS, BEFORE, EVENT, FILE, OPTIONAL, Repetition, Windows
from .videos import NO_MODEL, Choices, Video, gone_name

VIDEOS = "videos"  # the folder of those that were added
UNNAMED = "Unnamed"  # the athlete of the other rows, since a table names all or none
SETTINGS = {"whole": bool, "before": int | float | None, "labels": list, "suggest": bool}


def stamp_of(*paths: Path) -> str:
    """Return a text that changes when any of the files is written, comes or goes."""
    stats = [(path, path.stat()) for path in paths if path.exists()]
    return digest([(str(path), s.st_ino, s.st_size, s.st_mtime_ns) for path, s in stats])


def without_empty(table: pd.DataFrame, headers: Iterable[str]) -> pd.DataFrame:
    """Return a table without those of some columns in which no cell is filled."""
    return table.drop(columns=[h for h in headers if h in table and not table[h].to_numpy().any()])


def covered(
    rows: Mapping[str, Repetition], proposals: list[Repetition], video: Video
) -> dict[int, str]:
    """Return which of one athlete's proposals, in order of time, is which of the rows again."""
    events, found = [one.event for one in proposals], {}
    for id_, row in rows.items() if proposals else ():
        for time in {row.event, row.proposed}:
            after = bisect.bisect(events, time)
            gaps = {i: abs(events[i] - time) for i in (after - 1, after) if 0 <= i < len(events)}
            if row.covers(proposals[index := min(gaps, key=gaps.__getitem__)], time, video.span):
                found[index] = id_
    return found


@dataclass
class State:
    """What a project's files say. A video is known by its path from the project's folder."""

    whole: bool = False
    before: float | None = None
    labels: list[str] = field(default_factory=list)
    suggest: bool = True
    made: dict[str, Any] = field(default_factory=dict)  #: how each result was last made
    choices: dict[str, Choices] = field(default_factory=dict)  #: of absent videos too
    footage: dict[str, Footage] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)  #: why a video can't be used
    rows: dict[str, Repetition] = field(default_factory=dict)
    others: list[dict[str, str]] = field(default_factory=list)  #: rows that are only kept
    headers: dict[str, str] = field(default_factory=dict)  #: the table's own spelling of ours
    is_behind: bool = False  #: the table must be written again, even if nothing is edited

    def copy(self) -> Self:
        """Return a state that can be changed without changing this one."""
        return replace(self, **{name: copy.copy(part) for name, part in vars(self).items()})

    @property
    def windows(self) -> Windows:
        """Which part of each repetition is studied."""
        return Windows(self.whole, self.before)

    @property
    def kept(self) -> dict[str, Repetition]:
        """The rows that are neither dropped nor set aside."""
        videos = self.videos()
        rows = ((id_, row) for id_, row in self.rows.items() if not row.dropped)
        return {id_: row for id_, row in rows if not videos[row.video].is_aside(row)}

    @property
    def kept_labels(self) -> list[str]:
        """The label of each repetition that a report would use."""
        return [row.label for row in self.kept.values() if row.label]

    def originals(self) -> dict[str, str]:
        """Return the name of a video for each content. Of copies, it is the first one in use."""
        names = sorted(self.footage, key=lambda name: self.choices[name].left_out)
        return {self.footage[name].content: name for name in reversed(names)}

    def video(self, name: str) -> Video:
        """Return a video that can be read."""
        return Video(self.footage[name], self.choices[name])

    def videos(self) -> dict[str, Video]:
        """Return every video that can be read."""
        return {name: self.video(name) for name in self.footage}

    def rows_of(self, name: str) -> dict[str, Repetition]:
        """Return a video's rows."""
        return {id_: row for id_, row in self.rows.items() if row.video == name}

    def folder_cells(self) -> dict[str, dict[str, str]]:
        """Return the label and the athlete of each video that lies in ``athlete/label/``."""
        above = {name: name.removeprefix(f"{VIDEOS}/").split("/")[:-1] for name in self.footage}
        cells: dict[str, dict[str, str]] = {name: {} for name in above}
        above = {name: parts for name, parts in above.items() if parts[:1] != [".."]}
        for role, depth in (("label", 1), ("athlete", 2)):
            found = {name: parts[-depth] for name, parts in above.items() if len(parts) >= depth}
            if 1 < len(set(found.values())) < len(found):  # not one for all, or one for each
                for name, folder in found.items():
                    cells[name][role] = folder
        return cells

    def searches(self) -> dict[str, str]:
        """Return for each video a digest of all that decides which repetitions are found."""
        searches = {}
        for name, cells in self.folder_cells().items():
            choices, many = (video := self.video(name)).choices, video.many
            searches[name] = digest(
                choices.follow, choices.crop, choices.fps, many, many or self.whole, cells
            )
        return searches

    def note_searched(self, names: Iterable[str]) -> None:
        """Note that some videos' rows are those of their present choices."""
        searches = self.searches()
        for name in names:
            self.choices[name] = replace(self.choices[name], searched=searches[name])
        self.list_labels()

    def in_use(self) -> dict[str, Choices]:
        """Return the choices for each video that can be read and is not left out."""
        return {n: one for n in self.footage if not (one := self.choices[n]).left_out}

    def pending(self) -> list[str]:
        """Return the videos whose repetitions are still to be found, or to be found again."""
        searches = self.searches()
        return [name for name, one in self.in_use().items() if one.searched != searches[name]]

    def without_model(self) -> list[str]:
        """Return the videos that were searched while the body model could not be had."""
        return [name for name, one in self.in_use().items() if one.pixels == NO_MODEL]

    def lessons(self) -> dict[str, tuple[list[float], list[float]]]:
        """Return the real seconds of each video's marked events, and of its dropped ones."""
        lessons: dict[str, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
        videos = {name: video for name, video in self.videos().items() if video.choices.tracks}
        for row in self.rows.values():
            if (row.dropped or row.confidence is None) and (video := videos.get(row.video)):
                has_event = row.event < row.end or not self.whole
                teaches = video.many if row.dropped else row.is_marked(video.span) and has_event
                if teaches and not video.is_aside(row):
                    lessons[row.video][row.dropped].append(row.event / video.span.slowdown)
        return {name: (sorted(marks), sorted(drops)) for name, (marks, drops) in lessons.items()}

    def lines(self) -> list[dict[str, str]]:
        """Return the cells of each row, in the table's order."""
        videos, windows = self.videos(), self.windows
        order = {name: index for index, name in enumerate(videos)}
        rows = sorted(self.rows.items(), key=lambda pair: (order[pair[1].video], pair[1].event))
        return [
            row.line(id_, (video := videos[row.video]).span, windows, video.is_aside(row))
            for id_, row in rows
        ]

    def table(self, timed: bool = False) -> pd.DataFrame:
        """Return the table. Whole clips get no times, unless `timed`: it times all rows or none."""
        timed = timed or not self.whole or any(line.get(EVENT) for line in self.others)
        timed = timed or not all(r.is_all_of(self.video(r.video).span) for r in self.rows.values())
        table = pd.DataFrame(self.lines() or dict.fromkeys(ALWAYS, ()), dtype=object).fillna("")
        if self.rows and not timed:
            table = table.assign(**{KIND: ""}).drop(columns=[EVENT, BEFORE, PHASES])
        table = without_empty(table, OPTIONAL)
        if self.others:
            table = pd.concat([table, pd.DataFrame(self.others)]).fillna("")
        return without_empty(table, Choices().cells).replace({"athlete": {"": UNNAMED}})

    def records(self) -> Records:
        """Return what the pages show and edit."""
        records = {"settings": {name: getattr(self, name) for name in SETTINGS}}
        videos, pending, originals = self.videos(), set(self.pending()), self.originals()
        counts = Counter(row.video for row in self.kept.values())
        for name, video in videos.items():
            original = originals[video.footage.content]
            records[f"video:{name}"] = video.record() | {
                "name": name.removeprefix(f"{VIDEOS}/").rpartition("../")[2],
                "copy_of": "" if original == name else original,
                "pending": name in pending,
                "count": counts[name],
            }
        records |= {f"problem:{name}": {"text": text} for name, text in self.problems.items()}
        for id_, row in self.rows.items():
            records[f"event:{id_}"] = row.record(videos[row.video].is_aside(row))
        return records

    def list_labels(self) -> None:
        """Give each new label the next number key."""
        used = (row.label for row in self.rows.values() if row.label)
        self.labels = list(dict.fromkeys([*self.labels, *used]))

    def apply(self, edits: Records) -> None:
        """Make a page's edits to the `records`."""
        for record, fields in edits.items():
            kind, _, key = record.partition(":")
            if kind == "settings":
                self._edit_settings(fields)
            elif kind == "video" and key in self.footage:
                self._edit_video(key, fields)
                if "height" in fields and (athlete := name_key(self.choices[key].athlete)):
                    for name in self.footage:
                        if name_key(self.choices[name].athlete) == athlete:
                            self._edit_video(name, {"height": fields["height"]})
            elif kind == "video":
                raise EditError(f"{key!a} is no longer in the project, so its change is left out.")
            elif kind == "event":
                self._edit_row(key, fields)
        self.list_labels()

    def remove(self, name: str) -> None:
        """Take a video out. The facts about it are kept, and return if it does."""
        video, rows = self.video(name), self.rows_of(name)
        gone = gone_name(name, video.choices)
        for id_, row in rows.items():
            del self.rows[id_]
            if video.is_fact(row):
                self.others.append(row.line(id_, video.span, self.windows, True) | {FILE: gone})
        del self.footage[name], self.choices[name]
        if any(map(video.is_fact, rows.values())):
            self.choices[gone] = replace(video.choices, searched="")

    def _edit_settings(self, fields: Mapping[str, Any]) -> None:
        changes = typed(fields, SETTINGS)
        if (before := changes.get("before")) is not None and not 0.01 <= before <= 600:
            raise EditError(f"A window must last from 0.01 to 600 s, got {before:g}.")
        for label in changes.get("labels", ()):
            typed({"A label": label}, {"A label": str})
        vars(self).update(changes)

    def _edit_video(self, name: str, fields: Mapping[str, Any]) -> None:
        new = self.choices[name] = self.choices[name].edited(fields)
        cells = {header: text for header, text in new.cells.items() if header in fields}
        check_cell(cells.get("athlete", ""))
        for id_, row in self.rows_of(name).items() if cells else ():
            self.rows[id_] = replace(row, cells={**row.cells, **cells})

    def _edit_row(self, id_: str, fields: Mapping[str, Any]) -> None:
        """Edit or add a row. `seen` is the row as the person saw it, before any later search."""
        row, seen = self.rows.get(id_), typed(fields, {"seen": dict}).get("seen", {})
        name = row.video if row else typed(seen or fields, {"video": str}).get("video")
        if name not in self.footage or not id_.isalnum():
            raise EditError("That repetition is no longer in the table, so its change is left out.")
        video = self.video(name)
        if fields.get("removed"):
            self.rows.pop(id_, None)
        elif row and (video.is_fact(row) or not seen):
            self.rows[id_] = row.edited(fields, video.span)
        else:
            label = video.choices.given.get("label", "")
            blank = row or Repetition(name, 0, 0, 0, label, cells=video.choices.cells)
            shown = {k: v for k, v in seen.items() if k not in ("label", "dropped")}
            blank = video.with_present_track(blank.edited(shown or fields, video.span))
            self.rows[id_] = replace(blank, proposed=blank.event).edited(fields, video.span)
            if seen and not row:
                self._give_way(id_, video)

    def _give_way(self, id_: str, video: Video) -> None:
        """Remove the proposal that a search has made in a fact's place."""
        fact = self.rows[id_]
        rows = self.rows_of(fact.video)
        own = [k for k, row in rows.items() if row.track == fact.track and not video.is_fact(row)]
        own = sorted((k for k in own if k != id_), key=lambda k: rows[k].event)
        for index in covered({id_: fact}, [rows[k] for k in own], video):
            del self.rows[own[index]]
