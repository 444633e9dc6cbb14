"""A test for viewers, and their training: which clips they see, and what they answer."""

import random
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..._base.errors import ClipError, InputError
from ...datasets.answers import ANSWERS, MARK, NEEDED, STOP, TEST, TRAINING, WINDOW, read_answers
from ...datasets.cells import name_key, parse_box, tidy
from ...datasets.outcomes import is_measured
from ...datasets.tables import write_table
from ...output.edits import check_cell, digest
from ...output.tell.viewers import beside_model
from ...video.clip import DEFAULT_BEFORE, DOUBTFUL
from ..project.folder import Project
from ..project.table import EVENT, EXACT, FILE, SAME_TIME, Repetition
from ..project.videos import Video
from .occlusion import HOLD, Format, cut
from .report import findings_of, names_in_report

LONGEST_LEAD = 2.0  # seconds before the event at which a clip starts, unless the window is longer
LEAST_SHOWN = 0.2  # seconds of motion before the earliest stop
TOO_SHORT = 0.2  # the share of clips that may be left out, so that the others can start earlier
OUTCOME = 1.0  # seconds after the event that training shows
SIDE = 720  # pixels of a film's longer side


class Attempt(NamedTuple):
    """A labelled repetition."""

    id: str
    row: Repetition
    video: Video
    played: float  #: its event as a player shows it, or its end where the whole movement is studied

    @property
    def event(self) -> float:
        """The same in real seconds."""
        return self.played / self.video.span.slowdown

    @property
    def lead(self) -> float:
        """The real seconds that its video has before the event."""
        return self.event - self.video.span.first / self.video.span.slowdown

    @property
    def athlete(self) -> str:
        """Whose it is."""
        return self.row.cells.get("athlete", "")

    def is_among(self, answers: pd.DataFrame) -> bool:
        """Tell whether any answer is about it, even from before a search gave it another id."""
        events = pd.to_numeric(answers[EVENT].str.replace(",", "."), errors="coerce")
        is_near = abs(events - self.played) < SAME_TIME * self.video.span.slowdown
        is_same = (answers["row_id"] == self.id) | (answers[FILE] == self.row.video) & is_near
        return bool(is_same.any())


def answers_in(project: Project) -> pd.DataFrame:
    """Return the answers so far."""
    headers = "viewer", "time", "mode", "athlete", FILE, EVENT, *NEEDED[3:]
    answers = read_answers(project.own_file(ANSWERS) or pd.DataFrame(columns=headers))
    return answers.assign(**{header: "" for header in headers if header not in answers})


def attempts_of(project: Project) -> dict[str, list[Attempt]]:
    """Return each athlete's repetitions that a viewer can be shown, in an order that lasts.

    A doubtful event may lie after the outcome, and a copy would show a kept-back clip in training.
    """
    state, attempts = project.read(), defaultdict[str, list[Attempt]](list)
    names = names_in_report(project)
    copies = {name for found in findings_of(project) for name in found.get("copies", ())}
    for id_, row in sorted(state.kept.items(), key=lambda pair: digest(pair[0])):
        is_sure = state.whole or row.confidence is None or row.confidence >= DOUBTFUL
        if row.label and is_sure and names.get(id_) not in copies:
            one = Attempt(id_, row, state.video(row.video), row.end if state.whole else row.event)
            attempts[name_key(one.athlete)].append(one)
    return {own[0].athlete: own for _, own in sorted(attempts.items())}


def _by_label(attempts: list[Attempt]) -> dict[str, list[Attempt]]:
    """Return the attempts of each class that has one to train on and one to keep back."""
    labels = sorted({one.row.label for one in attempts})
    classes = {label: [one for one in attempts if one.row.label == label] for label in labels}
    return {label: own for label, own in classes.items() if own[1:]}


def overview(project: Project) -> dict[str, Any]:
    """Return the `athletes` whose clips will do, the `viewers`, and their `scores` by athlete."""
    attempts, answers, findings = attempts_of(project), answers_in(project), findings_of(project)
    classes = {name: _by_label(own) for name, own in attempts.items()}
    labels = [one.row.label for own in attempts.values() for one in own]
    is_number = is_measured(labels)
    scores = [(found, beside_model(answers, found, not findings[1:])) for found in findings]
    return {
        "athletes": [name for name, own in classes.items() if len(own) > 1 and not is_number],
        "is_measured": is_number,
        "viewers": list(dict.fromkeys(answers["viewer"])),
        "scores": [
            {"athlete": found.get("athlete"), "majority": found.get("majority"), "stops": stops}
            for found, stops in scores
            if stops
        ],
        "is_reported": all(found.get("viewers", []) == stops for found, stops in scores),
    }


Trial = tuple[Attempt, float]


def _test(classes: list[list[Attempt]], stops: list[float], count: int) -> list[Trial]:
    """Return every clip at every stop. A clip's earlier stops come first, as they show less."""
    count = min(count, *map(len, classes))
    order = [one for own in classes for one in own[:count]] * len(stops)
    random.shuffle(order)
    due = {one.id: iter(stops) for one in order}
    return [(one, next(due[one.id])) for one in order]


def _training(classes: list[list[Attempt]], stops: list[float], count: int) -> list[Trial]:
    """Return each clip once, as its outcome is then known, and each class at the same stops."""
    count = min(count, *map(len, classes))
    stops = random.sample(stops, len(stops)) * count
    trials = [t for own in classes for t in zip(random.sample(own, count), stops, strict=False)]
    return random.sample(trials, len(trials))


def _format_of(attempts: list[Attempt]) -> Format:
    infos = [one.video.footage.info for one in attempts]
    sizes = [
        parse_box(one.row.crop)[2:] if one.row.crop else (info.width, info.height)
        for one, info in zip(attempts, infos, strict=True)
    ]
    size = np.median(sizes, axis=0)
    width, height = (2 * np.ceil(size * min(1, SIDE / size.max()) / 2)).astype(int).tolist()
    return Format(30 if all(abs(info.fps - 30) < 1 for info in infos) else 60, width, height)


@dataclass
class Round:
    """One sitting of one viewer. Trials are known to the page by their numbers alone."""

    project: Project
    viewer: str
    mode: str
    trials: list[Trial]
    lead: float  #: real seconds before the event at which every clip starts
    window: float
    shared: Format
    marking: bool
    cue: list[str]
    #: For each trial that is done, its row of the table, or None if it could not be shown.
    done: list[dict[str, Any] | None] = field(default_factory=list)

    @property
    def labels(self) -> list[str]:
        """What the viewer chooses from."""
        return sorted({one.row.label for one, _ in self.trials})

    def view(self) -> dict[str, Any]:
        """Return all that the page is told before an answer."""
        told = {"training": self.mode == TRAINING, "rate": self.shared.rate, "hold": HOLD}
        return told | {"labels": self.labels, "number": len(self.done), "count": len(self.trials)}

    def film(self, number: int) -> bytes | None:
        """Return the trial that is due, cut at its stop. One that cannot be read is passed over."""
        if not number == len(self.done) < len(self.trials):
            raise InputError("That clip is not the one that is due. Reload the page.")
        try:
            return self._cut(number, -self.trials[number][1])
        except ClipError:  # whose message would name the file
            self.done[number:] = [None]
            return None

    def outcome(self, number: int) -> bytes:
        """Return a clip of training that has been answered, to beyond its event."""
        if self.mode != TRAINING or not 0 <= number < len(self.done):
            raise InputError("An outcome is shown only in training, after the answer.")
        return self._cut(number, OUTCOME)

    def _cut(self, number: int, after: float) -> bytes:
        one = self.trials[number][0]
        times = one.event - self.lead, one.event + after
        return cut(one.video.footage.whole, one.row.crop, *times, self.shared)

    def _save(self, answers: pd.DataFrame) -> None:
        write_table(answers.astype(object).fillna(""), self.project.folder / ANSWERS)

    def answer(self, number: int, guess: str) -> dict[str, Any]:
        """Save a guess, unless that trial has one, and return what the viewer may now be told."""
        if guess not in self.labels or not 0 <= number < min(len(self.done) + 1, len(self.trials)):
            raise InputError("That answer is not the one that is due. Reload the page.")
        one, stop = self.trials[number]
        with self.project.lock():
            if number == len(self.done):
                row = {"viewer": self.viewer, "time": f"{datetime.now():%Y-%m-%d %H:%M:%S}"}
                row |= {"mode": self.mode, "athlete": one.athlete, FILE: one.row.video}
                row |= {EVENT: f"{one.played:.4f}", "row_id": one.id, "label": one.row.label}
                line = row | {STOP: stop, "guess": guess, WINDOW: self.window}
                answers = answers_in(self.project).astype(object)
                self._save(pd.concat([answers, pd.DataFrame([line], dtype=object)]))
                self.done.append(line)
        if self.mode == TRAINING:
            return {"label": one.row.label, "cue": self.cue}
        # A mark can be no later than the stop, so only the last stop leaves a free choice.
        is_last = stop == min(stop for _, stop in self.trials)
        return {"frames": self.marking and is_last and round((self.lead - stop) * self.shared.rate)}

    def mark(self, number: int, frames_back: int) -> None:
        """Save the moment that told the viewer, counted back from the trial's last frame."""
        if not (line := self.done[number] if 0 <= number < len(self.done) else None):
            raise InputError("A moment can be marked only after the answer.")
        seconds = np.clip(line[STOP] + frames_back / self.shared.rate, line[STOP], self.lead)
        with self.project.lock():
            answers, keys = answers_in(self.project), ["viewer", "mode", "row_id", STOP]
            own = answers.index[(answers[keys] == [line[key] for key in keys]).all(axis=1)]
            answers.loc[own[-1:], MARK] = round(seconds, 3)
            self._save(answers)


def start_round(
    project: Project,
    viewer: str = "",
    stops: list[float] | None = None,
    count: int = 10,
    athlete: str = "",
    training: bool = False,
    marking: bool = False,
) -> Round:
    """Draw up to `count` clips of each outcome, to be stopped some seconds before their events.

    A test takes the first of the clips whose outcome the viewer has never been shown, so viewers
    get the same ones. Training keeps those back, up to half of the rarest outcome's number.
    """
    if not (viewer := tidy(viewer)):
        raise InputError("Give the viewer's name.")
    check_cell(viewer)
    if not stops or not all(type(stop) in (int, float) and 0 <= stop <= 10 for stop in stops):
        raise InputError("Give the stops as seconds from 0 to 10, such as “0.4 0.2 0”.")
    if count < 1:
        raise InputError("Show at least one clip of each outcome.")
    stops = sorted({round(float(stop), 3) for stop in stops}, reverse=True)
    attempts, state = attempts_of(project).get(athlete, []), project.read()
    if len(_by_label(attempts)) < 2:
        raise InputError("Label at least two clips of each of two outcomes first.")
    window = state.before or DEFAULT_BEFORE
    if state.whole:
        window = np.median([(a.row.end - a.row.start) / a.video.span.slowdown for a in attempts])
    # All start equally early, since outcomes may have been trimmed differently.
    usual = np.quantile([one.lead for one in attempts], TOO_SHORT, method="lower")
    lead = max(min(usual, max(LONGEST_LEAD, window)), stops[0] + LEAST_SHOWN)
    classes = _by_label([one for one in attempts if one.lead >= lead - EXACT])
    if len(classes) < 2:
        raise InputError(f"Too few clips start {lead:.2f} s before the event. Choose later stops.")
    answers = answers_in(project)
    is_own = answers["viewer"].map(name_key) == name_key(viewer)
    shown = answers[is_own & (answers["mode"] == TRAINING)]
    pools = [[one for one in own if not one.is_among(shown)] for own in classes.values()]
    if training:
        half = (min(map(len, classes.values())) + 1) // 2
        kept = {one.id for own in pools for one in own[:half]}
        pools = [[one for one in own if one.id not in kept] for own in classes.values()]
    if not (trials := (_training if training else _test)(pools, stops, count)):
        raise InputError(f"{viewer} has trained on every clip of an outcome. Film some more.")
    cue = [
        text
        for found in findings_of(project)
        if found.get("found") and name_key(found["athlete"] or athlete) == name_key(athlete)
        for text in filter(None, (found["description"], found.get("rule_of_thumb")))
    ]
    shared = _format_of([one for one, _ in trials])
    mode, times = TRAINING if training else TEST, (float(lead), round(float(window), 3))
    return Round(project, viewer, mode, trials, *times, shared, marking, cue)
