"""The app's screens, and what each is given."""

import os
from collections import Counter
from collections.abc import Callable, Mapping
from datetime import date
from typing import Any

from .._base.errors import InputError
from ..datasets.answers import ANSWERS
from ..datasets.outcomes import is_measured
from ..output.edits import digest
from ..output.page import render_page
from ..plotting.forms import GROUP_COLORS
from ..tracks.reading import JOINT_SUFFIXES
from ..video import VIDEO_SUFFIXES
from ..video.clip import DOUBTFUL
from ..video.film import PART
from ..workflows.practice.camera import judges_of
from ..workflows.project.folder import ENCODINGS, REMOVED
from ..workflows.project.videos import MAX_UPLOAD
from ..workflows.results.groups import ProjectMap
from ..workflows.results.report import (
    REPORT,
    findings_of,
    labels_in,
    n_athletes,
    status_of,
    what_to_film,
)
from ..workflows.results.trying import answers_of, models_of
from ..workflows.results.viewers import overview
from .jobs import explain
from .session import Session

Values = dict[str, Any]
# What the scripts must agree on with the library.
_CONSTANTS = {"part": PART, "doubtful": DOUBTFUL, "limit": MAX_UPLOAD, "removed": REMOVED}
_CONSTANTS |= {"suffixes": sorted(VIDEO_SUFFIXES), "joint_suffixes": JOINT_SUFFIXES}


def _videos(session: Session, query: Mapping[str, str]) -> Values:
    return {"data": {"scope": "clips"}}


def _review(session: Session, query: Mapping[str, str]) -> Values:
    return {"data": {"scope": "new" if query.get("of") == "new" else "clips"}}


def _report(session: Session, query: Mapping[str, str]) -> Values:
    labels, page = labels_in(state := session.project.read()), session.project.own_file(REPORT)
    return {
        "data": {"scope": "clips"},
        "labels": Counter(labels).most_common(),
        "n_measured": len(labels) if labels and is_measured(labels) else 0,
        "lack": what_to_film(labels),
        "n_unlabelled": len(state.kept) - len(labels),
        "n_athletes": n_athletes(state),
        "n_pending": len(state.pending()),
        "made": state.made.get("report", {}),
        "made_on": page and date.fromtimestamp(page.stat().st_mtime),
        **findings_of(session.project),
    }


def _groups(session: Session, query: Mapping[str, str]) -> Values:
    state, saved = session.project.read(), ProjectMap.of(session.project)
    data = {"scope": f"map-{saved.saved.lineage}", **saved.data()} if saved else {"scope": "map"}
    return {
        "data": data,
        "saved": saved,
        "n_clips": len(state.kept),
        "has_labels": bool(labels_in(state)),
        "n_pending": len(state.pending()),
        "made": state.made.get("map", {}),
    }


def _try(session: Session, query: Mapping[str, str]) -> Values:
    project = session.project
    answers, models = answers_of(project, project.new.read()), models_of(project)
    return {
        "data": {"scope": "new", "answers": answers},
        "models": models,
        "model": next((answer["model"] for answer in answers.values()), None),
        "is_ready": bool(models or ProjectMap.of(project)),
    }


def _viewers(session: Session, query: Mapping[str, str]) -> Values:
    return {"data": {"scope": "none"}, "table": ANSWERS, **overview(session.project)}


def _practice(session: Session, query: Mapping[str, str]) -> Values:
    judges = judges_of(session.project)
    return {"data": {"scope": "none", "colors": GROUP_COLORS}, "judges": judges}


PAGES: dict[str, Callable[[Session, Mapping[str, str]], Values]] = {
    "videos": _videos,
    "review": _review,
    "report": _report,
    "groups": _groups,
    "try": _try,
    "practice": _practice,
    "viewers": _viewers,
}


def page_of(session: Session, name: str, query: Mapping[str, str]) -> str:
    """Return a screen, or one that says why the project's files cannot be read."""
    folder, template = session.project.folder, name
    try:
        values = PAGES[name](session, query)
        values["data"] |= session.view(values["data"]["scope"])
        if name != "review":
            values["data"]["results"] = status_of(session.project)
    except (InputError, OSError) as error:
        template, values = "fault", {"data": {"scope": "none"}, "fault": explain(error)}
        is_encoding = getattr(error, "parameter", None) == "encoding"
        values["readings"] = session.project.readings() if is_encoding else {}
        values["encodings"] = ENCODINGS
    values["data"] |= {"project": digest(str(folder)), "folder": f"{folder}{os.sep}", **_CONSTANTS}
    values["data"]["job"] = session.job and session.job.status()
    return render_page(f"app_{template}.html", __package__, page=name, folder=folder, **values)
