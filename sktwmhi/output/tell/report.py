"""The report: one offline page, its numbers as JSON, its pictures and its models."""

import html
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from PIL import Image

from ... import __version__
from ..._base.checks import check_choice
from ..._base.errors import InputError
from ..._base.files import OutputFolder, file_names
from ...datasets.answers import Answers, read_answers
from ...datasets.tables import write_table
from ...plotting.confusion import plot_confusion
from ...plotting.tell import warn_if_confounded
from ...tell import verdict
from ...tell.athletes import Analysis, Finding
from ...tell.pictures import mean_templates
from ...tell.result import Tell
from ..model_file import save_model
from ..page import render_page
from .figures import FORMATS, save_figures
from .privacy import without_folders
from .section import facts_of, section_of
from .viewers import beside_model

PAGE, RESULTS, CONFUSION, MODEL = "report.html", "results.json", "confusion.png", "model.sktwmhi"
CURVES = "curves.csv"


def report_folder(folder: str | PathLike[str]) -> OutputFolder:
    """Return the writer of a report, or refuse a folder that one could not be saved in."""
    return OutputFolder(folder, "report", [PAGE, RESULTS, CONFUSION, MODEL, CURVES])


def _p_value(value: float) -> str:
    return f"{value:.2g}" if value < 0.01 else f"{value:.3f}" if value < 0.1 else f"{value:.2f}"


class Report:
    """One page that a coach can read, with the numbers, pictures and models behind it.

    As the last value of a notebook's cell, it shows the page.

    Parameters
    ----------
    result : Tell or Analysis
        From :func:`find_tell` or :func:`analyze`.
    title : str, default="Motion analysis"
    note : str, optional
        A line to show under the title.
    n_jobs : int, optional
        How many clips are read at once for the mean templates.
    warnings : sequence of str, optional
        What a reader should know about the run. Folders are taken out of any paths in them.
    viewers : path or DataFrame, optional
        A table of viewers' answers, as the app writes it, to set beside the model.

    Notes
    -----
    These are the keys of ``results.json``. Shares run from 0 to 1, and steps from 0 at the window's
    first frame to 40 at its last. Times and pixels are as a player shows them, and no path is
    absolute.

    verdict, description, rule_of_thumb, body_part, parts
        The sentences, the part that they name, and that part with those that add to it.
    auc, auc_interval, recalls, alone
        The held-out AUC and its 95% interval, each class's share that was right, and the
        ``accuracy`` and ``auc`` of single new clips.
    rule, known
        The fields of ``Rule`` and ``Known``, or null.
    cue
        Its ``label``, ``part``, ``axis``, ``sign`` and ``step``; its ``share``, ``share_error`` and
        ``share_interval`` of the athlete's height; the same as ``size``, ``error`` and ``interval``
        in metres, which are null without a ``height``; and whether the part is ``hidden``. Each
        class's ``mean`` and ``spread`` at each step, and the mean ``posture`` for ``--since``, are
        shares of the height too. Left and right are after any mirroring.
    measured, r2, mean_error
        Whether the outcome is a measurement, and how well held-out clips are predicted.
    since, response
        The earlier tell's ``verdict``, ``remaining`` share, ``interval``, ``shrunk``, and its size
        then and now as ``shares`` of the height and in ``centimetres``; and this tell's strength
        with its standard error, for a later run.
    elsewhere, lags
        The ``accuracy``, ``auc``, ``p_value``, ``step``, ``x`` and ``y`` of a difference in
        something else; and the steps by which each class runs ahead, if that is all.
    significant, confounded, found
        The motion predicts the class; something else does too; the motion does, and no confound
        explains it.
    accuracy, balanced_accuracy, interval, majority
        Nested accuracy, the same with classes counted equally, its 95% interval, and the rate of
        guessing.
    p_value, corrected_p_value, confirmed
        Corrected for all moments and places; for the athletes too; whether ``found`` survives that.
    detectable
        The accuracy of the weakest tell that these clips would show four times in five.
    peak, peaks, peaks_seconds_before, importance
        The step to watch, all tells, and k(t).
    earliest, earliest_seconds_before, usable, early_accuracy, early_auc
        The first step that beats luck, whether it leaves time to react, and the scores with the
        reaction time left. Without sure events, ``usable`` is false and those are null.
    when, early
        The two curves: ``steps``, ``seconds_before``, ``accuracy``, ``low``, ``high``, ``auc``,
        ``auc_low``, ``auc_high`` and ``p_values``.
    heatmap_peak, typical
        The hottest pixel of a named clip, after any crop and mirroring, and each class's typical
        clip.
    confounds
        For each clue: ``name``, ``description``, ``accuracy``, ``auc``, ``p_value``, ``confounds``,
        ``motion_adds``, ``drift`` and ``posture``.
    classes, confusion, n_clips
        The classes, and counts with the true class as rows.
    clips
        Each clip's ``name``, ``label``, held-out ``prediction``, its ``probability``, all
        ``probabilities``, and ``fold``; its ``window`` as a start and an end in seconds, ``crop``
        as left, top, width and height, and ``mirrored``; and its ``event_seconds``, ``found_by``,
        ``confidence`` and ``doubtful``.
    clock, settings, n_cropped, n_mirrored, n_averaged
        The window, the frame rate and the settings; the most clips in a mean template.
    body
        The ``roles`` of those who were tracked, none for pixels alone; the body's ``share`` of the
        scores; and a ``note`` if the body model was missing or two people were used.
    athlete, reason, model
        The athlete, why there is no score, and the model's file. Without a score, ``accuracy`` and
        ``majority`` are null and the other results are absent.
    copies, twins, skipped, n_unlabelled, warnings
        What was left out, each copy's twin, and the terminal's notes.
    viewers
        For each stop of the test for viewers: its ``stop_seconds``, the rate of ``guessing``, and
        the scores of the ``model`` and of the ``viewers``.
    methods, references
        The paragraph for a paper, and what it cites.
    order_source, title, note, version
        The evidence for the order of filming, the page's headings, and the release that wrote it.

    With several athletes, the keys of each are in the list ``athletes``. The top level then has the
    summary ``verdict``, the mean ``auc``, ``accuracy`` and ``majority``, ``false_alarm`` (the
    chance of at least one false tell before correction), ``skipped``, ``n_unlabelled``,
    ``warnings`` and the keys of the last entry.

    Examples
    --------
    >>> from sktwmhi import Report, find_tell, make_swings
    >>> swings = make_swings(12, random_state=0)
    >>> tell = find_tell(swings.clips, swings.target, n_permutations=99)
    >>> Report(tell, title="A synthetic athlete").save("results").name
    'report.html'
    """

    def __init__(
        self,
        result: Tell | Analysis,
        title: str = "Motion analysis",
        note: str | None = None,
        n_jobs: int | None = None,
        warnings: Sequence[str] = (),
        viewers: Answers | None = None,
    ) -> None:
        if not isinstance(result, Tell | Analysis):
            raise InputError(
                f"Expected the result of find_tell or analyze, got {type(result).__name__}."
            )
        self.analysis = Analysis.of(result) if isinstance(result, Tell) else result
        self.title = title
        self.note = note
        self.n_jobs = n_jobs
        self.warnings = warnings
        self.viewers = None if viewers is None else read_answers(viewers)

    def _private(self, texts: Sequence[str]) -> list[str]:
        """Return distinct texts without absolute paths, since the report is passed on."""
        clips = [clip for tell in self.analysis.tells for clip in tell.clips]
        folders = {clip.path.absolute().parent for clip in clips if clip.path}
        with suppress(ValueError):  # there are none, or they are on several drives
            folders = {Path(os.path.commonpath(folders))}
        folders = {
            above for folder in {*folders, Path.home()} for above in (folder, *folder.parents)
        }
        return list(dict.fromkeys(without_folders(text, folders) for text in texts))

    @property
    def _warnings(self) -> list[str]:
        models = [finding.classifier for finding in self.analysis.findings if finding.classifier]
        notes = [model.body_.note for model in models if model.body_.note]
        return self._private([*notes, *self.warnings])

    @cached_property
    def _athletes(self) -> list[str]:
        """Each finding's part of a file name, which is empty where there is only one."""
        findings = self.analysis.findings
        return file_names([finding.athlete for finding in findings]) if findings[1:] else [""]

    @cached_property
    def _templates(self) -> dict[int, np.ndarray]:
        return {
            number: np.rint(255 * mean_templates(finding.tell, self.n_jobs)).astype(np.uint8)
            for number, finding in enumerate(self.analysis.findings)
            if finding.tell is not None
        }

    def _viewers(self, finding: Finding) -> list[dict]:
        is_only = len(self.analysis.findings) == 1
        return (
            [] if self.viewers is None else beside_model(self.viewers, finding.to_dict(), is_only)
        )

    @property
    def model_names(self) -> list[str | None]:
        """The file that `save` gives each finding's model, or None where there is no model."""
        return [
            None if finding.classifier is None else f"model-{name}.sktwmhi" if name else MODEL
            for finding, name in zip(self.analysis.findings, self._athletes, strict=True)
        ]

    def to_dict(self) -> dict[str, Any]:
        """Return every number and name on the page, as JSON values."""
        results = {"version": __version__, "title": self.title, "note": self.note}
        whole: dict[str, Any] = results | self.analysis.to_dict()
        whole.update(skipped=self._private(self.analysis.skipped), warnings=self._warnings)
        parts = zip(whole.get("athletes", [whole]), self.analysis.findings, strict=True)
        for (part, finding), model in zip(parts, self.model_names, strict=True):
            part.update(model=model, viewers=self._viewers(finding))
            if finding.tell is not None:
                part.update(facts_of(finding.tell))
        return whole

    def to_html(self) -> str:
        """Return the page, which needs no other file and no network."""
        sections = [
            finding.tell and section_of(finding.tell, self._templates[number], self.n_jobs)
            for number, finding in enumerate(self.analysis.findings)
        ]
        return render_page(
            "report.html",
            title=self.title,
            note=self.note,
            analysis=self.analysis,
            sections=sections,
            viewers_of=self._viewers,
            skipped=self._private(self.analysis.skipped),
            warnings=self._warnings,
            models=self.model_names,
            version=__version__,
            words=verdict,
            percent=verdict.percent,
            p_value=_p_value,
        )

    def _repr_html_(self) -> str:
        # Without allow-same-origin, the page's script cannot reach the notebook.
        return (
            f'<iframe sandbox="allow-scripts" srcdoc="{html.escape(self.to_html())}" '
            'title="sktwmhi report" style="width: 100%; height: 45rem; border: 0"></iframe>'
        )

    def _confusion(self) -> Figure:
        """Return the confusion matrix, summed over the athletes."""
        tells = self.analysis.tells
        classes = np.unique(np.concatenate([tell.classes for tell in tells]))
        counts = np.zeros((len(classes),) * 2, int)
        for tell in tells:
            places = np.searchsorted(classes, tell.classes)
            counts[np.ix_(places, places)] += tell.confusion
        margin = 0.075 * min(32, max(len(str(name)) for name in classes))
        side = max(3.8, 1 + 0.24 * len(classes)) + margin
        figure = Figure(figsize=(side + 0.9, side), layout="constrained")
        ax = figure.subplots()
        plot_confusion(counts, classes.tolist(), normalize=False, ax=ax)
        for tell in tells:
            warn_if_confounded(tell, ax)
        return figure

    def _save_pictures(self, number: int, tell: Tell, folder: Path, figures: str | None) -> None:
        (templates := folder / "templates").mkdir(exist_ok=True)
        athlete = self._athletes[number] and f"{self._athletes[number]}."
        for name, pair in zip(file_names(list(tell.classes)), self._templates[number], strict=True):
            # As two equal series, the pictures never pass for the numbered frames of a clip.
            for kind, picture in zip(("mhi", "twmhi"), pair, strict=True):
                Image.fromarray(picture).save(templates / f"{athlete}{name}.{kind}.png")
        if figures:
            save_figures(tell, folder / "figures", athlete, figures)

    def _curves(self) -> pd.DataFrame:
        """Return the tells' tables as one, with an athlete column if they are of named ones."""
        scored = [finding for finding in self.analysis.findings if finding.tell]
        tables = {one.athlete: one.tell.curves(self.n_jobs) for one in scored if one.tell}
        return (
            tables[None] if None in tables else pd.concat(tables, names=["athlete"]).reset_index(0)
        )

    def save(self, folder: str | PathLike[str], figures: str | None = None) -> Path:
        """Write the page, its numbers and pictures, each clip's curves, and the models.

        The files of an earlier report in the folder are removed. No other file is touched, nor
        one of those that has been edited.

        Parameters
        ----------
        folder : path
            It is created if need be.
        figures : {"svg", "pdf"}, optional
            Also write each figure in this format, into ``figures``.

        Returns
        -------
        Path
            That of ``report.html``.

        Raises
        ------
        InputError
            If the folder can't be written, or a file that is not a report's is in the way.
        """
        check_choice(figures, "figures", (None, *FORMATS))
        with report_folder(folder).writing() as stage:
            for number, finding in enumerate(self.analysis.findings):
                if finding.classifier is not None:
                    save_model(finding.classifier, stage / str(self.model_names[number]))
                if finding.tell is not None:
                    self._save_pictures(number, finding.tell, stage, figures)
            if self.analysis.tells:
                self._confusion().savefig(stage / CONFUSION, dpi=120, bbox_inches="tight")
                if len(curves := self._curves()):
                    write_table(curves, stage / CURVES)
            (stage / PAGE).write_text(self.to_html(), "utf-8")
            (stage / RESULTS).write_text(json.dumps(self.to_dict(), indent=1, allow_nan=False))
        return Path(folder) / PAGE

    def __repr__(self) -> str:
        return f"<Report: {self.analysis.verdict}>"
