"""The clips that `find_tell` works on, and which of them count as separate evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._base.errors import InputError
from ..classifier.ensemble import Reading, read_clips
from ..motion.masks import Masker
from ..motion.summary import Summary
from ..validation.copies import group_copies
from ..validation.folds import Folds, choose_folds
from ..validation.labels import encode, encode_classes, per_clip
from ..video import Clip, check_clips
from .statistics import shuffle_labels


def combine(*codes: np.ndarray) -> np.ndarray:
    """Return a code for each distinct combination of the given codes."""
    return np.unique(codes, axis=1, return_inverse=True)[1]


def _has_one_class(codes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Tell, for each clip, whether all the clips that share its code share its label."""
    pairs = combine(codes, labels)
    return np.bincount(pairs)[pairs] == np.bincount(codes)[codes]


@dataclass(frozen=True)
class Sample:
    """Distinct clips, already read. Each array holds a code for each clip."""

    clips: list[Clip]
    names: list[str]
    readings: list[Reading]
    classes: np.ndarray
    labels: np.ndarray
    athletes: np.ndarray  #: all zero if unknown
    recordings: np.ndarray | None
    order: np.ndarray | None
    copies: list[str]  #: the names of the clips that were left out

    @property
    def summaries(self) -> list[Summary]:
        """Each clip's summary."""
        return [reading.summary for reading in self.readings]

    @property
    def strata(self) -> np.ndarray:
        """A code for each recording of each athlete."""
        if self.recordings is None:
            return combine(self.athletes)
        return combine(self.athletes, self.recordings)

    def _swappable(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the strata and the pools of `shuffle_labels`."""
        # An athlete with one class, such as an expert among novices, is a single piece of
        # evidence however often filmed, and can only trade places with another such athlete.
        is_whole = _has_one_class(self.athletes, self.labels)
        strata = combine(self.athletes, np.where(is_whole, 0, self.strata))
        return strata, np.where(is_whole, 0, 1 + self.athletes)

    def shuffles(self, n_shuffles: int, rng: np.random.RandomState) -> np.ndarray:
        """Return the true labels and then their shuffles, shape (1 + n_shuffles, n)."""
        return shuffle_labels(self.labels, *self._swappable(), n_shuffles, rng)

    @property
    def n_independent(self) -> int:
        """The number of clips or, if no stratum mixes the classes, of strata."""
        strata = self._swappable()[0]
        return int(strata.max()) + 1 if _has_one_class(strata, self.labels).all() else len(strata)

    def folds(self, n_splits: int, seed: int) -> tuple[Folds, str]:
        """Return the folds, and whether they hold out "athletes", "recordings" or "clips"."""
        groupings = [self.athletes, None if self.recordings is None else self.strata]
        folds, grouping = choose_folds(self.labels, groupings, n_splits, seed)
        if np.ptp(self.athletes) and grouping != 0:
            raise InputError(
                "Athletes can't be held out, because too many classes come from one athlete alone."
            )
        return folds, {0: "athletes", 1: "recordings", None: "clips"}[grouping]


def _without_copies(
    readings: Sequence[Reading], labels: np.ndarray, names: list[str]
) -> np.ndarray:
    """Return the index of the first of each set of copies whose labels agree."""
    copies = group_copies([reading.summary for reading in readings])
    firsts = np.sort(np.unique(copies, return_index=True)[1])
    # Nothing says which of two labels is right, and keeping the first would favour one class.
    kept = firsts[_has_one_class(copies, labels)[firsts]]
    if (lost := np.flatnonzero(~np.isin(labels, labels[kept]))).size:
        twin = np.argmax((copies == copies[lost[0]]) & (labels != labels[lost[0]]))
        raise InputError(
            f"{names[lost[0]]} is a copy of {names[twin]} under another label, and its class has "
            "no clip of its own."
        )
    return kept


def read_sample(
    X: Any,
    y: Any,
    groups: Any,
    recordings: Any,
    order: Any,
    names: Any,
    mask: Masker | None,
    n_jobs: int | None,
) -> Sample:
    """Check what `find_tell` was given, read the clips, and leave out the copies."""
    clips = check_clips(X)
    classes, labels = encode_classes(y, len(clips))
    if names is None:
        names = [clip.name if clip.path else f"clip {i}" for i, clip in enumerate(clips)]
    names = list(map(str, per_clip(names, len(clips), "names")))
    given = {"groups": groups, "recordings": recordings, "order": order}
    codes = [None if v is None else encode(v, len(clips), name)[1] for name, v in given.items()]

    readings = read_clips(clips, mask, n_jobs)
    kept = _without_copies(readings, labels, names)
    athletes, recordings, order = (None if code is None else code[kept] for code in codes)
    return Sample(
        clips=[clips[i] for i in kept],
        names=[names[i] for i in kept],
        readings=[readings[i] for i in kept],
        classes=classes,
        labels=labels[kept],
        athletes=np.zeros(len(kept), int) if athletes is None else athletes,
        recordings=recordings,
        order=order,
        copies=[names[i] for i in np.setdiff1d(range(len(clips)), kept)],
    )
