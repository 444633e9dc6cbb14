"""From labelled clips to a report and a model."""

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import numpy as np
from sklearn.utils import Bunch

from .._base.caller import caller, spell
from .._base.errors import InputError, summarise
from ..datasets.answers import ANSWERS, read_answers
from ..datasets.cells import name_key
from ..datasets.loading import select_clips
from ..output.tell.earlier import read_earlier, results_file
from ..output.tell.report import Report, report_folder
from ..tell import athletes
from ..tell.looks import report_needs
from ..tell.since import Change, Earlier, measure_again
from ..validation.dataset import Dataset
from ..video.window import SHORT
from .loading import AnyPath, ClipOptions, load_usable_clips, title_of
from .project.source import note_source, source_of


class Analyzed(NamedTuple):
    """A saved report."""

    analysis: athletes.Analysis
    data: Bunch
    page: Path
    model: Path  #: of several athletes, one whose tell is confirmed, if any is
    notes: list[str]


@contextmanager
def _keeping_warnings(kept: list[str]) -> Iterator[None]:
    """Note each warning that is shown, for the page."""
    show = warnings.showwarning

    def keep(message: Warning | str, *details: Any, **more: Any) -> None:
        kept.append(" ".join(str(message).split()))
        show(message, *details, **more)

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", SHORT)  # loading the clips has named them already
        warnings.showwarning = keep
        yield


def _outcomes(data: Bunch) -> str:
    """Return each class's size, or a measurement's range, so that a stray label shows at once."""
    if data.target.dtype.kind == "f":
        return f"{data.columns['label']} from {data.target.min():g} to {data.target.max():g}"
    return ", ".join(f"{label} ({count})" for label, count in Counter(data.target).most_common())


def _changed(
    finding: athletes.Finding, data: Bunch, earlier: dict[str | None, Earlier], n_jobs: int | None
) -> athletes.Finding:
    """Return the finding with how its athlete's earlier tell shows now."""
    if finding.athlete is not None:
        data = select_clips(data, np.flatnonzero(data.groups == finding.athlete).tolist())
    known = {name and name_key(name): one for name, one in earlier.items()}
    own = known.get(finding.athlete and name_key(finding.athlete), known.get(None))
    if own is None and finding.athlete is None and len(earlier) == 1:
        (own,) = earlier.values()
    if own is None or len(set(data.target)) < 2:
        lack = "The earlier results have no scores for" if own is None else "There is one class for"
        words = f"{lack} {finding.athlete or 'these clips together'}, so no tell can be tested."
        return replace(finding, change=Change(words))
    columns = {"groups": data.groups, "recordings": data.recordings}
    new = Dataset.of(data.clips, data.target, data.names, own.results["measured"], **columns)
    return replace(finding, change=measure_again(own, new, n_jobs))


def analyze(
    clips: AnyPath,
    out: Path,
    *,
    across_athletes: bool = False,
    covariates: Sequence[str] = (),
    reaction: float = 0.2,
    n_permutations: int = 999,
    random_state: int = 0,
    body: bool | str = "auto",
    since: AnyPath | None = None,
    figures: str | None = None,
    heading: tuple[str, str | None] | None = None,
    **options: Unpack[ClipOptions],
) -> Analyzed:
    """Analyze a folder or a table, and save the report. `heading` is its title and note.

    `since` is the folder of an earlier report. Its tells are tested on these clips, in its window.
    """
    report_folder(out)
    earlier = {} if since is None else read_earlier(since)
    if since is not None and results_file(since).resolve().parent == Path(out).resolve():
        raise InputError(
            f"{out}: the new report would replace the earlier one. Give another {spell('out')}."
        )
    for _, model in earlier.values():
        if (window := model.window_).fixed and window.before and window.whole is not True:
            options = {"before": window.before, "after": window.after, **options}
    n_jobs, warned, source = options.get("n_jobs"), list[str](), source_of(clips, True)
    answers = (Path(clips) if Path(clips).is_dir() else Path(clips).parent) / ANSWERS
    viewers = read_answers(answers) if source and answers.is_file() else None  # of a project
    options["ignore_columns"] = [*options.get("ignore_columns", ()), *covariates]
    with _keeping_warnings(warned):
        data = load_usable_clips(clips, labelled=True, body=body, needs=report_needs(), **options)
        caller().announce(f"{len(data.clips)} clips: {_outcomes(data)}")
        for results, _ in earlier.values():
            if results["measured"] != (data.target.dtype.kind == "f"):
                kinds = ["classes", "a measured outcome"][:: -1 if results["measured"] else 1]
                raise InputError(
                    f"{since}: that report is about {kinds[0]}, and these clips have {kinds[1]}. "
                    "Label them as the earlier ones were."
                )
        analysis = athletes.analyze(
            data,
            across_athletes,
            covariates=covariates,
            reaction=reaction,
            n_permutations=n_permutations,
            body=data.body,
            random_state=random_state,
            n_jobs=n_jobs,
        )
        if since is not None:
            findings = [_changed(one, data, earlier, n_jobs) for one in analysis.findings]
            analysis = replace(analysis, findings=findings)
        if twins := [f"{a}, like {b}" for tell in analysis.tells for a, b in tell.twins.items()]:
            data.notes.add("\n  ".join([f"Left out as copies: {len(twins)}.", *summarise(twins)]))
        warned[:0] = data.notes
        report = Report(analysis, *heading or (title_of(clips), None), n_jobs, warned, viewers)
        page = report.save(out, figures)
    note_source(Path(out), source, True, data, named=True)
    pairs = zip(analysis.findings, report.model_names, strict=True)
    model = max(((f.confirmed, name) for f, name in pairs if name), key=lambda pair: pair[0])[1]
    return Analyzed(analysis, data, page, out / model, data.notes)
