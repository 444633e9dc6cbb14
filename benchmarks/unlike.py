"""How often `is_unlike` flags a true member of a class, and catches another motion."""

import itertools
from collections.abc import Sequence

import numpy as np
from _common import real_clips, regenerate, table, target
from sklearn.utils import Bunch

from sktwmhi import MotionClassifier, load_clips


def real(name: str) -> Bunch:
    data = load_clips(real_clips(name) / "labels.csv")
    data.clips = np.array(data.clips)
    data.groups = data.recordings if data.groups is None else data.groups
    data.fold = np.unique(data.groups, return_inverse=True)[1] % 4
    return data


def rates(
    title: str,
    data: Bunch,
    tasks: Sequence[Sequence[str]],
    others: Bunch | None = None,
) -> dict[str, object]:
    """Fit to each task's classes, and judge a fold of new people or scenes, a new one each time."""
    flagged, caught, n_folds = [], [], data.fold.max() + 1
    for number, classes in enumerate(tasks):
        known, test = np.isin(data.target, classes), data.fold == number % n_folds
        if not (test & known).any():
            continue
        train, model = known & ~test, MotionClassifier(body=True)
        model.fit(data.clips[train], data.target[train], data.groups[train])
        flagged.extend(model.is_unlike(data.clips[test & known]))
        caught.extend(model.is_unlike(others.clips if others else data.clips[test & ~known]))
    target(f"{title}: members flagged", np.mean(flagged), at_most=0.15)
    counts = (f"{np.mean(flags):.0%} of {len(flags):,}" for flags in (flagged, caught))
    columns = ("Model, and the other motions", "Members flagged", "Others caught")
    return dict(zip(columns, (title, *counts), strict=True))


def body() -> list[str]:
    tennis, gestures = real("tennis"), real("gestures")
    waves = [
        pair for pair in itertools.combinations(sorted(set(gestures.target)), 2) for _ in "123"
    ]
    strokes = list(itertools.combinations(sorted(set(tennis.target)), 2))
    rows = [
        rates("`gestures`: two; the third", gestures, waves),
        rates("`tennis`: two strokes; the other five", tennis, strokes),
        rates("The same; `gestures`", tennis, strokes, gestures),
    ]
    return [table(rows)]


if __name__ == "__main__":
    regenerate(__file__, {"body": body})
