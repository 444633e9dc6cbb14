"""What an opponent knows already, such as the count, and how much the motion adds to it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import AgglomerativeClustering
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import scale

from .._base.errors import InputError
from ..classifier.held_out import HeldOut
from ..validation.labels import combine
from .clues import Trials

LEVELS = 8  # a column of numbers with more values than this is continuous
CLIPS_TO_A_BIN = 5


@dataclass(frozen=True)
class Known:
    """How well the outcome is foreseen from the covariates of :func:`find_tell`, on held-out clips.

    Attributes
    ----------
    names : list of str
        The covariates.
    auc, accuracy : float
        From the covariates alone.
    auc_with_motion, accuracy_with_motion : float
        From the covariates and the motion together.

    Examples
    --------
    >>> from sktwmhi import Known
    >>> Known(["strikes"], 0.625, 0.7, 0.875, 0.9).added
    0.25
    """

    names: list[str]
    auc: float
    accuracy: float
    auc_with_motion: float
    accuracy_with_motion: float

    @property
    def added(self) -> float:
        """What the motion adds to the AUC."""
        return self.auc_with_motion - self.auc


def check_covariates(covariates: Any, n_clips: int) -> pd.DataFrame:
    """Return a table with a row for each clip, and no column if there are no covariates."""
    if covariates is None:
        return pd.DataFrame(index=range(n_clips))
    try:
        table = pd.DataFrame(covariates).infer_objects().reset_index(drop=True)
    except (TypeError, ValueError):
        table = pd.DataFrame()
    if len(table) != n_clips:
        raise InputError(
            f"Expected covariates to be an array or a DataFrame with a row for each of {n_clips} "
            f"clips, got {len(table) or type(covariates).__name__}."
        )
    names = [name if isinstance(name, str) else f"covariate {name}" for name in table.columns]
    return table.set_axis(names, axis=1).replace([np.inf, -np.inf], np.nan)


def _parted(table: pd.DataFrame) -> tuple[list[np.ndarray], np.ndarray]:
    """Return the codes (n,) of each discrete column, and the others (n, k) standardised.

    A blank is a value of its own.
    """
    codes, numbers = [], [np.zeros(len(table))]
    for _, column in table.items():
        if pd.api.types.is_numeric_dtype(column) and column.nunique() > LEVELS:
            numbers.append(scale(column.fillna(column.median()).to_numpy(float)))
            column = column.isna()
        codes.append(pd.factorize(column, use_na_sentinel=False)[0])
    return codes, np.transpose(numbers)


def known_strata(table: pd.DataFrame) -> np.ndarray:
    """Return a code (n,) that joins the clips of which the same, or nearly the same, is known."""
    codes, numbers = _parted(table)
    strata, bins = combine(np.zeros(len(table), int), *codes), np.zeros(len(table), int)
    for stratum in np.unique(strata) if numbers.any() else ():
        if (count := np.sum(own := strata == stratum) // CLIPS_TO_A_BIN) > 1:
            bins[own] = AgglomerativeClustering(count).fit_predict(numbers[own])
    if 2 * (strata.max() + 1) > len(table):
        raise InputError(
            f"The covariates ({', '.join(table.columns)}) take {strata.max() + 1} different values "
            f"in {len(table)} clips, so hardly any two clips can be compared. Give fewer, or "
            "coarser ones."
        )
    return combine(strata, bins)


def what_is_added(table: pd.DataFrame, held: HeldOut, trials: Trials) -> Known:
    """Predict the outcome from the covariates, without and with the motion's held-out scores."""
    codes, numbers = _parted(table)
    levels = [np.eye(own.max() + 1)[own] for own in [*codes, known_strata(table)]]
    known, scorer, scores = np.hstack([numbers, *levels]), trials.scorer, []
    for columns in (known, np.hstack([known, 3 * scale(held.scores)])):
        ridge = Ridge(max(columns.var(axis=0).sum(), 1e-9))
        predicted = cross_val_predict(ridge, columns, trials.targets, cv=trials.folds)
        predicted = predicted.reshape(trials.targets.shape)
        scores.append(scorer.score(trials.outcome.least_squares(predicted, scorer.values)))
    alone, both = scores
    return Known(list(table.columns), alone.auc, alone.accuracy, both.auc, both.accuracy)
