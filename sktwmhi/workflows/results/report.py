"""A project's report, and whether a result still fits the table."""

from collections import Counter
from pathlib import Path
from typing import Any

from ..._base.errors import InputError
from ...datasets.cells import name_key
from ...datasets.outcomes import is_measured
from ...observation.use import NO_MODEL
from ...output.forms.class_map import PAGE_FILE
from .. import analyze
from ..project.folder import RESULTS, Project
from ..project.source import SOURCE, source_of
from ..project.state import State, stamp_of

REPORT = f"{RESULTS}/report.html"
_OUTDATED = {
    "report": "The labels, events or window have changed since the report was made.",
    "map": "The clips have changed since the groups were found. Updating keeps your work on them.",
}


def labels_in(state: State) -> list[str]:
    """Return the label of each repetition that a report would use."""
    return [row.label for row in state.kept.values() if row.label]


def n_athletes(state: State) -> int:
    """Count the athletes who have labelled repetitions."""
    return len({name_key(r.cells.get("athlete", "")) for r in state.kept.values() if r.label})


def what_to_film(labels: list[str]) -> str:
    """Say what a report still needs, if anything."""
    counts = Counter(labels).most_common()
    if not labels:
        return "A report compares two outcomes, such as cross and straight. Label about 30 of each."
    if len(counts) == 1:
        return (
            f"Every label is “{labels[0]}”, and a report compares outcomes. Film and label a "
            "second one, mixed at random with the first: about 30 attempts of each."
        )
    if counts[1][1] < 2 and not is_measured(labels):
        return (
            f"There is only one attempt of “{counts[1][0]}”, so nothing can be tested on another. "
            "Film more of each outcome, mixed at random: about 30 of each is a good start."
        )
    return ""


def make_report(project: Project, across_athletes: bool = False, n_jobs: int | None = None) -> None:
    """Analyze the labelled repetitions."""
    if lack := what_to_film(labels_in(state := project.settle())):
        raise InputError(lack)
    project.own_file(REPORT)
    analyze.analyze(
        project.table,
        project.folder / RESULTS,
        across_athletes=across_athletes and n_athletes(state) > 1,
        heading=(project.folder.name, None),
        skip_bad=True,
        n_jobs=n_jobs,
    )
    with project.changing() as state:
        state.made["report"] = {"across_athletes": across_athletes}


def _noted(project: Project, folder: Path) -> dict[str, Any]:
    return dict(project.derived((folder / SOURCE).relative_to(project.folder).as_posix(), dict))


def status_of(project: Project) -> dict[str, dict[str, Any]]:
    """Return for the report and the map, whoever made them, a `stamp` and any `warning`.

    `skipped` are the videos that an up-to-date result could not use.
    """
    state, status = project.read(), {}
    for result, page in (
        ("report", project.folder / REPORT),
        ("map", project.map_folder / PAGE_FILE),
    ):
        if not page.is_file():
            continue
        noted = state.made.get(result, {}) | _noted(project, page.parent)
        with_labels = noted.get("use_labels", True)
        if noted.get("source"):
            is_outdated = state.is_behind and "rows" in noted
            is_outdated |= noted["source"] != source_of(project.table, with_labels)
        else:
            is_outdated = bool(state.rows) and project.table.stat().st_mtime > page.stat().st_mtime
        used = noted.get("rows") if noted.get("source") and not is_outdated else None
        wanted = {k: r.video for k, r in state.kept.items() if r.label or result == "map"}
        got = {video for id_, video in wanted.items() if used is None or id_ in used}
        status[result] = {
            "stamp": stamp_of(page),
            "warning": _OUTDATED[result] * is_outdated,
            "skipped": sorted(set(wanted.values()) - got),
        }
    return status


def findings_of(project: Project) -> dict[str, Any]:
    """Return whether the report `lacked_model`, and its clips that are worth a second look."""
    results = project.derived(f"{RESULTS}/results.json", dict)
    ids = {
        name: id_ for id_, name in _noted(project, project.folder / RESULTS).get("rows", {}).items()
    }
    checks = []
    for part in results.get("athletes", [results]):
        for clip in part.get("clips") or ():
            is_wrong = isinstance(clip["label"], str) and clip["label"] != clip["prediction"]
            reasons = [f"labelled {clip['label']}, judged {clip['prediction']}"] * is_wrong
            reasons += ["its event is doubtful"] * clip["doubtful"]
            if reasons and clip["name"] in ids:
                checks.append({"id": ids[clip["name"]], "name": clip["name"], "reasons": reasons})
    return {"lacked_model": NO_MODEL in (results.get("warnings") or ()), "checks": checks}
