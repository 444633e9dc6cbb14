"""Reading and changing a project's files. The files are all the state there is."""

import json
import os
import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock

from ..._base.errors import ClipError, InputError
from ..._base.files import remove_leftovers, write_text
from ..._base.grids import decode
from ...datasets.cells import parse_number
from ...datasets.folders import find_clips, is_source, list_folder
from ...datasets.rows import TableOptions, list_table, table_in
from ...datasets.tables import write_table
from ...datasets.windows import Footage, content_of
from ...output.edits import Records, digest
from ...output.forms import MAP_FILE
from ...video import Clip
from .athletes import Mark, id_of, track_id, track_of
from .rows import read_rows
from .state import SETTINGS, VIDEOS, State, stamp_of
from .table import TABLE
from .videos import Choices, Video, free_path, is_inside, receive, renames

SETTINGS_FILE, MARKS = "project.json", ".sktwmhi-marks"
RESULTS, MAP, NEW, REMOVED = "results", "map", "new-clips", "removed-videos"
FORMAT = "sktwmhi-project-1"
#: What a spreadsheet's plain "CSV" is saved in, by the language of the computer.
ENCODINGS = {
    "windows-1252": "Western European",
    "macintosh": "Western European, on a Mac",
    "windows-1250": "Central European",
    "windows-1251": "Cyrillic",
    "windows-1253": "Greek",
    "windows-1254": "Turkish",
    "shift_jis": "Japanese",
    "gbk": "Simplified Chinese",
    "big5": "Traditional Chinese",
    "euc-kr": "Korean",
}
_UNREAD = ("", ""), State()


def settings_text(state: State) -> str:
    """Return what a project's file holds."""
    videos = {name: vars(choices) for name, choices in state.choices.items()}
    saved = {name: getattr(state, name) for name in (*SETTINGS, "made")}
    return json.dumps({"format": FORMAT, **saved, "videos": videos}, indent=1)


class Project:
    """A project's folder. Any number of threads and processes may use it at once."""

    def __init__(self, folder: Path, outer: "Project | None" = None) -> None:
        self.folder, self.outer = folder.absolute(), outer
        self.table = self.folder / TABLE
        self.root: Path = outer.root if outer else self.folder  #: nothing may lie outside of it
        self._mutex = threading.RLock()
        self._known = _UNREAD  # the last state, and its files' stamps

    @cached_property
    def new(self) -> "Project":
        """The project of the clips that are tried on this one."""
        return Project(self.folder / NEW, self)

    @property
    def map_folder(self) -> Path:
        """Where its map lies. ``sktwmhi map`` writes one beside the table."""
        return self.folder if (self.folder / MAP_FILE).exists() else self.folder / MAP

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Be the only one who writes the project's files."""
        self.own_file(SETTINGS_FILE)  # which refuses a link that leaves the project
        self.folder.mkdir(parents=True, exist_ok=True)
        with self._mutex, FileLock(self.folder / ".sktwmhi-project.lock"):
            yield

    def paths(self) -> dict[str, Path]:
        """Return the videos and the folders of frames or, if there are none, the joint files."""
        paths: list[Path] = []
        for entry in list_folder(self.folder) if self.folder.is_dir() else ():
            if entry.is_dir() and entry.name not in (RESULTS, MAP, NEW, REMOVED):
                is_own = entry.resolve().is_relative_to(self.root.resolve())
                paths += find_clips(entry) if is_own else [entry]
            elif entry != self.table and is_source(entry):
                paths.append(entry)
        paths = [path for path in paths if not Clip(path).is_track] or paths
        return {path.relative_to(self.folder).as_posix(): path for path in paths}

    def receive(
        self, name: str, chunks: Iterable[bytes], size: int = 0, fps: float | None = None
    ) -> str:
        """Take in a video as it arrives, and return its name. A joint file may need its `fps`."""
        folder = self.folder if self.outer else self.folder / VIDEOS
        self.remove_leftovers()  # they may be what fills the disk
        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / ".sktwmhi-upload.lock")  # no edit waits for a large file
        choices = Choices(tracks={}).edited({"fps": fps})
        path = receive(folder, name, chunks, size, lock, self.read().originals(), fps)
        name = path.relative_to(self.folder).as_posix()
        if fps:
            with self._mutex:
                with self.changing() as state:
                    state.choices.setdefault(name, choices)
                self._known = _UNREAD  # only now can the file be opened
        return name

    def remove(self, name: str) -> None:
        """Take a video out. Its file may be the only one, so it is moved and not deleted."""
        with self.changing() as state:
            if name not in state.footage:
                raise FileNotFoundError(name)
            if name in self.paths():
                self.own_file(REMOVED)
                (self.folder / REMOVED).mkdir(exist_ok=True)
                path = state.footage[name].path
                path.rename(free_path(self.folder / REMOVED / path.name))
            state.remove(name)

    def remove_leftovers(self) -> None:
        """Remove the unfinished files of killed runs and uploads, in any of the folders."""
        for folder, inner, _ in os.walk(self.folder):
            remove_leftovers(Path(folder))
            inner[:] = [name for name in inner if not name.startswith(".")]

    def own_file(self, name: str | Path) -> Path | None:
        """Return a file of the project, if it is there."""
        if not is_inside(path := self.folder / name, self.root):
            raise InputError(f"{path}: it is a link that leaves the project.")
        return path if path.is_file() else None

    def derived(self, name: str | Path, kind: type) -> Any:
        """Return the list or dict in a JSON file that can be made again: empty, if it's damaged."""
        path = self.own_file(name)
        try:
            return kind(json.loads(path.read_bytes())) if path else kind()
        except (ValueError, TypeError):
            return kind()

    def read(self) -> State:
        """Return what the files say now. It is shared, so only `changing` may change it."""
        return self.current()[1]

    def current(self) -> tuple[tuple[str, str], State]:
        """Return the same, after the stamps of the files that it was read from."""
        with self._mutex:
            stamps = self._stamp(), stamp_of(*self.paths().values())
            if stamps != self._known[0]:
                self._known = stamps, self._read()
            return self._known

    def _stamp(self) -> str:
        return stamp_of(self.table, self.folder / SETTINGS_FILE)

    def _read(self) -> State:
        state = State()
        has_settings = self._read_settings(state)
        self._open_videos(state)
        contents = {name: footage.content for name, footage in state.footage.items()}
        moves = renames(saved := state.choices, contents)
        state.choices = {name: one for name, one in saved.items() if name not in moves}
        state.choices |= {new: saved[old] for old, new in moves.items()}
        new = contents.keys() - state.choices.keys()
        used = {contents[name] for name in contents.keys() - new}
        for name, content in contents.items():
            usual = Choices(left_out=content in used, tracks={})  # a copy would count twice
            state.choices[name] = replace(state.choices.get(name, usual), content=content)
            used.add(content)
        aside = self._read_table(state, new, moves) if self.own_file(TABLE) else set()
        untracked = [name for name in contents if state.choices[name].tracks is None]
        for name in untracked:
            self._name_tracks(state, name, aside)
        state.is_behind |= bool(untracked and state.rows)
        own = [
            r.before / state.video(r.video).span.slowdown for r in state.rows.values() if r.before
        ]
        if own and not has_settings:
            state.before = round(max(own), 3)
        state.list_labels()
        return state

    def _open_videos(self, state: State) -> None:
        """Open those in the folder, and any elsewhere whose content `split` or `map` has noted."""
        paths, rates = self.paths(), cache(self._own_rates)
        for name, path in paths.items():
            try:
                if not is_inside(path, self.root):
                    raise ClipError(f"{path}: it is a link that leaves the project. Copy it in.")
                if name != (shown := name.encode(errors="replace").decode().strip()):
                    raise ClipError(f"{shown}: a table cannot hold this name. Rename the file.")
                if name not in state.choices and Clip(path).is_track and path.resolve() in rates():
                    state.choices[name] = rates()[path.resolve()]
                state.footage[name] = Footage(path, state.choices.get(name, Choices()).fps)
            except ClipError as error:
                state.problems[ascii(name)] = str(error).encode(errors="replace").decode()
        for name, choices in state.choices.items():
            if name not in paths and choices.content:
                with suppress(ClipError, OSError, ValueError):
                    if content_of(path := (self.folder / name).resolve()) == choices.content:
                        state.footage[name] = Footage(path, choices.fps)

    def _own_rates(self) -> dict[Path, Choices]:
        """Return the rates in a person's own table, without which a joint file may not open."""
        rates, options = {}, TableOptions()
        with suppress(InputError):  # the first search names the table's fault
            table = None if self.table.exists() else table_in(self.folder, options)
            for row in list_table(table, options).rows if table else ():
                if row.path and "fps" in row.cells:
                    fps = parse_number(row.cells["fps"], "fps")
                    rates[row.path.resolve()] = Choices(tracks={}).edited({"fps": fps})
        return rates

    def _read_settings(self, state: State) -> bool:
        if not (path := self.own_file(SETTINGS_FILE)):
            return False
        try:
            saved = json.loads(path.read_bytes())
            if saved["format"] != FORMAT:
                raise ValueError("another format")
            state.apply({"settings": saved})
            state.made = dict(saved["made"])
            state.choices = {name: Choices.saved(one) for name, one in saved["videos"].items()}
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise InputError(
                f"{path}: it is damaged, or not a project's. Move it away: the labels and times "
                f"are in {TABLE}."
            ) from error
        return True

    def _read_table(self, state: State, new: set[str], moves: dict[str, str]) -> set[str]:
        try:
            aside = read_rows(state, self.table, unlisted := set(new), moves)
        except InputError as error:
            if error.parameter != "encoding":
                raise
            raise InputError(
                f"{self.table}: a spreadsheet has saved it in an older encoding than UTF-8. Save "
                "it as 'CSV UTF-8', or reload this page and choose how its letters are read.",
                parameter="encoding",
            ) from error
        state.note_searched(new - unlisted)  # as in a table that was saved on its own
        return aside

    def _name_tracks(self, state: State, name: str, aside: set[str]) -> None:
        """Find whose rows a video has, where the project's file doesn't say."""
        video, rows = state.video(name), state.rows_of(name)
        marks, tracks = self.marks(video), list[str]()
        if marks or any(row.found_by for row in rows.values()):
            for id_, row in rows.items() if video.many or len(rows) > 1 else ():
                state.rows[id_] = rows[id_] = replace(row, track=row.track or track_of(row, marks))
            picked = track_id(video.choices.follow, video.choices.crop)
            every = {row.track for row in rows.values()}
            shown = {row.track for id_, row in rows.items() if id_ not in aside}
            tracks = sorted((shown or every & {picked} or every) - {""}) or [picked]
        state.choices[name] = replace(video.choices, tracks={track: track for track in tracks})

    def readings(self) -> dict[str, str]:
        """Return a few of the table's words beyond ASCII, in each of the `ENCODINGS` that fits."""
        readings = {}
        for encoding in ENCODINGS:
            with suppress(InputError):
                words = dict.fromkeys(re.split(r"[,;\t\r\n]", decode(self.table, encoding)))
                readings[encoding] = ", ".join([w for w in words if not w.isascii()][:3])
        return readings

    def convert_table(self, encoding: str, n_jobs: int | None = None) -> None:
        """Save the table as UTF-8, with the mark by which a spreadsheet keeps it so."""
        with self.lock():
            if path := self.own_file(TABLE):
                write_text(path, "\ufeff" + decode(path, encoding))

    @contextmanager
    def changing(self) -> Iterator[State]:
        """Yield the state, and write what the block makes of it."""
        with self.lock():
            (_, videos), old = self.current()
            yield (state := old.copy())
            # The table goes first. If the rest fails, the edit is sent again, and is harmless.
            if old.is_behind or (state.others, state.lines()) != (old.others, old.lines()):
                write_table(state.table().rename(columns=state.headers), self.table)
            text, state.is_behind = settings_text(state), False
            if not (path := self.own_file(SETTINGS_FILE)) or path.read_text("utf-8") != text:
                write_text(self.folder / SETTINGS_FILE, text)
            self._known = (self._stamp(), videos), state

    def settle(self) -> State:
        """Have the files say which videos are there now, for a command to read them."""
        with self.changing() as state:
            return state

    def edit(self, edits: Records) -> None:
        """Make a page's edits, and have them on disk before returning."""
        with self.changing() as state:
            state.apply(edits)

    def marks(self, video: Video) -> list[Mark]:
        """Return the paths of the athletes who were followed in a video."""
        name = Path(os.path.relpath(video.footage.path, self.folder)).as_posix()
        files = (f"{MARKS}/{stem}.json" for stem in (video.footage.content, digest(name)))
        return next(filter(None, (self.derived(file, list) for file in files)), [])

    def add_marks(self, video: Video, marks: list[Mark]) -> None:
        """Keep some paths of a video, beside those of its other athletes."""
        old = self.marks(video)
        if (kept := list({id_of(mark): mark for mark in old + marks}.values())) != old:
            write_text(self.folder / MARKS / f"{video.footage.content}.json", json.dumps(kept))
