"""Reading and changing a project's files. The files are all the state there is."""

import json
import os
import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from filelock import FileLock

from ..._base.errors import ClipError, InputError
from ..._base.files import remove_leftovers, write_text
from ..._base.grids import decode
from ...datasets.folders import find_clips, is_video, list_folder
from ...datasets.tables import write_table
from ...output.edits import Records, digest
from ...output.review.marks import Mark
from ...output.review.table import TABLE
from .rows import read_rows
from .state import SETTINGS, VIDEOS, State, stamp_of
from .videos import Choices, MendableFootage, is_inside, receive

SETTINGS_FILE, MARKS = "project.json", ".sktwmhi-marks"
RESULTS, MAP, NEW = "results", "map", "new-clips"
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
        self.own_file(SETTINGS_FILE)  # which refuses a link that leaves the project
        self.folder.mkdir(parents=True, exist_ok=True)
        with self._mutex, FileLock(self.folder / ".sktwmhi-project.lock"):
            yield

    def paths(self) -> dict[str, Path]:
        """Return the videos, and the folders of frames."""
        paths: list[Path] = []
        for entry in list_folder(self.folder) if self.folder.is_dir() else ():
            if entry.is_dir() and entry.name not in (RESULTS, MAP, NEW):
                is_own = entry.resolve().is_relative_to(self.root.resolve())
                paths += find_clips(entry) if is_own else [entry]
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
        return stamp_of(self.table, self.folder / SETTINGS_FILE, *self.paths().values())

    def receive(self, name: str, chunks: Iterable[bytes], size: int | None = None) -> str:
        """Take in a video as it arrives, and return its name."""
        folder = self.folder if self.outer else self.folder / VIDEOS
        self.remove_leftovers()  # they may be what fills the disk
        lock = FileLock(self.folder / ".sktwmhi-upload.lock")  # no edit waits for a large file
        return receive(folder, name, chunks, size, lock).relative_to(self.folder).as_posix()

    def remove_leftovers(self) -> None:
        """Remove the unfinished files of killed runs and uploads, in any of the folders."""
        for folder, inner, _ in os.walk(self.folder):
            remove_leftovers(Path(folder))
            inner[:] = [name for name in inner if not name.startswith(".")]

    def own_file(self, name: str) -> Path | None:
        """Return a file of the project, if it is there."""
        if not is_inside(path := self.folder / name, self.root):
            raise InputError(f"{path}: it is a link that leaves the project.")
        return path if path.is_file() else None

    def derived(self, name: str, kind: type) -> Any:
        """Return the list or dict in a JSON file that can be made again: empty, if it's damaged."""
        path = self.own_file(name)
        try:
            return kind(json.loads(path.read_bytes())) if path else kind()
        except (ValueError, TypeError):
            return kind()

    def read(self) -> State:
        """Return what the files say now."""
        state = State()
        for name, path in self.paths().items():
            try:
                if not is_inside(path, self.root):
                    raise ClipError(f"{path}: it is a link that leaves the project. Copy it in.")
                if name != (shown := name.encode(errors="replace").decode().strip()):
                    raise ClipError(f"{shown}: a table cannot hold this name. Rename the file.")
                state.footage[name] = MendableFootage(path)
            except ClipError as error:
                state.problems[ascii(name)] = str(error).encode(errors="replace").decode()
        with self._mutex:
            has_settings = self._read_settings(state)
            if self.own_file(TABLE):
                self._read_table(state, has_settings)
        return state

    def _read_settings(self, state: State) -> bool:
        if not (path := self.own_file(SETTINGS_FILE)):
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
        known = set(state.choices)
        try:
            read_rows(state, self.table, has_settings)
        except InputError as error:
            if error.parameter != "encoding":
                raise
            raise InputError(
                f"{self.table}: a spreadsheet has saved it in an older encoding than UTF-8. Save "
                "it as 'CSV UTF-8', or reload this page and choose how its letters are read.",
                parameter="encoding",
            ) from error
        searches = state.searches()
        for name in state.choices.keys() - known:  # as in a table from `split`
            state.choices[name] = replace(state.choices[name], searched=searches[name])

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
            state = self.read()
            table = state.table()
            yield state
            # The table goes first. If the rest fails, the edit is sent again, and is harmless.
            if not (new := state.table()).equals(table):
                write_table(new.rename(columns=state.headers), self.table)
            videos = {name: asdict(choices) for name, choices in state.choices.items()}
            saved = {name: getattr(state, name) for name in (*SETTINGS, "made")}
            text = json.dumps({"format": FORMAT, **saved, "videos": videos}, indent=1)
            if not (path := self.own_file(SETTINGS_FILE)) or path.read_text("utf-8") != text:
                write_text(self.folder / SETTINGS_FILE, text)

    def edit(self, edits: Records) -> None:
        """Make a page's edits, and have them on disk before returning."""
        with self.changing() as state:
            state.apply(edits)

    def marks(self, name: str) -> list[Mark]:
        """Return the paths of the athletes who were followed in a video."""
        return self.derived(f"{MARKS}/{digest(name)}.json", list)

    def add_marks(self, name: str, marks: list[Mark]) -> None:
        """Keep some paths of a video, beside those of its other athletes."""
        if marks:
            kept = {(mark["follow"], mark["crop"]): mark for mark in self.marks(name) + marks}
            write_text(self.folder / MARKS / f"{digest(name)}.json", json.dumps([*kept.values()]))
