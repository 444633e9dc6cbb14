"""The app's screens, and what each is given."""

import os
from collections.abc import Callable
from typing import Any

from .._base.errors import InputError
from ..datasets.answers import ANSWERS
from ..output.edits import digest
from ..output.page import render_page
from ..plotting.forms import GROUP_COLORS
from ..tracks.reading import JOINT_SUFFIXES
from ..video import VIDEO_SUFFIXES
from ..video.clip import DOUBTFUL
from ..video.film import PART
from ..workflows.practice.camera import judges_of
from ..workflows.project.folder import ENCODINGS, REMOVED, Project
from ..workflows.project.videos import MAX_UPLOAD
from ..workflows.results.groups import ProjectMap
from ..workflows.results.report import report_facts, status_of
from ..workflows.results.trying import answers_of, models_of
from ..workflows.results.viewers import overview
from .jobs import explain
from .session import Session

Values = dict[str, Any]
# What the scripts must agree on with the library.
_CONSTANTS = {"part": PART, "doubtful": DOUBTFUL, "limit": MAX_UPLOAD, "removed": REMOVED}
_CONSTANTS |= {"suffixes": sorted(VIDEO_SUFFIXES), "joint_suffixes": JOINT_SUFFIXES}


def _groups(project: Project) -> Values:
    state, saved = project.read(), ProjectMap.of(project)
    data = {"scope": f"map-{saved.saved.lineage}", **saved.data()} if saved else {"scope": "map"}
    return {
        "data": data,
        "saved": saved,
        "n_clips": len(state.kept),
        "has_labels": bool(state.kept_labels),
        "n_pending": len(state.pending()),
        "made": state.made.get("map", {}),
    }


def _try(project: Project) -> Values:
    answers, models = answers_of(project, project.new.read()), models_of(project)
    return {
        "data": {"scope": "new", "answers": answers},
        "models": models,
        "model": next((answer["model"] for answer in answers.values()), None),
        "is_ready": bool(models or ProjectMap.of(project)),
    }


def _practice(project: Project) -> Values:
    return {"data": {"scope": "none", "colors": GROUP_COLORS}, "judges": judges_of(project)}


# What each template is given. Its script gets the `data`, and edits the records of their `scope`.
PAGES: dict[str, Callable[[Project], Values]] = {
    "videos": lambda _: {"data": {"scope": "clips"}},
    "review": lambda _: {"data": {"scope": "clips"}},
    "report": lambda project: {"data": {"scope": "clips"}, **report_facts(project)},
    "groups": _groups,
    "try": _try,
    "practice": _practice,
    "viewers": lambda project: {"data": {"scope": "none"}, "table": ANSWERS, **overview(project)},
}


def page_of(session: Session, name: str, area: str | None) -> str:
    """Return a screen, or one that says why the project's files cannot be read."""
    project, folder, template = session.project, session.project.folder, name
    try:
        data = (values := PAGES[name](project))["data"]
        if name != "review":
            data["results"] = status_of(project)
        elif area == "new":
            data["scope"] = area
        data |= session.view(data["scope"])
    except (InputError, OSError) as error:
        is_encoding = getattr(error, "parameter", None) == "encoding"
        template, values = "fault", {"data": {"scope": "none"}, "fault": explain(error)}
        values |= {"readings": project.readings() if is_encoding else {}, "encodings": ENCODINGS}
    values["data"] |= {"project": digest(str(folder)), "folder": f"{folder}{os.sep}", **_CONSTANTS}
    values["data"]["job"] = session.job and session.job.status()
    return render_page(f"app_{template}.html", __package__, page=name, folder=folder, **values)
