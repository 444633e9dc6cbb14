"""The folds that every method of a comparison shares."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from .._base.errors import InputError
from ..validation.folds import make_folds, merge_groups


@dataclass(frozen=True, eq=False)
class Fold:
    """One split. Folds of the same `study` are averaged first, and then the studies."""

    study: str  # the athlete, where each is scored alone
    athlete: str  # whose clips are tested, if known
    train: np.ndarray
    test: np.ndarray
    groups: np.ndarray | None  # of the training clips, for a method that makes folds of its own


@dataclass
class Plan:
    """The folds, and what a reader must know of how they were made."""

    design: str = ""
    folds: list[Fold] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def _link(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Number, in order of appearance, the sets of clips that either key joins."""
    return merge_groups(pd.factorize(one)[0], pd.factorize(other)[0])


def plan_folds(
    y: np.ndarray,
    athletes: np.ndarray | None,
    recordings: np.ndarray | None,
    copies: np.ndarray,
    across_athletes: bool,
    n_splits: int,
    seed: int,
) -> Plan:
    """Return the folds, with no recording and no copy of a clip on both sides of one."""
    if len(np.unique(y)) < 2:
        raise InputError(f"Expected at least two labels to tell apart, got only {str(y[0])!r}.")
    plan = Plan()
    if n_copies := len(y) - len(np.unique(copies)):
        plan.notes.append(f"Copies of other clips: {n_copies}. No fold has one on both sides.")
    if across_athletes:
        _leave_athletes_out(plan, athletes, copies)
        return plan

    names = np.full(len(y), "") if athletes is None else athletes.astype(str)
    problems = []
    for name in np.unique(names).tolist():
        own = np.flatnonzero(names == name)
        who = f"{name}: " if name else ""
        linked = copies[own]
        if recordings is not None and len(set(recordings[own])) > 1:
            linked = _link(linked, recordings[own])
        elif recordings is not None:
            plan.notes.append(f"{who}All clips are from one recording; another may score lower.")
        try:
            splits = _split(y[own], linked, n_splits, seed)
        except InputError as error:
            problems.append(f"{who}{error}")
            continue
        for train, test in splits:
            groups = linked[train] if 1 < len(set(linked[train])) < len(train) else None
            plan.folds.append(Fold(name, name, own[train], own[test], groups))
    if not plan.folds:
        hint = " Or compare across athletes." if len(problems) > 1 else ""
        raise InputError(problems[0] + hint)
    plan.notes += [f"Left out {problem}" for problem in problems]

    studies, counts = np.unique([fold.study for fold in plan.folds], return_counts=True)
    number = f"{counts.min()} to {counts.max()}" if np.ptp(counts) else counts[0]
    each = f" for each of {len(studies)} athletes, then averaged" if len(studies) > 1 else ""
    plan.design = f"{number} folds{each}"
    return plan


def can_split(y: np.ndarray, groups: np.ndarray | None) -> bool:
    """Tell whether two labels each have clips in more than one group."""
    counts = pd.Series(np.arange(len(y)) if groups is None else groups).groupby(y).nunique()
    return bool((counts > 1).sum() >= 2)


def _split(y: np.ndarray, linked: np.ndarray, n_splits: int, seed: int) -> list[Any]:
    if len(set(y)) < 2:
        raise InputError("All clips have one label, so there is nothing to tell apart.")
    if not can_split(y, linked):
        raise InputError(
            "Two labels each need clips that are neither copies nor from one recording, so that "
            "some can be held out. Add more clips."
        )
    return make_folds(y, linked, n_splits, seed)


def _leave_athletes_out(plan: Plan, athletes: np.ndarray | None, copies: np.ndarray) -> None:
    if athletes is None or len(set(athletes)) < 2:
        raise InputError("Comparing across athletes needs clips of at least two named athletes.")
    names = athletes.astype(str)
    for name in np.unique(names).tolist():
        test = np.flatnonzero(names == name)
        train = np.flatnonzero(~np.isin(copies, copies[test]))
        if not len(train):
            raise InputError(f"Every other athlete's clips are copies of {name}'s.")
        groups = _link(names[train], copies[train])
        if len(set(groups)) == 1:
            groups = copies[train]
        plan.folds.append(Fold("", name, train, test, groups))
    plan.design = f"each of {len(plan.folds)} athletes left out in turn"
