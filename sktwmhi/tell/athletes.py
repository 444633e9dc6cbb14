"""A whole set of clips: each athlete alone, or all of them with one held out at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from joblib import delayed
from sklearn.utils import Bunch

from .._base.caller import spell
from .._base.errors import ClipError, InputError
from .._base.parallel import on_workers, progress, share_out
from ..classifier.estimator import MotionClassifier, MotionRegressor
from ..datasets.cells import name_key
from ..datasets.columns import squeeze
from ..datasets.loading import select_clips
from ..datasets.outcomes import is_measured, mostly_numbers, read_numbers
from ..observation import training_clips, with_athletes
from ..observation.gate import Entries, entries_of, receive, try_observed
from .find import body_of, check_settings, find_tell
from .looks import report_needs
from .result import Tell
from .since import Change
from .verdict import percent, rivals

_OPTIONAL = ("target", "groups", "recordings", "order", "order_source")


@dataclass(frozen=True, repr=False)
class Finding:
    """What one athlete's clips gave, or all clips where athletes are not taken one by one.

    Attributes
    ----------
    athlete : str or None
    n_clips : int
    tell : Tell or None
        None if the clips cannot be scored.
    classifier : MotionClassifier, MotionRegressor or None
        Fitted on all these clips. One clip of each class is enough for it, though not for a score.
    reason : str or None
        Why there is no `tell`.
    corrected_p_value : float or None
        The p-value after Hochberg's correction for the number of athletes tested.
    change : Change or None
        How an earlier tell shows in these clips, if that was asked.
    """

    athlete: str | None
    n_clips: int
    tell: Tell | None
    classifier: MotionClassifier | MotionRegressor | None
    reason: str | None = None
    corrected_p_value: float | None = None
    change: Change | None = None

    @property
    def confirmed(self) -> bool:
        """Whether a tell was found, and holds after the correction."""
        if self.tell is None or self.corrected_p_value is None:
            return False
        return self.tell.found and self.corrected_p_value <= self.tell.settings["alpha"]

    @property
    def verdict(self) -> str:
        """The answer in plain sentences."""
        if self.tell is not None:
            return self.tell.verdict
        model = " A model was fitted, but its accuracy is unknown." if self.classifier else ""
        return f"These clips could not be scored. {self.reason}{model}"

    def to_dict(self) -> dict[str, Any]:
        """Return every number and name, as JSON values."""
        own = ("athlete", "n_clips", "verdict", "reason", "corrected_p_value", "confirmed")
        scores = (
            dict.fromkeys(("auc", "accuracy", "majority"))
            if self.tell is None
            else self.tell.to_dict()
        )
        change = {"since": self.change and self.change.to_dict()}
        return {name: getattr(self, name) for name in own} | scores | change


@dataclass(frozen=True, repr=False)
class Analysis:
    """The findings on a set of clips. :func:`analyze` makes it, and :class:`Report` shows it.

    Attributes
    ----------
    findings : list of Finding
        One for each athlete, or a single one.
    tells : list of Tell
        Those of the findings that could be scored.
    auc, accuracy, majority : float or None
        The means over `tells` of the held-out AUC and accuracy, and of always naming the commonest
        class.
    false_alarm : float
        How often at least one of so many athletes is given a tell by luck, before correction.
    verdict : str
    skipped : tuple of str
        One line for each row or file that could not be used.
    n_unlabelled : int
    order_source : str or None
        What the order of filming was taken from.

    Examples
    --------
    >>> from sktwmhi import analyze, make_swings
    >>> analysis = analyze(make_swings(12, random_state=0), n_permutations=99)  # synthetic
    >>> len(analysis.findings), analysis.majority
    (1, 0.5)
    """

    findings: list[Finding]
    skipped: tuple[str, ...] = ()
    n_unlabelled: int = 0
    order_source: str | None = None

    @classmethod
    def of(cls, tell: Tell) -> "Analysis":
        """Return the analysis that consists of one tell."""
        return cls([Finding(None, len(tell.clips), tell, tell.classifier, None, tell.p_value)])

    @property
    def tells(self) -> list[Tell]:  # noqa: D102
        return [finding.tell for finding in self.findings if finding.tell is not None]

    @property
    def accuracy(self) -> float | None:  # noqa: D102
        return float(np.mean([tell.accuracy for tell in self.tells])) if self.tells else None

    @property
    def auc(self) -> float | None:  # noqa: D102
        return float(np.mean([tell.auc for tell in self.tells])) if self.tells else None

    @property
    def majority(self) -> float | None:  # noqa: D102
        return float(np.mean([tell.majority for tell in self.tells])) if self.tells else None

    @property
    def false_alarm(self) -> float:  # noqa: D102
        return float(1 - np.prod([1 - tell.settings["alpha"] for tell in self.tells]))

    @property
    def verdict(self) -> str:  # noqa: D102
        return self.findings[0].verdict if len(self.findings) == 1 else _team_verdict(self)

    def to_dict(self) -> dict[str, Any]:
        """Return every number and name, as JSON values."""
        result = self.findings[0].to_dict()
        if len(self.findings) > 1:
            shared = ("verdict", "auc", "accuracy", "majority", "false_alarm")
            result = {name: getattr(self, name) for name in shared}
            result["athletes"] = [finding.to_dict() for finding in self.findings]
        return result | {
            "skipped": list(self.skipped),
            "n_unlabelled": self.n_unlabelled,
            "order_source": self.order_source,
        }

    def __repr__(self) -> str:
        return f"<Analysis: {self.verdict}>"


def _team_verdict(analysis: Analysis) -> str:
    """Return, in two sentences, who shows a difference and how well the athletes are read."""
    tells = analysis.tells
    if analysis.auc is None:
        return "No athlete has clips enough to be scored. Film each class several times."
    clean = [one for one in analysis.findings if one.tell and not rivals(one.tell)]
    clear, confounded = sum(one.confirmed for one in clean), len(tells) - len(clean)
    doubtful = sum(one.tell.found for one in clean if one.tell) - clear
    thing = "tell" if all(t.clock.leads_up for t in tells) else "difference between the classes"
    thing = f"link to the {tells[0].settings['outcome']}" if tells[0].measured else thing
    total = len(analysis.findings)
    first = f"A {thing} was found for {clear} of {total} athletes"
    if not clear:
        first = f"No trustworthy {thing} was found for any of the {total} athletes"
    others = {
        f"{doubtful} may have one, or may be a false alarm": doubtful,
        f"the clips of {confounded} are confounded": confounded,
        f"{total - len(tells)} could not be scored": total - len(tells),
    }
    first = "; ".join([first, *(text for text, count in others.items() if count)])
    return (
        f"{first}. On average, the model could say which of two unseen clips was which "
        f"{percent(analysis.auc)} of the time, where guessing gets 50%."
    )


def _labelled(data: Bunch) -> Bunch:
    """Return the labelled clips, with every field that `load_clips` gives."""
    if not isinstance(data, dict) or "clips" not in data:
        raise InputError(
            f"Expected what load_clips returns, got {type(data).__name__}. For a folder or a "
            "table, call analyze(load_clips(path))."
        )
    names = [f"clip {index}" for index in range(len(data["clips"]))]
    data = Bunch(**{**dict.fromkeys(_OPTIONAL), "names": names, "skipped": [], **data})
    if data.target is None:
        raise InputError(
            "The clips have no labels. Put each class in its own folder, or give a table with a "
            "label column."
        )
    for field in ("target", "groups", "recordings", "order"):
        data[field] = None if data[field] is None else np.asarray(data[field])
    data = select_clips(data, [i for i, label in enumerate(data.target) if pd.notna(label)])
    data.target = np.array(data.target.tolist())
    data.measured = is_measured(data.target, in_doubt=True)
    return data


def covariate_columns(data: Bunch, names: Sequence[str]) -> list[dict[str, Any]]:
    """Return each clip's cells in some of a table's other columns, as numbers where most are."""
    table = pd.DataFrame(data.get("other_cells") or {}, index=range(len(data.clips)))
    headers, chosen = {squeeze(str(header)): header for header in table}, table[[]].copy()
    for name in [names] if isinstance(names, str) else names:
        if (header := headers.get(squeeze(str(name)))) is None:
            has = (
                f"Its other columns are {', '.join(map(repr, table))}" if headers else "It has none"
            )
            raise InputError(
                f"{data.get('table') or 'The clips'}: {spell('covariates', name)} must name a "
                f"filled column of the table that is not read as something else. {has}."
            )
        cells = table[header].dropna()
        is_numeric = (
            mostly_numbers(cells.tolist()) and np.isfinite(read_numbers(cells.tolist())).all()
        )
        chosen[header] = (
            cells.map(name_key)
            if not is_numeric
            else pd.Series(read_numbers(cells.tolist()), cells.index)
        )
    return [dict(row) for _, row in chosen.iterrows()]


def _examine(data: Bunch, athlete: str | None, across: bool, settings: dict[str, Any]) -> Finding:
    n_clips, (classes, counts) = len(data.clips), np.unique(data.target, return_counts=True)
    if data.measured and not is_measured(data.target, in_doubt=True):
        return Finding(athlete, n_clips, None, None, "The outcome has too few different values.")
    if len(classes) < 2:
        reason = f"Every clip is {str(classes[0])!r}, and at least two classes are needed."
        return Finding(athlete, n_clips, None, None, reason)
    reason = "Each class has only one clip, so none is left to test on."
    if counts.max() > 1 or data.measured:
        try:
            tell = find_tell(
                data.clips,
                pd.Series(data.target, name=(data.get("columns") or {}).get("label")),
                groups=data.groups,
                recordings=data.recordings,
                order=data.order,
                covariates=pd.DataFrame(data.other_cells, index=range(n_clips)),
                names=data.names,
                **settings,
            )
            return Finding(athlete, len(tell.clips), tell, tell.classifier)
        except InputError as error:
            if across or isinstance(error, ClipError):
                raise
            reason = str(error)
    try:
        kind = MotionRegressor if data.measured else MotionClassifier
        classifier = kind(n_jobs=settings["n_jobs"], body=settings["body"])
        classifier.fit(data.clips, data.target).set_params(n_jobs=None, body="auto")
    except ClipError:
        raise
    except InputError as error:  # one athlete's copies must not end the others' analysis
        return Finding(athlete, n_clips, None, None, str(error))
    return Finding(athlete, n_clips, None, classifier, reason)


def _examine_elsewhere(
    measured: list[Entries], data: Bunch, athlete: str, settings: dict[str, Any]
) -> Finding:
    """Examine one athlete on a worker, whose store may not have their clips."""
    for clip, entries in zip(data.clips, measured, strict=True):
        receive(clip, entries)
    return _examine(data, athlete, False, settings)


def _corrected(findings: list[Finding]) -> list[Finding]:
    """Return the findings with Hochberg's p-values, which suit tests on separate clips."""
    tested = [(f.tell.p_value, i) for i, f in enumerate(findings) if f.tell is not None]
    findings, least = list(findings), 1.0
    for rank, (p_value, index) in enumerate(sorted(tested, reverse=True), 1):
        least = min(least, rank * p_value)
        findings[index] = replace(findings[index], corrected_p_value=least)
    return findings


def analyze(
    data: Bunch,
    across_athletes: bool = False,
    *,
    covariates: Sequence[str] = (),
    reaction: float = 0.2,
    n_permutations: int = 999,
    alpha: float = 0.05,
    cv: int = 5,
    body: Any = "auto",
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> Analysis:
    """Run :func:`find_tell` on each athlete alone, as the TW-MHI paper does, or across them.

    An athlete who cannot be scored is kept with the reason, and with a model if one can be fitted.

    Parameters
    ----------
    data : Bunch
        From :func:`load_clips`. Only ``clips`` and ``target`` must be there.
    across_athletes : bool, default=False
        Hold out whole athletes, which asks how well a new one is judged, and fit one model.
    covariates : sequence of str, optional
        The table's columns that hold what an opponent knows already. A tell must add to them.
    reaction, n_permutations, alpha, cv, body, random_state, n_jobs
        As for :func:`find_tell`. Whether there is a body to track is decided once, for all.

    Returns
    -------
    Analysis

    References
    ----------
    .. [1] Y. Hochberg, "A sharper Bonferroni procedure for multiple tests of significance",
       Biometrika 75(4), 1988.

    Examples
    --------
    >>> from sktwmhi import analyze, make_swings
    >>> swings = make_swings(16, random_state=0)  # synthetic
    >>> swings["groups"] = ["A"] * 8 + ["B"] * 8
    >>> [finding.athlete for finding in analyze(swings, n_permutations=99).findings]
    ['A', 'B']
    """
    # Checked here too, or a bad setting would pass for a reason not to score an athlete.
    check_settings(reaction, n_permutations, alpha, cv)
    settings: dict[str, Any] = {"reaction": reaction, "n_permutations": n_permutations}
    settings.update(alpha=alpha, cv=cv, random_state=random_state, n_jobs=n_jobs)
    data = _labelled(data)
    data.other_cells = covariate_columns(data, covariates)
    athletes = [] if data.groups is None else list(dict.fromkeys(data.groups.tolist()))
    if across_athletes and len(athletes) < 2:
        raise InputError(
            "Holding out athletes takes at least two. Give a table with an athlete column, or "
            "folders laid out as athlete/label/clip."
        )
    data.clips = training_clips(data.clips)
    settings["body"] = use = body_of(data.clips, body, n_jobs, report_needs())
    rows = {str(one): np.flatnonzero(data.groups == one).tolist() for one in athletes}
    sets = {athlete: select_clips(data, own) for athlete, own in rows.items()}
    if across_athletes or not athletes:
        findings = [_examine(data, None, across_athletes, settings)]
    elif on_workers():
        needs = with_athletes(use, report_needs())
        try_observed(bool, data.clips, needs, n_jobs, "Reading clips")
        tasks = (
            delayed(_examine_elsewhere)([entries_of(c, needs) for c in s.clips], s, name, settings)
            for name, s in sets.items()
        )
        findings = list(share_out(tasks, "Athletes", len(sets)))
    else:
        findings = [_examine(sets[one], one, False, settings) for one in progress(sets, "Athletes")]
    if all(finding.classifier is None for finding in findings):
        n_pairs = len(athletes and set(zip(data.groups, data.target, strict=True)))
        raise InputError(
            findings[0].reason
            if len(findings) == 1 or n_pairs > len(athletes)
            else "Each athlete has clips of only one class, so there is nothing to tell apart. "
            f"To compare between athletes, use {spell('across_athletes', True)}."
        )
    return Analysis(
        _corrected(findings), tuple(data.skipped), data.get("n_unlabelled", 0), data.order_source
    )
