"""Reading and changing a project's files. The files are all the state there is."""

import json
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

from filelock import FileLock

from ..._base.errors import ClipError, InputError
from ..._base.files import write_text
from ...datasets.cells import YES, fold, parse_number, tidy
from ...datasets.folders import find_clips, is_video, list_folder
from ...datasets.rows import CLOCK, FULL_PATH, KIND, PHASES, ROW_ID
from ...datasets.tables import SURPLUS, read_table, write_table
from ...datasets.windows import Footage
from ...output.edits import Records
from ...output.review.marks import Mark
from ...output.review.table import EVENT, FILE, TABLE, Repetition, new_id
from ...video.clip import BY_END
from .state import SETTINGS, UNNAMED, VIDEOS, State, digest, stamp_of
from .videos import Choices, is_inside, receive

SETTINGS_FILE, MARKS = "project.json", ".sktwmhi-marks"
RESULTS, MAP, NEW = "results", "map", "new-clips"
FORMAT = "sktwmhi-project-1"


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
        if not is_inside(self.folder / SETTINGS_FILE, self.root):
            raise InputError(
                f"{self.folder / SETTINGS_FILE}: it is a link that leaves the project."
            )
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
        return stamp_of(self.table, self.folder / SETTINGS_FILE, *self.paths().values())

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
