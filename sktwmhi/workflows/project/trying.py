"""New clips, tried on a project's model and on its map."""

import json
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from ..._base.caller import Caller, caller
from ..._base.errors import ClipError, InputError
from ..._base.files import write_text
from ..._base.parallel import progress
from ...datasets.tables import write_table
from ...output.review.table import EVENT, FILE
from ...video.clip import SIDES
from ..place import place
from ..predict import predict
from .finding import find
from .folder import NEW, RESULTS, Project
from .results import ProjectMap, make_map
from .state import State, digest, stamp_of

ANSWERS = "answers.json"
Answer = dict[str, Any]


class _Quiet(Caller):
    """The present caller, who is spared the notes. Those that matter are part of an answer."""

    def __init__(self) -> None:
        super().__init__(caller().names)
        vars(self).update(cancelled=caller().cancelled, track=caller().track, note=lambda _: None)


def new_clips(project: Project) -> Project:
    """Return the project of the clips that are tried on this one."""
    return Project(project.folder / NEW, project)


def models_of(project: Project) -> list[str]:
    """Return the files of the report's models: one, or one for each athlete."""
    names = sorted(path.name for path in (project.folder / RESULTS).glob("*.sktwmhi"))
    return [name for name in names if project.own_file(f"{RESULTS}/{name}")]


def _question(project: Project, state: State, id_: str, model: str | None) -> str:
    """Return a digest of all that decides a row's answers."""
    saved, row = ProjectMap.of(project), state.rows[id_]
    stamp = stamp_of(project.folder / RESULTS / model) if model else None
    return digest(
        row.record() | {"label": "", "confidence": None},
        row.cells,
        stamp,
        saved and saved.version(),
    )


def _saved_answers(new: Project) -> dict[str, Answer]:
    path = new.own_file(ANSWERS)
    try:
        return dict(json.loads(path.read_bytes())) if path else {}
    except (ValueError, TypeError):  # they can be worked out again
        return {}


def answers_of(project: Project, state: State) -> dict[str, Answer]:
    """Return the answers for the rows of the new clips' `state`, and whether each is `outdated`."""
    return {
        id_: answer
        | {"outdated": answer["question"] != _question(project, state, id_, answer["model"])}
        for id_, answer in _saved_answers(new_clips(project)).items()
        if id_ in state.rows and not state.rows[id_].dropped
    }


def _label(model: Path, table: Path) -> Answer:
    predicted = predict(model, [table])
    (one,) = predicted.predictions
    doubts = [
        note.removeprefix("Warning: ") for note in predicted.notes if note.startswith("Warning: ")
    ]
    text, detail = one.in_words()
    return {
        "text": text[:1].upper() + text[1:] if one.unlike else text,
        "detail": detail,
        "shares": None if one.unlike else getattr(one, "probabilities", None),
        "doubts": doubts,
    }


def _group(folder: Path, page: Path, table: Path) -> Answer:
    attempt = place(folder, table, page).attempt
    difference = attempt.difference and attempt.difference["text"]
    return attempt._asdict() | {"difference": difference, "page": f"{NEW}/{page.name}"}


def _answer(ask: Callable[[Path], Answer], table: Path) -> Answer:
    try:
        with _Quiet().serving():
            return ask(table)
    except ClipError as error:
        return {"fault": str(error).partition("row 2: ")[2] or str(error)}


def try_new_clips(project: Project, model: str | None = None, n_jobs: int | None = None) -> None:
    """Find the attempts in the new clips, and answer for each that lacks an answer."""
    models, saved, own = models_of(project), ProjectMap.of(project), project.read()
    if not (models or saved):
        raise InputError("Make a report or find the groups first.")
    model = model if model in models else next(iter(models), None)
    if saved and saved.is_behind:  # so that the latest names, advice and moves count
        options = {k: v for k, v in own.made.get("map", {}).items() if k == "use_labels"}
        with _Quiet().serving():
            make_map(project, anonymous=saved.saved.anonymous, n_jobs=n_jobs, **options)
    with (new := new_clips(project)).changing() as state:
        state.whole, state.before = own.whole, own.before
        sides = {own.video(name).choices.follow for name in own.footage}
        for name in state.pending() if len(sides) == 1 and sides <= set(SIDES) else ():
            state.apply(
                {f"video:{name}": {"follow": state.video(name).choices.follow or min(sides)}}
            )
    find(new, n_jobs)

    state, answers = new.read(), _saved_answers(new)
    for id_ in progress([id_ for id_, row in state.rows.items() if not row.dropped], "Attempts"):
        question = _question(project, state, id_, model)
        if answers.get(id_, {}).get("question") == question:
            continue
        answer: Answer = {"question": question, "model": model}
        row = state.table([id_], timed=EVENT in own.table())
        row[FILE] = str(new.folder / state.rows[id_].video)
        with tempfile.TemporaryDirectory() as folder:
            write_table(row, table := Path(folder, "attempt.csv"))
            if model:
                answer["label"] = _answer(partial(_label, project.folder / RESULTS / model), table)
            if saved:
                answer["group"] = _answer(
                    partial(_group, saved.folder, new.folder / f"attempt-{id_}.html"), table
                )
        answers[id_] = answer
        write_text(new.folder / ANSWERS, json.dumps(answers, indent=1))
