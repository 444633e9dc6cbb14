"""From each method's outcomes to the table of a comparison."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .design import Fold, Plan
from .methods import Method
from .paired import holm, paired_test, studies_of
from .trial import Outcome

OBSERVERS = "human observers"
LEVEL = 0.05


def _accuracy(right: Sequence[np.ndarray], folds: Sequence[Fold]) -> float:
    return float(np.mean([np.mean([right[i].mean() for i in s]) for s in studies_of(folds)]))


def _balanced_accuracy(right: Sequence[np.ndarray], folds: Sequence[Fold], y: np.ndarray) -> float:
    scores = []
    for study in studies_of(folds):  # an outcome keeps no predictions, so this is the mean recall
        labels = np.concatenate([y[folds[i].test] for i in study])
        hits = pd.Series(np.concatenate([right[i] for i in study]))
        scores.append(hits.groupby(labels).mean().mean())
    return float(np.mean(scores))


def _best_guess(folds: Sequence[Fold], y: np.ndarray) -> list[np.ndarray]:
    """Return where a guesser is right who always answers a study's most rewarding label."""
    answers = {}
    for study in studies_of(folds):
        tests = [y[folds[i].test] for i in study]
        answers[folds[study[0]].study] = max(
            np.unique(y), key=lambda label: sum(np.mean(test == label) for test in tests)
        )
    return [y[fold.test] == answers[fold.study] for fold in folds]


def _pairs(right: Mapping[str, list[np.ndarray]], folds: Sequence[Fold]) -> list[dict[str, Any]]:
    pairs: list[dict[str, Any]] = [
        {"first": a, "second": b, **paired_test(right[a], right[b], folds)._asdict()}
        for a, b in itertools.combinations(right, 2)
    ]
    for pair, raised in zip(pairs, holm([pair["p_value"] for pair in pairs]), strict=True):
        pair.update(p_alone=pair["p_value"], p_value=float(raised))
    return pairs


def make_scoreboard(
    methods: Mapping[str, Method],
    outcomes: Mapping[str, list[Outcome]],
    plan: Plan,
    y: np.ndarray,
    observers: Mapping[str, float],
) -> pd.DataFrame:
    """Return the table that `compare` documents."""
    folds = plan.folds
    right = {name: [np.array(o["right"]) for o in outcomes[name]] for name in methods}
    right = dict(sorted(right.items(), key=lambda item: -round(_accuracy(item[1], folds), 12)))
    best, guess, pairs = next(iter(right)), _best_guess(folds, y), _pairs(right, folds)
    against_best = {pair["second"]: pair for pair in pairs if pair["first"] == best}
    over_chance = [paired_test(hits, guess, folds) for hits in right.values()]
    one_sided = [d.p_value / 2 if d.difference > 0 else 1 - d.p_value / 2 for d in over_chance]

    rows: dict[str, dict[str, Any]] = {}
    for (name, hits), p_chance in zip(right.items(), holm(one_sided), strict=True):
        rows[name] = {
            "accuracy": _accuracy(hits, folds),
            "std": np.std([fold.mean() for fold in hits], ddof=1),
            "balanced_accuracy": _balanced_accuracy(hits, folds, y),
            "seconds": sum(outcome["seconds"] for outcome in outcomes[name]),
            "behind": against_best[name]["difference"] if name != best else 0.0,
            "p_value": against_best[name]["p_value"] if name != best else np.nan,
            "p_chance": p_chance,
            "weights": ", ".join(sorted({o["weights"] for o in outcomes[name]} - {""})) or "none",
            "description": methods[name].description,
        }
    if observers:
        rows[OBSERVERS] = {
            "accuracy": np.mean(list(observers.values())),
            "std": pd.Series(observers).std(),
            "weights": "",
            "description": ", ".join(f"{name}: {score:.0%}" for name, score in observers.items()),
        }
    table = pd.DataFrame(list(rows.values()), pd.Index(rows, name="method"))
    table.attrs = {
        "design": plan.design,
        "n_clips": sum(len(fold.test) for fold in folds),
        "chance": _accuracy(guess, folds),
        "notes": plan.notes,
        "observers": dict(observers),
        "pairs": pairs,
        "folds": [{"athlete": fold.athlete, "test": fold.test.tolist()} for fold in folds],
        "scores": {name: [float(fold.mean()) for fold in hits] for name, hits in right.items()},
    }
    return table


def verdict(table: pd.DataFrame) -> str:
    """Say in a sentence or two which method the comparison supports."""
    methods = table.loc[list(table.attrs["scores"])]
    best, others = methods.index[0], methods.iloc[1:]
    accuracy, chance = methods["accuracy"].iloc[0], table.attrs["chance"]
    if not (methods["p_chance"] < LEVEL).any():
        return (
            f"These folds are too few or too close to show that any method beats chance "
            f"({chance:.0%}). The highest score is {accuracy:.0%}, by {best}."
        )
    level = [best, *others.index[others["behind"].abs() < 1e-9]]
    opening = f"{', '.join(level)} scored highest: {accuracy:.0%}, where chance is {chance:.0%}."
    if others.empty:
        return f"{best} scored {accuracy:.0%}, where chance is {chance:.0%}."
    if len(level) == len(methods):
        return f"Every method scored {accuracy:.0%}, where chance is {chance:.0%}."
    beaten = others.index[others["p_value"] < LEVEL]
    if len(beaten) == len(others):
        return f"{opening} It beats every other method by more than luck explains."
    if len(beaten):
        return f"{opening} {best} beats {', '.join(beaten)}; its lead over the rest may be luck."
    return f"{opening} The lead over each other method may be luck."
