"""Viewers beside the model, at each time at which their clips were stopped."""

from typing import Any

import numpy as np
import pandas as pd

from ...datasets.answers import STOP, tested
from ...datasets.cells import name_key
from ...tell.scoring import wilson


def _score(answers: pd.DataFrame) -> dict[str, Any]:
    share, count = float(answers["right"].mean()), len(answers)
    low, high = wilson(share, count)
    return {"accuracy": share, "low": low, "high": high, "n_clips": count}


def _model(found: dict[str, Any], stop: float) -> dict[str, Any] | None:
    """Return the held-out score at the model's last moment that is no later than a stop."""
    if not found.get("early") or found.get("measured") or not found["clock"]["even"]:
        return None
    seconds, within = np.array(found["early"]["seconds_before"]), 0.5 / found["clock"]["fps"]
    if not (moments := np.flatnonzero(seconds >= stop - within)).size:
        return None
    score = {name: found["early"][name][moments[-1]] for name in ("accuracy", "low", "high")}
    return score | {"n_clips": found["n_clips"]}


def beside_model(answers: pd.DataFrame, found: dict[str, Any], is_only: bool) -> list[dict]:
    """Return the scores at each stop, given one finding as ``results.json`` has it, or ``{}``.

    Unless it `is_only` one, only the answers about its athlete count.
    """
    if not is_only:
        answers = answers[answers["athlete"].map(name_key) == name_key(found["athlete"] or "")]
    tests = tested(answers)
    return [
        {
            STOP: stop,
            "guessing": 1 / max(2, len({*tests["label"], *tests["guess"]})),
            "model": _model(found, stop),
            "viewers": [
                {"viewer": viewer, "trained": int(own["trained"].iloc[0]), **_score(own)}
                for (viewer, _), own in tests[tests[STOP] == stop].groupby(["viewer", "trained"])
            ],
        }
        for stop in sorted({*tests[STOP].tolist()}, reverse=True)
    ]
