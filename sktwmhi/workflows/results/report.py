"""A project's report, and whether a result still fits the table."""

from collections import Counter
from datetime import date
from typing import Any

from ..._base.errors import InputError
from ...datasets.cells import name_key
from ...datasets.outcomes import is_measured
from ...observation.use import NO_MODEL
from ...output.forms import PAGE_FILE
from .. import analyze
from ..project.folder import RESULTS, Project
from ..project.source import SOURCE, source_of
from ..project.state import State, stamp_of

REPORT, NUMBERS = f"{RESULTS}/report.html", f"{RESULTS}/results.json"
_OUTDATED = {
    "report": "The labels, events or window have changed since the report was made.",
    "map": "The clips have changed since the groups were found. Updating keeps your work on them.",
}


def _n_athletes(state: State) -> int:
    """Count the athletes who have labelled repetitions."""
    return len({name_key(r.cells.get("athlete", "")) for r in state.kept.values() if r.label})


def _what_to_film(labels: list[str]) -> str:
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
    if lack := _what_to_film((state := project.settle()).kept_labels):
        raise InputError(lack)
    project.own_file(REPORT)
    analyze.analyze(
        project.table,
        project.folder / RESULTS,
        across_athletes=across_athletes and _n_athletes(state) > 1,
        heading=(project.folder.name, None),
        skip_bad=True,
        n_jobs=n_jobs,
    )
    with project.changing() as state:
        state.made["report"] = {"across_athletes": across_athletes}


def status_of(project: Project) -> dict[str, dict[str, Any]]:
    """Return for the report and the map, whoever made them, a `stamp` and any `warning`.

    `skipped` are the videos that an up-to-date result could not use.
    """
    state, status = project.read(), {}
    pages = {"report": project.folder / REPORT, "map": project.map_folder / PAGE_FILE}
    for result, page in pages.items():
        if not page.is_file():
            continue
        noted = state.made.get(result, {}) | project.derived(page.parent / SOURCE, dict)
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


def findings_of(project: Project) -> list[dict[str, Any]]:
    """Return the report's results for each athlete. Without a report, that is one empty dict."""
    results = project.derived(NUMBERS, dict)
    return results.get("athletes", [results])


def names_in_report(project: Project) -> dict[str, str]:
    """Return what the report calls the clip of each row that it used."""
    return project.derived(f"{RESULTS}/{SOURCE}", dict).get("rows", {})


def _checks(project: Project) -> list[dict[str, Any]]:
    """Return the report's clips that are worth a second look."""
    ids, checks = {name: id_ for id_, name in names_in_report(project).items()}, []
    for clip in (clip for found in findings_of(project) for clip in found.get("clips") or ()):
        is_wrong = isinstance(clip["label"], str) and clip["label"] != clip["prediction"]
        reasons = [f"labelled {clip['label']}, judged {clip['prediction']}"] * is_wrong
        reasons += ["its event is doubtful"] * clip["doubtful"]
        if reasons and clip["name"] in ids:
            checks.append({"id": ids[clip["name"]], "name": clip["name"], "reasons": reasons})
    return checks


def report_facts(project: Project) -> dict[str, Any]:
    """Return what a new report would have to go on, and what is known of the last one."""
    labels, page = (state := project.read()).kept_labels, project.own_file(REPORT)
    return {
        "labels": Counter(labels).most_common(),
        "n_measured": len(labels) if is_measured(labels) else 0,
        "lack": _what_to_film(labels),
        "n_unlabelled": len(state.kept) - len(labels),
        "n_athletes": _n_athletes(state),
        "n_pending": len(state.pending()),
        "made": state.made.get("report", {}),
        "made_on": page and date.fromtimestamp(page.stat().st_mtime),
        "lacked_model": NO_MODEL in (project.derived(NUMBERS, dict).get("warnings") or ()),
        "checks": _checks(project),
    }
