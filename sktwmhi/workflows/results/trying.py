"""New clips, tried on a project's model and on its map."""

import copy
import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from ..._base.caller import caller
from ..._base.errors import ClipError, InputError
from ..._base.files import write_text
from ..._base.parallel import progress
from ...observation.use import NOT_ASKED
from ...output.edits import digest
from ...output.model_file import first_step, load_model
from ...video import Window
from ...video.clip import SIDES
from ..place import place
from ..predict import predict
from ..project.finding import find
from ..project.folder import NEW, RESULTS, Project
from ..project.state import State, stamp_of
from ..project.table import FILE
from .groups import ProjectMap

ANSWERS = "answers.json"
Answer = dict[str, Any]


def models_of(project: Project) -> list[str]:
    """Return the files of the report's models: one, or one for each athlete."""
    names = sorted(path.name for path in (project.folder / RESULTS).glob("*.sktwmhi"))
    return [name for name in names if project.own_file(f"{RESULTS}/{name}")]


def _question(project: Project, state: State, id_: str, model: str | None) -> str:
    """Return a digest of all that decides a row's answers."""
    saved, row = ProjectMap.of(project), state.rows[id_]
    stamp = stamp_of(project.folder / RESULTS / model) if model else None
    content = state.footage[row.video].content
    unlabelled = row.start, row.event, row.end, row.follow, row.crop, content
    return digest(unlabelled, row.cells, state.whole, stamp, saved and saved.version())


def answers_of(project: Project, state: State) -> dict[str, Answer]:
    """Return the answers for the rows of the new clips' `state`, and whether each is `outdated`."""
    kept = state.kept
    return {
        id_: answer
        | {"outdated": answer["question"] != _question(project, state, id_, answer["model"])}
        for id_, answer in project.new.derived(ANSWERS, dict).items()
        if id_ in kept
    }


def _label(model: Path, table: pd.DataFrame) -> Answer:
    (one,), doubts = predict(model, table)
    text, detail = one.in_words()
    return {
        "text": text[:1].upper() + text[1:] if one.unlike else text,
        "detail": detail,
        "shares": None if one.unlike else getattr(one, "probabilities", None),
        "doubts": [doubt for doubt in doubts if doubt != NOT_ASKED],
    }


def _group(saved: ProjectMap, out: Path, id_: str, table: pd.DataFrame) -> Answer:
    attempt = place(saved.folder, table, page := out / f"attempt-{id_}.html").attempt
    difference = attempt.difference and attempt.difference["text"]
    more = {"difference": difference, "page": f"{NEW}/{page.name}", "doubts": saved.saved.cautions}
    return attempt._asdict() | more


def _answer(ask: Callable[..., Answer], *arguments: Any) -> Answer:
    quiet = copy.copy(caller())
    vars(quiet)["note"] = lambda _: None  # those that matter are part of an answer
    try:
        with quiet.serving():
            return ask(*arguments)
    except ClipError as error:
        return {"fault": str(error).partition("row 0: ")[2] or str(error)}


def _is_whole(window: Window) -> bool:
    return bool(window.whole) or not window.has_event


def _table_for(window: Window, state: State, id_: str) -> pd.DataFrame:
    """Return a new attempt's table, in the window of the model or the map that will judge it."""
    row, is_whole = state.rows[id_], _is_whole(window)
    video = state.video(row.video)
    row = replace(row, before=None)
    if is_whole and not (state.whole or video.many):  # its event was found for the other result
        row = replace(row, start=video.span.first, event=video.span.last, end=video.span.last)
    state = replace(state, whole=is_whole, before=None, rows={id_: row}, others=[])
    return state.table(window.has_event).assign(**{FILE: str(video.footage.path)})


def _search_for(windows: list[Window], new: Project, own: State, n_jobs: int | None) -> None:
    """Find the attempts as the results need them, whatever the project has been set to since."""
    lead_ups = [window for window in windows if not _is_whole(window)]
    with new.changing() as state:
        for id_, row in state.rows.items() if state.whole and lead_ups else ():
            if row.event >= row.end and not state.video(row.video).many:  # only trimmed so far
                state.rows[id_] = replace(row, confidence=0, proposed=row.event)
        state.whole = not lead_ups
        state.before = next((window.before for window in lead_ups), None)
        sides = {own.video(name).choices.follow for name in own.footage}
        for name in state.pending() if len(sides) == 1 and sides <= set(SIDES) else ():
            follow = state.video(name).choices.follow or min(sides)
            state.apply({f"video:{name}": {"follow": follow}})
    find(new, n_jobs)


def try_new_clips(project: Project, model: str | None = None, n_jobs: int | None = None) -> None:
    """Find the attempts in the new clips, and answer for each that lacks an answer."""
    models, saved, new = models_of(project), ProjectMap.of(project), project.new
    if not (models or saved):
        raise InputError("Make a report or find the groups first.")
    model = model if model in models else next(iter(models), None)
    judges: dict[str, tuple[Window, Callable[..., Answer]]] = {}
    if model:
        file = project.folder / RESULTS / model
        judges["label"] = first_step(load_model(file)).window_, lambda _, table: _label(file, table)
    if saved:
        judges["group"] = saved.saved.form_map.window_, partial(_group, saved, new.folder)
    _search_for([window for window, _ in judges.values()], new, project.read(), n_jobs)

    state, answers = new.read(), new.derived(ANSWERS, dict)
    for id_ in progress(list(state.kept), "Attempts"):
        question = _question(project, state, id_, model)
        if answers.get(id_, {}).get("question") == question:
            continue
        answers[id_] = {"question": question, "model": model} | {
            kind: _answer(ask, id_, _table_for(window, state, id_))
            for kind, (window, ask) in judges.items()
        }
        write_text(new.folder / ANSWERS, json.dumps(answers, indent=1))
