"""From labelled clips to a report and a model."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple, Unpack

from sklearn.utils import Bunch

from .._base.caller import caller
from ..output.tell.report import Report, report_folder
from ..tell import athletes
from .loading import AnyPath, ClipOptions, load_usable_clips, title_of


class Analyzed(NamedTuple):
    """A saved report."""

    analysis: athletes.Analysis
    data: Bunch
    page: Path
    model: Path  #: of several athletes, one whose tell is confirmed, if any is
    notes: list[str]


def analyze(
    clips: AnyPath,
    out: Path,
    *,
    across_athletes: bool = False,
    reaction: float = 0.2,
    n_permutations: int = 999,
    random_state: int = 0,
    body: bool | str = "auto",
    heading: tuple[str, str | None] | None = None,
    **options: Unpack[ClipOptions],
) -> Analyzed:
    """Analyze a folder or a table, and save the report. `heading` is its title and note."""
    report_folder(out)
    data = load_usable_clips(clips, labelled=True, body=body, **options)
    n_jobs = options.get("n_jobs")
    # Each class's size makes a stray folder or label show before the long work.
    sizes = ", ".join(f"{label} ({count})" for label, count in Counter(data.target).most_common())
    caller().announce(f"{len(data.clips)} clips: {sizes}")
    analysis = athletes.analyze(
        data,
        across_athletes,
        reaction=reaction,
        n_permutations=n_permutations,
        body=data.body,
        random_state=random_state,
        n_jobs=n_jobs,
    )
    report = Report(analysis, *heading or (title_of(clips), None), n_jobs=n_jobs)
    pairs = zip(analysis.findings, report.model_names, strict=True)
    model = max(((f.confirmed, name) for f, name in pairs if name), key=lambda pair: pair[0])[1]
    return Analyzed(analysis, data, report.save(out), out / model, data.notes)
