"""A project that starts from clips that are known already: a table's, `split`'s or `map`'s."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from sklearn.utils import Bunch

from ..._base.caller import caller
from ..._base.errors import InputError
from ..._base.files import OutputFolder
from ...datasets.loading import load_clips
from ...datasets.rows import FULL_PATH, TableOptions, table_in
from ...datasets.tables import write_table
from ...datasets.windows import Footage
from ...video.clip import Clip
from .folder import SETTINGS_FILE, Project, settings_text
from .state import State
from .table import TABLE, Repetition, crop_cell, follow_cell, new_id
from .videos import Choices


def project_folder(out: Path, kind: str) -> OutputFolder:
    """Return the writer of a new project, or refuse a folder that holds a person's work."""
    return OutputFolder(out, kind, [TABLE, SETTINGS_FILE])


def add_video(state: State, out: Path, clip: Clip) -> str:
    """Give a new project a clip's video, which stays where it is, and return its name."""
    path = clip.path or Path()
    try:
        name = Path(os.path.relpath(path.resolve(), out.resolve())).as_posix()
    except ValueError:  # another drive, on Windows
        name = path.resolve().as_posix()
    if name not in state.footage:
        state.footage[name] = footage = Footage(path.resolve(), clip.fps)
        state.choices[name] = Choices(content=footage.content, tracks={})
    return name


def write_project(folder: OutputFolder, state: State | None) -> None:
    """Write a new project's table and settings or, without a state, take them away again."""
    with ExitStack() as locks, folder.writing() as stage:
        if state:
            for id_, row in state.rows.items():  # so that the table can be read anywhere
                path = {FULL_PATH: str(state.footage[row.video].path)}
                state.rows[id_] = replace(row, cells={**row.cells, **path})
            write_table(state.table(), stage / TABLE)
            (stage / SETTINGS_FILE).write_text(settings_text(state), "utf-8")
        if (page := folder.path / "label.html").is_file():  # a browser may hold labels for it
            (stage / page.name).write_bytes(page.read_bytes())
        locks.enter_context(Project(folder.path).lock())  # no label is saved between check and swap


def take_clips(state: State, data: Bunch, names: Mapping[Path, str]) -> None:
    """Give the state a row for each loaded clip. Those that have an event need no search."""
    timed, nothing = [], [None] * len(data.clips)
    columns = (
        nothing if data[k] is None else data[k].tolist() for k in ("target", "groups", "recordings")
    )
    for clip, id_, label, athlete, recording in zip(
        data.clips, ids_of(data), *columns, strict=True
    ):
        if not (name := names.get(clip.path.resolve())):
            continue
        chosen = {"fps": clip.fps, "mirror": clip.mirror, "athlete": athlete or ""}
        chosen |= {"height": f"{clip.height} m"} if clip.height else {}
        if clip.event is None:
            chosen.update(many=False, follow=follow_cell(clip.follow), crop=crop_cell(clip.roi))
        state.choices[name] = state.choices[name].edited(chosen)
        span = state.video(name).span
        row = replace(
            Repetition.of(clip, name, span),
            label=f"{label:g}".replace("nan", "") if isinstance(label, float) else label or "",
            cells=state.choices[name].cells | ({"recording": recording} if recording else {}),
        )
        state.rows[id_] = row.with_length(clip.before, span, state.windows)
        timed += [name] * (clip.event is not None)
    state.note_searched(timed)


def ids_of(data: Bunch) -> list[str]:
    """Return the id that each loaded clip's row has, or gets in a project."""
    made = [new_id(c.path.parts[-3:], c.event, c.roi, c.follow) for c in data.clips]
    is_whole = all(data.row_ids) and len(set(data.row_ids)) == len(made)
    return list(data.row_ids) if is_whole else made


def take_own_table(project: Project) -> None:
    """Start from the table of clips that lay in the folder already, which is left as it is."""
    try:
        if not (table := table_in(project.folder, TableOptions())):
            return
        data = load_clips(table, keep_unlabelled=True, skip_bad=True)
    except InputError as error:
        caller().note(f"No labels were taken from a table. {error}")
        return
    with project.changing() as state:
        take_clips(state, data, {one.path.resolve(): n for n, one in state.footage.items()})
    caller().note(f"The labels and times come from {table.name}, which is not changed.")
    for problem in data.skipped:
        caller().note(problem)
