"""Reading and changing a project's files. The files are all the state there is."""

import json
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd
import xxhash
from filelock import FileLock

from ..._base.errors import ClipError, InputError
from ..._base.files import write_text
from ...datasets.cells import YES, fold, parse_number, tidy
from ...datasets.folders import find_clips, is_video, list_folder
from ...datasets.rows import CLOCK, FULL_PATH, KIND, PHASES, ROW_ID
from ...datasets.tables import SURPLUS, read_table, write_table
from ...datasets.windows import Footage
from ...output.edits import EditError, Records, typed
from ...output.review.marks import Mark
from ...output.review.table import EVENT, FILE, TABLE, Repetition, Windows, new_id, table_of
from ...video.clip import BY_END
from .videos import Choices, Video, is_inside, receive

SETTINGS, MARKS = "project.json", ".sktwmhi-marks"
VIDEOS, RESULTS, MAP, NEW = "videos", "results", "map", "new-clips"
FORMAT = "sktwmhi-project-1"
UNNAMED = "Unnamed"  # the athlete of the other rows, since a table names all or none

_SETTINGS = {"whole": bool, "before": int | float | None, "labels": list, "suggest": bool}


def digest(*values: object) -> str:
    """Return a short text that changes when the values do."""
    return xxhash.xxh3_64_hexdigest(ascii(values).encode())


def stamp_of(*paths: Path) -> str:
    """Return a text that changes when any of the files is written, comes or goes."""
    stats = [(path, path.stat()) for path in paths if path.exists()]
    return digest([(str(path), s.st_ino, s.st_size, s.st_mtime_ns) for path, s in stats])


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

    @property
    def windows(self) -> Windows:
        """Which part of each repetition is studied."""
        return Windows(self.whole, self.before)

    def video(self, name: str) -> Video:
        """Return a video that can be read."""
        return Video(self.footage[name], self.choices.get(name, Choices()))

    def rows_of(self, name: str) -> dict[str, Repetition]:
        """Return a video's rows."""
        return {id_: row for id_, row in self.rows.items() if row.video == name}

    def folder_cells(self) -> dict[str, dict[str, str]]:
        """Return the label and the athlete of each video that lies in ``athlete/label/``."""
        above = {name: name.removeprefix(f"{VIDEOS}/").split("/")[:-1] for name in self.footage}
        cells: dict[str, dict[str, str]] = {name: {} for name in above}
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

    def pending(self) -> list[str]:
        """Return the videos whose repetitions are still to be found, or to be found again."""
        chosen = {name: self.video(name).choices for name in self.footage}
        searches = self.searches().items()
        return [
            n for n, search in searches if chosen[n].searched != search and not chosen[n].left_out
        ]

    def table(self, ids: Iterable[str] | None = None, timed: bool = False) -> pd.DataFrame:
        """Return the table, or that of some rows."""
        order = {name: index for index, name in enumerate(self.footage)}
        rows = {id_: self.rows[id_] for id_ in (self.rows if ids is None else ids)}
        rows = dict(sorted(rows.items(), key=lambda pair: (order[pair[1].video], pair[1].event)))
        spans = {name: self.video(name).span for name in {row.video for row in rows.values()}}
        table = table_of(rows, spans, self.windows, timed)
        if self.others and ids is None:
            table = pd.concat([table, pd.DataFrame(self.others)]).fillna("")
        table = table.drop(columns=[h for h in Choices().cells if h in table and not any(table[h])])
        return table.replace({"athlete": {"": UNNAMED}})

    def records(self) -> Records:
        """Return what the pages show and edit."""
        records = {"settings": {name: getattr(self, name) for name in _SETTINGS}}
        pending, counts = (
            set(self.pending()),
            Counter(r.video for r in self.rows.values() if not r.dropped),
        )
        for name in self.footage:
            video = self.video(name)
            records[f"video:{name}"] = video.record() | {
                "name": name.removeprefix(f"{VIDEOS}/"),
                "stamp": digest(stamp_of(video.footage.path), video.choices.searched),
                "pending": name in pending,
                "count": counts[name],
            }
        records |= {f"problem:{name}": {"text": text} for name, text in self.problems.items()}
        return records | {f"event:{id_}": row.record() for id_, row in self.rows.items()}

    def apply(self, edits: Records) -> None:
        """Make a page's edits to the `records`."""
        for record, fields in edits.items():
            kind, _, key = record.partition(":")
            if kind == "settings":
                self._edit_settings(fields)
            elif kind == "video" and key in self.footage:
                self._edit_video(key, fields)
            elif kind == "event":
                self._edit_row(key, fields)

    def _edit_settings(self, fields: Mapping[str, Any]) -> None:
        changes = typed(fields, _SETTINGS)
        if (before := changes.get("before")) is not None and not 0.01 <= before <= 600:
            raise EditError(f"A window must last from 0.01 to 600 s, got {before:g}.")
        for label in changes.get("labels", ()):
            typed({"A label": label}, {"A label": str})
        vars(self).update(changes)

    def _edit_video(self, name: str, fields: Mapping[str, Any]) -> None:
        old = self.video(name).choices
        new = self.choices[name] = old.edited({k: v for k, v in fields.items() if k != "searched"})
        cells = {header: text for header, text in new.cells.items() if header in fields}
        for id_, row in self.rows_of(name).items():
            row = replace(row, cells={**row.cells, **cells})
            if new.left_out != old.left_out and (row.aside or not row.dropped):
                row = replace(row, dropped=new.left_out, aside=new.left_out)
            self.rows[id_] = row

    def _edit_row(self, id_: str, fields: Mapping[str, Any]) -> None:
        row, name = self.rows.get(id_), typed(fields, {"video": str}).get("video")
        if fields.get("removed"):
            self.rows.pop(id_, None)
        elif row is not None:
            self.rows[id_] = row.edited(fields, self.video(row.video).span)
        elif name in self.footage and id_.isalnum():
            video = self.video(name)
            self.choices[name] = video.choices
            like = next((row.cells for row in self.rows_of(name).values()), video.choices.cells)
            crop = video.choices.edited({"crop": fields.get("crop", "")}).crop
            self.rows[id_] = Repetition(name, 0, 0, 0, crop=crop, cells=like).edited(
                fields, video.span
            )


class Project:
    """A project's folder. Any number of threads and processes may use it at once."""

    def __init__(self, folder: Path, outer: "Project | None" = None) -> None:
        self.folder, self.outer = folder, outer
        self.table = folder / TABLE
        self._mutex = threading.RLock()

    @property
    def root(self) -> Path:
        """The folder that nothing may lie outside of."""
        return self.outer.root if self.outer else self.folder

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Be the only one who writes the project's files."""
        if not is_inside(self.folder / SETTINGS, self.root):
            raise InputError(f"{self.folder / SETTINGS}: it is a link that leaves the project.")
        self.folder.mkdir(parents=True, exist_ok=True)
        with self._mutex, FileLock(self.folder / ".sktwmhi-project.lock"):
            yield

    def paths(self) -> dict[str, Path]:
        """Return the videos, and the folders of frames."""
        paths: list[Path] = []
        for entry in list_folder(self.folder) if self.folder.is_dir() else ():
            if entry.is_dir() and entry.name not in (RESULTS, MAP, NEW):
                paths += (
                    find_clips(entry)
                    if entry.resolve().is_relative_to(self.root.resolve())
                    else [entry]
                )
            elif is_video(entry):
                paths.append(entry)
        return {path.relative_to(self.folder).as_posix(): path for path in paths}

    def path_of(self, name: str) -> Path:
        """Return the video of a name that came from outside, unless it is none of the project's."""
        path = self.folder.joinpath(*name.split("/"))
        is_listed = "\0" not in name and not any(part.startswith(".") for part in name.split("/"))
        if (
            is_listed
            and path.exists()
            and is_inside(path, self.root)
            and (is_video(path) or name in self.paths())
        ):
            return path
        raise FileNotFoundError(name)

    def version(self) -> str:
        """Return a text that changes when the `State` may have."""
        return stamp_of(self.table, self.folder / SETTINGS, *self.paths().values())

    def receive(self, name: str, chunks: Iterable[bytes], size: int | None = None) -> str:
        """Take in a video as it arrives, and return its name."""
        folder = self.folder if self.outer else self.folder / VIDEOS
        return receive(folder, name, chunks, size, self.lock()).relative_to(self.folder).as_posix()

    def own_file(self, name: str) -> Path | None:
        """Return a file of the project, if it is there."""
        if not is_inside(path := self.folder / name, self.root):
            raise InputError(f"{path}: it is a link that leaves the project.")
        return path if path.is_file() else None

    def read(self) -> State:
        """Return what the files say now."""
        state = State()
        for name, path in self.paths().items():
            try:
                if not is_inside(path, self.root):
                    raise ClipError(f"{path}: it is a link that leaves the project. Copy it in.")
                if name != (shown := name.encode(errors="replace").decode().strip()):
                    raise ClipError(f"{shown}: a table cannot hold this name. Rename the file.")
                state.footage[name] = Footage(path)
            except ClipError as error:
                state.problems[ascii(name)] = str(error).encode(errors="replace").decode()
        with self._mutex:
            has_settings = self._read_settings(state)
            if self.own_file(TABLE):
                self._read_table(state, has_settings)
        return state

    def _read_settings(self, state: State) -> bool:
        if not (path := self.own_file(SETTINGS)):
            return False
        try:
            saved = json.loads(path.read_bytes())
            if saved["format"] != FORMAT:
                raise ValueError("another format")
            state.apply({"settings": saved})
            state.made = dict(saved["made"])
            state.choices = {name: Choices().edited(one) for name, one in saved["videos"].items()}
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise InputError(
                f"{path}: it is damaged, or not a project's. Move it away: the labels and times "
                f"are in {TABLE}."
            ) from error
        return True

    def _read_table(self, state: State, has_settings: bool) -> None:
        frame = read_table(self.table)
        if FILE not in frame or SURPLUS in frame or frame.columns.has_duplicates:
            raise InputError(
                f"{self.table}: it needs a column headed {FILE!r}, and one header for each cell. "
                "Mend it, or move it away."
            )
        lines = [{str(h): text for h, text in line.items()} for line in frame.to_dict("records")]
        if lines:
            state.whole = EVENT not in frame or any(line.get(KIND) == BY_END for line in lines)
        known = set(state.choices)
        for number, line in zip(frame.index, lines, strict=True):
            line = line | {"athlete": ""} if line.get("athlete") == UNNAMED else line
            try:
                row = _row_of(state, line)
            except InputError as error:
                state.others.append(line)
                state.problems[line[FILE]] = f"{TABLE}, row {number}: {error}"
                continue
            id_ = line.get(ROW_ID, "")
            state.rows[id_ if id_.isalnum() and id_ not in state.rows else new_id(number, line)] = (
                row
            )
        lengths = [
            r.before / state.video(r.video).span.slowdown for r in state.rows.values() if r.before
        ]
        if lengths and not has_settings:
            state.before = round(max(lengths), 3)
        searches = state.searches()
        for name in state.choices.keys() - known:  # as in a table from `split`
            state.choices[name] = replace(state.choices[name], searched=searches[name])

    @contextmanager
    def changing(self) -> Iterator[State]:
        """Yield the state, and write what the block makes of it."""
        with self.lock():
            state = self.read()
            table = state.table()
            yield state
            # The table goes first. If the rest fails, the edit is sent again, and is harmless.
            if not (new := state.table()).equals(table):
                write_table(new, self.table)
            videos = {name: asdict(choices) for name, choices in state.choices.items()}
            saved = {name: getattr(state, name) for name in (*_SETTINGS, "made")}
            text = json.dumps({"format": FORMAT, **saved, "videos": videos}, indent=1)
            if not (path := self.own_file(SETTINGS)) or path.read_text("utf-8") != text:
                write_text(self.folder / SETTINGS, text)

    def edit(self, edits: Records) -> None:
        """Make a page's edits, and have them on disk before returning."""
        with self.changing() as state:
            state.apply(edits)

    def marks(self, name: str) -> list[Mark]:
        """Return the paths of the athletes who were followed in a video."""
        path = self.own_file(f"{MARKS}/{digest(name)}.json")
        try:
            return json.loads(path.read_bytes()) if path else []
        except ValueError:  # they only draw a ring
            return []

    def add_marks(self, name: str, marks: list[Mark]) -> None:
        """Keep some paths of a video, beside those of its other athletes."""
        if marks:
            kept = {(mark["follow"], mark["crop"]): mark for mark in self.marks(name) + marks}
            write_text(self.folder / MARKS / f"{digest(name)}.json", json.dumps([*kept.values()]))


def _row_of(state: State, line: dict[str, str]) -> Repetition:
    """Read a row, and take its video's choices from it if there are none."""
    if (name := line[FILE]) not in state.footage:
        raise InputError(f"{name} is not a video in the project's folder. Its rows are kept.")
    if name not in state.choices:
        fps = parse_number(line["fps"], "fps") if line.get("fps") else None
        chosen = {
            "fps": fps,
            "athlete": tidy(line.get("athlete", "")),
            "crop": line.get("crop", ""),
        }
        follow = "" if "," in line.get("follow", "") else line.get("follow", "")
        is_mirrored = fold(line.get("mirror", "")) in YES
        state.choices[name] = Choices().edited(chosen | {"follow": follow, "mirror": is_mirrored})
    video = state.video(name)
    row = Repetition.from_row(line, video.span, state.windows)
    if line.get(KIND) and FULL_PATH in line and CLOCK not in line and PHASES not in line:
        # The first release counted from the first frame.
        real = video.footage.from_first_frame.real_seconds((row.end, False), video.choices.fps)
        shift = real * video.span.slowdown - row.end
        row = replace(
            row, start=max(0, row.start + shift), event=row.event + shift, end=row.end + shift
        )
    return row
