"""The table of viewers' answers. It has a row for each clip that someone saw and guessed."""

from os import PathLike

import numpy as np
import pandas as pd

from .._base.errors import InputError
from .cells import name_key
from .tables import as_text, read_table

Answers = str | PathLike[str] | pd.DataFrame

#: Where a project has it. Beside the table of repetitions, it would pass for a second one.
ANSWERS = "viewers/answers.csv"
TEST, TRAINING = "test", "training"
#: Real seconds before the event: where the clip stopped, and the moment that the viewer marked.
STOP, MARK = "stop_seconds", "mark_seconds"
WINDOW = "window_seconds"
NEEDED = "viewer", "mode", "athlete", "row_id", STOP, "label", "guess", MARK, WINDOW


def read_answers(source: Answers) -> pd.DataFrame:
    """Return a table of answers as text, with its `STOP`, `MARK` and `WINDOW` as numbers."""
    name = "The answers" if isinstance(source, pd.DataFrame) else str(source)
    try:
        table = as_text(source) if isinstance(source, pd.DataFrame) else read_table(source)
    except InputError as error:
        if error.parameter != "encoding":  # which is an option of the clips' table alone
            raise
        raise InputError(f"{name}: it is not UTF-8. Save it as 'CSV UTF-8'.") from error
    if lacking := [header for header in NEEDED if header not in table]:
        raise InputError(f"{name}: a table of viewers' answers needs {', '.join(lacking)}.")
    for header in (STOP, MARK, WINDOW):
        numbers = pd.to_numeric(table[header].str.replace(",", "."), errors="coerce")
        is_bad = ~numbers.between(0, np.inf, "left") & ((table[header] != "") | (header != MARK))
        for row, cell in table[header][is_bad].items():
            raise InputError(f"{name}, row {row}: {header} must be seconds, got {cell!r}.")
        table[header] = numbers
    return table.reset_index(drop=True)


def tested(answers: pd.DataFrame) -> pd.DataFrame:
    """Return the answers of tests, with `right` and how many clips the viewer had `trained` on.

    A second answer to the same clip at the same stop is no new evidence, so the first one counts.
    """
    viewers = answers["viewer"].groupby(answers["viewer"].map(name_key)).transform("first")
    trained = (answers["mode"] == TRAINING).groupby(viewers).cumsum()
    is_right = answers["label"] == answers["guess"]
    tests = answers.assign(viewer=viewers, trained=trained, right=is_right)[answers["mode"] == TEST]
    return tests.drop_duplicates(["viewer", "trained", "row_id", STOP])


def observers_of(source: Answers) -> dict[str, float]:
    """Return each viewer's accuracy when first tested, at the stop nearest to the event."""
    scores = {}
    for viewer, own in tested(read_answers(source)).groupby("viewer", sort=False):
        own = own[own["trained"] == own["trained"].min()]
        stop = own[STOP].min()
        name = f"{viewer} (stopped {stop:g} s early)" if stop else str(viewer)
        scores[name] = float(own["right"][own[STOP] == stop].mean())
    if not scores:
        raise InputError(f"{source}: no viewer has taken a test yet.")
    return scores


def marks_of(source: Answers, window: float | None = None) -> np.ndarray:
    """Return the marks of right answers in tests, as shares of a window that ends at the event."""
    tests = tested(read_answers(source).dropna(subset=MARK))
    marked = tests[tests["right"]]
    if marked.empty:
        raise InputError("No right answer in the table of viewers' answers has a marked moment.")
    return (1 - marked[MARK] / (window or marked[WINDOW])).clip(lower=0).to_numpy()
